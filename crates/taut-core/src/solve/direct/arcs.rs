//! What the curvature of the bodies' paths does to the joints, within one kick.
//!
//! A row's rate over a drift is J v + arc, where arc = (C(after the drift) − C) / h − J v. Newton's method finds it by
//! taking the drift in trial (Ryckaert, Ciccotti and Berendsen's SHAKE, 1977). The force that a joint exerts also turns
//! with the bodies, and that is their tension.

use super::contacts;
use super::island::DirectIsland;
use crate::math::{Num, Vec3};
use crate::model::Joint;
use crate::solve::block::{self, Six};

impl DirectIsland {
    /// Takes a drift of `h` in trial, at the present velocities.
    #[inline(always)]
    pub(super) fn aim(&mut self, joints: &[Joint], h: f64) {
        let system = &self.system;
        self.bodies.iter_mut().zip(&system.velocities).for_each(|(body, &velocity)| body.aim(velocity, h));
        for (joint, jacobian) in self.joints.iter_mut().zip(&system.jacobians) {
            let ends = &mut self.ends_ahead[jacobian.ends.clone()];
            joint.measure_ahead(joints, &self.bodies, &system.velocities, (&jacobian.speeds, h), ends);
        }
        self.work += (self.bodies.len() + 2 * self.joints.len()) as u64;
    }

    /// Makes the joints' speeds those of the trial. Returns the greatest arc that a row holds, and the greatest change in one,
    /// in m/s.
    #[inline(always)]
    pub(super) fn follow_arcs(&mut self, joints: &[Joint], h: f64) -> [f64; 2] {
        let mut greatest = 0.0;
        let mut change = 0.0;
        for (index, joint) in self.joints.iter().enumerate() {
            let jacobian = &self.system.jacobians[index];
            let ends = jacobian.ends.clone();
            let travel = joint.travel(&joints[joint.slot], &self.system.ends[ends.clone()], &self.ends_ahead[ends]);
            let mut arc: Six = std::array::from_fn(|i| jacobian.arc[i] + (travel[i] / h - jacobian.speeds[i]));
            joint.drop_unmeasured(&joints[joint.slot], &mut arc);
            for row in self.joint_rows[joint.rows.clone()].iter().filter(|row| row.holds) {
                greatest = row.held_speed(arc[row.coordinate]).at_least(greatest);
                change = row.held_speed(arc[row.coordinate] - jacobian.arc[row.coordinate]).at_least(change);
            }
            self.system.set_arc(index, arc);
        }
        [greatest, change]
    }

    /// Makes the joints' poses those of the trial.
    pub(super) fn move_joints(&mut self) {
        self.joints.iter_mut().for_each(|joint| joint.now = joint.ahead);
        self.system.ends[..self.ends_ahead.len()].copy_from_slice(&self.ends_ahead);
    }

    /// Each coordinate's latest force.
    #[inline(always)]
    pub(super) fn joint_forces(&self, joint: usize) -> Six {
        let mut forces = [0.0; 6];
        self.joint_rows[self.joints[joint].rows.clone()].iter().for_each(|row| forces[row.coordinate] += row.force);
        forces
    }

    /// Sums force × lever about each principal axis of each body, from the latest forces.
    pub(super) fn measure_tension(&mut self, joints: &[Joint]) {
        self.tensions.clear();
        self.tensions.resize(self.system.masses.len(), Vec3::default());
        let closing: f64 = self.joint_rows.iter().map(|row| row.correction_speed()).sum();
        for (index, joint) in self.joints.iter().enumerate() {
            let mut forces = self.joint_forces(index);
            // Closing a gross gap may drag the whole island along, which would spin light links round as any load does.
            if self.tuning.is_strained && joint.gap(&joints[joint.slot]) > self.tuning.gross_error {
                forces[0] = forces[0].abs() + self.mass * closing / self.tuning.h;
            }
            let tensions = joint.tension(&joints[joint.slot], &forces);
            for (place, tension) in joint.places.into_iter().zip(tensions) {
                self.tensions.get_mut(place as usize).into_iter().for_each(|sum| *sum += tension);
            }
        }
        for (patch, jacobian) in self.patches.iter().zip(&self.system.jacobians[self.joints.len()..]) {
            for end in self.system.ends[jacobian.ends.clone()].iter().filter(|_| patch.load() > 0.0) {
                let place = end.body as usize;
                if let Some(sum) = self.tensions.get_mut(place) {
                    *sum += contacts::tension(&self.bodies[place], end, patch.load()).unwrap_or_default();
                }
            }
        }
    }

    /// Raises the inertia of bodies whose tension came out far above the estimate. Returns whether there were any.
    pub(super) fn absorb_shock(&mut self, joints: &[Joint], damped: bool) -> bool {
        let h = self.tuning.h;
        self.measure_tension(joints);
        let mut swayed = false;
        for index in 0..self.joints.len() {
            if self.joints[index].sway.is_some() {
                let tension = self.joint_forces(index)[2];
                self.joints[index].sway.iter_mut().for_each(|sway| swayed |= sway.absorb_shock(tension, h));
            }
        }
        let shocked = self.bodies.iter().zip(&self.tensions).any(|(body, &tension)| body.is_shocked_by(tension, h));
        if shocked {
            self.bodies
                .iter_mut()
                .zip(&self.tensions)
                .for_each(|(body, &tension)| body.tension = body.tension.max(tension));
            self.renew_masses(damped);
        }
        shocked || swayed
    }

    /// Goes over to the implicit Euler method for this kick, which loses energy but can always be solved.
    pub(super) fn damp(&mut self) {
        self.renew_masses(true);
        for (index, joint) in self.joints.iter_mut().enumerate() {
            joint.sway.iter_mut().for_each(|sway| sway.moving_mass = 0.0);
            self.system.set_arc(index, [0.0; 6]);
        }
    }

    fn renew_masses(&mut self, damped: bool) {
        for (body, mass) in self.bodies.iter_mut().zip(&mut self.system.masses) {
            *mass = body.mass_matrix(self.tuning.kick, self.tuning.h, damped);
        }
    }

    /// The directions across a distance joint.
    pub(super) fn sway_directions(&self, joint: usize) -> [Vec3<f64>; 2] {
        let end = &self.system.ends[self.system.jacobians[joint].ends.start + 1];
        [0, 1].map(|row| block::split(end.rows[row]).0)
    }
}
