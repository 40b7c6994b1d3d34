import assert from "node:assert/strict";
import { test } from "node:test";
import { Shape, World } from "taut-web";
import { cube, DT, level, near, run } from "./support.js";

/** @type {(world: World, steps: number) => import("taut-web").WorldEvent[]} */
const eventsOf = (world, steps) => Array.from({ length: steps }, () => (world.step(DT), world.events)).flat();

test("a falling body passes a sensor, lands and falls asleep", () => {
  const world = level();
  const sensor = world.ground.addCollider(Shape.box(2, 0.1, 2), { position: [0, 2, 0], sensor: true });
  const body = cube(world, { position: [0, 3, 0] }, { reportContacts: true });
  const [entered, exited, began, slept, ...rest] = eventsOf(world, 180);
  assert.ok(entered.type === "sensorEntered" && entered.sensor === sensor && entered.collider.body === body);
  assert.equal(exited.type, "sensorExited");
  assert.ok(began.type === "contactBegan" && began.colliders.includes(body.colliders[0]));
  near(began.contact.normal.y, began.contact.bodies[0] === body ? 1 : -1);
  assert.ok(slept.type === "fellAsleep" && slept.body === body);
  assert.deepEqual(rest, []);
});

test("the end of a removed body's contact still names it, however many have come and gone", () => {
  const world = level();
  for (let round = 0; round < 300; round++) {
    const body = cube(world, { position: [0, 0.5, 0], userData: round }, { reportContacts: true });
    run(world, 2);
    body.remove();
    cube(world, { position: [9, 9, 9] }).remove();
    const [ended] = eventsOf(world, 1);
    assert.ok(ended.type === "contactEnded" && ended.colliders.some((collider) => collider.body === body));
  }
});

test("a joint that cannot bear its load breaks", () => {
  const world = new World();
  const body = cube(world, { position: [0, 5, 0] });
  const joint = world.addJoint(world.ground, body, { type: "weld", breakForce: 5000 });
  const [broke] = eventsOf(world, 5);
  assert.ok(broke.type === "jointBroke" && broke.joint === joint && broke.bodies[1] === body && !joint.exists);
  near(broke.position.y, 5, 0.01);
});
