import type { VectorLike } from "./vectors.js";

export interface WorldOptions {
  /** In m/s². The default is `[0, -9.81, 0]`. */
  gravity?: VectorLike;
  /** The substeps in each step. The default is 4. */
  substeps?: number;
  /** By default each island of touching or jointed bodies gets the solver that it needs. */
  solver?: "auto" | "iterative" | "direct";
  /** The error that an island may have, as a share of its bodies' size and of its energy. The default is 0.01. */
  tolerance?: number;
  /** The operations that error control may spend on one island in one step. The default is 300,000. */
  workBudget?: number;
  /** Whether resting bodies sleep. By default they do. */
  sleep?: boolean;
}

export interface StepReport {
  /** The dynamic bodies that were awake. */
  awakeBodies: number;
  /** The islands that they formed. */
  islands: number;
  /** The contact patches and joints that were solved. */
  constraints: number;
  /** The widest gap in any joint, in m. */
  jointError: number;
  /** The deepest overlap, in m. */
  penetration: number;
  /** How many islands ran out of their work budget with their error still over their tolerance. */
  overBudget: number;
}

/** The first five are colliders, by what their bodies are. */
export type LineKind = "fixed" | "kinematic" | "awake" | "asleep" | "sensor" | "contact" | "joint" | "bounds";
