//! Bodies to the durable form and back.

use taut_core::arena::NONE;
use taut_core::check;
use taut_core::dynamics::RigidBody;
use taut_core::math::Sym3;
use taut_core::model::{Body, BodyProperties, Locks};
use taut_core::state::BodyState;
use taut_snapshot as form;

use super::convert::check_unit;
use super::{Durable, of_stored};
use crate::{BodyKind, Error, Mass, Vec3, World};

pub(super) fn store(world: &World, slot: u32) -> form::Body {
    let RigidBody { model: body, state } = world.rigid(slot);
    let properties = &body.properties;
    form::Body {
        kind: body.kind.store(),
        ccd: body.ccd.store(),
        can_sleep: body.can_sleep,
        gravity_scale: body.gravity_scale.store(),
        linear_damping: properties.linear_damping.store(),
        angular_damping: properties.angular_damping.store(),
        min_margin: properties.min_margin.store(),
        max_margin: properties.max_margin.store(),
        group: properties.group,
        locked_rotation: properties.locked_rotation,
        locked_axes: properties.locks.0,
        disabled: state.disabled,
        sleep_threshold: (body.sleep_threshold > 0.0).then(|| body.sleep_threshold.store()),
        given_mass: properties.given_mass.store(),
        tolerance: properties.tolerance.store(),
        work_budget: properties.work_budget,
        user_data: body.user_data,
        frame: properties.frame.store(),
        colliders: world.model.colliders_of(slot).collect(),
        joints: world.model.joints_of[slot as usize].clone(),
        pose: form::Pose { position: state.position.store(), rotation: state.rotation.store() },
        linear_velocity: state.linear.store(),
        angular_velocity: state.angular.store(),
        force: state.force.store(),
        torque: state.torque.store(),
        rest_time: state.rest_time.store(),
        diverged: state.diverged,
        moving: body.kind == BodyKind::Kinematic && world.cache.is_awake(slot),
    }
}

/// Fills the next slot. The body has yet to be given its colliders, and the mass and size that follow from them.
pub(super) fn load(world: &mut World, slot: u32, stored: Option<&form::Body>) -> Result<(), Error> {
    let Some(stored) = stored else {
        world.insert_body(Body::new(BodyKind::Fixed), BodyState::default());
        return Ok(());
    };
    let properties = BodyProperties {
        frame: Durable::load(&stored.frame),
        linear_damping: Durable::load(&stored.linear_damping),
        angular_damping: Durable::load(&stored.angular_damping),
        min_margin: Durable::load(&stored.min_margin),
        max_margin: Durable::load(&stored.max_margin),
        group: stored.group,
        locked_rotation: stored.locked_rotation,
        locks: Locks(stored.locked_axes),
        given_mass: Durable::load(&stored.given_mass),
        tolerance: Durable::load(&stored.tolerance),
        work_budget: stored.work_budget,
    };
    let body = Body {
        kind: Durable::load(&stored.kind),
        ccd: Durable::load(&stored.ccd),
        can_sleep: stored.can_sleep,
        gravity_scale: Durable::load(&stored.gravity_scale),
        properties: world.work.body_properties.intern(properties),
        user_data: stored.user_data,
        sleep_threshold: stored.sleep_threshold.as_ref().map_or(0.0, Durable::load),
        first_collider: NONE,
        locks: Locks::NONE,
        inverse_mass: 0.0,
        inverse_inertia: Vec3::ZERO,
        reach: 0.0,
        swing: 0.0,
        thickness: 0.0,
    };
    let state = BodyState {
        position: Durable::load(&stored.pose.position),
        rotation: Durable::load(&stored.pose.rotation),
        linear: Durable::load(&stored.linear_velocity),
        angular: Durable::load(&stored.angular_velocity),
        force: Durable::load(&stored.force),
        torque: Durable::load(&stored.torque),
        rest_time: Durable::load(&stored.rest_time),
        sleeping_island: NONE,
        diverged: stored.diverged,
        disabled: stored.disabled,
    };
    check_body(&body, &state).map_err(of_stored("body", slot))?;
    world.insert_body(body, state);
    world.model.joints_of[slot as usize].clone_from(&stored.joints);
    Ok(())
}

/// Forces go unchecked. Finite ones can sum to infinity, and the next step then reports that the body diverged.
fn check_body(body: &Body, state: &BodyState) -> Result<(), Error> {
    let frame = body.properties.frame;
    body.check()?;
    body.check_velocity(state.linear, state.angular)?;
    check::finite_vector("position", state.position, "m")?;
    check_unit("rotation", state.rotation.dot(state.rotation))?;
    check::finite_vector("centre of mass", frame.position, "m")?;
    check_unit("rotation of the principal axes", frame.rotation.dot(frame.rotation))
}

impl Durable for Mass {
    type Form = form::Mass;

    fn store(&self) -> Self::Form {
        let Sym3 { diagonal, xy, xz, yz } = self.inertia;
        form::Mass {
            total: self.total.store(),
            center: self.center.store(),
            moments: diagonal.store(),
            products: [xy, xz, yz].store(),
        }
    }

    fn load(form: &Self::Form) -> Self {
        let [xy, xz, yz] = Durable::load(&form.products);
        let inertia = Sym3 { diagonal: Durable::load(&form.moments), xy, xz, yz };
        Self { total: Durable::load(&form.total), center: Durable::load(&form.center), inertia }
    }
}
