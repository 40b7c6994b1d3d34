//! Builds taut's shape for one of Godot's, under any stretch.

use std::f32::consts::{FRAC_PI_2, TAU};

use godot::prelude::*;
use taut::{Pose, Quat, Shape, Vec3};

use super::convert::to_taut;
use super::shape::Geometry;
use crate::Result;
use crate::space::are_alike;

/// The half width, in m, that a flat or empty solid is given. Godot allows those, and taut does not.
const LEAST_HALF_WIDTH: f32 = 5e-4;
/// The radius of the capsule that stands in for a separation ray, as a share of its length.
const RAY_RADIUS: f32 = 0.01;
/// The sides of the hull that stands in for a round shape that is stretched out of round.
const SIDES: usize = 32;

pub struct Built {
    pub shape: Shape,
    /// Within the frame of Godot's shape.
    pub pose: Pose,
    pub kind: Kind,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Solid,
    /// The length is in m.
    SeparationRay {
        length: f32,
        slide_on_slope: bool,
    },
    /// It is inverted if its triangles run clockwise as seen from their fronts.
    Mesh {
        is_two_sided: bool,
        is_inverted: bool,
    },
    Heightmap,
}

impl Built {
    /// None for a shape with no points.
    pub fn new(geometry: &Geometry, stretch: Basis) -> Result<Option<Self>> {
        let scale = Vector3::new(stretch.rows[0].x, stretch.rows[1].y, stretch.rows[2].z);
        let is_square = are_alike(stretch, Basis::from_diagonal(scale.x, scale.y, scale.z));
        let size = scale.abs();
        let is_round =
            are_alike(Basis::from_diagonal(size.x, size.y, size.x), Basis::from_diagonal(size.x, size.y, size.z));
        let is_even = is_square && are_alike(Basis::IDENTITY * size.x, Basis::from_diagonal(size.x, size.y, size.z));
        let wide = |half: f32| half.max(LEAST_HALF_WIDTH);
        let solid = |shape| Self { shape, pose: Pose::IDENTITY, kind: Kind::Solid };
        let upright = |shape| Self { pose: z_to_y(), ..solid(shape) };
        Ok(Some(match *geometry {
            Geometry::WorldBoundary(plane) => {
                let point = stretch * (plane.normal * (plane.d / plane.normal.length_squared()));
                let normal = stretch.inverse().transposed() * plane.normal;
                Self {
                    pose: Pose::new(to_taut(point), Quat::from_arc(Vec3::Z, to_taut(normal))),
                    ..solid(Shape::plane())
                }
            }
            Geometry::SeparationRay { length, slide_on_slope } => {
                let tip = to_taut(stretch * Vector3::new(0.0, 0.0, wide(length)));
                let length = tip.length();
                Self {
                    shape: Shape::capsule(RAY_RADIUS * length, (1.0 - 2.0 * RAY_RADIUS) * length)?,
                    pose: Pose::new(tip * 0.5, Quat::from_arc(Vec3::Z, tip)),
                    kind: Kind::SeparationRay { length, slide_on_slope },
                }
            }
            Geometry::Sphere { radius } if is_even => solid(Shape::sphere(wide(radius * size.x))?),
            Geometry::Sphere { radius } if is_square => solid(Shape::ellipsoid((size * radius).to_array().map(wide))?),
            Geometry::Sphere { radius } => solid(hull(capsule_points(radius, 0.0), stretch)?),
            Geometry::Box { half } if is_square => {
                solid(Shape::cuboid((half * size).to_array().map(|half| 2.0 * wide(half)))?)
            }
            Geometry::Box { half } => solid(hull(corners(half).collect(), stretch)?),
            Geometry::Capsule { radius, height } => {
                let straight = (height - 2.0 * radius).max(0.0);
                match is_even {
                    true => upright(Shape::capsule(wide(radius * size.x), straight * size.x)?),
                    false => solid(hull(capsule_points(radius, 0.5 * straight), stretch)?),
                }
            }
            Geometry::Cylinder { radius, height } if is_square && is_round => {
                upright(Shape::cylinder(wide(radius * size.x), 2.0 * wide(0.5 * height * size.y))?)
            }
            Geometry::Cylinder { radius, height } => {
                solid(hull(ring(radius, -0.5 * height).chain(ring(radius, 0.5 * height)).collect(), stretch)?)
            }
            Geometry::ConvexPolygon(ref points) if points.is_empty() => return Ok(None),
            Geometry::ConvexPolygon(ref points) => solid(hull(points.clone(), stretch)?),
            Geometry::ConcavePolygon { ref faces, .. } if faces.is_empty() => return Ok(None),
            Geometry::ConcavePolygon { ref faces, backface_collision } => {
                // taut pushes bodies out of a closed mesh that faces out. With back faces it must hold them instead.
                let is_inverted = backface_collision && signed_volume(faces) < 0.0;
                let kind = Kind::Mesh { is_two_sided: backface_collision, is_inverted };
                Self { kind, ..solid(mesh(faces, stretch, is_inverted)?) }
            }
            Geometry::Heightmap { width, ref heights } if width < 2 || heights.len() < 2 * width => return Ok(None),
            Geometry::Heightmap { width, ref heights }
                if is_square && scale == size && !heights.iter().any(|height| height.is_nan()) =>
            {
                let depth = heights.len() / width;
                let span = [(width - 1) as f32 * size.x, (depth - 1) as f32 * size.z];
                // taut's rows start at the greatest z.
                let rows = heights.chunks(width).rev().flatten().map(|height| height * size.y);
                Self { kind: Kind::Heightmap, ..upright(Shape::height_field(width, span, rows)?) }
            }
            Geometry::Heightmap { width, ref heights } => {
                Self { kind: Kind::Heightmap, ..solid(mesh(&terrain_faces(width, heights), stretch, false)?) }
            }
        }))
    }

