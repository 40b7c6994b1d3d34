//! How far a joint is from what it demands, and what its axes have to move.

use taut_scene::{Axis, Joint, JointKind, Pose, Softness, Stiffness, Vec3};

use crate::anatomy::Anatomy;

pub(crate) fn beyond(axis: &Axis, position: f64) -> f64 {
    (axis.lower - position).max(position - axis.upper).max(0.0)
}

/// The part of an offset between the anchors that lies along the slides that a kind of joint locks.
pub(crate) fn locked_part(kind: JointKind, offset: Vec3) -> Vec3 {
    match kind {
        JointKind::Weld | JointKind::Hinge | JointKind::Ball | JointKind::Universal | JointKind::Cone { .. } => offset,
        JointKind::Slider | JointKind::Cylindrical | JointKind::PointOnLine | JointKind::Screw { .. } => {
            Vec3 { z: 0.0, ..offset }
        }
        JointKind::Planar => Vec3::Z * offset.z,
        JointKind::General | JointKind::Distance => Vec3::ZERO,
    }
}

/// The distance, in m, from the child's anchor at this offset to the nearest place that the joint allows.
pub(crate) fn gap(joint: &Joint, offset: Vec3) -> f64 {
    let over = |axis: usize, position| beyond(&joint.axes[axis], position);
    let past_limits = match joint.kind {
        JointKind::Slider | JointKind::Cylindrical | JointKind::PointOnLine => Vec3::Z * over(0, offset.z),
        JointKind::Planar => Vec3::new(over(0, offset.x), over(1, offset.y), 0.0),
        JointKind::General => Vec3::new(over(0, offset.x), over(1, offset.y), over(2, offset.z)),
        JointKind::Distance => return over(0, offset.length()),
        JointKind::Weld
        | JointKind::Hinge
        | JointKind::Ball
        | JointKind::Universal
        | JointKind::Cone { .. }
        | JointKind::Screw { .. } => Vec3::ZERO,
    };
    (locked_part(joint.kind, offset) + past_limits).length()
}

/// The angle, in rad, by which the joint is turned about an axis that it locks.
pub(crate) fn tilt(joint: &Joint, offset: Pose) -> f64 {
    let from_z = |axis: Vec3| offset.rotation.rotate(axis).z.clamp(-1.0, 1.0).acos();
    match joint.kind {
        JointKind::Weld | JointKind::Slider => offset.rotation.to_rotation_vector().length(),
        JointKind::Hinge | JointKind::Cylindrical | JointKind::Planar | JointKind::Screw { .. } => from_z(Vec3::Z),
        JointKind::Universal => (from_z(Vec3::X) - std::f64::consts::FRAC_PI_2).abs(),
        JointKind::Cone { swing } => (from_z(Vec3::Z) - swing).max(0.0),
        JointKind::Ball | JointKind::PointOnLine | JointKind::Distance | JointKind::General => 0.0,
    }
}

/// The direction of an axis in the joint's frames.
fn direction(kind: JointKind, axis: usize) -> Vec3 {
    match (kind, axis) {
        (JointKind::Ball | JointKind::General, _) | (JointKind::Planar, 0 | 1) => [Vec3::X, Vec3::Y, Vec3::Z][axis % 3],
        (JointKind::Universal, 1) => Vec3::X,
        (
            JointKind::Weld
            | JointKind::Hinge
            | JointKind::Slider
            | JointKind::Universal
            | JointKind::Cylindrical
            | JointKind::Planar
            | JointKind::PointOnLine
            | JointKind::Distance
            | JointKind::Cone { .. }
            | JointKind::Screw { .. },
            _,
        ) => Vec3::Z,
    }
}

/// What the joint's own two bodies oppose to a push along an axis, in kg or kg·m²: 1 / m = 1 / m₁ + 1 / m₂.
pub(crate) fn axis_mass(anatomy: &Anatomy, joint: &Joint, axis: usize) -> f64 {
    let side = |body: Option<usize>, frame: Pose| {
        let Some(part) = body.map(|body| &anatomy.parts[body]).filter(|part| part.is_dynamic()) else { return 0.0 };
        let along = frame.rotation.rotate(direction(joint.kind, axis));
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
