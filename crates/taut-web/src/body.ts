import type { Collider, ColliderOptions } from "./collider.js";
import type { Contact } from "./events.js";
import { Handle } from "./handle.js";
import type { Joint } from "./joint.js";
import { defineProperties } from "./properties.js";
import { Shape } from "./shape.js";
import type { Axis, Pose, Quaternion, QuaternionLike, Vector, VectorLike } from "./vectors.js";

/** Forces move a dynamic body. A kinematic one keeps the velocity that you give it, and a fixed one never moves. */
export type BodyType = "dynamic" | "kinematic" | "fixed";

/** A fast body is swept if continuous, is seen along its path by such bodies if passive, and may tunnel if discrete. */
export type Ccd = "continuous" | "passive" | "discrete";

export interface BodyOptions extends Pose {
  /** The default is `"dynamic"`. */
  type?: BodyType;
  /** Of its centre of mass, in m/s. */
  linearVelocity?: VectorLike;
  /** In rad/s along the world's axes. */
  angularVelocity?: VectorLike;
  /** The rate at which its velocity decays, in 1/s. The default is 0. */
  linearDamping?: number;
  /** The rate at which its spin decays, in 1/s. The default is 0. */
  angularDamping?: number;
  /** Multiplies the gravity that it feels. */
  gravityScale?: number;
  /** In place of what its colliders weigh: kg, the moments about its axes in kg·m², and the centre of mass in m. */
  massProperties?: { mass: number; inertia: VectorLike; center?: VectorLike };
  /** The world's axes along or about which it cannot move. `["z", "aboutX", "aboutY"]` keeps it in the xy plane. */
  lock?: readonly Axis[];
  /** The default is `"continuous"`. */
  ccd?: Ccd;
  /** By default it may. */
  canSleep?: boolean;
  /** It sleeps once it has been slower than this for half a second, in m/s. By default it must come to rest. */
  sleepThreshold?: number;
  /** Bodies of one group never touch each other. */
  group?: number | null;
  /** A body that is not enabled keeps its pose and velocity, but takes no part in steps or queries. */
  enabled?: boolean;
  userData?: unknown;
}

/** A rigid body. Its properties are those of {@link BodyOptions}. */
export class Body extends Handle {
  /** Gives it a shape, and the mass of that shape. */
  addCollider(shape: Shape, options: ColliderOptions = {}): Collider {
    const collider = this.context.collider(this.native.add_collider(this.id, Shape.nativeOf("shape", shape), options));
    collider.noteBody();
    collider.userData = options.userData;
    return collider;
  }

  /** The origin of its frame, in m. Setting it teleports the body. */
  get position(): Vector {
    return this.#get("position");
  }
  set position(value: VectorLike) {
    this.#set("position", value);
  }

  get rotation(): Quaternion {
    return this.#get("rotation");
  }
  set rotation(value: QuaternionLike) {
    this.#set("rotation", value);
  }

  get linearVelocity(): Vector {
    return this.#get("linearVelocity");
  }
  set linearVelocity(value: VectorLike) {
    this.#set("linearVelocity", value);
  }

  get angularVelocity(): Vector {
    return this.#get("angularVelocity");
  }
  set angularVelocity(value: VectorLike) {
    this.#set("angularVelocity", value);
  }

  declare type: BodyType;
  declare linearDamping: number;
  declare angularDamping: number;
  declare gravityScale: number;
  declare ccd: Ccd;
  declare group: number | null;
  declare enabled: boolean;

  declare readonly asleep: boolean;
  /** In kg. */
  declare readonly mass: number;
  /** In m in the world. */
  declare readonly centerOfMass: Vector;
  declare readonly colliders: Collider[];
  declare readonly joints: Joint[];
  /** Where it touches others, or pushed them in the last step. */
  declare readonly contacts: Contact[];

  /** Gives a kinematic body the velocity that brings it to this pose in `dt` seconds, so that it carries and pushes others. */
  moveTo(dt: number, position: VectorLike, rotation: QuaternionLike = this.rotation): void {
    this.native.move_to(this.id, position, rotation, dt);
  }

  /** Pushes it during the next step, in N, at a point of the world or else at its centre of mass. */
  applyForce(force: VectorLike, point?: VectorLike): void {
    this.native.apply_force(this.id, force, point ?? null);
  }

  /** Turns it during the next step, in N·m along the world's axes. */
  applyTorque(torque: VectorLike): void {
    this.native.apply_torque(this.id, torque);
  }

  /** Strikes it at once, in N·s, at a point of the world or else at its centre of mass. */
  applyImpulse(impulse: VectorLike, point?: VectorLike): void {
    this.native.apply_impulse(this.id, impulse, point ?? null);
  }

  /** Changes its angular momentum at once, in N·m·s along the world's axes. */
  applyAngularImpulse(impulse: VectorLike): void {
    this.native.apply_angular_impulse(this.id, impulse);
  }

  /** Wakes it, and all that it touches or is joined to. */
  wake(): void {
    this.native.wake(this.id);
  }

  /** Puts it to sleep, with all that it touches or is joined to. Returns whether it could be. */
  sleep(): boolean {
    return this.native.put_to_sleep(this.id);
  }

  /** Removes it, with its colliders and joints. */
  remove(): void {
    this.native.remove_body(this.id);
  }

  #get<T>(key: string): T {
    return this.native.body_property(this.context, this.id, key);
  }

  #set(key: string, value: unknown): void {
    this.native.set_body_property(this.id, key, value);
  }

  static {
    defineProperties(Body, {
      get: (body, key) => body.#get(key),
      set: (body, key, value) => body.#set(key, value),
      writable: ["type", "linearDamping", "angularDamping", "gravityScale", "ccd", "group", "enabled"],
      readonly: ["asleep", "mass", "centerOfMass", "colliders", "joints", "contacts"],
    });
  }
}
