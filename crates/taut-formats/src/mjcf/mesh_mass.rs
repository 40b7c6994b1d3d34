//! The two ways of weighing a mesh that are MuJoCo's own, at unit density.

use taut_scene::{Inertial, Mat3, Mesh, Vec3};

fn triangles(mesh: &Mesh) -> impl Iterator<Item = [Vec3; 3]> {
    mesh.triangles.iter().map(|triangle| triangle.map(|corner| mesh.vertices[corner as usize]))
}

fn area([a, b, c]: [Vec3; 3]) -> f64 {
    (b - a).cross(c - a).length() / 2.0
}

/// Of the tetrahedron between the origin and a triangle, whichever way that faces.
fn volume([a, b, c]: [Vec3; 3]) -> f64 {
    a.dot(b.cross(c)).abs() / 6.0
}

/// The centre of the simplices that join each triangle to `apex`, if they have 4 corners, or of the triangles, if 3.
fn center(mesh: &Mesh, apex: Vec3, corners: f64, weight: fn([Vec3; 3]) -> f64) -> Vec3 {
    let mut total = 0.0;
    let mut moment = Vec3::ZERO;
    for [a, b, c] in triangles(mesh).map(|triangle| triangle.map(|corner| corner - apex)) {
        total += weight([a, b, c]);
        moment += (a + b + c) * (weight([a, b, c]) / corners);
    }
    if total > 0.0 { apex + moment / total } else { apex }
}

/// The mass of such simplices, with `center` as both their apex and their centre of mass.
///
/// One of mass m with n corners vᵢ has the second moments m (Σ vᵢ vᵢᵀ + s sᵀ) / (n (n + 1)), where s = Σ vᵢ.
fn about(mesh: &Mesh, center: Vec3, corners: f64, weight: fn([Vec3; 3]) -> f64) -> Inertial {
    let mut mass = 0.0;
    let mut moments = Mat3::default();
    for [a, b, c] in triangles(mesh).map(|triangle| triangle.map(|corner| corner - center)) {
        let own = weight([a, b, c]);
        mass += own;
        for point in [a, b, c, a + b + c] {
            moments = moments + Mat3::outer(point, point) * (own / (corners * (corners + 1.0)));
        }
    }
    Inertial { mass, center, inertia: Mat3::diagonal([moments.trace(); 3]) + moments * -1.0 }
}

/// As a surface.
pub(super) fn shell(mesh: &Mesh) -> Inertial {
    about(mesh, center(mesh, Vec3::ZERO, 3.0, area), 3.0, area)
}

/// As if every triangle could be seen from the middle. That is exact for a convex mesh, and too heavy for a hollow one.
pub(super) fn star_shaped(mesh: &Mesh) -> Inertial {
    let middle = center(mesh, Vec3::ZERO, 3.0, area);
    about(mesh, center(mesh, middle, 4.0, volume), 4.0, volume)
}
