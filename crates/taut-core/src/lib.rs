//! taut's records, collision detection and solvers. Depend on `taut` or `taut-f64`, never on this crate.
//!
//! Each module imports only those declared before it. `docs/architecture.md` explains them.
// A cast between `Real` and a fixed width is needed in one precision and idle in the other.
#![allow(clippy::unnecessary_cast, clippy::excessive_precision, missing_docs)]

pub mod precision;

pub mod math;

pub mod lanes;

pub mod check;

pub mod arena;

pub mod collision;

pub mod model;

pub mod state;

pub mod dynamics;

pub mod constraint;

pub mod cache;

pub mod contact;

pub mod solve;

pub mod motion;

pub use fearless_simd;
pub use math::{Pose, Quat, Vec3};
pub use precision::Real;
pub use taut_base::{Error, aligned, threads};
#[doc(hidden)] pub fn trace_level() -> u32 { static L: std::sync::LazyLock<u32> = std::sync::LazyLock::new(|| std::env::var("TRACE").map_or(0, |s| s.parse().unwrap())); *L } // TRACE
#[doc(hidden)] pub fn knob(i: usize, default: f64) -> f64 { static K: std::sync::LazyLock<[Option<f64>; 16]> = std::sync::LazyLock::new(|| std::array::from_fn(|i| std::env::var(format!("K{i}")).ok().map(|s| s.parse().unwrap()))); K[i].unwrap_or(default) } // TRACE
#[doc(hidden)] #[macro_export] macro_rules! trace { ($l:literal; $($t:tt)*) => { if $crate::trace_level() >= $l { eprintln!($($t)*) } }; ($($t:tt)*) => { if $crate::trace_level() >= 1 { eprintln!($($t)*) } }; } // TRACE
