// Quality, from poses alone. Lengths are in m.

import { Quaternion } from "three";
import { shapeOf, start } from "./engines/taut.js";
import { local } from "./scenes.js";

/** The widest gap in any joint. */
export function jointGap(scene, pose) {
  const gaps = scene.joints.map(({ bodies, anchor }) => {
    const [first, second] = bodies.map((index) => {
      const { position, rotation } = pose(index);
      return local(scene.bodies[index], anchor).applyQuaternion(rotation).add(position);
    });
    return first.distanceTo(second);
  });
  return Math.max(0, ...gaps);
}

/** The deepest overlap of bodies that share no joint. taut's query measures it, in a world that is never stepped. */
export function deepestOverlap(scene, pose) {
  const posed = scene.bodies.map((body, index) => ({ ...body, ...pose(index) }));
  const { world, bodies } = start({ bodies: posed, joints: [] });
  const depths = posed.map(({ fixed, shape, position, rotation, turn }, index) => {
    if (fixed) return 0;
    const joined = scene.joints.flatMap((joint) => (joint.bodies.includes(index) ? joint.bodies : []));
    const exclude = [index, ...joined].map((other) => bodies[other]);
    const turned = new Quaternion().copy(rotation).multiply(turn);
    return -(world.overlaps(shapeOf(shape), { position, rotation: turned }, { exclude })[0]?.distance ?? 0);
  });
  return Math.max(...depths);
}

/** How many moving bodies are under the ground, or nowhere. */
export function lost(scene, pose) {
  return scene.bodies.filter(({ fixed }, index) => !fixed && !(pose(index).position.y > 0)).length;
}
