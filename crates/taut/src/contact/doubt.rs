//! Patches that may lie on a seam between two colliders, and so must wait for their neighbours' patches.

use super::{Pair, Refresher, Side};
use crate::bvh::Aabb;
use crate::collide::{self, Moving, Patch};
use crate::id::NONE;
use crate::math::Num;
use crate::shape::span;
use crate::{Real, Vec3};

/// The slack of a pair whose patches are in doubt. Its manifolds are out of date.
pub(crate) const IN_DOUBT: Real = Real::NEG_INFINITY;
/// Another collider adjoins a patch if its box is within this share of the thinner one's half width.
const ADJOINING: Real = 0.1;

/// One patch of a pair that is in doubt.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Doubt {
    pub pair: u32,
    /// When the pair first closes, and its least gap. Sooner and nearer pairs hide later ones.
    pub rank: (Real, Real),
    /// The patch's place among the pair's.
    pub index: u32,
    pub patch: Patch,
    /// Whether it may be on a seam of each collider.
    pub on_seam: [bool; 2],
    /// The pair's margin, if the patch touches or closes.
    pub margin: Option<Real>,
}

impl Side<'_> {
    /// Whether two colliders make one surface: they are on one body, or on bodies that nothing can push.
    pub fn is_one_with(self, other: Self) -> bool {
        let joined = self.collider.body == other.collider.body || !(self.body.is_dynamic() || other.body.is_dynamic());
        joined && !other.collider.role.sensor
    }
}

impl Refresher<'_> {
    /// Sets the pair's patches aside if any may be on a seam. Returns whether it did.
    #[inline]
    pub(super) fn doubts(
        &self,
        slot: u32,
        pair: &Pair,
        moving: [&Moving; 2],
        margin: Real,
        patches: &[Patch],
        out: &mut Vec<Doubt>,
    ) -> bool {
        let sides = Side::both(pair, self.bodies, self.colliders);
        let alone = sides
            .map(|Side { body, .. }| body.is_dynamic() && self.colliders[body.first_collider as usize].next == NONE);
        if alone[0] & alone[1] {
            return false;
        }
        let travel = (moving[1].linear - moving[0].linear) * self.dt;
        let scales = [0, 1].map(|side| collide::seam_scale(moving[side], moving[1 - side]));
        let start = out.len();
        for (patch, index) in patches.iter().zip(0..) {
            // What covers a patch that is met late in the step may be anywhere along the way.
            let late = if patch.least() > 0.0 { travel.length() } else { 0.0 };
            let on_seam = [0, 1].map(|side| {
                let mut patch = *patch;
                if side == 1 {
                    patch.flip();
                }
                !alone[side]
                    && collide::is_on_rim(moving[side], &patch, travel, scales[side])
                    && self.is_adjoined(pair.colliders[side], sides[side], &patch, ADJOINING * scales[side] + late)
            });
            let meets = patch.least() + travel.dot(patch.normal).at_most(0.0) <= collide::TOUCHING * scales[0];
            let margin = meets.then_some(margin);
            out.push(Doubt { pair: slot, rank: (0.0, 0.0), index, patch: *patch, on_seam, margin });
        }
        if out[start..].iter().all(|doubt| doubt.on_seam == [false; 2]) {
            out.truncate(start);
            return false;
        }
        let thickness = scales[0].at_least(scales[1]);
        let rank = |patch: &Patch| {
            let (gap, closing) = (patch.least(), -travel.dot(patch.normal));
            (
                if gap > collide::TOUCHING * thickness && closing > gap {
                    gap / closing
                        + if patch.count < 3 { collide::FACES_FIRST * thickness / travel.length() } else { 0.0 }
                } else {
                    0.0
                },
                gap,
            )
        };
        let soonest =
            patches.iter().map(rank).fold((Real::MAX, 0.0), |best, rank| if rank < best { rank } else { best });
        out[start..].iter_mut().for_each(|doubt| doubt.rank = soonest);
        true
    }

    /// Whether another collider of the same surface comes near a patch's points.
    fn is_adjoined(&self, slot: u32, side: Side, patch: &Patch, within: Real) -> bool {
        let (low, high) = span(patch.points().iter().map(|point| point.arm));
        let [low, high] =
            [low - Vec3::splat(within), high + Vec3::splat(within)].map(|arm| side.body.position + arm.to_f64());
        let mut found = false;
        self.broad.overlaps(&Aabb::outward(low, high), false, |other| {
            let collider = &self.colliders[other as usize];
            found |= other != slot && side.is_one_with(Side { body: &self.bodies[collider.body as usize], collider });
        });
        found
    }
}
