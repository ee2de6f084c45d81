import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";

import { ROOT } from "../support/paths.js";

test("the packed library installs and imports", (t) => {
  const cwd = mkdtempSync(join(tmpdir(), "world-client-"));
  t.after(() => rmSync(cwd, { recursive: true }));
  const run = (command, ...words) => execFileSync(command, words, { cwd, encoding: "utf8" }).trim();

  const tarball = run("npm", "pack", "--silent", join(ROOT, "crates/world-web/client"));
  run("npm", "install", "--offline", "--no-audit", "--prefix", ".", `./${tarball}`);
  const script = `
    import { Client } from "world-host-client";
    import { arena } from "world-host-client/games/arena.js";
    const client = new Client();
    client.handleTime(0);
    console.log(client.pollOutput().type, typeof arena);`;
  assert.equal(run(process.execPath, "--input-type=module", "-e", script), "connect function");
});
