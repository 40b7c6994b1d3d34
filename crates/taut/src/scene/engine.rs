//! [`Engine`] for a world. Both precisions compile this one implementation.

use std::collections::BTreeMap;
use std::sync::Arc;

use taut_scene as plain;
use taut_scene::{
    ActuatorQuantity, AxisChange, AxisId, AxisProperties, BodyState, Engine, Inertial, JointQuantity, Keyframe,
    MergedBody, MotorCommand, Precision, Property, Scene, SimError, Simulator, StepCounts, Wrench,
};

use super::{Simulation, export, queries};
use crate::{Event, Real, Solver};

impl Simulation {
    /// Sets the states of bodies, and of no others. If one is refused, those before it are put back.
    fn place_bodies(&mut self, states: &[(usize, BodyState)]) -> Result<(), SimError> {
        let mut placed = Vec::with_capacity(states.len());
        for &(body, state) in states {
            let before = self.body_state(body);
            if let Err(error) = self.set_body_state(body, state) {
                placed.into_iter().try_for_each(|(body, before)| self.set_body_state(body, before))?;
                return Err(error);
            }
            placed.push((body, before));
        }
        Ok(())
    }

    /// Picks the whole turn of axes whose bodies have just been placed. Those that are locked or gone are passed over.
    fn set_turns(&mut self, angles: &[(AxisId, f64)]) -> Result<(), SimError> {
        for &(id, angle) in angles {
            if let Some((joint, axis)) = self.world_axis(id).filter(|&(joint, axis)| !joint.drive(axis).locks()) {
                self.world.set_joint_turn(joint.id(), axis, angle)?;
            }
        }
        Ok(())
    }

    /// The scene's name for each body and joint of the world, by the way its id prints.
    fn names_by_id<'a>(&self, source: &'a Scene) -> BTreeMap<String, &'a String> {
        let mut names = BTreeMap::new();
        // In reverse, so that a merged body ends with its first name.
        for (index, body) in source.bodies.iter().enumerate().rev() {
            names.extend(self.body_id(index).map(|id| (id.to_string(), &body.name)));
        }
        for (index, joint) in source.joints.iter().enumerate() {
            names.extend(self.joint_id(index).map(|id| (id.to_string(), &joint.name)));
        }
        names
    }
}

impl Engine for Simulation {
    fn precision(&self) -> Precision {
        if size_of::<Real>() == size_of::<f64>() { Precision::F64 } else { Precision::F32 }
    }

    fn warnings(&self) -> &[String] {
        &self.warnings
    }

    fn fork(&self) -> Box<dyn Engine> {
        Box::new(self.clone())
    }

    fn snapshot(&self) -> Vec<u8> {
        self.to_bytes()
    }

    fn restore(&mut self, snapshot: &[u8]) -> Result<(), SimError> {
        self.load_bytes(snapshot)
    }

    fn export(&self, source: &Scene) -> (Scene, Box<dyn Engine>) {
        let (mut scene, mut copy) = Self::from_world(self.world.clone());
        let names = self.names_by_id(source);
        let body_names = scene.bodies.iter_mut().map(|body| &mut body.name);
        for name in body_names.chain(scene.joints.iter_mut().map(|joint| &mut joint.name)) {
            if let Some(given) = names.get(name) {
                name.clone_from(given);
            }
        }
        copy.joint_names = super::joint_names(&scene);
        (scene, Box::new(copy))
    }

    fn skip_stiffness_ramp(&mut self, dt: f64) {
        export::skip_stiffness_ramp(&mut self.world, dt);
    }

    fn step_counts(&self) -> StepCounts {
        let report = self.world.report();
        let direct = self.world.islands().filter(|island| island.solver == Solver::Direct);
        let mut counts = StepCounts::default();
        counts.awake_bodies = report.awake_bodies;
        counts.direct_bodies = direct.map(|island| island.bodies.len()).sum();
        counts.constraints = report.constraints;
        counts.islands_over_budget = report.over_budget;
        counts
    }

    fn diverged_in_last_step(&self) -> bool {
        self.world.events().iter().any(|event| matches!(event, Event::Diverged(_)))
    }

    fn merged_body(&self, body: usize) -> Option<MergedBody> {
        let body = self.world_body(body)?;
        Some(MergedBody::new(body.id().index(), body.kind(), body.mass().total() as f64))
    }

