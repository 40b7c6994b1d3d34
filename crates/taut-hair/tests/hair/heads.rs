//! Poses and motions of a head. The GPU's tests use them too.

use taut::{Pose, Quat};

pub fn turned(vector: [f64; 3]) -> Pose<f64> {
    Pose::new([0.0; 3], Quat::from_rotation_vector(vector.into()))
}

pub fn at(position: [f64; 3]) -> Pose<f64> {
    Pose::new(position, Quat::IDENTITY.to_f64())
}

pub fn still(_: f64) -> Pose<f64> {
    at([0.0; 3])
}

pub fn nod(time: f64) -> Pose<f64> {
    let u = time.min(1.0);
    turned([-70f64.to_radians() * u * u * (3.0 - 2.0 * u), 0.0, 0.0])
}
