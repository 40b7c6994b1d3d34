//! Reads and changes the properties of a running scene.

use std::sync::Arc;

use taut_scene::{AxisId, AxisProperties, Engine, Inertial, Property, SimError};

use super::{Simulation, convert};
use crate::{BodyKind, ColliderRef, Drive, Real};

impl Simulation {
    /// The colliders of one of the scene's bodies.
    pub(super) fn colliders_of(&self, body: usize) -> impl Iterator<Item = ColliderRef<'_>> {
        let merged = self.world_body(body).into_iter().flat_map(|merged| merged.colliders());
        merged.filter(move |collider| collider.user_data() == body as u64)
    }

    pub(super) fn read_axis_properties(&self, id: AxisId) -> Option<AxisProperties> {
        let (joint, axis) = self.world_axis(id)?;
        let drive = joint.drive(axis);
        let own = self.own_setting(id)?;
        let mut properties = AxisProperties::default();
        properties.servo = own.servo;
        properties.damping = own.damping;
        properties.friction = drive.friction as f64;
        properties.armature = drive.armature as f64;
        Some(properties)
    }

    pub(super) fn change_property(&mut self, property: Property) -> Result<(), SimError> {
        self.check_property(property)?;
        match property {
            Property::Inertial(body, inertial) => self.set_world_mass(body, inertial)?,
            Property::Friction(body, friction) => self.set_friction(body, friction)?,
            Property::Servo(id, servo) => {
                self.edit_active_drive(id, |drive| Drive { servo: servo.map(convert::stiffness), ..drive })?;
            }
            Property::Damping(id, damping) => {
                self.edit_active_drive(id, |drive| drive.with_damping(damping as Real))?
            }
            Property::JointFriction(id, force) => {
                self.edit_active_drive(id, |drive| drive.with_friction(force as Real))?
            }
            Property::Armature(id, inertia) => {
                self.edit_active_drive(id, |drive| drive.with_armature(inertia as Real))?
            }
            Property::ActuatorGain(..) | Property::ActuatorBias(..) => {}
        }
        self.note_property(property)
    }

    /// Refuses bad numbers, and what the scene does not have.
    pub(super) fn check_property(&self, property: Property) -> Result<(), SimError> {
        property.validate()?;
        match property {
            Property::Inertial(body, _) | Property::Friction(body, _) => self.link(body).map(drop),
            Property::Servo(id, _)
            | Property::Damping(id, _)
            | Property::JointFriction(id, _)
            | Property::Armature(id, _) => self.axis_ids(id).map(drop),
            Property::ActuatorGain(index, _) | Property::ActuatorBias(index, _) => {
                let unknown = || SimError::new(format!("there is no actuator {index}; give the index of the scene's"));
                self.actuator_gains(index).map(drop).ok_or_else(unknown)
            }
        }
    }

    /// Brings all but the world up to date with a property that has passed the checks.
    pub(super) fn note_property(&mut self, property: Property) -> Result<(), SimError> {
        self.changed_properties.insert(property.key(), property);
        if let Property::Inertial(body, inertial) = property {
            if self.articulation.inertial(body) != inertial {
                Arc::make_mut(&mut self.articulation).set_inertial(body, inertial);
            }
            let instruments = self.rig.iter_mut().flat_map(|rig| &mut rig.instruments);
            instruments.for_each(|instruments| instruments.set_inertial(body, inertial));
        }
        let ended = self.rig.as_mut().and_then(|rig| rig.actuation.set_property(property));
        ended.map_or(Ok(()), |(id, setting)| self.set_motor(id, setting))
    }

    fn set_world_mass(&mut self, body: usize, inertial: Inertial) -> Result<(), SimError> {
        let Some(merged) = self.world_body(body).filter(|merged| merged.kind() == BodyKind::Dynamic) else {
            return Ok(());
        };
        if self.articulation.inertial(body) == inertial {
            return Ok(());
        }
        let id = merged.id();
        let old_center = merged.center_of_mass();
        let linear = merged.linear_velocity();
        let angular = merged.angular_velocity();
        self.world.set_mass(id, convert::mass(self.articulation.merged_inertial_with(body, inertial)))?;
        let shift = (self.world.body(id)?.center_of_mass() - old_center).to_real();
        Ok(self.world.set_linear_velocity(id, linear + angular.cross(shift))?)
    }

    fn set_friction(&mut self, body: usize, friction: f64) -> Result<(), SimError> {
        let changed = self.colliders_of(body).filter(|collider| collider.material().friction != friction as Real);
        let changed: Vec<_> = changed.map(|collider| (collider.id(), collider.material())).collect();
        for (collider, material) in changed {
            self.world.set_material(collider, material.with_friction(friction as Real))?;
        }
        Ok(())
    }
}
