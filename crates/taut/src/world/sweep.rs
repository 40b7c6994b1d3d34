//! Stops bodies that the solve sent off their predicted paths from passing through things.
//!
//! Contacts are sought along the path that a body was expected to take. One that was struck, or that bounced, may take another.
//! A ball inside it is swept along the path that it really took, and the body is held back at the first thing hit. It keeps its
//! velocity, so the next step's contact passes its momentum on.

use super::World;
use crate::collision::bvh::Aabb;
use crate::collision::narrow;
use crate::math::Num;
use crate::{Real, Vec3};

/// The ball's radius, as a share of the collider's half width. A body that only grazes or rests on something does not reach it.
const CORE: Real = 0.7;

impl World {
    pub(super) fn sweep_strays(&mut self) {
        let mut strays = std::mem::take(&mut self.work.slots);
        strays.extend(self.work.workshop.outboxes.iter_mut().flat_map(|outbox| outbox.strays.drain(..)));
        strays.sort_unstable();
        let mut scratch = std::mem::take(&mut self.work.narrow[0].collide);
        for slot in strays.drain(..) {
            let hits = self.colliders_of(slot).filter_map(|collider| self.first_hit(collider, &mut scratch));
            if let Some((_, back)) = hits.min_by(|a, b| a.0.total_cmp(&b.0)) {
                self.bodies[slot].position -= back.to_f64();
                self.motions[slot as usize].past.shift -= back;
                self.follow_jump(slot);
                self.disturb(slot);
            }
        }
        (self.work.slots, self.work.narrow[0].collide) = (strays, scratch);
    }

    /// The share of the step at which a collider's core first hits something, and how far it has gone since.
    fn first_hit(&self, slot: u32, scratch: &mut narrow::Scratch) -> Option<(Real, Vec3)> {
        let collider = &self.colliders[slot];
        if collider.traits.role.sensor || collider.traits.role.editable {
            return None;
        }
        let (body, shift) = (&self.bodies[collider.body], self.motions[collider.body as usize].past.shift);
        let end = body.position + collider.turned(body.rotation).transform(collider.extent.centre).to_f64();
        let (start, radius) = (end - shift.to_f64(), CORE * collider.extent.thickness);
        let padding = Vec3::splat(radius as f64);
        let mut first: Option<(Real, u32, Vec3)> = None;
        self.broad.overlaps(&Aabb::outward(start.min(end) - padding, start.max(end) + padding), false, |other_slot| {
            let other = &self.colliders[other_slot];
            let obstacle = &self.bodies[other.body];
            let kin = other.body == collider.body
                || (body.traits.group.is_some() && body.traits.group == obstacle.traits.group);
            let solid = !other.traits.role.sensor
                && !other.traits.role.editable
                && other.traits.filter.touches(collider.traits.filter);
            // Holding a link back for a loose body would tear its joints.
            let torn = !body.joints.is_empty() && obstacle.is_dynamic();
            if kin || torn || !solid || self.joint_keeps_apart([collider.body, other.body]) {
                return;
            }
            let (pose, path) =
                (obstacle.inner_pose() * other.local.to_f64(), shift - self.motions[other.body as usize].past.shift);
            let (from, along) =
                (pose.untransform(end - path.to_f64()).to_real(), pose.rotation.to_real().unrotate(path));
            if let Some(time) = narrow::sweep_ball(&other.shape, from, along, radius, scratch)
                && first.is_none_or(|(earliest, earliest_slot, _)| (time, other_slot) < (earliest, earliest_slot))
            {
                first = Some((time, other_slot, path * (1.0 - time).at_least(0.0)));
            }
        });
        first.map(|(time, _, back)| (time, back))
    }
}
