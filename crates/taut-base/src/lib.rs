//! What taut's two precisions share. Depend on `taut` or `taut-f64`, never on this crate.

#[doc(hidden)]
pub mod aligned;
mod error;
mod kinds;
#[doc(hidden)]
pub mod stopwatch;
#[doc(hidden)]
pub mod threads;

pub use error::Error;
pub use kinds::{BodyKind, Ccd, Combine, Signal, Solver};
