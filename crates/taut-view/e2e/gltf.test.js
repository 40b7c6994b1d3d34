import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { test } from "node:test";
import { file, taut } from "./harness.js";

/**
 * @typedef {{ code: string, message: string, severity: number }} Finding
 * @type {{ validateBytes: (bytes: Uint8Array) => Promise<{ issues: { messages: Finding[] }, info: { animationCount: number } }> }}
 */
const validator = createRequire(import.meta.url)("gltf-validator");
/** Severities go error, warning, information, hint. */
const WARNING = 1;

/** Exports a run that the Khronos validator must pass with no error or warning. @param {string[]} args */
async function validated(...args) {
  taut(...args, "--gltf", file("scene.glb"));
  const { issues, info } = await validator.validateBytes(new Uint8Array(readFileSync(file("scene.glb"))));
  assert.deepEqual(
    issues.messages.filter(({ severity }) => severity <= WARNING),
    [],
  );
  return info;
}

for (const example of ["shapes", "wrecking_ball", "crank", "ponytail"]) {
  test(`the validator accepts ${example}`, async () => {
    assert.equal((await validated("run", example, "--duration", "0.2")).animationCount, 1);
  });
}

test("the validator accepts a run of no time, and a scene with nothing to see", async () => {
  assert.equal((await validated("run", "crank", "--duration", "0")).animationCount, 0);
  await validated("run", file("empty.toml", "version = 1\n"), "--duration", "0.1");
});
