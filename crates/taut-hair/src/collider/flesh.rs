//! A mesh that bones bend.
//!
//! Its field stands where the step begins, and knows how far the surface moves by the step's end. Both are in the
//! frame of the bone that carries it, so motion that all its bones share costs nothing.

use taut::internal::{Lanes, Level, Num};
use taut::{Pose, Vec3, with_lanes};

use crate::Field;
use crate::batch::Weights;
use crate::pack::{Pack, Placement, slide_bound};

#[derive(Clone)]
pub struct Flesh {
    pub vertices: Vec<Vec3>,
    pub weights: Vec<Weights>,
    /// The bones that have any weight, the heaviest first.
    limbs: Vec<Limb>,
    /// The bones at the start and the end of the step, in the collider's frame.
    pub bent_by: [Vec<Pose>; 2],
    /// Whether those two differ.
    pub is_bending: bool,
    /// A bound on how far any vertex moves between them, in m.
    pub travel: f32,
    /// How often they have changed, and whether the field has yet to follow.
    pub bends: u64,
    field_lags: bool,
}

/// One bone, and the vertices that it pulls.
#[derive(Clone)]
struct Limb {
    bone: usize,
    /// A ball about them, in the bind pose.
    centre: Vec3,
    radius: f32,
    /// Its centre as the step begins, and the move that the step gives it.
    start: Vec3,
    shift: Pose,
}

impl Limb {
    /// A bound on how far a change of the bone's pose moves any of its vertices.
    fn travel(&self, from: Pose, to: Pose) -> f32 {
        let change = to.relative_to(from);
        (change.transform(self.centre) - self.centre).length() + 2.0 * self.radius * change.rotation.vector().length()
    }
}

impl Flesh {
    pub fn new(field: &Field, weights: Vec<Weights>) -> Self {
        let vertices = field.vertices().to_vec();
        // For each bone, its total weight and a box about its vertices.
        let mut pulls = Vec::new();
        for (&vertex, weights) in vertices.iter().zip(&weights) {
            for &(bone, weight) in weights.iter().filter(|(_, weight)| *weight > 0.0) {
                pulls.resize(pulls.len().max(bone as usize + 1), (0.0, Vec3::splat(f32::MAX), Vec3::splat(f32::MIN)));
                let (total, low, high) = pulls[bone as usize];
                pulls[bone as usize] = (total + weight, low.min(vertex), high.max(vertex));
            }
        }
        let mut used: Vec<usize> = (0..pulls.len()).filter(|&bone| pulls[bone].0 > 0.0).collect();
        used.sort_by(|&a, &b| pulls[b].0.total_cmp(&pulls[a].0));
        let limb = |bone: usize| {
            let (_, low, high) = pulls[bone];
            let centre = (low + high) * 0.5;
            Limb { bone, centre, radius: 0.5 * (high - low).length(), start: centre, shift: Pose::IDENTITY }
        };
        let limbs = used.into_iter().map(limb).collect();
        let bent_by = [(); 2].map(|()| vec![Pose::IDENTITY; pulls.len()]);
        Self { vertices, weights, limbs, bent_by, is_bending: false, travel: 0.0, bends: 0, field_lags: false }
    }

    pub fn heaviest_bone(&self) -> Option<usize> {
        self.limbs.first().map(|limb| limb.bone)
    }

    /// Notes where each bone is at the start and the end of a step. Bends of under `unnoticed` wait to add up.
    pub fn pose(&mut self, unnoticed: f32, seen: impl Fn(usize, usize) -> Pose) {
        let has_jumped = self.follow(unnoticed, |bone| seen(bone, 0));
        let [start, end] = &mut self.bent_by;
        start.clone_from(end);
        let was_bending = self.is_bending;
        self.is_bending = self.follow(unnoticed, |bone| seen(bone, 1));
        if !(has_jumped || was_bending || self.is_bending) {
            return;
        }
        self.bends += 1;
        self.field_lags = true;
        self.travel = 0.0;
        for limb in &mut self.limbs {
            let start = self.bent_by[0][limb.bone];
            let end = self.bent_by[1][limb.bone];
            limb.start = start.transform(limb.centre);
            limb.shift = end * start.inverse();
            self.travel = self.travel.max(limb.travel(start, end));
        }
    }

