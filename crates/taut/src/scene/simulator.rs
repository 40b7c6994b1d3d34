//! [`Simulator`] for a world, in the scene's own indices.

use std::collections::BTreeMap;

use taut_scene as plain;
use taut_scene::{AxisId, BodyState, Drag, JointState, SimError, Simulator, Target, Wrench};

use super::convert::{self, plain_point, plain_pose, plain_vector};
use super::{Grab, SceneJoint, Simulation, export, joints};
use crate::{Axis, BodyId, BodyKind, Drive, JointDef, JointId, Pose, Quat, Real};

/// The most that a drag accelerates its body, in m/s²: enough to lift it with its neighbours, too little to wreck a
/// scene with a flick of the mouse.
const DRAG_ACCELERATION: Real = 300.0;

/// The rate at which a dragged body's spin decays, in 1/s, so that it hangs from the hand instead of whirling.
const DRAG_SPIN_DECAY: Real = 4.0;

impl Simulation {
    fn start_grab(&mut self, drag: Drag) -> Result<JointId, SimError> {
        let (link, id) = self.link(drag.body)?;
        let body = self.world.body(id)?;
        if body.kind() != BodyKind::Dynamic {
            return Err(SimError::new("only a dynamic body can be dragged"));
        }
        let mass = body.mass();
        let held = convert::point(link.frame.transform_point(drag.local_point));
        let least_moment = (0..3).map(|axis| mass.inertia()[axis][axis]).fold(Real::INFINITY, Real::min);
        let damped = Drive::FREE.with_damping(DRAG_SPIN_DECAY * least_moment);
        let frames = [
            Pose::new(convert::point(drag.target), Quat::IDENTITY.to_f64()),
            Pose::new(held, body.pose().rotation.inverse()),
        ];
        let grab = JointDef::grab(id, DRAG_ACCELERATION * mass.total()).frames(frames[0], frames[1]);
        let grab =
            [Axis::AboutX, Axis::AboutY, Axis::AboutZ].into_iter().fold(grab, |grab, axis| grab.drive(axis, damped));
        Ok(self.world.add_joint(grab)?)
    }

    fn islands(&self) -> Vec<plain::IslandReport> {
        let mut reports = Vec::new();
        let mut island_of = BTreeMap::new();
        let mut worst_bodies = Vec::new();
        for island in self.world.islands() {
            island_of.extend(island.bodies.iter().map(|&body| (body, reports.len())));
            let mut report = plain::IslandReport::default();
            report.solver = island.solver;
            report.error = island.error as f64;
            report.signal = island.signal;
            report.substeps = island.substeps;
            report.work = island.work;
            report.over_budget = island.over_budget;
            report.joint_error = island.joint_error as f64;
            report.penetration = island.penetration as f64;
            reports.push(report);
            worst_bodies.push(island.worst_body);
        }
        for (index, link) in self.articulation.links().iter().enumerate() {
            let body = self.body_ids[link.body];
            if let Some(&island) = island_of.get(&body) {
                reports[island].bodies.push(index);
                if worst_bodies[island] == Some(body) {
                    reports[island].worst_body.get_or_insert(index);
                }
            }
        }
        reports
    }
}

impl Simulator for Simulation {
    fn step(&mut self, dt: f64) -> Result<(), SimError> {
        self.step_by(dt, |world, dt| world.step(dt).map(drop))
    }

    fn body_count(&self) -> usize {
        self.articulation.links().len()
    }

    fn body_state(&self, body: usize) -> BodyState {
        self.world_body(body).map_or_else(BodyState::default, |merged| {
            self.articulation.links()[body].state(BodyState {
                pose: plain_pose(merged.pose()),
                linear_velocity: plain_vector(merged.linear_velocity()),
                angular_velocity: plain_vector(merged.angular_velocity()),
            })
        })
    }

    fn is_asleep(&self, body: usize) -> bool {
        self.world_body(body).is_some_and(|merged| merged.is_asleep())
    }

    fn diverged(&self) -> Vec<usize> {
        (0..self.body_count())
            .filter(|&body| self.world_body(body).is_some_and(|merged| merged.has_diverged()))
            .collect()
    }

    fn joint_state(&self, id: AxisId) -> Option<JointState> {
        match self.joints.get(id.joint)? {
            SceneJoint::Merged(positions) => Some(JointState::new(*positions.get(id.axis)?, 0.0)),
            SceneJoint::Live(..) => {
                let (joint, axis) = self.world_axis(id)?;
                let (position, velocity) = joint.position_and_velocity(axis);
                Some(JointState::new(position, velocity as f64))
            }
        }
    }

