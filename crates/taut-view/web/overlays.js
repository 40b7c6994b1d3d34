// What is drawn on and over the bodies: tints, cords, joints and contacts.

import { embedded } from "taut/dom.js";
import { THINNEST_PIXELS, hairLines, segments } from "taut/lines.js";
import { add, rotate, scale } from "taut/math.js";

/** @import { Lines } from "taut/lines.js" */
/** @import { Vec } from "taut/math.js" */
/** @import { Moment, Track } from "taut/track.js" */
/** @import { StageSet } from "taut/unpack.js" */
/**
 * @typedef {{ set: StageSet, track: Track, highlighted: Set<number> }} Run
 * @typedef {{ contacts: boolean, joints: boolean, sleep: boolean, solver: boolean }} Shown
 */

/** Linear colours, and how strongly each covers the body's own. style.css has the same for the legend. */
const TINTS = {
  none: [0, 0, 0, 0],
  /** The vertex shader drops a body whose cover is negative. */
  hidden: [0, 0, 0, -1],
  unknown: [0.85, 0.87, 0.9, 1],
  muted: [0.42, 0.44, 0.48, 0.92],
  highlighted: [0.9, 0.03, 0.04, 1],
  asleep: [0.1, 0.12, 0.2, 0.94],
};
/** @type {Record<string, Vec>} */
const SOLVER_TINTS = { iterative: [0.03, 0.22, 0.8], direct: [0.8, 0.08, 0.45] };
/** Marks are in sRGB. */
const MARKS = { contact: [0.85, 0.05, 0.25], force: [0.1, 0.1, 0.14], joint: [0, 0.45, 0.95], gap: [0.95, 0.1, 0.1] };
/** The length of the strongest contact's line, in the scene's radii. */
const FORCE_LENGTH = 0.12;
/** @type {{ CORD: Vec }} */
const { CORD } = embedded("look");

/** @type {(run: Run, body: number, moment: Moment, shown: Shown) => Vec} */
export function tint({ set, track, highlighted }, body, { frame, recorded }, shown) {
  const activity = track.activity(body, frame);
  const moves = set.bodies[body].kind !== "fixed";
  if (moves && !recorded) return TINTS.hidden;
  if (activity === "unknown") return track.spans(body, frame) ? TINTS.unknown : TINTS.hidden;
  if (activity === "diverged") return TINTS.highlighted;
  if (moves && shown.sleep && activity === "asleep") return TINTS.asleep;
  if (moves && shown.solver) {
    const brightness = 0.6 + 0.7 * ((track.island(body, frame) * 0.618) % 1);
    return SOLVER_TINTS[activity] ? [...scale(SOLVER_TINTS[activity], brightness), 1] : TINTS.muted;
  }
  if (highlighted.has(body)) return TINTS.highlighted;
  return moves && highlighted.size > 0 ? TINTS.muted : TINTS.none;
}

/** The two anchors of each unbroken joint, or of those of one kind. @type {(run: Run, moment: Moment, kind?: string) => Vec[][]} */
function anchors({ set, track }, moment, kind) {
  /** @param {number | null} body */
  const isKnown = (body) => body === null || track.activity(body, moment.frame) !== "unknown";
  const joints = set.joints.filter(
    (joint, index) =>
      joint.kind === (kind ?? joint.kind) && !track.isBroken(index, moment.frame) && joint.bodies.every(isKnown),
  );
  return joints.map((joint) =>
    joint.bodies.map((body, end) => {
      if (body === null) return joint.anchors[end];
      const { position, rotation } = track.pose(body, moment);
      return add(position, rotate(rotation, joint.anchors[end]));
    }),
  );
}

/** The lines that are part of the scene, and lit. @type {(run: Run, moment: Moment) => Lines[]} */
export function fibres(run, moment) {
  const cords = {
    points: segments(anchors(run, moment, "distance"), run.set.cordRadius),
    color: CORD,
    pixels: THINNEST_PIXELS,
  };
  return [cords, ...(run.track.hair ? hairLines(run.set, run.track.hair, moment) : [])];
}

/** The lines that are drawn over the scene. @type {(run: Run, moment: Moment, shown: Shown) => Lines[]} */
export function marks(run, moment, shown) {
  const lines = [];
  if (shown.contacts) {
    const rows = run.track.contacts[moment.frame] ?? [];
    const arrows = Array.from({ length: rows.length / 6 }, (_, index) => {
      const [point, arrow] = [0, 3].map((start) => [...rows.slice(6 * index + start, 6 * index + start + 3)]);
      return [point, add(point, scale(arrow, FORCE_LENGTH * run.set.radius))];
    });
    lines.push({ points: segments(arrows), color: MARKS.force, pixels: 0.7 });
    lines.push({ points: segments(arrows.map(([point]) => [point, point])), color: MARKS.contact, pixels: 2.4 });
  }
  if (shown.joints) {
    const pairs = anchors(run, moment);
    const dots = segments(pairs.flat().map((point) => [point, point]));
    lines.push({ points: segments(pairs), color: MARKS.gap, pixels: 1.4 });
    lines.push({ points: dots, color: [1, 1, 1], pixels: 4.4 }, { points: dots, color: MARKS.joint, pixels: 3 });
  }
  return lines;
}
