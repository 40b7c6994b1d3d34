import type { Body } from "./body.js";
import type { Collider, LayerOptions } from "./collider.js";
import type { Context } from "./context.js";
import { requireBytes } from "./errors.js";
import * as native from "./native/taut.js";
import { defineProperties } from "./properties.js";
import type { Hit } from "./queries.js";
import type { Vector, VectorLike } from "./vectors.js";

export interface CharacterTuning extends LayerOptions {
  /** Its full height, in m. */
  height?: number;
  /** In m. */
  radius?: number;
  /** From its feet to its head. The default is against gravity. */
  up?: VectorLike;
  /** The steepest ground that it stands on, in rad. The default is 0.8. */
  maxSlope?: number;
  /** The highest step that it walks up or down, in m. The default is a sixth of its height. */
  stepHeight?: number;
  /** How fast it falls towards its feet, in m/s². The default is the strength of the world's. */
  gravity?: number;
  /** What it weighs on its ground and takes a blow with, in kg. The default is 80. */
  mass?: number;
  /** The most that it pushes a body with, in N. The default is 500. */
  pushForce?: number;
  /** How fast its feet take away a knock, in m/s². The default is 8. */
  traction?: number;
  /** What crushes it when it cannot give way, in N. The default is 8,000. */
  crushForce?: number;
}

export interface CharacterOptions extends CharacterTuning {
  height: number;
  radius: number;
  /** Where its feet start, in m. */
  position?: VectorLike;
}

export interface Crush {
  by: Hit;
  /** How far a kinematic or fixed body has come into the character, in m. */
  depth: number;
  /** A dynamic body's force, in N. */
  force: number;
}

/** A capsule that walks up slopes and steps, slides along walls, rides platforms, and pushes bodies and is pushed. */
export class Character {
  readonly #context: Context;
  #native: native.Character;

  /** @internal */
  constructor(context: Context, character: native.Character) {
    this.#context = context;
    this.#native = character;
  }

  /** The kinematic body that others meet. Remove it to remove the character. */
  declare readonly body: Body;
  declare readonly collider: Collider;
  /** Its mean velocity in the last update, in m/s. */
  declare readonly velocity: Vector;
  /** Whether it stands on something. */
  declare readonly grounded: boolean;
  /** What it stands on. */
  declare readonly ground: Hit | null;
  /** How far its ground turned about its up in the last update, in rad. Add it to your heading. */
  declare readonly groundYaw: number;
  /** What stopped or turned it in the last update, and the bodies that hit it. */
  declare readonly bumps: Hit[];
  /** What crushed it in the last update. */
  declare readonly crush: Crush | null;

  /** Where its feet are, in m. Setting it teleports the character. */
  get position(): Vector {
    return this.#native.property(this.#context, "position");
  }
  set position(value: VectorLike) {
    this.#native.set_position(this.#context.native, value);
  }

  /** Walks at this velocity, in m/s, and falls. Call it after each step of `dt` seconds. */
  update(dt: number, walk: VectorLike = [0, 0, 0]): void {
    this.#native.update(this.#context.native, dt, walk);
  }

  /** In place of `update`, moves it in any direction without gravity, as on a ladder or in water. */
  updateFree(dt: number, velocity: VectorLike): void {
    this.#native.update_free(this.#context.native, dt, velocity);
  }

  /** Leaves the ground at this speed, in m/s. It works in the air too, so check `grounded` first. */
  jump(speed: number): void {
    this.#native.jump(speed);
  }

  /** Makes it slide or fly off at this velocity, in m/s, until its traction stops it. */
  knock(velocity: VectorLike): void {
    this.#native.knock(velocity);
  }

  /** Changes the options that are given. Returns false, and changes nothing, if there is no room for a new size or up. */
  tune(options: CharacterTuning): boolean {
    return this.#native.tune(this.#context.native, options);
  }

  /** Its state, to keep beside a snapshot of its world. */
  toBytes(): Uint8Array {
    return this.#native.to_bytes();
  }

  /** Goes back to what `toBytes` gave. */
  restore(bytes: Uint8Array): void {
    const restored = native.Character.from_bytes(requireBytes(bytes));
    this.#native.free();
    this.#native = restored;
  }

  static {
    defineProperties(Character, {
      get: (character, key) => character.#native.property(character.#context, key),
      readonly: ["body", "collider", "velocity", "grounded", "ground", "groundYaw", "bumps", "crush"],
    });
  }
}
