//! Inertia from tension, for a distance joint.
//!
//! A rod or a rope of length `l` has no body whose inertia could be raised, yet under a tension `T` its ends sway sideways
//! as fast as a link would wobble. So the joint itself resists changes of their sideways speed, with the mass `h² T / l`.

use super::block::Six;
use super::tension::{DAMPING, DECAY, SHOCK};
use crate::math::Num;

/// A body between two rods sways as a quarter of its mass would on one.
const OWN_SHARE: f64 = 0.25;

/// It acts on a joint's first two coordinates, which must be slides across the third.
#[derive(Clone, Copy, Debug)]
pub struct Sway {
    /// The estimate of the force along the joint, in N. It is kept between steps.
    pub tension: f64,
    length: f64,
    /// What the lighter body's own mass already provides.
    own_mass: f64,
    /// The sideways speeds at the start of the substep, and the mass that they belong to.
    speeds: [f64; 2],
    start_mass: f64,
}

impl Sway {
    pub fn new(tension: f64, length: f64, lighter_mass: f64) -> Self {
        Self { tension, length, own_mass: OWN_SHARE * lighter_mass, speeds: [0.0; 2], start_mass: 0.0 }
    }

    fn added_mass(&self, h: f64) -> f64 {
        (h * h * self.tension / self.length - self.own_mass).at_least(0.0)
    }

    pub(super) fn start(&mut self, speeds: &Six, h: f64) {
        self.speeds = [speeds[0], speeds[1]];
        self.start_mass = self.added_mass(h);
    }

    pub(super) fn respond(&self, speeds: &Six, h: f64, impulses: &mut Six, weights: &mut Six) {
        let mass = self.added_mass(h);
        let kept = (1.0 - DAMPING) * self.start_mass;
        for (row, before) in self.speeds.into_iter().enumerate() {
            impulses[row] += kept * before - mass * speeds[row];
            weights[row] += mass;
        }
    }

    /// Raises the estimate if `force` is far above it, and says whether it was.
    pub(super) fn absorb_shock(&mut self, force: f64, h: f64) -> bool {
        let shocked = h * h * force.abs() / self.length > SHOCK * (self.added_mass(h) + self.own_mass);
        if shocked {
            self.tension = force.abs();
        }
        shocked
    }

    pub(super) fn remember(&mut self, force: f64) {
        self.tension = (self.tension * DECAY).at_least(force.abs()).flushed();
    }
}
