import assert from "node:assert/strict";
import { test } from "node:test";
import { FixedStep, Shape, World } from "taut-web";
import { cube, DT, near } from "./support.js";

test("each pose is at its body's index, past any gaps", () => {
  const world = new World();
  const gone = cube(world);
  const body = cube(world, { position: [1, 2, 3], rotation: [0, 1, 0, 0] });
  gone.remove();
  assert.deepEqual([...world.poses().subarray(7 * body.index)], [1, 2, 3, 0, 1, 0, 0]);
  assert.ok(world.bodies.length === 1 && world.bodies[0] === body);
});

test("an array of poses outlives the growth of the module's memory, and one that is too short is refused", () => {
  const world = new World();
  const body = cube(world, { position: [1, 2, 3] });
  const poses = world.poses();
  Shape.heightField(new Float32Array(2 ** 20), 1024, 100, 100).free();
  assert.equal(poses[7 * body.index], 1);
  body.position = [4, 5, 6];
  assert.equal(world.poses(poses), poses);
  assert.equal(poses[7 * body.index], 4);
  cube(world);
  assert.throws(() => world.poses(poses), /is 14; give one of at least 21/);
});

test("a fixed step takes the steps that are due, and draws between the last two", () => {
  const world = new World({ gravity: [0, 0, 0] });
  const body = cube(world, { linearVelocity: [60, 0, 0] });
  const clock = new FixedStep(world);
  assert.equal(clock.advance(2.5 * DT), 2);
  near(body.position.x, 2);
  near(clock.poses()[7 * body.index], 1.5);
  clock.advance(DT, (dt) => {
    world.step(dt);
    body.position = [100, 0, 0];
    clock.snap(body);
  });
  near(clock.poses()[7 * body.index], 100);
});

test("what a step's function throws comes out of advance, and the world goes on", () => {
  const world = new World();
  const body = cube(world);
  const clock = new FixedStep(world);
  assert.throws(() => clock.advance(DT, () => assert.fail("mine")), /mine/);
  assert.throws(() => clock.advance(DT, () => world.free()), /world.free was called from within advance/);
  assert.throws(() => clock.advance(DT, () => clock.advance(DT)), /from within advance/);
  assert.equal(clock.advance(DT), 1);
  assert.ok(body.position.y < 0);
});

test("a cube's outline is twelve lines", () => {
  const world = new World();
  cube(world);
  const lines = world.debugLines();
  assert.equal(lines.length, 12 * 6);
  assert.ok(lines.every((number) => Math.abs(number) === 0.5));
  assert.equal(world.debugLines(["fixed"]).length, 0);
});
