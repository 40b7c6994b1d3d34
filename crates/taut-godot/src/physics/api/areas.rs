//! What only areas have.

use godot::prelude::*;

use crate::physics::ffi::{Held, Methods};
use crate::physics::object::Object;

pub fn add(methods: &mut Methods) {
    methods.add("area_create", |server, ()| Ok(server.objects.insert(|rid| Object::new(rid, Some(Box::default())))));
    methods.add("area_set_param", |server, (area, parameter, value): (Rid, i64, Variant)| {
        server.set_area_parameter(area, parameter, &value)
    });
    methods.add("area_get_param", |server, (area, parameter): (Rid, i64)| match server.spaces.find(area) {
        Some(space) => space.field.get(parameter),
        None => server.area(area)?.field.get(parameter),
    });
    methods.add("area_set_transform", |server, (area, transform): (Rid, Transform3D)| {
        server.area(area)?;
        server.teleport(area, transform)
    });
    methods.add("area_get_transform", |server, area: Rid| Ok(server.objects.get(area)?.transform));
    methods.add("area_set_monitorable", |server, (area, is_monitorable): (Rid, bool)| {
        server.area(area)?.is_monitorable = is_monitorable;
        server.edit(area)?;
        server.stir_areas(area)
    });
    methods.add("area_set_monitor_callback", |server, (area, callback): (Rid, Option<Held>)| {
        server.set_area_callback(area, false, callback)
    });
    methods.add("area_set_area_monitor_callback", |server, (area, callback): (Rid, Option<Held>)| {
        server.set_area_callback(area, true, callback)
    });
}
