//! Plain data that describes a physics scene and its recording, for any engine.
//!
//! Numbers are `f64` in SI units, quaternions are w, x, y, z, and bodies and joints are known by their index in the
//! [`Scene`]. Any engine runs a scene by implementing [`Simulator`]. [`Engine`] is all that taut itself offers, in
//! either precision.
//!
//! Structs that may gain fields are made by a constructor and then edited in place. Those that can be written as
//! literals, such as [`Pose`], [`Inertial`] and [`BodyState`], are complete.
//!
//! Enums may gain variants in any release, so end your matches on them with a wildcard arm. An engine should answer a
//! variant that it does not know with [`SimError::unsupported`]. They are not `#[non_exhaustive]`, so that taut's own
//! crates, which list every variant, fail to compile until each has dealt with a new one.
//!
//! ```
//! use taut_scene::{Body, Geometry, Scene};
//!
//! let mut scene = Scene::default();
//! scene.add_body(Body::fixed("floor").with_collider(Geometry::Plane));
//! scene.add_body(Body::dynamic("ball").with_position([0.0, 0.0, 2.0]).with_collider(Geometry::Sphere { radius: 0.5 }));
//! assert_eq!(scene.body_index("ball"), Some(1));
//! ```

mod articulation;
mod assembly;
mod body;
mod bounds;
mod driven;
mod edit;
mod engine;
mod geometry;
mod hair;
mod hull;
mod joint;
mod joint_kind;
mod kinematics;
mod layers;
mod mass;
mod math;
mod matrix;
mod multibody;
mod property;
mod recording;
mod rig;
mod scene;
mod simulator;
mod spatial;
mod surface;
mod union_find;
mod validate;
mod wrench;

// Shared with taut's sibling crates. Not part of the API.
#[doc(hidden)]
pub use articulation::{Articulation, Configuration};
#[doc(hidden)]
pub use assembly::{Assembly, LinkFrame};
pub use body::{Body, Collider, Color, Inertial, Visual};
pub use bounds::Bounds;
pub use edit::Effect;
pub use engine::{ActuatorQuantity, AxisChange, Engine, Hit, JointQuantity, MergedBody, Precision, Ray, StepCounts};
pub use geometry::{Geometry, HeightField, Mesh, Part};
pub use hair::{Groom, Growth, HairModel, HairPatch, HairSettings, Scalp, Skin};
pub use hull::convex_hull;
pub use joint::{Axis, AxisId, Coupling, Joint, Spring, Target};
pub use joint_kind::{Dof, JointKind};
pub use math::{Mat3, Pose, Quat, Vec3};
pub use matrix::Matrix;
pub use multibody::{Coordinate, IkOptions, IkSolution, IkTarget, Kinematics, Multibody, MultibodyState};
pub use property::{AxisProperties, Property};
pub use recording::{Activity, BodyFrame, ContactMark, Frame, Recording, Strands};
pub use rig::{
    Activation, Actuator, Adhesion, Camera, DragBox, Fan, Keyframe, Landmark, Measure, MotorCommand, Mount, Obstacle,
    Quantity, Rig, Scan, Sensor, Span, Tendon, Tracking, Transmission,
};
#[doc(hidden)]
pub use rig::{Actuation, Instruments, Landmarks, MotorSetting, MotorSource};
pub use scene::{Scene, Settings};
pub use simulator::{BodyState, Contact, Drag, IslandReport, JointState, OverBudget, SimError, Simulator, StepReport};
pub use spatial::Twist;
pub use surface::{Filter, FilterRule, Grain, Material, Softness, Stiffness};
pub use taut_base::{BodyKind, Ccd, Combine, Signal, Solver};
#[doc(hidden)]
pub use union_find::UnionFind;
pub use wrench::Wrench;
