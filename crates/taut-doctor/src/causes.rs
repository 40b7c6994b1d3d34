//! From a symptom and the experiments to a cause.

use taut_scene::Target;

use crate::case::Case;
use crate::checks::{loads, margins, springs, start};
use crate::experiments::Effects;
use crate::lab::{Lab, Trial};
use crate::suspect::{Change, Suspect};
use crate::watch::Reading;
use crate::words::{length, list, number};
use crate::{Cause, Effect, Precision, SymptomKind};

/// A symptom may come from a slight fault at the start if it begins within this time, in s,
const EARLY: f64 = 1.0;
/// and the fault is at least this share of its limit.
const SLIGHT: f64 = 0.04;
/// From this rate, in Hz, what a substep adds to a velocity can be lost in single precision.
const ROUNDING_RATE: f64 = 2000.0;
/// A motor is capped at this many times the weight of its linkage, and is suspect with ten times that.
const MOTOR_WEIGHTS: f64 = 5.0;

/// The things in the scene that could cause a symptom, likeliest first, each with an edit that would tell. Also the work
/// that it took to find them.
pub(crate) fn suspects(lab: &Lab, case: &Case, symptom: &Reading, warnings: &[Suspect]) -> (Vec<Suspect>, f64) {
    let around = [&symptom.group[..], &symptom.bodies[..]].concat();
    let warned = |cause: Cause, bodies| {
        warnings.iter().filter(move |warning| warning.finding.cause == cause && warning.concerns(bodies)).cloned()
    };
    let mut found = Vec::new();
    let mut work = 0.0;
    found.extend(warned(Cause::Units, &around));
    match symptom.kind {
        SymptomKind::GhostHit => found.push(ghost(case, symptom)),
        SymptomKind::Tunnelling | SymptomKind::Penetration => found.push(too_fast(case, symptom)),
        _ => {}
    }
    found.extend(warned(Cause::TooStiff, &around));
    found.extend([springs::demanding(case, &around), springs::too_soft(case, &around)].into_iter().flatten());
    if symptom.time < EARLY && symptom.kind == SymptomKind::Energy {
        let slight;
        (slight, work) = start::suspects(case, lab, SLIGHT);
        found.extend(slight.into_iter().filter(|suspect| suspect.concerns(&around)));
    }
    found.extend(rounding(case, symptom));
    found.extend(overpowering_motors(case, symptom));
    if symptom.joint.is_none() && loads::at(case, symptom).is_none() {
        found.extend(warned(Cause::ComplexHull, &symptom.bodies));
    }
    found.retain(|suspect| suspect.change.is_some());
    (found, work)
}

fn ghost(case: &Case, symptom: &Reading) -> Suspect {
    let [body, other] = [0, 1].map(|side| case.name(symptom.bodies[side]));
    let message = format!(
        "`{body}` was deflected by `{other}`, which it would have missed. It is not swept, so its margin acts as an \
         endless plane; sweep it"
    );
    Suspect::new(case, Cause::GhostContact, &symptom.bodies, &[], message)
        .cured_by(margins::sweep(case, &symptom.bodies))
}

fn too_fast(case: &Case, symptom: &Reading) -> Suspect {
    let body = symptom.bodies[0];
    let sweep = margins::sweep(case, &symptom.bodies);
    let name = case.name(body);
    let width = length(case.anatomy.parts[body].width);
    let rate = number(case.tuning.dt.recip());
    let advice =
        if sweep.is_some() { "Sweep it, or take shorter steps" } else { "Take shorter steps; substeps do not help" };
    let message = format!(
        "`{name}` is {width} wide, and its contacts change faster than collision detection at {rate} Hz can follow. {advice}"
    );
    Suspect::new(case, Cause::CollisionRate, &symptom.bodies, &[], message).cured_by(sweep)
}

fn rounding(case: &Case, symptom: &Reading) -> Option<Suspect> {
    let rate = case.tuning.substep_rate();
    let is_likely = case.tuning.precision == Precision::F32 && rate >= ROUNDING_RATE;
    let message =
        format!("at {} substeps a second, rounding in single precision adds up. Use double precision", number(rate));
    let suspect =
        Suspect::new(case, Cause::Rounding, &symptom.bodies, &[], message).cured_by(Change::double_precision());
    (is_likely && matches!(symptom.kind, SymptomKind::Energy | SymptomKind::Jitter)).then_some(suspect)
}

