import type { Body, BodyOptions } from "./body.js";
import { Character, type CharacterOptions } from "./character.js";
import { Context } from "./context.js";
import { refusal, requireBytes, requirePoseArray } from "./errors.js";
import type { WorldEvent } from "./events.js";
import { Handle } from "./handle.js";
import { requireLoaded } from "./init.js";
import type { CouplingOptions, JointOptions } from "./joint-options.js";
import type { Joint } from "./joint.js";
import * as native from "./native/taut.js";
import { type Hit, type QueryOptions, withIds } from "./queries.js";
import { Shape } from "./shape.js";
import { Snapshot } from "./snapshot.js";
import type { Pose, Vector, VectorLike } from "./vectors.js";
import type { VehicleOptions } from "./vehicle-options.js";
import { Vehicle } from "./vehicle.js";
import type { LineKind, StepReport, WorldOptions } from "./world-options.js";

const COLLIDER_LINES: readonly LineKind[] = ["fixed", "kinematic", "awake", "asleep", "sensor"];

/** Bodies, their colliders and their joints. Units are metres, kilograms, seconds and radians. */
export class World {
  /** The fixed body at the origin. Give it the level's colliders, and join a body to it to pin that in place. */
  readonly ground: Body;

  readonly #context: Context;
  /** Made when they are first read, since most steps' never are. */
  #events: readonly WorldEvent[] | undefined;

  constructor(options?: WorldOptions) {
    requireLoaded();
    this.#context = new Context(new native.World(options));
    this.ground = this.#get("ground");
  }

  /** Adds a body, with no colliders yet. */
  addBody(options?: BodyOptions): Body {
    const body = this.#context.body(this.#native.add_body(options));
    body.userData = options?.userData;
    return body;
  }

