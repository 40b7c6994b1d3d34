import type { Body } from "./body.js";
import type { Collider } from "./collider.js";
import type { Joint } from "./joint.js";
import type { Vector } from "./vectors.js";

/** A flat patch where two colliders touch, or nearly do. */
export interface Contact {
  colliders: [Collider, Collider];
  bodies: [Body, Body];
  /** The unit direction in which the first body is pushed. */
  normal: Vector;
  /** The mean force on the first body over the last step, friction included, in N. */
  force: Vector;
  /** One to four, on the first collider. Each has the gap there, in m, which is negative for overlap. */
  points: { position: Vector; separation: number }[];
}

/** Something that happened in a step, or in the edits before it. It may name what has since been removed. */
export type WorldEvent =
  /** Two colliders met, at least one of which has `reportContacts`. */
  | { type: "contactBegan"; colliders: [Collider, Collider]; contact: Contact }
  | { type: "contactEnded"; colliders: [Collider, Collider] }
  | { type: "sensorEntered" | "sensorExited"; sensor: Collider; collider: Collider }
  | { type: "fellAsleep" | "woke"; body: Body }
  /** The joint was removed. `position` is where it was. */
  | { type: "jointBroke"; joint: Joint; bodies: [Body, Body]; position: Vector }
  /** The body's motion turned non-finite. It takes no part until it is given a new position. */
  | { type: "diverged"; body: Body }
  /** A dynamic body's colliders enclose no volume, so it weighs a stand-in 1 kg. Give one of them a `mass`. */
  | { type: "massless"; body: Body };
