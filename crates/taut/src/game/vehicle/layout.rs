//! What follows from where the wheels are: their shares of the weight, and their steering angles.

use taut_core::math::{Num, atan2, sin_cos};

use super::{VehicleDef, WheelDef};
use crate::{Real, Vec3};

impl VehicleDef {
    /// The middle of the wheels that do not steer, or of all if they all do.
    pub(super) fn pivot(&self) -> Vec3 {
        let all_steer = self.wheels.iter().all(|wheel| wheel.steering != 0.0);
        let chosen = self.wheels.iter().filter(|wheel| all_steer || wheel.steering == 0.0);
        chosen.clone().fold(Vec3::ZERO, |sum, wheel| sum + wheel.position) / chosen.count() as Real
    }

    /// Ackermann's geometry: every axle points at one centre, so the inner wheel turns more.
    pub(super) fn steering_angle(&self, wheel: &WheelDef, steering: Real) -> Real {
        let angle = wheel.steering * steering;
        if angle == 0.0 {
            return 0.0;
        }
        let offset = wheel.position - self.pivot();
        let ahead = offset.dot(self.forward);
        if ahead.abs() < wheel.radius {
            return angle;
        }
        let (sin, cos) = sin_cos(angle as f64);
        atan2(sin, cos - sin * (offset.dot(self.left()) / ahead) as f64) as Real
    }

    /// The most even shares that sum to one and balance about the centre of mass: a plane fitted over the two level axes.
    pub(super) fn shares_of_weight(&self, centre: Vec3) -> impl Iterator<Item = Real> {
        let even = 1.0 / self.wheels.len() as Real;
        let middle = self.wheels.iter().fold(Vec3::ZERO, |sum, wheel| sum + wheel.position * even);
        let level = move |point: Vec3| [self.forward, self.left()].map(|axis| (point - middle).dot(axis));
        let mut xx = 0.0;
        let mut xy = 0.0;
        let mut yy = 0.0;
        for [x, y] in self.wheels.iter().map(|wheel| level(wheel.position)) {
            xx += x * x;
            xy += x * y;
            yy += y * y;
        }
        // Wheels on one line cannot balance across it.
        let ease = 1e-5 * (xx + yy);
        let xx = xx + ease;
        let yy = yy + ease;
        let [x, y] = level(centre);
        let scale = (xx * yy - xy * xy).reciprocal_or_zero();
        let slope = [(yy * x - xy * y) * scale, (xx * y - xy * x) * scale];
        let share = move |[x, y]: [Real; 2]| (even + slope[0] * x + slope[1] * y).at_least(0.1 * even);
        self.wheels.iter().map(move |wheel| share(level(wheel.position)))
    }
}
