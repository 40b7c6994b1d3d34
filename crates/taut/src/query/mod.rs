//! Questions about a world's colliders: rays, swept shapes, overlaps and nearest points.
//!
//! Equal distances go to the lower collider slot, so no answer depends on the shape of the trees.

mod filter;
mod line;
mod rays;
mod shapes;

use std::cmp::Ordering;

pub use filter::QueryFilter;
pub use rays::Ray;
pub(crate) use shapes::Probe;
pub use shapes::seen_from;

use crate::{BodyId, ColliderId, Pose, Real, Vec3, World};

/// Where a query met a collider.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The collider that was met.
    pub collider: ColliderId,
    /// Its body.
    pub body: BodyId,
    /// The triangle of a mesh or height field, or the part of a compound, in which a mesh counts as its triangles.
    /// Zero for any other shape.
    pub piece: u32,
    /// In m. For a cast, how far it went. Otherwise the gap, which is negative for overlap.
    pub distance: Real,
    /// On the collider's surface, in m. For a ray that starts inside the collider, the ray's origin.
    pub point: Vec3<f64>,
    /// The unit vector out of the collider. For a ray that starts inside it, back along the ray.
    pub normal: Vec3,
}

impl Hit {
    fn order(&self, other: &Self) -> Ordering {
        let tie = (self.collider, self.piece).cmp(&(other.collider, other.piece));
        self.distance.total_cmp(&other.distance).then(tie)
    }

    /// Replaces `best` if this is nearer. Returns the distance of the one that is kept.
    #[inline]
    fn offer_to(self, best: &mut Option<Self>) -> Real {
        match best {
            Some(best) if best.order(&self).is_le() => best.distance,
            _ => best.insert(self).distance,
        }
    }
}

impl World {
    /// The pose of a collider's shape in the world.
    #[inline(always)]
    pub(crate) fn shape_pose(&self, slot: u32) -> Pose<f64> {
        let collider = &self.model.colliders[slot];
        let body = self.rigid(collider.body);
        let turned = collider.turned(body.state.rotation);
        Pose { position: body.state.position + turned.position.to_f64(), rotation: turned.rotation.to_f64() }
    }

    #[inline]
    fn hit(&self, slot: u32, piece: u32, distance: Real, point: Vec3<f64>, normal: Vec3) -> Hit {
        let body = BodyId::at(&self.model.bodies, self.model.colliders[slot].body);
        Hit { collider: ColliderId::at(&self.model.colliders, slot), body, piece, distance, point, normal }
    }
}

/// Keeps each collider's nearest hit, nearest first.
fn nearest_of_each(mut hits: Vec<Hit>) -> Vec<Hit> {
    hits.sort_by(|a, b| a.collider.cmp(&b.collider).then(a.order(b)));
    hits.dedup_by_key(|hit| hit.collider);
    hits.sort_by(Hit::order);
    hits
}