    /// The direction that a triangle's front faces, in the shape's frame and of any length. None for a solid.
    pub fn front_of(&self, piece: u32) -> Option<Vec3> {
        let [a, b, c] = self.shape.triangle_at(piece)?;
        let normal = (b - a).cross(c - a);
        Some(if matches!(self.kind, Kind::Mesh { is_inverted: true, .. }) { -normal } else { normal })
    }

    pub fn is_one_sided(&self) -> bool {
        matches!(self.kind, Kind::Mesh { is_two_sided: false, .. })
    }

    pub fn is_ray(&self) -> bool {
        matches!(self.kind, Kind::SeparationRay { .. })
    }
}

/// Turns taut's axis, z, to Godot's, y.
fn z_to_y() -> Pose {
    Pose::new(Vec3::ZERO, Quat::from_axis_angle(Vec3::X, -FRAC_PI_2))
}

fn corners(half: Vector3) -> impl Iterator<Item = Vector3> {
    let side = |corner: u32, axis: u32| if corner >> axis & 1 == 0 { -1.0 } else { 1.0 };
    (0..8).map(move |corner| half * Vector3::new(side(corner, 0), side(corner, 1), side(corner, 2)))
}

fn ring(radius: f32, y: f32) -> impl Iterator<Item = Vector3> {
    let angles = (0..SIDES).map(|side| TAU * side as f32 / SIDES as f32);
    angles.map(move |angle| Vector3::new(radius * angle.cos(), y, radius * angle.sin()))
}

fn capsule_points(radius: f32, half_straight: f32) -> Vec<Vector3> {
    let latitudes = (0..=SIDES / 4).map(|ring| TAU * ring as f32 / SIDES as f32);
    let cap = latitudes.flat_map(|angle| ring(radius * angle.cos(), half_straight + radius * angle.sin()));
    cap.flat_map(|point| [point, -point]).collect()
}

fn hull(points: Vec<Vector3>, stretch: Basis) -> Result<Shape> {
    let stretched = || points.iter().map(|&point| stretch * point);
    Ok(Shape::hull(stretched().map(to_taut)).or_else(|_| {
        // Points in one plane are given a thickness that shows at their size.
        let half = LEAST_HALF_WIDTH.max(1e-4 * crate::space::bounds(stretched()).size.length());
        Shape::hull(
            stretched().flat_map(|point| corners(Vector3::splat(half)).map(move |corner| to_taut(point + corner))),
        )
    })?)
}

/// Godot's triangles run clockwise as seen from the front, and taut's anticlockwise.
fn mesh(faces: &[Vector3], stretch: Basis, is_inverted: bool) -> Result<Shape> {
    let is_mirrored = stretch.determinant() < 0.0;
    let order = if is_mirrored == is_inverted { [0, 2, 1] } else { [0, 1, 2] };
    let triangles = (0..faces.len() as u32).step_by(3).map(|first| order.map(|corner| first + corner));
    Ok(Shape::mesh(faces.iter().map(|&point| to_taut(stretch * point)), triangles)?)
}

/// Six times the volume within a closed mesh, which is positive if it runs anticlockwise as seen from outside.
fn signed_volume(faces: &[Vector3]) -> f32 {
    let apex = faces[0];
    faces.chunks(3).map(|face| (face[0] - apex).dot((face[1] - apex).cross(face[2] - apex))).sum()
}

/// A height map as Godot's triangles, less those at its holes.
fn terrain_faces(width: usize, heights: &[f32]) -> Vec<Vector3> {
    let depth = heights.len() / width;
    let centred = |index: usize, count: usize| index as f32 - 0.5 * (count - 1) as f32;
    let point = |(x, z): (usize, usize)| Vector3::new(centred(x, width), heights[z * width + x], centred(z, depth));
    let cells = (0..depth - 1).flat_map(|z| (0..width - 1).map(move |x| (x, z)));
    let triangles =
        cells.flat_map(|(x, z)| [[(x, z), (x + 1, z), (x, z + 1)], [(x + 1, z), (x + 1, z + 1), (x, z + 1)]]);
    triangles
        .map(|corners| corners.map(point))
        .filter(|corners| corners.iter().all(|corner| corner.is_finite()))
        .flatten()
        .collect()
}
