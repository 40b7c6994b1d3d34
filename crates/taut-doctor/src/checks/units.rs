//! Numbers that seem not to be in metres, kilograms, seconds and radians.

use std::f64::consts::TAU;

use taut_scene::Axis;

use crate::Cause;
use crate::case::Case;
use crate::suspect::{Change, Suspect};
use crate::words::{length, list, number, others};

const EARTH: f64 = 9.81;
/// Units of length, and how many make a metre.
const LENGTHS: [(&str, f64); 4] =
    [("feet", 3.2808), ("inches", 39.37), ("centimetres", 100.0), ("millimetres", 1000.0)];
/// Few scenes have a median body outside these lengths, in m, or these densities, in kg/m³.
const LIKELY_LENGTH: std::ops::Range<f64> = 5e-4..100.0;
const LIKELY_DENSITY: std::ops::Range<f64> = 0.01..1e6;
/// No step is this long, in s.
const LONG_STEP: f64 = 0.5;

fn median(values: impl Iterator<Item = (f64, usize)>) -> Option<(f64, usize)> {
    let mut values: Vec<_> = values.collect();
    values.sort_by(|a, b| a.0.total_cmp(&b.0));
    values.get(values.len().checked_sub(1)? / 2).copied()
}

/// Earth's gravity in another unit, among bodies that are too small to be in that unit too.
fn gravity(case: &Case, typical_length: f64) -> Option<Suspect> {
    let gravity = case.scene.gravity.length();
    let (unit, factor) = LENGTHS.into_iter().find(|(_, factor)| (gravity / factor / EARTH - 1.0).abs() < 0.025)?;
    let message = format!(
        "gravity is {}, which is Earth's in {unit}, but the bodies seem to be in metres. Give it in m/s²",
        number(gravity)
    );
    let description = format!("make gravity {} m/s²", number(gravity / factor));
    let change = Change::new(Vec::new(), description, move |scene| scene.gravity = scene.gravity / factor);
    (typical_length < 0.05 * factor.max(EARTH))
        .then(|| Suspect::new(case, Cause::Units, &[], &[], message).cured_by(change))
}

/// Round numbers that are more than two turns, and at most one if read as degrees.
fn is_in_degrees(axis: &Axis) -> bool {
    let widest = axis.lower.abs().max(axis.upper.abs());
    (2.0 * TAU..=360.0).contains(&widest) && [axis.lower, axis.upper].iter().all(|limit| limit % 5.0 == 0.0)
}

fn degrees(case: &Case) -> Option<Suspect> {
    let mut axes = Vec::new();
    for (constraint, joint) in
        case.anatomy.constraints.iter().map(|constraint| (constraint, &case.scene.joints[constraint.joint]))
    {
        let is_suspect = |&axis: &usize| joint.kind.turning_axes()[axis] && is_in_degrees(&joint.axes[axis]);
        axes.extend((0..joint.axes.len()).filter(is_suspect).map(|axis| (constraint.joint, axis)));
    }
    let &(first, axis) = axes.first()?;
    let more = others(axes.len());
    let name = &case.scene.joints[first].name;
    let Axis { lower, upper, .. } = case.scene.joints[first].axes[axis];
    let message = format!("joint `{name}` may turn from {lower} to {upper} radians{more}, which look like degrees");
    let joints: Vec<usize> = axes.iter().map(|axis| axis.0).collect();
    let names = case.joint_names(&joints);
    let description = format!("read the limits of {} as degrees", list(&names));
    let change = Change::new(names, description, move |scene| {
        for &(joint, axis) in &axes {
            let axis = &mut scene.joints[joint].axes[axis];
            axis.lower = axis.lower.to_radians();
            axis.upper = axis.upper.to_radians();
        }
    });
    Some(Suspect::new(case, Cause::Units, &[], &joints, message).cured_by(change))
}

pub(super) fn suspects(case: &Case) -> Vec<Suspect> {
    let Some((typical, body)) = median(case.anatomy.wholes().map(|(body, part)| (part.length, body))) else {
        return Vec::new();
    };
    let mut found: Vec<Suspect> = gravity(case, typical).into_iter().chain(degrees(case)).collect();
    let mut warn = |bodies: &[usize], message| found.push(Suspect::new(case, Cause::Units, bodies, &[], message));
    if !LIKELY_LENGTH.contains(&typical) && case.scene.gravity.length() < 2.0 * EARTH {
        let name = case.name(body);
        let typical = length(typical);
        warn(&[body], format!("a typical body, `{name}`, is {typical} long. Lengths must be in metres"));
    } else {
        // A body is between a rod and a slab in bulk, so this is right to within the ratio of its sides.
        let shaped =
            case.anatomy.wholes().filter(|(_, part)| !part.interior_points.is_empty() && part.whole.mass > 0.0);
        let densities = shaped.map(|(body, part)| (part.mass / (part.width * part.length).powf(1.5), body));
        if let Some((density, body)) = median(densities).filter(|typical| !LIKELY_DENSITY.contains(&typical.0)) {
            let name = case.name(body);
            let density = number(density);
            warn(
                &[body],
                format!(
                    "a typical body, `{name}`, has about {density} kg/m³. Give masses in kilograms and lengths in metres"
                ),
            );
        }
    }
    if case.tuning.dt >= LONG_STEP {
        warn(&[], format!("the time step is {} s. It must be in seconds, not milliseconds or hertz", case.tuning.dt));
    }
    found
}
