//! Reads a collider.

use taut_core::model::Collider;

use super::ColliderRef;
use crate::{BodyId, Filter, Material, Pose, Real, Shape, Vec3};

impl<'a> ColliderRef<'a> {
    fn record(&self) -> &'a Collider {
        &self.world.model.colliders[self.slot]
    }

    /// The body that it is attached to.
    pub fn body(&self) -> BodyId {
        self.world.body_id(self.record().body)
    }

    /// Its shape.
    pub fn shape(&self) -> &'a Shape {
        &self.record().shape
    }

    /// Its frame in the world.
    pub fn pose(&self) -> Pose<f64> {
        self.world.rigid(self.record().body).state.inertial_pose() * self.record().local.to_f64()
    }

    /// Its frame within its body's.
    pub fn local_pose(&self) -> Pose {
        self.record().properties.pose
    }

    /// Its surface.
    pub fn material(&self) -> Material {
        self.record().properties.material
    }

    /// The surface of a [piece](crate::Hit::piece) of its shape, which is the collider's unless the pieces have their own.
    pub fn material_of(&self, piece: u32) -> Material {
        *self.record().properties.material_of(piece)
    }

    /// The materials and the indices of its [pieces](crate::ColliderDef::piece_materials), if it was given any.
    pub fn piece_materials(&self) -> Option<(&'a [Material], &'a [u8])> {
        self.record().properties.palette.as_deref().map(|palette| (&palette.materials[..], &palette.indices[..]))
    }

    /// What it touches.
    pub fn filter(&self) -> Filter {
        self.record().properties.filter
    }

    /// Whether it is a sensor.
    pub fn is_sensor(&self) -> bool {
        self.record().properties.role.sensor
    }

    /// Whether it [detects sensors](crate::ColliderDef::detect_sensors) while it is one.
    pub fn detects_sensors(&self) -> bool {
        self.record().properties.sensing.sensors
    }

    /// Whether it [detects fixed colliders](crate::ColliderDef::detect_fixed) while it is a fixed sensor.
    pub fn detects_fixed(&self) -> bool {
        self.record().properties.sensing.fixed
    }

    /// Whether it reports its contacts.
    pub fn reports_contacts(&self) -> bool {
        self.record().properties.role.reports
    }

    /// Whether its contacts are editable.
    pub fn has_editable_contacts(&self) -> bool {
        self.record().properties.role.editable
    }

    /// Whether it is [enabled](crate::World::set_collider_enabled) itself. Its body may still be disabled.
    pub fn is_enabled(&self) -> bool {
        self.record().properties.enabled
    }

    /// Its density, in kg/m³.
    pub fn density(&self) -> Real {
        self.record().properties.density
    }

    /// The [mass](crate::ColliderDef::mass) that it was given, if any, in kg.
    pub fn given_mass(&self) -> Option<Real> {
        self.record().properties.given_mass
    }

    /// The low and high corners of a box around it, in m in the world. It is the least such box if the shape is convex.
    pub fn bounds(&self) -> (Vec3<f64>, Vec3<f64>) {
        let pose = self.pose();
        let (low, high) = self.shape().bounds(pose.rotation.to_real());
        (pose.position + low.to_f64(), pose.position + high.to_f64())
    }
}
