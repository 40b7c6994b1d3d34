//! Inertia from tension.
//!
//! A link of inertia `I` that is pulled with a force `T` at a lever `l` wobbles at `√(T l / I)`, which under a heavy load is
//! far too fast for a substep `h`. Giving it an inertia of at least `h² T l` slows the wobble to what the substep can
//! follow, and a little damping removes it. This adapts the geometric stiffness of Tournier et al., "Stable constrained
//! dynamics" (2015), and Andrews et al., "Geometric stiffness for real-time constrained multibody dynamics" (2017).

use super::block;
use super::island::{DirectBody, DirectIsland};
use super::sway::Sway;
use super::system::MassMatrix;
use crate::dynamics::integrate::{decay, free_velocity, gyroscopic_step};
use crate::math::{Mat3, Num, Vec3};

type V = Vec3<f64>;

/// The share of the added inertia's spin that is lost in each substep. With none, a snapping rope explodes; with all, a
/// swinging one slows down.
pub(super) const DAMPING: f64 = 0.2;
/// A substep is solved again if a body turns out to need this many times the inertia that it was given.
pub(super) const SHOCK: f64 = 2.0;
/// The share of the estimate of tension that outlasts a substep.
pub(super) const DECAY: f64 = 0.9;

impl DirectBody {
    /// The principal inertias with which the body is solved.
    fn steady_inertia(&self, h: f64) -> V {
        self.inertia.max(self.tension * (h * h))
    }

    /// The body's mass matrix and free velocity. `before` is the inertia that its present spin belongs to.
    pub(super) fn mass_for(&self, before: V, h: f64) -> MassMatrix {
        let axes = Mat3::from_rotation(self.rotation);
        let inertia = self.steady_inertia(h);
        let tumbles = self.inertia.min_part() < self.inertia.max_part();
        let inverse_inertia = V::new(1.0 / self.inertia.x, 1.0 / self.inertia.y, 1.0 / self.inertia.z);
        let spin =
            if tumbles { gyroscopic_step(self.angular, self.rotation, inverse_inertia, h) } else { self.angular };
        let spin = axes.transposed_times(spin);
        let torque = axes.transposed_times(self.torque);
        let turned = |k: usize| {
            let kept = 1.0 - DAMPING * (1.0 - self.inertia[k] / inertia[k]);
            (spin[k] * kept * before[k].at_most(inertia[k]) + h * torque[k]) / inertia[k]
        };
        let linear = free_velocity(self.linear, self.acceleration * h, decay(h * self.damping[0]));
        let angular = axes * V::new(turned(0), turned(1), turned(2)) * decay(h * self.damping[1]);
        MassMatrix {
            linear: self.mass,
            angular: axes.spread(inertia),
            free: block::join(linear, angular),
            proximal: 0.0,
        }
    }
}

impl DirectIsland {
    /// Sets every body's mass matrix and free velocity for a substep.
    pub(super) fn set_masses(&mut self) {
        let h = self.tuning.h;
        self.steadied.clear();
        for (body, mass) in self.bodies.iter().zip(&mut self.system.masses) {
            self.steadied.push(body.steady_inertia(h));
            *mass = body.mass_for(body.steady_inertia(h), h);
        }
    }

    /// Sums `force × lever` about each principal axis of each body, from the joints' latest forces.
    pub(super) fn measure_tension(&mut self) {
        self.tensions.clear();
        self.tensions.resize(self.system.masses.len(), V::default());
        for (joint, jacobian) in self.joints.iter().zip(&self.system.jacobians) {
            // Only the slides bear a force, and it is the same on both ends.
            let ends = &self.system.ends[jacobian.ends.clone()];
            let mut force = V::default();
            for row in self.joint_rows[joint.rows.clone()].iter().take_while(|row| row.coordinate < 3) {
                force += block::split(ends[0].rows[row.coordinate]).0 * row.force;
            }
            let force = force.length();
            for (end, &lever) in ends.iter().zip(&joint.levers) {
                if let Some(tension) = self.tensions.get_mut(end.body as usize) {
                    *tension += lever * force;
                }
            }
        }
    }

    /// Raises the inertia of bodies whose tension came out far above the estimate. Returns whether there were any.
    pub(super) fn absorb_shock(&mut self) -> bool {
        let h = self.tuning.h;
        let shocked =
            |(body, tension): (&DirectBody, &V)| (*tension * (h * h) - body.steady_inertia(h) * SHOCK).max_part() > 0.0;
        let mut swayed = false;
        self.each_sway(|sway, force| swayed |= sway.absorb_shock(force, h));
        if !self.bodies.iter().zip(&self.tensions).any(shocked) {
            return swayed;
        }
        for (index, mass) in self.system.masses.iter_mut().enumerate() {
            let body = &mut self.bodies[index];
            body.tension = body.tension.max(self.tensions[index]);
            *mass = body.mass_for(self.steadied[index], h);
        }
        true
    }

    /// Carries the estimate over to the next substep: it rises at once and falls slowly.
    pub(super) fn remember_tension(&mut self) {
        for (body, &tension) in self.bodies.iter_mut().zip(&self.tensions) {
            body.tension = (body.tension * DECAY).max(tension).flushed();
        }
        self.each_sway(Sway::remember);
    }

    /// Visits the sway of each distance joint, with the latest force along that joint.
    fn each_sway(&mut self, mut visit: impl FnMut(&mut Sway, f64)) {
        for joint in &mut self.joints {
            if let Some(sway) = &mut joint.sway {
                visit(
                    sway,
                    self.joint_rows[joint.rows.clone()]
                        .iter()
                        .filter(|row| row.coordinate == 2)
                        .map(|row| row.force)
                        .sum(),
                );
            }
        }
    }
}

/// A point's distance from each principal axis of its body.
pub fn levers_of(arm: V) -> V {
    let square = arm.scaled(arm);
    V::new((square.y + square.z).sqrt(), (square.x + square.z).sqrt(), (square.x + square.y).sqrt())
}
