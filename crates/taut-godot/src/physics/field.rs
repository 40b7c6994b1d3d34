//! The gravity and damping of a space or an area, and what a body gets from all that it is in.

use godot::prelude::*;

use super::convert::{checked_index, choice, flag, number, typed, vector};
use super::later::warn_once;
use super::object::Object;
use super::table::Table;
use crate::Result;

/// `PhysicsServer3D.AreaSpaceOverrideMode`.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Override {
    #[default]
    Disabled,
    Combine,
    CombineReplace,
    Replace,
    ReplaceCombine,
}

impl Override {
    const ALL: [Self; 5] = [Self::Disabled, Self::Combine, Self::CombineReplace, Self::Replace, Self::ReplaceCombine];

    fn read(value: &Variant) -> Result<Self> {
        choice("the override mode", typed("the override mode", value, "an integer")?, &Self::ALL)
    }
}

/// `PhysicsServer3D.AreaParameter`.
#[derive(Clone, Copy)]
enum Parameter {
    GravityMode,
    Gravity,
    GravityVector,
    GravityIsPoint,
    UnitDistance,
    /// Linear or angular.
    DampMode(usize),
    Damp(usize),
    Priority,
    WindForce,
    WindSource,
    WindDirection,
    WindAttenuation,
}

impl Parameter {
    fn at(index: i64) -> Result<Self> {
        use Parameter::*;
        let all = [
            GravityMode,
            Gravity,
            GravityVector,
            GravityIsPoint,
            UnitDistance,
            DampMode(0),
            Damp(0),
            DampMode(1),
            Damp(1),
            Priority,
            WindForce,
            WindSource,
            WindDirection,
            WindAttenuation,
        ];
        Ok(all[checked_index("the parameter", index, all.len())?])
    }
}

#[derive(Clone, PartialEq)]
pub struct Field {
    gravity_mode: Override,
    gravity: f32,
    /// A direction in the world, or a point in the area's frame.
    gravity_vector: Vector3,
    pub is_point: bool,
    unit_distance: f32,
    /// Linear, then angular.
    damp_modes: [Override; 2],
    damps: [f32; 2],
    priority: i64,
    /// Wind moves only soft bodies, so these are kept only to be read back.
    wind_force: f32,
    wind_source: Vector3,
    wind_direction: Vector3,
    wind_attenuation: f32,
}

impl Default for Field {
    fn default() -> Self {
        Self {
            gravity_mode: Override::Disabled,
            gravity: 9.8,
            gravity_vector: Vector3::DOWN,
            is_point: false,
            unit_distance: 0.0,
            damp_modes: Default::default(),
            damps: [0.1; 2],
            priority: 0,
            wind_force: 0.0,
            wind_source: Vector3::ZERO,
            wind_direction: Vector3::ZERO,
            wind_attenuation: 0.0,
        }
    }
}

impl Field {
    pub fn set(&mut self, parameter: i64, value: &Variant, instance: i64) -> Result<()> {
        match Parameter::at(parameter)? {
            Parameter::GravityMode => self.gravity_mode = Override::read(value)?,
            Parameter::Gravity => self.gravity = number("gravity", value)?,
            Parameter::GravityVector => self.gravity_vector = vector("the gravity vector", value)?,
            Parameter::GravityIsPoint => self.is_point = flag("gravity_point", value)?,
            Parameter::UnitDistance => self.unit_distance = number("the unit distance", value)?,
            Parameter::DampMode(which) => self.damp_modes[which] = Override::read(value)?,
            Parameter::Damp(which) => self.damps[which] = number("damping", value)?,
            Parameter::Priority => self.priority = typed("the priority", value, "an integer")?,
            Parameter::WindForce => {
                self.wind_force = number("the wind's force", value)?;
                if self.wind_force != 0.0 {
                    warn_once(instance, "wind does nothing, since it moves only soft bodies; use a constant force");
                }
            }
            Parameter::WindSource => self.wind_source = vector("the wind's source", value)?,
            Parameter::WindDirection => self.wind_direction = vector("the wind's direction", value)?,
            Parameter::WindAttenuation => self.wind_attenuation = number("the wind's attenuation", value)?,
        }
        Ok(())
    }

