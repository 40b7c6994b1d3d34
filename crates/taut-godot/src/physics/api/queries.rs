//! A direct space state, and the motion test.

use godot::prelude::*;

use crate::Result;
use crate::physics::ffi::{Methods, MotionResult, Out, RayResult, RestInfo, ShapeResult};
use crate::physics::motion::Request;
use crate::physics::queries::Scope;
use crate::physics::server::Server;

type RayQuery = (Rid, Vector3, Vector3, u32, bool, bool, bool, bool, bool, Out<RayResult>);
type PointQuery = (Rid, Vector3, u32, bool, bool, Out<ShapeResult>, i64);
type ShapeQuery = (Rid, Rid, Transform3D, Vector3, f32, u32, bool, bool, Out<ShapeResult>, i64);
type CastQuery = (Rid, Rid, Transform3D, Vector3, f32, u32, bool, bool, Out<f32>, Out<f32>, Out<RestInfo>);
type CollideQuery = (Rid, Rid, Transform3D, Vector3, f32, u32, bool, bool, Out<[Vector3; 2]>, i64, Out<i32>);
type RestQuery = (Rid, Rid, Transform3D, Vector3, f32, u32, bool, bool, Out<RestInfo>);
type MotionQuery = (Rid, Transform3D, Vector3, f32, i64, bool, bool, Out<MotionResult>);

pub fn add(methods: &mut Methods) {
    methods.add("intersect_ray", intersect_ray);
    methods.add("intersect_point", intersect_point);
    methods.add("intersect_shape", intersect_shape);
    methods.add("cast_motion", cast_motion);
    methods.add("collide_shape", collide_shape);
    methods.add("rest_info", rest_info);
    methods.add("get_closest_point_to_object_volume", |server, (_, object, point): (Rid, Rid, Vector3)| {
        server.closest_point(object, point)
    });
    methods.add("body_test_motion", test_motion);
}

fn intersect_ray(server: &mut Server, query: RayQuery) -> Result<bool> {
    let (space, from, to, mask, has_bodies, has_areas, from_inside, back_faces, is_picking, out) = query;
    let scope = Scope { space, mask, has_bodies, has_areas, is_picking };
    Ok(out.fill(1, server.intersect_ray(scope, [from, to], from_inside, back_faces)?) > 0)
}

fn intersect_point(server: &mut Server, query: PointQuery) -> Result<i64> {
    let (space, point, mask, has_bodies, has_areas, out, room) = query;
    Ok(out.fill(room, server.intersect_point(Scope::new(space, mask, has_bodies, has_areas), point)?))
}

fn intersect_shape(server: &mut Server, query: ShapeQuery) -> Result<i64> {
    let (space, shape, transform, _motion, margin, mask, has_bodies, has_areas, out, room) = query;
    let shape = server.place_shape(shape, transform, margin)?;
    Ok(out.fill(room, server.intersect_shape(Scope::new(space, mask, has_bodies, has_areas), &shape)?))
}

fn cast_motion(server: &mut Server, query: CastQuery) -> Result<bool> {
    let (space, shape, transform, motion, margin, mask, has_bodies, has_areas, safe, not_safe, info) = query;
    // Some nodes read these even if the cast fails.
    safe.write(1.0);
    not_safe.write(1.0);
    let shape = server.place_shape(shape, transform, margin)?;
    if let Some((shares, hit)) = server.cast_motion(Scope::new(space, mask, has_bodies, has_areas), &shape, motion)? {
        safe.write(shares[0]);
        not_safe.write(shares[1]);
        info.write(hit);
    }
    Ok(true)
}

fn collide_shape(server: &mut Server, query: CollideQuery) -> Result<bool> {
    let (space, shape, transform, _motion, margin, mask, has_bodies, has_areas, out, room, count) = query;
    let shape = server.place_shape(shape, transform, margin)?;
    let written = out.fill(room, server.collide_shape(Scope::new(space, mask, has_bodies, has_areas), &shape)?);
    count.write(written as i32);
    Ok(written > 0)
}

fn rest_info(server: &mut Server, query: RestQuery) -> Result<bool> {
    let (space, shape, transform, _motion, margin, mask, has_bodies, has_areas, out) = query;
    let shape = server.place_shape(shape, transform, margin)?;
    Ok(out.fill(1, server.rest_info(Scope::new(space, mask, has_bodies, has_areas), &shape)?) > 0)
}

fn test_motion(server: &mut Server, query: MotionQuery) -> Result<bool> {
    let (body, from, motion, margin, most, rays_collide, recovery_is_collision, out) = query;
    let max_collisions = most.max(0) as usize;
    let request = Request { from, motion, margin, max_collisions, rays_collide, recovery_is_collision };
    let (collides, result) = server.test_motion(body, request)?;
    out.write(result);
    Ok(collides)
}
