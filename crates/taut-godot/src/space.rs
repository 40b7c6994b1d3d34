//! Godot's transforms, which may scale, shear and mirror, and taut's poses, which may not.

use godot::prelude::*;
use taut::{Pose, Quat};

/// Two scales that differ by less than this share are the same.
const SAME_SCALE: f32 = 1e-3;

/// A transform as a rigid pose, and the stretch that comes before it. `None` if it flattens things or is not finite.
pub fn split(transform: Transform3D) -> Option<(Pose<f64>, Basis)> {
    let x = transform.basis.col_a().try_normalized()?;
    let z = x.cross(transform.basis.col_b()).try_normalized()?;
    let turn = Basis::from_cols(x, z.cross(x), z);
    if !(transform.is_finite() && transform.basis.determinant().is_normal() && turn.determinant() > 0.5) {
        return None;
    }
    let Quaternion { x, y, z, w } = turn.get_quaternion();
    let pose = Pose::new(transform.origin.to_array(), Quat::new(w, x, y, z)).to_f64();
    Some((pose, turn.transposed() * transform.basis))
}

/// The pose that turns as a transform does, and takes `centre` to the same place.
pub fn rigid_about(transform: Transform3D, centre: Vector3) -> Option<Pose<f64>> {
    let (pose, stretch) = split(transform)?;
    let shift = Pose::new((stretch * centre - centre).to_array(), Quat::IDENTITY);
    Some(pose * shift.to_f64())
}

pub fn basis_of(pose: Pose<f64>) -> Basis {
    let [w, x, y, z] = pose.rotation.to_real().to_array();
    Basis::from_quaternion(Quaternion::new(x, y, z, w).normalized())
}

pub fn transform_of(pose: Pose<f64>) -> Transform3D {
    Transform3D::new(basis_of(pose), narrowed(pose.position.to_array()))
}

/// The factor by which a basis scales, as the mean of its three axes' logarithms.
pub fn size_of(basis: Basis) -> f32 {
    basis.determinant().abs().cbrt()
}

pub fn are_alike(a: Basis, b: Basis) -> bool {
    let limit = SAME_SCALE * size_of(a);
    a.rows.into_iter().zip(b.rows).all(|(a, b)| a.distance_to(b) <= limit)
}

pub fn widened(vector: Vector3) -> [f64; 3] {
    vector.to_array().map(f64::from)
}

pub fn narrowed(parts: [f64; 3]) -> Vector3 {
    Vector3::from_array(parts.map(|part| part as f32))
}

/// The middle of the box about some points.
pub fn middle(points: impl Iterator<Item = Vector3>) -> Vector3 {
    bounds(points).center()
}

pub fn bounds(points: impl Iterator<Item = Vector3>) -> Aabb {
    let corners = points.map(|point| (point, point)).reduce(|a, b| (a.0.coord_min(b.0), a.1.coord_max(b.1)));
    let (low, high) = corners.unwrap_or_default();
    Aabb::new(low, high - low)
}
