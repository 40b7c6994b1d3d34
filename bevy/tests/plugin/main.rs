//! The plugin in a headless app.

mod bodies;
mod colliders;
mod errors;
mod events;
mod joints;
#[cfg(feature = "mesh")]
mod meshes;
mod queries;
mod support;
mod timing;
mod world;
