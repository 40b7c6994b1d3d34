//! The engine's values as JavaScript's.

use js_sys::{Array, Object};
use taut::{BodyId, ColliderId, Error, Hit, JointId, Quat, Vec3};
use wasm_bindgen::prelude::*;

#[wasm_bindgen(raw_module = "../vectors.js")]
extern "C" {
    fn vector(x: f64, y: f64, z: f64) -> JsValue;
    fn quaternion(x: f64, y: f64, z: f64, w: f64) -> JsValue;
}

#[wasm_bindgen]
extern "C" {
    /// Gives the object that stands for an id. It is passed to each call, since a world that held it could never be collected.
    pub type Handles;

    #[wasm_bindgen(method)]
    fn body(this: &Handles, id: u64) -> JsValue;
    #[wasm_bindgen(method)]
    fn collider(this: &Handles, id: u64) -> JsValue;
    #[wasm_bindgen(method)]
    fn joint(this: &Handles, id: u64) -> JsValue;

    type Record;

    #[wasm_bindgen(method, indexing_setter)]
    fn set(this: &Record, key: &str, value: JsValue);
}

pub trait Write {
    fn write(&self, handles: &Handles) -> JsValue;
}

pub fn object(handles: &Handles, fields: &[(&str, &dyn Write)]) -> JsValue {
    let record: Record = Object::new().unchecked_into();
    for (key, value) in fields {
        record.set(key, value.write(handles));
    }
    record.into()
}

/// `record!(handles, key: value, ...)` is a plain object.
macro_rules! record {
    ($handles:expr, $($key:ident: $value:expr),* $(,)?) => {
        $crate::write::object($handles, &[$((stringify!($key), &$value)),*])
    };
}
pub(crate) use record;

pub fn list<T: Write>(handles: &Handles, items: impl IntoIterator<Item = T>) -> JsValue {
    items.into_iter().map(|item| item.write(handles)).collect::<Array>().into()
}

/// The classes in `../src` name the properties, so this is their bug.
pub fn unknown_property(key: &str) -> JsError {
    Error::invalid("the property", key, "report this as a bug in taut").into()
}

macro_rules! plain {
    ($($type:ty),*) => {$(
        impl Write for $type {
            fn write(&self, _: &Handles) -> JsValue {
                (*self).into()
            }
        }
    )*};
}

plain!(bool, f32, f64, i32, u32, usize, &str);

macro_rules! handles {
    ($($id:ident $lookup:ident),*) => {$(
        impl Write for $id {
            fn write(&self, handles: &Handles) -> JsValue {
                handles.$lookup(self.to_bits())
            }
        }
    )*};
}

handles!(BodyId body, ColliderId collider, JointId joint);

impl Write for Vec3<f64> {
    fn write(&self, _: &Handles) -> JsValue {
        vector(self.x, self.y, self.z)
    }
}

impl Write for Vec3 {
    fn write(&self, handles: &Handles) -> JsValue {
        self.to_f64().write(handles)
    }
}

impl Write for Quat {
    fn write(&self, _: &Handles) -> JsValue {
        quaternion(self.x.into(), self.y.into(), self.z.into(), self.w.into())
    }
}

impl<T: Write> Write for Option<T> {
    fn write(&self, handles: &Handles) -> JsValue {
        self.as_ref().map_or(JsValue::NULL, |value| value.write(handles))
    }
}

impl Write for JsValue {
    fn write(&self, _: &Handles) -> JsValue {
        self.clone()
    }
}

impl Write for Hit {
    fn write(&self, handles: &Handles) -> JsValue {
        let Self { body, collider, piece, distance, point, normal, .. } = *self;
        record!(handles, body: body, collider: collider, piece: piece, distance: distance, point: point, normal: normal)
    }
}
