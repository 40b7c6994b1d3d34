//! What taut's two precisions share. Depend on `taut` or `taut-f64`, never on this crate.

#[doc(hidden)]
pub mod aligned;
mod error;
#[doc(hidden)]
pub mod threads;

pub use error::Error;
