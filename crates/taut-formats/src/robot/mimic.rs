//! Resolves a mimic that contradicts its follower's limits.

use taut_scene::{Axis, Scene};

use crate::Diagnostic;

/// Limits contradict a mimic if they share less than this part of the shorter of the two ranges with it.
const LEAST_OVERLAP: f64 = 0.05;

/// Drops the limits of each follower that they would jam, as ROS does by computing a follower from its leader alone.
pub(super) fn free_jammed_followers(scene: &mut Scene) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    for coupling in scene.couplings.iter().filter(|coupling| coupling.ratio != 0.0) {
        let leader = scene.joints[coupling.leader.joint].axes[coupling.leader.axis];
        let ends = [leader.lower, leader.upper].map(|limit| coupling.ratio * limit + coupling.offset);
        let from = ends[0].min(ends[1]) + 0.0;
        let to = ends[0].max(ends[1]) + 0.0;
        let joint = &mut scene.joints[coupling.follower.joint];
        let follower = &mut joint.axes[coupling.follower.axis];
        let overlap = follower.upper.min(to) - follower.lower.max(from);
        let shorter = (to - from).min(follower.upper - follower.lower);
        if from == to || shorter.is_infinite() || overlap > LEAST_OVERLAP * shorter {
            continue;
        }
        let problem = format!(
            "its mimic takes it from {from} to {to}, which its limits of {} to {} forbid, so they are dropped",
            follower.lower, follower.upper
        );
        let warning = Diagnostic::new(problem).field(format!("joint {:?}", joint.name));
        warnings.push(warning.cure("correct the limits, or the sign of the multiplier"));
        follower.lower = Axis::FREE.lower;
        follower.upper = Axis::FREE.upper;
    }
    warnings
}
