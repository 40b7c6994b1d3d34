//! What the engine says when it refuses input.

use std::fmt::{self, Display};

use crate::{Quat, Real, Vec3, math::Num};

/// Why a call was refused. A refused call changes nothing.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Error {
    /// A value that the engine cannot use.
    #[non_exhaustive]
    Invalid {
        /// What the value was meant for.
        field: String,
        /// The value, with its unit.
        value: String,
        /// What to give instead.
        cure: String,
    },
    /// An id whose object was removed.
    #[non_exhaustive]
    Gone {
        /// The kind of object and its number.
        id: String,
    },
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Invalid { field, value, cure } => write!(f, "{field} is {value}; {cure}"),
            Self::Gone { id } => {
                write!(f, "{id} is gone: it was removed, or belongs to another world; use the id of one that exists")
            }
        }
    }
}

impl std::error::Error for Error {}

impl Error {
    #[cold]
    pub(crate) fn invalid(field: impl Display, value: impl Display, cure: impl Display) -> Self {
        Self::Invalid { field: field.to_string(), value: value.to_string(), cure: cure.to_string() }
    }

    /// Names the object that the field belongs to.
    #[cold]
    pub(crate) fn of(self, owner: impl Display) -> Self {
        match self {
            Self::Invalid { field, value, cure } => Self::Invalid { field: format!("{field} of {owner}"), value, cure },
            other => other,
        }
    }
}

fn require(holds: bool, field: &str, value: impl Display, unit: &str, cure: &str) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::invalid(field, format!("{value} {unit}").trim_end(), cure)) }
}

pub(crate) fn finite(field: &str, value: Real, unit: &str) -> Result<(), Error> {
    require(value.is_finite(), field, value, unit, "give a finite number")
}

pub(crate) fn positive(field: &str, value: Real, unit: &str) -> Result<(), Error> {
    require(value.is_finite() && value > 0.0, field, value, unit, "give a finite number above zero")
}

pub(crate) fn not_negative(field: &str, value: Real, unit: &str) -> Result<(), Error> {
    require(value.is_finite() && value >= 0.0, field, value, unit, "give a finite number, zero or more")
}

/// A cap, for which infinity means none.
pub(crate) fn cap(field: &str, value: Real, unit: &str) -> Result<(), Error> {
    require(value >= 0.0, field, value, unit, "give zero or more, or infinity for no cap")
}

pub(crate) fn finite_vector<T: Num + Display + Into<f64>>(field: &str, v: Vec3<T>, unit: &str) -> Result<(), Error> {
    let holds = v.to_array().iter().all(|&part| part.into().is_finite());
    require(holds, field, v, unit, "give three finite numbers")
}

/// Returns the direction at unit length.
pub(crate) fn direction(field: &str, v: Vec3) -> Result<Vec3, Error> {
    let length = v.length();
    require(length.is_finite() && length > 0.0, field, v, "", "give a finite direction that is not zero")?;
    Ok(v / length)
}

/// Returns the rotation at unit length. One that already is keeps its bits.
pub(crate) fn rotation(field: &str, q: Quat) -> Result<Quat, Error> {
    let square = q.dot(q);
    require(square.is_finite() && square > 1e-12, field, q, "", "give a finite quaternion that is not zero")?;
    Ok(if (square - 1.0).abs() <= 4.0 * Real::EPSILON { q } else { q.normalized() })
}

/// Beyond the solar system. Bounding boxes are `f32`, and products of their sides must stay finite.
pub(crate) const FARTHEST: f64 = 1e13;

pub(crate) fn position(p: Vec3<f64>) -> Result<(), Error> {
    let holds = p.is_finite() && p.abs().max_part() <= FARTHEST;
    require(holds, "position", p, "m", "give three finite numbers, within 1e13 m of the origin")
}