/// Motors that would go on whatever stood in their way.
fn overpowering_motors(case: &Case, symptom: &Reading) -> Option<Suspect> {
    let mass: f64 = case
        .anatomy
        .wholes()
        .filter(|whole| symptom.group.binary_search(&whole.0).is_ok())
        .map(|whole| whole.1.mass)
        .sum();
    let mut caps = Vec::new();
    for constraint in
        case.anatomy.constraints.iter().filter(|constraint| symptom.group.binary_search(&constraint.mover).is_ok())
    {
        let joint = &case.scene.joints[constraint.joint];
        for (index, (axis, &turns)) in joint.axes.iter().zip(joint.kind.turning_axes()).enumerate() {
            let cap = MOTOR_WEIGHTS
                * mass
                * case.scene.gravity.length().max(9.81)
                * if turns { constraint.span } else { 1.0 };
            let forces_motion = match axis.target {
                Some(Target::Position(_) | Target::Velocity(_)) => true,
                Some(Target::Force(_)) | None => false,
            };
            if forces_motion && axis.max_force > 10.0 * cap {
                caps.push((constraint.joint, index, cap, if turns { "N·m" } else { "N" }));
            }
        }
    }
    let &(_, _, cap, unit) = caps.first()?;
    let joints: Vec<usize> = caps.iter().map(|cap| cap.0).collect();
    let names = case.joint_names(&joints);
    let message = format!(
        "the motor of {} drives against a contact or a joint, with next to no cap on its force. Cap it",
        list(&names)
    );
    let description = format!("set max_force on {}: {} {unit} for `{}`", list(&names), number(cap), names[0]);
    let change = Change::new(names, description, move |scene| {
        caps.iter().for_each(|&(joint, axis, cap, _)| scene.joints[joint].axes[axis].max_force = cap);
    });
    Some(Suspect::new(case, Cause::FightingConstraints, &symptom.bodies, &joints, message).cured_by(change))
}

/// The cause of a symptom that no edit of a suspect removed.
pub(crate) fn explain(sick: &Trial, symptom: &Reading, effects: &Effects, warnings: &[Suspect]) -> Suspect {
    let case = &sick.case;
    let solving = effects.of_solving();
    let helped = solving.max(effects.rate) > Effect::None;
    let warned =
        |cause| warnings.iter().find(|warning| warning.finding.cause == cause && warning.concerns(&symptom.group));
    let here = |cause, message| Suspect::new(case, cause, &symptom.bodies, symptom.joint.as_slice(), message);
    let name = case.name(symptom.bodies[0]);
    let load_path = loads::at(case, symptom);
    let is_of_contacts = symptom.has_touched
        && matches!(symptom.kind, SymptomKind::Penetration | SymptomKind::Energy | SymptomKind::Restless);
    if symptom.kind == SymptomKind::GhostHit {
        return ghost(case, symptom);
    }
    if let Some(warning) = warned(Cause::Units).or_else(|| warned(Cause::TooStiff).filter(|_| helped)) {
        return warning.clone();
    }
    // A higher step rate is more substeps and more collision detection. If the first alone does nothing, it was the second.
    let beats_solving = effects.substeps.max(effects.iterations) == Effect::None && effects.rate > effects.direct;
    if (solving == Effect::None || beats_solving)
        && (symptom.kind == SymptomKind::Tunnelling || (helped && is_of_contacts))
    {
        return too_fast(case, symptom);
    }
    let with_budget = |mut suspect: Suspect| {
        let budget = sick.chart.log.readings.get(&SymptomKind::Budget);
        let coincides = |budget: &Reading| budget.time <= symptom.seen && budget.last >= symptom.time;
        if budget.is_some_and(|budget| coincides(budget) && symptom.group.contains(&budget.bodies[0])) {
            suspect.finding.message += ". The direct solver ran out of its work budget here";
        }
        suspect
    };
    // A mild ratio that more iterations deal with is no more than slow convergence.
    if let Some(load_path) =
        load_path.filter(|load_path| load_path.ratio >= loads::RISKY || effects.iterations < Effect::Removes)
    {
        return with_budget(load_path.suspect(case));
    }
    if helped {
        let count = symptom.group.len();
        let more = if effects.iterations == Effect::Removes { "iterations" } else { "substeps" };
        let around = if count > 1 { format!("the {count} bodies around ") } else { String::new() };
        let what = format!("the solver does not converge on {around}`{name}`");
        let message = format!("{what}: the loads are too great, or change too fast. It needs more {more}");
        return with_budget(here(Cause::SlowConvergence, message));
    }
    let what = "neither a higher step rate nor the direct solver helps, so the scene is at fault";
    here(Cause::Unexplained, format!("{what}. Look for something that crushes `{name}`, or pulls it two ways"))
}
