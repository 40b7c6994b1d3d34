//! Surfaces, and how two of them meet.

use std::cmp::Ordering;

use super::{Combine, Softness};
use crate::math::Num;
use crate::{Error, Real, Vec3, check};

/// The pair's value, from each surface's.
pub fn combine(rule: Combine, a: Real, b: Real) -> Real {
    match rule {
        Combine::Average => 0.5 * (a + b),
        Combine::GeometricMean => (a * b).sqrt(),
        Combine::Min => a.at_most(b),
        Combine::Multiply => a * b,
        Combine::Max => a.at_least(b),
        Combine::Sum => a + b,
    }
}

/// The same for a friction or a resistance, of which a surface of higher priority has the whole say.
#[inline]
pub fn combine_friction(rule: Combine, [a, b]: [&Material; 2], values: [Real; 2]) -> Real {
    let (is_slippery, value) = match a.friction_priority.cmp(&b.friction_priority) {
        Ordering::Greater => (a.slippery, values[0]),
        Ordering::Less => (b.slippery, values[1]),
        Ordering::Equal => (a.slippery && b.slippery, combine(rule, values[0], values[1])),
    };
    if is_slippery { 0.0 } else { value }
}

/// A collider's surface. The default has friction 0.6 and no bounce.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Material {
    #[doc(hidden)]
    pub friction: Real,
    #[doc(hidden)]
    pub restitution: Real,
    #[doc(hidden)]
    pub restitution_threshold: Option<Real>,
    #[doc(hidden)]
    pub friction_combine: Combine,
    #[doc(hidden)]
    pub friction_priority: i32,
    #[doc(hidden)]
    pub slippery: bool,
    #[doc(hidden)]
    pub restitution_combine: Combine,
    #[doc(hidden)]
    pub rolling_resistance: Real,
    #[doc(hidden)]
    pub spinning_resistance: Real,
    /// A unit direction in the collider's frame, and the friction along it.
    #[doc(hidden)]
    pub grain: Option<(Vec3, Real)>,
    #[doc(hidden)]
    pub surface_velocity: Vec3,
    #[doc(hidden)]
    pub surface_spin: Vec3,
    #[doc(hidden)]
    pub softness: Option<Softness>,
}

impl Default for Material {
    fn default() -> Self {
        Self {
            friction: 0.6,
            restitution: 0.0,
            restitution_threshold: None,
            friction_combine: Combine::Average,
            friction_priority: 0,
            slippery: false,
            restitution_combine: Combine::Average,
            rolling_resistance: 0.0,
            spinning_resistance: 0.0,
            grain: None,
            surface_velocity: Vec3::ZERO,
            surface_spin: Vec3::ZERO,
            softness: None,
        }
    }
}

impl Material {
    /// Sets Coulomb's coefficient of friction.
    pub fn with_friction(self, friction: Real) -> Self {
        Self { friction, ..self }
    }

    /// Sets the share of the approach speed that a bounce returns, from 0 to 1. Under [`Combine::Sum`] it may be down to −1,
    /// and then takes from the other surface's.
    pub fn with_restitution(self, restitution: Real) -> Self {
        Self { restitution, ..self }
    }

    /// Sets the approach speed, in m/s, below which nothing bounces. A pair uses the greater of those given.
    /// By default it is the speed that gravity adds in two steps.
    pub fn with_restitution_threshold(self, speed: Real) -> Self {
        Self { restitution_threshold: Some(speed), ..self }
    }

    /// Sets how a pair's friction is found.
    pub fn with_friction_combine(self, friction_combine: Combine) -> Self {
        Self { friction_combine, ..self }
    }

    /// Where two surfaces' priorities differ, the higher one's friction and resistances are the pair's. The default is 0.
    pub fn with_friction_priority(self, friction_priority: i32) -> Self {
        Self { friction_priority, ..self }
    }

    /// A slippery surface has no friction against another such, or against one of lower priority.
    pub fn with_slippery(self, slippery: bool) -> Self {
        Self { slippery, ..self }
    }

    /// Sets how a pair's restitution is found.
    pub fn with_restitution_combine(self, restitution_combine: Combine) -> Self {
        Self { restitution_combine, ..self }
    }

    /// Sets the torque against rolling, as a share of load × radius. A pair uses the greater value.
    pub fn with_rolling_resistance(self, rolling_resistance: Real) -> Self {
        Self { rolling_resistance, ..self }
    }

    /// Sets the torque against spinning about the normal, as a share of load × radius. A pair uses the greater value.
    pub fn with_spinning_resistance(self, spinning_resistance: Real) -> Self {
        Self { spinning_resistance, ..self }
    }

    /// Gives the surface another coefficient of friction along one direction of the collider's frame, as on a ski.
    pub fn with_friction_along(self, direction: impl Into<Vec3>, friction: Real) -> Self {
        Self { grain: Some((direction.into(), friction)), ..self }
    }

