//! Tests of the public API. `taut-f64` runs the same ones.
#![allow(missing_docs, clippy::disallowed_methods, clippy::unnecessary_cast)]

mod auto;
mod character;
mod contacts;
mod queries;
mod random_edits;
#[cfg(feature = "scene")]
mod scene;
mod snapshots;
pub mod stability;
pub mod support;
mod toolkit;
mod vehicle;
