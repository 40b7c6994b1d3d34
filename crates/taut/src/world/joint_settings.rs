//! Changes what a [`JointDef`](crate::JointDef) set.

use taut_core::check;
use taut_core::model::{Joint, Relation, Slides, Turns};

use super::World;
use crate::def::ovality;
use crate::{Axis, Drive, Error, JointId, Quat, Real, Softness};

impl World {
    /// Changes some of what acts on a free axis, and keeps the rest.
    ///
    /// ```
    /// # use taut::*;
    /// # let mut world = World::new();
    /// # let door = world.add_body(BodyDef::dynamic())?;
    /// let hinge = world.add_joint(JointDef::hinge(BodyId::WORLD, door).limits(0.0, 2.0))?;
    /// world.edit_drive(hinge, Axis::AboutZ, |drive| drive.with_velocity(1.0))?;
    /// assert_eq!(world.joint(hinge)?.drive(Axis::AboutZ).limits(), (0.0, 2.0));
    /// # Ok::<(), Error>(())
    /// ```
    pub fn edit_drive(&mut self, id: JointId, axis: Axis, edit: impl FnOnce(Drive) -> Drive) -> Result<(), Error> {
        self.set_drive(id, axis, edit(self.joint(id)?.drive(axis)))
    }

    /// Switches a joint off or on. While it is off it holds nothing, cannot break and lets its bodies touch, but a coupling of
    /// its axes still acts.
    pub fn set_joint_enabled(&mut self, id: JointId, enabled: bool) -> Result<(), Error> {
        self.rebuild_joint(id, |joint| std::mem::replace(&mut joint.enabled, enabled) != enabled)
    }

    /// Holds one of a joint's axes at zero, or frees it. An axis that has a drive or is coupled cannot be locked.
    pub fn set_joint_locked(&mut self, id: JointId, axis: Axis, locked: bool) -> Result<(), Error> {
        let joint = &self.model.joints[id.find(&self.model.joints)?];
        if (joint.fixed_axes & axis.bit() != 0) == locked {
            return Ok(());
        }
        if locked {
            joint.check_free(axis).map_err(|error| error.of(id))?;
            let near = self.model.joints_near([joint.bodies[0], joint.bodies[1]]).iter();
            let mut relations = near.filter_map(|&slot| self.model.joints[slot].relation.as_deref());
            if relations.any(|relation| relation.coupled_axes().any(|coupled| coupled == (id, axis))) {
                return Err(
                    Error::invalid(format_args!("axis {axis:?}"), "coupled", "remove the coupling first").of(id)
                );
            }
        }
        self.rebuild_joint(id, |joint| {
            joint.fixed_axes ^= axis.bit();
            true
        })
    }

    /// Sets the force, in N, and the torque, in N·m, at which a joint [breaks](crate::JointDef::breaks_at).
    pub fn set_breaking_limits(&mut self, id: JointId, force: Real, torque: Real) -> Result<(), Error> {
        self.edit_joint(id, |joint| {
            let old_force = std::mem::replace(&mut joint.break_force, force);
            let old_torque = std::mem::replace(&mut joint.break_torque, torque);
            Ok(old_force != force || old_torque != torque)
        })
    }

    /// Makes a joint's locks and limits springy, or with `None` stiff.
    pub fn set_joint_softness(&mut self, id: JointId, softness: impl Into<Option<Softness>>) -> Result<(), Error> {
        let softness = softness.into();
        self.edit_joint(id, |joint| Ok(std::mem::replace(&mut joint.softness, softness) != softness))
    }

    /// Sets whether a joint's two bodies touch each other.
    pub fn set_joint_collide(&mut self, id: JointId, collide: bool) -> Result<(), Error> {
        self.edit_joint(id, |joint| Ok(std::mem::replace(&mut joint.collide, collide) != collide))
    }

    /// Sets a [screw](crate::JointDef::screw)'s pitch, in m/rad.
    pub fn set_pitch(&mut self, id: JointId, pitch: Real) -> Result<(), Error> {
        self.edit_joint(id, |joint| {
            check::finite("pitch", pitch, "m/rad")?;
            if joint.layout.slides != Slides::Screw {
                return Err(Error::invalid("the kind", "not a screw", "name a screw"));
            }
            Ok(std::mem::replace(&mut joint.pitch, pitch) != pitch)
        })
    }

    /// Sets how far a [cone](crate::JointDef::elliptical_cone) swings about its x and about its y, in rad.
    pub fn set_swing_limits(&mut self, id: JointId, swings: [Real; 2]) -> Result<(), Error> {
        self.edit_joint(id, |joint| {
            swings.into_iter().try_for_each(|swing| check::positive("swing", swing, "rad"))?;
            if joint.layout.turns != Turns::Cone || joint.check_free(Axis::AboutX).is_err() {
                return Err(Error::invalid("the kind", "not a cone that swings", "name one that is"));
            }
            Ok(std::mem::replace(&mut joint.ovality, ovality(swings)) != ovality(swings))
        })?;
        self.edit_drive(id, Axis::AboutX, |drive| drive.with_limits(Real::NEG_INFINITY, swings[0]))
    }

