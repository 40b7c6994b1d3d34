//! What only bodies have.

use std::sync::Arc;

use godot::prelude::*;

use crate::Result;
use crate::physics::body::Mode;
use crate::physics::convert::{choice, finite, flag, not_negative, number, typed, vector};
use crate::physics::ffi::{Held, Methods, ObjectPointer};
use crate::physics::object::Object;
use crate::physics::server::Server;

/// `PhysicsServer3D.BodyParameter`.
#[derive(Clone, Copy)]
enum Parameter {
    Bounce,
    Friction,
    Mass,
    Inertia,
    CenterOfMass,
    GravityScale,
    /// Linear or angular.
    DampMode(usize),
    Damp(usize),
}

impl Parameter {
    fn at(index: i64) -> Result<Self> {
        use Parameter::*;
        let all =
            [Bounce, Friction, Mass, Inertia, CenterOfMass, GravityScale, DampMode(0), DampMode(1), Damp(0), Damp(1)];
        choice("the parameter", index, &all)
    }
}

/// `PhysicsServer3D.BodyState`.
#[derive(Clone, Copy)]
enum State {
    Transform,
    LinearVelocity,
    AngularVelocity,
    Sleeping,
    CanSleep,
}

impl State {
    fn at(index: i64) -> Result<Self> {
        use State::*;
        choice("the state", index, &[Transform, LinearVelocity, AngularVelocity, Sleeping, CanSleep])
    }
}

pub fn add(methods: &mut Methods) {
    methods.add("body_create", |server, ()| Ok(server.objects.insert(|rid| Object::new(rid, None))));
    methods.add("body_set_mode", |server, (body, mode): (Rid, i64)| {
        server.set_mode(body, choice("the mode", mode, &Mode::ALL)?)
    });
    methods.add("body_get_mode", |server, body: Rid| Ok(server.body(body)?.body.mode as i64));
    methods.add("body_set_param", set_parameter);
    methods.add("body_get_param", get_parameter);
    methods.add("body_set_state", set_state);
    methods.add("body_get_state", get_state);
    methods.add("body_reset_mass_properties", |server, body: Rid| {
        let body = &mut server.edit_body(body)?.body;
        body.given_inertia = Vector3::ZERO;
        body.given_center = None;
        body.has_stale_mass = true;
        Ok(())
    });
    methods.add("body_set_axis_velocity", |server, (body, velocity): (Rid, Vector3)| {
        let axis = finite("the velocity", velocity)?.normalized_or_zero();
        let old = server.body(body)?.linear_velocity();
        server.set_velocity(body, Some(old - axis * axis.dot(old) + velocity), None)
    });
    methods.add("body_set_axis_lock", |server, (rid, axes, is_locked): (Rid, u32, bool)| {
        let object = server.edit_body(rid)?;
        let locked = &mut object.body.locked_axes;
        *locked = if is_locked { *locked | axes & 0b111_111 } else { *locked & !axes };
        server.set_velocity(rid, None, None)
    });
    methods.add("body_is_axis_locked", |server, (body, axes): (Rid, u32)| {
        Ok(server.body(body)?.body.locked_axes & axes != 0)
    });
    methods.add("body_add_collision_exception", |server, (body, other): (Rid, Rid)| {
        server.set_exception(body, other, true)
    });
    methods.add("body_remove_collision_exception", |server, (body, other): (Rid, Rid)| {
        server.set_exception(body, other, false)
    });
    methods.add("body_get_collision_exceptions", |server, body: Rid| {
        let exceptions = server.body(body)?.body.exceptions.clone();
        // The node would log an error for each that has been freed.
        Ok(exceptions.into_iter().filter(|&other| server.objects.find(other).is_some()).collect::<Array<Rid>>())
    });
    methods.add("body_get_direct_state", |server, body: Rid| {
        // A character asks this of the platform that it stood on, which may have been freed since.
        let object = server.body(body).ok().filter(|object| object.place.is_some());
        Ok(object.map_or(ObjectPointer::default(), |object| object.direct_state().pointer()))
    });
    add_callbacks(methods);
    add_plain_values(methods);
}

fn add_callbacks(methods: &mut Methods) {
    methods.set("body_set_state_sync_callback", |server, (body, callback): (Rid, Option<Held>)| {
        Ok((&mut server.body(body)?.body.callbacks.sync, callback.map(Arc::new)))
    });
    methods.set(
        "body_set_force_integration_callback",
        |server, (body, callback, data): (Rid, Option<Held>, Variant)| {
            Ok((
                &mut server.body(body)?.body.callbacks.integrate,
                callback.map(|callback| Arc::new([callback, Held::new(data)])),
            ))
        },
    );
    methods.set("body_set_omit_force_integration", |server, (body, omits): (Rid, bool)| {
        Ok((&mut server.edit_body(body)?.body.omits_forces, omits))
    });
    methods.add("body_is_omitting_force_integration", |server, body: Rid| Ok(server.body(body)?.body.omits_forces));
    methods.add("body_set_max_contacts_reported", |server, (body, most): (Rid, i64)| {
        let most = not_negative("the number of contacts", most as f32)? as usize;
        let body = &mut server.edit_body(body)?.body;
        body.max_contacts = most;
        body.contacts.truncate(most);
        Ok(())
    });
    methods.add("body_get_max_contacts_reported", |server, body: Rid| Ok(server.body(body)?.body.max_contacts as i64));
}

