//! Tests of the public API. `taut-f64` runs the same ones.
#![allow(missing_docs, clippy::disallowed_methods, clippy::unnecessary_cast)]

mod allocation;
mod armature;
mod auto;
mod bepu;
mod bodies;
mod buoyancy;
mod character;
mod contacts;
mod determinism;
mod edits;
mod events;
mod fast;
mod flight;
mod game;
mod hosting;
mod internal_edges;
mod joints;
mod linkages;
mod locks;
mod meshes;
mod piles;
mod queries;
mod ragdolls;
mod random_edits;
mod random_scenes;
mod robots;
mod rollback;
mod scaling;
#[cfg(feature = "scene")]
mod scene;
mod sensors;
mod shapes;
mod sleep;
mod snapshots;
pub mod stability;
mod stepping;
mod stored;
pub mod support;
mod surfaces;
mod terrain;
mod tolerance;
mod toolkit;
mod trees;
mod vehicle;
