//! What ties the wheels' spins together: differentials and tracks.

use super::solver::System;
use super::{DifferentialDef, Locking, VehicleDef};
use crate::Real;

/// The degree of freedom of a wheel's spin. The chassis's six come first.
pub(super) fn spin_of(wheel: usize) -> usize {
    6 + wheel
}

/// The gearbox's output turns at Σ share × spin over these wheels, and so each gets that share of its torque.
pub(super) fn output_shaft(def: &VehicleDef) -> impl Iterator<Item = (usize, Real)> {
    def.differentials.iter().flat_map(|axle| input_shaft(axle, share_of(def, axle)))
}

fn share_of(def: &VehicleDef, axle: &DifferentialDef) -> Real {
    axle.share / def.differentials.iter().map(|other| other.share).sum::<Real>()
}

/// A differential's input turns at its ratio times the mean of its wheels' spins.
fn input_shaft(axle: &DifferentialDef, scale: Real) -> [(usize, Real); 2] {
    axle.wheels.map(|wheel| (wheel, 0.5 * scale * axle.ratio))
}

/// A row that keeps two speeds a given amount apart, as far as its locking allows.
#[derive(Clone, Copy, Debug)]
pub(super) struct SpinTie {
    row: usize,
    target: Real,
    mass: Real,
    locking: Locking,
    /// The share of the gearbox's torque that goes in.
    input: Real,
}

impl SpinTie {
    /// `output` is the angular impulse that leaves the gearbox.
    pub fn set_law(&self, system: &mut System, output: Real, dt: Real) {
        let capacity = self.locking.capacity(self.input * output, dt);
        system.rows[self.row].hold(self.target, self.mass, [-capacity, capacity]);
    }
}

/// ω_left − ω_right = 0 in each differential, and likewise between each one's input and the next's.
pub(super) fn tie_differentials(system: &mut System, def: &VehicleDef, mass: Real, ties: &mut Vec<SpinTie>) {
    let inertia = |axle: &DifferentialDef| mass * def.wheels[axle.wheels[0]].radius * def.wheels[axle.wheels[0]].radius;
    for axle in def.differentials.iter().filter(|axle| axle.locking != Locking::OPEN) {
        let row = system.add_row([(spin_of(axle.wheels[0]), 1.0), (spin_of(axle.wheels[1]), -1.0)], 0.0);
        let input = share_of(def, axle) * axle.ratio;
        ties.push(SpinTie { row, target: 0.0, mass: inertia(axle), locking: axle.locking, input });
    }
    for pair in def.differentials.windows(2).filter(|_| def.center_locking != Locking::OPEN) {
        let shafts = input_shaft(&pair[0], 1.0).into_iter().chain(input_shaft(&pair[1], -1.0));
        let row = system.add_row(shafts.map(|(wheel, share)| (spin_of(wheel), share)), 0.0);
        let input = share_of(def, &pair[0]) + share_of(def, &pair[1]);
        ties.push(SpinTie { row, target: 0.0, mass: inertia(&pair[0]), locking: def.center_locking, input });
    }
}

/// The wheels of a track share one tread speed, r ω. Steering holds the right track's above the left's, as a tank's
/// steering motor does, so it turns on the spot too.
pub(super) fn tie_tracks(
    system: &mut System,
    def: &VehicleDef,
    mass: Real,
    steering: Real,
    most_force: Real,
    ties: &mut Vec<SpinTie>,
) {
    let aside = |wheel: usize| def.wheels[wheel].position.dot(def.left());
    let mut tie = |wheels: [usize; 2], target: Real, locking: Locking| {
        let [first, second] = wheels.map(|wheel| def.wheels[wheel].radius);
        let row = system.add_row([(spin_of(wheels[0]), -first), (spin_of(wheels[1]), second)], 0.0);
        ties.push(SpinTie { row, target, mass, locking, input: 0.0 });
    };
    let mut leaders = [None; 2];
    for wheel in (0..def.wheels.len()).filter(|&wheel| def.wheels[wheel].tracked) {
        let leader = *leaders[usize::from(aside(wheel) < 0.0)].get_or_insert(wheel);
        if leader != wheel {
            tie([leader, wheel], 0.0, Locking::LOCKED);
        }
    }
    if let [Some(left), Some(right)] = leaders {
        let difference = steering * def.track_steering * (aside(left) - aside(right));
        tie([left, right], difference, Locking::limited_slip(1.0, most_force));
    }
}
