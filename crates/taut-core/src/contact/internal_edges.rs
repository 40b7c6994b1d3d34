//! Removes the internal edges between colliders that make one surface, such as the tiles of a floor.

use super::draft::{Surfaces, draft_all};
use super::hollow::follow_hollow_wall;
use super::update::reuse_distance;
use super::{ContactScratch, DeferredPatch, Side};
use crate::cache::{Arms, Cache, Pair, Points};
use crate::collision::bvh::Aabb;
use crate::collision::narrow::{self, Cover, Moving, Patch};
use crate::dynamics::Bodies;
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
    let neighbourhood = Neighbourhood { model, bodies: Bodies::new(model, state), cache, pair: &cache.pairs[slot] };
    let sides = neighbourhood.sides(neighbourhood.pair);
    let travel = neighbourhood.pair.bodies.map(|body| cache.motions[body as usize].ahead.shift);
    let moving = [0, 1].map(|side| sides[side].moving(sides[0].body.state.position, travel[side], Vec3::ZERO));
    for side in (0..2).filter(|&side| deferred.iter().any(|patch| patch.on_edge[side])) {
        neighbourhood.list_covers(side, &mut scratch.covers[side]);
        for patch in deferred.iter().filter(|patch| patch.on_edge[side] && patch.margin.is_some()) {
            neighbourhood.add_adjoining_faces(patch.patch, side, &moving, scratch);
        }
    }
    scratch.patches.clear();
    for &DeferredPatch { mut patch, on_edge, margin, .. } in deferred {
        let mut survives = |side: usize, patch: &mut Patch| {
            let [own, other] = [&moving[side], &moving[1 - side]];
            !on_edge[side]
                || narrow::correct_internal_edge(own, other, patch, &scratch.covers[side], margin, &mut scratch.narrow)
        };
        if survives(0, &mut patch) {
            patch.flip();
            let kept = survives(1, &mut patch);
            patch.flip();
            scratch.patches.extend(kept.then_some(patch));
        }
    }
    follow_hollow_wall(sides, dt, &mut scratch.patches);
    let surfaces = Surfaces::of(sides, [&moving[0], &moving[1]]);
    draft_all(&scratch.patches, &surfaces, || cache.manifolds_of(slot), &mut scratch.drafts);
    let slack = reuse_distance(surfaces.thickness, dt);
    cache.pairs[slot].slack = slack;
    cache.pairs[slot].deferred = false;
}

/// A pair, and what is around it.
struct Neighbourhood<'a> {
    model: &'a Model,
    bodies: Bodies<'a>,
    cache: &'a Cache,
    pair: &'a Pair,
}

impl<'a> Neighbourhood<'a> {
    fn sides(&self, pair: &Pair) -> [Side<'a>; 2] {
        Side::both(pair, self.bodies, &self.model.colliders.items)
    }

    /// Adds to the covers the faces of neighbours that run up to a patch.
    fn add_adjoining_faces(&self, mut patch: Patch, side: usize, moving: &[Moving; 2], scratch: &mut ContactScratch) {
        let sides = self.sides(self.pair);
        patch.flip_if(side == 1);
        let scale = narrow::edge_scale(&moving[side], &moving[1 - side]);
        let point = sides[side].body.state.position + patch.nearest_arms().0.to_f64();
        let within = Vec3::splat(0.01 * scale as f64);
        scratch.neighbours.clear();
        let area = Aabb::outward(point - within, point + within);
        self.cache.broad.overlaps(&area, false, |other| scratch.neighbours.push(other));
        scratch.neighbours.sort_unstable();
        for &slot in scratch.neighbours.iter().filter(|slot| !self.pair.colliders.contains(slot)) {
            let other = Side::new(&self.model.colliders[slot], self.bodies);
            let filters = [other, sides[1 - side]].map(|side| side.collider.properties.filter);
            if sides[side].shares_surface_with(other) && filters[0].touches(filters[1]) {
                let other = other.moving(sides[0].body.state.position, Vec3::ZERO, Vec3::ZERO);
                let cover = Cover::adjoining(&other, moving[side].pivot, &patch, scale, &mut scratch.narrow);
                scratch.covers[side].extend(cover);
            }
        }
    }

    /// Lists the planes on which the rest of one side's surface holds the pair's other collider.
    fn list_covers(&self, side: usize, covers: &mut Vec<Cover>) {
        let surface = self.sides(self.pair)[side];
        let held = self.pair.colliders[1 - side];
        let origin = self.bodies.get(self.pair.bodies[0]).state.position;
        // Either body's list has them all, but that of one which cannot be pushed may be very long.
        let body = self.pair.bodies[if surface.body.model.is_dynamic() { side } else { 1 - side }];
        covers.clear();
        for slot in self.cache.pairs_of(body) {
            let other = &self.cache.pairs[slot];
            let Some(held_side) = other.colliders.iter().position(|&collider| collider == held) else { continue };
            let support = self.sides(other)[1 - held_side];
            if other.deferred || !surface.shares_surface_with(support) {
                continue;
            }
            let pivot = (support.body.state.position - origin).to_real();
            for (_, manifold) in self.cache.manifolds_of(slot) {
                let arms: Arms<Real> = manifold.arms.unpack();
                let points: Points<Real> = manifold.points.unpack();
                let (normal, arm) =
                    if held_side == 0 { (-manifold.normal(), arms.b) } else { (manifold.normal(), arms.a) };
                covers.push(Cover::new(
                    normal,
                    pivot + arm,
                    points.separation.0.into_iter().fold(Real::MAX, Real::min),
                ));
            }
        }
    }
}
