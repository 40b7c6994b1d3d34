//! Joints.

use godot::prelude::*;

use crate::Result;
use crate::physics::convert::{basis_of, finite, to_taut};
use crate::physics::ffi::Methods;
use crate::physics::joint::Joint;
use crate::physics::joint::JointType::{self, ConeTwist, Generic6Dof, Hinge, Pin, Slider};
use crate::physics::later::warn_once;
use crate::physics::server::Server;

/// A joint, and each body with its frame.
type Framed = (Rid, Rid, Transform3D, Rid, Transform3D);

pub fn add(methods: &mut Methods) {
    methods.add("joint_create", |server, ()| Ok(server.joints.insert(|_| Joint::new())));
    methods.add("joint_clear", Server::clear_joint);
    methods.add("joint_get_type", |server, joint: Rid| Ok(server.joints.get(joint)?.kind as i64));
    methods.set("joint_set_solver_priority", |server, (joint, priority): (Rid, i64)| {
        if priority != 1 {
            warn_once(0, "a joint's `solver_priority` does nothing, since joints are solved together; leave it at 1");
        }
        Ok((&mut server.joints.get_mut(joint)?.solver_priority, priority))
    });
    methods.add("joint_get_solver_priority", |server, joint: Rid| Ok(server.joints.get(joint)?.solver_priority));
    methods.set("joint_disable_collisions_between_bodies", |server, (joint, disables): (Rid, bool)| {
        server.touch_joint(joint);
        Ok((&mut server.joints.get_mut(joint)?.disables_collisions, disables))
    });
    methods.add("joint_is_disabled_collisions_between_bodies", |server, joint: Rid| {
        Ok(server.joints.get(joint)?.disables_collisions)
    });

    methods.add("joint_make_pin", |server, (joint, a, on_a, b, on_b): (Rid, Rid, Vector3, Rid, Vector3)| {
        server.make_joint(joint, Pin, [a, b], [on_a, on_b].map(|point| Transform3D::new(Basis::IDENTITY, point)))
    });
    methods.add("joint_make_hinge", |server, framed| make(server, Hinge, framed));
    methods.add("joint_make_slider", |server, framed| make(server, Slider, framed));
    methods.add("joint_make_cone_twist", |server, framed| make(server, ConeTwist, framed));
    methods.add("joint_make_generic_6dof", |server, framed| make(server, Generic6Dof, framed));
    methods.add(
        "joint_make_hinge_simple",
        |server, (joint, a, on_a, axis_a, b, on_b, axis_b): (Rid, Rid, Vector3, Vector3, Rid, Vector3, Vector3)| {
            server.make_joint(joint, Hinge, [a, b], [hinge_frame(on_a, axis_a)?, hinge_frame(on_b, axis_b)?])
        },
    );

    methods.add("pin_joint_set_local_a", |server, arguments| set_pin(server, 0, arguments));
    methods.add("pin_joint_set_local_b", |server, arguments| set_pin(server, 1, arguments));
    methods.add("pin_joint_get_local_a", |server, joint: Rid| Ok(server.joint(joint, Pin)?.frames[0].origin));
    methods.add("pin_joint_get_local_b", |server, joint: Rid| Ok(server.joint(joint, Pin)?.frames[1].origin));
    methods.add("pin_joint_set_param", |server, arguments| set(server, Pin, arguments));
    methods.add("pin_joint_get_param", |server, arguments| get(server, Pin, arguments));
    methods.add("hinge_joint_set_param", |server, arguments| set(server, Hinge, arguments));
    methods.add("hinge_joint_get_param", |server, arguments| get(server, Hinge, arguments));
    methods.add("slider_joint_set_param", |server, arguments| set(server, Slider, arguments));
    methods.add("slider_joint_get_param", |server, arguments| get(server, Slider, arguments));
    methods.add("cone_twist_joint_set_param", |server, arguments| set(server, ConeTwist, arguments));
    methods.add("cone_twist_joint_get_param", |server, arguments| get(server, ConeTwist, arguments));
    methods.add("hinge_joint_set_flag", |server, (joint, flag, is_on): (Rid, i64, bool)| {
        server.set_joint_flag(joint, Hinge, 0, flag, is_on)
    });
    methods.add("hinge_joint_get_flag", |server, (joint, flag): (Rid, i64)| {
        Ok(*server.joint_values(joint, Hinge, 0)?.flag_at(flag)?)
    });
    methods.add("generic_6dof_joint_set_param", |server, (joint, axis, parameter, value): (Rid, i64, i64, f32)| {
        server.set_joint_number(joint, Generic6Dof, axis, parameter, value)
    });
    methods.add("generic_6dof_joint_get_param", |server, (joint, axis, parameter): (Rid, i64, i64)| {
        Ok(*server.joint_values(joint, Generic6Dof, axis)?.number_at(parameter)?)
    });
    methods.add("generic_6dof_joint_set_flag", |server, (joint, axis, flag, is_on): (Rid, i64, i64, bool)| {
        server.set_joint_flag(joint, Generic6Dof, axis, flag, is_on)
    });
    methods.add("generic_6dof_joint_get_flag", |server, (joint, axis, flag): (Rid, i64, i64)| {
        Ok(*server.joint_values(joint, Generic6Dof, axis)?.flag_at(flag)?)
    });
}

fn make(server: &mut Server, kind: JointType, (joint, a, on_a, b, on_b): Framed) -> Result<()> {
    server.make_joint(joint, kind, [a, b], [on_a, on_b])
}

fn hinge_frame(pivot: Vector3, axis: Vector3) -> Result<Transform3D> {
    let axis = finite("the axis", axis)?.try_normalized().ok_or("the axis is zero; give it a direction")?;
    Ok(Transform3D::new(basis_of(taut::Quat::from_arc(taut::Vec3::Z, to_taut(axis))), pivot))
}

fn set_pin(server: &mut Server, side: usize, (joint, point): (Rid, Vector3)) -> Result<()> {
    server.joint(joint, Pin)?.frames[side].origin = finite("the pin's position", point)?;
    server.touch_joint(joint);
    Ok(())
}

fn set(server: &mut Server, kind: JointType, (joint, parameter, value): (Rid, i64, f32)) -> Result<()> {
    server.set_joint_number(joint, kind, 0, parameter, value)
}

fn get(server: &mut Server, kind: JointType, (joint, parameter): (Rid, i64)) -> Result<f32> {
    Ok(*server.joint_values(joint, kind, 0)?.number_at(parameter)?)
}
