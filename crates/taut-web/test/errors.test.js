import assert from "node:assert/strict";
import { test } from "node:test";
import { Shape, Snapshot, World } from "taut-web";
import { cube, DT, level, run, wrong } from "./support.js";

test("bad input names its place, its value and the cure, and changes nothing", () => {
  const [world, twin] = [level(), level()];
  const [body] = [world, twin].map((each) => cube(each, { position: [0, 2, 0] }));
  const stranger = twin.bodies[0];
  const box = Shape.box(1, 1, 1);
  /** @type {[() => unknown, RegExp][]} */
  const cases = [
    [() => Shape.sphere(-0.5), /sphere radius is -0.5 m; give a finite number above zero/],
    [() => Shape.box(wrong([1, 1, 1]), 1, 1), /width is \[1,1,1\]; give a number/],
    [() => Shape.capsule(1, 1, [0, 0, 0]), /axis is \[0,0,0\]; give a finite direction/],
    [() => Shape.hull([0, 0, 0, 1]), /the length of points is 4; give a multiple of three/],
    [() => Shape.hull(wrong([[0, 0, 0]])), /points\[0\] is of type Array; give a flat array/],
    [() => Shape.mesh([0, 0, 0, 1, 0, 0, 0, 1, 0], [0, 1, -1]), /an index is -1; give a whole number/],
    [() => Shape.mesh([0, 0, 0, 1, 0, 0, 0, 1, 0], [0, 1, 3]), /3/],
    [() => Shape.heightField([0, 0, 0], 0, 1, 1), /height/],
    [() => Shape.compound([wrong(null)]), /parts\[0\].shape is undefined; give a Shape/],
    [() => new World({ substeps: 1.5 }), /options.substeps is 1.5; give a whole number/],
    [() => world.step(wrong(undefined)), /dt is undefined; give a number/],
    [() => world.step(NaN), /is NaN/],
    [() => world.addBody(wrong({ postion: [0, 0, 0] })), /options.postion is not an option; use one of type, position/],
    [() => world.addBody({ position: [0, 0] }), /options.position is \[0,0\]; give three numbers/],
    [() => world.addBody({ position: [0, Infinity, 0] }), /position is .*inf/],
    [() => world.addBody({ rotation: wrong({ x: 0, y: 0, z: 0 }) }), /give a quaternion/],
    [() => world.addBody({ type: wrong("static") }), /"static"; give one of "dynamic", "kinematic", "fixed"/],
    [() => world.addBody(wrong(null)), /options is null; give an object/],
    [() => body.addCollider(wrong({ type: "box" })), /shape is of type Object; give a Shape/],
    [() => body.addCollider(box, { mass: 1, density: 1 }), /options.density is given beside mass/],
    [() => body.addCollider(box, { rotation: [0, 0, 0, 0] }), /rotation/],
    [() => body.addCollider(box, { friction: -1 }), /friction .*is -1/],
    [() => world.addJoint(body, stranger, { type: "weld" }), /the second body is a body of another world/],
    [() => world.addJoint(wrong(body.colliders[0]), body, { type: "weld" }), /of type Collider; give a body/],
    [() => world.addJoint(world.ground, body, wrong({ type: "rope" })), /options.length is undefined; give a number/],
    [() => world.addVehicle(body, { wheels: [wrong({ position: [0, 0, 0] })] }), /options.wheels\[0\].radius is/],
    [() => world.addVehicle(body, { wheels: [] }), /wheel/],
    [() => world.addCharacter({ height: 0.1, radius: 1 }), /height/],
    [() => world.castRay([0, 0, 0], [0, 0, 0]), /direction/],
    [() => world.castRay([0, 0, 0], [1, 0, 0], { exclude: [stranger] }), /options.exclude\[0\] is a body of another/],
    [() => world.restore(wrong(new Uint8Array(4))), /snapshot is of type Uint8Array; give what world.snapshot/],
    [() => Snapshot.fromBytes(wrong("text")), /bytes is text; give the Uint8Array/],
    [() => world.loadVehicle(new Uint8Array(9)), /not one of a Vehicle/],
    [() => world.poses(wrong([])), /into is of type Array; give a Float32Array/],
    [() => world.ground.remove(), /world/i],
    [() => (wrong(body).mass = 1), /mass can only be read/],
    [() => (wrong(body.position).x = 1), /read only/],
  ];
  for (const [call, message] of cases) assert.throws(call, message);
  for (const each of [world, twin]) run(each, 60);
  assert.equal(world.stateHash(), twin.stateHash());
});

test("a removed body is an error, even once its index is reused", () => {
  const world = level();
  const body = cube(world);
  const [collider] = body.colliders;
  body.remove();
  assert.equal(cube(world).index, body.index);
  assert.throws(() => body.position, /body 1 is gone/);
  assert.throws(() => body.remove(), /body 1 is gone/);
  assert.throws(() => collider.remove(), /collider 1 is gone/);
});

test("a freed world or shape is an error, and others go on", () => {
  const [world, other] = [level(), new World()];
  const body = cube(world);
  const shape = Shape.sphere(1);
  const survivor = other.addBody().addCollider(shape).body;
  for (const each of [world, world, shape, shape]) each.free();
  assert.throws(() => world.step(DT), /the world was freed/);
  assert.throws(() => body.position, /the world was freed/);
  assert.throws(() => survivor.addCollider(shape), /shape is freed/);
  other.step(DT);
  assert.ok(!body.exists && survivor.position.y < 0);
});

test("thousands of errors, and a getter that meddles, leave the module usable", () => {
  const world = level();
  const body = cube(world, { position: [0, 2, 0] });
  const meddler = {
    get x() {
      return body.position.x;
    },
    y: 0,
    z: 0,
  };
  assert.throws(() => (body.linearVelocity = meddler), /linearVelocity is/);
  let errors = 0;
  for (let count = 0; count < 20_000; count++) {
    try {
      world.step(-1);
    } catch {
      errors++;
    }
  }
  world.step(DT);
  assert.ok(errors === 20_000 && body.position.y < 2);
});
