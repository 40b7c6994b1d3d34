//! JavaScript's values as the engine's. Only their types are checked here: the engine checks their ranges.

use js_sys::{Array, JSON};
use taut::{Axis, BodyId, BodyKind, Ccd, Combine, Error, LineKind, Quat, Solver, Vec3};
use wasm_bindgen::prelude::*;

/// A message quotes no more of a value than this many characters.
const LONGEST_QUOTE: usize = 60;

pub trait Read: Sized {
    /// `name` is what an error calls the value.
    fn read(name: &str, value: &JsValue) -> Result<Self, Error>;
}

pub fn read<T: Read>(name: &str, value: &JsValue) -> Result<T, Error> {
    T::read(name, value)
}

#[cold]
pub fn refusal(name: &str, value: &JsValue, wanted: &str) -> Error {
    let text = match value.as_f64() {
        Some(number) => Some(number.to_string()),
        None => JSON::stringify(value).ok().and_then(|text| text.as_string()),
    };
    let mut text = text.or_else(|| value.js_typeof().as_string()).unwrap_or_default();
    if let Some((end, _)) = text.char_indices().nth(LONGEST_QUOTE) {
        text.replace_range(end.., "…");
    }
    Error::invalid(name, text, format_args!("give {wanted}"))
}

impl Read for f64 {
    fn read(name: &str, value: &JsValue) -> Result<Self, Error> {
        value.as_f64().ok_or_else(|| refusal(name, value, "a number"))
    }
}

impl Read for f32 {
    fn read(name: &str, value: &JsValue) -> Result<Self, Error> {
        Ok(f64::read(name, value)? as Self)
    }
}

impl Read for bool {
    fn read(name: &str, value: &JsValue) -> Result<Self, Error> {
        value.as_bool().ok_or_else(|| refusal(name, value, "true or false"))
    }
}

fn whole(name: &str, value: &JsValue, least: i64, greatest: i64) -> Result<i64, Error> {
    let number = value.as_f64().filter(|number| number.fract() == 0.0).map(|number| number as i64);
    let number = number.filter(|number| (least..=greatest).contains(number));
    number.ok_or_else(|| refusal(name, value, &format!("a whole number from {least} to {greatest}")))
}

impl Read for u32 {
    fn read(name: &str, value: &JsValue) -> Result<Self, Error> {
        Ok(whole(name, value, 0, Self::MAX.into())? as Self)
    }
}

impl Read for i32 {
    fn read(name: &str, value: &JsValue) -> Result<Self, Error> {
        Ok(whole(name, value, Self::MIN.into(), Self::MAX.into())? as Self)
    }
}

impl Read for usize {
    fn read(name: &str, value: &JsValue) -> Result<Self, Error> {
        Ok(u32::read(name, value)? as Self)
    }
}

/// One bit for each layer. JavaScript's bitwise operators give signed numbers, so those are taken too.
pub struct Layers(pub u32);

impl Read for Layers {
    fn read(name: &str, value: &JsValue) -> Result<Self, Error> {
        Ok(Self(whole(name, value, i32::MIN.into(), u32::MAX.into())? as u32))
    }
}

/// `null` is `None`.
impl<T: Read> Read for Option<T> {
    fn read(name: &str, value: &JsValue) -> Result<Self, Error> {
        if value.is_null() { Ok(None) } else { T::read(name, value).map(Some) }
    }
}

impl<T: Read> Read for Vec<T> {
    fn read(name: &str, value: &JsValue) -> Result<Self, Error> {
        let items = value.dyn_ref::<Array>().ok_or_else(|| refusal(name, value, "an array"))?;
        items.iter().enumerate().map(|(index, item)| T::read(&format!("{name}[{index}]"), &item)).collect()
    }
}

impl<T: Read> Read for [T; 2] {
    fn read(name: &str, value: &JsValue) -> Result<Self, Error> {
        Vec::read(name, value)?.try_into().map_err(|_| refusal(name, value, "an array of two"))
    }
}

#[wasm_bindgen(raw_module = "../vectors.js")]
extern "C" {
    #[wasm_bindgen(catch)]
    fn component(value: &JsValue, index: usize, count: usize) -> Result<Option<f64>, JsValue>;
}

fn components<const N: usize>(name: &str, value: &JsValue, wanted: &str) -> Result<[f64; N], Error> {
    let mut numbers = [0.0; N];
    for (index, number) in numbers.iter_mut().enumerate() {
        *number = component(value, index, N).ok().flatten().ok_or_else(|| refusal(name, value, wanted))?;
    }
    Ok(numbers)
}

/// A position in the world.
pub type Point = Vec3<f64>;

impl Read for Point {
    fn read(name: &str, value: &JsValue) -> Result<Self, Error> {
        Ok(components::<3>(name, value, "three numbers, as [x, y, z] or { x, y, z }")?.into())
    }
}

impl Read for Vec3 {
    fn read(name: &str, value: &JsValue) -> Result<Self, Error> {
        Ok(Point::read(name, value)?.to_real())
    }
}

impl Read for Quat {
    fn read(name: &str, value: &JsValue) -> Result<Self, Error> {
        let [x, y, z, w] = components(name, value, "a quaternion, as [x, y, z, w] or { x, y, z, w }")?;
        Ok(Quat::new(w, x, y, z).to_real())
    }
}

impl Read for BodyId {
    fn read(name: &str, value: &JsValue) -> Result<Self, Error> {
        u64::try_from(value.clone()).map(Self::from_bits).map_err(|_| refusal(name, value, "a body"))
    }
}

/// An enum whose variants are strings in JavaScript.
pub trait Choice: Copy + PartialEq + 'static {
    const NAMES: &[(&str, Self)];

    fn name(self) -> &'static str {
        Self::NAMES.iter().find(|(_, choice)| *choice == self).map_or("unknown", |(name, _)| name)
    }
}

impl<T: Choice> Read for T {
    fn read(name: &str, value: &JsValue) -> Result<Self, Error> {
        let text = value.as_string();
        let found = T::NAMES.iter().find(|(name, _)| Some(*name) == text.as_deref());
        found.map(|&(_, choice)| choice).ok_or_else(|| {
            let names: Vec<_> = T::NAMES.iter().map(|&(name, _)| name).collect();
            refusal(name, value, &format!("one of \"{}\"", names.join("\", \"")))
        })
    }
}

macro_rules! choices {
    ($($type:ident { $($name:literal: $variant:ident),* })*) => {$(
        impl $crate::read::Choice for $type {
            const NAMES: &[(&str, Self)] = &[$(($name, Self::$variant)),*];
        }
    )*};
}
pub(crate) use choices;

choices! {
    Axis { "x": X, "y": Y, "z": Z, "aboutX": AboutX, "aboutY": AboutY, "aboutZ": AboutZ }
    BodyKind { "dynamic": Dynamic, "kinematic": Kinematic, "fixed": Fixed }
    Ccd { "continuous": Continuous, "passive": Passive, "discrete": Discrete }
    Combine {
        "average": Average, "geometricMean": GeometricMean, "min": Min, "multiply": Multiply, "max": Max, "sum": Sum
    }
    LineKind {
        "fixed": Fixed, "kinematic": Kinematic, "awake": Awake, "asleep": Asleep, "sensor": Sensor,
        "contact": Contact, "joint": Joint, "bounds": Bounds
    }
    Solver { "auto": Auto, "iterative": Iterative, "direct": Direct }
}
