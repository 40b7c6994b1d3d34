//! What is cached for each joint.

use crate::Real;
use crate::arena::NONE;
use crate::model::{DrivePart, Joint};

#[derive(Clone, Debug)]
pub struct JointCache {
    /// Each locked coordinate's force in the last substep, from which the next starts. A relation has one coordinate.
    pub forces: [Real; 6],
    /// The same for each part of each drive, if the joint has drives.
    pub drive_forces: Option<Box<[[Real; DrivePart::COUNT]; 6]>>,
    /// Its place in the graph while it is awake.
    pub graph_index: u32,
    /// `None` if it is not solved: it is disabled, none of its bodies is dynamic, or one is out of the simulation.
    pub colour: Option<u8>,
}

impl JointCache {
    pub fn new(joint: &Joint) -> Self {
        let drive_forces = joint.drives.is_some().then(Box::default);
        Self { forces: [0.0; 6], drive_forces, graph_index: NONE, colour: None }
    }

    /// That of an axis's lock, or of a part of its drive.
    #[inline]
    pub fn force_mut(&mut self, axis: usize, part: Option<DrivePart>) -> &mut Real {
        match (part, &mut self.drive_forces) {
            (Some(part), Some(forces)) => &mut forces[axis][part as usize],
            _ => &mut self.forces[axis],
        }
    }

    /// Has the next step start from no forces.
    pub fn forget_forces(&mut self) {
        self.forces = [0.0; 6];
        self.drive_forces.iter_mut().for_each(|forces| **forces = Default::default());
    }

    /// Forgets the forces of locks and parts of drives that the joint no longer has.
    pub fn follow_drives(&mut self, joint: &Joint) {
        for axis in (0..6).filter(|axis| joint.layout.locked & 1 << axis == 0) {
            self.forces[axis] = 0.0;
        }
        let Some(drives) = &joint.drives else { return };
        for (drive, forces) in drives.iter().zip(self.drive_forces.get_or_insert_default().iter_mut()) {
            for part in DrivePart::ALL.into_iter().filter(|part| drive.locks() || drive.parts() & part.bit() == 0) {
                forces[part as usize] = 0.0;
            }
        }
    }
}
