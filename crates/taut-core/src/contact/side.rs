//! One half of a pair.

use crate::Vec3;
use crate::cache::Pair;
use crate::collision::narrow::Moving;
use crate::dynamics::{Bodies, RigidBody};
use crate::model::Collider;

#[derive(Clone, Copy)]
pub struct Side<'a> {
    pub body: RigidBody<'a>,
    pub collider: &'a Collider,
}

impl<'a> Side<'a> {
    #[inline(always)]
    pub fn both(pair: &Pair, bodies: Bodies<'a>, colliders: &'a [Collider]) -> [Self; 2] {
        [
            Self { body: bodies.get(pair.bodies[0]), collider: &colliders[pair.colliders[0] as usize] },
            Self { body: bodies.get(pair.bodies[1]), collider: &colliders[pair.colliders[1] as usize] },
        ]
    }

    /// As the narrow phase sees it, from `origin`.
    #[inline(always)]
    pub fn moving(self, origin: Vec3<f64>, linear: Vec3, angular: Vec3) -> Moving<'a> {
        let offset = self.body.state.position - origin;
        let mut pose = self.collider.turned(self.body.state.rotation);
        pose.position = (offset + pose.position.to_f64()).to_real();
        Moving {
            shape: &self.collider.shape,
            extent: &self.collider.extent,
            pose,
            pivot: offset.to_real(),
            linear,
            angular,
        }
    }

    /// Whether two colliders make one surface: they are on one body, or on bodies that nothing can push.
    pub fn shares_surface_with(self, other: Self) -> bool {
        let immovable = !(self.body.model.is_dynamic() || other.body.model.is_dynamic());
        let is_solid = other.collider.properties.enabled && !other.collider.properties.role.sensor;
        (self.collider.body == other.collider.body || immovable) && is_solid
    }
}
