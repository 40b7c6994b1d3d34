//! Adds, edits, breaks and removes joints.

use taut_core::arena::NONE;
use taut_core::cache::JointCache;
use taut_core::constraint::coordinates::{self, Coordinate};
use taut_core::model::{Joint, Relation};
use taut_core::solve::Happening;
use taut_core::state::JointState;
use taut_core::{check, set_slot};

use super::World;
use crate::def::Placement;
use crate::{Axis, BodyId, BrokenJoint, Drive, Error, Event, JointDef, JointId, Pose, Quat, Real, Vec3};

impl World {
    /// Adds a joint and wakes its bodies.
    pub fn add_joint(&mut self, def: JointDef) -> Result<JointId, Error> {
        let (mut joint, mut state) = def.build()?;
        for (index, &body) in def.bodies.iter().enumerate() {
            if def.bodies[..index].contains(&body) {
                return Err(Error::invalid("a joint's body", format_args!("{body} twice"), "give different bodies"));
            }
            joint.bodies[index] = body.find(&self.model.bodies)?;
        }
        match joint.relation.as_deref() {
            None => {
                self.place_joint(&mut joint, &def.placement)?;
                state = self.with_turns_measured(&joint, state);
            }
            Some(&Relation::Coupling { axes, .. }) => state.coupled = self.couple(&mut joint, axes)?,
            Some(Relation::Area { .. } | Relation::Volume { .. }) => {}
        }
        let slot = self.insert_joint(joint, state);
        self.model.joints[slot].body_slots().for_each(|body| self.model.joints_of[body as usize].push(slot));
        let [a, b, ..] = self.model.joints[slot].bodies;
        self.update_muting([a, b]);
        self.engage_joint(slot);
        Ok(JointId::at(&self.model.joints, slot))
    }

    /// Gives a joint its slot in every list. It takes no part in the simulation yet.
    pub(crate) fn insert_joint(&mut self, joint: Joint, state: JointState) -> u32 {
        let cached = JointCache::new(&joint);
        self.cache.breakable_joints += usize::from(joint.can_break());
        let slot = self.model.joints.insert_tagged(joint, self.model.settings.id_tag);
        set_slot!(self.state.joints, slot, state);
        set_slot!(self.cache.joints, slot, cached);
        slot
    }

    fn place_joint(&self, joint: &mut Joint, placement: &Placement) -> Result<(), Error> {
        let bodies = [0, 1].map(|side| self.rigid(joint.bodies[side]));
        for (side, body) in bodies.into_iter().enumerate() {
            let frame = match *placement {
                Placement::OnBodies(frames) => body.model.properties.frame.to_f64() * checked(frames[side])?,
                Placement::InWorld { points, attitude } => {
                    let point = points.map_or(bodies[1].pose().position, |points| points[side]);
                    checked(Pose::new(point, attitude.to_f64()))?.relative_to(body.state.inertial_pose())
                }
            };
            joint.anchors[side] = frame.position;
            joint.attitudes[side] = frame.rotation.normalized().to_real();
        }
        Ok(())
    }

    pub(crate) fn measure_joint(&self, joint: &Joint, state: &JointState) -> [Coordinate<f64>; 6] {
        let poses = [0, 1].map(|side| self.state.bodies[joint.bodies[side] as usize].inertial_pose());
        coordinates::measure(joint, poses, state.turns_f64())
    }

    /// The state with its turns where the bodies now put them, in the whole turn nearest to where they were.
    pub(super) fn with_turns_measured(&self, joint: &Joint, mut state: JointState) -> JointState {
        let found = self.measure_joint(joint, &state);
        state.turns = [3, 4, 5].map(|axis| found[axis].value as Real);
        state.follow_locks(joint);
        state
    }

    /// A coupling acts on the bodies of both its joints. Returns the positions of its axes.
    fn couple(&self, coupling: &mut Joint, axes: [(JointId, Axis); 2]) -> Result<[Real; 2], Error> {
        let all: Vec<_> = coupling.relation.iter().flat_map(|relation| relation.coupled_axes()).collect();
        if (1..all.len()).any(|index| all[..index].contains(&all[index])) {
            return Err(Error::invalid("a coupling's follower", "its leader", "give two different axes"));
        }
        for (id, axis) in all {
            let joint = &self.model.joints[id.find(&self.model.joints)?];
            joint.check_free(axis).map_err(|error| error.of(id))?;
            for body in joint.body_slots() {
                let crowded =
                    || Error::invalid("a differential's bodies", "over four", "couple joints that share bodies");
                *coupling.bodies.iter_mut().find(|place| [body, NONE].contains(place)).ok_or_else(crowded)? = body;
            }
        }
        let [leader, follower] = axes.map(|(id, axis)| self.joint(id).map(|joint| joint.position(axis) as Real));
        Ok([leader?, follower?])
    }

