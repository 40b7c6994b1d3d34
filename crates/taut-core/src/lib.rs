//! taut's records, collision detection and solvers. Depend on `taut` or `taut-f64`, never on this crate.
// A cast between `Real` and a fixed width is needed in one precision and idle in the other.
#![allow(clippy::unnecessary_cast, clippy::excessive_precision, missing_docs)]

pub mod body;
pub mod check;
pub mod collider;
pub mod collision;
pub mod contact;
pub mod direct;
pub mod fit;
pub mod graph;
pub mod id;
pub mod island;
pub mod joint;
pub mod lanes;
pub mod material;
pub mod math;
pub mod precision;
pub mod recent;
pub mod roster;
pub mod settings;
pub mod solver;

pub use fearless_simd;
pub use taut_base::{Error, aligned, threads};

pub use body::{BodyDef, BodyKind, Ccd, Mass};
pub use collider::{ColliderDef, Filter};
pub use collision::shape::Shape;
pub use id::{BodyId, ColliderId, JointId};
pub use joint::{Axis, Drive, JointDef, Stiffness};
pub use material::{Combine, Material};
pub use math::{Pose, Quat, Vec3};
pub use precision::Real;
pub use settings::{Settings, Softness, Solver};