  addJoint(first: Body, second: Body, options: JointOptions): Joint {
    const ids = [this.#bodyId("the first body", first), this.#bodyId("the second body", second)] as const;
    const joint = this.#context.joint(this.#native.add_joint(...ids, options));
    joint.userData = options.userData;
    return joint;
  }

  /** Ties two joints together, as a gear or a rack does. It is removed with either. */
  addCoupling(leader: Joint, follower: Joint, options: CouplingOptions): Joint {
    const leaderId = Handle.idOf(this.#context, "joint", "leader", leader);
    const followerId = Handle.idOf(this.#context, "joint", "follower", follower);
    const joint = this.#context.joint(this.#native.add_coupling(leaderId, followerId, options));
    joint.userData = options.userData;
    return joint;
  }

  addCharacter(options: CharacterOptions): Character {
    const character = new Character(this.#context, native.Character.add(this.#native, options));
    character.collider.noteBody();
    return character;
  }

  /** Puts a dynamic body on wheels. Give it its colliders first, since the springs follow its mass. */
  addVehicle(chassis: Body, options: VehicleOptions): Vehicle {
    return new Vehicle(this.#context, native.Vehicle.add(this.#native, this.#bodyId("chassis", chassis), options));
  }

  /** Advances by `dt` seconds. Forces that were applied since the last step act for this one. */
  step(dt: number): void {
    this.#native.step(dt);
    this.#events = undefined;
    for (const table of Object.values(this.#context.tables)) {
      if (!table.isDue) continue;
      // They may name what is about to be forgotten.
      this.#events = this.events;
      table.prune();
    }
  }

  /** What happened in the last step, and in the edits just before it. You may edit the world as you go through them. */
  get events(): readonly WorldEvent[] {
    return (this.#events ??= this.#get<WorldEvent[]>("events"));
  }

  /** How the last step went. */
  get report(): StepReport {
    return this.#get("report");
  }

  /** In m/s². Setting it wakes every body. */
  get gravity(): Vector {
    return this.#get("gravity");
  }
  set gravity(value: VectorLike) {
    this.#native.set_gravity(value);
  }

  /** Every body but the ground, in the order of their indices. */
  get bodies(): Body[] {
    return this.#get("bodies");
  }

  /** Every joint, in the order of their indices. */
  get joints(): Joint[] {
    return this.#get("joints");
  }

  /**
   * Every body's position and rotation, as `x, y, z, qx, qy, qz, qw` from `7 * body.index`. It is a copy, which is yours.
   *
   * @param into An array to fill in place of a new one. It may be longer than it needs to be.
   */
  poses(into?: Float32Array): Float32Array {
    return this.#native.poses(requirePoseArray(into));
  }

  /** The two ends of each line that outlines the world, for three.js's `LineSegments`. By default, its colliders. */
  debugLines(kinds: readonly LineKind[] = COLLIDER_LINES): Float32Array {
    return this.#native.debug_lines(kinds);
  }

  /** The first thing along a ray. One that starts inside a solid hits it at distance zero. */
  castRay(origin: VectorLike, direction: VectorLike, options?: QueryOptions): Hit | null {
    return this.#native.cast_ray(this.#context, origin, direction, withIds(this.#context, options), false);
  }

  /** The first hit on each collider along a ray, nearest first. */
  castRayAll(origin: VectorLike, direction: VectorLike, options?: QueryOptions): Hit[] {
    return this.#native.cast_ray(this.#context, origin, direction, withIds(this.#context, options), true);
  }

  /** The first thing that a shape meets as it moves from a pose. */
  castShape(shape: Shape, pose: Pose, direction: VectorLike, options?: QueryOptions): Hit | null {
    const query = withIds(this.#context, options);
    return this.#native.cast_shape(this.#context, Shape.nativeOf("shape", shape), pose, direction, query);
  }

  /** The colliders that a shape overlaps, or is within `maxDistance` of, deepest first. */
  overlaps(shape: Shape, pose: Pose, options?: QueryOptions): Hit[] {
    return this.#native.overlaps(this.#context, Shape.nativeOf("shape", shape), pose, withIds(this.#context, options));
  }

  /** The nearest surface. From inside a solid the distance is negative. */
  closestPoint(point: VectorLike, options?: QueryOptions): Hit | null {
    return this.#native.closest_point(this.#context, point, withIds(this.#context, options));
  }

  /** A hash of every bit of every body's pose and velocity, in 16 hexadecimal digits. Rust, C and Python give the same. */
  stateHash(): string {
    return this.#get("stateHash");
  }

  /** All that the next step depends on, but for characters and vehicles. It shares whatever has not changed. */
  snapshot(): Snapshot {
    return Snapshot.of(this.#context);
  }

  /** Goes back to a snapshot of any world. What was removed since is back, and what was added is gone. */
  restore(snapshot: Snapshot): void {
    if (!(snapshot instanceof Snapshot)) {
      throw refusal("snapshot", snapshot, "give what world.snapshot() or Snapshot.fromBytes(bytes) made");
    }
    snapshot.restoreInto(this.#context);
    this.#events = undefined;
  }

  /** The character that gave these bytes. Restore the world from the same moment first. */
  loadCharacter(bytes: Uint8Array): Character {
    return new Character(this.#context, native.Character.from_bytes(requireBytes(bytes)));
  }

  /** The vehicle that gave these bytes. Restore the world from the same moment first. */
  loadVehicle(bytes: Uint8Array): Vehicle {
    return new Vehicle(this.#context, native.Vehicle.from_bytes(requireBytes(bytes)));
  }

  /** Lets go of its memory now, and not when it is collected. Any later use of it or of its objects throws. */
  free(): void {
    this.#context.free();
    this.#events = undefined;
  }

  /** @internal */
  get context(): Context {
    return this.#context;
  }

  get #native(): native.World {
    return this.#context.native;
  }

  #get<T>(key: string): T {
    return this.#native.property(this.#context, key);
  }

  #bodyId(name: string, body: Body): bigint {
    return Handle.idOf(this.#context, "body", name, body);
  }
}
