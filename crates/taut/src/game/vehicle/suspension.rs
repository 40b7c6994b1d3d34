//! Springs, bump stops and anti-roll bars.

use taut_core::constraint::softness::TunedSpring;
use taut_core::math::Num;

use super::Vehicle;
use super::chassis::Chassis;
use super::solver::{RowLaw, System};
use super::sweep::Road;
use crate::{Real, Vec3};

/// A bump stop gives by this share of the travel before it pushes the wheel back, so that a heavy load rests on it quietly.
const BUMP_SLOP: Real = 0.05;
/// How long it takes to undo more than that, in s.
const BUMP_RECOVERY_TIME: Real = 0.25;

/// The rows of one wheel's suspension. Their rate is that at which it extends.
#[derive(Clone, Copy, Debug)]
pub(super) struct Strut {
    pub road: Road,
    /// The torque on the chassis for each N of the strut's.
    pub moment: Vec3,
    /// The part of the rate that is the ground's own motion.
    ground_rate: Real,
    pub spring: usize,
    pub bump_stop: usize,
}

impl Strut {
    pub fn new(system: &mut System, chassis: &Chassis, road: Road, ground_velocity: Vec3, guesses: [Real; 2]) -> Self {
        let moment = (road.thrust_point - chassis.centre).to_real().cross(road.gradient);
        let [spring, bump_stop] = guesses.map(|guess| system.add_row(chassis.jacobian(road.gradient, moment), guess));
        Self { road, moment, ground_rate: ground_velocity.dot(road.gradient), spring, bump_stop }
    }

    /// Along the vehicle's up.
    pub fn impulse(&self, system: &System) -> Real {
        system.rows[self.spring].impulse() + system.rows[self.bump_stop].impulse()
    }

    /// The impulse along the ground's normal.
    pub fn normal_impulse(&self, system: &System) -> Real {
        self.impulse(system) * self.road.gradient.dot(self.road.hit.normal).at_least(0.0)
    }
}

impl Vehicle {
    /// An implicit spring, λ = dt (m (g + ω² x + 2 ζ ω ẋ) + k (x − x_other)) ≥ 0, where x is the rise at the end of the
    /// step and k a bar's stiffness. A rigid stop ends the travel.
    pub(super) fn set_strut_laws(
        &self,
        system: &mut System,
        index: usize,
        strut_of: impl Fn(usize) -> Option<Strut>,
        dt: Real,
    ) {
        let Some(strut) = strut_of(index) else { return };
        let def = &self.def.wheels[index];
        let mass = self.wheels[index].carried;
        let rise = strut.road.rise;
        let spring = TunedSpring::new(def.suspension.frequency, def.suspension.damping_ratio, dt);
        let mut force = mass * (self.gravity + spring.omega * spring.omega * rise);
        let mut weight = spring.inverse_compliance(mass);
        if let Some(bar) = self.def.anti_roll_bars.iter().find(|bar| bar.wheels.contains(&index)) {
            let other = bar.wheels[usize::from(bar.wheels[0] == index)];
            if let Some(other) = strut_of(other).filter(|other| other.road.touches && strut.road.touches) {
                force += bar.stiffness * (rise - other.road.rise);
                weight += bar.stiffness * dt * dt;
                system.rows[strut.spring].partner = Some((other.spring, bar.stiffness * dt * dt));
            } else {
                let [stiffness, preload] = self.hanging_spring(other, bar.stiffness, dt);
                force += stiffness * rise + preload;
                weight += stiffness * dt * dt;
            }
        }
        let bounds = [0.0, if strut.road.touches { Real::INFINITY } else { 0.0 }];
        system.rows[strut.spring].law = RowLaw { offset: force * dt, weight, target: strut.ground_rate, bounds };

        let travel = def.travel_or_default();
        let room = travel - rise;
        let recovery = (-room - BUMP_SLOP * travel).at_least(0.0) / BUMP_RECOVERY_TIME.at_least(dt);
        let least_rate = strut.ground_rate + recovery - room.at_least(0.0) / dt;
        system.rows[strut.bump_stop].hold(least_rate, mass, [0.0, Real::INFINITY]);
    }

    /// The stiffness and the preload of a bar in series with the spring of a wheel that is off the ground.
    fn hanging_spring(&self, index: usize, bar: Real, dt: Real) -> [Real; 2] {
        let suspension = self.def.wheels[index].suspension;
        let mass = self.wheels[index].carried;
        let omega = TunedSpring::new(suspension.frequency, suspension.damping_ratio, dt).omega;
        let share = bar / (bar + mass * omega * omega);
        [share * mass * omega * omega, share * mass * self.gravity]
    }
}
