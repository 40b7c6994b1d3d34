// crates/taut/examples/first.rs, number for number, so z is up. It runs in Node and in a browser.

import { init, Shape, World } from "taut-web";

export async function firstHash() {
  await init();
  const world = new World({ gravity: [0, 0, -9.81] });
  world.ground.addCollider(Shape.plane([0, 0, 1]));

  const block = world.addBody({ position: [0, 0, 0.5] });
  block.addCollider(Shape.box(1, 1, 1), { density: 100 });

  const ball = world.addBody({ position: [-3, 0, 3.5] });
  ball.addCollider(Shape.sphere(0.3), { density: 7800 });
  world.addJoint(world.ground, ball, { type: "rope", length: 3, anchors: [[0, 0, 3.5], ball.position] });

  for (let step = 0; step < 240; step++) world.step(1 / 60);
  return world.stateHash();
}
