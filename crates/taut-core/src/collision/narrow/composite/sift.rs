//! Choosing among the patches of many pieces: following each through the step, and removing internal edges.

use super::covers::{Covers, Planes};
use super::{Candidate, Lists, Pair};
use crate::collision::narrow::clip::TOGETHER;
use crate::collision::narrow::continuous::{self, NEARBY, TOUCHING};
use crate::collision::narrow::internal_edges::{Cover, FACES_FIRST, Fate, align_with_roller};
use crate::collision::narrow::pair::Touch;
use crate::collision::narrow::{Patch, Scratch, nearest};
use crate::collision::shape::{Convex, box_about};
use crate::math::Num;
use crate::{Real, Vec3};

/// A piece that moves this part of its thickness in a step may reach an internal edge from the air.
const FAST: Real = 0.25;

impl Pair<'_> {
    /// Turns the candidates into `lists.patches`: nearest first, then those that are met later in the step.
    pub(super) fn sift(&self, lists: &mut Lists, scratch: &mut Scratch) {
        let Lists { candidates, order, covers, patches, .. } = lists;
        covers.reset(candidates.len(), self.whole_b.is_some());
        for late in [false, true] {
            if late && candidates.iter().all(|candidate| candidate.time == 0.0) {
                break;
            }
            order.clear();
            let waiting = candidates.iter().zip(0..).filter(|(candidate, _)| (candidate.time > 0.0) == late);
            order.extend(waiting.map(|(candidate, index)| (self.rank(candidate), index)));
            order.sort_unstable_by(|x, y| {
                let pieces = |index: u32| candidates[index as usize].pieces;
                x.0.total_cmp(&y.0).then_with(|| pieces(x.1).cmp(&pieces(y.1)))
            });
            for &(_, index) in order.iter() {
                self.settle(&mut candidates[index as usize], covers, scratch, patches);
            }
        }
    }

    /// Between equals, a face comes before an edge.
    fn rank(&self, candidate: &Candidate) -> Real {
        let Candidate { touch, time, .. } = candidate;
        let edge = if touch.flat { 0.0 } else { self.thickness };
        if *time > 0.0 {
            *time + FACES_FIRST * edge / (touch.heading.length() + self.thickness)
        } else {
            touch.gap + 1e-4 * edge
        }
    }

    /// Keeps a candidate, drops it, or gives it a later time.
    fn settle(&self, candidate: &mut Candidate, covers: &mut Covers, scratch: &mut Scratch, out: &mut Vec<Patch>) {
        let Candidate { touch, pieces, time } = candidate;
        let a = self.piece_a(pieces[0]);
        let b = self.piece_b(pieces[1]);
        let own =
            |piece: &Convex, side: usize| if piece.is_flat() { self.flat_scales[side] } else { piece.thickness() };
        let thickness = if a.is_flat() && b.is_flat() { self.thickness } else { own(&a, 0).at_most(own(&b, 1)) };

        let pivot_a = self.motions[0].pivot;
        let pivot_b = self.motions[1].pivot;
        let anchored = |mut patch: Patch| {
            continuous::anchor(&mut patch, pivot_a, pivot_b);
            patch
        };
        let touching = touch.gap <= TOUCHING * thickness;
        let sure = touching || *time > 0.0;
        let related = covers.holding(*pieces);
        let mut fate = Fate::Kept;
        if !related.is_empty() {
            fate = self.correct([&a, &b], *pieces, thickness, sure, related, scratch, touch);
        }
        if !sure && fate == Fate::Kept && self.search.sweep {
            let mut followed = Touch { patch: anchored(touch.patch), ..*touch };
            *time =
                continuous::follow([&a, &b], &self.motions, self.search.margin, thickness, 0, scratch, &mut followed);
            if *time > 0.0 || followed.patch.count == 0 {
                *touch = followed;
                return touch.patch.points_mut().iter_mut().for_each(|point| point.arm += pivot_a);
            }
            if continuous::least_at_end(&followed.patch, &self.motions) < 0.0 {
                fate = self.correct([&a, &b], *pieces, thickness, true, related, scratch, touch);
            }
        }
        let travel = self.motions[1].travel - self.motions[0].travel;
        let on_face = touch.flat && a.is_flat() && b.radius > 0.0;
        let is_fast = travel.length_squared() > thickness * thickness * FAST * FAST;
        if fate == Fate::Kept
            && !on_face
            && is_fast
            && (*time > 0.0 || touch.gap + travel.dot(touch.patch.normal) < 0.0)
        {
            let pivot = if *time > 0.0 { pivot_a } else { pivot_b };
            fate = self.correct_uncovered([&a, &b], pieces[0], pivot, thickness, scratch, touch);
        }
        if fate == Fate::Dropped {
            return;
        }
        if sure || !continuous::swings([&a, &b], &self.motions, touch.patch.normal, thickness) {
            let on_a = Cover::of(&touch.patch);
            let mut on_b = on_a;
            if self.whole_b.is_none() {
                let mut flipped = Patch { shift: Vec3::ZERO, ..touch.patch };
                flipped.flip();
                on_b = Cover::of(&flipped);
            }
            covers.push(*pieces, [on_a, on_b]);
        }
        if *time == 0.0 && !touch.flat {
            align_with_roller(&b, Vec3::ZERO, &mut touch.patch);
        }
        let mut patch = Patch { part: Patch::part_of(*pieces), ..anchored(touch.patch) };
        if *time > 0.0 && fate == Fate::Kept {
            patch.shift = touch.patch.shift;
        }
        patch.points_mut().iter_mut().for_each(|point| point.separation -= self.skin);
        if a.is_flat() && touch.flat && self.motions[0].arc > self.motions[1].arc {
            // A late corner hits lower than it will, as the pair is taken to sink on through the earlier ones.
            let earlier = out.iter().find(|earlier| earlier.normal.dot(patch.normal) > TOGETHER);
            let sunk =
                earlier.map_or(0.0, |earlier| (-*time * travel.dot(patch.normal) - earlier.least()).at_least(0.0));
            continuous::skim(&mut patch, self.motions[0].turn, *time, NEARBY * self.thickness + 2.0 * sunk);
        }
        if *time > 0.0 || self.is_worth_solving(&patch) {
            out.push(patch);
        }
    }

    /// Turns a closing patch if it is on an edge that a neighbour's face runs up to. The patch's points on B are offset
    /// from B's pivot by `pivot`.
    fn correct_uncovered(
        &self,
        [a, b]: [&Convex; 2],
        own: u32,
        pivot: Vec3,
        thickness: Real,
        scratch: &mut Scratch,
        touch: &mut Touch,
    ) -> Fate {
        let (edge, towards) = touch.patch.nearest_arms();
        let towards = towards + pivot;
        let mut fate = Fate::Kept;
        self.shapes[0].pieces_in(&box_about(self.origin + edge, Vec3::splat(NEARBY * thickness)), &mut |index| {
            if index != own
                && fate == Fate::Kept
                && let Some(cover) =
                    Cover::beside(&self.piece_a(index), edge, [touch.patch.normal, towards], thickness, scratch)
                && cover.hides(&touch.patch, thickness)
            {
                fate = cover.correct(a, b, thickness, Some(self.search.margin), |_, _| true, scratch, touch);
            }
        });
        fate
    }

    /// Removes an internal edge in A by the covers that hold the same piece of B, and one in B likewise.
    #[allow(clippy::too_many_arguments)]
    fn correct(
        &self,
        [a, b]: [&Convex; 2],
        pieces: [u32; 2],
        thickness: Real,
        meets: bool,
        covers: &[Planes],
        scratch: &mut Scratch,
        touch: &mut Touch,
    ) -> Fate {
        let mut fate = Fate::Kept;
        // A late patch's shift is already from pivot to pivot.
        let shift = std::mem::take(&mut touch.patch.shift);
        // The ends of two edges that lie together need not be on both pieces. Dropping rests on the pieces alone.
        let is_rough = !touch.flat && touch.patch.count > 1 && b.radius == 0.0;
        // Any cover that can drop the patch comes before one that would turn it.
        for margin in [None, Some(self.search.margin)].into_iter().take(1 + usize::from(meets)) {
            let mut hidden = false;
            for (other, [on_a, on_b]) in covers {
                let in_b = other[0] == pieces[0];
                let (cover, surface, held) = if in_b { (on_b, b, a) } else { (on_a, a, b) };
                let adjoins = |scratch: &mut Scratch, point: Vec3| {
                    let piece = if in_b { self.piece_b(other[1]) } else { self.piece_a(other[0]) };
                    nearest(&piece, &Convex::ball(point, 0.0), NEARBY * thickness, scratch).is_ok()
                };
                touch.patch.flip_if(in_b);
                let hides = cover.hides(&touch.patch, thickness);
                hidden |= hides;
                if fate == Fate::Kept && (hides || (is_rough && margin.is_none() && cover.differs_from(&touch.patch))) {
                    fate = cover.correct(surface, held, thickness, margin, adjoins, scratch, touch);
                }
                touch.patch.flip_if(in_b);
                if fate == Fate::Dropped {
                    return fate;
                }
            }
            if !hidden {
                break;
            }
        }
        touch.patch.shift = shift;
        fate
    }
}
