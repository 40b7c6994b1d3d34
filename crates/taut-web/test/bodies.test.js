import assert from "node:assert/strict";
import { test } from "node:test";
import { Shape, World } from "taut-web";
import { Quaternion, Vector3 } from "three";
import { firstHash } from "./first.js";
import { cube, DT, FIRST_HASH, G, level, near, nearVector, run } from "./support.js";

const weightless = () => new World({ gravity: [0, 0, 0] });

test("the first program ends with the hash that it has in Rust", async () => {
  assert.equal(await firstHash(), FIRST_HASH);
});

test("a body falls along minus y, by the parabola", () => {
  const world = new World();
  const body = cube(world, { linearVelocity: [2, 0, 0], gravityScale: 0.5 });
  run(world, 60);
  nearVector(body.position, [2, -G / 4, 0]);
  nearVector(body.linearVelocity, [2, -G / 2, 0]);
});

test("three.js's vectors and quaternions go in and out, and arrays put w last", () => {
  const world = new World();
  const rotation = new Quaternion().setFromAxisAngle(new Vector3(0.6, 0, 0.8), 1);
  const bodies = [
    cube(world, { position: new Vector3(1, 2, 3), rotation }),
    cube(world, { position: Float32Array.of(1, 2, 3), rotation: rotation.toArray() }),
  ];
  for (const body of bodies) {
    assert.deepEqual(new Vector3().copy(body.position).toArray(), [1, 2, 3]);
    near(new Quaternion().copy(body.rotation).angleTo(rotation), 0);
  }
});

test("forces, impulses and torques obey Newton's laws", () => {
  const world = weightless();
  const [pushed, struck, turned] = [0, 5, 10].map((x) => cube(world, { position: [x, 0, 0] }, { mass: 6 }));
  pushed.applyForce([360, 0, 0]);
  pushed.applyForce([0, 0, 60], [0, 1, 0]);
  struck.applyImpulse([6, 0, 0]);
  struck.applyImpulse([0, 6, 0], [5.5, 0, 0]);
  turned.applyTorque([0, 60, 0]);
  turned.applyAngularImpulse([0, 2, 0]);
  world.step(DT);
  nearVector(pushed.linearVelocity, [1, 0, 1 / 6]);
  nearVector(pushed.angularVelocity, [1, 0, 0]);
  nearVector(struck.linearVelocity, [1, 1, 0]);
  nearVector(struck.angularVelocity, [0, 0, 3]);
  nearVector(turned.angularVelocity, [0, 3, 0]);
});

test("each property reads what its option or its setter gave", () => {
  const bodyValues = /** @type {const} */ ({
    type: "kinematic",
    position: { x: 1, y: 2, z: 3 },
    rotation: { x: 0, y: 1, z: 0, w: 0 },
    linearVelocity: { x: 4, y: 5, z: 6 },
    angularVelocity: { x: 7, y: 8, z: 9 },
    linearDamping: 0.5,
    angularDamping: 0.25,
    gravityScale: 2,
    ccd: "discrete",
    group: 7,
    enabled: false,
    userData: "mine",
  });
  const colliderValues = {
    friction: 0.25,
    restitution: 0.5,
    density: 8,
    layers: 2,
    collidesWith: 4,
    sensor: true,
    reportContacts: true,
    enabled: false,
    userData: "also mine",
  };
  const world = new World();
  const colliders = [
    cube(world, {}, colliderValues).colliders[0],
    Object.assign(cube(world).colliders[0], colliderValues),
  ];
  const bodies = [cube(world, bodyValues), Object.assign(cube(world), bodyValues)];
  /** @type {(object: object, values: object) => object} */
  const read = (object, values) =>
    Object.fromEntries(Object.keys(values).map((key) => [key, Reflect.get(object, key)]));
  for (const body of bodies) assert.deepEqual(read(body, bodyValues), bodyValues);
  for (const collider of colliders) assert.deepEqual(read(collider, colliderValues), colliderValues);
});

test("mass comes from the colliders unless it is given outright", () => {
  const world = new World();
  const offset = cube(world, {}, { density: 5, position: [0, 2, 0] });
  near(offset.mass, 5);
  nearVector(offset.centerOfMass, [0, 2, 0]);
  const given = cube(world, { massProperties: { mass: 3, inertia: [1, 1, 1], center: [1, 0, 0] } });
  near(given.mass, 3);
  nearVector(given.centerOfMass, [1, 0, 0]);
});

test("a locked body stays in its plane", () => {
  const world = weightless();
  const body = cube(world, { lock: ["z", "aboutX", "aboutY"] }, { mass: 6 });
  body.applyImpulse([6, 0, 6], [0, 0.5, 0]);
  nearVector(body.linearVelocity, [1, 0, 0]);
  nearVector(body.angularVelocity, [0, 0, -3]);
});

test("a kinematic platform lifts what stands on it", () => {
  const world = new World();
  const lift = cube(world, { type: "kinematic" });
  const load = cube(world, { position: [0, 1, 0] });
  for (let step = 1; step <= 60; step++) {
    lift.moveTo(DT, [0, step / 60, 0]);
    world.step(DT);
  }
  near(load.position.y, 2, 0.01);
});

test("a resting body presses with its weight, sleeps and wakes", () => {
  const world = level();
  const body = cube(world, { position: [0, 0.5, 0] });
  run(world, 10);
  assert.equal(world.report.awakeBodies, 1);
  near(Math.abs(body.contacts[0].force.y), 1000 * G, 10);
  assert.equal(body.contacts[0].points.length, 4);
  run(world, 120);
  assert.ok(body.asleep);
  world.gravity = [0, 1, 0];
  assert.ok(!body.asleep);
  assert.equal(world.gravity.y, 1);
  assert.ok(body.sleep() && body.asleep);
  body.wake();
  assert.ok(!body.asleep);
});

test("layers and groups let bodies pass through each other", () => {
  const world = level();
  const table = cube(world, { type: "fixed", position: [0, 0.5, 0], group: 1 }, { layers: 1 << 31 });
  const ghost = world.addBody({ position: [0, 2, 0] });
  ghost.addCollider(Shape.sphere(0.1), { collidesWith: ~(1 << 31) });
  const relative = world.addBody({ position: [0.3, 2, 0], group: table.group });
  relative.addCollider(Shape.sphere(0.1));
  const solid = cube(world, { position: [0, 3, 0] });
  run(world, 120);
  [0.1, 0.1, 1.5].forEach((height, index) => near([ghost, relative, solid][index].position.y, height, 0.01));
});
