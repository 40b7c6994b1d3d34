// `node compare.js [--scenes A,B] [--engines A,B] [--repeats N]` prints a table for each scene.

import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { ENGINES } from "./engines/index.js";
import { SCENES } from "./scenes.js";

function fail(message) {
  console.error(`error: ${message}`);
  process.exit(2);
}

function chosen(flag, text, table) {
  const names = text?.split(",") ?? Object.keys(table);
  const unknown = names.find((name) => !Object.hasOwn(table, name));
  if (unknown !== undefined) fail(`--${flag} has "${unknown}"; give some of ${Object.keys(table).join(",")}`);
  return names;
}

const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
const rounded = (value) => Number(value.toPrecision(3));

/** Each run is a new process, and the engines take turns. */
function measure(scene, engines, repeats) {
  const runs = new Map(engines.map((engine) => [engine, []]));
  for (let repeat = 0; repeat < repeats; repeat++) {
    for (const [engine, results] of runs) {
      const output = execFileSync(process.execPath, [join(import.meta.dirname, "run.js"), engine, scene]);
      results.push(JSON.parse(output));
    }
  }
  return runs;
}

function table(runs) {
  const figure = (engine, key) => median(runs.get(engine).map((run) => run[key]));
  const rivals = [...runs.keys()].filter((engine) => !engine.startsWith("taut"));
  const best = Math.min(...rivals.map((engine) => figure(engine, "mean")));
  const rows = [...runs].map(([engine, results]) => [
    engine,
    {
      "ms a step": rounded(figure(engine, "mean")),
      runs: results.map((run) => rounded(run.mean)).join(" "),
      "99th percentile": rounded(figure(engine, "slow")),
      ...(rivals.length > 0 && { speed: rounded(best / figure(engine, "mean")) }),
      "overlap, cm": rounded(100 * figure(engine, "overlap")),
      "joint gap, cm": rounded(100 * figure(engine, "gap")),
      lost: figure(engine, "lost"),
    },
  ]);
  return Object.fromEntries(rows);
}

const text = { type: "string" };
const { values } = parseArgs({ options: { scenes: text, engines: text, repeats: { ...text, default: "3" } } });
const engines = chosen("engines", values.engines, ENGINES);
const repeats = Number(values.repeats);
if (!Number.isInteger(repeats) || repeats < 1) fail(`--repeats is ${values.repeats}; give a whole number above zero`);
for (const scene of chosen("scenes", values.scenes, SCENES)) {
  console.log(scene);
  console.table(table(measure(scene, engines, repeats)));
}
