//! Reads and writes physics scenes, robots, meshes and logs.
//!
//! [`load`] reads any scene file into a [`taut_scene::Scene`]. Every failure and warning is a [`Diagnostic`] that
//! names the place, the value and the cure.

mod csv_log;
mod csv_replay;
mod diagnostic;
mod groom;
mod guard;
mod input;
mod load;
#[cfg(feature = "mcap")]
pub mod mcap;
mod memory;
mod mesh;
mod mjcf;
mod output;
mod robot;
mod sdf;
mod suggest;
mod toml_scene;
mod urdf;
mod xml;

pub use csv_log::{ContactLog, SensorLog, StateLog};
pub use csv_replay::read_state_log;
pub use diagnostic::{Diagnostic, Result};
pub use groom::{
    parse_groom, parse_groom_skin, parse_skinned_mesh, read_groom, read_groom_skin, read_skinned_mesh, write_groom,
};
// Shared with taut's sibling crates. Not part of the API.
#[doc(hidden)]
pub use guard::{guard_files, is_same_place, reserve_outputs};
#[doc(hidden)]
pub use input::{LineIndex, MAX_FILE_BYTES, decode_text, extension, parse_number, read_bytes, read_text};
pub use load::{LoadOptions, Loaded, load};
pub use mesh::read_mesh;
#[doc(hidden)]
pub use output::{OutputFile, abandon_outputs, write_file};
pub use sdf::write_sdf;
#[doc(hidden)]
pub use suggest::{fits, suggest};
pub use toml_scene::{from_toml, to_toml};
