//! Changes what a [`BodyDef`](crate::BodyDef) set.

use taut_core::check;
use taut_core::model::{Body, BodyProperties};

use super::World;
use crate::{Axis, BodyId, Ccd, Error, Real};

impl World {
    /// Sets the rates at which a body's linear and angular velocities decay, in 1/s.
    pub fn set_damping(&mut self, body: BodyId, linear: Real, angular: Real) -> Result<(), Error> {
        let slot = body.find(&self.model.bodies)?;
        check::not_negative("linear damping", linear, "1/s").map_err(|error| error.of(body))?;
        check::not_negative("angular damping", angular, "1/s").map_err(|error| error.of(body))?;
        self.model.bodies[slot].edit(&mut self.work.body_properties, |properties| {
            properties.linear_damping = linear;
            properties.angular_damping = angular;
        });
        Ok(())
    }

    /// Multiplies the gravity that a body feels.
    pub fn set_gravity_scale(&mut self, body: BodyId, scale: Real) -> Result<(), Error> {
        let slot = body.find(&self.model.bodies)?;
        check::finite("gravity scale", scale, "").map_err(|error| error.of(body))?;
        self.model.bodies[slot].gravity_scale = scale;
        self.disturb(slot);
        Ok(())
    }

    /// Gives a body a [tolerance](crate::BodyDef::tolerance) of its own, or with `None` the world's.
    pub fn set_tolerance(&mut self, body: BodyId, tolerance: impl Into<Option<Real>>) -> Result<(), Error> {
        let slot = body.find(&self.model.bodies)?;
        let tolerance = tolerance.into();
        tolerance.map_or(Ok(()), check::tolerance).map_err(|error| error.of(body))?;
        self.edit_error_control(slot, |properties| properties.tolerance = tolerance);
        Ok(())
    }

    /// Gives a body a [work budget](crate::BodyDef::work_budget) of its own, or with `None` the world's.
    pub fn set_work_budget(&mut self, body: BodyId, work_budget: impl Into<Option<u32>>) -> Result<(), Error> {
        let slot = body.find(&self.model.bodies)?;
        let work_budget = work_budget.into();
        work_budget.map_or(Ok(()), check::work_budget).map_err(|error| error.of(body))?;
        self.edit_error_control(slot, |properties| properties.work_budget = work_budget);
        Ok(())
    }

    fn edit_error_control(&mut self, slot: u32, edit: impl FnOnce(&mut BodyProperties)) {
        let body = &mut self.model.bodies[slot];
        let old = *body.properties;
        body.edit(&mut self.work.body_properties, edit);
        if *body.properties != old {
            // Its island is summed up again only when the graph has changed.
            self.cache.graph.changed = true;
            self.disturb(slot);
        }
    }

    /// [Locks](crate::BodyDef::lock) or frees a body's motion along or about one of the world's axes.
    pub fn set_locked(&mut self, body: BodyId, axis: Axis, locked: bool) -> Result<(), Error> {
        self.edit_mobility(body, |properties| properties.locks = properties.locks.with(axis, locked))
    }

    /// Sets whether a body is [kept from turning](crate::BodyDef::lock_rotation).
    pub fn set_rotation_locked(&mut self, body: BodyId, locked: bool) -> Result<(), Error> {
        self.edit_mobility(body, |properties| properties.locked_rotation = locked)
    }

    fn edit_mobility(&mut self, body: BodyId, edit: impl FnOnce(&mut BodyProperties)) -> Result<(), Error> {
        let slot = self.added_body(body)?;
        let old = *self.model.bodies[slot].properties;
        self.model.bodies[slot].edit(&mut self.work.body_properties, edit);
        if *self.model.bodies[slot].properties != old {
            self.update_mass(slot);
            self.cache.bodies[slot as usize].compensation = Default::default();
            // Locks decide which patches it has, and which solvers it can have.
            let motion = &mut self.cache.motions[slot as usize];
            motion.stale = motion.awake;
            motion.searcher = 0;
        }
        Ok(())
    }

    /// Sets how a body is kept from tunnelling.
    pub fn set_ccd(&mut self, body: BodyId, ccd: Ccd) -> Result<(), Error> {
        self.edit_body(body, |body, _| body.ccd = ccd)
    }

    /// Bounds a body's [speculative margin](crate::BodyDef::speculative_margin), in m.
    pub fn set_speculative_margin(&mut self, body: BodyId, least: Real, greatest: Real) -> Result<(), Error> {
        self.edit_body(body, |_, properties| {
            properties.min_margin = least;
            properties.max_margin = greatest;
        })
    }

    /// Sets whether a body may fall asleep.
    pub fn set_can_sleep(&mut self, body: BodyId, can_sleep: bool) -> Result<(), Error> {
        self.edit_body(body, |body, _| body.can_sleep = can_sleep)
    }

    /// Sets a body's [sleep threshold](crate::BodyDef::sleep_threshold), in m/s.
    pub fn set_sleep_threshold(&mut self, body: BodyId, speed: Real) -> Result<(), Error> {
        self.edit_body(body, |body, _| body.sleep_threshold = speed)
    }

    /// Checks the edit, and wakes the body if it is a change.
    fn edit_body(&mut self, id: BodyId, edit: impl FnOnce(&mut Body, &mut BodyProperties)) -> Result<(), Error> {
        let slot = id.find(&self.model.bodies)?;
        let mut edited = self.model.bodies[slot].clone();
        let mut properties = *edited.properties;
        edit(&mut edited, &mut properties);
        edited.properties = self.work.body_properties.intern(properties);
        edited.check().map_err(|error| error.of(id))?;
        let settings = |body: &Body| (body.ccd, body.can_sleep, body.sleep_threshold, *body.properties);
        if settings(&edited) != settings(&self.model.bodies[slot]) {
            self.model.bodies[slot] = edited;
            self.disturb(slot);
        }
        Ok(())
    }

    /// Puts a body in a [group](crate::BodyDef::group), or with `None` in none.
    pub fn set_group(&mut self, body: BodyId, group: impl Into<Option<u32>>) -> Result<(), Error> {
        let slot = body.find(&self.model.bodies)?;
        let group = group.into();
        if self.model.bodies[slot].properties.group != group {
            let touches = self.lift_touches(slot, None);
            self.withdraw(slot);
            self.model.bodies[slot].edit(&mut self.work.body_properties, |properties| properties.group = group);
            self.enter(slot);
            self.resume_touches(touches);
        }
        Ok(())
    }

    /// Makes two bodies pass through each other, their sensors too, or takes that exception back. It goes with either body.
    pub fn set_collision_exception(&mut self, a: BodyId, b: BodyId, is_excepted: bool) -> Result<(), Error> {
        let first = a.find(&self.model.bodies)?;
        let second = b.find(&self.model.bodies)?;
        if first == second {
            return Err(Error::invalid("an exception's body", format_args!("{a} twice"), "give different bodies"));
        }
        self.model.set_exception([first, second], is_excepted);
        self.update_muting([first, second]);
        Ok(())
    }
}
