import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { gzipSync } from "node:zlib";

const wasm = readFileSync(new URL(import.meta.resolve("taut-web/taut.wasm")));

/** Runs a module in a new process, where taut is not yet loaded. @param {string} input */
const node = (input) =>
  execFileSync(process.execPath, ["--input-type=module"], { input, cwd: import.meta.dirname, encoding: "utf8" });

test("the gzipped module has not grown far past the size in the manual", () => {
  const { length } = gzipSync(wasm, { level: 9 });
  assert.ok(length < 1_400_000, `it has ${length} bytes`);
});

test("a missing init and a missing file say what to do, and init can be tried again", () => {
  const output = node(`
    import { readFileSync } from "node:fs";
    import { init, World } from "taut-web";
    try { new World(); } catch (error) { console.log(error.message); }
    await init(new URL("file:///missing.wasm")).catch((error) => console.log(error.message));
    await init(readFileSync(new URL(import.meta.resolve("taut-web/taut.wasm"))));
    console.log(new World().ground.exists);
  `);
  assert.match(output, /call `await init\(\)` first\ntaut did not load from file:\/\/\/missing.wasm: .*\ntrue\n$/);
});

test("the manual's programs run in turn, and print what their comments say", () => {
  const manual = readFileSync(new URL("../../../docs/web.md", import.meta.url), "utf8");
  const program = [...manual.matchAll(/^```js\n(.*?)^```/gms)].map(([, code]) => code).join("\n");
  const promised = [...program.matchAll(/console\.log\(.*\); \/\/ (.*)/g)].map(([, line]) => line);
  assert.ok(promised.length > 0);
  assert.deepEqual(node(program).trimEnd().split("\n"), promised);
});
