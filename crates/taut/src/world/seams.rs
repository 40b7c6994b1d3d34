//! Removes the seams between colliders that make one surface, such as the tiles of a floor.

use super::World;
use crate::collision::bvh::Aabb;
use crate::collision::narrow::{self, Cover, Moving, Patch};
use crate::contact::{self, Arms, Doubt, IN_DOUBT, Points, Scratch, Side, Surfaces};
use crate::id::chain;

use crate::{Real, Vec3};

impl World {
    /// Gives the pairs that are in doubt their manifolds, soonest first, so that each sees those that may hide it.
    pub(super) fn settle_doubts(&mut self, dt: Real) {
        let mut narrow = std::mem::take(&mut self.work.narrow);
        let mut doubts = std::mem::take(&mut narrow[0].doubts);
        narrow[1..].iter_mut().for_each(|scratch| doubts.append(&mut scratch.doubts));
        doubts.sort_unstable_by(|a, b| {
            let place = |doubt: &Doubt| (self.pairs[doubt.pair].colliders, doubt.index);
            a.rank.0.total_cmp(&b.rank.0).then(a.rank.1.total_cmp(&b.rank.1)).then_with(|| place(a).cmp(&place(b)))
        });
        for patches in doubts.chunk_by(|a, b| a.pair == b.pair) {
            self.settle_pair(patches, dt, &mut narrow[0]);
        }
        doubts.clear();
        narrow[0].doubts = doubts;
        self.work.narrow = narrow;
    }

    fn settle_pair(&mut self, doubts: &[Doubt], dt: Real, scratch: &mut Scratch) {
        let slot = doubts[0].pair;
        let sides = Side::both(&self.pairs[slot], &self.bodies.items, &self.colliders.items);
        let travel = self.pairs[slot].bodies.map(|body| self.motions[body as usize].ahead.shift);
        let moving = [0, 1].map(|side| sides[side].moving(sides[0].body.position, travel[side], Vec3::ZERO));
        for side in (0..2).filter(|&side| doubts.iter().any(|doubt| doubt.on_seam[side])) {
            self.list_covers(slot, side, &mut scratch.covers[side]);
            for doubt in doubts.iter().filter(|doubt| doubt.on_seam[side] && doubt.margin.is_some()) {
                self.add_adjoining_faces(doubt, side, &moving, scratch);
            }
        }
        scratch.patches.clear();
        for &Doubt { mut patch, on_seam, margin, .. } in doubts {
            let mut survives = |side: usize, patch: &mut Patch| {
                let (covers, room) = (&scratch.covers[side], &mut scratch.collide);
                !on_seam[side] || narrow::mend_seam(&moving[side], &moving[1 - side], patch, covers, margin, room)
            };
            if survives(0, &mut patch) {
                patch.flip();
                let kept = survives(1, &mut patch);
                patch.flip();
                scratch.patches.extend(kept.then_some(patch));
            }
        }
        contact::follow_hollow_wall(sides, dt, &mut scratch.patches);
        let surfaces = Surfaces::of(sides, [&moving[0], &moving[1]]);
        let old = || chain(self.pairs[slot].first_manifold, |slot| self.manifolds[slot].next);
        contact::succeed(&scratch.patches, &surfaces, old, |slot| &self.manifolds[slot], &mut scratch.drafts);
        let changes = !scratch.drafts.is_empty() || old().next().is_some();
        self.pairs[slot].slack = contact::reuse_distance(surfaces.thickness, dt);
        if changes {
            self.replace_manifolds(slot, &scratch.drafts);
        }
        scratch.drafts.clear();
    }

    /// Adds to the covers the faces of neighbours that run up to a patch.
    fn add_adjoining_faces(&self, doubt: &Doubt, side: usize, moving: &[Moving; 2], scratch: &mut Scratch) {
        let (pair, mut patch) = (&self.pairs[doubt.pair], doubt.patch);
        let sides = Side::both(pair, &self.bodies.items, &self.colliders.items);
        patch.flip_if(side == 1);
        let scale = narrow::seam_scale(&moving[side], &moving[1 - side]);
        let (point, within) = (sides[side].body.position + patch.seam().0.to_f64(), Vec3::splat(0.01 * scale as f64));
        scratch.neighbours.clear();
        self.broad
            .overlaps(&Aabb::outward(point - within, point + within), false, |other| scratch.neighbours.push(other));
        scratch.neighbours.sort_unstable();
        for &slot in scratch.neighbours.iter().filter(|slot| !pair.colliders.contains(slot)) {
            let (collider, held) = (&self.colliders[slot], sides[1 - side].collider);
            let other = Side { body: &self.bodies[collider.body], collider };
            if sides[side].is_one_with(other) && collider.traits.filter.touches(held.traits.filter) {
                let other = other.moving(sides[0].body.position, Vec3::ZERO, Vec3::ZERO);
                scratch.covers[side].extend(Cover::adjoining(
                    &other,
                    moving[side].pivot,
                    &patch,
                    scale,
                    &mut scratch.collide,
                ));
            }
        }
    }

    /// Lists the planes on which the rest of one side's surface holds the pair's other collider.
    fn list_covers(&self, slot: u32, side: usize, covers: &mut Vec<Cover>) {
        let (pair, bodies, colliders) = (&self.pairs[slot], &self.bodies.items, &self.colliders.items);
        let (seamed, held) = (Side::both(pair, bodies, colliders)[side], pair.colliders[1 - side]);
        // Either body's list has them all, but that of one which cannot be pushed may be very long.
        let body = pair.bodies[if seamed.body.is_dynamic() { side } else { 1 - side }];
        covers.clear();
        for other_slot in chain(self.bodies[body].first_pair, |slot| self.pairs[slot].next[self.pairs[slot].side(body)])
        {
            let other = &self.pairs[other_slot];
            let Some(held_side) = other.colliders.iter().position(|&collider| collider == held) else { continue };
            if other.slack == IN_DOUBT || !seamed.is_one_with(Side::both(other, bodies, colliders)[1 - held_side]) {
                continue;
            }
            let pivot =
                (self.bodies[other.bodies[1 - held_side]].position - self.bodies[pair.bodies[0]].position).to_real();
            for manifold in self.manifolds_of(other_slot) {
                let (normal, arms, points): (_, Arms<Real>, Points<Real>) =
                    (manifold.axes()[0], manifold.arms.unpack(), manifold.points.unpack());
                let (normal, arm) = if held_side == 0 { (-normal, arms.b) } else { (normal, arms.a) };
                covers.push(Cover::new(
                    normal,
                    pivot + arm,
                    points.separation.0.into_iter().fold(Real::MAX, Real::min),
                ));
            }
        }
    }
}
