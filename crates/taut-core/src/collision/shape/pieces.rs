//! Any shape as numbered convex pieces, and the searches for them. Everything is in the shape's own frame.

use super::compound::Part;
use super::{Convex, Frame, Kind, Shape, turned_half};
use crate::collision::bvh::Aabb;
use crate::{Real, Vec3};

impl Shape {
    #[doc(hidden)]
    pub fn piece_count(&self) -> usize {
        match &self.0 {
            Kind::Mesh(mesh) => mesh.triangles.len(),
            Kind::HeightField(field) => field.triangle_count(),
            Kind::Compound(compound) => compound.pieces,
            _ => 1,
        }
    }

    /// Every piece, but for those in the holes of a height field.
    #[doc(hidden)]
    pub fn pieces(&self) -> impl Iterator<Item = Convex<'_>> {
        (0..self.piece_count() as u32).filter(|&index| !self.is_hole(index)).map(|index| self.piece(index))
    }

    fn is_hole(&self, index: u32) -> bool {
        match &self.0 {
            Kind::HeightField(field) => field.is_hole(index as usize / 2),
            Kind::Compound(compound) => {
                let part = &compound.parts[compound.part_of(index)];
                part.shape.is_hole(index - part.first)
            }
            _ => false,
        }
    }

    /// A piece's corners, if the shape is a mesh or a height field.
    #[inline(always)]
    #[doc(hidden)]
    pub fn triangle_at(&self, index: u32) -> Option<[Vec3; 3]> {
        match &self.0 {
            Kind::Mesh(mesh) => Some(mesh.triangle(index)),
            Kind::HeightField(field) => Some(field.triangle(index)),
            _ => None,
        }
    }

    /// A mesh's or height field's triangle, or a compound's part. A mesh in a compound counts as its triangles.
    #[inline]
    #[doc(hidden)]
    pub fn piece(&self, index: u32) -> Convex<'_> {
        let (shape, index, frame) = match &self.0 {
            Kind::Compound(compound) => {
                let part = &compound.parts[compound.part_of(index)];
                (&part.shape, index - part.first, part.frame)
            }
            _ => (self, index, Frame::IDENTITY),
        };
        match shape.triangle_at(index) {
            Some(corners) => Convex { frame, ..Convex::triangle(corners) },
            None => shape.convex(frame).expect("compounds are flattened, so a part is a surface or convex"),
        }
    }

    /// Whether a piece is a triangle of a solid mesh, and `direction` leads from it to the inside.
    pub(crate) fn is_behind(&self, index: u32, direction: Vec3) -> bool {
        match &self.0 {
            Kind::Mesh(mesh) if mesh.is_solid() => {
                let [a, b, c] = mesh.triangle(index);
                (b - a).cross(c - a).dot(direction) < 0.0
            }
            Kind::Compound(compound) if compound.has_solid_mesh => {
                let part = &compound.parts[compound.part_of(index)];
                part.shape.is_behind(index - part.first, part.frame.axes.transposed_times(direction))
            }
            _ => false,
        }
    }

    /// Visits the pieces that may overlap `area`, in an order that depends only on the shape.
    #[doc(hidden)]
    pub fn pieces_in(&self, area: &Aabb, visit: &mut dyn FnMut(u32)) {
        match &self.0 {
            Kind::Mesh(mesh) => mesh.tree.overlaps(area, |item| visit(mesh.usable(item))),
            Kind::HeightField(field) => field.tree.overlaps(area, |block| field.triangles_in(block, area, visit)),
            Kind::Compound(compound) => compound.tree.overlaps(area, |item| {
                let part = &compound.parts[item as usize];
                if part.shape.is_convex() {
                    return visit(part.first);
                }
                let (centre, half) = centre_and_half(area);
                let inner = box_about(part.frame.untransform(centre), unturned_half(&part.frame, half));
                part.shape.pieces_in(&inner, &mut |piece| visit(part.first + piece));
            }),
            _ => visit(0),
        }
    }

    /// Visits the pieces that a box with half extents `padding` may meet as it moves along `path`, roughly nearest
    /// first. `visit(piece, best)` returns the part of the path still of interest, which starts at 1; a negative one
    /// ends the search. Returns the last such part.
    #[doc(hidden)]
    pub fn pieces_along(
        &self,
        origin: Vec3<f64>,
        path: Vec3,
        padding: Vec3,
        visit: &mut dyn FnMut(u32, Real) -> Real,
    ) -> Real {
        match &self.0 {
            Kind::Mesh(mesh) => mesh.tree.cast(origin, path, padding, |item, best| visit(mesh.usable(item), best)),
            Kind::HeightField(field) => field.tree.cast(origin, path, padding, |block, mut best| {
                let end = origin + (path * best).to_f64();
                let padding = padding.to_f64();
                let area = Aabb::outward(origin.min(end) - padding, origin.max(end) + padding);
                field
                    .triangles_in(block, &area, &mut |piece| best = if best < 0.0 { best } else { visit(piece, best) });
                best
            }),
            Kind::Compound(compound) => compound.tree.cast(origin, path, padding, |item, mut best| {
                let part = &compound.parts[item as usize];
                if part.shape.is_convex() {
                    return visit(part.first, best);
                }
                let origin = part.pose.to_f64().untransform(origin);
                let path = part.frame.axes.transposed_times(path);
                part.shape.pieces_along(origin, path, unturned_half(&part.frame, padding), &mut |piece, _| {
                    best = visit(part.first + piece, best);
                    best
                });
                best
            }),
            _ => visit(0, 1.0),
        }
    }

    /// Visits the pieces, but for those in a box that is not `wanted`. A box is given by its centre and half extents.
    pub(crate) fn pieces_where(&self, wanted: &dyn Fn(Vec3, Vec3) -> bool, visit: &mut dyn FnMut(u32)) {
        let mut wanted_area = |area: &Aabb| {
            let (centre, half) = centre_and_half(area);
            wanted(centre, half)
        };
        match &self.0 {
            Kind::Mesh(mesh) => mesh.tree.select(&mut wanted_area, &mut |item| visit(mesh.usable(item))),
            Kind::HeightField(field) => {
                let all = field.tree.bounds();
                field.tree.select(&mut wanted_area, &mut |block| field.triangles_in(block, &all, visit));
            }
            Kind::Compound(compound) => compound.tree.select(&mut wanted_area, &mut |item| {
                let Part { shape, frame, first, .. } = &compound.parts[item as usize];
                let wanted = |centre, half| wanted(frame.transform(centre), turned_half(&frame.axes, half));
                shape.pieces_where(&wanted, &mut |piece| visit(first + piece));
            }),
            _ => visit(0),
        }
    }

    /// Visits the pieces that may be `within` this distance of `point`, roughly nearest first. `visit(piece, best)` returns
    /// the distance still of interest. Returns the last such distance.
    #[doc(hidden)]
    pub fn pieces_near(&self, point: Vec3<f64>, within: Real, visit: &mut dyn FnMut(u32, Real) -> Real) -> Real {
        match &self.0 {
            Kind::Mesh(mesh) => mesh.tree.nearest(point, within, |item, best| visit(mesh.usable(item), best)),
            Kind::HeightField(field) => field.tree.nearest(point, within, |block, mut best| {
                let reach = Vec3::splat(best as f64);
                field.triangles_in(block, &Aabb::outward(point - reach, point + reach), &mut |piece| {
                    best = visit(piece, best)
                });
                best
            }),
            Kind::Compound(compound) => compound.tree.nearest(point, within, |item, best| {
                let part = &compound.parts[item as usize];
                let point = part.pose.to_f64().untransform(point);
                part.shape.pieces_near(point, best, &mut |piece, best| visit(part.first + piece, best))
            }),
            _ => visit(0, within),
        }
    }

    /// The centre and half extents of a box about the unturned shape.
    #[doc(hidden)]
    pub fn own_box(&self) -> (Vec3, Vec3) {
        match &self.0 {
            Kind::Mesh(mesh) => centre_and_half(&mesh.tree.bounds()),
            Kind::HeightField(field) => centre_and_half(&field.tree.bounds()),
            Kind::Compound(compound) => centre_and_half(&compound.tree.bounds()),
            _ => {
                let (low, high) = if let Kind::Hull(hull) = &self.0 { hull.span } else { self.piece(0).bounds() };
                ((low + high) * 0.5, (high - low) * 0.5)
            }
        }
    }
}

#[inline(always)]
pub fn centre_and_half(area: &Aabb) -> (Vec3, Vec3) {
    let [low, high] = [area.low, area.high].map(|corner| Vec3::from(corner.map(|part| part as Real)));
    ((low + high) * 0.5, (high - low) * 0.5)
}

#[inline(always)]
pub fn box_about(centre: Vec3, half: Vec3) -> Aabb {
    Aabb::outward(centre.to_f64() - half.to_f64(), centre.to_f64() + half.to_f64())
}

/// The half extents, within `frame`, of a box that is square to the axes outside it.
#[inline(always)]
pub fn unturned_half(frame: &Frame, half: Vec3) -> Vec3 {
    turned_half(&Frame::IDENTITY.relative_to(frame).axes, half)
}
