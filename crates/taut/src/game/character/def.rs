//! Describes a character before it is made.

use crate::{Error, Filter, Real, Vec3};
use taut_core::check;

/// Describes a character for [`Character::new`](crate::Character::new), which checks it.
#[derive(Clone, Debug, PartialEq)]
pub struct CharacterDef {
    pub(super) height: Real,
    pub(super) radius: Real,
    pub(super) position: Vec3<f64>,
    pub(super) up: Option<Vec3>,
    pub(super) max_slope: Real,
    pub(super) step_height: Real,
    pub(super) mass: Real,
    pub(super) push_force: Real,
    pub(super) filter: Filter,
}

impl CharacterDef {
    /// An upright capsule of this full height and this radius, in m, with its feet at the origin.
    pub fn new(height: Real, radius: Real) -> Self {
        Self {
            height,
            radius,
            position: Vec3::default(),
            up: None,
            max_slope: 0.8,
            step_height: height / 6.0,
            mass: 80.0,
            push_force: 500.0,
            filter: Filter::ALL,
        }
    }

    /// Sets the position of its feet, in m.
    pub fn at(self, position: impl Into<Vec3<f64>>) -> Self {
        Self { position: position.into(), ..self }
    }

    /// Sets which way is up. By default it is against the world's gravity, or along z if there is none.
    pub fn up(self, direction: impl Into<Vec3>) -> Self {
        Self { up: Some(direction.into()), ..self }
    }

    /// Sets the steepest slope that it can stand on, in rad. The default, 0.8, is just over 45°.
    pub fn max_slope(self, max_slope: Real) -> Self {
        Self { max_slope, ..self }
    }

    /// Sets the highest step that it walks up or down, in m. The default is a sixth of its height.
    pub fn step_height(self, step_height: Real) -> Self {
        Self { step_height, ..self }
    }

    /// Sets the mass with which it weighs on what it stands on, in kg. The default is 80.
    pub fn mass(self, mass: Real) -> Self {
        Self { mass, ..self }
    }

    /// Sets the greatest force with which it pushes a body that it walks into, in N. The default is 500.
    pub fn push_force(self, push_force: Real) -> Self {
        Self { push_force, ..self }
    }

    /// Sets what it touches.
    pub fn filter(self, filter: Filter) -> Self {
        Self { filter, ..self }
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        check::positive("radius", self.radius, "m")?;
        check::positive("height", self.height, "m")?;
        if self.height < 2.0 * self.radius {
            let cure = format!("give at least twice the radius, {} m", 2.0 * self.radius);
            return Err(Error::invalid("height", format_args!("{} m", self.height), cure));
        }
        if !(0.0..1.57).contains(&self.max_slope) {
            let cure = "give zero or more, and less than a right angle, 1.57 rad";
            return Err(Error::invalid("steepest slope", format_args!("{} rad", self.max_slope), cure));
        }
        check::not_negative("step height", self.step_height, "m")?;
        check::not_negative("mass", self.mass, "kg")?;
        check::not_negative("pushing force", self.push_force, "N")
    }
}
