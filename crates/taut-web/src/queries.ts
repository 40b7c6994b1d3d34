import type { Body } from "./body.js";
import type { Collider } from "./collider.js";
import type { Context } from "./context.js";
import { Handle } from "./handle.js";
import type { Vector } from "./vectors.js";

export interface QueryOptions {
  /** How far to look, in m. The default is no limit, but 0 for `overlaps`. */
  maxDistance?: number;
  /** Sees only the colliders that are in one of these layers. */
  layers?: number;
  /** Bodies to leave out. */
  exclude?: readonly Body[];
  /** Whether it sees sensors too. */
  sensors?: boolean;
}

/** Where a query met a collider. */
export interface Hit {
  body: Body;
  collider: Collider;
  /** The triangle of a mesh or a height field, or the part of a compound. Zero for any other shape. */
  piece: number;
  /** In m. For a cast, how far it went. Otherwise the gap, which is negative for overlap. */
  distance: number;
  /** On the collider's surface, in m. */
  point: Vector;
  /** The unit vector out of the collider. */
  normal: Vector;
}

/** The options as the Rust half takes them, with ids in place of bodies. @internal */
export function withIds(context: Context, options: QueryOptions | undefined): unknown {
  if (!Array.isArray(options?.exclude)) return options;
  const exclude = options.exclude.map((body, index) => Handle.idOf(context, "body", `options.exclude[${index}]`, body));
  return { ...options, exclude };
}
