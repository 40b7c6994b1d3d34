//! A direct body state, and the forces that the server offers too.

use godot::prelude::*;

use crate::Result;
use crate::physics::contacts::ContactReport;
use crate::physics::convert::{checked_index, finite};
use crate::physics::ffi::{Methods, ObjectPointer};
use crate::physics::server::Server;

const ZERO: Vector3 = Vector3::ZERO;

pub fn add(methods: &mut Methods) {
    methods.add("get_transform", |server, body: Rid| Ok(server.objects.get(body)?.transform));
    methods.add("set_transform", |server, (body, transform): (Rid, Transform3D)| server.set_transform(body, transform));
    methods.add("get_linear_velocity", |server, body: Rid| Ok(server.objects.get(body)?.linear_velocity()));
    methods.add("get_angular_velocity", |server, body: Rid| Ok(server.objects.get(body)?.angular_velocity()));
    methods.add("set_linear_velocity", |server, (body, velocity): (Rid, Vector3)| {
        server.set_velocity(body, Some(velocity), None)
    });
    methods.add("set_angular_velocity", |server, (body, velocity): (Rid, Vector3)| {
        server.set_velocity(body, None, Some(velocity))
    });
    methods.add("get_velocity_at_local_position", |server, (body, offset): (Rid, Vector3)| {
        Ok(server.weighed(body)?.velocity_at(offset))
    });
    methods.add("is_sleeping", Server::is_sleeping);
    methods.add("set_sleep_state", |server, (body, sleeps): (Rid, bool)| server.set_sleeping(body, sleeps));
    methods.add("get_total_gravity", |server, body: Rid| Ok(server.totals(body)?.gravity));
    methods.add("get_total_linear_damp", |server, body: Rid| Ok(server.totals(body)?.damps[0]));
    methods.add("get_total_angular_damp", |server, body: Rid| Ok(server.totals(body)?.damps[1]));
    methods.add("integrate_forces", Server::integrate_forces);
    methods.add("get_step", |server, body: Rid| Ok(server.placed(body)?.1.map_or(0.0, |(space, _)| space.dt)));
    methods.add("get_space_state", |server, body: Rid| {
        Ok(server.placed(body)?.1.map_or(ObjectPointer::default(), |(space, _)| space.state.pointer()))
    });

    methods.add("get_center_of_mass", |server, body: Rid| Ok(server.weighed(body)?.center_of_mass()));
    methods.add("get_center_of_mass_local", |server, body: Rid| Ok(server.weighed(body)?.local_center_of_mass()));
    methods.add("get_principal_inertia_axes", |server, body: Rid| Ok(server.weighed(body)?.principal_axes()));
    methods.add("get_inverse_mass", |server, body: Rid| Ok(server.body(body)?.inverse_mass()));
    methods.add("get_inverse_inertia", |server, body: Rid| Ok(server.weighed(body)?.inverse_inertia()));
    methods.add("get_inverse_inertia_tensor", |server, body: Rid| Ok(server.weighed(body)?.inverse_inertia_tensor()));
    add_forces(methods);
    add_contacts(methods);
}

fn add_forces(methods: &mut Methods) {
    methods.add_to_both("apply_central_impulse", |server, (body, impulse): (Rid, Vector3)| {
        server.apply_impulses(body, impulse, ZERO)
    });
    methods.add_to_both("apply_torque_impulse", |server, (body, impulse): (Rid, Vector3)| {
        server.apply_impulses(body, ZERO, impulse)
    });
    methods.add_to_both("apply_impulse", |server, (body, impulse, offset): (Rid, Vector3, Vector3)| {
        let moment = server.moment_of(body, impulse, offset)?;
        server.apply_impulses(body, impulse, moment)
    });
    methods.add_to_both("apply_central_force", |server, (body, force): (Rid, Vector3)| {
        server.apply_forces(body, force, ZERO)
    });
    methods
        .add_to_both("apply_torque", |server, (body, torque): (Rid, Vector3)| server.apply_forces(body, ZERO, torque));
    methods.add_to_both("apply_force", |server, (body, force, offset): (Rid, Vector3, Vector3)| {
        let moment = server.moment_of(body, force, offset)?;
        server.apply_forces(body, force, moment)
    });
    methods.add_to_both("add_constant_central_force", |server, (body, added): (Rid, Vector3)| {
        server.change_constant_load(body, |[force, torque]| [force + added, torque])
    });
    methods.add_to_both("add_constant_torque", |server, (body, added): (Rid, Vector3)| {
        server.change_constant_load(body, |[force, torque]| [force, torque + added])
    });
    methods.add_to_both("add_constant_force", |server, (body, added, offset): (Rid, Vector3, Vector3)| {
        let moment = server.moment_of(body, finite("the force", added)?, offset)?;
        server.change_constant_load(body, |[force, torque]| [force + added, torque + moment])
    });
    methods.add_to_both("set_constant_force", |server, (body, force): (Rid, Vector3)| {
        server.change_constant_load(body, |[_, torque]| [force, torque])
    });
    methods.add_to_both("set_constant_torque", |server, (body, torque): (Rid, Vector3)| {
        server.change_constant_load(body, |[force, _]| [force, torque])
    });
    methods.add_to_both("get_constant_force", |server, body: Rid| Ok(server.body(body)?.body.constant_force));
    methods.add_to_both("get_constant_torque", |server, body: Rid| Ok(server.body(body)?.body.constant_torque));
}

fn contact(server: &Server, (body, index): (Rid, i64)) -> Result<&ContactReport> {
    let contacts = &server.objects.get(body)?.body.contacts;
    Ok(&contacts[checked_index("the contact's index", index, contacts.len())?])
}

fn add_contacts(methods: &mut Methods) {
    methods.add("get_contact_count", |server, body: Rid| Ok(server.objects.get(body)?.body.contacts.len() as i64));
    methods.add("get_contact_local_position", |server, at| Ok(contact(server, at)?.own.position));
    methods.add("get_contact_local_normal", |server, at| Ok(contact(server, at)?.normal));
    methods.add("get_contact_impulse", |server, at| Ok(contact(server, at)?.impulse));
    methods.add("get_contact_local_shape", |server, at| Ok(contact(server, at)?.own.shape));
    methods.add("get_contact_local_velocity_at_position", |server, at| Ok(contact(server, at)?.own.velocity));
    methods.add("get_contact_collider", |server, at| Ok(contact(server, at)?.other.rid));
    methods.add("get_contact_collider_position", |server, at| Ok(contact(server, at)?.other.position));
    methods.add("get_contact_collider_id", |server, at| Ok(contact(server, at)?.other.instance));
    methods.add("get_contact_collider_object", |server, at| {
        Ok(ObjectPointer::of_instance(contact(server, at)?.other.instance))
    });
    methods.add("get_contact_collider_shape", |server, at| Ok(contact(server, at)?.other.shape));
    methods.add("get_contact_collider_velocity_at_position", |server, at| Ok(contact(server, at)?.other.velocity));
}
