//! Shapes as Godot describes them.

use std::collections::BTreeSet;
use std::sync::Arc;

use godot::prelude::*;

use super::convert::{finite, flag, not_negative, number, typed, vector};
use super::geometry::Built;
use crate::Result;
use crate::space::are_alike;

/// How many stretched copies of a shape are kept for other owners to share.
const KEPT_COPIES: usize = 8;

/// `PhysicsServer3D.ShapeType`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ShapeType {
    WorldBoundary,
    SeparationRay,
    Sphere,
    Box,
    Capsule,
    Cylinder,
    ConvexPolygon,
    ConcavePolygon,
    Heightmap,
}

/// Checked data, in m. Heights are full ones, along y.
pub enum Geometry {
    WorldBoundary(Plane),
    SeparationRay { length: f32, slide_on_slope: bool },
    Sphere { radius: f32 },
    Box { half: Vector3 },
    Capsule { radius: f32, height: f32 },
    Cylinder { radius: f32, height: f32 },
    ConvexPolygon(Vec<Vector3>),
    ConcavePolygon { faces: Vec<Vector3>, backface_collision: bool },
    Heightmap { width: usize, heights: Vec<f32> },
}

pub struct ShapeRecord {
    pub kind: ShapeType,
    /// None until it is given data.
    geometry: Option<Geometry>,
    copies: Vec<(Basis, Option<Arc<Built>>)>,
    /// The bodies and areas that it has been added to, and perhaps removed from since.
    pub owners: BTreeSet<Rid>,
    /// Kept only to be read back. taut's shapes are exact, and need no margin.
    pub margin: f32,
    pub solver_bias: f32,
}

impl ShapeRecord {
    pub fn new(kind: ShapeType) -> Self {
        Self { kind, geometry: None, copies: Vec::new(), owners: BTreeSet::new(), margin: 0.04, solver_bias: 0.0 }
    }

    pub fn set_data(&mut self, data: &Variant) -> Result<()> {
        self.geometry = Some(read(self.kind, data)?);
        self.copies.clear();
        Ok(())
    }

    pub fn data(&self) -> Variant {
        self.geometry.as_ref().map(write).unwrap_or_default()
    }

    /// taut's shape for it under a stretch. None if it is empty.
    pub fn built(&mut self, stretch: Basis) -> Result<Option<Arc<Built>>> {
        if let Some((_, built)) = self.copies.iter().find(|(known, _)| are_alike(*known, stretch)) {
            return Ok(built.clone());
        }
        let Some(geometry) = &self.geometry else { return Ok(None) };
        let built = Built::new(geometry, stretch)?.map(Arc::new);
        if self.copies.len() == KEPT_COPIES {
            self.copies.remove(0);
        }
        self.copies.push((stretch, built.clone()));
        Ok(built)
    }
}

fn read(kind: ShapeType, data: &Variant) -> Result<Geometry> {
    let entry = |key: &str| -> Result<Variant> {
        let entries: VarDictionary = typed("the shape's data", data, "a Dictionary")?;
        Ok(entries.get(key).ok_or_else(|| format!("the data of a {kind:?} shape has no `{key}`; add it"))?)
    };
    let length = |key: &str| not_negative(key, number(key, &entry(key)?)?);
    let option = |key: &str| entry(key).map_or(Ok(false), |value| flag(key, &value));
    Ok(match kind {
        ShapeType::WorldBoundary => {
            let plane: Plane = typed("the plane", data, "a Plane")?;
            finite("the plane's distance", plane.d)?;
            finite("the plane's normal", plane.normal)?
                .try_normalized()
                .ok_or("the plane's normal is zero; give it a direction")?;
            Geometry::WorldBoundary(plane)
        }
        ShapeType::SeparationRay => {
            Geometry::SeparationRay { length: length("length")?, slide_on_slope: option("slide_on_slope")? }
        }
        ShapeType::Sphere => Geometry::Sphere { radius: not_negative("radius", number("radius", data)?)? },
        ShapeType::Box => {
            let half = vector("half extents", data)?;
            not_negative("the least half extent", half.x.min(half.y).min(half.z))?;
            Geometry::Box { half }
        }
        ShapeType::Capsule => Geometry::Capsule { radius: length("radius")?, height: length("height")? },
        ShapeType::Cylinder => Geometry::Cylinder { radius: length("radius")?, height: length("height")? },
        ShapeType::ConvexPolygon => Geometry::ConvexPolygon(points("points", data)?),
        ShapeType::ConcavePolygon => {
            let faces = points("faces", &entry("faces")?)?;
            if !faces.len().is_multiple_of(3) {
                return Err(format!("`faces` has {} points; give three for each triangle", faces.len()).into());
            }
            Geometry::ConcavePolygon { faces, backface_collision: option("backface_collision")? }
        }
        ShapeType::Heightmap => {
            let width = length("width")? as usize;
            let depth = length("depth")? as usize;
            let heights = typed::<PackedFloat32Array>("heights", &entry("heights")?, "a PackedFloat32Array")?.to_vec();
            if width.checked_mul(depth) != Some(heights.len()) {
                let count = heights.len();
                return Err(format!("`heights` has {count} numbers; give width × depth, {width} × {depth}").into());
            }
            // NaN marks a hole.
            heights
                .iter()
                .filter(|height| !height.is_nan())
                .try_for_each(|&height| finite("a height", height).map(drop))?;
            Geometry::Heightmap { width, heights }
        }
    })
}

fn points(name: &str, data: &Variant) -> Result<Vec<Vector3>> {
    let points: PackedVector3Array = typed(name, data, "a PackedVector3Array")?;
    points.as_slice().iter().map(|&point| finite("a point of the shape", point)).collect()
}

fn write(geometry: &Geometry) -> Variant {
    let dictionary = |entries: &[(&str, Variant)]| {
        let mut dictionary = VarDictionary::new();
        entries.iter().for_each(|(key, value)| dictionary.set(*key, value));
        dictionary.to_variant()
    };
    let packed = |points: &[Vector3]| PackedVector3Array::from(points).to_variant();
    match geometry {
        Geometry::WorldBoundary(plane) => plane.to_variant(),
        Geometry::SeparationRay { length, slide_on_slope } => {
            dictionary(&[("length", length.to_variant()), ("slide_on_slope", slide_on_slope.to_variant())])
        }
        Geometry::Sphere { radius } => radius.to_variant(),
        Geometry::Box { half } => half.to_variant(),
        Geometry::Capsule { radius, height } | Geometry::Cylinder { radius, height } => {
            dictionary(&[("radius", radius.to_variant()), ("height", height.to_variant())])
        }
        Geometry::ConvexPolygon(points) => packed(points),
        Geometry::ConcavePolygon { faces, backface_collision } => {
            dictionary(&[("faces", packed(faces)), ("backface_collision", backface_collision.to_variant())])
        }
        Geometry::Heightmap { width, heights } => dictionary(&[
            ("width", (*width as i64).to_variant()),
            ("depth", (heights.len().checked_div(*width).unwrap_or(0) as i64).to_variant()),
            ("heights", PackedFloat32Array::from(heights.as_slice()).to_variant()),
        ]),
    }
}
