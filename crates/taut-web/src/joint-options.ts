import type { Axis, Pose, QuaternionLike, VectorLike } from "./vectors.js";

/** A spring that suits any mass: its natural frequency, in Hz, and its damping ratio, of which 1 is critical. */
export interface Softness {
  frequency: number;
  dampingRatio: number;
}

/** A softness, or Hooke's law: in N/m and N·s/m, or N·m/rad and N·m·s/rad. */
export type Stiffness = Softness | { stiffness: number; damping: number };

/** A joint ties a frame on its first body to a frame on its second. Its main axis is their z. */
export type JointOptions = CommonJointOptions &
  (
    | { type: "weld" | "hinge" | "slider" | "cylindrical" | "planar" | "universal" | "ball" }
    | { type: "pointOnLine" | "distance" | "general" }
    /** Keeps two anchors exactly, or at most, this far apart, in m. */
    | { type: "rod" | "rope"; length: number }
    /** A ball joint that swings this far, in rad, or this far about its x and about its y. Its `limits` bound the twist. */
    | { type: "cone"; swing: number | readonly [number, number] }
    /** Slides this far for each radian that it turns, in m. */
    | { type: "screw"; pitch: number }
    /** Pulls the anchor towards a frame on `world.ground`, with at most this force along each axis, in N. */
    | { type: "grab"; maxForce: number }
    /** Turns the second body towards `targetRotation`, as a muscle does, with at most this torque, in N·m. */
    | { type: "orientationMotor"; stiffness: Stiffness; maxTorque: number }
  );

interface CommonJointOptions {
  /** Where it is in the world, in m. The default is the second body's origin. */
  anchor?: VectorLike;
  /** A point of the world for each body, in m. */
  anchors?: readonly [VectorLike, VectorLike];
  /** The direction of its main axis in the world. The default is z. */
  axis?: VectorLike;
  /** The attitude of its frames in the world, in place of an axis. */
  rotation?: QuaternionLike;
  /** Each frame within its own body's, in place of a placement in the world. */
  frames?: readonly [Pose, Pose];
  /** The lower and upper limits of its main axis, in rad or m. Either may be infinite. */
  limits?: readonly [number, number];
  /** Axes to hold at zero. */
  lock?: readonly Axis[];
  /** Axes to free, which this type of joint locks. */
  unlock?: readonly Axis[];
  /** Makes its locks and limits springy. By default they are rigid. */
  softness?: Softness;
  /** Whether its two bodies touch each other. By default they do not. */
  collide?: boolean;
  /** The force that breaks it, in N. */
  breakForce?: number;
  /** The torque that breaks it, in N·m. */
  breakTorque?: number;
  enabled?: boolean;
  userData?: unknown;
}

/** What acts on a free axis, in m and N along a slide, and in rad and N·m about a turn. `null` takes a thing away. */
export interface DriveOptions {
  /** Makes the motor hold this velocity. */
  velocity?: number | null;
  /** Makes the motor a servo that goes to this position. */
  position?: number | null;
  /** Makes the motor push with this steady force. */
  force?: number | null;
  /** Caps the motor's force. */
  maxForce?: number;
  /** Caps the speed at which the motor moves the axis. */
  maxSpeed?: number;
  /** Makes the servo springy. By default it is rigid. */
  servo?: Stiffness | null;
  /** A spring, which is slack at `rest` or else at zero. */
  spring?: (Stiffness & { rest?: number }) | null;
  /** The lower and upper limits. Either may be infinite. */
  limits?: readonly [number, number];
  /** Viscous damping, as a force for each unit of speed. */
  damping?: number;
  /** The force of dry friction. */
  friction?: number;
}

/** The follower's position is `ratio` × the leader's + `offset`, each along its main axis. */
export interface CouplingOptions {
  ratio: number;
  offset?: number;
  /** How far the follower may stray either way: half of a gear's backlash. */
  play?: number;
  userData?: unknown;
}