    /// Removes a joint and any couplings of it, and wakes its bodies.
    pub fn remove_joint(&mut self, joint: JointId) -> Result<(), Error> {
        self.drop_joint(joint.find(&self.model.joints)?);
        Ok(())
    }

    pub(super) fn drop_joint(&mut self, slot: u32) {
        let [a, b, ..] = self.model.joints[slot].bodies;
        let couples = |joint: &Joint| {
            joint.relation.iter().any(|relation| relation.coupled_axes().any(|(id, _)| id.slot == slot))
        };
        while let Some(&coupling) =
            self.model.joints_near([a, b]).iter().find(|&&other| couples(&self.model.joints[other]))
        {
            self.drop_joint(coupling);
        }
        self.disengage_joint(slot);
        for body in self.model.joints[slot].body_slots() {
            let joints = &mut self.model.joints_of[body as usize];
            if let Some(place) = joints.iter().rposition(|&joint| joint == slot) {
                joints.swap_remove(place);
            }
        }
        self.update_muting([a, b]);
        self.cache.breakable_joints -= usize::from(self.model.joints[slot].can_break());
        self.model.joints.remove(slot);
    }

    /// Replaces what acts on a free axis, and wakes the joint's bodies if that is a change. A drive that says nothing of limits
    /// keeps the old ones, but plain [`Drive::FREE`] frees the axis of those too. To change one thing and keep all the rest, use
    /// [`edit_drive`](Self::edit_drive).
    pub fn set_drive(&mut self, id: JointId, axis: Axis, drive: Drive) -> Result<(), Error> {
        let slot = id.find(&self.model.joints)?;
        let index = slot as usize;
        let drive = drive.in_place_of(self.model.joints[slot].drive(axis as usize));
        self.model.joints[slot].check_drive(axis, &drive).map_err(|error| error.of(id))?;
        if *self.model.joints[slot].drive(axis as usize) == drive {
            return Ok(());
        }
        self.wake_joint(slot);
        let joint = &mut self.model.joints[slot];
        let old_layout = joint.layout;
        let old = std::mem::replace(&mut joint.drives.get_or_insert_default()[axis as usize], drive);
        self.state.joints[index].loads[axis as usize] = 0.0;
        // A controller changes only the numbers, and does so in every step.
        if old.parts() == drive.parts()
            && !(old.locks() || drive.locks())
            && self.cache.joints[index].drive_forces.is_some()
        {
            return Ok(());
        }
        joint.update_layout();
        self.cache.joints[index].follow_drives(joint);
        if joint.layout != old_layout {
            self.reclass_joint(slot);
        }
        self.state.joints[index] = self.with_turns_measured(&self.model.joints[slot], self.state.joints[index]);
        Ok(())
    }

    /// Says roughly where a turning axis now is, in rad, after its bodies were given new poses. The poses fix it only up
    /// to whole turns; this picks the turn, and has the joint forget the forces that drove the axis at the old pose.
    pub fn set_joint_turn(&mut self, id: JointId, axis: Axis, near: f64) -> Result<(), Error> {
        let slot = id.find(&self.model.joints)?;
        let index = slot as usize;
        check::finite("angle", near as Real, "rad").map_err(|error| error.of(id))?;
        self.model.joints[slot].check_free(axis).map_err(|error| error.of(id))?;
        let mut state = self.state.joints[index];
        if let Some(turn) = (axis as usize).checked_sub(3) {
            state.turns[turn] = near as Real;
        }
        state.loads[axis as usize] = 0.0;
        self.state.joints[index] = self.with_turns_measured(&self.model.joints[slot], state);
        let cached = &mut self.cache.joints[index];
        cached.drive_forces.iter_mut().for_each(|forces| forces[axis as usize] = Default::default());
        self.wake_joint(slot);
        Ok(())
    }

    /// Moves a joint's frame on one of its two bodies to a position, in m, and an attitude within that body's frame.
    pub fn set_joint_frame(
        &mut self,
        id: JointId,
        body: BodyId,
        position: impl Into<Vec3<f64>>,
        rotation: impl Into<Quat>,
    ) -> Result<(), Error> {
        let slot = id.find(&self.model.joints)?;
        let owner = body.find(&self.model.bodies)?;
        let frame = checked(Pose::new(position.into(), rotation.into().to_f64())).map_err(|error| error.of(id))?;
        let frame = self.model.bodies[owner].properties.frame.to_f64() * frame;
        let joint = &mut self.model.joints[slot];
        let Some(side) = joint.bodies[..2].iter().position(|&slot| slot == owner).filter(|_| joint.relation.is_none())
        else {
            return Err(Error::invalid("the body", body, "name one of the two that the joint has frames on").of(id));
        };
        joint.anchors[side] = frame.position;
        joint.attitudes[side] = frame.rotation.to_real();
        self.wake_joint(slot);
        Ok(())
    }

