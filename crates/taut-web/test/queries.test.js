import assert from "node:assert/strict";
import { test } from "node:test";
import { Shape, World } from "taut-web";
import { BoxGeometry, PlaneGeometry } from "three";
import { cube, level, near, nearVector } from "./support.js";

const DOWN = [0, -1, 0];

/** @type {(shape: Shape, x?: number, z?: number) => number | undefined} */
function heightOf(shape, x = 0, z = 0) {
  const world = new World();
  world.ground.addCollider(shape);
  return world.castRay([x, 100, z], DOWN)?.point.y;
}

test("shapes have three.js's sizes, and stand along y", () => {
  const box = new BoxGeometry(1, 4, 1);
  near(heightOf(Shape.sphere(2)), 2);
  near(heightOf(Shape.box(1, 4, 1)), 2);
  near(heightOf(Shape.capsule(0.5, 3)), 2);
  near(heightOf(Shape.capsule(0.5, 3, [2, 0, 0]), 1.4), 0.5);
  near(heightOf(Shape.cylinder(0.5, 4), 0.4), 2);
  near(heightOf(Shape.cone(1, 4), 0.25), 1);
  near(heightOf(Shape.plane([-1, 1, 0]), 3), 3);
  near(heightOf(Shape.hull(box.attributes.position.array)), 2);
  near(heightOf(Shape.mesh(box.attributes.position.array, box.index?.array)), 2);
  near(heightOf(Shape.mesh(box.toNonIndexed().attributes.position.array)), 2);
  const parts = [{ shape: Shape.sphere(1) }, { shape: Shape.capsule(0.5, 3), position: [5, 1, 0] }];
  near(heightOf(Shape.compound(parts), 5), 3);
});

test("a height field's heights are in the order of a PlaneGeometry that is laid flat", () => {
  const { position } = new PlaneGeometry(6, 4, 3, 2).rotateX(-Math.PI / 2).attributes;
  const heights = Array.from({ length: position.count }, (_, index) => position.getX(index) + 2 * position.getZ(index));
  near(heightOf(Shape.heightField(heights, 4, 6, 4), 2.5, -1.5), -0.5);
});

test("a ray finds the very objects that were added, and obeys its options", () => {
  const world = level();
  const body = cube(world, { position: [0, 3, 0] }, { layers: 1 });
  const sensor = cube(world, { position: [0, 6, 0] }, { sensor: true });
  const hit = world.castRay([0, 10, 0], DOWN);
  assert.equal(hit?.body, body);
  assert.equal(hit?.collider, body.colliders[0]);
  near(hit?.distance, 6.5);
  nearVector(hit?.normal, [0, 1, 0]);
  assert.equal(world.castRay([0, 10, 0], DOWN, { exclude: [body] })?.body, world.ground);
  assert.equal(world.castRay([0, 10, 0], DOWN, { layers: 2 })?.body, world.ground);
  assert.equal(world.castRay([0, 10, 0], DOWN, { sensors: true })?.body, sensor);
  assert.equal(world.castRay([0, 10, 0], DOWN, { maxDistance: 6 }), null);
  assert.deepEqual(
    world.castRayAll([0, 10, 0], DOWN).map((each) => each.distance),
    [6.5, 10],
  );
});

test("shapes are swept and overlapped as they stand, and the nearest point is found", () => {
  const world = level();
  const capsule = Shape.capsule(0.5, 2);
  near(world.castShape(capsule, { position: [0, 5, 0] }, DOWN)?.distance, 3.5, 0.01);
  near(world.overlaps(capsule, { position: [0, 1, 0] })[0].distance, -0.5);
  const lying = { position: [0, 1, 0], rotation: [Math.SQRT1_2, 0, 0, Math.SQRT1_2] };
  assert.deepEqual(world.overlaps(capsule, lying), []);
  near(world.overlaps(capsule, lying, { maxDistance: 1 })[0].distance, 0.5);
  nearVector(world.closestPoint([1, 2, 3])?.point, [1, 0, 3]);
});
