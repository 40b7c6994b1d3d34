//! A shape as plain numbers, for code that cannot call the engine, such as a GPU's.

use std::sync::Arc;

use super::{Kind, Shape, box_about};
use crate::{Pose, Real, Vec3};

/// A shape whose distance has a closed form. Lengths named `half` are half the full ones.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Primitive {
    Capsule { radius: Real, half: Real },
    Cuboid { half: Vec3 },
    Cylinder { radius: Real, half: Real },
    Plane,
}

/// The shape's closed form, if it has one. A sphere is a capsule of no length.
pub fn primitive(shape: &Shape) -> Option<Primitive> {
    match shape.0 {
        Kind::Sphere { radius } => Some(Primitive::Capsule { radius, half: 0.0 }),
        Kind::Capsule { radius, half } => Some(Primitive::Capsule { radius, half }),
        Kind::Cuboid { half } => Some(Primitive::Cuboid { half }),
        Kind::Cylinder { radius, half } => Some(Primitive::Cylinder { radius, half }),
        Kind::Plane => Some(Primitive::Plane),
        _ => None,
    }
}

/// One part of a shape, in its own frame. Triangles run counter-clockwise as seen from outside.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub enum Outline {
    Primitive(Primitive),
    Cone { radius: Real, half: Real },
    Ellipsoid { radii: Vec3 },
    Triangle([Vec3; 3]),
    Hull(Vec<[Vec3; 3]>),
    Surface(Vec<[Vec3; 3]>),
}

/// A compound's parts with their poses, or any other shape alone.
pub fn outlines(shape: &Shape) -> Vec<(Pose, Outline)> {
    match &shape.0 {
        Kind::Compound(compound) => compound.parts.iter().map(|part| (part.pose, outline(&part.shape))).collect(),
        _ => vec![(Pose::IDENTITY, outline(shape))],
    }
}

fn outline(shape: &Shape) -> Outline {
    let mut triangles = Vec::new();
    match &shape.0 {
        &Kind::Cone { radius, half } => Outline::Cone { radius, half },
        &Kind::Ellipsoid { radii } => Outline::Ellipsoid { radii },
        Kind::Triangle(corners) => Outline::Triangle(**corners),
        Kind::Hull(hull) => {
            for ring in (0..hull.faces.len()).map(|face| hull.corners(face).collect::<Vec<_>>()) {
                triangles.extend(ring[1..].windows(2).map(|edge| [ring[0], edge[0], edge[1]]));
            }
            Outline::Hull(triangles)
        }
        _ => primitive(shape).map(Outline::Primitive).unwrap_or_else(|| {
            let (centre, half) = shape.own_box();
            shape.pieces_in(&box_about(centre, half + half), &mut |piece| triangles.extend(shape.triangle_at(piece)));
            Outline::Surface(triangles)
        }),
    }
}

/// Whether two shapes are equal, in constant time if one is a clone of the other.
pub fn is_same_shape(a: &Shape, b: &Shape) -> bool {
    let shared = match (&a.0, &b.0) {
        (Kind::Hull(a), Kind::Hull(b)) => Arc::ptr_eq(a, b),
        (Kind::Mesh(a), Kind::Mesh(b)) => Arc::ptr_eq(a, b),
        (Kind::HeightField(a), Kind::HeightField(b)) => Arc::ptr_eq(a, b),
        (Kind::Compound(a), Kind::Compound(b)) => Arc::ptr_eq(a, b),
        _ => false,
    };
    shared || a == b
}
