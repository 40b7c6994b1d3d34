//! Contact and friction, as terms in a rod's step.
//!
//! One linear solve cannot know which points will touch, and guessing makes them chatter. So a point inside a collider
//! gets a firm spring, and one outside gets a damper that rises smoothly to the same stiffness as the gap closes, like
//! a film of air being squeezed out. The damper has no force at rest, and is strong enough to stop an approach in time.

use taut::Vec3;
use taut::internal::{Num, Sym3};

use super::{Row, penalty};
use crate::batch::Batch;
use crate::collider::edge::Crossing;
use crate::collider::{Edge, End, Face, Obstacle, Probe, Walk};
use crate::pack::{Mask, Pack, Placement};
use crate::part::Part;
use crate::step::{EARTH, Roots, Scratch};

/// The film's depth, in units of the depth to which a point sinks under its own weight.
pub const FILM: f32 = 4.0;
/// The mass that an approaching point is braked for, in units of its own: its neighbours push from behind.
pub const BRAKED_MASS: f64 = 8.0;
/// Braking starts this many steps before a touch, so that a landing is spread over a few frames.
pub const BRAKING_STEPS: f64 = 2.0;

/// `travel` bounds how far a point coasts in the root frame.
#[inline(always)]
pub fn collide<P: Pack>(
    p: P,
    batch: &Batch,
    part: &Part,
    roots: &Roots<P::N>,
    obstacle: &Obstacle,
    travel: P::N,
    scratch: &mut Scratch,
) {
    let firm = penalty(batch);
    let reach = p.load(&batch.reach);
    let film = FILM * EARTH as f32 * part.tuning.h * part.tuning.h / firm;
    // Points are probed where they were on the collider when the step began, so none can have passed through it.
    let old = p.splat_pose(obstacle.seen[0]) * roots.poses[0];
    let new = p.splat_pose(obstacle.seen[1]) * roots.poses[1];
    let gravity = roots.local(p, part.tuning.gravity);
    let least_range = p.splat(obstacle.margin + film * firm.sqrt()) + gravity.length();
    let range = least_range + travel.times(BRAKING_STEPS);
    let [root_slip, slip_rate] = obstacle.slip_bound(p, [old, new], reach, range, BRAKING_STEPS);
    let range = range + (root_slip + slip_rate * reach).times(BRAKING_STEPS);
    if !obstacle.is_within(p, old.position, reach + range) {
        return;
    }
    let law = ContactLaw::<P> {
        p,
        firm: p.splat(firm),
        film: p.splat(film),
        friction: p.splat(part.settings.friction as f32),
        push_limit: p.splat(obstacle.push_limit),
        gravity,
        slide: Placement::new(old.relative_to(new)),
        new: Placement::new(new),
    };
    let old = Placement::new(old);
    let longest = p.load(&batch.longest_segment);
    let is_long = longest.above(p.splat(obstacle.shortest_segment()));
    let has_long = p.any(is_long);
    let mut walk = Walk::new(p, obstacle);
    let mut last: Option<End<P>> = None;
    let first = part.first_colliding(batch);
    for i in first..batch.points.len() {
        let length = p.load(&batch.rest[i].length);
        if !walk.may_touch(length, range + longest) {
            last = None;
            continue;
        }
        let now = p.load3(&batch.points[i].now);
        let coast = p.load3(&scratch.rows[i].coast);
        let own_range = least_range + (coast.length() + root_slip + slip_rate * now.length()).times(BRAKING_STEPS);
        // A segment may be dragged by the rest of the strand, and needs both its ends probed.
        let sight = Num::select(is_long, range + longest, own_range);
        let place = old.transform(now);
        let Some((seen, probe)) = walk.probe(place, sight) else {
            last = None;
            continue;
        };
        let allowance = p.load(&batch.points[i].allowance);
        let mut near = seen & probe.distance.below(own_range);
        if has_long {
            let end = End { seen: seen & is_long, place, probe, allowance, is_tip: i + 1 == batch.points.len() };
            let mut over_face = end.seen & probe.distance.below(range);
            if let Some(start) = &last
                && let Some((edge, covers)) = Edge::find(p, obstacle, [start, &end], range, obstacle.push_limit)
            {
                edge.mark(p, &mut scratch.near_edge);
                near = near & !covers;
                over_face = over_face & !covers;
                let edge = edge.seen_from(&law.new);
                let ends = [p.load3(&batch.points[i - 1].now), now];
                let (drift, grip) = law.friction_on(&edge, ends, [p.load3(&scratch.rows[i - 1].coast), coast]);
                scratch.snags.add_edge(p, i, edge, drift, grip);
            }
            if i > first && p.any(over_face) {
                scratch.snags.add_face(p, i, Face::under(p, obstacle, &end, over_face, length, &law.new));
            }
            last = Some(end);
        }
        if p.any(near)
            && let Some(touch) = law.touch(near, obstacle.gap(p, probe.distance, allowance), probe, now, coast)
        {
            touch.add_to(p, &mut scratch.rows[i], p.splat(1.0));
        }
    }
}

