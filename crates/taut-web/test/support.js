import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { init, Shape, World } from "taut-web";

/** @import { BodyOptions, ColliderOptions, Vector } from "taut-web" */

await init();

export const DT = 1 / 60;
export const G = 9.81;
export const FIRST_HASH = readFileSync(new URL("../../taut/tests/data/first.hash", import.meta.url), "utf8").trim();

export function level() {
  const world = new World();
  world.ground.addCollider(Shape.plane());
  return world;
}

/** A cube of 1 m and 1,000 kg. @type {(world: World, body?: BodyOptions, collider?: ColliderOptions) => import("taut-web").Body} */
export const cube = (world, body, collider) => world.addBody(body).addCollider(Shape.box(1, 1, 1), collider).body;

/** @type {(world: World, steps: number) => void} */
export function run(world, steps) {
  for (let step = 0; step < steps; step++) world.step(DT);
}

/** @type {(actual: number | undefined, expected: number, tolerance?: number) => void} */
export function near(actual, expected, tolerance = 1e-3) {
  assert.ok(Math.abs((actual ?? NaN) - expected) <= tolerance, `${actual} is not within ${tolerance} of ${expected}`);
}

/** @type {(actual: Vector | undefined, expected: number[], tolerance?: number) => void} */
export function nearVector(actual, expected, tolerance = 1e-3) {
  [actual?.x, actual?.y, actual?.z].forEach((value, index) => near(value, expected[index], tolerance));
}

/** Lets a test pass what the types forbid. @type {(value: unknown) => any} */
export const wrong = (value) => value;
