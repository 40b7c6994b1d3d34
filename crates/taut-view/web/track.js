// The frames of a run, as src/page/track.rs packs them.

import { Reader } from "taut/unpack.js";
import { normalize } from "taut/math.js";

/** @import { Vec } from "taut/math.js" */

/**
 * @typedef {{ quantum: number, data: string }} Packed
 * @typedef {{ times: number[], energy: number[], jointError: number[], stepMs: number[] }} Figures
 * @typedef {object} Parts
 * @property {number[][]} breaks
 * @property {Packed} poses
 * @property {number} rotationQuantum
 * @property {Packed | null} velocities
 * @property {Packed | null} contacts
 * @property {Packed | null} strands
 * @typedef {{ frame: number, next: number, blend: number }} Between A time between two frames.
 * @typedef {Between & { recorded: boolean }} Moment It is not recorded if the run starts later or has ended.
 * @typedef {{ stride: number, strands: { set: number, length: number }[], count: number, points: Float32Array }} Hair
 */

const ACTIVITIES = ["awake", "asleep", "iterative", "direct", "diverged", "unknown"];
/** A position, a rotation and a status. */
const POSE_FLOATS = 8;
const FORCE_STEPS = 60;
/** Times that differ by less than this, in s, differ by rounding. */
export const INSTANT = 1e-9;

export class Track {
  /** @type {Float32Array | null} */
  velocities = null;
  /** For each frame, rows of a point and an arrow of length at most 1. @type {Float32Array[]} */
  contacts = [];
  /** @type {Hair | null} */
  hair = null;
  /** How far beyond its ends, in s, the run still counts as recorded. */
  slack = 0;
  /** For each body that has been asked about, the first and last frames that know its state. @type {number[][]} */
  #known = [];

  /**
   * @param {Figures & Parts} packed
   * @param {number} bodies
   */
  constructor(packed, bodies) {
    const { times, energy, jointError, stepMs } = packed;
    /** @type {Figures} */
    this.figures = { times, energy, jointError, stepMs };
    this.times = times;
    this.bodies = bodies;
    this.precision = packed.poses.quantum;
    this.breaks = new Map(packed.breaks.map(([joint, frame]) => [joint, frame]));
    this.poses = new Float32Array(times.length * bodies * POSE_FLOATS);
  }

  /** @type {(packed: Figures & Parts, bodies: number) => Promise<Track>} */
  static async unpack(packed, bodies) {
    const track = new Track(packed, bodies);
    const count = packed.times.length;
    const reader = await Reader.of(packed.poses.data);
    for (let start = 0, stride = bodies * POSE_FLOATS; start < stride; start += POSE_FLOATS) {
      reader.columns(track.poses, { start, stride, width: 3, count }, packed.poses.quantum, "slope");
      reader.columns(track.poses, { start: start + 3, stride, width: 4, count }, packed.rotationQuantum, "slope");
      reader.columns(track.poses, { start: start + 7, stride, width: 1, count }, 1, "level");
    }
    if (packed.velocities) {
      const place = { stride: 6 * bodies, width: 6 * bodies, count };
      track.velocities = new Float32Array(place.stride * count);
      (await Reader.of(packed.velocities.data)).columns(track.velocities, place, packed.velocities.quantum, "level");
    }
    if (packed.contacts) track.contacts = await unpackContacts(packed.contacts, count);
    if (packed.strands) track.hair = await unpackHair(packed.strands, count);
    return track;
  }

  /** @type {(time: number) => Moment} */
  momentAt(time) {
    const frame = frameAt(this.times, time);
    const next = Math.min(frame + 1, this.times.length - 1);
    const blend = next > frame ? Math.max(0, time - this.times[frame]) / (this.times[next] - this.times[frame]) : 0;
    return { frame, next, blend, recorded: covers(this.times, time, this.slack) };
  }

