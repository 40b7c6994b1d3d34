//! Which pairs collide again before a kick: those that may have moved beyond what their contacts can follow.

use super::JointSpaceIsland;
use super::contact::Contact;
use super::linkage::{GROUND, Linkage, V};
use crate::arena::NONE;
use crate::collision::shape::Kind;
use crate::contact::RESTING_MARGIN;
use crate::lanes::Simd;
use crate::math::Num;
use crate::solve::Problem;
use crate::solve::block;
use crate::solve::collisions::{Findings, NearPair, Placement};
use crate::solve::subset::Subset;
use crate::{Pose, Real};

/// A contact that follows its colliders' true shapes holds while they move by this share of the thinner one's half width.
const FOLLOWED: Real = 0.25;
/// The operations that one test of two convex pieces counts for.
const TEST_WORK: u64 = 8;

/// What bounds how fast a pair's colliders move over each other.
#[derive(Clone, Copy)]
pub(super) struct PairMotion {
    links: [usize; 2],
    /// The smaller collider's origin in its link's frame, and how far its surface moves for each radian that it turns.
    origin: V,
    swing: f64,
    /// That of another island's body, in m/s.
    foreign_speed: f64,
}

impl PairMotion {
    #[inline(always)]
    fn speed(&self, linkage: &Linkage) -> f64 {
        let link = &linkage.links[self.links[0]];
        let twist = block::difference(&linkage.twist_of(self.links[0]), &linkage.twist_of(self.links[1]));
        let (linear, angular) = block::split(twist);
        let velocity = linear + angular.cross(link.centre + link.axes * self.origin);
        velocity.length() + angular.length() * self.swing + self.foreign_speed
    }
}

/// A body that is not the island's keeps to its foretold path.
#[inline(always)]
fn placement(problem: &Problem, linkage: &Linkage, slot: u32, place: usize, elapsed: f64) -> Placement {
    match linkage.link_at(place as u32) {
        GROUND => {
            let state = problem.context.bodies.get(slot).state;
            let linear = problem.context.motions[slot as usize].ahead.shift.to_f64() / problem.timing.dt as f64;
            let pose = Pose { position: state.position + linear * elapsed, rotation: state.rotation.to_f64() };
            Placement { pose, linear, angular: state.angular.to_f64() }
        }
        index => {
            let link = &linkage.links[index];
            let (linear, angular) = linkage.velocities_of(index);
            Placement {
                pose: Pose { position: linkage.origin + link.centre, rotation: link.rotation },
                linear,
                angular,
            }
        }
    }
}

impl JointSpaceIsland {
    /// Takes in the contacts that the step starts with. Gives `None` if one is of a kind that it cannot solve.
    pub(super) fn start_detection(&mut self, problem: &Problem, substeps: u32) -> Option<()> {
        self.pair_motions.clear();
        self.add_pair_motions(problem)?;
        self.proximity.start(problem, &self.linkage, RESTING_MARGIN, problem.timing.dt / substeps as Real)?;
        self.make_contacts(problem)
    }

    /// Gives `None` for a pair with a kinematic body in motion.
    fn add_pair_motions(&mut self, problem: &Problem) -> Option<()> {
        let context = &problem.context;
        for near in &self.collisions.pairs[self.pair_motions.len()..] {
            let links = near.places.map(|place| self.linkage.link_at(place));
            let collider = &context.colliders[near.pair.colliders[0] as usize];
            let mut origin = collider.local.position.to_f64();
            if links[0] == GROUND {
                origin =
                    context.bodies.get(collider.body).state.inertial_pose().transform(origin) - self.linkage.origin;
            }
            let outside = links.iter().position(|&link| link == GROUND).map(|side| near.pair.bodies[side]);
            let travel = outside.map_or(0.0, |slot| context.motions[slot as usize].ahead.length());
            (near.is_foreign || travel == 0.0).then_some(())?;
            let foreign_speed = (travel / problem.timing.dt) as f64;
            self.pair_motions.push(PairMotion { links, origin, swing: collider.extent.swing as f64, foreign_speed });
        }
        Some(())
    }

