// Vectors as arrays. A rotation is a unit quaternion in the order x, y, z, w.

/** @typedef {number[]} Vec */

/** @type {(a: Vec, b: Vec) => Vec} */
export const add = (a, b) => a.map((value, i) => value + b[i]);

/** @type {(a: Vec, b: Vec) => Vec} */
export const subtract = (a, b) => a.map((value, i) => value - b[i]);

/** @type {(a: Vec, factor: number) => Vec} */
export const scale = (a, factor) => a.map((value) => value * factor);

/** @type {(a: Vec, b: Vec) => number} */
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

/** @type {(a: Vec, b: Vec) => Vec} */
export const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];

/** @type {(a: Vec) => Vec} */
export const normalize = (a) => scale(a, 1 / (Math.hypot(...a) || 1));

/** @type {(value: number, least: number, most: number) => number} */
export const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

/** @type {(q: Vec) => Vec} */
export const inverse = (q) => [-q[0], -q[1], -q[2], q[3]];

/** @type {(q: Vec, v: Vec) => Vec} */
export function rotate(q, v) {
  const twice = scale(cross(q, v), 2);
  return add(add(v, scale(twice, q[3])), cross(q, twice));
}

/** The turn by `b` and then by `a`. @type {(a: Vec, b: Vec) => Vec} */
export function compose(a, b) {
  const vector = add(add(scale(b.slice(0, 3), a[3]), scale(a.slice(0, 3), b[3])), cross(a, b));
  return [...vector, a[3] * b[3] - dot(a, b)];
}

/** The matrix with these rows, in WebGL's order. @type {(rows: Vec[]) => Float32Array} */
export const matrix = (rows) => Float32Array.from({ length: 16 }, (_, i) => rows[i % 4][i >> 2]);
