//! Describes a collider.

use taut::{ColliderDef, ColliderRef, Error, Filter, Shape};

use crate::material::{TautFilter, TautMaterial, taut_default_material};
use crate::math::{TAUT_AUTO, TautQuat, TautVec3, given_axis, or_auto, unless_auto};
use crate::reserved::{check_reserved, reserved};

/// Describes a collider, apart from its shape.
#[repr(C)]
pub struct TautColliderDef {
    /// A number or a pointer of your own.
    pub user_data: u64,
    /// In its body's frame.
    pub position: TautVec3,
    pub rotation: TautQuat,
    /// In place of `rotation`: unless it is zero, where the shape's z points. That is the length of a capsule, a cylinder
    /// or a cone, and the up of a plane or a height field.
    pub axis: TautVec3,
    /// In kg/m^3.
    pub density: f32,
    /// In kg, or TAUT_AUTO to take it from the density.
    pub mass: f32,
    pub material: TautMaterial,
    pub filter: TautFilter,
    /// A sensor reports overlaps as events, pushes nothing and has no mass.
    pub sensor: bool,
    /// Makes it a sensor that detects other sensors too.
    pub detect_sensors: bool,
    /// Makes it a sensor that detects fixed colliders even while its own body is fixed.
    pub detect_fixed: bool,
    /// Whether the beginnings and ends of its contacts are events.
    pub report_contacts: bool,
    /// Whether taut_world_step_with offers its contacts.
    pub editable_contacts: bool,
    /// Whether it meets anything.
    pub enabled: bool,
    pub reserved: [u32; 15],
}

impl TautColliderDef {
    pub(super) unsafe fn build(&self, shape: Shape) -> Result<ColliderDef, Error> {
        check_reserved("collider_def", &self.reserved)?;
        let mut def = ColliderDef::new(shape)
            .user_data(self.user_data)
            .at(self.position)
            .rotation(self.rotation)
            .density(self.density)
            .material(self.material.build()?)
            .filter(self.filter.into())
            .enabled(self.enabled);
        if let Some(axis) = given_axis(self.axis, self.rotation)? {
            def = def.axis(axis);
        }
        if let Some(mass) = unless_auto(self.mass) {
            def = def.mass(mass);
        }
        let marks: [(bool, fn(_) -> _); _] = [
            (self.sensor, ColliderDef::sensor),
            (self.detect_sensors, ColliderDef::detect_sensors),
            (self.detect_fixed, ColliderDef::detect_fixed),
            (self.report_contacts, ColliderDef::report_contacts),
            (self.editable_contacts, ColliderDef::editable_contacts),
        ];
        Ok(marks.into_iter().fold(def, |def, (is_set, mark)| if is_set { mark(def) } else { def }))
    }
}

impl From<ColliderRef<'_>> for TautColliderDef {
    fn from(collider: ColliderRef) -> Self {
        Self {
            user_data: collider.user_data(),
            position: collider.local_pose().position.into(),
            rotation: collider.local_pose().rotation.into(),
            axis: TautVec3::default(),
            density: collider.density(),
            mass: or_auto(collider.given_mass()),
            material: collider.material().into(),
            filter: collider.filter().into(),
            sensor: collider.is_sensor(),
            detect_sensors: collider.is_sensor() && collider.detects_sensors(),
            detect_fixed: collider.is_sensor() && collider.detects_fixed(),
            report_contacts: collider.reports_contacts(),
            editable_contacts: collider.has_editable_contacts(),
            enabled: collider.is_enabled(),
            reserved: reserved(),
        }
    }
}

/// A collider at its body's origin, as dense as water, that touches everything.
#[unsafe(no_mangle)]
pub extern "C" fn taut_default_collider_def() -> TautColliderDef {
    TautColliderDef {
        user_data: 0,
        position: TautVec3::default(),
        rotation: TautQuat::default(),
        axis: TautVec3::default(),
        density: 1000.0,
        mass: TAUT_AUTO,
        material: taut_default_material(),
        filter: Filter::ALL.into(),
        sensor: false,
        detect_sensors: false,
        detect_fixed: false,
        report_contacts: false,
        editable_contacts: false,
        enabled: true,
        reserved: reserved(),
    }
}

#[test]
fn the_default_collider_is_the_engines() {
    let built = unsafe { taut_default_collider_def().build(Shape::plane()) }.unwrap();
    assert_eq!(format!("{built:?}"), format!("{:?}", ColliderDef::plane()));
}
