//! How far a joint is from what it demands, and what its axes have to move.

use taut_scene::{Axis, Joint, Pose, Softness, Stiffness, Vec3};

use crate::anatomy::Anatomy;

pub(crate) fn beyond(axis: &Axis, position: f64) -> f64 {
    (axis.lower - position).max(position - axis.upper).max(0.0)
}

/// The distance, in m, from the child's anchor at this offset to the nearest place that the joint allows.
pub(crate) fn gap(joint: &Joint, offset: Vec3) -> f64 {
    joint.kind.translation_error(offset, |axis, position| beyond(&joint.axes[axis], position))
}

/// The effective mass of the joint's own two bodies along an axis, in kg or kg·m²: 1 / m = 1 / m₁ + 1 / m₂.
pub(crate) fn axis_mass(anatomy: &Anatomy, joint: &Joint, axis: usize) -> f64 {
    let side = |body: Option<usize>, frame: Pose| {
        let Some(part) = body.map(|body| &anatomy.parts[body]).filter(|part| part.is_dynamic()) else { return 0.0 };
        let along = frame.rotation.rotate(joint.kind.dofs()[axis].direction());
        let turning = along.dot(part.whole.inertia_about(frame.position) * along);
        // A link with no mass only passes the push on, to bodies that are not known here.
        let mass = if joint.kind.turning_axes()[axis] { turning } else { part.whole.mass };
        if mass > 0.0 { mass.recip() } else { 0.0 }
    };
    (side(joint.parent, joint.parent_frame) + side(Some(joint.child), joint.child_frame)).recip()
}

/// A spring's natural frequency on a mass, in Hz: √(k / m) / 2π.
pub(crate) fn frequency(stiffness: Stiffness, mass: f64) -> f64 {
    match stiffness {
        Stiffness::Tuned(Softness { frequency, .. }) => frequency,
        Stiffness::Physical { stiffness, .. } => (stiffness / mass).sqrt() / std::f64::consts::TAU,
    }
}

/// The energy of a spring on a mass, in J, at this distance from rest.
pub(crate) fn stored_energy(stiffness: Stiffness, mass: f64, strain: f64) -> f64 {
    let stiffness = match stiffness {
        Stiffness::Tuned(tuned) => mass * (std::f64::consts::TAU * tuned.frequency).powi(2),
        Stiffness::Physical { stiffness, .. } => stiffness,
    };
    if strain == 0.0 { 0.0 } else { 0.5 * stiffness * strain * strain }
}
