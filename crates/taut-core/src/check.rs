//! Checks of input, which name the field, the value and the cure.

use std::fmt::Display;

use crate::math::Num;
use crate::{Error, Quat, Real, Vec3};

#[inline(always)]
fn require(holds: bool, field: &str, value: impl Display, unit: &str, cure: &str) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(refusal(field, &value, unit, cure)) }
}

#[cold]
fn refusal(field: &str, value: &dyn Display, unit: &str, cure: &str) -> Error {
    Error::invalid(field, format!("{value} {unit}").trim_end(), cure)
}

#[inline]
pub fn finite(field: &str, value: Real, unit: &str) -> Result<(), Error> {
    require(value.is_finite(), field, value, unit, "give a finite number")
}

pub fn positive(field: &str, value: Real, unit: &str) -> Result<(), Error> {
    require(value.is_finite() && value > 0.0, field, value, unit, "give a finite number above zero")
}

#[inline]
pub fn not_negative(field: &str, value: Real, unit: &str) -> Result<(), Error> {
    require(value.is_finite() && value >= 0.0, field, value, unit, "give a finite number, zero or more")
}

/// A cap, for which infinity means none.
#[inline]
pub fn cap(field: &str, value: Real, unit: &str) -> Result<(), Error> {
    require(value >= 0.0, field, value, unit, "give zero or more, or infinity for no cap")
}

pub fn tolerance(value: Real) -> Result<(), Error> {
    positive("tolerance", value, "")
}

pub fn work_budget(value: u32) -> Result<(), Error> {
    require(value > 0, "work budget", value, "", "give at least 1")
}

pub fn finite_vector<T: Num + Display + Into<f64>>(field: &str, v: Vec3<T>, unit: &str) -> Result<(), Error> {
    let holds = v.to_array().iter().all(|&part| part.into().is_finite());
    require(holds, field, v, unit, "give three finite numbers")
}

/// Returns the direction at unit length.
pub fn direction(field: &str, v: Vec3) -> Result<Vec3, Error> {
    let length = v.length();
    require(length.is_finite() && length > 0.0, field, v, "", "give a finite direction that is not zero")?;
    Ok(v / length)
}

/// Returns the rotation at unit length. One that already is keeps its bits.
pub fn rotation(field: &str, q: Quat) -> Result<Quat, Error> {
    let square = q.dot(q);
    require(square.is_finite() && square > 1e-12, field, q, "", "give a finite quaternion that is not zero")?;
    Ok(if (square - 1.0).abs() <= 4.0 * Real::EPSILON { q } else { q.normalized() })
}

/// Beyond the solar system. Bounding boxes are `f32`, and products of their sides must stay finite.
pub const FARTHEST: f64 = 1e13;

pub fn position(p: Vec3<f64>) -> Result<(), Error> {
    let holds = p.is_finite() && p.abs().max_part() <= FARTHEST;
    require(holds, "position", p, "m", "give three finite numbers, within 1e13 m of the origin")
}
