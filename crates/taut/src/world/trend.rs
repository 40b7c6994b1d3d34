//! Finds where a slow island is going, and tells real motion from a solver's creep.
//!
//! Under Coulomb's law, bodies that nothing drives cannot slip slowly for long: they stop, or else they speed up. So slip
//! that goes on without speeding up, when friction should have taken all its energy, is error.

use taut_core::cache::{Arms, Constraint, ContactFrame};
use taut_core::math::Num;
use taut_core::motion::{Trend, fastest_drifter};

use super::World;
use crate::Real;

/// A slip counts if it is this share of the body's speed. Less may be what a solver leaves of a pure roll.
const LEAST_SLIP: Real = 0.1;

impl World {
    /// The trend of an island of slow bodies, now that a window has closed.
    pub(super) fn trend(&self, bodies: &[u32], constraints: &[Constraint]) -> Trend {
        let Some(fastest) = fastest_drifter(bodies, &self.cache.bodies) else { return Trend::Settled };
        let clock = &self.cache.window_clock;
        let drift = &self.cache.bodies[fastest as usize].drift;
        let trend = Trend::of(drift, clock);
        // A joint may drive a slip at any speed.
        if trend == Trend::Settled || !constraints.iter().all(|constraint| constraint.class.is_contact()) {
            return trend;
        }
        let energy = bodies.iter().map(|&slot| self.kinetic_energy_of(slot)).fold(0.0, Real::at_least);
        if self.friction_power(fastest) * clock.lengths[2] <= energy {
            return trend;
        }
        let [_, earlier, later] = drift.velocities(clock);
        if later.length_squared() > earlier.length_squared() { Trend::Persistent } else { Trend::Settled }
    }

    fn kinetic_energy_of(&self, slot: u32) -> Real {
        self.body(self.body_id(slot)).map_or(0.0, |body| body.kinetic_energy())
    }

    /// The power, in W, that full friction would take from the present sliding, twisting and rolling at a body's contacts.
    fn friction_power(&self, slot: u32) -> Real {
        let body = self.rigid(slot);
        let least_slip = LEAST_SLIP * (body.state.linear.length() + body.state.angular.length() * body.model.reach);
        let counted = |rate: Real, lever: Real| if rate.abs() * lever >= least_slip { rate.abs() } else { 0.0 };
        let mut power = 0.0;
        for (index, manifold) in self.cache.pairs_of(slot).flat_map(|pair| self.cache.manifolds_of(pair)) {
            let [a, b] = self.cache.pairs[manifold.pair].bodies.map(|body| &self.state.bodies[body as usize]);
            let [normal, tangent, third] = manifold.axes();
            let frame: ContactFrame<Real> = manifold.frame.unpack();
            let arms: Arms<Real> = manifold.arms.unpack();
            let slip = (b.linear + b.angular.cross(arms.b)) - (a.linear + a.angular.cross(arms.a));
            let spin = b.angular - a.angular;
            let sliding = frame.along * counted(slip.dot(tangent), 1.0) + frame.across * counted(slip.dot(third), 1.0);
            let twisting = arms.twist * counted(spin.dot(normal), body.model.reach);
            let resistance = manifold.extras(index, &self.cache.extras).rolling;
            let rolling = resistance * counted(spin.cross(normal).length(), body.model.reach);
            power += manifold.loads.iter().sum::<Real>() * (sliding + twisting + rolling);
        }
        power
    }
}