    /// Makes the surface move, as a conveyor's does, in m/s in the collider's frame.
    pub fn with_surface_velocity(self, velocity: impl Into<Vec3>) -> Self {
        Self { surface_velocity: velocity.into(), ..self }
    }

    /// Makes the surface turn about the collider's origin, as a turntable's or a roller's does, in rad/s in its frame.
    pub fn with_surface_spin(self, angular_velocity: impl Into<Vec3>) -> Self {
        Self { surface_spin: angular_velocity.into(), ..self }
    }

    /// Makes contacts springy. A pair uses the lower frequency.
    pub fn with_softness(self, softness: Softness) -> Self {
        Self { softness: Some(softness), ..self }
    }

    /// Coulomb's coefficient of friction.
    pub fn friction(&self) -> Real {
        self.friction
    }

    /// The share of the approach speed that a bounce returns.
    pub fn restitution(&self) -> Real {
        self.restitution
    }

    /// The approach speed, in m/s, below which nothing bounces, if it was given.
    pub fn restitution_threshold(&self) -> Option<Real> {
        self.restitution_threshold
    }

    /// How a pair's friction is found.
    pub fn friction_combine(&self) -> Combine {
        self.friction_combine
    }

    /// Its priority in a pair's friction.
    pub fn friction_priority(&self) -> i32 {
        self.friction_priority
    }

    /// Whether it has no friction against its like.
    pub fn is_slippery(&self) -> bool {
        self.slippery
    }

    /// How a pair's restitution is found.
    pub fn restitution_combine(&self) -> Combine {
        self.restitution_combine
    }

    /// Its resistance to rolling, as a share of load × radius.
    pub fn rolling_resistance(&self) -> Real {
        self.rolling_resistance
    }

    /// Its resistance to spinning, as a share of load × radius.
    pub fn spinning_resistance(&self) -> Real {
        self.spinning_resistance
    }

    /// The direction in which it has another friction, and that friction.
    pub fn friction_along(&self) -> Option<(Vec3, Real)> {
        self.grain
    }

    /// The velocity of its surface, in m/s in the collider's frame.
    pub fn surface_velocity(&self) -> Vec3 {
        self.surface_velocity
    }

    /// The angular velocity of its surface, in rad/s in the collider's frame.
    pub fn surface_spin(&self) -> Vec3 {
        self.surface_spin
    }

    /// The stiffness of its contacts, if it was given.
    pub fn softness(&self) -> Option<Softness> {
        self.softness
    }

    /// The velocity of its surface at a point, both in the collider's frame.
    #[doc(hidden)]
    pub fn surface_velocity_at(&self, point: Vec3) -> Vec3 {
        self.surface_velocity + self.surface_spin.cross(point)
    }

    #[doc(hidden)]
    pub fn checked(mut self) -> Result<Self, Error> {
        check::not_negative("friction", self.friction, "")?;
        let least = if self.restitution_combine == Combine::Sum { -1.0 } else { 0.0 };
        if !(least..=1.0).contains(&self.restitution) {
            return Err(Error::invalid("restitution", self.restitution, format!("give {least} to 1")));
        }
        check::cap("restitution threshold", self.restitution_threshold.unwrap_or(0.0), "m/s")?;
        check::not_negative("rolling resistance", self.rolling_resistance, "")?;
        check::not_negative("spinning resistance", self.spinning_resistance, "")?;
        check::finite_vector("surface velocity", self.surface_velocity, "m/s")?;
        check::finite_vector("surface spin", self.surface_spin, "rad/s")?;
        self.softness.map_or(Ok(()), Softness::check)?;
        if let Some((direction, friction)) = &mut self.grain {
            check::not_negative("friction along the direction", *friction, "")?;
            *direction = check::direction("friction direction", *direction)?;
        }
        Ok(self)
    }
}

/// A surface for each triangle of a mesh or a height field, or for each part of a compound.
#[derive(Clone, Debug, PartialEq)]
pub struct Palette {
    pub materials: Vec<Material>,
    /// For each piece, its place among those.
    pub indices: Vec<u8>,
}

impl Palette {
    /// With its directions of friction at unit length.
    pub fn checked(mut self) -> Result<Self, Error> {
        for (index, material) in self.materials.iter_mut().enumerate() {
            *material = material.checked().map_err(|error| error.of(format_args!("material {index}")))?;
        }
        let Some(piece) = self.indices.iter().position(|&index| usize::from(index) >= self.materials.len()) else {
            return Ok(self);
        };
        let cure = format!("give an index below {}, the number of materials", self.materials.len());
        Err(Error::invalid(format_args!("the material of piece {piece}"), self.indices[piece], cure))
    }
}
