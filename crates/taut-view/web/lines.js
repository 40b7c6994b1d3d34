// Polylines, drawn as bands that face the viewer: hair, cords and the overlays' marks.

import { embedded } from "taut/dom.js";
import { setAttributes } from "taut/gl.js";
import { normalize, subtract } from "taut/math.js";

/** @import { Vec } from "taut/math.js" */
/** @import { Hair, Moment } from "taut/track.js" */
/** @import { StageSet } from "taut/unpack.js" */
/** @typedef {{ points: Float32Array, color: Vec, pixels: number }} Lines `pixels` is the least radius on the screen. */

/** A position, a radius that is negative at a line's end, a tangent and a shade. */
const POINT_FLOATS = 8;
/** @type {{ TAPER: number }} */
const { TAPER } = embedded("look");
/** Thinner lines would flicker. */
export const THINNEST_PIXELS = 0.3;

/** A buffer of lines on the GPU. */
export class LineBuffer {
  #gl;
  #buffer;
  #array;
  #bands = 0;

  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    this.#gl = gl;
    this.#buffer = gl.createBuffer();
    this.#array = gl.createVertexArray();
    gl.bindVertexArray(this.#array);
    gl.bindBuffer(gl.ARRAY_BUFFER, this.#buffer);
    // The rows overlap: each band reads its own point and the next.
    setAttributes(gl, { first: 0, sizes: [4, 4, 4, 4], stride: POINT_FLOATS, instanced: true });
  }

  /** @param {Float32Array} points */
  fill(points) {
    this.#gl.bindBuffer(this.#gl.ARRAY_BUFFER, this.#buffer);
    this.#gl.bufferData(this.#gl.ARRAY_BUFFER, points, this.#gl.STREAM_DRAW);
    this.#bands = points.length / POINT_FLOATS - 1;
  }

  draw() {
    this.#gl.bindVertexArray(this.#array);
    if (this.#bands > 0) this.#gl.drawArraysInstanced(this.#gl.TRIANGLE_STRIP, 0, 4, this.#bands);
  }
}

/** Separate segments. One whose ends coincide is a dot. @type {(pairs: Vec[][], radius?: number) => Float32Array} */
export function segments(pairs, radius = 1e-30) {
  const points = new Float32Array(2 * POINT_FLOATS * pairs.length);
  pairs.forEach(([from, to], index) => {
    const tangent = normalize(subtract(to, from));
    points.set([...from, radius, ...tangent, 1, ...to, -radius, ...tangent, 1], 2 * POINT_FLOATS * index);
  });
  return points;
}

/** The lines of each set of strands. @type {(set: StageSet, hair: Hair, moment: Moment) => Lines[]} */
export function hairLines(set, hair, { frame, next, blend }) {
  const [from, to] = [frame, next].map((index) => hair.points.subarray(3 * hair.count * index));
  const points = new Float32Array(POINT_FLOATS * hair.count);
  for (let point = 0; point < hair.count; point++) {
    for (let axis = 0, i = 3 * point; axis < 3; axis++, i++) {
      points[POINT_FLOATS * point + axis] = from[i] + blend * (to[i] - from[i]);
    }
  }
  const counts = set.hair.map(() => 0);
  let first = 0;
  hair.strands.forEach((strand, index) => {
    // Fewer strands are drawn wider, so that the hair still looks full.
    const radius = set.hair[strand.set].radius * Math.sqrt(hair.stride);
    dress(
      points.subarray(POINT_FLOATS * first),
      strand.length,
      radius,
      (Math.sin(index * 12.9898) * 437.585 + 438) % 1,
    );
    first += strand.length;
    counts[strand.set] += strand.length;
  });
  let end = 0;
  return set.hair.map(({ color }, index) => {
    const start = end;
    end += POINT_FLOATS * counts[index];
    return { points: points.subarray(start, end), color, pixels: THINNEST_PIXELS };
  });
}

/** Gives a strand's points their radii, tangents and shades. @type {(points: Float32Array, length: number, radius: number, chance: number) => void} */
function dress(points, length, radius, chance) {
  for (let point = 0, last = length - 1; point < length; point++) {
    const at = POINT_FLOATS * point;
    const along = point / Math.max(last, 1);
    const before = POINT_FLOATS * Math.max(point - 1, 0);
    const after = POINT_FLOATS * Math.min(point + 1, last);
    points[at + 3] = radius * (1 - TAPER * along * along) * (point < last ? 1 : -1);
    for (let axis = 0; axis < 3; axis++)
      points[at + 4 + axis] = (points[after + axis] - points[before + axis]) / radius;
    points[at + 7] = (0.7 + 0.6 * chance) * (0.7 + 0.5 * along);
  }
}
