//! Patches that may lie on an internal edge between two colliders, and so must wait for their neighbours' patches.

use super::Side;
use super::surroundings::Surroundings;
use crate::arena::{NONE, chain};
use crate::cache::Pair;
use crate::collision::bvh::Aabb;
use crate::collision::narrow::{self, Moving, Patch, Search};
use crate::collision::shape::{Kind, span};
use crate::dynamics::RigidBody;
use crate::math::Num;
use crate::model::BodyKind;
use crate::{Real, Vec3};

/// Another collider adjoins a patch if its box is within this share of the thinner one's half width.
const ADJOINING: Real = 0.1;
/// Looking through so many of a body's colliders costs no more than asking the broad phase.
const FEW_COLLIDERS: usize = 32;

/// One patch of a deferred pair.
#[derive(Clone, Copy, Debug)]
pub struct DeferredPatch {
    pub pair: u32,
    /// When the pair first closes, and its least gap. Sooner and nearer pairs hide later ones.
    pub rank: (Real, Real),
    /// The patch's place among the pair's.
    pub index: u32,
    pub patch: Patch,
    /// Whether it may be on an internal edge of each collider.
    pub on_edge: [bool; 2],
    /// The pair's margin, if the patch touches or closes.
    pub margin: Option<Real>,
}

impl DeferredPatch {
    /// The order in which pairs hide each other.
    pub fn sooner(&self, other: &Self) -> std::cmp::Ordering {
        self.rank.0.total_cmp(&other.rank.0).then(self.rank.1.total_cmp(&other.rank.1))
    }
}

impl<'a, B: Fn(u32) -> RigidBody<'a>> Surroundings<'a, B> {
    /// Sets the pair's patches aside if any may be on an internal edge. Returns whether it did.
    #[inline]
    pub fn defer(
        &self,
        slot: u32,
        pair: &Pair,
        moving: [&Moving; 2],
        Search { dt, margin, .. }: Search,
        patches: &[Patch],
        out: &mut Vec<DeferredPatch>,
    ) -> bool {
        let sides = self.sides(pair);
        let is_alone = |side: usize| {
            let Side { body, collider } = sides[side];
            body.model.is_dynamic() && body.model.first_collider == pair.colliders[side] && collider.next == NONE
        };
        let alone = [is_alone(0), is_alone(1)];
        // A plane's normal is right wherever it is met.
        if (alone[0] & alone[1]) || (self.follows_points && matches!(sides[1].collider.shape.0, Kind::Plane)) {
            return false;
        }
        let travel = (moving[1].linear - moving[0].linear) * dt;
        let scales = [narrow::edge_scale(moving[0], moving[1]), narrow::edge_scale(moving[1], moving[0])];
        let is_on_edge = |patch: &Patch, side: usize| {
            !alone[side] && {
                let mut patch = *patch;
                patch.flip_if(side == 1);
                // What covers a patch that is met late in the step may be anywhere along the way.
                let within = ADJOINING * scales[side] + if patch.least() > 0.0 { travel.length() } else { 0.0 };
                narrow::is_on_rim(moving[side], &patch, travel, scales[side])
                    && self.is_adjoined(pair.colliders[side], sides[side], &patch, within)
            }
        };
        if !patches.iter().any(|patch| is_on_edge(patch, 0) || is_on_edge(patch, 1)) {
            return false;
        }
        let thickness = scales[0].at_least(scales[1]);
        let rank = |patch: &Patch| {
            let gap = patch.least();
            let closing = -travel.dot(patch.normal);
            let closes = gap > narrow::TOUCHING * thickness && closing > gap;
            let delay = if patch.count < 3 { narrow::FACES_FIRST * thickness / travel.length() } else { 0.0 };
            (if closes { gap / closing + delay } else { 0.0 }, gap)
        };
        let soonest =
            patches.iter().map(rank).fold((Real::MAX, 0.0), |best, rank| if rank < best { rank } else { best });
        out.extend(patches.iter().zip(0..).map(|(patch, index)| {
            let meets = patch.least() + travel.dot(patch.normal).at_most(0.0) <= narrow::TOUCHING * thickness;
            let on_edge = [is_on_edge(patch, 0), is_on_edge(patch, 1)];
            DeferredPatch { pair: slot, rank: soonest, index, patch: *patch, on_edge, margin: meets.then_some(margin) }
        }));
        true
    }

    /// Whether another collider of the same surface comes near a patch's points.
    fn is_adjoined(&self, slot: u32, side: Side, patch: &Patch, within: Real) -> bool {
        let (low, high) = span(patch.points().iter().map(|point| point.arm));
        let [low, high] =
            [low - Vec3::splat(within), high + Vec3::splat(within)].map(|arm| side.body.state.position + arm.to_f64());
        let area = Aabb::outward(low, high);
        let mut own = chain(side.body.model.first_collider, |own| self.colliders[own as usize].next);
        let mut found = false;
        if side.body.model.is_dynamic() {
            let adjoins = |other: u32| {
                other != slot && self.broad.fat(other).overlaps(&area) && side.shares_surface_with(self.side(other))
            };
            found = own.by_ref().take(FEW_COLLIDERS).any(adjoins);
            if found || own.next().is_none() {
                return found;
            }
        }
        self.broad.overlaps(&area, side.body.model.kind == BodyKind::Fixed, |other| {
            found |= other != slot && side.shares_surface_with(self.side(other));
        });
        found
    }
}