/// What the touches of one batch on one collider share.
struct ContactLaw<P: Pack> {
    p: P,
    firm: P::N,
    film: P::N,
    friction: P::N,
    push_limit: P::N,
    /// This and the rest are in the root frame at the step's end.
    gravity: Vec3<P::N>,
    /// Takes a point to where the collider's frame carries it.
    slide: Placement<P::N>,
    /// That root frame, in the collider's.
    new: Placement<P::N>,
}

/// W = `hold` along the normal and `grip` across it, and f = `force`.
pub struct Touch<T> {
    pub normal: Vec3<T>,
    pub hold: T,
    pub grip: T,
    pub force: Vec3<T>,
}

impl<P: Pack> ContactLaw<P> {
    /// The touch at a place on the strand, which would move by `coast` if nothing held it.
    #[inline(always)]
    fn touch(
        &self,
        near: Mask<P>,
        gap: P::N,
        probe: Probe<P::N>,
        place: Vec3<P::N>,
        coast: Vec3<P::N>,
    ) -> Option<Touch<P::N>> {
        let Self { p, firm, film, .. } = *self;
        let zero = p.splat(0.0);
        let normal = self.new.axes.transposed_times(probe.normal);
        let slip = place - self.slide.transform(place) - self.new.axes.transposed_times(probe.motion);
        let velocity = slip + coast;
        let leaving = normal.dot(velocity);

        let open = gap.at_least(zero);
        // Gravity may hasten a touch, but is not counted on to prevent one, since the joints may be carrying it.
        let approach = -(leaving.times(BRAKING_STEPS) + normal.dot(self.gravity).at_most(zero));
        let per_gap = p.splat(1.0) / (open + film);
        let closeness = film * per_gap;
        let braking = ((approach - open) * per_gap).times(BRAKED_MASS);
        let hold = (firm * closeness * closeness - p.splat(1.0)).at_least(braking).at_most(firm);
        let touching = near & hold.above(zero);
        if !p.any(touching) {
            return None;
        }
        let push = (open - gap).at_most(self.push_limit) * firm;
        let grip = self.grip(push, normal, velocity);
        let force = normal * push - normal * (hold - grip) * normal.dot(slip) - slip * grip;
        Some(Touch { normal, hold, grip, force }.only(touching))
    }

    /// Coulomb's friction, as the damper that would give μ N at the last step's sliding speed.
    #[inline(always)]
    fn grip(&self, push: P::N, normal: Vec3<P::N>, velocity: Vec3<P::N>) -> P::N {
        let sliding = (velocity - normal * normal.dot(velocity)).length();
        (self.friction * push / (sliding + self.film.times(1e-3))).at_most(self.firm)
    }

    /// How far an edge moves in this step, and its grip on a segment whose ends would move by `coasts`.
    #[inline(always)]
    fn friction_on(&self, edge: &Edge<P::N>, ends: [Vec3<P::N>; 2], coasts: [Vec3<P::N>; 2]) -> (Vec3<P::N>, P::N) {
        let carried = [self.slide.transform(ends[0]) + edge.motion, self.slide.transform(ends[1]) + edge.motion];
        let Crossing { touching, share, normal, depth } = edge.crossing(carried);
        let drift = between([carried[0] - ends[0], carried[1] - ends[1]], share);
        let push = Num::select(touching, depth * self.firm, depth.zero());
        (drift, self.grip(push, normal, between(coasts, share) - drift))
    }
}

impl<T: Num> Touch<T> {
    /// The same, with nothing in the other lanes.
    #[inline(always)]
    pub fn only(self, lanes: T::Mask) -> Self {
        let zero = self.hold.zero();
        Self {
            normal: self.normal,
            hold: T::select(lanes, self.hold, zero),
            grip: T::select(lanes, self.grip, zero),
            force: Vec3::select(lanes, self.force, Vec3::splat(zero)),
        }
    }

    #[inline(always)]
    pub fn add_to<P: Pack<N = T>>(&self, p: P, row: &mut Row, share: T) {
        let force = p.load3(&row.force) + self.force * share;
        let weight = p.load_sym(&row.weight) + outer(self.normal, (self.hold - self.grip) * share, self.grip * share);
        p.store3(&mut row.force, force);
        p.store_sym(&mut row.weight, weight);
    }
}

#[inline(always)]
pub fn between<T: Num>([start, end]: [Vec3<T>; 2], share: T) -> Vec3<T> {
    start + (end - start) * share
}

/// `factor` v vᵀ + `diagonal` I.
#[inline(always)]
pub fn outer<T: Num>(v: Vec3<T>, factor: T, diagonal: T) -> Sym3<T> {
    let scaled = v * factor;
    Sym3 {
        diagonal: scaled.scaled(v) + Vec3::splat(diagonal),
        xy: scaled.x * v.y,
        xz: scaled.x * v.z,
        yz: scaled.y * v.z,
    }
}
