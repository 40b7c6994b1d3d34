//! Inertia from tension, for a distance joint.
//!
//! A rod or a rope of length l has no body whose inertia could be raised, yet under a tension T its ends sway sideways as
//! fast as a link would wobble. So the joint itself resists changes of their sideways speed, with the mass h² T / l.

use super::body::LAG_KEPT;
use super::tuning::Kick;
use crate::constraint::tension::SHOCK;
use crate::math::{Num, Vec3};
use crate::solve::block::Six;

type V = Vec3<f64>;

/// It acts on a joint's first two coordinates, which must be slides across the third.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sway {
    /// What the lighter body's own mass already provides.
    own_mass: f64,
    length: f64,
    pub mass: f64,
    /// The part of `mass` that was moving with the ends when the kick started.
    pub moving_mass: f64,
    directions: [V; 2],
    /// At the start of the kick.
    speeds: [f64; 2],
    /// As a body's.
    lag: V,
}

impl Sway {
    /// A body between two rods sways as a quarter of its mass would on one.
    pub fn new(length: f64, lighter_mass: f64) -> Self {
        Self { length, own_mass: 0.25 * lighter_mass, ..Self::default() }
    }

    fn mass_for(&self, tension: f64, h: f64) -> f64 {
        (h * h * tension.abs() / self.length - self.own_mass).at_least(0.0)
    }

    pub fn start_kick(&mut self, directions: [V; 2], speeds: &Six, tension: f64, h: f64) {
        self.directions = directions;
        self.speeds = [speeds[0], speeds[1]];
        self.mass = self.mass_for(tension, h);
        self.moving_mass = self.mass;
    }

    /// Raises its mass if a tension calls for far more than it has, and says whether it did.
    pub fn absorb_shock(&mut self, tension: f64, h: f64) -> bool {
        let shocked = self.mass_for(tension, h) + self.own_mass > SHOCK * (self.mass + self.own_mass);
        if shocked {
            self.mass = self.mass_for(tension, h);
        }
        shocked
    }

    pub fn impulse(&self, row: usize, speeds: &Six) -> f64 {
        self.moving_mass * (self.speeds[row] - LAG_KEPT * self.lag.dot(self.directions[row])) - self.mass * speeds[row]
    }

    /// Returns the work that it did.
    pub fn finish_kick(&mut self, speeds: &Six, kick: Kick) -> f64 {
        let work = (0..2).map(|row| 0.5 * self.impulse(row, speeds) * (self.speeds[row] + speeds[row])).sum();
        self.lag = self.lag * LAG_KEPT;
        for row in (0..2).filter(|_| kick.is_whole()) {
            self.lag += self.directions[row] * (speeds[row] - self.speeds[row]);
        }
        work
    }
}
