import assert from "node:assert/strict";
import { test } from "node:test";
import { Snapshot, World } from "taut-web";
import { cube, level, run } from "./support.js";

function tumbling() {
  const world = level();
  for (const height of [1, 2.5, 4]) cube(world, { position: [0, height, 0], angularVelocity: [1, height, 3] });
  run(world, 30);
  return world;
}

test("a restored world repeats itself to the bit, from a snapshot and from its bytes", () => {
  const world = tumbling();
  const snapshot = world.snapshot();
  const before = world.stateHash();
  run(world, 60);
  const after = world.stateHash();
  assert.notEqual(after, before);

  const elsewhere = new World();
  elsewhere.restore(Snapshot.fromBytes(snapshot.toBytes()));
  world.restore(snapshot);
  for (const restored of [world, elsewhere]) {
    run(restored, 60);
    assert.equal(restored.stateHash(), after);
  }
  assert.equal(elsewhere.bodies[2].id, world.bodies[2].id);
  assert.ok(elsewhere.ground.exists);
});

test("a restore brings back the objects that were removed, however long ago", () => {
  const world = tumbling();
  const [body] = world.bodies;
  const snapshot = world.snapshot();
  body.remove();
  for (let count = 0; count < 1000; count++) {
    cube(world).remove();
    run(world, 1);
  }
  assert.ok(!body.exists);
  world.restore(snapshot);
  assert.ok(body.exists && world.bodies[0] === body);
});

test("a body that a restore undid is not mistaken for the next one with its id", () => {
  const world = tumbling();
  const earlier = world.snapshot();
  const undone = cube(world);
  const later = world.snapshot();
  world.restore(earlier);
  const next = cube(world);
  assert.equal(next.id, undone.id);
  assert.throws(() => undone.position, /body 4 is gone/);
  world.restore(later);
  assert.ok(undone.exists && !next.exists);
});

test("damaged bytes and freed snapshots are refused", () => {
  const world = tumbling();
  const snapshot = world.snapshot();
  assert.throws(() => Snapshot.fromBytes(snapshot.toBytes().slice(0, 200)), /snapshot/);
  snapshot.free();
  assert.throws(() => world.restore(snapshot), /the snapshot was freed/);
});
