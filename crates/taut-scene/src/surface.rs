//! How surfaces meet: materials, filters and stiffness.

use crate::validate::{Check, at_least_zero, positive, require, softness, vector};
use crate::{Combine, Vec3};

/// Stiffness that does not depend on the masses involved.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Softness {
    /// The natural frequency, in Hz.
    pub frequency: f64,
    /// 1 is critical damping.
    pub damping_ratio: f64,
}

/// The strength of a spring or a servo.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stiffness {
    /// By how it oscillates, whatever the masses.
    Tuned(Softness),
    /// By Hooke's law.
    Physical {
        /// In N/m or N·m/rad.
        stiffness: f64,
        /// In N·s/m or N·m·s/rad.
        damping: f64,
    },
}

impl Stiffness {
    pub(crate) fn check(self) -> Check {
        match self {
            Self::Tuned(tuned) => softness(Some(tuned)),
            Self::Physical { stiffness, damping } => {
                at_least_zero("stiffness", stiffness)?;
                at_least_zero("damping", damping)
            }
        }
    }
}

/// Friction that differs along one direction, as on a ski.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Grain {
    /// A unit vector in the collider's frame.
    pub direction: Vec3,
    /// The coefficient along `direction`. [`Material::friction`] holds across it.
    pub friction: f64,
}

impl Grain {
    /// This coefficient along a unit vector in the collider's frame.
    pub const fn new(direction: Vec3, friction: f64) -> Self {
        Self { direction, friction }
    }
}

/// A collider's surface.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Material {
    /// Coulomb's coefficient.
    pub friction: f64,
    /// The share of the approach speed that a bounce returns, from 0 to 1.
    pub restitution: f64,
    /// The approach speed in m/s below which nothing bounces; `None` leaves it to the engine.
    pub restitution_threshold: Option<f64>,
    /// How the pair's friction is found.
    pub friction_combine: Combine,
    /// Where two surfaces' priorities differ, the higher one's friction and resistances are the pair's.
    pub friction_priority: i32,
    /// A slippery surface has no friction against another such, or against one of lower priority.
    pub slippery: bool,
    /// How the pair's restitution is found.
    pub restitution_combine: Combine,
    /// The torque against rolling, as a share of load × radius.
    pub rolling_resistance: f64,
    /// The torque against spinning about the normal, as a share of load × radius.
    pub spinning_resistance: f64,
    /// Friction that differs along one direction.
    pub grain: Option<Grain>,
    /// How fast the surface moves, as on a conveyor, in m/s in the collider's frame.
    pub surface_velocity: Vec3,
    /// How fast the surface turns about the collider's origin, as on a turntable, in rad/s in its frame.
    pub surface_spin: Vec3,
    /// The contact's stiffness; `None` is as stiff as the engine can be.
    pub softness: Option<Softness>,
}

impl Material {
    /// A plain surface with this friction and restitution.
    pub fn new(friction: f64, restitution: f64) -> Self {
        Self {
            friction,
            restitution,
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

    /// Whether its surface slides or turns.
    pub fn moves(&self) -> bool {
        self.surface_velocity != Vec3::ZERO || self.surface_spin != Vec3::ZERO
    }

    pub(crate) fn check(&self) -> Check {
        at_least_zero("friction", self.friction)?;
        let (least, range) = if self.restitution_combine == Combine::Sum { (-1.0, "-1 to 1") } else { (0.0, "0 to 1") };
        require((least..=1.0).contains(&self.restitution), "restitution", self.restitution, range)?;
        at_least_zero("restitution threshold", self.restitution_threshold.unwrap_or(0.0))?;
        at_least_zero("rolling resistance", self.rolling_resistance)?;
        at_least_zero("spinning resistance", self.spinning_resistance)?;
        vector("surface velocity", self.surface_velocity)?;
        vector("surface spin", self.surface_spin)?;
        if let Some(grain) = self.grain {
            at_least_zero("friction along the grain", grain.friction)?;
            positive("the length of the grain's direction", grain.direction.length())?;
        }
        softness(self.softness)
    }
}

impl Default for Material {
    /// Friction 0.6 and no bounce.
    fn default() -> Self {
        Self::new(0.6, 0.0)
    }
}

/// Which colliders a collider touches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Filter {
    /// The layers that it belongs to, one to a bit.
    pub category: u32,
    /// The layers that it wants to touch.
    pub mask: u32,
}

/// Whose mask decides whether two colliders touch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FilterRule {
    /// Each must want the other, as in game engines.
    #[default]
    Both,
    /// It is enough that one wants the other, as in SDFormat.
    Either,
}

impl Filter {
    /// In every layer and touching every layer.
    pub const ALL: Self = Self { category: u32::MAX, mask: u32::MAX };
    /// Touching nothing.
    pub const NONE: Self = Self { category: 0, mask: 0 };

    /// In the layers of `category`, and wanting to touch those of `mask`.
    pub const fn new(category: u32, mask: u32) -> Self {
        Self { category, mask }
    }

    /// Whether colliders with these two filters touch.
    pub fn touches(self, other: Self, rule: FilterRule) -> bool {
        let wants = self.mask & other.category != 0;
        let wanted = other.mask & self.category != 0;
        match rule {
            FilterRule::Both => wants && wanted,
            FilterRule::Either => wants || wanted,
        }
    }
}

impl Default for Filter {
    fn default() -> Self {
        Self::ALL
    }
}
