//! Speculative margins that are wide enough for ghost hits.

use taut_scene::{BodyKind, Ccd};

use crate::Cause;
use crate::case::Case;
use crate::suspect::{Change, Suspect};
use crate::words::{length, list, others};

/// Unswept bodies that start with a margin wider than themselves.
pub(crate) fn too_wide(case: &Case) -> Option<Suspect> {
    let margin = |body: usize| {
        let given = &case.scene.bodies[body];
        let travel = given.linear_velocity.length() * case.tuning.dt;
        travel.min(given.max_margin.unwrap_or(f64::INFINITY)).max(given.min_margin.unwrap_or(0.0))
    };
    let is_wide =
        |&body: &usize| case.scene.bodies[body].ccd != Ccd::Continuous && margin(body) > case.anatomy.parts[body].width;
    let mut bodies: Vec<usize> = case.anatomy.wholes().map(|whole| whole.0).filter(is_wide).collect();
    bodies.sort_by(|&a, &b| margin(b).total_cmp(&margin(a)));
    let &worst = bodies.first()?;
    let more = others(bodies.len());
    let name = case.name(worst);
    let margin = length(margin(worst));
    let width = length(case.anatomy.parts[worst].width);
    let message = format!(
        "`{name}` is {width} wide and is not swept, yet its margin is {margin}{more}, so a near miss can deflect it. Sweep it"
    );
    Some(Suspect::new(case, Cause::GhostContact, &bodies, &[], message).cured_by(sweep(case, &bodies)))
}

/// Has those of these bodies swept that are not.
pub(crate) fn sweep(case: &Case, bodies: &[usize]) -> Option<Change> {
    let parts = &case.anatomy.parts;
    let scene = &case.scene;
    let is_unswept = |&body: &usize| parts[body].kind != BodyKind::Fixed && scene.bodies[body].ccd != Ccd::Continuous;
    let is_meant = |&body: &usize| bodies.iter().any(|&other| parts[other].root == parts[body].root);
    let bodies: Vec<usize> = (0..parts.len()).filter(is_unswept).filter(is_meant).collect();
    let names = Some(case.body_names(&bodies)).filter(|names| !names.is_empty())?;
    let description = format!("set ccd = \"continuous\" on {}", list(&names));
    let change = Change::new(names, description, move |scene| {
        bodies.iter().for_each(|&body| scene.bodies[body].ccd = Ccd::Continuous)
    });
    Some(change.faithful())
}
