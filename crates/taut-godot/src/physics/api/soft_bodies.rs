//! taut has no soft bodies. One that enters a space gives a warning, and does nothing.

use godot::prelude::*;

use crate::physics::ffi::Methods;
use crate::physics::later::warn_once;

const WARNING: &str = "soft bodies are not simulated; choose Jolt Physics in the project settings if you need them";

/// The methods that are ignored. None returns anything.
const COMMANDS: [&str; 16] = [
    "update_rendering_server",
    "set_ray_pickable",
    "set_collision_layer",
    "set_collision_mask",
    "add_collision_exception",
    "remove_collision_exception",
    "set_state",
    "set_transform",
    "set_mesh",
    "move_point",
    "remove_all_pinned_points",
    "pin_point",
    "apply_point_impulse",
    "apply_point_force",
    "apply_central_impulse",
    "apply_central_force",
];

/// What a `SoftBody3D` keeps in the server. It is given back, so that saving a scene loses nothing.
pub struct SoftBody {
    precision: i64,
    mass: f32,
    stiffness: f32,
    shrinking: f32,
    pressure: f32,
    damping: f32,
    drag: f32,
}

const DEFAULT: SoftBody =
    SoftBody { precision: 5, mass: 1.0, stiffness: 0.5, shrinking: 0.0, pressure: 0.0, damping: 0.01, drag: 0.0 };

pub fn add(methods: &mut Methods) {
    methods.add("soft_body_create", |server, ()| Ok(server.soft_bodies.insert(|_| DEFAULT)));
    methods.add("soft_body_set_space", |_, (_, space): (Rid, Rid)| {
        if space.is_valid() {
            warn_once(0, WARNING);
        }
        Ok(())
    });
    for name in COMMANDS {
        methods.add(&format!("soft_body_{name}"), |_, ()| Ok(()));
    }
    methods.add("soft_body_get_space", |_, ()| Ok(Rid::Invalid));
    methods.add("soft_body_get_collision_layer", |_, ()| Ok(0_u32));
    methods.add("soft_body_get_collision_mask", |_, ()| Ok(0_u32));
    methods.add("soft_body_get_collision_exceptions", |_, ()| Ok(Array::<Rid>::new()));
    methods.add("soft_body_get_state", |_, ()| Ok(Variant::nil()));
    methods.add("soft_body_get_bounds", |_, ()| Ok(Aabb::default()));
    methods.add("soft_body_get_point_global_position", |_, ()| Ok(Vector3::ZERO));
    methods.add("soft_body_is_point_pinned", |_, ()| Ok(false));

    macro_rules! keep {
        ($($name:literal => $field:ident),*) => {$(
            methods.set(concat!("soft_body_set_", $name), |server, (body, value): (Rid, _)| {
                Ok((&mut server.soft_bodies.get_mut(body)?.$field, value))
            });
            methods.add(concat!("soft_body_get_", $name), |server, body: Rid| Ok(server.soft_bodies.get(body)?.$field));
        )*};
    }
    keep!(
        "simulation_precision" => precision,
        "total_mass" => mass,
        "linear_stiffness" => stiffness,
        "shrinking_factor" => shrinking,
        "pressure_coefficient" => pressure,
        "damping_coefficient" => damping,
        "drag_coefficient" => drag
    );
}
