//! Reads bodies, colliders and joints.

mod body;
mod collider;
mod joint;

pub use joint::JointType;
use taut_core::constraint::breaking;
use taut_core::constraint::coordinates::{self, Coordinate};

use super::World;
use crate::{Axis, BodyId, ColliderId, Error, JointId, Vec3};

macro_rules! view {
    ($(#[$doc:meta])* $view:ident, $id:ident, $arena:ident, $set_user_data:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy)]
        pub struct $view<'a> {
            world: &'a World,
            slot: u32,
        }

        impl $view<'_> {
            /// Its id.
            pub fn id(&self) -> $id {
                $id::at(&self.world.model.$arena, self.slot)
            }

            /// The number of your own that is attached to it.
            pub fn user_data(&self) -> u64 {
                self.world.model.$arena[self.slot].user_data
            }
        }

        impl World {
            #[doc = concat!("Changes the number that [`", stringify!($view), "::user_data`] gives.")]
            pub fn $set_user_data(&mut self, id: $id, user_data: u64) -> Result<(), Error> {
                let slot = id.find(&self.model.$arena)?;
                self.model.$arena[slot].user_data = user_data;
                Ok(())
            }
        }

        impl std::fmt::Debug for $view<'_> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                write!(f, "{}", self.id())
            }
        }
    };
}

view!(
    /// A body, for reading.
    BodyRef, BodyId, bodies, set_user_data
);
view!(
    /// A collider, for reading.
    ColliderRef, ColliderId, colliders, set_collider_user_data
);
view!(
    /// A joint, for reading.
    JointRef, JointId, joints, set_joint_user_data
);

impl World {
    /// Reads a body.
    pub fn body(&self, id: BodyId) -> Result<BodyRef<'_>, Error> {
        Ok(BodyRef { world: self, slot: id.find(&self.model.bodies)? })
    }

    /// Reads a collider.
    pub fn collider(&self, id: ColliderId) -> Result<ColliderRef<'_>, Error> {
        Ok(ColliderRef { world: self, slot: id.find(&self.model.colliders)? })
    }

    /// Reads a joint.
    pub fn joint(&self, id: JointId) -> Result<JointRef<'_>, Error> {
        Ok(JointRef { world: self, slot: id.find(&self.model.joints)? })
    }

    /// Every body that was added, in the order of their indices.
    pub fn bodies(&self) -> impl Iterator<Item = BodyRef<'_>> {
        self.model.bodies.slots().skip(1).map(|slot| BodyRef { world: self, slot })
    }

    /// The dynamic bodies that are awake, in a repeatable order. Only these, and those that have just
    /// [fallen asleep](crate::Event::FellAsleep), were moved by forces in the last step.
    pub fn awake_bodies(&self) -> impl Iterator<Item = BodyRef<'_>> {
        self.cache.active.dynamic.iter().map(|&slot| BodyRef { world: self, slot })
    }

    /// Every collider, in the order of their indices.
    pub fn colliders(&self) -> impl Iterator<Item = ColliderRef<'_>> {
        self.model.colliders.slots().map(|slot| ColliderRef { world: self, slot })
    }

    /// Every joint, in the order of their indices.
    pub fn joints(&self) -> impl Iterator<Item = JointRef<'_>> {
        self.model.joints.slots().map(|slot| JointRef { world: self, slot })
    }

    /// The number of bodies that were added and not removed.
    pub fn body_count(&self) -> usize {
        self.model.bodies.len() - 1
    }

    pub(crate) fn joint_coordinate(&self, slot: u32, axis: Axis) -> Coordinate<f64> {
        let joint = &self.model.joints[slot];
        let poses = [0, 1].map(|side| self.rigid(joint.bodies[side]).state.inertial_pose());
        coordinates::measure_one(joint, poses, self.state.joints[slot as usize].turns_f64(), axis)
    }

    /// The mean force on a joint's second body, and the torque about its anchor.
    pub(crate) fn joint_load(&self, slot: u32) -> (Vec3, Vec3) {
        let joint = &self.model.joints[slot];
        let state = &self.state.joints[slot as usize];
        let poses = [0, 1].map(|side| self.rigid(joint.bodies[side]).state.inertial_pose());
        let [force, torque] = breaking::wrench(joint, poses, state.turns_f64(), state.loads.map(|load| load as f64));
        (force.to_real(), torque.to_real())
    }
}