    /// Calls `visit` for each of a body's joints. It may not add or remove any.
    pub(super) fn for_joints_of(&mut self, body: u32, mut visit: impl FnMut(&mut Self, u32)) {
        for index in 0..self.model.joints_of[body as usize].len() {
            visit(self, self.model.joints_of[body as usize][index]);
        }
    }

    /// Wakes a joint's bodies, and keeps them awake long enough to answer a change.
    pub(super) fn wake_joint(&mut self, slot: u32) {
        self.wake_sleepers(self.model.joints[slot].body_slots());
        self.model.joints[slot].body_slots().for_each(|body| self.state.bodies[body as usize].rest_time = 0.0);
    }

    /// Gives a joint its colour and its place in the graph, if it has anything to solve.
    pub(crate) fn engage_joint(&mut self, slot: u32) {
        self.wake_joint(slot);
        let bodies = self.model.joints[slot].body_slots();
        let dynamic = bodies.clone().filter(|&body| self.model.bodies[body].is_dynamic());
        let acts = self.model.joints[slot].enabled
            && bodies.clone().all(|body| self.state.bodies[body as usize].is_simulated());
        if acts && dynamic.clone().next().is_some() {
            self.cache.joints[slot as usize].colour = Some(self.cache.graph.take_colour(dynamic));
            self.link_joint(slot);
        }
    }

    pub(super) fn disengage_joint(&mut self, slot: u32) {
        self.wake_joint(slot);
        self.unlink_joint(slot);
        let joint = &self.model.joints[slot];
        let cached = &mut self.cache.joints[slot as usize];
        if let Some(colour) = cached.colour.take() {
            self.cache.graph.free_colour(colour, joint.body_slots());
        }
        cached.forget_forces();
        let state = &mut self.state.joints[slot as usize];
        state.loads = [0.0; 6];
        if !state.turns.iter().chain(&state.coupled).all(|position| position.is_finite()) {
            *state = JointState::default();
            state.follow_locks(joint);
        }
    }

    pub(super) fn break_joints(&mut self) {
        self.broken_joints.clear();
        if self.cache.breakable_joints == 0 {
            return;
        }
        let mut broken = std::mem::take(&mut self.work.slots);
        let overloaded = |&slot: &u32| {
            let joint = &self.model.joints[slot];
            let (force, torque) = self.joint_load(slot);
            force.length() > joint.break_force || torque.length() > joint.break_torque
        };
        let joints = self.cache.graph.constraints.iter().filter(|constraint| !constraint.class.is_contact());
        let breakable = joints.map(|constraint| constraint.slot).filter(|&slot| self.model.joints[slot].can_break());
        broken.extend(breakable.filter(overloaded));
        broken.extend(self.work.solvers.notices().iter().filter_map(|notice| match notice.happening {
            Happening::Broke(slot) => Some(slot),
            _ => None,
        }));
        broken.sort_unstable();
        for slot in broken.drain(..) {
            // A coupling may have gone with its joint.
            if self.model.joints.holds(slot) {
                let broken = self.as_broken(slot);
                self.pending.push(Event::JointBroke(broken.id));
                self.broken_joints.push(broken);
                self.drop_joint(slot);
            }
        }
        self.work.slots = broken;
    }

    fn as_broken(&self, slot: u32) -> BrokenJoint {
        let joint = &self.model.joints[slot];
        let (force, torque) = self.joint_load(slot);
        BrokenJoint {
            id: JointId::at(&self.model.joints, slot),
            bodies: [0, 1].map(|side| self.body_id(joint.bodies[side])),
            user_data: joint.user_data,
            position: self.rigid(joint.bodies[1]).state.inertial_pose().transform(joint.anchors[1]),
            force,
            torque,
        }
    }
}

fn checked(frame: Pose<f64>) -> Result<Pose<f64>, Error> {
    check::position(frame.position).map_err(|error| error.of("the joint's frame"))?;
    check::rotation("rotation of the joint's frame", frame.rotation.to_real())?;
    Ok(Pose::new(frame.position, frame.rotation.normalized()))
}
