//! Stops bodies that the solve sent off their predicted paths from passing through things.
//!
//! Contacts are sought along the path that a body was expected to take. One that was struck, or that bounced, may take another.
//! A ball inside it is swept along the path that it really took, and the body is held back at the first thing hit. It keeps its
//! velocity, so the next step's contact passes its momentum on.

use taut_core::collision::bvh::Aabb;
use taut_core::collision::narrow;
use taut_core::math::Num;

use super::World;
use crate::{Real, Vec3};

/// The ball's radius, as a share of the collider's half width. A body that only grazes or rests on something does not reach it.
const CORE: Real = 0.7;

impl World {
    pub(super) fn sweep_ccd_candidates(&mut self) {
        let mut candidates = std::mem::take(&mut self.work.slots);
        candidates.extend(self.work.motion.iter_mut().flat_map(|scratch| scratch.ccd_candidates.drain(..)));
        // An island that finds its own contacts has followed its bodies all the way.
        candidates.retain(|&slot| self.cache.motions[slot as usize].searcher == 0);
        candidates.sort_unstable();
        let mut scratch = std::mem::take(&mut self.work.contacts[0].narrow);
        for slot in candidates.drain(..) {
            // One that is held back beside a loose body goes on with that, and may then pass through a wall.
            for heeds_loose in [true, false] {
                let colliders = self.model.colliders_of(slot);
                let hits = colliders.filter_map(|collider| self.first_hit(collider, heeds_loose, &mut scratch));
                let Some((_, back)) = hits.min_by(|a, b| a.0.total_cmp(&b.0)) else { break };
                let back = self.model.bodies[slot].locks.project_linear(back);
                self.state.bodies[slot as usize].position -= back.to_f64();
                self.cache.motions[slot as usize].past.shift -= back;
                self.follow_jump(slot);
                self.disturb(slot);
            }
        }
        self.work.slots = candidates;
        self.work.contacts[0].narrow = scratch;
    }

    /// The share of the step at which a collider's core first hits something, and how far it has gone since.
    fn first_hit(&self, slot: u32, heeds_loose: bool, scratch: &mut narrow::Scratch) -> Option<(Real, Vec3)> {
        let Self { model, cache, .. } = self;
        let collider = &model.colliders[slot];
        let body = self.rigid(collider.body).state;
        let is_jointed = !model.joints_of[collider.body as usize].is_empty();
        let shift = cache.motions[collider.body as usize].past.shift;
        let end = body.position + collider.turned(body.rotation).transform(collider.extent.centre).to_f64();
        let start = end - shift.to_f64();
        let radius = CORE * collider.extent.thickness;
        let padding = Vec3::splat(radius as f64);
        let mut first: Option<(Real, u32, Vec3)> = None;
        cache.broad.overlaps(&Aabb::outward(start.min(end) - padding, start.max(end) + padding), false, |other_slot| {
            let other = &model.colliders[other_slot];
            let obstacle = self.rigid(other.body);
            // Holding a link back for a loose body would tear its joints.
            let is_ignored = obstacle.model.is_dynamic() && (is_jointed || !heeds_loose);
            if is_ignored || !model.always_collide(collider, other) {
                return;
            }
            let pose = obstacle.state.inertial_pose() * other.local.to_f64();
            let path = shift - cache.motions[other.body as usize].past.shift;
            let from = pose.untransform(end - path.to_f64()).to_real();
            let along = pose.rotation.to_real().unrotate(path);
            let mut sweep = |radius| narrow::sweep_ball(&other.shape, from, along, radius, scratch);
            // Holding a link back opens its joints, so that is done only if its very centre would pass.
            if let Some(time) = sweep(radius)
                && (!is_jointed || sweep(0.1 * radius).is_some())
                && first.is_none_or(|(earliest, earliest_slot, _)| (time, other_slot) < (earliest, earliest_slot))
            {
                first = Some((time, other_slot, path * (1.0 - time).at_least(0.0)));
            }
        });
        first.map(|(time, _, back)| (time, back))
    }
}
