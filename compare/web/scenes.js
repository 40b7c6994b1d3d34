// The scenes, as data. They are smaller versions of `pile` and `ragdolls` in ../harness/src/scenes.
//
// A body is { fixed, shape, position, rotation, turn }, where `turn` is its shape's rotation within it.
// A joint is { bodies, anchor, axis, swing, twist } or { bodies, anchor, axis, limits }. Its two bodies start with one
// rotation, and its axis is one of theirs.

import { MathUtils, Quaternion, Vector3 } from "three";

const X = new Vector3(1, 0, 0);
const Y = new Vector3(0, 1, 0);

export const DT = 1 / 60;
export const FRICTION = 0.6;

/** From −1 to 1. The first call gives the seed. */
const signed = (seed) => 2 * MathUtils.seededRandom(seed) - 1;
const centred = (index, count) => index - (count - 1) / 2;

function* grid(side, layers) {
  for (let layer = 0; layer < layers; layer++) {
    for (let row = 0; row < side; row++) {
      for (let column = 0; column < side; column++) yield [column, layer, row];
    }
  }
}

function body(shape, position, rotation = new Quaternion(), turn = new Quaternion()) {
  return { fixed: false, shape, position, rotation, turn };
}

function slab(size, position) {
  return { ...body({ type: "box", size }, new Vector3(...position)), fixed: true };
}

function onGround(steps) {
  signed(1);
  return { steps, bodies: [slab([200, 2, 200], [0, -1, 0])], joints: [] };
}

function icosahedron() {
  const corners = [-0.28, 0.28].flatMap((a) => [-0.45, 0.45].flatMap((b) => [0, a, b, a, b, 0, b, 0, a]));
  return { type: "hull", points: corners };
}

/** 1,500 spheres, capsules, boxes and icosahedra fall into a bin. */
function pile() {
  const scene = onGround(240);
  for (const side of [-8, 8]) scene.bodies.push(slab([2, 30, 18], [side, 15, 0]), slab([18, 30, 2], [0, 15, side]));
  const shapes = [
    { type: "sphere", radius: 0.5 },
    { type: "capsule", radius: 0.3, length: 0.6 },
    { type: "box", size: [0.8, 0.6, 0.6] },
    icosahedron(),
  ];
  for (const [i, j, k] of grid(10, 15)) {
    const jitter = new Vector3(0.02 * signed(), 1, 0.02 * signed());
    const position = new Vector3(centred(i, 10), j, centred(k, 10)).multiplyScalar(1.25).add(jitter);
    const rotation = new Quaternion(signed(), signed(), signed(), signed()).normalize();
    scene.bodies.push(body(shapes[(i + j + k) % shapes.length], position, rotation));
  }
  return scene;
}

/** 100 limp ragdolls, each of eleven bodies, six cones and four hinges, fall in heaps of four. */
function ragdolls() {
  const scene = onGround(240);
  const onItsBack = new Quaternion().setFromAxisAngle(X, -Math.PI / 2);
  for (const [i, j, k] of grid(5, 4)) {
    const position = new Vector3(3 * centred(i, 5), 0.5 + 0.6 * j, 3 * centred(k, 5));
    addRagdoll(scene, position, new Quaternion().setFromAxisAngle(Y, Math.PI * signed()).multiply(onItsBack));
  }
  return scene;
}

function addRagdoll(scene, origin, rotation) {
  const inWorld = (point) => point.clone().applyQuaternion(rotation).add(origin);

  /** A capsule that runs from the point where it joins its parent. */
  function limb(parent, root, along, [length, radius], joint) {
    const start = new Vector3(...root);
    const shape = { type: "capsule", radius, length: length - 2 * radius };
    const centre = inWorld(start.clone().addScaledVector(along, length / 2));
    const index = scene.bodies.push(body(shape, centre, rotation, new Quaternion().setFromUnitVectors(Y, along))) - 1;
    scene.joints.push({ bodies: [parent, index], anchor: inWorld(start), axis: along, ...joint });
    return index;
  }

  const down = Y.clone().negate();
  const pelvis = scene.bodies.push(body({ type: "box", size: [0.34, 0.18, 0.2] }, origin, rotation)) - 1;
  const chest = limb(pelvis, [0, 0.1, 0], Y, [0.46, 0.14], { swing: 0.5, twist: 0.4 });
  limb(chest, [0, 0.57, 0], Y, [0.26, 0.1], { swing: 0.7, twist: 0.8 });
  for (const side of [-1, 1]) {
    const out = new Vector3(side, 0, 0);
    const arm = limb(chest, [0.16 * side, 0.46, 0], out, [0.32, 0.06], { swing: 1.3, twist: 0.6 });
    limb(arm, [0.48 * side, 0.46, 0], out, [0.34, 0.05], { limits: [0, 2], axis: new Vector3(0, -side, 0) });
    const thigh = limb(pelvis, [0.1 * side, -0.1, 0], down, [0.44, 0.08], { swing: 0.9, twist: 0.3 });
    limb(thigh, [0.1 * side, -0.54, 0], down, [0.46, 0.06], { limits: [0, 2], axis: X });
  }
}

export const SCENES = { pile, ragdolls };

/** A point of the world in a body's frame at the start. */
export function local({ position, rotation }, point) {
  return point.clone().sub(position).applyQuaternion(rotation.clone().invert());
}

/** A joint's axis in the world at the start. */
export function worldAxis(scene, joint) {
  return joint.axis.clone().applyQuaternion(scene.bodies[joint.bodies[0]].rotation);
}