    /// Aims an [orientation motor](crate::JointDef::orientation_motor) at an attitude of its second body's frame within its
    /// first's, which is a bone's local rotation. It turns the joint's frame on the first body, so it also aims a weld, a grab, or
    /// a ball joint whose turns have servos.
    pub fn set_target_rotation(&mut self, id: JointId, rotation: impl Into<Quat>) -> Result<(), Error> {
        let slot = id.find(&self.model.joints)?;
        let target = check::rotation("target rotation", rotation.into()).map_err(|error| error.of(id))?;
        let joint = &self.model.joints[slot];
        if joint.relation.is_some() {
            return Err(Error::invalid("the kind", "one without frames", "name a joint between two bodies").of(id));
        }
        let [a, b] = [0, 1].map(|side| self.model.bodies[joint.bodies[side]].properties.frame.rotation);
        let attitude = (a * target * b.inverse() * joint.attitudes[1]).normalized();
        if attitude != joint.attitudes[0] {
            self.model.joints[slot].attitudes[0] = attitude;
            self.wake_joint(slot);
        }
        Ok(())
    }

    /// Sets the ratio and the offset of a [coupling](crate::JointDef::coupling), or those of a differential's first leader.
    pub fn set_coupling(&mut self, id: JointId, ratio: Real, offset: Real) -> Result<(), Error> {
        self.edit_joint(id, |joint| {
            check::finite("ratio", ratio, "")?;
            check::finite("offset", offset, "")?;
            let Some(Relation::Coupling { ratio: own_ratio, offset: own_offset, .. }) = joint.relation.as_deref_mut()
            else {
                return Err(Error::invalid("the kind", "not a coupling", "name a coupling or a differential"));
            };
            let old_ratio = std::mem::replace(own_ratio, ratio);
            let old_offset = std::mem::replace(own_offset, offset);
            Ok(old_ratio != ratio || old_offset != offset)
        })
    }

    /// Sets a coupling's [play](crate::JointDef::play), in m or rad.
    pub fn set_play(&mut self, id: JointId, play: Real) -> Result<(), Error> {
        self.edit_joint(id, |joint| {
            check::not_negative("play", play, "")?;
            let Some(Relation::Coupling { play: own, .. }) = joint.relation.as_deref_mut() else {
                return Err(Error::invalid("play", play, "give it to a coupling; other joints take limits"));
            };
            Ok(std::mem::replace(own, play) != play)
        })
    }

    /// Sets the [area](crate::JointDef::area), in m², or the [volume](crate::JointDef::volume), in m³, that a joint keeps.
    pub fn set_rest_size(&mut self, id: JointId, size: Real) -> Result<(), Error> {
        self.edit_joint(id, |joint| {
            let rest = match joint.relation.as_deref_mut() {
                Some(Relation::Area { rest }) => check::positive("area", size, "m²").map(|()| rest),
                Some(Relation::Volume { rest }) => check::finite("volume", size, "m³").map(|()| rest),
                _ => Err(Error::invalid("the kind", "neither an area nor a volume", "name one of those")),
            };
            Ok(std::mem::replace(rest?, size) != size)
        })
    }

    /// For an edit that leaves its rows as they are. `edit` says whether it changed anything.
    pub(super) fn edit_joint(
        &mut self,
        id: JointId,
        edit: impl FnOnce(&mut Joint) -> Result<bool, Error>,
    ) -> Result<(), Error> {
        let slot = id.find(&self.model.joints)?;
        let mut edited = self.model.joints[slot].clone();
        if !edit(&mut edited).map_err(|error| error.of(id))? {
            return Ok(());
        }
        edited.check().map_err(|error| error.of(id))?;
        let [a, b, ..] = edited.bodies;
        self.cache.breakable_joints += usize::from(edited.can_break());
        self.cache.breakable_joints -= usize::from(self.model.joints[slot].can_break());
        self.model.joints[slot] = edited;
        self.wake_joint(slot);
        self.reclass_joint(slot);
        self.update_muting([a, b]);
        Ok(())
    }

    /// For an edit after which its forces mean nothing.
    fn rebuild_joint(&mut self, id: JointId, edit: impl FnOnce(&mut Joint) -> bool) -> Result<(), Error> {
        let slot = id.find(&self.model.joints)?;
        let mut edited = self.model.joints[slot].clone();
        if !edit(&mut edited) {
            return Ok(());
        }
        edited.check().map_err(|error| error.of(id))?;
        edited.update_layout();
        self.disengage_joint(slot);
        if edited.relation.is_none() {
            self.state.joints[slot as usize] = self.with_turns_measured(&edited, self.state.joints[slot as usize]);
        }
        // A body may now be loose, and so not find its own contacts.
        edited.body_slots().for_each(|body| self.cache.motions[body as usize].searcher = 0);
        let [a, b, ..] = edited.bodies;
        self.model.joints[slot] = edited;
        self.update_muting([a, b]);
        self.engage_joint(slot);
        Ok(())
    }
}
