// Builds the package into dist/. It needs Rust with the target wasm32-unknown-unknown.

import { execFileSync } from "node:child_process";
import { copyFileSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";

const TARGET = "wasm32-unknown-unknown";
const here = import.meta.dirname;
const targetFolder = resolve(process.env.CARGO_TARGET_DIR ?? join(here, "../../target"), "web");

/** Standard output is left to `npm pack`, which prints the package's name there. @type {(command: string, ...args: string[]) => void} */
function run(command, ...args) {
  try {
    execFileSync(command, args, { cwd: here, stdio: ["ignore", process.stderr, process.stderr] });
  } catch (error) {
    const isMissing = /** @type {NodeJS.ErrnoException} */ (error).code === "ENOENT";
    console.error(isMissing ? `error: ${command} was not found; install Rust` : `error: ${command} ${args[0]} failed`);
    process.exit(1);
  }
}

/** @type {(command: string, ...args: string[]) => void} */
const cargo = (command, ...args) => run("cargo", command, "--locked", "--target-dir", targetFolder, ...args);

cargo("build", "--package", "taut-web", "--release", "--target", TARGET);
rmSync(join(here, "dist"), { recursive: true, force: true });
cargo("run", "--package", "bindgen", "--", join(targetFolder, TARGET, "release/taut_web.wasm"), "dist/native");
run(process.execPath, "node_modules/typescript/bin/tsc");
for (const licence of ["LICENSE-APACHE", "LICENSE-MIT"]) {
  copyFileSync(join(here, "../..", licence), join(here, "dist", licence));
}