    /// Takes on new poses for the step's end, and says so, if any has moved by more than `unnoticed`.
    fn follow(&mut self, unnoticed: f32, seen: impl Fn(usize) -> Pose) -> bool {
        let end = &mut self.bent_by[1];
        let has_moved = self.limbs.iter().any(|limb| limb.travel(end[limb.bone], seen(limb.bone)) > unnoticed);
        if has_moved {
            self.limbs.iter().for_each(|limb| end[limb.bone] = seen(limb.bone));
        }
        has_moved
    }

    /// Bends the field as the bones were last noted, and says whether it had to.
    pub fn catch_up(&mut self, field: &mut Field) -> bool {
        if self.field_lags {
            field.bend(|places, motions| self.skin(places, motions));
        }
        std::mem::take(&mut self.field_lags)
    }

    /// Linear blend skinning, v + Σ w (B v − v), at the step's start, and its change by the end. One vector holds both.
    fn skin(&self, places: &mut Vec<Vec3>, motions: &mut Vec<Vec3>) {
        let columns = |(&start, &end): (&Pose, &Pose)| {
            let [start, end] = [start, end].map(Placement::new);
            let column = |start: Vec3, end: Vec3, unmoved: Vec3| {
                let [place, motion] = [start - unmoved, end - start];
                Lanes([place.x, place.y, place.z, 0.0, motion.x, motion.y, motion.z, 0.0])
            };
            [
                column(start.axes.x, end.axes.x, Vec3::X),
                column(start.axes.y, end.axes.y, Vec3::Y),
                column(start.axes.z, end.axes.z, Vec3::Z),
                column(start.origin, end.origin, Vec3::ZERO),
            ]
        };
        let bones: Vec<_> = self.bent_by[0].iter().zip(&self.bent_by[1]).map(columns).collect();
        with_lanes!(Level::detect(), s => for (&vertex, weights) in self.vertices.iter().zip(&self.weights) {
            let mut sum = Lanes::ZERO.load(s);
            for &(bone, weight) in weights {
                let [x, y, z, origin] = &bones[bone as usize];
                sum += (x.load(s) * vertex.x + y.load(s) * vertex.y + (z.load(s) * vertex.z + origin.load(s))) * weight;
            }
            let sum = sum.store().0;
            places.push(vertex + Vec3::new(sum[0], sum[1], sum[2]));
            if self.is_bending {
                motions.push(Vec3::new(sum[4], sum[5], sum[6]));
            }
        });
    }

    /// A bound on how far the surface slides past a root's frame, as a `slide_bound`. The root's poses are in the
    /// collider's frame. A bone counts only if `steps` of its own sliding could bring its vertices within `range` of a
    /// strand of this `reach`, so a waving hand does not slow the hair on the head.
    #[inline(always)]
    pub fn slip_bound<P: Pack>(
        &self,
        p: P,
        [old, new]: [Pose<P::N>; 2],
        reach: P::N,
        range: P::N,
        steps: f64,
    ) -> [P::N; 2] {
        let rigid = slide_bound(old.relative_to(new));
        let most = (rigid[0] + rigid[1] * reach + p.splat(self.travel)).times(steps);
        let mut bound = [p.splat(0.0); 2];
        for limb in &self.limbs {
            let gap = (old.position - p.splat3(limb.start)).length() - p.splat(limb.radius) - reach - range;
            if p.any(gap.below(most)) {
                let slip = slide_bound((p.splat_pose(limb.shift) * old).relative_to(new));
                let near = gap.below((slip[0] + slip[1] * reach).times(steps).at_most(most));
                for (bound, slip) in bound.iter_mut().zip(slip) {
                    *bound = Num::select(near, bound.at_least(slip), *bound);
                }
            }
        }
        bound
    }
}
