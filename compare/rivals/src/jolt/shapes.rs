//! Jolt's shapes. Their default density is the scenes' 1000 kg/m³.

use glam::DVec3;
use harness::Result;
use harness::scene::{Body, Pose, Shape};
use oxijolt_sys::*;

use super::convert::{quaternion, read_vector, vector};
use crate::made;

/// Jolt rounds the edges of boxes and hulls by this much by default, in m.
const ROUNDING: f32 = JPH_DEFAULT_CONVEX_RADIUS as f32;

pub fn simple(shape: &Shape) -> Result<*const JPH_Shape> {
    let narrow = |points: &[DVec3]| points.iter().copied().map(vector).collect::<Vec<_>>();
    let shape: *mut JPH_Shape = match *shape {
        Shape::Sphere { radius } => unsafe { JPH_SphereShape_Create(radius as f32).cast() },
        Shape::Capsule { half_segment, radius } => unsafe {
            JPH_CapsuleShape_Create(half_segment as f32, radius as f32).cast()
        },
        Shape::Box { half_extents } => unsafe {
            JPH_BoxShape_Create(&vector(half_extents), ROUNDING.min(half_extents.min_element() as f32)).cast()
        },
        Shape::Hull { ref points } => unsafe {
            let settings = JPH_ConvexHullShapeSettings_Create(narrow(points).as_ptr(), points.len() as u32, ROUNDING);
            let hull = JPH_ConvexHullShapeSettings_CreateShape(settings);
            JPH_ShapeSettings_Destroy(settings.cast());
            hull.cast()
        },
        Shape::Mesh { ref vertices, ref triangles } => mesh(&narrow(vertices), triangles).cast(),
    };
    Ok(made(shape, "a shape")?)
}

fn mesh(vertices: &[JPH_Vec3], triangles: &[[u32; 3]]) -> *mut JPH_MeshShape {
    let indexed = |&[i1, i2, i3]: &[u32; 3]| JPH_IndexedTriangle { i1, i2, i3, materialIndex: 0, userData: 0 };
    let triangles: Vec<_> = triangles.iter().map(indexed).collect();
    let vertex_count = vertices.len() as u32;
    let triangle_count = triangles.len() as u32;
    unsafe {
        let settings =
            JPH_MeshShapeSettings_Create2(vertices.as_ptr(), vertex_count, triangles.as_ptr(), triangle_count);
        let mesh = JPH_MeshShapeSettings_CreateShape(settings);
        JPH_ShapeSettings_Destroy(settings.cast());
        mesh
    }
}

/// A body has one shape in Jolt, and that shape sets its centre of mass.
pub fn of_body(body: &Body, shapes: &[*const JPH_Shape]) -> Result<*const JPH_Shape> {
    let shape: *const JPH_Shape = match body.colliders[..] {
        [] => unsafe { JPH_EmptyShapeSettings_CreateShape(JPH_EmptyShapeSettings_Create(&vector(DVec3::ZERO))).cast() },
        [only] if only.pose == Pose::default() => shapes[only.shape],
        _ => unsafe {
            let settings = JPH_StaticCompoundShapeSettings_Create();
            for part in &body.colliders {
                let position = vector(part.pose.position);
                let rotation = quaternion(part.pose.rotation);
                JPH_CompoundShapeSettings_AddShape2(settings.cast(), &position, &rotation, shapes[part.shape], 0);
            }
            made(JPH_StaticCompoundShape_Create(settings), "a compound")?.cast()
        },
    };
    let centre = read_vector(|out| unsafe { JPH_Shape_GetCenterOfMass(shape, out) });
    Ok(match body.mass.map(|mass| mass.centre - centre) {
        None | Some(DVec3::ZERO) => shape,
        Some(offset) => unsafe { JPH_OffsetCenterOfMassShape_Create(&vector(offset), shape).cast() },
    })
}
