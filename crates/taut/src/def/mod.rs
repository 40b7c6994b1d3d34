//! What describes a body, a collider or a joint before it is added.

mod body;
mod collider;
mod joint;

pub use body::BodyDef;
pub use collider::ColliderDef;
pub use joint::JointDef;
pub(crate) use joint::{Placement, ovality};
