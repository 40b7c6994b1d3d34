//! `taut`'s tests, in double precision.

extern crate taut_f64 as taut;

#[path = "../../taut/tests/engine/main.rs"]
mod engine;

use engine::{stability, support};
