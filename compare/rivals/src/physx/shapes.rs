//! PhysX's geometries, and the cooking of its hulls and meshes.

use std::ptr::{from_ref, null_mut};

use glam::{DQuat, DVec3};
use harness::Result;
use harness::scene::{Pose, Shape};
use physx_sys::*;

use super::convert::vector;
use crate::made;

pub enum Geometry {
    Sphere(PxSphereGeometry),
    Capsule(PxCapsuleGeometry),
    Box(PxBoxGeometry),
    Hull(PxConvexMeshGeometry),
    Mesh(PxTriangleMeshGeometry),
}

impl Geometry {
    pub fn new(shape: &Shape) -> Result<Self> {
        Ok(match *shape {
            Shape::Sphere { radius } => Self::Sphere(unsafe { PxSphereGeometry_new(radius as f32) }),
            Shape::Capsule { half_segment, radius } => {
                Self::Capsule(unsafe { PxCapsuleGeometry_new(radius as f32, half_segment as f32) })
            }
            Shape::Box { half_extents } => Self::Box(unsafe { PxBoxGeometry_new_1(vector(half_extents)) }),
            Shape::Hull { ref points } => Self::Hull(cook_hull(points)?),
            Shape::Mesh { ref vertices, ref triangles } => Self::Mesh(cook_mesh(vertices, triangles)?),
        })
    }

    pub fn as_ptr(&self) -> *const PxGeometry {
        match self {
            Self::Sphere(sphere) => from_ref(sphere).cast(),
            Self::Capsule(capsule) => from_ref(capsule).cast(),
            Self::Box(cuboid) => from_ref(cuboid).cast(),
            Self::Hull(hull) => from_ref(hull).cast(),
            Self::Mesh(mesh) => from_ref(mesh).cast(),
        }
    }

    /// Its pose in a collider's frame. PhysX's capsules lie along x, and the scenes' along y.
    pub fn alignment(&self) -> Pose {
        match self {
            Self::Capsule(_) => Pose { position: DVec3::ZERO, rotation: DQuat::from_rotation_arc(DVec3::X, DVec3::Y) },
            _ => Pose::default(),
        }
    }
}

fn cook_hull(points: &[DVec3]) -> Result<PxConvexMeshGeometry> {
    let points: Vec<_> = points.iter().copied().map(vector).collect();
    unsafe {
        let mut def = PxConvexMeshDesc_new();
        point_at(&mut def.points, &points);
        def.flags = PxConvexFlags::ComputeConvex;
        let hull = phys_PxCreateConvexMesh(&cooking(), &def, insertion(), null_mut());
        Ok(PxConvexMeshGeometry_new(made(hull, "a hull")?, &PxMeshScale_new(), PxConvexMeshGeometryFlags::TightBounds))
    }
}

/// Cooking finds the internal edges by default.
fn cook_mesh(vertices: &[DVec3], triangles: &[[u32; 3]]) -> Result<PxTriangleMeshGeometry> {
    let vertices: Vec<_> = vertices.iter().copied().map(vector).collect();
    unsafe {
        let mut def = PxTriangleMeshDesc_new();
        point_at(&mut def.points, &vertices);
        point_at(&mut def.triangles, triangles);
        let mesh = phys_PxCreateTriangleMesh(&cooking(), &def, insertion(), null_mut());
        Ok(PxTriangleMeshGeometry_new(made(mesh, "a mesh")?, &PxMeshScale_new(), PxMeshGeometryFlags::empty()))
    }
}

fn point_at<T>(data: &mut PxBoundedData, items: &[T]) {
    data.data = items.as_ptr().cast();
    data.stride = size_of::<T>() as u32;
    data.count = items.len() as u32;
}

fn cooking() -> PxCookingParams {
    unsafe { PxCookingParams_new(&super::tolerances()) }
}

fn insertion() -> *mut PxInsertionCallback {
    unsafe { PxPhysics_getPhysicsInsertionCallback_mut(super::physics()) }
}