    fn set_body_states(&mut self, states: &[(usize, BodyState)]) -> Result<(), SimError> {
        Arc::clone(&self.articulation).set_body_states(self, states)
    }

    fn is_joint_active(&self, joint: usize) -> bool {
        self.joint_id(joint).is_some_and(|id| self.world.joint(id).is_ok())
    }

    fn joint_value(&self, axis: AxisId, quantity: JointQuantity) -> Option<f64> {
        let (joint, axis) = self.world_axis(axis)?;
        Some(match quantity {
            JointQuantity::Position => joint.position(axis),
            JointQuantity::Velocity => joint.velocity(axis) as f64,
            JointQuantity::Effort => joint.effort(axis) as f64,
        })
    }

    fn set_joint_states(&mut self, changes: &[AxisChange]) -> Result<(), SimError> {
        let configuration = self.articulation.forward_kinematics(self, changes)?;
        self.place_bodies(&configuration.links)?;
        self.set_turns(&configuration.angles)
    }

    fn set_keyframe(&mut self, keyframe: &Keyframe) -> Result<(), SimError> {
        let mut actuation = self.actuation().clone();
        keyframe.actuators.iter().try_for_each(|&(index, inputs)| actuation.set_inputs(index, inputs))?;
        self.place_bodies(&keyframe.bodies)?;
        *self.actuation() = actuation;
        self.set_turns(&keyframe.positions)
    }

    fn set_motor_command(&mut self, axis: AxisId, command: MotorCommand) -> Result<(), SimError> {
        self.command_motor(axis, command)
    }

    fn actuator_value(&self, actuator: usize, quantity: ActuatorQuantity) -> Option<f64> {
        self.rig.as_ref()?.actuation.value(self, actuator, quantity)
    }

    fn set_activation(&mut self, actuator: usize, activation: f64) -> Result<(), SimError> {
        self.actuation().set_activation(actuator, activation)
    }

    fn actuator_gains(&self, actuator: usize) -> Option<[[f64; 3]; 2]> {
        self.rig.as_ref()?.actuation.gains(actuator)
    }

    fn inertial(&self, body: usize) -> Option<Inertial> {
        self.world_body(body).map(|_| self.articulation.inertial(body))
    }

    fn friction(&self, body: usize) -> Option<f64> {
        self.colliders_of(body).map(|collider| collider.material().friction as f64).max_by(f64::total_cmp)
    }

    fn axis_properties(&self, axis: AxisId) -> Option<AxisProperties> {
        self.read_axis_properties(axis)
    }

    fn set_property(&mut self, property: Property) -> Result<(), SimError> {
        self.change_property(property)
    }

    fn changed_properties(&self) -> Vec<Property> {
        self.changed_properties.values().copied().collect()
    }

    fn remove_body(&mut self, body: usize) -> Result<(), SimError> {
        self.discard_body(body)
    }

    fn add_weld(
        &mut self,
        name: &str,
        parent: Option<usize>,
        child: usize,
        breaks_at: [f64; 2],
    ) -> Result<usize, SimError> {
        self.append_weld(name, parent, child, breaks_at)
    }

    fn remove_joint(&mut self, joint: usize) -> Result<(), SimError> {
        self.discard_joint(joint)
    }

    fn joint_index(&self, name: &str) -> Option<usize> {
        let added = || Some(self.initial.ends().len() + self.added_welds.iter().position(|weld| weld.name == name)?);
        self.joint_names.get(name).copied().or_else(added)
    }

    fn joint_wrenches(&self, joints: &[usize]) -> Vec<Option<Wrench>> {
        self.read_wrenches(joints)
    }

    fn cast_rays(&mut self, rays: &[plain::Ray], ignored: &[usize]) -> Result<Vec<Option<plain::Hit>>, SimError> {
        queries::cast_rays(self, rays, ignored)
    }

    fn cast_segment(&self, ends: [plain::Vec3; 2], filter: plain::Filter) -> Vec<plain::Hit> {
        queries::cast_segment(self, ends, filter)
    }

    fn near_body(&self, body: usize, pose: plain::Pose, within: f64) -> Vec<plain::Hit> {
        queries::near_body(self, body, pose, within)
    }
}
