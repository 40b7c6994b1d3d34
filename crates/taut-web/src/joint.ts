import type { Body } from "./body.js";
import { Handle } from "./handle.js";
import type { DriveOptions } from "./joint-options.js";
import { defineProperties } from "./properties.js";
import type { Axis, Pose, Quaternion, QuaternionLike, Vector } from "./vectors.js";

/** Where a method takes an axis, the default is the slide of a slider or a rope, and the turn about z of any other. */
export class Joint extends Handle {
  declare readonly bodies: Body[];
  /** The mean force on the second body over the last step, in N along the world's axes. */
  declare readonly force: Vector;
  /** The mean torque on the second body about the joint over the last step, in N·m along the world's axes. */
  declare readonly torque: Vector;
  /** While it is not enabled it holds nothing, cannot break and lets its bodies touch. */
  declare enabled: boolean;

  /** The second body's attitude in the first's frame that an orientation motor or a weld aims at. */
  get targetRotation(): Quaternion {
    return this.#get("targetRotation");
  }
  set targetRotation(value: QuaternionLike) {
    this.native.set_joint_property(this.id, "targetRotation", value);
  }

  /** Changes what acts on an axis. Whatever the options leave out stays as it is. */
  drive(options: DriveOptions, axis?: Axis): this {
    this.native.edit_drive(this.id, options, axis);
    return this;
  }

  /** In m, or in rad counted on past a full turn. */
  position(axis?: Axis): number {
    return this.#get("position", axis);
  }

  /** In m/s or rad/s. */
  velocity(axis?: Axis): number {
    return this.#get("velocity", axis);
  }

  /** The mean force or torque along a free axis over the last step, from all that acts on it, in N or N·m. */
  effort(axis?: Axis): number {
    return this.#get("effort", axis);
  }

  /** Moves its frame on one of its bodies, within that body's frame. On `world.ground`, this moves a grab's hand. */
  setFrame(body: Body, frame: Pose): void {
    this.native.set_joint_frame(this.id, Handle.idOf(this.context, "body", "body", body), frame);
  }

  remove(): void {
    this.native.remove_joint(this.id);
  }

  #get<T>(key: string, axis?: Axis): T {
    return this.native.joint_property(this.context, this.id, key, axis);
  }

  static {
    defineProperties(Joint, {
      get: (joint, key) => joint.#get(key),
      set: (joint, key, value) => joint.native.set_joint_property(joint.id, key, value),
      writable: ["enabled"],
      readonly: ["bodies", "force", "torque"],
    });
  }
}
