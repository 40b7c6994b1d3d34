//! The WebAssembly half of the npm package. It reads JavaScript's values, calls `taut` and writes the answers back.
//!
//! The classes that users see, and the types of all options, are in `../src`.

mod bodies;
mod character;
mod colliders;
mod drives;
mod events;
mod joints;
mod options;
mod poses;
mod queries;
mod read;
mod shapes;
mod snapshot;
mod vehicle;
mod vehicle_parts;
mod world;
mod write;

use wasm_bindgen::prelude::*;

/// What an export returns. JavaScript throws the error.
type Thrown<T = JsValue> = Result<T, JsError>;

/// Without this a panic would say only "unreachable".
#[wasm_bindgen(start)]
fn report_panics() {
    std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&format!("this is a bug in taut: {panic}"))));
}