    /// A pair with manifolds may close its gap, and move farther if its contacts follow its shapes.
    fn widen_slack(&mut self, problem: &Problem, near: usize) {
        let Some(gap) = self.collisions.least_gap(near) else { return };
        let near = &mut self.collisions.pairs[near];
        let [a, b] = near.pair.colliders.map(|slot| &problem.context.colliders[slot as usize].shape);
        let is_followed = matches!(
            a.0,
            Kind::Sphere { .. } | Kind::Capsule { .. } | Kind::Cylinder { .. } | Kind::Cuboid { .. } | Kind::Hull(_)
        );
        let is_flat =
            matches!(b.0, Kind::Plane | Kind::Cuboid { .. } | Kind::Hull(_) | Kind::Mesh(_) | Kind::HeightField(_));
        // Other pieces of a concave shape may lie just beyond the margin.
        let clear = if a.is_convex() && b.is_convex() { gap.at_least(0.0) } else { 0.0 };
        near.pair.slack += clear + if is_followed && is_flat { FOLLOWED * near.thickness } else { 0.0 };
    }

    fn make_contacts(&mut self, problem: &Problem) -> Option<()> {
        let mut is_plain = true;
        std::mem::swap(&mut self.contacts, &mut self.old_contacts);
        self.collisions.make_rows(problem, &self.old_contacts, &mut self.contacts, |source| {
            is_plain &= source.draft.extras.restitution == 0.0 && source.draft.extras.softness.is_none();
            source.old.copied().unwrap_or_else(|| Contact::new(problem, &self.linkage, &source))
        });
        is_plain.then_some(())
    }

    /// After a drift of this `time`, moves the contacts with their links.
    #[inline(always)]
    pub(super) fn follow(&mut self, time: f64) {
        self.contacts.iter_mut().for_each(|contact| contact.follow(&self.linkage));
        for (near, motion) in
            self.collisions.pairs.iter_mut().zip(&self.pair_motions).filter(|(near, _)| near.pair.slack > 0.0)
        {
            near.pair.slack -= (motion.speed(&self.linkage) * time) as Real;
        }
    }

    /// Finds the contacts that a drift of `h` at the present twists calls for, when so much of the step has `elapsed`.
    /// Gives `None` if the island meets what it cannot deal with.
    #[inline(always)]
    pub(super) fn detect<S: Simd>(
        &mut self,
        s: S,
        problem: &Problem,
        subset: &mut Subset,
        elapsed: f64,
        h: f64,
    ) -> Option<Findings> {
        let Self { linkage, proximity, collisions, .. } = self;
        proximity.search(s, problem, linkage, h as Real);
        collisions.pairs.iter_mut().for_each(|near| near.due = near.pair.first_manifold != NONE);
        proximity
            .near
            .retain(|&colliders| collisions.find(colliders).map(|near| collisions.pairs[near].due = true).is_none());
        if !proximity.near.is_empty() {
            let ordered = proximity.near.iter().map(|&colliders| problem.context.model.in_pair_order(colliders));
            collisions.add_pairs(ordered.map(|colliders| {
                let mut near = NearPair::new(problem, subset, colliders);
                near.due = true;
                near
            }));
            self.add_pair_motions(problem)?;
        }
        let mut any = false;
        for (near, motion) in self.collisions.pairs.iter_mut().zip(&self.pair_motions) {
            // One that has drawn away is looked at anew if it comes back.
            if !near.due {
                near.pair.slack = Real::MIN;
                continue;
            }
            near.due = near.pair.slack <= 0.0 || near.pair.slack <= (motion.speed(&self.linkage) * h) as Real;
            near.widening = FOLLOWED * near.thickness;
            any |= near.due;
        }
        if any { self.collide(problem, subset, elapsed, h) } else { Some(Findings::default()) }
    }

    #[inline(never)]
    fn collide(&mut self, problem: &Problem, subset: &Subset, elapsed: f64, h: f64) -> Option<Findings> {
        let placed = |place: usize| placement(problem, &self.linkage, subset.slot_at(place), place, elapsed);
        let tests = self.collisions.tests();
        let findings = self.collisions.collide(problem, subset, placed, &self.contacts, h as Real, true);
        self.work += TEST_WORK * u64::from(self.collisions.tests().wrapping_sub(tests));
        if findings.has_new_rows {
            for near in 0..self.collisions.pairs.len() {
                if self.collisions.pairs[near].due {
                    self.widen_slack(problem, near);
                }
            }
            self.make_contacts(problem)?;
            self.contacts.iter_mut().for_each(|contact| contact.follow(&self.linkage));
        }
        findings.meeting.is_none().then_some(findings)
    }
}