    pub fn get(&self, parameter: i64) -> Result<Variant> {
        Ok(match Parameter::at(parameter)? {
            Parameter::GravityMode => (self.gravity_mode as i64).to_variant(),
            Parameter::Gravity => self.gravity.to_variant(),
            Parameter::GravityVector => self.gravity_vector.to_variant(),
            Parameter::GravityIsPoint => self.is_point.to_variant(),
            Parameter::UnitDistance => self.unit_distance.to_variant(),
            Parameter::DampMode(which) => (self.damp_modes[which] as i64).to_variant(),
            Parameter::Damp(which) => self.damps[which].to_variant(),
            Parameter::Priority => self.priority.to_variant(),
            Parameter::WindForce => self.wind_force.to_variant(),
            Parameter::WindSource => self.wind_source.to_variant(),
            Parameter::WindDirection => self.wind_direction.to_variant(),
            Parameter::WindAttenuation => self.wind_attenuation.to_variant(),
        })
    }

    /// Whether an area with this field changes anything.
    pub fn overrides(&self) -> bool {
        self.gravity_mode != Override::Disabled || self.damp_modes != [Override::Disabled; 2]
    }

    /// Zero if it pulls towards a point.
    pub fn uniform_gravity(&self) -> Vector3 {
        if self.is_point { Vector3::ZERO } else { self.gravity_vector * self.gravity }
    }

    fn gravity_at(&self, point: Vector3, frame: Transform3D) -> Vector3 {
        let inward = frame * self.gravity_vector - point;
        match inward.try_normalized() {
            Some(direction) if self.is_point && self.unit_distance > 0.0 => {
                direction * (self.gravity * self.unit_distance.powi(2) / inward.length_squared())
            }
            Some(direction) if self.is_point => direction * self.gravity,
            _ => self.uniform_gravity(),
        }
    }
}

/// What acts on a body, its own scale and damping included.
#[derive(Clone, Copy, Default)]
pub struct Totals {
    pub gravity: Vector3,
    /// Linear, then angular.
    pub damps: [f32; 2],
}

impl Totals {
    pub fn of(object: &Object, objects: &Table<Object>, outside: &Field) -> Self {
        let body = &object.body;
        let found = body.areas.iter().filter_map(|&rid| objects.find(rid));
        let mut areas: Vec<_> = found.filter_map(|area| Some((&area.area.as_ref()?.field, area.transform))).collect();
        areas.sort_by_key(|(field, _)| std::cmp::Reverse(field.priority));
        let point = object.transform.origin;
        let gravities = areas.iter().map(|(field, frame)| (field.gravity_mode, field.gravity_at(point, *frame)));
        let gravity = overridden(gravities, outside.gravity_at(point, Transform3D::IDENTITY));
        let damp = |which: usize| {
            let damps = areas.iter().map(|(field, _)| (field.damp_modes[which], field.damps[which]));
            let own = body.damps[which];
            if own.replaces { own.rate } else { own.rate + overridden(damps, outside.damps[which]) }
        };
        Self { gravity: gravity * body.gravity_scale, damps: [damp(0), damp(1)] }
    }
}

/// Goes through the areas from the highest priority down, and then to the space.
fn overridden<T: Default + std::ops::Add<Output = T>>(areas: impl Iterator<Item = (Override, T)>, outside: T) -> T {
    let mut total = T::default();
    for (mode, value) in areas {
        match mode {
            Override::Disabled => {}
            Override::Combine => total = total + value,
            Override::CombineReplace => return total + value,
            Override::Replace => return value,
            Override::ReplaceCombine => total = value,
        }
    }
    total + outside
}
