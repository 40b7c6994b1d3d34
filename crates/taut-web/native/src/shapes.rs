//! Shapes, which stand along y as three.js's do.

use taut::{Error, Pose, Quat, Vec3};
use wasm_bindgen::prelude::*;

use crate::Thrown;
use crate::read::{Read, read, refusal};

/// The engine's shape lies along z, so it comes with the rotation that stands it up.
#[wasm_bindgen]
pub struct Shape {
    pub(crate) engine: taut::Shape,
    turn: Quat,
}

impl Shape {
    fn upright(engine: taut::Shape) -> Self {
        Self { engine, turn: Quat::IDENTITY }
    }

    fn along(engine: taut::Shape, axis: &JsValue) -> Thrown<Self> {
        let direction = if axis.is_undefined() { Vec3::Y } else { Vec3::read("axis", axis)? };
        if !direction.length().is_normal() {
            return Err(refusal("axis", axis, "a finite direction that is not zero").into());
        }
        Ok(Self { engine, turn: Quat::from_arc(Vec3::Z, direction.normalized()) })
    }

    /// The pose of the engine's shape, when the user's has this one.
    pub(crate) fn placed(&self, pose: Pose<f64>) -> Pose<f64> {
        Pose::new(pose.position, pose.rotation * self.turn.to_f64())
    }
}

fn triples<'a, T>(name: &str, numbers: &'a [T]) -> Result<impl Iterator<Item = [T; 3]> + 'a, Error>
where
    T: Copy,
{
    match numbers.as_chunks() {
        (triples, []) => Ok(triples.iter().copied()),
        _ => Err(Error::invalid(format_args!("the length of {name}"), numbers.len(), "give a multiple of three")),
    }
}

fn index(number: f64) -> Result<u32, Error> {
    // Only a bad index pays for a call to JavaScript.
    if f64::from(number as u32) == number { Ok(number as u32) } else { read("an index", &number.into()) }
}

#[wasm_bindgen]
impl Shape {
    pub fn sphere(radius: &JsValue) -> Thrown<Self> {
        Ok(Self::upright(taut::Shape::sphere(read("radius", radius)?)?))
    }

    pub fn cuboid(width: &JsValue, height: &JsValue, depth: &JsValue) -> Thrown<Self> {
        let size: Vec3 = Vec3::new(read("width", width)?, read("height", height)?, read("depth", depth)?);
        Ok(Self::upright(taut::Shape::cuboid(size)?))
    }

    pub fn capsule(radius: &JsValue, length: &JsValue, axis: &JsValue) -> Thrown<Self> {
        Self::along(taut::Shape::capsule(read("radius", radius)?, read("length", length)?)?, axis)
    }

    pub fn cylinder(radius: &JsValue, length: &JsValue, axis: &JsValue) -> Thrown<Self> {
        Self::along(taut::Shape::cylinder(read("radius", radius)?, read("length", length)?)?, axis)
    }

    pub fn cone(radius: &JsValue, length: &JsValue, axis: &JsValue) -> Thrown<Self> {
        Self::along(taut::Shape::cone(read("radius", radius)?, read("length", length)?)?, axis)
    }

    pub fn plane(axis: &JsValue) -> Thrown<Self> {
        Self::along(taut::Shape::plane(), axis)
    }

    pub fn hull(points: &[f32]) -> Thrown<Self> {
        Ok(Self::upright(taut::Shape::hull(triples("points", points)?)?))
    }

    /// The indices come as doubles, since JavaScript would round and wrap a bad one on its way to an integer.
    pub fn mesh(vertices: &[f32], indices: &[f64]) -> Thrown<Self> {
        let indices: Vec<_> = indices.iter().copied().map(index).collect::<Result<_, _>>()?;
        Ok(Self::upright(taut::Shape::mesh(triples("vertices", vertices)?, triples("indices", &indices)?)?))
    }

    pub fn height_field(heights: &[f32], columns: &JsValue, width: &JsValue, depth: &JsValue) -> Thrown<Self> {
        let columns: usize = read("columns", columns)?;
        let size = [read("width", width)?, read("depth", depth)?];
        // Standing it up turns the engine's y to −z, and the rows are to start at the least z.
        let heights = heights.rchunks(columns.max(1)).flatten();
        Self::along(taut::Shape::height_field(columns, size, heights)?, &JsValue::UNDEFINED)
    }

    pub fn compound(parts: &Parts) -> Thrown<Self> {
        Ok(Self::upright(taut::Shape::compound(parts.0.iter().cloned())?))
    }
}

/// A compound's parts, gathered one by one, since an array of shapes would be taken from its owner.
#[wasm_bindgen]
#[derive(Default)]
pub struct Parts(Vec<(Pose, taut::Shape)>);

#[wasm_bindgen]
impl Parts {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    pub fn add(&mut self, shape: &Shape, pose: &JsValue) -> Thrown<()> {
        let pose = shape.placed(read(&format!("parts[{}]", self.0.len()), pose)?);
        self.0.push((pose.to_real(), shape.engine.clone()));
        Ok(())
    }
}
