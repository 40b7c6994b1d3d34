//! Keeps the engine's world and the components alike.
//!
//! Before a step, each entity that may have changed is read whole, and the engine is given what differs. So adding, changing and
//! removing a component all take one path, in any order.

mod bodies;
mod changes;
mod colliders;
mod joints;
mod motion;
mod writeback;

pub(crate) use bodies::{BodyRecord, bodies, masses};
pub(crate) use changes::{find_changes, watch_removals};
pub(crate) use colliders::{ColliderRecord, colliders};
pub(crate) use joints::{JointRecord, joints};
pub(crate) use motion::{motion, write_motion};
pub(crate) use writeback::write_transforms;
