//! Tests of the readers and writers.

mod corpus;
mod damage;
mod files;
mod folder;
mod grooms;
mod meshes;
mod mjcf;
mod mjcf_expansion;
#[cfg(feature = "mcap")]
mod odometry;
mod sdf;
mod sdf_state;
mod sdf_writer;
mod sensors;
mod state_log;
mod toml_scene;
mod urdf;
