//! Applies a scene's actuators, tendons and fluid drag to the world.

use std::sync::Arc;

use taut_scene::{Actuation, AxisId, DragBox, Engine, Instruments, MotorCommand, Scene, SimError, Simulator};

use super::{Simulation, convert, joints};
use crate::{Drive, Real};

/// A scene's rig as it runs.
#[derive(Clone)]
pub(super) struct RunningRig {
    pub actuation: Actuation,
    drag_boxes: Arc<[DragBox]>,
    instruments: Option<Instruments>,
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
        for (id, command) in self.actuation.commands() {
            simulation.command(id, command)?;
        }
        for drag in self.drag_boxes.iter() {
            if !simulation.is_asleep(drag.body) {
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

    /// Takes an axis's motor from its actuators and tendons.
    pub(super) fn release_motor(&mut self, id: AxisId) -> Result<(), SimError> {
        let own = self.rig.as_mut().and_then(|rig| rig.actuation.release(id));
        own.map_or(Ok(()), |own| self.command(id, own))
    }

    fn command(&mut self, id: AxisId, command: MotorCommand) -> Result<(), SimError> {
        if !self.is_joint_active(id.joint) {
            return Ok(());
        }
        self.edit_drive(id, |drive| {
            let drive = Drive { servo: command.servo.map(convert::stiffness), ..drive };
            joints::with_target(drive, command.target)
                .with_max_force(command.max_force as Real)
                .with_damping(command.damping as Real)
        })
    }
}
