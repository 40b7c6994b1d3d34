//! Adds, edits, breaks and removes joints.

use super::World;
use crate::graph::Link;
use crate::id::NONE;
use crate::joint::{IDLE, Joint, Placement, Relation};
use crate::{Axis, BodyId, Drive, Error, Event, JointDef, JointId, Pose, Quat, Vec3, check};

impl World {
    /// Adds a joint and wakes its bodies.
    pub fn add_joint(&mut self, def: JointDef) -> Result<JointId, Error> {
        let mut joint = def.build()?;
        for (index, &body) in def.bodies.iter().enumerate() {
            if def.bodies[..index].contains(&body) {
                return Err(Error::invalid("a joint's body", format_args!("{body} twice"), "give different bodies"));
            }
            joint.bodies[index] = body.find(&self.bodies)?;
        }
        match joint.relation.as_deref() {
            None => self.place_joint(&mut joint, &def.placement)?,
            Some(&Relation::Coupling { axes, .. }) => self.couple(&mut joint, axes)?,
            Some(_) => {}
        }
        joint.colour = IDLE;
        self.breakable_joints += usize::from(joint.can_break());
        let slot = self.joints.insert(joint);
        self.joints[slot].body_slots().for_each(|body| self.bodies[body].joints.push(slot));
        self.update_muting(slot);
        self.engage_joint(slot);
        Ok(JointId::at(&self.joints, slot))
    }

    fn place_joint(&self, joint: &mut Joint, placement: &Placement) -> Result<(), Error> {
        let bodies = [0, 1].map(|side| &self.bodies[joint.bodies[side]]);
        for (side, body) in bodies.into_iter().enumerate() {
            let frame = match *placement {
                Placement::OnBodies(frames) => body.traits.frame.to_f64() * checked(frames[side])?,
                Placement::InWorld { points, attitude } => {
                    let point = points.map_or(bodies[1].pose().position, |points| points[side]);
                    checked(Pose::new(point, attitude.to_f64()))?.relative_to(body.inner_pose())
                }
            };
            (joint.anchors[side], joint.attitudes[side]) = (frame.position, frame.rotation.normalized().to_real());
        }
        let found = joint.measure(bodies.map(|body| body.inner_pose()), joint.last_angles());
        joint.angles = [3, 4, 5].map(|axis| found[axis].value as crate::Real);
        joint.lay_out();
        Ok(())
    }

    /// A coupling acts on the bodies of both its joints.
    fn couple(&self, coupling: &mut Joint, axes: [(JointId, Axis); 2]) -> Result<(), Error> {
        if axes[0] == axes[1] {
            return Err(Error::invalid("a coupling's follower", "its leader", "give two different axes"));
        }
        for (index, (id, axis)) in axes.into_iter().enumerate() {
            let joint = &self.joints[id.find(&self.joints)?];
            joint.check_free(axis).map_err(|error| error.of(id))?;
            coupling.angles[index] = self.joint(id)?.position(axis) as crate::Real;
            for body in joint.body_slots() {
                if let Some(place) = coupling.bodies.iter_mut().find(|place| [body, NONE].contains(place)) {
                    *place = body;
                }
            }
        }
        Ok(())
    }

    /// Removes a joint and any couplings of it, and wakes its bodies.
    pub fn remove_joint(&mut self, joint: JointId) -> Result<(), Error> {
        self.drop_joint(joint.find(&self.joints)?);
        Ok(())
    }

    pub(super) fn drop_joint(&mut self, slot: u32) {
        let couples = |world: &Self, other: u32| match world.joints[other].relation.as_deref() {
            Some(Relation::Coupling { axes, .. }) => axes.iter().any(|(joint, _)| joint.slot == slot),
            _ => false,
        };
        let body = self.less_jointed([self.joints[slot].bodies[0], self.joints[slot].bodies[1]]);
        while let Some(&coupling) = self.bodies[body].joints.iter().find(|&&other| couples(self, other)) {
            self.drop_joint(coupling);
        }
        self.disengage_joint(slot);
        for body in self.joints[slot].body_slots() {
            let joints = &mut self.bodies[body].joints;
            if let Some(place) = joints.iter().rposition(|&joint| joint == slot) {
                joints.swap_remove(place);
            }
        }
        self.update_muting(slot);
        self.breakable_joints -= usize::from(self.joints[slot].can_break());
        self.joints.remove(slot);
    }

