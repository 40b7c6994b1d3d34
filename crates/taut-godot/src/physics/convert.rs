//! Godot's values as taut's, and the checks that they pass on the way in.

use std::fmt::Display;

use godot::prelude::*;
use taut::{Pose, Quat, Vec3};

use crate::Result;

/// The greatest size of any number that is taken. Squares of larger ones, times a mass, leave the range of `f32`.
const GREATEST: f32 = 1e12;

pub fn to_taut(vector: Vector3) -> Vec3 {
    Vec3::new(vector.x, vector.y, vector.z)
}

pub fn to_godot(vector: Vec3) -> Vector3 {
    Vector3::new(vector.x, vector.y, vector.z)
}

pub fn basis_of(rotation: Quat) -> Basis {
    let [x, y, z] = taut::internal::Mat3::from_rotation(rotation).columns().map(to_godot);
    Basis::from_cols(x, y, z)
}

pub fn transform_of(pose: Pose<f64>) -> Transform3D {
    Transform3D::new(basis_of(pose.rotation.to_real()), to_godot(pose.position.to_real()))
}

/// A transform as a rigid pose and the stretch that comes before it, which is exactly the identity if it is nearly so.
/// `None` if it flattens things.
pub fn split(transform: Transform3D) -> Option<(Pose<f64>, Basis)> {
    let (pose, stretch) = crate::space::split(transform)?;
    let pose = Pose { rotation: pose.rotation.normalized(), ..pose };
    Some((pose, if crate::space::are_alike(stretch, Basis::IDENTITY) { Basis::IDENTITY } else { stretch }))
}

pub trait Bounded: Copy + Display {
    fn is_bounded(self) -> bool;
}

impl Bounded for f32 {
    fn is_bounded(self) -> bool {
        self.abs() <= GREATEST
    }
}

impl Bounded for Vector3 {
    fn is_bounded(self) -> bool {
        self.x.is_bounded() && self.y.is_bounded() && self.z.is_bounded()
    }
}

impl Bounded for Transform3D {
    fn is_bounded(self) -> bool {
        self.origin.is_bounded() && self.basis.rows.iter().all(|row| row.is_bounded())
    }
}

pub fn finite<T: Bounded>(name: &str, value: T) -> Result<T> {
    match value.is_bounded() {
        true => Ok(value),
        false => Err(format!("{name} is {value}; give finite numbers, within {GREATEST:e} of zero").into()),
    }
}

pub fn not_negative(name: &str, value: f32) -> Result<f32> {
    match finite(name, value)? >= 0.0 {
        true => Ok(value),
        false => Err(format!("{name} is {value}; give zero or more").into()),
    }
}

fn mistyped(name: &str, value: &Variant, wanted: &str) -> Box<dyn std::error::Error> {
    // Writing the value itself could run a script's `_to_string`.
    format!("{name} is of type {:?}; give {wanted}", value.get_type()).into()
}

pub fn typed<T: FromGodot>(name: &str, value: &Variant, wanted: &str) -> Result<T> {
    value.try_to_relaxed().map_err(|_| mistyped(name, value, wanted))
}

pub fn number(name: &str, value: &Variant) -> Result<f32> {
    finite(name, typed::<f64>(name, value, "a number")? as f32)
}

pub fn vector(name: &str, value: &Variant) -> Result<Vector3> {
    finite(name, typed(name, value, "a Vector3")?)
}

pub fn flag(name: &str, value: &Variant) -> Result<bool> {
    typed(name, value, "true or false")
}

/// The member of one of Godot's enums, given all of them in order.
pub fn choice<T: Copy>(name: &str, index: i64, all: &[T]) -> Result<T> {
    Ok(all[checked_index(name, index, all.len())?])
}

pub fn checked_index(name: &str, index: i64, count: usize) -> Result<usize> {
    let found = usize::try_from(index).ok().filter(|&index| index < count);
    found.ok_or_else(|| format!("{name} is {index}; give one that is at least 0 and under {count}").into())
}
