//! The terms of the equation of motion, M(q) v̇ + b(q, v) = τ.

use super::Kinematics;
use crate::spatial::AcceleratingFrame;
use crate::{Inertial, Matrix, SimError, Twist, Vec3, Wrench};

/// A mass matrix of this many coordinates takes 128 MB.
const MAX_COORDINATES: usize = 4000;

/// The momentum of a mass whose centre has this twist, about that centre.
fn momentum(inertial: Inertial, twist: Twist) -> Wrench {
    Wrench { force: twist.linear * inertial.mass, torque: inertial.inertia * twist.angular }
}

impl Kinematics<'_> {
    /// The joint-space inertia M, with the armature on its diagonal. It may have 4,000 coordinates.
    pub fn mass_matrix(&self) -> Result<Matrix, SimError> {
        let coordinates = &self.multibody.coordinates;
        let count = coordinates.len();
        if count > MAX_COORDINATES {
            let problem = format!("there are {count} coordinates, and a mass matrix may have {MAX_COORDINATES}");
            return Err(SimError::new(format!("{problem}; query one tree at a time")));
        }
        // The composite rigid body algorithm.
        let mut matrix = Matrix::zeros(count, count);
        for (index, subtree) in self.composite_inertials().into_iter().enumerate() {
            for (own, twist) in self.columns_at(&self.multibody.links[index], subtree.center) {
                let momentum = momentum(subtree, twist);
                for (other, twist) in
                    self.line_to_root(Some(index)).flat_map(|link| self.columns_at(link, subtree.center))
                {
                    matrix[own][other] = momentum.power(twist);
                    matrix[other][own] = matrix[own][other];
                }
                matrix[own][own] += coordinates[own].armature;
            }
        }
        Ok(matrix)
    }

    /// The diagonal of the [mass matrix](Self::mass_matrix), in linear time.
    pub fn mass_matrix_diagonal(&self) -> Vec<f64> {
        let mut diagonal: Vec<f64> = self.multibody.coordinates.iter().map(|coordinate| coordinate.armature).collect();
        for (link, subtree) in self.multibody.links.iter().zip(self.composite_inertials()) {
            for (coordinate, twist) in self.columns_at(link, subtree.center) {
                diagonal[coordinate] += momentum(subtree, twist).power(twist);
            }
        }
        diagonal
    }

    /// The forces b that keep the velocities as they are, against gravity and the Coriolis and centrifugal forces.
    pub fn bias_forces(&self) -> Vec<f64> {
        let zeros = vec![0.0; self.state.velocities.len()];
        self.newton_euler(&self.state.velocities, &zeros)
    }

    /// The forces that hold the pose against gravity: the [bias forces](Self::bias_forces) at rest.
    pub fn gravity_forces(&self) -> Vec<f64> {
        let zeros = vec![0.0; self.state.velocities.len()];
        self.newton_euler(&zeros, &zeros)
    }

    /// The forces τ = M v̇ + b that give these accelerations. Damping, friction, springs and contacts are not counted.
    pub fn inverse_dynamics(&self, accelerations: &[f64]) -> Result<Vec<f64>, SimError> {
        self.multibody.check_vector("accelerations", accelerations)?;
        Ok(self.newton_euler(&self.state.velocities, accelerations))
    }

    /// The recursive Newton-Euler algorithm.
    fn newton_euler(&self, velocities: &[f64], accelerations: &[f64]) -> Vec<f64> {
        let links = &self.multibody.links;
        let mut frames: Vec<AcceleratingFrame> = Vec::with_capacity(links.len());
        // Each is about its link's origin.
        let mut wrenches: Vec<Wrench> = Vec::with_capacity(links.len());
        for link in links {
            let anchor = || AcceleratingFrame::at_rest(self.known_pose(link.parent));
            let parent = link.parent_link.map_or_else(anchor, |parent| frames[parent]);
            let frame =
                parent.compose(link.mobilizer.relative_motion([&self.state.positions, velocities, accelerations]));
            let rotation = frame.moving.pose.rotation;
            let arm = rotation.rotate(link.inertial.center);
            let inertia = link.inertial.inertia.rotated(rotation);
            let spin = frame.moving.twist.angular;
            let force = (frame.acceleration_at(arm) - link.gravity) * link.inertial.mass;
            let torque = inertia * frame.acceleration.angular + spin.cross(inertia * spin);
            wrenches.push(Wrench { force, torque }.moved(arm, Vec3::ZERO));
            frames.push(frame);
        }

        let armatures = self.multibody.coordinates.iter().map(|coordinate| coordinate.armature);
        let mut forces: Vec<f64> = armatures.zip(accelerations).map(|(armature, rate)| armature * rate).collect();
        for (index, link) in links.iter().enumerate().rev() {
            let origin = self.known_pose(Some(link.body)).position;
            for (coordinate, twist) in self.columns_at(link, origin) {
                forces[coordinate] += wrenches[index].power(twist);
            }
            if let Some(parent) = link.parent_link {
                let passed_on = wrenches[index].moved(origin, self.known_pose(link.parent).position);
                wrenches[parent] += passed_on;
            }
        }
        forces
    }
}
