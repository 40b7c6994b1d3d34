//! The way out of a solid mesh. Its triangles collide on both sides, so alone they would keep in whatever got in.

use super::{Scratch, nearest};
use crate::collision::shape::mesh::Mesh;
use crate::collision::shape::{Convex, Kind, Shape, box_about};
use crate::{Real, Vec3};

/// Oblique, so that a ray seldom runs along a face or through an edge. About of unit length.
const RAY: Vec3 = Vec3::new(0.271_83, 0.314_27, 0.909_59);

/// The nearest point of a surface to a point inside it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Exit {
    pub point: Vec3,
    /// Outward.
    pub normal: Vec3,
    pub piece: u32,
}

/// The way out for a point that is inside a solid mesh, which is the shape or one of its parts. All is in the shape's frame.
pub(super) fn exit(shape: &Shape, point: Vec3, scratch: &mut Scratch) -> Option<Exit> {
    match &shape.0 {
        Kind::Mesh(mesh) if mesh.is_solid() && holds(mesh, point) => nearest_exit(mesh, point, scratch),
        Kind::Compound(compound) if compound.has_solid_mesh => {
            let mut found = None;
            compound.tree.overlaps(&box_about(point, Vec3::ZERO), |item| {
                let part = &compound.parts[item as usize];
                found = found.or_else(|| {
                    let Exit { point, normal, piece } = exit(&part.shape, part.frame.untransform(point), scratch)?;
                    let normal = part.frame.axes * normal;
                    Some(Exit { point: part.frame.transform(point), normal, piece: part.first + piece })
                });
            });
            found
        }
        _ => None,
    }
}

/// Whether a ray from the point leaves the mesh more often than it enters. One that hits an edge exactly says no.
fn holds(mesh: &Mesh, point: Vec3) -> bool {
    if !mesh.tree.bounds().overlaps(&box_about(point, Vec3::ZERO)) {
        return false;
    }
    let origin = point.to_f64();
    let path = RAY * (3.0 * mesh.extent.reach);
    let mut winding = 0;
    let mut is_sure = true;
    mesh.tree.cast(origin, path, Vec3::ZERO, |item, whole| {
        let [a, b, c] = mesh.triangle(mesh.usable(item)).map(|corner| corner.to_f64() - origin);
        // Neighbours get exactly opposite values for the edge that they share, so no ray slips between them.
        let sides = [b.cross(c), c.cross(a), a.cross(b)].map(|area| area.dot(path.to_f64()));
        let leaves = sides.iter().all(|&side| side >= 0.0);
        let enters = sides.iter().all(|&side| side <= 0.0);
        // Of the sign of the sides if the triangle is ahead.
        let volume = a.dot(b.cross(c));
        winding += i32::from(leaves && volume > 0.0) - i32::from(enters && volume <= 0.0);
        is_sure &= !((leaves || enters) && sides.contains(&0.0));
        whole
    });
    is_sure && winding > 0
}

fn nearest_exit(mesh: &Mesh, point: Vec3, scratch: &mut Scratch) -> Option<Exit> {
    let ball = Convex::ball(Vec3::ZERO, 0.0);
    let mut least: Option<(Real, Exit)> = None;
    mesh.tree.nearest(point.to_f64(), 2.0 * mesh.extent.reach, |item, best| {
        let piece = mesh.usable(item);
        let [a, b, c] = mesh.triangle(piece).map(|corner| corner - point);
        let Ok(found) = nearest(&Convex::triangle([a, b, c]), &ball, Real::MAX, scratch) else { return best };
        if least.is_some_and(|(gap, exit)| (gap, exit.piece) <= (found.gap, piece)) {
            return best;
        }
        let normal = if found.gap > 0.0 { -found.normal } else { (b - a).cross(c - a).normalized() };
        least = Some((found.gap, Exit { point: point + found.on_a, normal, piece }));
        found.gap
    });
    least.map(|(_, exit)| exit)
}