  /**
   * Writes a body's position at `at` and its rotation, not yet of unit length, at `at + 4`.
   * @type {(body: number, moment: Between, out: Float32Array | number[], at: number) => void}
   */
  writePose(body, { frame, next, blend }, out, at) {
    const from = (frame * this.bodies + body) * POSE_FLOATS;
    const to = (next * this.bodies + body) * POSE_FLOATS;
    for (let i = 0; i < 7; i++) {
      out[at + (i < 3 ? i : i + 1)] = this.poses[from + i] + blend * (this.poses[to + i] - this.poses[from + i]);
    }
  }

  /** @type {(body: number, moment: Between) => { position: Vec, rotation: Vec }} */
  pose(body, moment) {
    const row = new Array(8).fill(0);
    this.writePose(body, moment, row, 0);
    return { position: row.slice(0, 3), rotation: normalize(row.slice(4)) };
  }

  /** @type {(body: number, frame: number) => string} */
  activity(body, frame) {
    return ACTIVITIES[this.poses[(frame * this.bodies + body) * POSE_FLOATS + 7] % 8];
  }

  /** Whether a body's state is known both at or before a frame and at or after it. @type {(body: number, frame: number) => boolean} */
  spans(body, frame) {
    /** @type {(time: number, frame: number) => boolean} */
    const isKnown = (_, frame) => this.activity(body, frame) !== "unknown";
    const [first, last] = (this.#known[body] ??= [this.times.findIndex(isKnown), this.times.findLastIndex(isKnown)]);
    return first <= frame && frame <= last;
  }

  /** The body's island, counted from 1; 0 if it is in none. @type {(body: number, frame: number) => number} */
  island(body, frame) {
    return Math.floor(this.poses[(frame * this.bodies + body) * POSE_FLOATS + 7] / 8);
  }

  /** @type {(joint: number, frame: number) => boolean} */
  isBroken(joint, frame) {
    return frame >= (this.breaks.get(joint) ?? Infinity);
  }
}

/** The last frame that is not after the time, or the first. @type {(times: number[], time: number) => number} */
export function frameAt(times, time) {
  let [low, high] = [0, times.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (times[middle] <= time + INSTANT) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** @type {(times: number[], time: number) => number} */
export function nearestFrame(times, time) {
  const before = frameAt(times, time);
  return before + Number(times[before + 1] - time < time - times[before]);
}

/** Whether a time is among these, or at most `slack` beyond them. @type {(times: number[], time: number, slack: number) => boolean} */
export function covers(times, time, slack) {
  return times[0] - slack <= time && time <= times[times.length - 1] + slack;
}

/** The mean time between frames; infinite for one frame. @type {(times: number[]) => number} */
export function spacing(times) {
  return times.length > 1 ? (times[times.length - 1] - times[0]) / (times.length - 1) : Infinity;
}

/** @type {(packed: Packed, frames: number) => Promise<Float32Array[]>} */
async function unpackContacts(packed, frames) {
  const reader = await Reader.of(packed.data);
  return Array.from({ length: frames }, () => {
    const count = reader.whole();
    const rows = new Float32Array(6 * count);
    reader.columns(rows, { stride: 6, width: 3, count }, packed.quantum, "level");
    reader.columns(rows, { start: 3, stride: 6, width: 3, count }, 1 / FORCE_STEPS, "level");
    return rows;
  });
}

/** @type {(packed: Packed, frames: number) => Promise<Hair>} */
async function unpackHair(packed, frames) {
  const reader = await Reader.of(packed.data);
  const stride = reader.whole();
  const strands = Array.from({ length: reader.whole() }, () => ({ set: reader.whole(), length: reader.whole() }));
  const count = strands.reduce((sum, strand) => sum + strand.length, 0);
  const points = new Float32Array(3 * count * frames);
  reader.columns(points, { stride: 3 * count, width: 3 * count, count: frames }, packed.quantum, "level");
  // Each point after a root came as a step from the one before it.
  for (let start = 0; start < points.length;) {
    for (const { length } of strands) {
      for (let i = start + 3; i < start + 3 * length; i++) points[i] += points[i - 3];
      start += 3 * length;
    }
  }
  return { stride, strands, count, points };
}
