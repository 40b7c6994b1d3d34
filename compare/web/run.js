// `node run.js ENGINE SCENE` runs one scene in one engine, and prints its figures as JSON.

import { ENGINES } from "./engines/index.js";
import { deepestOverlap, jointGap, lost } from "./judge.js";
import { SCENES } from "./scenes.js";

/** Node compiles a function quickly at first, and well once it is hot. So a copy of the scene runs first, for this many ms. */
const WARM_UP = 2500;
/** Joints are measured once in this many steps. */
const SAMPLING = 10;

const [engine, sceneName] = process.argv.slice(2);
const scene = SCENES[sceneName]();

const rehearsal = await ENGINES[engine](scene);
const rehearsalEnd = performance.now() + WARM_UP;
while (performance.now() < rehearsalEnd) rehearsal.step();

const { step, pose } = await ENGINES[engine](scene);
const times = [];
let gap = 0;
for (let index = 1; index <= scene.steps; index++) {
  const start = performance.now();
  step();
  times.push(performance.now() - start);
  if (index % SAMPLING === 0) gap = Math.max(gap, jointGap(scene, pose));
}

const mean = times.reduce((sum, time) => sum + time) / times.length;
const slow = times.toSorted((a, b) => a - b)[Math.floor(0.99 * times.length)];
const figures = { mean, slow, gap, overlap: deepestOverlap(scene, pose), lost: lost(scene, pose) };
// Jolt's idle workers would keep the process alive.
process.stdout.write(JSON.stringify(figures), () => process.exit());
