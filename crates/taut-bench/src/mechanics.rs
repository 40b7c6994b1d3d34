//! Energy, momentum and angles, from logged states.

use std::f64::consts::TAU;

use taut_scene::{BodyState, Quat, Vec3};

/// SDFormat's gravity, in m/s².
pub const G: f64 = 9.8;

/// A body's mass in kg, and its inertia in kg·m² along its own axes.
#[derive(Clone, Copy, Debug)]
pub struct Mass {
    pub mass: f64,
    pub inertia: Vec3,
}

impl Mass {
    /// L = R I Rᵀ ω, about the centre of mass.
    pub fn spin_momentum(self, state: &BodyState) -> Vec3 {
        let rotation = state.pose.rotation;
        rotation.rotate(rotation.inverse().rotate(state.angular_velocity).zip(self.inertia, |w, i| w * i))
    }

    pub fn spin_energy(self, state: &BodyState) -> f64 {
        self.spin_momentum(state).dot(state.angular_velocity) / 2.0
    }

    pub fn kinetic_energy(self, state: &BodyState) -> f64 {
        self.mass * state.linear_velocity.dot(state.linear_velocity) / 2.0 + self.spin_energy(state)
    }

    pub fn energy(self, state: &BodyState, gravity: Vec3) -> f64 {
        self.kinetic_energy(state) - self.mass * gravity.dot(state.pose.position)
    }
}

/// The largest value, and at least 0. Unlike `f64::max`, it lets no NaN pass for a good score.
pub fn largest(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().fold(0.0, |best, value| if value > best || value.is_nan() { value } else { best })
}

/// The angle of the turn from one attitude to another, in rad. It stays accurate near zero, where `acos` does not.
pub fn angle_between(a: Quat, b: Quat) -> f64 {
    let turn = a.inverse() * b;
    2.0 * turn.vector().length().atan2(turn.w.abs())
}

/// Roll, pitch and yaw about the fixed axes, in rad.
pub fn roll_pitch_yaw(Quat { w, x, y, z }: Quat) -> [f64; 3] {
    [
        (2.0 * (w * x + y * z)).atan2(1.0 - 2.0 * (x * x + y * y)),
        (2.0 * (w * y - x * z)).clamp(-1.0, 1.0).asin(),
        (2.0 * (w * z + x * y)).atan2(1.0 - 2.0 * (y * y + z * z)),
    ]
}

/// The same angle, from −π to π.
pub fn wrapped(angle: f64) -> f64 {
    angle - TAU * (angle / TAU).round()
}

pub fn horizontal(vector: Vec3) -> Vec3 {
    Vec3::new(vector.x, vector.y, 0.0)
}

/// The horizontal unit vector at this many degrees from x.
pub fn heading(degrees: f64) -> Vec3 {
    Vec3::new(degrees.to_radians().cos(), degrees.to_radians().sin(), 0.0)
}
