//! What the user defined, and what follows from that alone. A step never changes it, apart from removing a joint that
//! breaks.

mod body;
mod collider;
mod drive;
mod filtering;
mod id;
mod intern;
mod joint;
mod locks;
mod mass;
mod material;
mod settings;

pub use body::{Body, BodyProperties};
pub use collider::{Collider, ColliderProperties, Role, Sensing};
pub use drive::{Drive, DrivePart, Motor, Stiffness};
pub use id::{BodyId, ColliderId, JointId};
pub use intern::Interner;
pub use joint::{Axis, Joint, Layout, Relation, Slides, Turns};
pub use locks::{LEAST_MOBILITY, Locks};
pub use mass::{Mass, MassSum};
pub use material::{Material, Palette, combine, combine_friction};
pub use settings::{Settings, Softness};
pub use taut_base::{BodyKind, Ccd, Combine, Signal, Solver};

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::arena::{Arena, chain};
use crate::rewind::{Tracked, rewind};

#[derive(Clone, Default)]
pub struct Model {
    pub settings: Settings,
    pub bodies: Arena<Body>,
    pub colliders: Arena<Collider>,
    pub joints: Arena<Joint>,
    /// For each body slot, the slots of its joints.
    pub joints_of: Tracked<Vec<u32>>,
    /// The pairs of bodies that were told not to touch, each in both orders.
    pub exceptions: Arc<BTreeSet<[u32; 2]>>,
}

rewind!(Model => SavedModel {
    tracked { bodies: Arena<Body>, colliders: Arena<Collider>, joints: Arena<Joint>, joints_of: Tracked<Vec<u32>> }
    copied { settings: Settings, exceptions: Arc<BTreeSet<[u32; 2]>> }
});

impl Model {
    /// The slots of a body's colliders, the newest first.
    #[inline]
    pub fn colliders_of(&self, body: u32) -> impl Iterator<Item = u32> + '_ {
        chain(self.bodies[body].first_collider, |slot| self.colliders[slot].next)
    }

    /// The joints of whichever body has fewer. They include all that join the two.
    #[inline]
    pub fn joints_near(&self, bodies: [u32; 2]) -> &[u32] {
        let [a, b] = bodies.map(|body| &self.joints_of[body as usize]);
        if a.len() <= b.len() { a } else { b }
    }
}
