//! Splits polygons, convex or not, into triangles.

use taut_scene::Vec3;

use super::fan;
use crate::{Diagnostic, Result};

/// Ear clipping takes cubic time at worst. Convex polygons skip it, and may have any number of corners.
const MAX_CONCAVE_CORNERS: usize = 1000;

/// Appends triangles that cover a polygon and face the same way.
pub(crate) fn triangulate(corners: &[Vec3], triangles: &mut Vec<[Vec3; 3]>) -> Result<()> {
    let normal = fan(corners).fold(Vec3::ZERO, |sum, [a, b, c]| sum + (b - a).cross(c - a));
    let turn = |[a, b, c]: [Vec3; 3]| (b - a).cross(c - a).dot(normal);
    let corner = |ring: &[Vec3], i: usize| [0, 1, 2].map(|step| ring[(i + step) % ring.len()]);
    let mut ring = corners.to_vec();
    if ring.len() > 3 && fan(corners).any(|triangle| turn(triangle) < 0.0) {
        if ring.len() > MAX_CONCAVE_CORNERS {
            let error = Diagnostic::new(format!("a concave face has over {MAX_CONCAVE_CORNERS} corners"));
            return Err(error.cure("triangulate the mesh when exporting it"));
        }
        let is_ear = |ring: &[Vec3], ear @ [a, b, c]: [Vec3; 3]| {
            let covers =
                |p: Vec3| !ear.contains(&p) && [[a, b, p], [b, c, p], [c, a, p]].iter().all(|&t| turn(t) >= 0.0);
            turn(ear) > 0.0 && !ring.iter().any(|&p| covers(p))
        };
        // A polygon that crosses itself runs out of ears, and what is left becomes a fan.
        while let Some(i) = (0..ring.len()).find(|&i| ring.len() > 3 && is_ear(&ring, corner(&ring, i))) {
            triangles.push(corner(&ring, i));
            ring.remove((i + 1) % ring.len());
        }
    }
    triangles.extend(fan(&ring));
    Ok(())
}