fn add_plain_values(methods: &mut Methods) {
    methods.set("body_set_collision_priority", |server, (body, priority): (Rid, f32)| {
        Ok((&mut server.body(body)?.body.priority, not_negative("the priority", priority)?))
    });
    methods.add("body_get_collision_priority", |server, body: Rid| Ok(server.body(body)?.body.priority));
    methods.set("body_set_enable_continuous_collision_detection", |server, (body, is_on): (Rid, bool)| {
        Ok((&mut server.body(body)?.body.is_continuous, is_on))
    });
    methods.add("body_is_continuous_collision_detection_enabled", |server, body: Rid| {
        Ok(server.body(body)?.body.is_continuous)
    });
    methods.set("body_set_user_flags", |server, (body, flags): (Rid, u32)| {
        Ok((&mut server.body(body)?.body.user_flags, flags))
    });
    methods.add("body_get_user_flags", |server, body: Rid| Ok(server.body(body)?.body.user_flags));
    methods.set("body_set_contacts_reported_depth_threshold", |server, (body, depth): (Rid, f32)| {
        Ok((&mut server.body(body)?.body.contact_depth_threshold, depth))
    });
    methods.add("body_get_contacts_reported_depth_threshold", |server, body: Rid| {
        Ok(server.body(body)?.body.contact_depth_threshold)
    });
}

fn set_parameter(server: &mut Server, (body, parameter, value): (Rid, i64, Variant)) -> Result<()> {
    let parameter = Parameter::at(parameter)?;
    let body = &mut server.edit_body(body)?.body;
    match parameter {
        Parameter::Bounce => body.bounce = number("bounce", &value)?,
        Parameter::Friction => body.friction = number("friction", &value)?,
        Parameter::Mass => match number("mass", &value)? {
            mass if mass.is_normal() && mass > 0.0 => body.mass = mass,
            mass => return Err(format!("mass is {mass} kg; give more than zero").into()),
        },
        Parameter::Inertia => {
            let inertia = vector("inertia", &value)?;
            not_negative("the least moment of inertia", inertia.x.min(inertia.y).min(inertia.z))?;
            body.given_inertia = inertia;
        }
        Parameter::CenterOfMass => body.given_center = Some(vector("the centre of mass", &value)?),
        Parameter::GravityScale => body.gravity_scale = number("the gravity scale", &value)?,
        Parameter::DampMode(which) => {
            body.damps[which].replaces =
                choice("the damp mode", typed("the damp mode", &value, "an integer")?, &[false, true])?;
        }
        Parameter::Damp(which) => body.damps[which].rate = number("damping", &value)?,
    }
    body.has_stale_mass |= matches!(parameter, Parameter::Mass | Parameter::Inertia | Parameter::CenterOfMass);
    Ok(())
}

fn get_parameter(server: &mut Server, (body, parameter): (Rid, i64)) -> Result<Variant> {
    let object = server.weighed(body)?;
    let body = &object.body;
    Ok(match Parameter::at(parameter)? {
        Parameter::Bounce => body.bounce.to_variant(),
        Parameter::Friction => body.friction.to_variant(),
        Parameter::Mass => body.mass.to_variant(),
        Parameter::Inertia => body.given_inertia.to_variant(),
        Parameter::CenterOfMass => body.given_center.unwrap_or_else(|| object.local_center_of_mass()).to_variant(),
        Parameter::GravityScale => body.gravity_scale.to_variant(),
        Parameter::DampMode(which) => i64::from(body.damps[which].replaces).to_variant(),
        Parameter::Damp(which) => body.damps[which].rate.to_variant(),
    })
}

fn set_state(server: &mut Server, (body, state, value): (Rid, i64, Variant)) -> Result<()> {
    match State::at(state)? {
        State::Transform => server.set_transform(body, typed("the transform", &value, "a Transform3D")?),
        State::LinearVelocity => server.set_velocity(body, Some(vector("the linear velocity", &value)?), None),
        State::AngularVelocity => server.set_velocity(body, None, Some(vector("the angular velocity", &value)?)),
        State::Sleeping => server.set_sleeping(body, flag("sleeping", &value)?),
        State::CanSleep => {
            server.edit_body(body)?.body.can_sleep = flag("can_sleep", &value)?;
            Ok(())
        }
    }
}

fn get_state(server: &mut Server, (body, state): (Rid, i64)) -> Result<Variant> {
    let object = server.body(body)?;
    Ok(match State::at(state)? {
        State::Transform => object.transform.to_variant(),
        State::LinearVelocity => object.linear_velocity().to_variant(),
        State::AngularVelocity => object.angular_velocity().to_variant(),
        State::Sleeping => server.is_sleeping(body)?.to_variant(),
        State::CanSleep => object.body.can_sleep.to_variant(),
    })
}
