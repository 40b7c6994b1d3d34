import type { Body } from "./body.js";
import { Handle } from "./handle.js";
import { defineProperties } from "./properties.js";
import type { Pose, VectorLike } from "./vectors.js";

/** How two surfaces' values make the pair's. When their rules differ, the later one in this list wins. */
export type Combine = "average" | "geometricMean" | "min" | "multiply" | "max" | "sum";

/** There are 32 layers, one to a bit. Two things touch only if each wants the other. */
export interface LayerOptions {
  /** The layers that it is in. By default it is in all. */
  layers?: number;
  /** The layers that it touches. By default it touches all. */
  collidesWith?: number;
}

/** Its pose is within its body's frame. */
export interface ColliderOptions extends Pose, LayerOptions {
  /** In kg/m³. The default is water's, 1,000. */
  density?: number;
  /** In kg, in place of a density. */
  mass?: number;
  /** Coulomb's coefficient. */
  friction?: number;
  /** The share of the approach speed that a bounce returns, from 0, the default, to 1. */
  restitution?: number;
  frictionCombine?: Combine;
  restitutionCombine?: Combine;
  /** The torque against rolling, as a share of load × radius. */
  rollingResistance?: number;
  /** The torque against spinning about the normal, as a share of load × radius. */
  spinningResistance?: number;
  /** Makes the surface move, as a conveyor's does, in m/s in the collider's frame. */
  surfaceVelocity?: VectorLike;
  /** A sensor reports what enters and leaves it, pushes nothing and has no mass. */
  sensor?: boolean;
  /** Whether its contacts' beginnings and ends are events. */
  reportContacts?: boolean;
  /** A collider that is not enabled touches nothing and no query finds it, but its body keeps its mass. */
  enabled?: boolean;
  userData?: unknown;
}

/** A shape on a body. Its properties are those of {@link ColliderOptions}. */
export class Collider extends Handle {
  #body: Body | undefined;

  /** It can still be read after the collider is removed, as in the event that ends its contacts. */
  get body(): Body {
    return this.#body ?? this.noteBody();
  }

  declare friction: number;
  declare restitution: number;
  declare density: number;
  declare layers: number;
  declare collidesWith: number;
  declare sensor: boolean;
  declare reportContacts: boolean;
  declare enabled: boolean;

  remove(): void {
    this.native.remove_collider(this.id);
  }

  /** @internal */
  noteBody(): Body {
    return (this.#body = this.native.collider_property(this.context, this.id, "body"));
  }

  static {
    defineProperties(Collider, {
      get: (collider, key) => collider.native.collider_property(collider.context, collider.id, key),
      set: (collider, key, value) => collider.native.set_collider_property(collider.id, key, value),
      writable: ["friction", "restitution", "density", "layers", "collidesWith", "sensor", "reportContacts", "enabled"],
    });
  }
}
