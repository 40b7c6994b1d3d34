//! A ragdoll of eleven bodies, six cone joints and four motorised hinges.

use glam::{DQuat, DVec3};

use crate::scene::{Body, JointKind, Motor, Pose, Scene, Shape};

/// Bends elbows and knees towards their limits, strongly enough to lift a free limb.
const FLEX: JointKind =
    JointKind::Hinge { limits: Some([0.0, 2.0]), motor: Some(Motor { speed: 1.0, max_torque: 20.0 }) };

/// Adds a ragdoll with its pelvis at `pose`, its head along y, its arms out along x and its face towards z.
pub fn add_ragdoll(scene: &mut Scene, pose: Pose) {
    let hips = scene.cuboid(0.17, 0.09, 0.1);
    let pelvis = scene.add(Body::dynamic(hips, pose));
    let mut doll = Doll { scene, pose };
    let up = DVec3::Y;
    let chest = doll.limb(pelvis, 0.1 * up, up, [0.46, 0.14], JointKind::Cone { swing: 0.5, twist: 0.4 }, up);
    doll.limb(chest, 0.57 * up, up, [0.26, 0.1], JointKind::Cone { swing: 0.7, twist: 0.8 }, up);
    for side in [-1.0, 1.0] {
        let out = side * DVec3::X;
        let shoulder = 0.16 * out + 0.46 * up;
        let arm = doll.limb(chest, shoulder, out, [0.32, 0.06], JointKind::Cone { swing: 1.3, twist: 0.6 }, out);
        doll.limb(arm, shoulder + 0.32 * out, out, [0.34, 0.05], FLEX, -side * up);
        let hip = 0.1 * out - 0.1 * up;
        let thigh = doll.limb(pelvis, hip, -up, [0.44, 0.08], JointKind::Cone { swing: 0.9, twist: 0.3 }, -up);
        doll.limb(thigh, hip - 0.44 * up, -up, [0.46, 0.06], FLEX, DVec3::X);
    }
}

struct Doll<'a> {
    scene: &'a mut Scene,
    pose: Pose,
}

impl Doll<'_> {
    /// Adds a capsule of the given length and radius that runs from `root`, where it joins `parent` about `axis`.
    fn limb(
        &mut self,
        parent: usize,
        root: DVec3,
        along: DVec3,
        size: [f64; 2],
        kind: JointKind,
        axis: DVec3,
    ) -> usize {
        let [length, radius] = size;
        let capsule = self.scene.shape(Shape::Capsule { half_segment: length / 2.0 - radius, radius });
        let local = Pose { position: root + along * length / 2.0, rotation: DQuat::from_rotation_arc(DVec3::Y, along) };
        let limb = self.scene.add(Body::dynamic(capsule, self.pose * local));
        self.scene.join([parent, limb], self.pose.transform(root), self.pose.rotation * axis, kind);
        limb
    }
}
