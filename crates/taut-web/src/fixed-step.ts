import type { Body } from "./body.js";
import type { Context } from "./context.js";
import { refusal, requirePoseArray } from "./errors.js";
import { Handle } from "./handle.js";
import * as native from "./native/taut.js";
import { World } from "./world.js";

/** Turns frames of any length into steps of one length, and gives poses between the last two steps to draw with. */
export class FixedStep {
  /** The length of a step, in s. */
  readonly dt: number;

  readonly #world: World;
  readonly #context: Context;
  readonly #clock: native.Clock;
  /** The bodies to snap, which wait here since the clock cannot be told while it advances. */
  readonly #teleported: bigint[] = [];

  constructor(world: World, dt = 1 / 60) {
    if (!(world instanceof World)) throw refusal("world", world, "give a World");
    this.dt = dt;
    this.#world = world;
    this.#context = world.context;
    this.#clock = new native.Clock(dt);
  }

  /**
   * Lets `seconds` pass, and returns how many steps were due. Time beyond eight steps is dropped.
   *
   * @param step Must step the world once. Apply forces, read events and update characters and vehicles there, since a
   *   frame may hold no step or several.
   */
  advance(seconds: number, step: (dt: number) => void = (dt) => this.#world.step(dt)): number {
    if (typeof step !== "function") throw refusal("step", step, "give a function that steps the world");
    this.#prepare("advance");
    this.#context.isAdvancing = true;
    try {
      return this.#clock.advance(this.#context.native, seconds, () => step(this.dt));
    } finally {
      this.#context.isAdvancing = false;
    }
  }

  /** The poses to draw this frame, laid out as by {@link World.poses}. They lag by one step. */
  poses(into?: Float32Array): Float32Array {
    this.#prepare("poses");
    return this.#clock.poses(this.#context.native, requirePoseArray(into));
  }

  /** Draws a body where it is until the next step. Call it after a teleport, so that it is not seen on the way. */
  snap(body: Body): void {
    this.#teleported.push(Handle.idOf(this.#context, "body", "body", body));
  }

  #prepare(call: string): void {
    this.#context.requireIdle(call);
    for (const id of this.#teleported.splice(0)) this.#clock.snap(id);
  }
}
