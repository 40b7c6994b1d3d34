/** It is frozen, since changing it would not change the world. three.js's `copy` takes it as it is. */
export interface Vector {
  readonly x: number;
  readonly y: number;
  readonly z: number;
}

export interface Quaternion extends Vector {
  readonly w: number;
}

/** `[x, y, z]`, or anything that has `x`, `y` and `z`, such as three.js's `Vector3`. */
export type VectorLike = Vector | ArrayLike<number>;

/** `[x, y, z, w]`, or anything that has those, such as three.js's `Quaternion`. */
export type QuaternionLike = Quaternion | ArrayLike<number>;

export interface Pose {
  /** In m. The default is the origin. */
  position?: VectorLike;
  /** The default is no rotation. */
  rotation?: QuaternionLike;
}

/** A slide along an axis, or a turn about one. */
export type Axis = "x" | "y" | "z" | "aboutX" | "aboutY" | "aboutZ";

// The Rust half calls the rest, which is quicker than setting and getting keys from there.

export function vector(x: number, y: number, z: number): Vector {
  return Object.freeze({ x, y, z });
}

export function quaternion(x: number, y: number, z: number, w: number): Quaternion {
  return Object.freeze({ x, y, z, w });
}

const KEYS = ["x", "y", "z", "w"] as const;

/** One of the `count` numbers of a vector or a quaternion, or `undefined` if the value is neither. */
export function component(value: unknown, index: 0 | 1 | 2 | 3, count: number): number | undefined {
  if (typeof value !== "object" || value === null) return undefined;
  const like = value as Partial<Quaternion> & ArrayLike<unknown>;
  const number = like.length === count ? like[index] : like[KEYS[index]];
  return typeof number === "number" ? number : undefined;
}
