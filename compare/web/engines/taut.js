import { init, Shape, World } from "../../../crates/taut-web/dist/index.js";
import { DT, FRICTION, worldAxis } from "../scenes.js";

await init();

const SHAPES = {
  sphere: ({ radius }) => Shape.sphere(radius),
  capsule: ({ radius, length }) => Shape.capsule(radius, length),
  box: ({ size }) => Shape.box(...size),
  hull: ({ points }) => Shape.hull(points),
};

export const shapeOf = (shape) => SHAPES[shape.type](shape);

export function start(scene, options) {
  const world = new World({ sleep: false, ...options });
  const bodies = scene.bodies.map(({ fixed, shape, position, rotation, turn }) => {
    const body = world.addBody({ type: fixed ? "fixed" : "dynamic", position, rotation });
    body.addCollider(shapeOf(shape), { rotation: turn, friction: FRICTION });
    return body;
  });
  for (const joint of scene.joints) {
    const { anchor, limits, swing, twist } = joint;
    const kind = limits ? { type: "hinge", limits } : { type: "cone", swing, limits: [-twist, twist] };
    world.addJoint(...joint.bodies.map((index) => bodies[index]), { ...kind, anchor, axis: worldAxis(scene, joint) });
  }
  return {
    world,
    bodies,
    step: () => world.step(DT),
    pose: (index) => ({ position: bodies[index].position, rotation: bodies[index].rotation }),
  };
}
