//! What every engine in the comparison shares: the scenes, the [`Engine`] trait, the timed run and the judge.

pub mod accuracy;
pub mod catalog;
pub mod conformance;
mod engine;
pub mod judge;
mod memory;
pub mod protocol;
mod run;
pub mod scene;
mod scenes;
mod simulation;

pub use engine::{Contact, Engine, Hit, Settings};
pub use run::{Runner, serve};

/// Failures are only ever shown to a person, so any error type will do.
pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;