    /// Sets what acts on a free axis, and wakes the joint's bodies if that is a change.
    pub fn set_drive(&mut self, id: JointId, axis: Axis, drive: Drive) -> Result<(), Error> {
        let slot = id.find(&self.joints)?;
        self.joints[slot].check_drive(axis, &drive).map_err(|error| error.of(id))?;
        if self.joint(id)?.drive(axis) == drive {
            return Ok(());
        }
        self.stir_joint(slot);
        let angles = [3, 4, 5].map(|axis| self.joint_coordinates(slot)[axis].value as crate::Real);
        let joint = &mut self.joints[slot];
        let (layout, drives) = (joint.layout, joint.drives.get_or_insert_default());
        drives.axes[axis as usize] = drive;
        let laws = if drive.locks() { 0 } else { drive.laws() };
        for (law, force) in drives.forces[axis as usize].iter_mut().enumerate() {
            *force = if laws & 1 << law == 0 { 0.0 } else { *force };
        }
        (joint.angles, joint.loads[axis as usize]) = (angles, 0.0);
        joint.lay_out();
        if joint.layout != layout && joint.link != NONE {
            self.graph.links[joint.link as usize].class = joint.class();
            self.graph.changed = true;
        }
        Ok(())
    }

    /// Says roughly where a turning axis now is, in rad, after its bodies were given new poses. The poses fix it only up
    /// to whole turns; this picks the turn, and has the joint forget the forces that drove the axis at the old pose.
    pub fn set_joint_turn(&mut self, id: JointId, axis: Axis, near: f64) -> Result<(), Error> {
        let slot = id.find(&self.joints)?;
        check::finite("angle", near as crate::Real, "rad").map_err(|error| error.of(id))?;
        self.joints[slot].check_free(axis).map_err(|error| error.of(id))?;
        if let Some(turn) = (axis as usize).checked_sub(3) {
            self.joints[slot].angles[turn] = near as crate::Real;
        }
        let found = self.joint_coordinates(slot);
        let joint = &mut self.joints[slot];
        joint.angles = [3, 4, 5].map(|axis| found[axis].value as crate::Real);
        joint.loads[axis as usize] = 0.0;
        joint.drives.iter_mut().for_each(|drives| drives.forces[axis as usize] = Default::default());
        joint.lay_out();
        self.stir_joint(slot);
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
        let (slot, owner) = (id.find(&self.joints)?, body.find(&self.bodies)?);
        let frame = checked(Pose::new(position.into(), rotation.into().to_f64())).map_err(|error| error.of(id))?;
        let (frame, joint) = (self.bodies[owner].traits.frame.to_f64() * frame, &mut self.joints[slot]);
        let Some(side) = joint.bodies[..2].iter().position(|&slot| slot == owner).filter(|_| joint.relation.is_none())
        else {
            return Err(Error::invalid("the body", body, "name one of the two that the joint has frames on").of(id));
        };
        (joint.anchors[side], joint.attitudes[side]) = (frame.position, frame.rotation.to_real());
        self.stir_joint(slot);
        Ok(())
    }

    /// Wakes a joint's bodies, and keeps them up long enough to answer a change.
    fn stir_joint(&mut self, slot: u32) {
        self.wake_dynamic(self.joints[slot].body_slots());
        self.joints[slot].body_slots().for_each(|body| self.bodies[body].rest_time = 0.0);
    }

