//! Joints that turn where they may not: past a limit, or about a locked axis.

use taut_scene::{AxisId, BodyState, Engine, JointKind, Pose};

use super::Sighting;
use crate::case::Case;
use crate::joints;

/// The worst angle past a limit and the worst bend, in rad. A joint that was asked to be soft may give way.
pub(super) fn look(case: &Case, engine: &dyn Engine, states: &[BodyState]) -> [Option<Sighting>; 2] {
    let mut worst: [Option<Sighting>; 2] = [None, None];
    for constraint in case.anatomy.constraints.iter().filter(|constraint| engine.is_joint_active(constraint.joint)) {
        let joint = &case.scene.joints[constraint.joint];
        if joint.softness.or(case.scene.settings.joint_softness).is_some() {
            continue;
        }
        let child = states[joint.child].pose;
        let offset = joint.offset(joint.parent.map_or(Pose::IDENTITY, |parent| states[parent].pose), child);
        let turning = (0..joint.axes.len()).filter(|&axis| joint.kind.turning_axes()[axis]);
        // The engine's position counts whole turns.
        let excesses = turning.filter_map(|axis| {
            let state = engine.joint_state(AxisId { joint: constraint.joint, axis })?;
            Some(joints::beyond(&joint.axes[axis], state.position))
        });
        let excess = excesses.fold(0.0, f64::max);
        let error = joint.kind.rotation_error(offset.rotation);
        let is_cone = matches!(joint.kind, JointKind::Cone { .. });
        let angles = if is_cone { [excess.max(error), 0.0] } else { [excess, error] };
        for (worst, value) in worst.iter_mut().zip(angles) {
            if value > worst.as_ref().map_or(0.0, |worst| worst.value) {
                let position = child.transform_point(joint.child_frame.position);
                let seen = Sighting::at(value, vec![constraint.mover], states);
                *worst = Some(Sighting { joint: Some(constraint.joint), position, ..seen });
            }
        }
    }
    worst
}
