import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../../../../", import.meta.url));

/** One of the workspace's programs, which `cargo xtask browser-test` has built. */
export const program = (name) =>
  join(process.env.WORLD_PROGRAMS ?? join(ROOT, "target/debug"), name);

/** The cases of a vector file that the Rust code has written. */
export const vectors = (crate, name) =>
  JSON.parse(readFileSync(join(ROOT, "crates", crate, "vectors", `${name}.json`), "utf8")).cases;