    fn contacts(&self) -> Vec<plain::Contact> {
        let mut contacts = Vec::new();
        for manifold in self.world.contacts() {
            let [Some(body_a), Some(body_b)] = manifold.colliders.map(|collider| self.owner(collider)) else {
                continue;
            };
            contacts.extend(manifold.points().iter().map(|point| {
                let mut contact =
                    plain::Contact::new([body_a, body_b], plain_point(point.position), plain_vector(manifold.normal));
                contact.depth = -point.separation as f64;
                contact.force = plain_vector(point.force);
                contact
            }));
        }
        contacts
    }

    fn report(&self) -> plain::StepReport {
        let mut report = plain::StepReport::default();
        report.islands = self.islands();
        report.joint_error = self.world.report().joint_error as f64;
        report.penetration = self.world.report().penetration as f64;
        let gravity = self.world.settings().gravity().to_f64();
        for body in self.world.bodies().filter(|body| body.kind() == BodyKind::Dynamic) {
            let gravitational_mass = body.mass().total() as f64 * export::gravity_scale(&self.world, body.id());
            report.kinetic_energy += body.kinetic_energy() as f64;
            report.potential_energy -= gravitational_mass * gravity.dot(body.center_of_mass());
        }
        let is_broken = |&joint: &usize| self.joint_id(joint).is_some_and(|id| self.world.joint(id).is_err());
        report.broken_joints = (0..self.initial.ends().len()).filter(is_broken).collect();
        report
    }

    fn worst_over_budget(&self) -> Option<plain::OverBudget> {
        let worst = self.world.report().worst_over_budget?;
        let body = self.articulation.links().iter().position(|link| self.body_ids[link.body] == worst.body)?;
        Some(plain::OverBudget::new(body, worst.error as f64))
    }

    fn settings(&self) -> plain::Settings {
        convert::plain_settings(self.world.settings())
    }

    fn state_hash(&self) -> u64 {
        self.world.state_hash()
    }

    fn set_target(&mut self, id: AxisId, target: Option<Target>) -> Result<(), SimError> {
        self.release_motor(id)?;
        self.edit_drive(id, |drive| joints::with_target(drive, target))
    }

    fn set_control(&mut self, actuator: usize, control: f64) -> Result<(), SimError> {
        self.actuation().set_control(actuator, control)
    }

    fn read_sensors(&mut self) -> Result<Vec<f64>, SimError> {
        self.read_instruments()
    }

    fn set_body_state(&mut self, body: usize, state: BodyState) -> Result<(), SimError> {
        let (link, id) = self.link(body)?;
        let state = link.merged_state(state);
        let before = self.world.body(id)?.pose();
        self.world.set_pose(id, convert::point(state.pose.position), convert::rotation(state.pose.rotation))?;
        let linear = convert::vector(state.linear_velocity);
        let angular = convert::vector(state.angular_velocity);
        if self.world.body(id)?.kind() != BodyKind::Fixed
            && let Err(error) = self.world.set_velocity(id, linear, angular)
        {
            self.world.set_pose(id, before.position, before.rotation.to_real())?;
            return Err(error.into());
        }
        Ok(())
    }

    fn apply_force(&mut self, body: usize, force: plain::Vec3, torque: plain::Vec3) -> Result<(), SimError> {
        let (link, id) = self.link(body)?;
        let arm = plain_pose(self.world.body(id)?.pose()).rotation.rotate(link.arm);
        // A force that is not finite spoils this sum too, so it is refused before anything is applied.
        self.world.apply_torque(id, convert::vector(torque + arm.cross(force)))?;
        self.world.apply_force(id, convert::vector(force))?;
        self.applied.next.push((body, Wrench { force, torque }));
        Ok(())
    }

    fn drag(&mut self, drag: Option<Drag>) -> Result<(), SimError> {
        if let (Some(drag), Some(grab)) = (drag, self.grab)
            && (drag.body, drag.local_point) == (grab.body, grab.local_point)
        {
            let target = convert::point(drag.target);
            return Ok(self.world.set_joint_frame(grab.joint, BodyId::WORLD, target, Quat::IDENTITY)?);
        }
        if let Some(grab) = self.grab.take().filter(|grab| self.world.joint(grab.joint).is_ok()) {
            self.world.remove_joint(grab.joint)?;
        }
        if let Some(drag) = drag {
            self.grab = Some(Grab { body: drag.body, local_point: drag.local_point, joint: self.start_grab(drag)? });
        }
        Ok(())
    }

    fn add_body(&mut self, body: &plain::Body) -> Result<usize, SimError> {
        self.append_body(body)
    }

    fn set_settings(&mut self, settings: &plain::Settings) -> Result<(), SimError> {
        Ok(self.world.set_settings(convert::settings(settings, self.world.settings()))?)
    }
}
