//! Bodies that start inside each other, and joints that start violated.
//!
//! The scene is then left to sort itself out with no gravity. What it cannot resolve is a fight.

use taut_scene::{AxisId, BodyKind, Vec3};

use super::{fights, settle};
use crate::anatomy::{Constraint, ordered};
use crate::case::Case;
use crate::lab::Lab;
use crate::suspect::Suspect;
use crate::words::{degrees, length, others, percent};
use crate::{Cause, Limits, joints};

/// Bodies touch if they are within this share of the width of one.
const TOUCHING: f64 = 0.02;
/// The angle, in rad, that counts as much as a gap of a joint's whole span: two degrees by default.
const ANGLE: f64 = 3.5;
/// What is left after settling is a fight from this share of its limit, since a fight spreads its error about.
const LEFT_OVER: f64 = 0.2;

#[derive(Clone, Copy)]
pub(super) struct Overlap {
    /// The first moves out along `normal`.
    pub bodies: [usize; 2],
    pub normal: Vec3,
    /// In m, and as a share of the smaller body's width.
    pub depth: f64,
    pub share: f64,
}

#[derive(Clone, Copy)]
pub(super) struct Violation {
    pub joint: usize,
    pub mover: usize,
    /// In m and rad.
    gap: f64,
    angle: f64,
    share: f64,
}

impl Overlap {
    pub fn describe(&self, case: &Case) -> String {
        let [a, b] = self.bodies.map(|body| case.name(body));
        let depth = length(self.depth);
        let share = percent(self.share);
        format!("`{a}` starts {depth} inside `{b}`, which is {share} of the smaller one's width")
    }
}

impl Violation {
    fn of(case: &Case, constraint: &Constraint) -> Self {
        let scene = &case.scene;
        let joint = &case.scene.joints[constraint.joint];
        let offset = joint.offset(scene.pose_of(joint.parent), scene.bodies[joint.child].pose);
        let mut gap = joints::gap(joint, offset.position);
        let mut angle = joint.kind.rotation_error(offset.rotation);
        let positions = joint.positions(offset);
        for (axis, &turns) in joint.kind.turning_axes().iter().enumerate() {
            let followed = scene.couplings.iter().filter(|c| c.follower == AxisId { joint: constraint.joint, axis });
            let slips = followed.filter_map(|coupling| {
                let terms = coupling.terms().map(|(id, coefficient)| Some(coefficient * scene.joint_position(id)?));
                Some((terms.sum::<Option<f64>>()? - coupling.offset).abs() - coupling.play)
            });
            let slip = slips.fold(0.0, f64::max);
            if turns {
                angle = angle.max(slip).max(joints::beyond(&joint.axes[axis], positions[axis]));
            } else {
                gap = gap.max(slip);
            }
        }
        Self {
            joint: constraint.joint,
            mover: constraint.mover,
            gap,
            angle,
            share: (gap / constraint.span).max(angle / ANGLE),
        }
    }

    pub fn describe(&self, case: &Case) -> String {
        let error = if self.angle / ANGLE < self.share { length(self.gap) } else { degrees(self.angle) };
        format!("joint `{}` starts {error} from anywhere that it allows", case.scene.joints[self.joint].name)
    }
}

/// How a scene lies at its start. The lists have the worst first.
pub(super) struct Survey {
    overlaps: Vec<Overlap>,
    violations: Vec<Violation>,
    pub touching: Vec<[usize; 2]>,
}

