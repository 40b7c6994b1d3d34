//! Inertias that no body could have, or that do not fit the body's shape.

use taut_scene::{Inertial, Mat3, Scene};

use crate::Cause;
use crate::case::Case;
use crate::suspect::{Change, Suspect};
use crate::words::{list, number, others};

/// An inertia does not fit if it is this many times its solid shape's, or that share: a tenfold error in length.
const MISMATCH: f64 = 100.0;
/// Files round their numbers, so the two lesser moments may fall this much short of the greatest.
const ROUNDING: f64 = 0.01;
/// A link matters if it has this share of the mass of all that it is welded to.
const WEIGHTY: f64 = 0.1;

/// The principal moments in rising order, by the trigonometric solution of the characteristic cubic.
fn moments(tensor: Mat3) -> [f64; 3] {
    let mean = tensor.trace() / 3.0;
    let rest = tensor + Mat3::diagonal([-mean; 3]);
    let spread = (rest.0.as_flattened().iter().map(|entry| entry * entry).sum::<f64>() / 6.0).sqrt();
    if spread == 0.0 {
        return [mean; 3];
    }
    let angle = ((rest * spread.recip()).determinant() / 2.0).clamp(-1.0, 1.0).acos() / 3.0;
    [1.0, 2.0, 0.0].map(|third| mean + 2.0 * spread * (angle + third * std::f64::consts::TAU / 3.0).cos())
}

/// What each body whose mass is given outright would have as a uniform solid.
fn uniform_solids(case: &Case) -> Vec<Inertial> {
    let mut scene: Scene = (*case.scene).clone();
    for (body, part) in scene.bodies.iter_mut().zip(&case.anatomy.parts) {
        if body.inertial.take().is_none() || !part.is_dynamic() {
            body.colliders.clear();
        }
        body.colliders.iter_mut().for_each(|collider| collider.density = 1.0);
    }
    scene.mass_properties()
}

#[derive(Clone, Copy, PartialEq)]
enum Flaw {
    TooSmall,
    Impossible,
    TooLarge,
}

struct Entry {
    body: usize,
    flaw: Flaw,
    /// The factor by which it is wrong.
    factor: f64,
    better: Mat3,
}

fn judge(case: &Case, body: usize, solid: Inertial) -> Option<Entry> {
    let part = &case.anatomy.parts[body];
    let given = case.scene.bodies[body].inertial.filter(|given| given.mass > WEIGHTY * part.whole.mass)?;
    let fitting = (solid.mass > 0.0).then(|| solid.inertia * (given.mass / solid.mass));
    let [least, middle, most] = moments(given.inertia);
    let whole = moments(part.whole.inertia);
    let entry = |flaw, factor, better| Some(Entry { body, flaw, factor, better });
    if let Some(fitting) = fitting {
        let expected = moments(fitting);
        let short = (expected[0] / whole[0].max(0.0)).max(expected[2] / whole[2].max(0.0));
        if short > MISMATCH {
            return entry(Flaw::TooSmall, short, fitting);
        }
    }
    if whole[0] + whole[1] < (1.0 - ROUNDING) * whole[2] && least + middle < (1.0 - ROUNDING) * most {
        return entry(
            Flaw::Impossible,
            most / (least + middle),
            given.inertia + Mat3::diagonal([most - middle - least; 3]),
        );
    }
    let fitting = fitting.filter(|fitting| given.inertia.trace() > MISMATCH * fitting.trace())?;
    entry(Flaw::TooLarge, given.inertia.trace() / fitting.trace(), fitting)
}

fn suspect(case: &Case, entries: &[&Entry]) -> Option<Suspect> {
    let worst = entries.first()?;
    let more = others(entries.len());
    let name = case.name(worst.body);
    let factor = number(worst.factor);
    let [a, b, c] = moments(case.anatomy.parts[worst.body].own.inertia).map(number);
    let (what, cure) = match worst.flaw {
        Flaw::TooSmall if worst.factor.is_infinite() => ("which are not all above zero".to_owned(), "the shape's"),
        Flaw::TooSmall => {
            (format!("{factor} times less than its shape has"), "the shape's, or a touch may set it spinning")
        }
        Flaw::Impossible => {
            ("of which one passes the sum of the others, as no real body's does".to_owned(), "a real one")
        }
        Flaw::TooLarge => {
            (format!("{factor} times what its shape has"), "the shape's, unless it is meant to turn slowly")
        }
    };
    let message = format!("`{name}` has moments of inertia of {a}, {b} and {c} kg·m², {what}{more}. Use {cure}");
    let tensors: Vec<(usize, Mat3)> = entries.iter().map(|entry| (entry.body, entry.better)).collect();
    let bodies: Vec<usize> = tensors.iter().map(|tensor| tensor.0).collect();
    let names = case.body_names(&bodies);
    let [a, b, c] = moments(worst.better).map(number);
    let kind =
        if worst.flaw == Flaw::Impossible { "the least possible inertia" } else { "the inertia of a uniform solid" };
    let whose = if names.len() > 1 { format!(" for `{name}`") } else { String::new() };
    let description = format!("give {} {kind}: {a}, {b} and {c} kg·m²{whose}", list(&names));
    let change = Change::new(names, description, move |scene| {
        for &(body, tensor) in &tensors {
            scene.bodies[body].inertial.iter_mut().for_each(|inertial| inertial.inertia = tensor);
        }
    });
    let suspect = Suspect::new(case, Cause::BadInertia, &bodies, &[], message).cured_by(change);
    Some(if worst.flaw == Flaw::TooLarge { suspect } else { suspect.fault() })
}

fn massless(case: &Case) -> Option<Suspect> {
    let bodies: Vec<usize> =
        case.anatomy.wholes().filter(|(_, part)| part.whole.mass <= 0.0).map(|whole| whole.0).collect();
    let mass = number(case.anatomy.parts[*bodies.first()?].mass);
    let names = list(&case.body_names(&bodies));
    let message = format!("no mass is given for {names}, which can move, so {mass} kg stands in. Give the real mass");
    Some(Suspect::new(case, Cause::BadInertia, &bodies, &[], message))
}

pub(super) fn suspects(case: &Case) -> Vec<Suspect> {
    let solids = uniform_solids(case);
    let mut entries: Vec<Entry> =
        case.anatomy.movers().filter_map(|(body, _)| judge(case, body, solids[body])).collect();
    entries.sort_by(|a, b| b.factor.total_cmp(&a.factor));
    let of_kind = |flaw| suspect(case, &entries.iter().filter(|entry| entry.flaw == flaw).collect::<Vec<_>>());
    [Flaw::TooSmall, Flaw::Impossible, Flaw::TooLarge].into_iter().filter_map(of_kind).chain(massless(case)).collect()
}

#[cfg(test)]
mod tests {
    use taut_scene::Quat;

    use super::*;

    #[test]
    fn principal_moments_do_not_depend_on_the_axes() {
        let turned = Mat3::diagonal([5.0, 1e-3, 2.0]).rotated(Quat::from_rpy(0.3, -1.1, 2.0));
        for (found, expected) in moments(turned).into_iter().zip([1e-3, 2.0, 5.0]) {
            assert!((found - expected).abs() < 1e-12, "{found} is not {expected}");
        }
    }
}
