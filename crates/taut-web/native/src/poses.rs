//! What a renderer reads: every pose at once, poses between steps, and lines.

use js_sys::{Float32Array, Function};
use taut::{BodyId, Error, FixedStep, LineKind, Pose};
use wasm_bindgen::prelude::*;

use crate::Thrown;
use crate::read::read;
use crate::world::World;

/// A position and a quaternion.
const POSE_LENGTH: usize = 7;

/// Each body's pose at its index. They are copied out, since a view of the module's memory would go empty when that grows.
fn poses(
    world: &taut::World,
    into: Option<Float32Array>,
    pose_of: impl Fn(BodyId) -> Result<Pose<f64>, Error>,
) -> Thrown<Float32Array> {
    let unused = [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0];
    let mut rows: Vec<[f32; POSE_LENGTH]> = Vec::with_capacity(world.body_count() + 1);
    rows.push(unused);
    for id in world.bodies().map(|body| body.id()) {
        let Pose { position, rotation } = pose_of(id)?.to_real();
        rows.resize(id.index(), unused);
        rows.push([position.x, position.y, position.z, rotation.x, rotation.y, rotation.z, rotation.w]);
    }
    let numbers = rows.as_flattened();
    let length = numbers.len() as u32;
    let array = into.unwrap_or_else(|| Float32Array::new_with_length(length));
    if array.length() < length {
        let cure = format_args!("give one of at least {length}, or none to get a new one");
        return Err(Error::invalid("the length of the array for poses", array.length(), cure).into());
    }
    array.subarray(0, length).copy_from(numbers);
    Ok(array)
}

#[wasm_bindgen]
impl World {
    pub fn poses(&self, into: Option<Float32Array>) -> Thrown<Float32Array> {
        let world = self.get()?;
        poses(&world, into, |id| Ok(world.body(id)?.pose()))
    }

    pub fn debug_lines(&self, kinds: &JsValue) -> Thrown<Vec<f32>> {
        let kinds: Vec<LineKind> = read("kinds", kinds)?;
        let mut ends = Vec::new();
        self.get()?.debug_lines(&kinds, |line| {
            for end in [line.from, line.to] {
                ends.extend([end.x, end.y, end.z].map(|number| number as f32));
            }
        });
        Ok(ends)
    }
}

/// What stopped a frame's steps: the engine's error, or whatever the callback threw.
struct Interruption(JsValue);

impl From<Error> for Interruption {
    fn from(error: Error) -> Self {
        Self(JsError::from(error).into())
    }
}

#[wasm_bindgen]
pub struct Clock {
    clock: FixedStep,
    /// Trades places with the world, which the engine's clock and the callback must each have in turn.
    spare: taut::World,
}

#[wasm_bindgen]
impl Clock {
    #[wasm_bindgen(constructor)]
    pub fn new(dt: &JsValue) -> Thrown<Self> {
        Ok(Self { clock: FixedStep::new(read("dt", dt)?)?, spare: taut::World::new() })
    }

    pub fn advance(&mut self, world: &World, seconds: &JsValue, step: &Function) -> Result<u32, JsValue> {
        let seconds: f64 = read("seconds", seconds).map_err(JsError::from)?;
        // Nothing else holds the world now, so nothing does at any swap.
        world.edit().map_err(JsError::from)?;
        let swap = |other: &mut taut::World| std::mem::swap(&mut *world.0.borrow_mut(), other);
        swap(&mut self.spare);
        let steps = self.clock.advance(&mut self.spare, seconds, |held, _| {
            swap(held);
            let result = step.call0(&JsValue::UNDEFINED);
            swap(held);
            result.map(drop).map_err(Interruption)
        });
        swap(&mut self.spare);
        steps.map_err(|Interruption(thrown)| thrown)
    }

    pub fn poses(&self, world: &World, into: Option<Float32Array>) -> Thrown<Float32Array> {
        let world = world.get()?;
        poses(&world, into, |id| self.clock.pose(&world, id))
    }

    pub fn snap(&mut self, body: u64) {
        self.clock.snap(BodyId::from_bits(body));
    }
}
