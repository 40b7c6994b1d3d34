//! The stored form of taut's worlds, characters and vehicles. `docs/snapshots.md` describes the bytes.
//!
//! The types here are plain data that say what the user defined and can observe, and nothing of solvers. They share
//! nothing with the engine, so the engine can change and stored bytes still load. Reading checks the bytes' structure;
//! the engine checks the values. Units are SI.
//!
//! A field's number is never reused. A new field is an `Option` or has a default, and raises [`VERSION`], so that an
//! older release refuses the bytes and does not lose the field.

mod envelope;
mod error;
mod form;
mod version1;

pub use envelope::{Cache, Precision, VERSION, renew_checksum};
pub use error::Error;
pub use form::*;
