//! A collider's surface, and what it touches.

use std::mem::MaybeUninit;

use taut::{Combine, Error, Filter, Material};

use crate::enums::{c_enum, checked};
use crate::math::{TautSoftness, TautVec3, or_auto, unless_auto};
use crate::reserved::{check_reserved, reserved};

/// Which colliders a collider touches, by 32 layers, one to a bit. Each of two must want the other.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct TautFilter {
    pub member_of: u32,
    pub collides_with: u32,
    /// Between two filters with this mark, it is enough that one wants the other, as in SDFormat.
    pub either_way: bool,
}

impl From<TautFilter> for Filter {
    fn from(TautFilter { member_of, collides_with, either_way }: TautFilter) -> Self {
        Self { member_of, collides_with, either_way }
    }
}

impl From<Filter> for TautFilter {
    fn from(Filter { member_of, collides_with, either_way }: Filter) -> Self {
        Self { member_of, collides_with, either_way }
    }
}

/// How two surfaces' values make the pair's. When their rules differ, the later one in this list wins.
#[derive(Clone, Copy)]
#[repr(u32)]
pub enum TautCombine {
    Average,
    GeometricMean,
    Min,
    Multiply,
    Max,
    Sum,
}

c_enum!(TautCombine = Combine: Average, GeometricMean, Min, Multiply, Max, Sum);

/// A collider's surface.
#[repr(C)]
pub struct TautMaterial {
    /// Coulomb's coefficient.
    pub friction: f32,
    /// The share of the approach speed that a bounce returns, from 0 to 1.
    pub restitution: f32,
    /// The approach speed below which nothing bounces, in m/s. TAUT_AUTO is what gravity adds in two steps.
    pub restitution_threshold: f32,
    pub friction_combine: MaybeUninit<TautCombine>,
    pub restitution_combine: MaybeUninit<TautCombine>,
    /// Where two surfaces' priorities differ, the higher one's friction and resistances are the pair's.
    pub friction_priority: i32,
    /// The torques against rolling and spinning, as shares of load times radius.
    pub rolling_resistance: f32,
    pub spinning_resistance: f32,
    /// Unless it is zero, a direction in the collider's frame with another friction, as on a ski.
    pub grain: TautVec3,
    pub grain_friction: f32,
    /// Makes the surface move, as a conveyor's does, in m/s in the collider's frame.
    pub surface_velocity: TautVec3,
    /// Makes it turn about the collider's origin, as a turntable's does, in rad/s in the collider's frame.
    pub surface_spin: TautVec3,
    /// Makes its contacts springy.
    pub softness: TautSoftness,
    /// Whether it has no friction against another such, or against one of lower priority.
    pub slippery: bool,
    pub reserved: [u32; 11],
}

impl From<Material> for TautMaterial {
    fn from(material: Material) -> Self {
        let (grain, grain_friction) = material.friction_along().unwrap_or_default();
        Self {
            friction: material.friction(),
            restitution: material.restitution(),
            restitution_threshold: or_auto(material.restitution_threshold()),
            friction_combine: MaybeUninit::new(material.friction_combine().into()),
            restitution_combine: MaybeUninit::new(material.restitution_combine().into()),
            friction_priority: material.friction_priority(),
            rolling_resistance: material.rolling_resistance(),
            spinning_resistance: material.spinning_resistance(),
            grain: grain.into(),
            grain_friction,
            surface_velocity: material.surface_velocity().into(),
            surface_spin: material.surface_spin().into(),
            softness: material.softness().into(),
            slippery: material.is_slippery(),
            reserved: reserved(),
        }
    }
}

impl TautMaterial {
    pub(crate) unsafe fn build(&self) -> Result<Material, Error> {
        check_reserved("material", &self.reserved)?;
        Ok(Material {
            friction: self.friction,
            restitution: self.restitution,
            restitution_threshold: unless_auto(self.restitution_threshold),
            friction_combine: checked("friction_combine", self.friction_combine)?.into(),
            restitution_combine: checked("restitution_combine", self.restitution_combine)?.into(),
            friction_priority: self.friction_priority,
            rolling_resistance: self.rolling_resistance,
            spinning_resistance: self.spinning_resistance,
            grain: self.grain.given().map(|grain| (grain, self.grain_friction)),
            surface_velocity: self.surface_velocity.into(),
            surface_spin: self.surface_spin.into(),
            softness: self.softness.given(),
            slippery: self.slippery,
        })
    }
}

/// Friction of 0.6, and no bounce.
#[unsafe(no_mangle)]
pub extern "C" fn taut_default_material() -> TautMaterial {
    Material::default().into()
}
