//! How firm the springs of one iteration are, which follows how far the island is from its solution.

use super::nodes::{Node, Rows};
use crate::Real;
use crate::dynamics::Twist;
use crate::lanes::record;
use crate::math::Num;

/// The weight of a constraint that bears nothing yet, as a multiple of the mass that it has to move.
pub(super) const LEAST_WEIGHT: Real = 50.0;
/// A constraint gives by this share of the speed by which it is off itself, beyond the island's give.
pub(super) const OWN_GIVE: Real = 0.05;
/// A gap or an overlap under this share of the tolerance, on a body's half width, counts as touching.
pub(super) const SLOP: Real = 0.02;
/// The most by which wedges and levers are taken to multiply the impulse that would stop a whole island.
const LEVERAGE: Real = 30.0;

record! {
    /// How far speeds and impulses are from the constraints' laws.
    Violation<T> {
        /// Σ impulse × the speed by which it is off, in J.
        work: T,
        /// Σ impulse.
        load: T,
        /// The greatest such speed.
        worst: T,
    }
}

#[derive(Clone, Copy)]
pub(super) struct Tuning {
    pub dt: Real,
    /// The speed by which a constraint gives if its load doubles.
    pub give: Real,
    /// A point that bears nothing joins the model if it sinks in faster than this.
    pub least_shortfall: Real,
}

/// What no contact of an island may exceed.
#[derive(Clone, Copy, Default)]
pub(super) struct Limits {
    pub mass: Real,
    pub weight: Real,
    /// Constraints that are at odds would build up impulses without bound.
    pub impulse: Real,
    /// About how many bodies deep it is. The errors of a stack's contacts add up, and so do their speeds of pushing out.
    pub layers: Real,
}

impl Limits {
    pub fn new(nodes: &[Node], rows: &Rows, mean_size: Real) -> Self {
        let mass: Real = nodes.iter().map(|node| node.mass).sum();
        let weight: Real = nodes.iter().map(|node| node.weight).sum();
        let radius = nodes.iter().fold(0.0, |most, node| node.centre.length_squared().at_least(most)).sqrt();
        let speeds = rows.velocities.iter().map(|row| row.unpack::<Twist<Real>>().linear.length_squared());
        let speed = speeds.fold(mean_size, Num::at_least).sqrt();
        let layers = (0.5 * radius / mean_size).at_most(nodes.len() as Real).at_least(1.0);
        Self { mass, weight, impulse: LEVERAGE * (weight + mass * speed), layers }
    }
}
