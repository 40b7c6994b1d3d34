//! Removes the internal edges between colliders that make one surface, such as the tiles of a floor.

use super::draft::{Surfaces, draft_all};
use super::hollow::follow_hollow_wall;
use super::surroundings::{Surroundings, reuse_distance};
use super::{ContactScratch, DeferredPatch};
use crate::cache::{Arms, Cache, Manifold, Pair};
use crate::collision::bvh::Aabb;
use crate::collision::narrow::{self, Cover, Moving, Patch};
use crate::dynamics::{Bodies, RigidBody};
use crate::model::Model;
use crate::state::State;
use crate::{Real, Vec3};

/// Drafts the manifolds of one pair's deferred patches, less those that lie on internal edges. The drafts are left in
/// the scratch. Any pair that may hide them must have had its manifolds first.
pub fn resolve_deferred(
    model: &Model,
    state: &State,
    cache: &mut Cache,
    deferred: &[DeferredPatch],
    dt: Real,
    scratch: &mut ContactScratch,
) {
    let slot = deferred[0].pair;
    let pair = &cache.pairs[slot];
    let bodies = Bodies::new(model, state);
    let colliders = &model.colliders.items;
    let gravity = model.settings.gravity;
    let around = Surroundings {
        body: |slot| bodies.get(slot),
        colliders,
        broad: &cache.broad,
        gravity,
        dt,
        follows_points: false,
    };
    let travel = pair.bodies.map(|body| cache.motions[body as usize].ahead.shift);
    let manifolds_of = |body: u32| {
        let pairs = cache.pairs_of(body).map(|slot| (slot, &cache.pairs[slot]));
        pairs.flat_map(|(slot, pair)| cache.manifolds_of(slot).map(move |(_, manifold)| (pair, manifold)))
    };
    let surfaces = around.remove_internal_edges(pair, travel, deferred, manifolds_of, scratch);
    follow_hollow_wall(around.sides(pair), dt, &mut scratch.patches);
    draft_all(&scratch.patches, &surfaces, || cache.manifolds_of(slot), &mut scratch.drafts);
    let slack = reuse_distance(surfaces.thickness, dt);
    cache.pairs[slot].slack = slack;
    cache.pairs[slot].deferred = false;
}

impl<'a, B: Fn(u32) -> RigidBody<'a>> Surroundings<'a, B> {
    /// Leaves in the scratch those of a pair's deferred patches that lie on no internal edge. `manifolds_of` gives at least
    /// a body's manifolds, each with its pair.
    pub fn remove_internal_edges<'m, M: Iterator<Item = (&'m Pair, &'m Manifold)>>(
        &self,
        pair: &Pair,
        travel: [Vec3; 2],
        deferred: &[DeferredPatch],
        manifolds_of: impl Fn(u32) -> M,
        scratch: &mut ContactScratch,
    ) -> Surfaces<'a> {
        let sides = self.sides(pair);
        let moving = [0, 1].map(|side| sides[side].moving(sides[0].body.state.position, travel[side], Vec3::ZERO));
        for side in (0..2).filter(|&side| deferred.iter().any(|patch| patch.on_edge[side])) {
            // Either body's list has them all, but that of one which cannot be pushed may be very long.
            let body = pair.bodies[if sides[side].body.model.is_dynamic() { side } else { 1 - side }];
            self.list_covers(pair, side, manifolds_of(body), &mut scratch.covers[side]);
            for patch in deferred.iter().filter(|patch| patch.on_edge[side] && patch.margin.is_some()) {
                self.add_adjoining_faces(pair, patch.patch, side, &moving, scratch);
            }
        }
        scratch.patches.clear();
        for &DeferredPatch { mut patch, on_edge, margin, .. } in deferred {
            let mut survives = |side: usize, patch: &mut Patch| {
                let [own, other] = [&moving[side], &moving[1 - side]];
                !on_edge[side]
                    || narrow::correct_internal_edge(
                        own,
                        other,
                        patch,
                        &scratch.covers[side],
                        margin,
                        &mut scratch.narrow,
                    )
            };
            if survives(0, &mut patch) {
                patch.flip();
                let kept = survives(1, &mut patch);
                patch.flip();
                scratch.patches.extend(kept.then_some(patch));
            }
        }
        Surfaces::of(sides, [&moving[0], &moving[1]])
    }

    /// Adds to the covers the faces of neighbours that run up to a patch.
    fn add_adjoining_faces(
        &self,
        pair: &Pair,
        mut patch: Patch,
        side: usize,
        moving: &[Moving; 2],
        scratch: &mut ContactScratch,
    ) {
        let sides = self.sides(pair);
        patch.flip_if(side == 1);
        let scale = narrow::edge_scale(&moving[side], &moving[1 - side]);
        let point = sides[side].body.state.position + patch.nearest_arms().0.to_f64();
        let within = Vec3::splat(0.01 * scale as f64);
        scratch.neighbours.clear();
        let area = Aabb::outward(point - within, point + within);
        self.broad.overlaps(&area, false, |other| scratch.neighbours.push(other));
        scratch.neighbours.sort_unstable();
        for &slot in scratch.neighbours.iter().filter(|slot| !pair.colliders.contains(slot)) {
            let other = self.side(slot);
            let filters = [other, sides[1 - side]].map(|side| side.collider.properties.filter);
            if sides[side].shares_surface_with(other) && filters[0].touches(filters[1]) {
                let other = other.moving(sides[0].body.state.position, Vec3::ZERO, Vec3::ZERO);
                let cover = Cover::adjoining(&other, moving[side].pivot, &patch, scale, &mut scratch.narrow);
                scratch.covers[side].extend(cover);
            }
        }
    }

    /// Lists the planes on which the rest of one side's surface holds the pair's other collider.
    fn list_covers<'m>(
        &self,
        pair: &Pair,
        side: usize,
        manifolds: impl Iterator<Item = (&'m Pair, &'m Manifold)>,
        covers: &mut Vec<Cover>,
    ) {
        let surface = self.sides(pair)[side];
        let held = pair.colliders[1 - side];
        let origin = (self.body)(pair.bodies[0]).state.position;
        covers.clear();
        for (other, manifold) in manifolds.filter(|(other, _)| !other.deferred) {
            let Some(held_side) = other.colliders.iter().position(|&collider| collider == held) else { continue };
            let support = self.side(other.colliders[1 - held_side]);
            if surface.shares_surface_with(support) {
                let pivot = (support.body.state.position - origin).to_real();
                let arms: Arms<Real> = manifold.arms.unpack();
                let (normal, arm) =
                    if held_side == 0 { (-manifold.normal(), arms.b) } else { (manifold.normal(), arms.a) };
                covers.push(Cover::new(normal, pivot + arm, manifold.gap()));
            }
        }
    }
}
