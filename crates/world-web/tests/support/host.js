import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";

import { program } from "./paths.js";

/** Starts a real host that lasts as long as the test, on a free port unless one is named. */
export async function startHost(test, words, listen = "127.0.0.1:0") {
  const ports = ["--listen", listen, "--admin", "127.0.0.1:0"];
  const child = spawn(program("world-host"), [...words, ...ports]);
  const exited = once(child, "close");
  const stop = async (signal) => {
    child.kill(signal);
    await exited;
  };
  test.after(() => stop("SIGKILL"));

  let logs = "";
  child.stderr.on("data", (text) => (logs += text));
  for await (const line of createInterface(child.stdout)) {
    const url = /^listening on (\S+)/.exec(line)?.[1];
    if (url) return { url, address: new URL(url).host, stop };
  }
  await exited;
  throw new Error(`the host did not start: ${logs}`);
}

/** A folder that lasts until the tests are over, and so longer than any host that writes to it. */
export function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), "world-web-"));
  process.on("exit", () => rmSync(folder, { recursive: true }));
  return folder;
}
