//! A joint breaks when its mean force or torque over a step would pass its limit.

use super::coordinates;
use crate::math::Num;
use crate::model::Joint;
use crate::{Pose, Vec3};

/// The force on a joint's second body and the torque about its anchor, given the load on each coordinate.
pub fn wrench(joint: &Joint, poses: [Pose<f64>; 2], turns: [f64; 3], loads: [f64; 6]) -> [Vec3<f64>; 2] {
    if joint.relation.is_some() {
        return [Vec3::new(loads[0], 0.0, 0.0), Vec3::default()];
    }
    let mut force = Vec3::default();
    let mut torque = Vec3::default();
    for (coordinate, load) in coordinates::measure(joint, poses, turns).into_iter().zip(loads) {
        force += coordinate.linear * load;
        torque += coordinate.on_b * load;
    }
    [force, torque - poses[1].rotation.rotate(joint.anchors[1]).cross(force)]
}

/// The greater of those two over its limit, so that above 1 the joint breaks.
pub fn load_ratio(joint: &Joint, poses: [Pose<f64>; 2], turns: [f64; 3], loads: [f64; 6]) -> f64 {
    let [force, torque] = wrench(joint, poses, turns, loads);
    let ratio = |load: Vec3<f64>, limit: f64| load.length() / limit.at_least(f64::MIN_POSITIVE);
    ratio(force, joint.break_force as f64).at_least(ratio(torque, joint.break_torque as f64))
}