    pub(super) fn engage_joint(&mut self, slot: u32) {
        self.stir_joint(slot);
        let joint = &mut self.joints[slot];
        let dynamic = joint.body_slots().filter(|&body| self.bodies[body].is_dynamic());
        if dynamic.clone().next().is_some() && !joint.body_slots().any(|body| self.bodies[body].isolated) {
            joint.colour = self.graph.take_colour(dynamic);
            self.link_joint(slot);
        }
    }

    pub(super) fn disengage_joint(&mut self, slot: u32) {
        self.stir_joint(slot);
        self.unlink_joint(slot);
        let joint = &mut self.joints[slot];
        self.graph.free_colour(std::mem::replace(&mut joint.colour, IDLE), joint.body_slots());
        (joint.forces, joint.loads) = Default::default();
        joint.drives.iter_mut().for_each(|drives| drives.forces = Default::default());
        if !joint.angles.iter().all(|angle| angle.is_finite()) {
            joint.angles = [0.0; 3];
            joint.lay_out();
        }
    }

    pub(super) fn link_joint(&mut self, item: u32) {
        let joint = &mut self.joints[item];
        if joint.link == NONE && joint.colour != IDLE {
            let bodies = [joint.bodies[0], joint.bodies[1]];
            joint.link = self.graph.add(Link { item, bodies, colour: joint.colour, class: joint.class() });
        }
    }

    pub(super) fn unlink_joint(&mut self, slot: u32) {
        let place = std::mem::replace(&mut self.joints[slot].link, NONE);
        self.unlink(place);
    }

    fn less_jointed(&self, [a, b]: [u32; 2]) -> u32 {
        if self.bodies[a].joints.len() <= self.bodies[b].joints.len() { a } else { b }
    }

    /// A joint to the world itself keeps nothing apart, since the ground may be one of the world's colliders.
    pub(crate) fn joint_keeps_apart(&self, [a, b]: [u32; 2]) -> bool {
        let apart = |joint: &Joint| !joint.collide && (joint.bodies[..2] == [a, b] || joint.bodies[..2] == [b, a]);
        a.min(b) != BodyId::WORLD.slot
            && self.bodies[self.less_jointed([a, b])].joints.iter().any(|&slot| apart(&self.joints[slot]))
    }

    fn update_muting(&mut self, slot: u32) {
        let bodies = [self.joints[slot].bodies[0], self.joints[slot].bodies[1]];
        let muted = self.joint_keeps_apart(bodies);
        let mover = bodies[usize::from(!self.bodies[bodies[0]].is_dynamic())];
        self.for_pairs_of(mover, |world, pair| {
            if world.pairs[pair].bodies.iter().all(|body| bodies.contains(body)) && world.pairs[pair].muted != muted {
                world.end_touch(pair);
                world.clear_manifolds(pair);
                (world.pairs[pair].muted, world.pairs[pair].slack) = (muted, 0.0);
            }
        });
    }

    pub(super) fn break_joints(&mut self) {
        if self.breakable_joints == 0 {
            return;
        }
        let mut broken = std::mem::take(&mut self.work.slots);
        let overloaded = |&slot: &u32| {
            let (joint, (force, torque)) = (&self.joints[slot], self.joint_load(slot));
            force.length() > joint.break_force || torque.length() > joint.break_torque
        };
        let joints = self.graph.links.iter().filter(|link| !link.class.is_contact()).map(|link| link.item);
        broken.extend(joints.filter(|&slot| self.joints[slot].can_break()).filter(overloaded));
        broken.sort_unstable();
        for slot in broken.drain(..) {
            // A coupling may have gone with its joint.
            if self.joints.holds(slot) {
                self.pending.push(Event::JointBroke(JointId::at(&self.joints, slot)));
                self.drop_joint(slot);
            }
        }
        self.work.slots = broken;
    }
}

fn checked(frame: Pose<f64>) -> Result<Pose<f64>, Error> {
    check::position(frame.position).map_err(|error| error.of("the joint's frame"))?;
    check::rotation("rotation of the joint's frame", frame.rotation.to_real())?;
    Ok(Pose::new(frame.position, frame.rotation.normalized()))
}
