//! Tests of the public API. `taut-f64` runs the same ones.
#![allow(missing_docs, clippy::disallowed_methods, clippy::unnecessary_cast)]

mod auto;
mod contacts;
#[cfg(feature = "scene")]
mod scene;
pub mod stability;
pub mod support;
