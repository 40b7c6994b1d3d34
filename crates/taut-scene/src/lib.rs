//! Plain data that describes a physics scene and its recording, for any engine.
//!
//! Numbers are `f64` in SI units, quaternions are w, x, y, z, and bodies and joints are known by their index in the
//! [`Scene`]. An engine runs a scene by implementing [`Simulator`].
//!
//! Structs that may gain fields are made by a constructor and then edited in place. Those that can be written as
//! literals, such as [`Pose`], [`Inertial`] and [`BodyState`], are complete. Enums may gain variants:
//! an engine should answer one that it does not know with [`SimError::unsupported`].
//!
//! ```
//! use taut_scene::{Body, Geometry, Scene};
//!
//! let mut scene = Scene::default();
//! scene.add_body(Body::fixed("floor").with_collider(Geometry::Plane));
//! scene.add_body(Body::dynamic("ball").with_position([0.0, 0.0, 2.0]).with_collider(Geometry::Sphere { radius: 0.5 }));
//! assert_eq!(scene.body_index("ball"), Some(1));
//! ```

mod assembly;
mod body;
mod bounds;
mod driven;
mod edit;
mod geometry;
mod hair;
mod hull;
mod joint;
mod kinematics;
mod layers;
mod mass;
mod math;
mod recording;
mod scene;
mod sets;
mod simulator;
mod surface;
mod validate;

// Shared with taut's sibling crates. Not part of the API.
#[doc(hidden)]
pub use assembly::{Assembly, Link};
pub use body::{Body, BodyKind, Ccd, Collider, Color, Inertial, Visual};
pub use bounds::Bounds;
pub use geometry::{Geometry, HeightField, Mesh, Part};
pub use hair::{Groom, Growth, HairModel, HairPatch, HairSettings, Scalp, Skin};
pub use hull::convex_hull;
pub use joint::{Axis, AxisId, Coupling, Joint, JointKind, Spring, Target};
pub use math::{Mat3, Pose, Quat, Vec3};
pub use recording::{Activity, BodyFrame, ContactMark, Frame, Recording, Strands};
pub use scene::{Scene, Settings, Solver};
pub use simulator::{BodyState, Contact, Drag, IslandReport, JointState, SimError, Simulator, StepReport};
pub use surface::{Combine, Filter, FilterRule, Grain, Material, Softness, Stiffness};

/// Ends a match in one of taut's own crates. They pin this crate's exact version, and so list every variant.
#[doc(hidden)]
#[cold]
#[track_caller]
pub fn unlisted() -> ! {
    unreachable!("a variant of taut-scene is missing from this match")
}
