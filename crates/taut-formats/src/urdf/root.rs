//! Whether a robot's root link is fixed.

use taut_scene::{BodyKind, JointKind, Scene};

use crate::robot::Context;
use crate::xml::Node;

/// The warning for a root that may or may not be meant to be fixed.
pub(crate) const MASSLESS_ROOT: &str =
    "a root of mass 0 is a mere frame in ROS, so the robot is free; PyBullet fixes it";

/// A root that declares a mass of 0 is fixed in PyBullet, and only a frame in ROS.
///
/// It can be a frame only if a link with mass is welded to it. Even then, a file that is made for PyBullet means fixed.
pub(super) fn fix_if_meant(scene: &mut Scene, root: Node, is_for_pybullet: bool, context: &mut Context) {
    if root.name() == "world" {
        scene.bodies[0].kind = BodyKind::Fixed;
        return;
    }
    let Some(inertial) = root.find("inertial").filter(|_| !context.is_gazebo && !has_mass(scene, 0)) else { return };
    if is_for_pybullet || !has_welded_mass(scene) {
        scene.bodies[0].kind = BodyKind::Fixed;
    } else {
        context.warn(inertial.error(MASSLESS_ROOT).cure("give --fixed-base to fix it"));
    }
}

fn has_mass(scene: &Scene, body: usize) -> bool {
    scene.bodies[body].inertial.is_some_and(|inertial| inertial.mass > 0.0)
}

fn has_welded_mass(scene: &Scene) -> bool {
    let mut welded = vec![Vec::new(); scene.bodies.len()];
    for joint in scene.joints.iter().filter(|joint| joint.kind == JointKind::Weld) {
        welded[joint.parent.unwrap_or_default()].push(joint.child);
    }
    let mut open = vec![0];
    while let Some(body) = open.pop() {
        if has_mass(scene, body) {
            return true;
        }
        open.append(&mut welded[body]);
    }
    false
}
