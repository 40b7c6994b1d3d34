//! Describes a character.

use crate::{Error, Filter, Real, Vec3};
use taut_core::check;

/// Describes a character for [`Character::new`](crate::Character::new) and [`Character::tune`](crate::Character::tune),
/// which check it. The builders give the defaults.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CharacterDef {
    /// Its full height, in m.
    pub height: Real,
    /// In m.
    pub radius: Real,
    /// Where its feet start, in m.
    pub position: Vec3<f64>,
    /// Which way is up.
    pub up: Option<Vec3>,
    /// The steepest slope that it can stand on, in rad.
    pub max_slope: Real,
    /// The highest step that it walks up or down, in m.
    pub step_height: Real,
    /// In kg.
    pub mass: Real,
    /// The greatest force with which it pushes a body that it walks into, in N.
    pub push_force: Real,
    /// What it touches.
    pub filter: Filter,
    /// How fast it falls towards its feet, in m/s².
    pub gravity: Option<Real>,
    /// How fast its feet take away a knock, in m/s².
    pub traction: Real,
    /// The force that crushes it when it cannot give way, in N.
    pub crush_force: Real,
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
            gravity: None,
            traction: 8.0,
            crush_force: 8000.0,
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

    /// Sets the mass with which it weighs on what it stands on and takes a blow, in kg. The default is 80.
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

    /// Sets how fast it falls towards its feet, in m/s². The default is the strength of the world's gravity. The gravity
    /// scale of its body multiplies either.
    pub fn gravity(self, gravity: Real) -> Self {
        Self { gravity: Some(gravity), ..self }
    }

    /// Sets how fast its feet take away a knock, in m/s². It stands firm against this times its mass. The default is 8.
    pub fn traction(self, traction: Real) -> Self {
        Self { traction, ..self }
    }

    /// Sets the force that crushes it when it cannot give way, in N. The default is 8,000, and it may be infinite.
    pub fn crush_force(self, crush_force: Real) -> Self {
        Self { crush_force, ..self }
    }

    /// The unit direction that is up, where gravity is this.
    pub(super) fn up_under(&self, gravity: Vec3) -> Result<Vec3, Error> {
        check::direction(
            "the character's up",
            self.up.unwrap_or(if gravity == Vec3::ZERO { Vec3::Z } else { -gravity }),
        )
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
        check::not_negative("gravity", self.gravity.unwrap_or(0.0), "m/s²")?;
        check::not_negative("traction", self.traction, "m/s²")?;
        check::cap("crushing force", self.crush_force, "N")?;
        check::position(self.position)?;
        check::not_negative("pushing force", self.push_force, "N")
    }
}
