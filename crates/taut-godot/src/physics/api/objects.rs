//! Shapes, and the methods that bodies and areas share.

use godot::prelude::*;

use crate::Result;
use crate::physics::convert::finite;
use crate::physics::ffi::Methods;
use crate::physics::server::Server;
use crate::physics::shape::{ShapeRecord, ShapeType};

pub fn add(methods: &mut Methods) {
    add_shapes(methods);
    for owner in ["area", "body"] {
        add_shape_list(methods, owner);
        add_properties(methods, owner);
    }
    // A direct body state has these too.
    for owner in ["area_", "body_", ""] {
        methods.add(&format!("{owner}set_collision_layer"), |server, (rid, layer): (Rid, u32)| {
            server.set_layers(rid, |object| object.layer = layer)
        });
        methods.add(&format!("{owner}set_collision_mask"), |server, (rid, mask): (Rid, u32)| {
            server.set_layers(rid, |object| object.mask = mask)
        });
        methods.add(&format!("{owner}get_collision_layer"), |server, rid: Rid| Ok(server.objects.get(rid)?.layer));
        methods.add(&format!("{owner}get_collision_mask"), |server, rid: Rid| Ok(server.objects.get(rid)?.mask));
    }
}

fn create(server: &mut Server, kind: ShapeType) -> Result<Rid> {
    Ok(server.shapes.insert(|_| ShapeRecord::new(kind)))
}

fn add_shapes(methods: &mut Methods) {
    methods.add("world_boundary_shape_create", |server, ()| create(server, ShapeType::WorldBoundary));
    methods.add("separation_ray_shape_create", |server, ()| create(server, ShapeType::SeparationRay));
    methods.add("sphere_shape_create", |server, ()| create(server, ShapeType::Sphere));
    methods.add("box_shape_create", |server, ()| create(server, ShapeType::Box));
    methods.add("capsule_shape_create", |server, ()| create(server, ShapeType::Capsule));
    methods.add("cylinder_shape_create", |server, ()| create(server, ShapeType::Cylinder));
    methods.add("convex_polygon_shape_create", |server, ()| create(server, ShapeType::ConvexPolygon));
    methods.add("concave_polygon_shape_create", |server, ()| create(server, ShapeType::ConcavePolygon));
    methods.add("heightmap_shape_create", |server, ()| create(server, ShapeType::Heightmap));
    methods.add("custom_shape_create", |_, ()| -> Result<Rid> {
        Err("there are no custom shapes; use a built-in one".into())
    });
    methods.add("shape_set_data", |server, (shape, data): (Rid, Variant)| server.set_shape_data(shape, &data));
    methods.add("shape_get_data", |server, shape: Rid| Ok(server.shapes.get(shape)?.data()));
    methods.add("shape_get_type", |server, shape: Rid| Ok(server.shapes.get(shape)?.kind as i64));
    methods.set("shape_set_margin", |server, (shape, margin): (Rid, f32)| {
        Ok((&mut server.shapes.get_mut(shape)?.margin, margin))
    });
    methods.add("shape_get_margin", |server, shape: Rid| Ok(server.shapes.get(shape)?.margin));
    methods.set("shape_set_custom_solver_bias", |server, (shape, bias): (Rid, f32)| {
        if bias != 0.0 {
            crate::physics::later::warn_once(0, "a shape's `custom_solver_bias` does nothing; leave it at 0");
        }
        Ok((&mut server.shapes.get_mut(shape)?.solver_bias, bias))
    });
    methods.add("shape_get_custom_solver_bias", |server, shape: Rid| Ok(server.shapes.get(shape)?.solver_bias));
}

fn add_shape_list(methods: &mut Methods, owner: &str) {
    let name = |name: &str| format!("{owner}_{name}");
    methods.add(&name("add_shape"), |server, (rid, shape, transform, is_disabled): (Rid, Rid, Transform3D, bool)| {
        server.add_shape(rid, shape, transform, is_disabled)
    });
    methods.add(&name("set_shape"), |server, (rid, index, shape): (Rid, i64, Rid)| {
        server.shapes.get(shape)?;
        server.edit_shape(rid, index, |attachment| attachment.shape = shape)
    });
    methods.add(&name("set_shape_transform"), |server, (rid, index, transform): (Rid, i64, Transform3D)| {
        finite("the shape's transform", transform)?;
        server.edit_shape(rid, index, |attachment| attachment.transform = transform)
    });
    methods.add(&name("set_shape_disabled"), |server, (rid, index, is_disabled): (Rid, i64, bool)| {
        server.edit_shape(rid, index, |attachment| attachment.is_disabled = is_disabled)
    });
    methods.add(&name("get_shape_count"), |server, rid: Rid| Ok(server.objects.get(rid)?.attachments.len() as i64));
    methods.add(&name("get_shape"), |server, (rid, index): (Rid, i64)| {
        Ok(server.objects.get_mut(rid)?.attachment(index)?.shape)
    });
    methods.add(&name("get_shape_transform"), |server, (rid, index): (Rid, i64)| {
        Ok(server.objects.get_mut(rid)?.attachment(index)?.transform)
    });
    methods.add(&name("remove_shape"), |server, (rid, index): (Rid, i64)| server.remove_shape(rid, index));
    methods.add(&name("clear_shapes"), Server::clear_shapes);
}

fn add_properties(methods: &mut Methods, owner: &str) {
    let name = |name: &str| format!("{owner}_{name}");
    methods.add(&name("set_space"), |server, (rid, space): (Rid, Rid)| server.set_space(rid, space));
    methods.add(&name("get_space"), |server, rid: Rid| Ok(server.objects.get(rid)?.space()));
    methods.add(&name("attach_object_instance_id"), |server, (rid, instance): (Rid, i64)| {
        // Soft bodies and spaces are given theirs this way too.
        if server.soft_bodies.find(rid).is_none() && server.spaces.find(rid).is_none() {
            server.objects.get_mut(rid)?.instance = instance;
        }
        Ok(())
    });
    methods.add(&name("get_object_instance_id"), |server, rid: Rid| Ok(server.objects.get(rid)?.instance));
    methods.set(&name("set_ray_pickable"), |server, (rid, is_pickable): (Rid, bool)| {
        Ok((&mut server.objects.get_mut(rid)?.is_pickable, is_pickable))
    });
}
