//! Hair and fur that keep their length, and their style under real gravity, at any frame rate.
//!
//! A [`Hair`] holds one wearer's grooms and colliders. Each groom moves as elastic rods, or as AMD's TressFX does.
//!
//! ```
//! use taut::{Pose, Quat, Shape};
//! use taut_hair::{HairColliderDef, Growth, Hair, HairModel, HairSettings, Scalp};
//!
//! let groom = Growth::new(Scalp::Sphere(0.1), 200, 0.2).grow()?;
//! let mut hair = Hair::new();
//! let mane = hair.add_groom(&groom, HairSettings::recipe(HairModel::Rod, "long")?)?;
//! hair.add_collider(HairColliderDef::shape(Shape::sphere(0.1)?).worn())?;
//! for frame in 1..=144 {
//!     let nod = Quat::from_axis_angle([1.0, 0.0, 0.0], frame as f32 / 144.0);
//!     hair.set_pose(Pose::new([0.0; 3], nod).to_f64())?;
//!     hair.update(1.0 / 144.0)?;
//! }
//! assert_eq!(hair.guides(mane).len(), 200 * 16);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#[doc(hidden)]
pub mod backend;
#[doc(hidden)]
mod batch;
mod check;
mod collider;
mod detail;
mod field;
mod hair;
mod motion;
mod output;
mod pack;
#[doc(hidden)]
mod part;
#[doc(hidden)]
mod rod;
mod scene;
mod simulator;
#[doc(hidden)]
mod skeleton;
#[doc(hidden)]
mod step;
#[doc(hidden)]
mod track;
mod tressfx;
mod update;
mod volume;
mod world;

pub use check::{Cause, Finding, JitterCheck};
pub use collider::{HairColliderDef, HairColliderId};
pub use detail::View;
#[doc(hidden)]
pub use field::Field;
pub use hair::{GroomId, Hair};
pub use output::{Drawing, DrawnStrand};
#[doc(hidden)]
pub use scene::AttachedHair;
pub use simulator::SceneHair;
pub use taut_scene::{Groom, Growth, HairModel, HairSettings, Mesh, Scalp, SimError as Error, Skin};
