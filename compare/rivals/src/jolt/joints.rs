//! Jolt's constraints, and the filters that keep jointed bodies from colliding.

use std::collections::BTreeMap;
use std::mem::zeroed;

use glam::DVec3;
use harness::scene::{JointKind, Pose, Scene};
use oxijolt_sys::*;

use super::convert::vector;

/// `frames` are in world coordinates, which is how Jolt's settings start out.
pub fn constraint(kind: JointKind, frames: [Pose; 2], [first, second]: [*mut JPH_Body; 2]) -> *mut JPH_Constraint {
    let points = frames.map(|frame| vector(frame.position));
    let [x_axes, y_axes] = [DVec3::X, DVec3::Y].map(|axis| frames.map(|frame| vector(frame.rotation * axis)));
    let plain_hinge = || unsafe {
        let mut def: JPH_HingeConstraintSettings = zeroed();
        JPH_HingeConstraintSettings_Init(&mut def);
        [def.point1, def.point2] = points;
        [[def.hingeAxis1, def.hingeAxis2], [def.normalAxis1, def.normalAxis2]] = [x_axes, y_axes];
        def
    };
    match kind {
        JointKind::Ball => unsafe {
            let mut def = zeroed();
            JPH_PointConstraintSettings_Init(&mut def);
            [def.point1, def.point2] = points;
            JPH_PointConstraint_Create(&def, first, second).cast()
        },
        JointKind::Cone { swing, twist } => unsafe {
            let mut def = zeroed();
            JPH_SwingTwistConstraintSettings_Init(&mut def);
            [def.position1, def.position2] = points;
            [[def.twistAxis1, def.twistAxis2], [def.planeAxis1, def.planeAxis2]] = [x_axes, y_axes];
            [def.normalHalfConeAngle, def.planeHalfConeAngle] = [swing as f32; 2];
            [def.twistMinAngle, def.twistMaxAngle] = [-twist as f32, twist as f32];
            JPH_SwingTwistConstraint_Create(&def, first, second).cast()
        },
        JointKind::SprungHinge { stiffness, damping, rest, .. } => unsafe {
            let mut def = plain_hinge();
            let hinge = JPH_HingeConstraint_Create(&def, first, second);
            let mode = JPH_SpringMode_StiffnessAndDamping;
            def.motorSettings.springSettings =
                JPH_SpringSettings { mode, frequencyOrStiffness: stiffness as f32, damping: damping as f32 };
            JPH_HingeConstraint_SetMotorSettings(hinge, &mut def.motorSettings);
            JPH_HingeConstraint_SetMotorState(hinge, JPH_MotorState_Position);
            JPH_HingeConstraint_SetTargetAngle(hinge, rest as f32);
            hinge.cast()
        },
        JointKind::Hinge { limits, motor } => unsafe {
            let mut def = plain_hinge();
            if let Some(limits) = limits {
                [def.limitsMin, def.limitsMax] = limits.map(|angle| angle as f32);
            }
            let hinge = JPH_HingeConstraint_Create(&def, first, second);
            if let Some(motor) = motor {
                def.motorSettings.minTorqueLimit = -motor.max_torque as f32;
                def.motorSettings.maxTorqueLimit = motor.max_torque as f32;
                JPH_HingeConstraint_SetMotorSettings(hinge, &mut def.motorSettings);
                JPH_HingeConstraint_SetMotorState(hinge, JPH_MotorState_Velocity);
                JPH_HingeConstraint_SetTargetAngularVelocity(hinge, motor.speed as f32);
            }
            hinge.cast()
        },
        JointKind::Weld => unsafe {
            let mut def = zeroed();
            JPH_FixedConstraintSettings_Init(&mut def);
            [def.point1, def.point2] = points;
            [[def.axisX1, def.axisX2], [def.axisY1, def.axisY2]] = [x_axes, y_axes];
            JPH_FixedConstraint_Create(&def, first, second).cast()
        },
    }
}

/// A joint does not stop collisions in Jolt. As in its own ragdolls, each set of connected bodies is a collision
/// group, with a table of the pairs to leave out.
pub struct JointFilters(BTreeMap<usize, JPH_CollisionGroup>);

impl JointFilters {
    pub fn new(scene: &Scene) -> Self {
        let mut neighbours = BTreeMap::<usize, Vec<usize>>::new();
        for [a, b] in scene.joints.iter().map(|joint| joint.bodies) {
            if scene.bodies[a].collides && scene.bodies[b].collides {
                neighbours.entry(a).or_default().push(b);
                neighbours.entry(b).or_default().push(a);
            }
        }
        let mut groups = BTreeMap::new();
        for &root in neighbours.keys() {
            if groups.contains_key(&root) {
                continue;
            }
            let members = connected(root, &neighbours);
            let table = unsafe { JPH_GroupFilterTable_Create(members.len() as u32) };
            for (&body, &place) in &members {
                for other in &neighbours[&body] {
                    unsafe { JPH_GroupFilterTable_DisableCollision(table, place, members[other]) };
                }
                let group = JPH_CollisionGroup { groupFilter: table.cast(), groupID: root as u32, subGroupID: place };
                groups.insert(body, group);
            }
        }
        Self(groups)
    }

    pub fn group_of(&self, body: usize) -> Option<&JPH_CollisionGroup> {
        self.0.get(&body)
    }
}

/// The bodies that can be reached from `root`, numbered from zero.
fn connected(root: usize, neighbours: &BTreeMap<usize, Vec<usize>>) -> BTreeMap<usize, u32> {
    let mut members = BTreeMap::new();
    let mut waiting = vec![root];
    while let Some(body) = waiting.pop() {
        if !members.contains_key(&body) {
            members.insert(body, members.len() as u32);
            waiting.extend(&neighbours[&body]);
        }
    }
    members
}
