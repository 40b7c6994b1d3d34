//! The exact motion of the equilateral body as it slides on level ground, under Coulomb's law.

use taut_scene::Vec3;

use super::model::Triball;
use crate::integrate::Integrator;
use crate::mechanics::G;

/// A motion whose lesser part is under this share of the greater is a pure slide or a pure spin.
const PURE: f64 = 1e-9;
/// Below this slip speed in m/s the body counts as stopped, since the slip has no direction at rest.
const STOPPED: f64 = 1e-3;
/// The most that a ball's slip may turn in one step of the integration, in rad.
const MAX_SWING: f64 = 0.1;
/// In s. It carries the integration through a moment of no slip.
const MIN_STEP: f64 = 1e-6;

#[derive(Clone, Copy, Debug, Default)]
pub struct Planar {
    pub position: Vec3,
    pub yaw: f64,
    pub velocity: Vec3,
    pub spin: f64,
}

pub struct Slider {
    pub body: Triball,
    pub friction: f64,
}

impl Slider {
    fn reach(&self) -> f64 {
        self.body.arms(0.0)[0].length()
    }

    /// A bound on the speed at which any ball slips.
    pub fn slip_speed(&self, state: &Planar) -> f64 {
        state.velocity.length() + state.spin.abs() * self.reach()
    }

    pub fn kinetic_energy(&self, state: &Planar) -> f64 {
        (self.body.mass.mass * state.velocity.dot(state.velocity) + self.body.mass.inertia.z * state.spin.powi(2)) / 2.0
    }

    /// The velocity of each ball over the ground.
    pub fn slips(&self, state: &Planar) -> [Vec3; 3] {
        self.body.arms(state.yaw).map(|arm| state.velocity + Vec3::Z.cross(arm) * state.spin)
    }

    /// The ground's force on each ball: F = N (z − μ s), where s is the direction of its slip.
    pub fn forces(&self, state: &Planar) -> [Vec3; 3] {
        let drags = self.slips(state).map(|slip| slip.normalized().unwrap_or_default() * -self.friction);
        let loads = self.body.loads(self.body.arms(state.yaw), drags, Vec3::Z * -G);
        [0, 1, 2].map(|i| (Vec3::Z + drags[i]) * loads[i])
    }

    /// The acceleration and the angular acceleration.
    fn accelerations(&self, state: &Planar) -> (Vec3, f64) {
        let forces = self.forces(state);
        let arms = self.body.arms(state.yaw);
        let torque: f64 = arms.iter().zip(forces).map(|(arm, force)| arm.cross(force).z).sum();
        let force = forces[0] + forces[1] + forces[2];
        (Vec3::new(force.x, force.y, 0.0) / self.body.mass.mass, torque / self.body.mass.inertia.z)
    }

    /// The time until it stops, if it only slides or only spins, and so slows evenly.
    pub fn time_to_stop(&self, start: &Planar) -> Option<f64> {
        let speed = start.velocity.length();
        let rim_speed = start.spin.abs() * self.reach();
        let mass = self.body.mass;
        if rim_speed <= PURE * speed {
            Some(speed / (self.friction * G))
        } else if speed <= PURE * rim_speed {
            Some(mass.inertia.z * start.spin.abs() / (self.friction * mass.mass * G * self.reach()))
        } else {
            None
        }
    }

    /// The state at each of `times` after `start`.
    pub fn path(&self, start: Planar, times: impl Iterator<Item = f64>) -> Vec<Planar> {
        match self.time_to_stop(&start) {
            Some(stop) => times.map(|time| slow_evenly(start, time.min(stop), stop)).collect(),
            None => self.integrate(start, times),
        }
    }

    fn integrate(&self, start: Planar, times: impl Iterator<Item = f64>) -> Vec<Planar> {
        let unpack = |&[x, y, yaw, u, v, spin]: &[f64; 6]| Planar {
            position: Vec3::new(x, y, 0.0),
            yaw,
            velocity: Vec3::new(u, v, 0.0),
            spin,
        };
        let rate = |numbers: &[f64; 6]| {
            let state = unpack(numbers);
            if self.slip_speed(&state) < STOPPED {
                return [0.0; 6];
            }
            let (acceleration, angular) = self.accelerations(&state);
            [state.velocity.x, state.velocity.y, state.spin, acceleration.x, acceleration.y, angular]
        };
        let Planar { position: p, yaw, velocity: v, spin } = start;
        let mut integrator = Integrator::new(0.0, [p.x, p.y, yaw, v.x, v.y, spin]);
        let settled =
            |s: Planar| if self.slip_speed(&s) < STOPPED { Planar { velocity: Vec3::ZERO, spin: 0.0, ..s } } else { s };
        let advance = |time: f64| {
            while integrator.time < time {
                let step = self.safe_step(&unpack(&integrator.state));
                integrator.advance_to(time.min(integrator.time + step), rate);
            }
            settled(unpack(&integrator.state))
        };
        times.map(advance).collect()
    }

    /// A ball's friction swings round as its slip passes near zero, which needs shorter steps.
    fn safe_step(&self, state: &Planar) -> f64 {
        if self.slip_speed(state) < STOPPED {
            return f64::INFINITY;
        }
        let slowest = self.slips(state).map(Vec3::length).into_iter().fold(f64::INFINITY, f64::min);
        let fastest_change = state.spin.powi(2) * self.reach() + self.friction * G;
        (MAX_SWING * slowest / fastest_change).max(MIN_STEP)
    }
}

fn slow_evenly(start: Planar, time: f64, stop: f64) -> Planar {
    let left = if stop > 0.0 { 1.0 - time / stop } else { 0.0 };
    let span = time * (1.0 + left) / 2.0;
    Planar {
        position: start.position + start.velocity * span,
        yaw: start.yaw + start.spin * span,
        velocity: start.velocity * left,
        spin: start.spin * left,
    }
}

#[cfg(test)]
mod tests {
    use super::super::model::EQUILATERAL;
    use super::*;

    fn slider() -> Slider {
        Slider { body: Triball::new(EQUILATERAL, 0.0), friction: 0.9 }
    }

    #[test]
    fn sliding_with_spin_ends_where_an_independent_integration_does() {
        let start = Planar { velocity: Vec3::Y * 15.0, spin: 150.0, ..Planar::default() };
        let end = slider().path(start, [1.0].into_iter())[0];
        assert!((end.position - Vec3::new(0.428485, 12.231690, 0.0)).length() < 1e-5, "{end:?}");
        assert!((end.yaw - 122.602774).abs() < 1e-4 && (end.spin - 95.143258).abs() < 1e-3, "{end:?}");
    }

    #[test]
    fn integration_agrees_with_both_closed_forms() {
        let slide = Planar { velocity: Vec3::new(1.2, 1.6, 0.0), ..Planar::default() };
        let spin = Planar { spin: 50.0, ..Planar::default() };
        for (start, stop) in [(slide, 0.226757), (spin, 0.575964)] {
            assert!((slider().time_to_stop(&start).unwrap() - stop).abs() < 1e-6);
            let times = || [0.1, 0.2, 1.0].into_iter();
            for (a, b) in slider().path(start, times()).iter().zip(slider().integrate(start, times())) {
                assert!((a.position - b.position).length() < 1e-6 && (a.yaw - b.yaw).abs() < 1e-5, "{a:?} {b:?}");
            }
        }
    }
}
