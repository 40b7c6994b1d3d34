import { DT, FRICTION, local } from "../scenes.js";

/** `RawJointAxis.AngX`, which the package does not export. y and z follow it. */
const ABOUT_X = 3;

let loading;

export async function start(scene, packageName) {
  const { default: rapier } = await import(packageName);
  await (loading ??= rapier.init());
  const { ColliderDesc, JointData, RigidBodyDesc } = rapier;
  const shapes = {
    sphere: ({ radius }) => ColliderDesc.ball(radius),
    capsule: ({ radius, length }) => ColliderDesc.capsule(length / 2, radius),
    box: ({ size }) => ColliderDesc.cuboid(...size.map((length) => length / 2)),
    hull: ({ points }) => ColliderDesc.convexHull(Float32Array.from(points)),
  };

  const world = new rapier.World({ x: 0, y: -9.81, z: 0 });
  world.timestep = DT;
  const bodies = scene.bodies.map(({ fixed, shape, position, rotation, turn }) => {
    const desc = fixed ? RigidBodyDesc.fixed() : RigidBodyDesc.dynamic();
    const body = world.createRigidBody(
      desc
        .setTranslation(...position)
        .setRotation(rotation)
        .setCanSleep(false),
    );
    world.createCollider(shapes[shape.type](shape).setRotation(turn).setFriction(FRICTION).setDensity(1000), body);
    return body;
  });

  for (const { bodies: pair, anchor, axis, limits, swing, twist } of scene.joints) {
    const anchors = pair.map((index) => local(scene.bodies[index], anchor));
    const data = limits ? JointData.revolute(...anchors, axis) : JointData.spherical(...anchors);
    const joint = world.createImpulseJoint(data, bodies[pair[0]], bodies[pair[1]], true);
    joint.setContactsEnabled(false);
    if (limits) {
      joint.setLimits(...limits);
      continue;
    }
    // It has no cone, and only its raw interface limits a ball joint's axes.
    for (const [index, part] of axis.toArray().entries()) {
      const limit = part === 0 ? swing : twist;
      world.impulseJoints.raw.jointSetLimits(joint.handle, ABOUT_X + index, -limit, limit);
    }
  }
  return {
    step: () => world.step(),
    pose: (index) => ({ position: bodies[index].translation(), rotation: bodies[index].rotation() }),
  };
}
