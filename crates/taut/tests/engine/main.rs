//! Tests of the public API. `taut-f64` runs the same ones.
#![allow(missing_docs, clippy::disallowed_methods, clippy::unnecessary_cast)]

mod allocation;
mod auto;
mod character;
mod queries;
mod random_edits;
mod snapshots;
mod bepu;
mod bodies;
mod contacts;
mod determinism;
mod events;
mod flight;
mod joints;
#[cfg(feature = "scene")]
mod scene;
mod sleep;
pub mod stability;
mod stepping;
pub mod support;
mod toolkit;
mod vehicle;
