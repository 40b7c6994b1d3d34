//! Gives a rebuilt cache the forces that its joints start from, so that a loaded rope does not sag and spring back.

use taut_core::math::Num;
use taut_core::model::{DrivePart, Motor};

use crate::{Drive, Real, World};

impl World {
    /// The last step's mean forces stand in for those of its last substep.
    pub(super) fn warm_start_joints(&mut self) {
        for slot in self.model.joints.slots() {
            let joint = &self.model.joints[slot];
            let state = &self.state.joints[slot as usize];
            if joint.relation.is_some() {
                self.cache.joints[slot as usize].forces[0] = state.loads[0];
                continue;
            }
            let coordinates = self.measure_joint(joint, state);
            let cached = &mut self.cache.joints[slot as usize];
            for (axis, load) in state.loads.into_iter().enumerate() {
                if joint.layout.locked & 1 << axis != 0 {
                    cached.forces[axis] = load;
                } else if let Some(forces) = &mut cached.drive_forces {
                    forces[axis] = share_among_parts(joint.drive(axis), coordinates[axis].value as Real, load);
                }
            }
        }
    }
}

/// Only the sum of a drive's forces is stored. Each part in turn takes what it can of that, and the solver's first pass
/// moves it to where it belongs.
fn share_among_parts(drive: &Drive, position: Real, load: Real) -> [Real; DrivePart::COUNT] {
    let mut forces = [0.0; DrivePart::COUNT];
    let mut left = load;
    let mut take = |part: DrivePart, least: Real, most: Real| {
        if drive.parts() & part.bit() != 0 {
            let share = left.at_least(least).at_most(most);
            forces[part as usize] += share;
            left -= share;
        }
    };
    if let Motor::Force(force) = drive.motor {
        take(DrivePart::Motor, force.within(drive.max_force), force.within(drive.max_force));
    }
    if position <= drive.lower {
        take(DrivePart::LowerLimit, 0.0, Real::INFINITY);
    }
    if position >= drive.upper {
        take(DrivePart::UpperLimit, Real::NEG_INFINITY, 0.0);
    }
    if !matches!(drive.motor, Motor::Force(_)) {
        take(DrivePart::Motor, -drive.max_force, drive.max_force);
    }
    take(DrivePart::Friction, -drive.friction, drive.friction);
    take(DrivePart::Spring, Real::NEG_INFINITY, Real::INFINITY);
    take(DrivePart::LowerLimit, 0.0, Real::INFINITY);
    take(DrivePart::UpperLimit, Real::NEG_INFINITY, 0.0);
    forces
}
