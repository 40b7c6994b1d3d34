//! Between the scenes' f64 types and joltc's.

use glam::{DMat4, DQuat, DVec3, Quat, Vec3};
use harness::scene::Mass;
use oxijolt_sys::{JPH_MassProperties, JPH_Mat4, JPH_Quat, JPH_Vec3, JPH_Vec4};

pub fn vector(vector: DVec3) -> JPH_Vec3 {
    JPH_Vec3 { x: vector.x as f32, y: vector.y as f32, z: vector.z as f32 }
}

pub fn quaternion(rotation: DQuat) -> JPH_Quat {
    let [x, y, z, w] = rotation.as_quat().to_array();
    JPH_Quat { x, y, z, w }
}

pub fn mass_properties(mass: Mass) -> JPH_MassProperties {
    let columns = DMat4::from_mat3(mass.inertia).as_mat4().to_cols_array_2d();
    let inertia = JPH_Mat4 { column: columns.map(|[x, y, z, w]| JPH_Vec4 { x, y, z, w }) };
    JPH_MassProperties { mass: mass.mass as f32, inertia }
}

/// The vector that `get` writes.
pub fn read_vector(get: impl FnOnce(&mut JPH_Vec3)) -> DVec3 {
    let mut out = vector(DVec3::ZERO);
    get(&mut out);
    Vec3::new(out.x, out.y, out.z).as_dvec3()
}

/// The quaternion that `get` writes.
pub fn read_quaternion(get: impl FnOnce(&mut JPH_Quat)) -> DQuat {
    let mut out = quaternion(DQuat::IDENTITY);
    get(&mut out);
    Quat::from_xyzw(out.x, out.y, out.z, out.w).as_dquat()
}
