export { FixedStep } from "./fixed-step.js";
export { init } from "./init.js";
export { Shape } from "./shape.js";
export { Snapshot } from "./snapshot.js";
export { World } from "./world.js";

export type { Body, BodyOptions, BodyType, Ccd } from "./body.js";
export type { Character, CharacterOptions, CharacterTuning, Crush } from "./character.js";
export type { Collider, ColliderOptions, Combine, LayerOptions } from "./collider.js";
export type { Contact, WorldEvent } from "./events.js";
export type { Joint } from "./joint.js";
export type { CouplingOptions, DriveOptions, JointOptions, Softness, Stiffness } from "./joint-options.js";
export type { Hit, QueryOptions } from "./queries.js";
export type { Axis, Pose, Quaternion, QuaternionLike, Vector, VectorLike } from "./vectors.js";
export type { Vehicle, Wheel } from "./vehicle.js";
export type { Controls, VehicleOptions, WheelOptions } from "./vehicle-options.js";
export type { LineKind, StepReport, WorldOptions } from "./world-options.js";
