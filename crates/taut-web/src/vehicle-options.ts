import type { LayerOptions } from "./collider.js";
import type { Softness } from "./joint-options.js";
import type { VectorLike } from "./vectors.js";

/** Points `[x, y]`, in which x rises and no number is negative. */
type Curve = readonly (readonly [number, number])[];

/** How two sides resist turning at different speeds. By default they do not, and an infinite preload locks them. */
interface Locking {
  /** The most torque that the slower side gets, over the faster side's. */
  biasRatio?: number;
  /** A torque that passes from the faster side to the slower besides, in N·m. */
  preload?: number;
}

export interface WheelOptions {
  /** Its centre in the chassis's frame when the vehicle stands on level ground, in m. */
  position: VectorLike;
  /** In m. */
  radius: number;
  /** Its angle at full lock, in rad. */
  steering?: number;
  /** Gives it a motor of its own with this torque, in N·m. It needs none to be driven by an engine. */
  drive?: number;
  /** Its torque under full braking, in N·m. The default stops the vehicle at 9 m/s². */
  brake?: number;
  /** Its handbrake's torque, in N·m. */
  handbrake?: number;
  /** How far it can rise or drop, in m. The default is half its radius. */
  travel?: number;
  /** The default is 1.5 Hz with a damping ratio of 0.5. */
  suspension?: Softness;
  /** The mass that its spring is chosen for, in kg. The default is its share of the chassis. */
  sprungMass?: number;
  /** In m. The default is 0.6 of its radius. */
  width?: number;
  /** About its axle, in kg·m². */
  inertia?: number;
  /** Its coefficient of friction as a multiple of the ground's. */
  grip?: number;
  /** The share of its grip against the slip ratio, from `[0, 0]`. */
  longitudinalGrip?: Curve;
  /** The share of its grip against the slip angle in rad, from `[0, 0]`. */
  lateralGrip?: Curve;
  /** As a share of the load. A road tyre has about 0.012. */
  rollingResistance?: number;
  /** Whether it runs in a track, with the other tracked wheels on its side. */
  tracked?: boolean;
}

/** Torques are in N·m and speeds in rad/s, where 1,000 rpm is 104.7. */
type EngineOptions = ({ peakTorque: number; maxSpeed: number } | { curve: Curve }) & {
  /** The default is a seventh of its greatest speed. Give an electric motor zero. */
  idleSpeed?: number;
  /** In kg·m². */
  inertia?: number;
  /** The torque that slows it at its greatest speed with the throttle shut. */
  braking?: number;
};

interface GearboxOptions {
  /** The forward gears' ratios, first gear first. */
  ratios?: readonly number[];
  /** The reverse gears' ratios, as positive numbers. The default is one like the first. */
  reverseRatios?: readonly number[];
  /** Multiplies every gear's ratio. */
  finalDrive?: number;
  /** By default it chooses its own gear. */
  automatic?: boolean;
  /** How long a shift leaves the wheels without drive, in s. The default is 0.25. */
  shiftTime?: number;
}

/** Wheels are numbered by their place in `wheels`. The layers say what they roll on. */
export interface VehicleOptions extends LayerOptions {
  wheels: readonly WheelOptions[];
  /** In the chassis's frame. The default is z, as in glTF. */
  forward?: VectorLike;
  /** In the chassis's frame. The default is y. */
  up?: VectorLike;
  /** It needs a differential to drive. */
  engine?: EngineOptions | null;
  /** The default is a car's, automatic with five gears. */
  gearbox?: GearboxOptions;
  /** The driven axles. Each has its `share` of the gearbox's torque, and a `ratio` that multiplies the gearbox's. */
  differentials?: readonly { wheels: readonly [number, number]; locking?: Locking; share?: number; ratio?: number }[];
  /** Between the driven axles. */
  centerLocking?: Locking;
  /** Their stiffness is in N/m. */
  antiRollBars?: readonly { wheels: readonly [number, number]; stiffness: number }[];
  /** The speed past which the wheels are not driven, in m/s. */
  topSpeed?: number;
  /** Whether the brakes ease off before a wheel skids. By default they do. */
  antiLock?: boolean;
  /** Its drag coefficient times its frontal area, in m². A car has about 0.7. */
  dragArea?: number;
  /** Its coefficient of downforce times its frontal area, in m². */
  downforceArea?: number;
  /** The rate at which its tracks would turn it at full lock, in rad/s. The default is 1. */
  trackSteering?: number;
}

/** What the driver does. Whatever is left out is zero. */
export interface Controls {
  /** From −1, full reverse, to 1. */
  throttle?: number;
  /** From −1, full right, to 1, full left. */
  steering?: number;
  /** From 0 to 1. */
  brake?: number;
  /** From 0 to 1. */
  handbrake?: number;
  /** From 0 to 1. Neither a start nor a shift needs it. */
  clutch?: number;
  /** For a gearbox that is not automatic: 1 is first, 0 neutral and −1 reverse. */
  gear?: number;
}
