import assert from "node:assert/strict";
import { test } from "node:test";
import { Shape, Snapshot, World } from "taut-web";
import { DT, G, level, near, nearVector } from "./support.js";

/** @import { Character, Controls, Vehicle, VehicleOptions, VectorLike } from "taut-web" */

/** @type {(world: World, hero: Character, steps: number, velocity?: VectorLike) => void} */
function walk(world, hero, steps, velocity) {
  for (let step = 0; step < steps; step++) {
    world.step(DT);
    hero.update(DT, velocity);
  }
}

/** @type {(world: World, car: Vehicle, steps: number, controls: Controls) => void} */
function drive(world, car, steps, controls) {
  for (let step = 0; step < steps; step++) {
    car.update(DT, controls);
    world.step(DT);
  }
}

/** @type {(world: World, options?: Partial<VehicleOptions>) => Vehicle} */
function addCar(world, options) {
  const chassis = world.addBody({ position: [0, 0.55, 0] });
  chassis.addCollider(Shape.box(1.8, 0.5, 4), { mass: 1200 });
  const wheels = [1.3, -1.3].flatMap((z) =>
    [0.8, -0.8].map((x) => ({ position: [x, -0.2, z], radius: 0.35, steering: z > 0 ? 0.6 : 0 })),
  );
  return world.addVehicle(chassis, {
    wheels,
    engine: { peakTorque: 250, maxSpeed: 680 },
    differentials: [{ wheels: [2, 3], locking: { biasRatio: 3, preload: 50 } }],
    antiRollBars: [{ wheels: [0, 1], stiffness: 15_000 }],
    ...options,
  });
}

test("a character climbs a step and stops at a wall", () => {
  const world = level();
  const step = world.ground.addCollider(Shape.box(4, 0.4, 4), { position: [4, 0, 0] });
  const wall = world.ground.addCollider(Shape.box(1, 9, 4), { position: [5.5, 0, 0] });
  const hero = world.addCharacter({ height: 1.8, radius: 0.3 });
  walk(world, hero, 120, [4, 0, 0]);
  nearVector(hero.position, [4.7, 0.2, 0], 0.03);
  assert.ok(hero.grounded && hero.ground?.collider === step && hero.bumps[0].collider === wall);
  assert.ok(hero.crush === null && hero.groundYaw === 0);
  assert.equal(world.castRay([4.7, 5, 0], [0, -1, 0])?.body, hero.body);
});

test("a character jumps, is knocked, swims, crouches and is removed", () => {
  const world = level();
  const hero = world.addCharacter({ height: 1.8, radius: 0.3, traction: 4 });
  walk(world, hero, 5);
  hero.jump(G / 2);
  walk(world, hero, 30);
  near(hero.position.y, G / 8, 0.06);
  hero.position = [0, 0, 0];
  walk(world, hero, 5);
  hero.knock([4, 0, 0]);
  walk(world, hero, 90);
  near(hero.position.x, 2, 0.1);
  hero.updateFree(DT, [0, 6, 0]);
  nearVector(hero.velocity, [0, 6, 0]);
  assert.ok(hero.tune({ height: 1 }));
  world.ground.addCollider(Shape.box(9, 1, 9), { position: [0, 2, 0] });
  assert.ok(!hero.tune({ height: 1.8 }));
  hero.body.remove();
  assert.throws(() => hero.update(DT), /is gone/);
});

test("a car stands on its springs, drives along z, turns left and brakes", () => {
  const world = level();
  const car = addCar(world);
  drive(world, car, 30, {});
  near(car.wheels[0].load, 300 * G, 30);
  nearVector(car.wheels[0].position, [0.8, -0.2, 1.3], 0.01);
  assert.equal(car.wheels[0].ground?.body, world.ground);
  drive(world, car, 300, { throttle: 1 });
  assert.ok(car.speed > 15 && car.gear > 1 && car.engineSpeed > 300 && car.chassis.position.z > 30);
  near(car.wheels[0].spin * 0.35, car.speed, 0.2);
  drive(world, car, 60, { steering: 0.05 });
  assert.ok(car.chassis.position.x > 0.5);
  drive(world, car, 240, { brake: 1 });
  near(car.speed, 0, 0.01);
});

test("a manual gearbox holds the speed that its ratio gives, and can be tuned", () => {
  const world = level();
  const curve = /** @type {const} */ ([
    [0, 400],
    [200, 400],
  ]);
  const car = addCar(world, { engine: { curve }, gearbox: { ratios: [2], finalDrive: 5, automatic: false } });
  drive(world, car, 300, { throttle: 1, gear: 1 });
  near(car.speed, (200 / 10) * 0.35, 0.3);
  car.tune({ gearbox: { ratios: [1], finalDrive: 5, automatic: false } });
  drive(world, car, 300, { throttle: 1, gear: 1 });
  near(car.speed, (200 / 5) * 0.35, 0.6);
});

test("a character and a car go on to the bit from their bytes", () => {
  /** @type {(world: World, hero: Character, car: Vehicle) => string} */
  function play(world, hero, car) {
    for (let step = 0; step < 40; step++) {
      drive(world, car, 1, { throttle: 1, steering: 0.3 });
      hero.update(DT, [1, 0, 0]);
    }
    return world.stateHash();
  }
  const world = level();
  const hero = world.addCharacter({ height: 1.8, radius: 0.3, position: [9, 5, 0] });
  const car = addCar(world);
  play(world, hero, car);
  const [worldBytes, heroBytes, carBytes] = [world.snapshot(), hero, car].map((each) => each.toBytes());
  const expected = play(world, hero, car);

  world.restore(Snapshot.fromBytes(worldBytes));
  hero.restore(heroBytes);
  car.restore(carBytes);
  assert.equal(play(world, hero, car), expected);

  const loaded = new World();
  loaded.restore(Snapshot.fromBytes(worldBytes));
  assert.equal(play(loaded, loaded.loadCharacter(heroBytes), loaded.loadVehicle(carBytes)), expected);
});