impl Survey {
    /// Finds what passes this share of its limit.
    pub fn new(case: &Case, limits: Limits, tolerance: f64) -> Self {
        let scene = &case.scene;
        let anatomy = &case.anatomy;
        let mut overlaps = Vec::new();
        let mut touching = Vec::new();
        for (body, part) in
            anatomy.parts.iter().enumerate().filter(|(body, _)| scene.bodies[*body].kind == BodyKind::Dynamic)
        {
            for near in case.origin.near_body(body, scene.bodies[body].pose, TOUCHING * part.width) {
                // A body that is welded in place matters only against the fixtures.
                let counts = part.is_dynamic() || scene.bodies[near.body].kind == BodyKind::Fixed;
                if counts && anatomy.may_touch(scene, body, near.body) {
                    let bodies = [body, near.body];
                    let depth = -near.distance;
                    let share = depth / anatomy.parts[anatomy.smaller(body, near.body)].width;
                    touching.push(ordered(bodies));
                    overlaps.push(Overlap { bodies, normal: near.normal, depth, share });
                }
            }
        }
        overlaps.retain(|overlap| overlap.share > tolerance * limits.penetration);
        overlaps.sort_by(|a, b| ordered(a.bodies).cmp(&ordered(b.bodies)).then(b.share.total_cmp(&a.share)));
        overlaps.dedup_by_key(|overlap| ordered(overlap.bodies));
        overlaps.sort_by(|a, b| b.share.total_cmp(&a.share));
        let mut violations: Vec<_> =
            anatomy.constraints.iter().map(|constraint| Violation::of(case, constraint)).collect();
        violations.retain(|violation| violation.share > tolerance * limits.stretch);
        violations.sort_by(|a, b| b.share.total_cmp(&a.share));
        Self { overlaps, violations, touching }
    }

    /// Moves out what is still wrong after settling, and whatever is welded in place.
    fn take_fights(&mut self, case: &Case, settled: Option<&Self>) -> (Vec<Overlap>, Vec<Violation>) {
        let parts = &case.anatomy.parts;
        let mut jointed = vec![false; parts.len()];
        let mut stuck = vec![false; parts.len()];
        case.anatomy.constraints.iter().for_each(|constraint| jointed[parts[constraint.mover].linkage] = true);
        for left in settled.into_iter() {
            let bodies = left.overlaps.iter().flat_map(|overlap| overlap.bodies);
            for linkage in bodies.chain(left.violations.iter().map(|left| left.mover)).map(|body| parts[body].linkage) {
                stuck[linkage] = jointed[linkage];
            }
        }
        let is_stuck = |body: usize| stuck[parts[body].linkage];
        let fights =
            |overlap: &mut Overlap| !parts[overlap.bodies[0]].is_dynamic() || overlap.bodies.into_iter().any(is_stuck);
        let overlaps = self.overlaps.extract_if(.., fights).collect();
        (overlaps, self.violations.extract_if(.., |violation| is_stuck(violation.mover)).collect())
    }
}

/// The faults that pass this share of their limits, and the work that it took to tell them apart.
pub(crate) fn suspects(case: &Case, lab: &Lab, tolerance: f64) -> (Vec<Suspect>, f64) {
    let mut survey = Survey::new(case, lab.limits, tolerance);
    if survey.overlaps.is_empty() && survey.violations.is_empty() {
        return (Vec::new(), 0.0);
    }
    let mut settled = settle::settle(case, lab);
    let left = settled.change.as_ref().filter(|_| settled.stalled).and_then(|change| case.edited([change]));
    let left = settled.stalled.then(|| Survey::new(left.as_ref().unwrap_or(case), lab.limits, LEFT_OVER));
    let (contacts, joints) = survey.take_fights(case, left.as_ref());
    let mut found: Vec<_> =
        [fights::with_contacts(case, &contacts), fights::among_joints(case, &joints)].into_iter().flatten().collect();
    let mut work = settled.work;
    let is_more = !(survey.overlaps.is_empty() && survey.violations.is_empty());
    if is_more && !found.is_empty() {
        let calmed = case.edited(found.iter().filter_map(|suspect| suspect.change.as_ref()));
        settled = settle::settle(calmed.as_ref().unwrap_or(case), lab);
        work += settled.work;
    }
    if let Some(worst) = survey.overlaps.first() {
        let what = worst.describe(case);
        let more = others(survey.overlaps.len());
        let message = format!("{what}{more}. Pushing them apart adds energy; start them apart");
        let bodies: Vec<usize> = survey.overlaps.iter().flat_map(|overlap| overlap.bodies).collect();
        found.push(
            Suspect::new(case, Cause::InitialOverlap, &bodies, &[], message).fault().cured_by(settled.change.take()),
        );
    }
    if let Some(worst) = survey.violations.first() {
        let what = worst.describe(case);
        let more = others(survey.violations.len());
        let message = format!("{what}{more}. It will jerk its bodies there; start them where it allows");
        let joints: Vec<usize> = survey.violations.iter().map(|violation| violation.joint).collect();
        found.push(Suspect::new(case, Cause::ViolatedJoint, &[], &joints, message).fault().cured_by(settled.change));
    }
    (found, work)
}
