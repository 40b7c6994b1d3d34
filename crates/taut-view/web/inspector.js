// The state of the selected body, in the world frame.

import { find, make } from "taut/dom.js";
import { add, clamp, compose, inverse, rotate, scale, subtract } from "taut/math.js";
import { RUN_COLORS } from "taut/plots.js";
import { nearestFrame } from "taut/track.js";

/** @import { Vec } from "taut/math.js" */
/** @import { Run } from "taut/overlays.js" */

/** The most joints that are named. */
const JOINTS_NAMED = 6;

/** @type {(runs: Run[], name: string | null, time: number) => void} */
export function inspect(runs, name, time) {
  const tables = runs.flatMap((run, index) => {
    const body = run.set.bodies.findIndex((candidate) => candidate.name === name);
    if (body < 0) return [];
    const rows = describe(run, body, time, runs.length > 1).flatMap(([label, ...cells]) => {
      return [make("dt", "", label), make("dd", "", ...cells.map((cell) => make("span", "", cell)))];
    });
    const table = make("dl", runs.length > 1 ? "compared" : "", ...rows);
    table.style.borderColor = RUN_COLORS[index];
    return [table];
  });
  const hint = make("p", "hint", "Select a body to see its state.");
  find("inspector", HTMLElement).replaceChildren(...(tables.length ? [make("h3", "", name ?? ""), ...tables] : [hint]));
}

/**
 * The state in the nearest frame. Runs that are compared may have frames at different times, so those are given too.
 * @type {(run: Run, body: number, time: number, compared: boolean) => string[][]}
 */
function describe(run, body, time, compared) {
  const { set, track } = run;
  const { kind, mass } = set.bodies[body];
  const frame = nearestFrame(track.times, time);
  const isKnown = track.momentAt(time).recorded && track.activity(body, frame) !== "unknown";
  if (kind !== "fixed" && !isKnown) return [["State", "not recorded at this time"]];
  const { position, rotation } = track.pose(body, { frame, next: frame, blend: 0 });
  const [x, y, z, w] = compose(set.turn, rotation);
  const rows = [
    ["Kind", kind === "dynamic" ? `dynamic, ${Number(mass.toPrecision(4))} kg` : kind],
    ...(compared && kind !== "fixed" ? [["Time, s", ...fixed([track.times[frame]], 3)]] : []),
    [
      "Position, m",
      ...fixed(add(set.origin, rotate(set.turn, position)), clamp(Math.round(-Math.log10(track.precision)), 3, 6)),
    ],
    ["Rotation, wxyz", ...fixed([w, x, y, z], 3)],
  ];
  if (kind !== "fixed") {
    const [linear, angular] = velocities(run, body, frame);
    const about = track.velocities ? "" : "≈ ";
    const [activity, island] = [track.activity(body, frame), track.island(body, frame)];
    rows.push([`${about}Velocity, m/s`, ...fixed(linear, 3)], [`${about}Spin, rad/s`, ...fixed(angular, 3)]);
    rows.push(["State", island ? `island ${island}, ${activity} solver` : activity]);
  }
  const joints = set.joints.flatMap((joint, index) => {
    return joint.bodies.includes(body)
      ? [`${joint.name} (${track.isBroken(index, frame) ? "broken" : joint.kind})`]
      : [];
  });
  const more = joints.length > JOINTS_NAMED ? ` and ${joints.length - JOINTS_NAMED} more` : "";
  return joints.length ? [...rows, ["Joints", joints.slice(0, JOINTS_NAMED).join(", ") + more]] : rows;
}

/** Linear and angular: as recorded, or else from the change to the next frame. @type {(run: Run, body: number, frame: number) => Vec[]} */
function velocities({ set, track }, body, frame) {
  if (track.velocities) {
    const start = 6 * (frame * track.bodies + body);
    const row = [...track.velocities.subarray(start, start + 6)];
    return [row.slice(0, 3), row.slice(3)];
  }
  const last = Math.min(frame + 1, track.times.length - 1);
  const first = Math.max(last - 1, 0);
  const [from, to] = [first, last].map((index) => track.pose(body, { frame: index, next: index, blend: 0 }));
  const turn = compose(to.rotation, inverse(from.rotation));
  const sine = Math.hypot(turn[0], turn[1], turn[2]);
  const angles = scale(turn.slice(0, 3), sine && (2 * Math.atan2(sine, turn[3])) / sine);
  const interval = track.times[last] - track.times[first] || 1;
  return [subtract(to.position, from.position), angles].map((change) => rotate(set.turn, scale(change, 1 / interval)));
}

/** @type {(values: Vec, digits: number) => string[]} */
const fixed = (values, digits) => values.map((value) => (Number(value.toFixed(digits)) + 0).toFixed(digits));
