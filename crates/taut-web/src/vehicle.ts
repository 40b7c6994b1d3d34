import type { Body } from "./body.js";
import type { Context } from "./context.js";
import { requireBytes } from "./errors.js";
import * as native from "./native/taut.js";
import { defineProperties } from "./properties.js";
import type { Hit } from "./queries.js";
import type { Quaternion, Vector } from "./vectors.js";
import type { Controls, VehicleOptions } from "./vehicle-options.js";

/** A wheel after the last update. */
export interface Wheel {
  /** In the chassis's frame, in m. */
  position: Vector;
  /** In the chassis's frame. Unsteered and unrolled, it has none. */
  rotation: Quaternion;
  /** The ground under it, if it touches. */
  ground: Hit | null;
  /** The ground's force along the normal, in N. */
  load: number;
  /** How fast it rolls forwards, in rad/s. */
  spin: number;
  /** How fast its tread slides, in m/s. It is zero until the tyre skids, so use it for marks and sound. */
  slip: number;
}

/** A body on sprung wheels, with tyres, brakes and a drivetrain. The wheels are swept shapes, and not bodies. */
export class Vehicle {
  readonly #context: Context;
  #native: native.Vehicle;

  /** @internal */
  constructor(context: Context, vehicle: native.Vehicle) {
    this.#context = context;
    this.#native = vehicle;
  }

  declare readonly chassis: Body;
  declare readonly wheels: Wheel[];
  /** Along its forward direction, in m/s. */
  declare readonly speed: number;
  /** In rad/s, or zero if it has no engine. */
  declare readonly engineSpeed: number;
  /** The gear that it is in or is shifting into: 1 is first, 0 neutral and −1 reverse. */
  declare readonly gear: number;

  /** Applies the wheels' forces. Call it before each step of `dt` seconds. */
  update(dt: number, controls?: Controls): void {
    this.#native.update(this.#context.native, dt, controls);
  }

  /** Replaces the options that are given, as it drives. */
  tune(options: Partial<VehicleOptions>): void {
    this.#native.tune(this.#context.native, options);
  }

  /** Its state, to keep beside a snapshot of its world. */
  toBytes(): Uint8Array {
    return this.#native.to_bytes();
  }

  /** Goes back to what `toBytes` gave. */
  restore(bytes: Uint8Array): void {
    const restored = native.Vehicle.from_bytes(requireBytes(bytes));
    this.#native.free();
    this.#native = restored;
  }

  static {
    defineProperties(Vehicle, {
      get: (vehicle, key) => vehicle.#native.property(vehicle.#context.native, vehicle.#context, key),
      readonly: ["chassis", "wheels", "speed", "engineSpeed", "gear"],
    });
  }
}
