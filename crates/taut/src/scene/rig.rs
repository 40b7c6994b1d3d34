//! Applies a scene's actuators, tendons and fluid drag to the world.

use std::sync::Arc;

use taut_scene::{
    Actuation, AxisId, DragBox, Instruments, MotorCommand, MotorSetting, MotorSource, Scene, SimError, Simulator,
};

use super::{Simulation, convert, joints};
use crate::{Drive, Real};

/// A scene's rig as it runs.
#[derive(Clone, Default)]
pub(super) struct RunningRig {
    pub actuation: Actuation,
    drag_boxes: Arc<[DragBox]>,
    pub instruments: Option<Instruments>,
}

impl RunningRig {
    /// `None` if there is nothing to do at each step.
    pub fn new(scene: &Scene) -> Option<Box<Self>> {
        (scene.rig != Default::default()).then(|| {
            let drag_boxes = scene.rig.drag_boxes[..].into();
            Box::new(Self { actuation: Actuation::new(scene), drag_boxes, instruments: Instruments::new(scene) })
        })
    }

    fn prepare(&mut self, simulation: &mut Simulation, dt: f64) -> Result<(), SimError> {
        self.instruments.iter_mut().for_each(|instruments| instruments.prepare(simulation, dt));
        self.actuation.prepare(simulation, dt);
        for (id, setting) in self.actuation.settings() {
            simulation.set_motor(id, setting)?;
        }
        self.actuation.adhere(simulation)?;
        for drag in self.drag_boxes.iter() {
            if simulation.world_body(drag.body).is_some_and(|body| !body.is_asleep()) {
                let [force, torque] = drag.wrench(simulation.body_state(drag.body));
                simulation.apply_force(drag.body, force, torque)?;
            }
        }
        Ok(())
    }
}

impl Simulation {
    /// Lends the rig, which works through the simulation's own methods.
    fn with_rig<T: Default>(
        &mut self,
        work: impl FnOnce(&mut RunningRig, &mut Self) -> Result<T, SimError>,
    ) -> Result<T, SimError> {
        let Some(mut rig) = self.rig.take() else { return Ok(T::default()) };
        let outcome = work(&mut rig, self);
        self.rig = Some(rig);
        outcome
    }

    /// Sets the forces of a step that is about to be taken. A `dt` that the world will refuse must change nothing.
    pub(super) fn prepare_rig(&mut self, dt: f64) -> Result<(), SimError> {
        self.with_rig(|rig, simulation| if dt > 0.0 && dt.is_finite() { rig.prepare(simulation, dt) } else { Ok(()) })
    }

    pub(super) fn read_instruments(&mut self) -> Result<Vec<f64>, SimError> {
        self.with_rig(|rig, simulation| rig.instruments.as_ref().map_or(Ok(Vec::new()), |own| own.read(simulation)))
    }

    /// A scene with no rig gets one, which motor commands need.
    pub(super) fn actuation(&mut self) -> &mut Actuation {
        &mut self.rig.get_or_insert_default().actuation
    }

    /// Takes the actuators, and the masses that the sensors know, back to the scene's.
    pub(super) fn restart_rig(&mut self) {
        let Some(rig) = &mut self.rig else { return };
        rig.actuation = rig.actuation.restarted();
        if let Some(instruments) = &mut rig.instruments {
            (0..self.initial.links().len())
                .for_each(|body| instruments.set_inertial(body, self.initial.inertial(body)));
        }
    }

    /// What an axis of an active joint has when neither actuators nor a command drive it.
    pub(super) fn own_setting(&self, id: AxisId) -> Option<MotorSetting> {
        let (joint, axis) = self.world_axis(id)?;
        let drive = joint.drive(axis);
        let servo = drive.servo.map(convert::plain_stiffness);
        let present =
            MotorSetting { target: None, servo, max_force: drive.max_force as f64, damping: drive.damping as f64 };
        Some(self.rig.as_ref().and_then(|rig| rig.actuation.own_setting(id)).unwrap_or(present))
    }

    pub(super) fn command_motor(&mut self, id: AxisId, command: MotorCommand) -> Result<(), SimError> {
        let own = self.own_setting(id);
        let own =
            own.ok_or_else(|| SimError::new("there is no such free axis to drive; name a joint that can move"))?;
        self.actuation().set_source(id, MotorSource::Command(command), own)
    }

    /// Takes an axis's motor from its actuators and tendons, or from a command.
    pub(super) fn release_motor(&mut self, id: AxisId) -> Result<(), SimError> {
        let own = self.rig.as_mut().and_then(|rig| rig.actuation.release(id));
        own.map_or(Ok(()), |own| self.set_motor(id, own))
    }

    pub(super) fn set_motor(&mut self, id: AxisId, setting: MotorSetting) -> Result<(), SimError> {
        self.edit_active_drive(id, |drive| {
            let drive = Drive { servo: setting.servo.map(convert::stiffness), ..drive };
            joints::with_target(drive, setting.target)
                .with_max_force(setting.max_force as Real)
                .with_damping(setting.damping as Real)
        })
    }
}
