//! Between the harness's vectors and PhysX's.

use glam::{DVec3, Quat, Vec3};
use harness::scene::Pose;
use physx_sys::{PxQuat, PxTransform, PxVec3};

pub fn vector(vector: DVec3) -> PxVec3 {
    let [x, y, z] = vector.as_vec3().to_array();
    PxVec3 { x, y, z }
}

pub fn widen(PxVec3 { x, y, z }: PxVec3) -> DVec3 {
    Vec3::new(x, y, z).as_dvec3()
}

pub fn transform(pose: Pose) -> PxTransform {
    let [x, y, z, w] = pose.rotation.as_quat().to_array();
    PxTransform { q: PxQuat { x, y, z, w }, p: vector(pose.position) }
}

pub fn pose(PxTransform { q, p }: PxTransform) -> Pose {
    Pose { position: widen(p), rotation: Quat::from_xyzw(q.x, q.y, q.z, q.w).as_dquat() }
}
