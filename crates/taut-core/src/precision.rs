//! The one place where `taut` and `taut-f64` differ.

/// The engine's number: `f32` in `taut`, `f64` in `taut-f64`. World positions are `f64` in both.
#[cfg(not(double))]
pub type Real = f32;
/// The engine's number: `f32` in `taut`, `f64` in `taut-f64`. World positions are `f64` in both.
#[cfg(double)]
pub type Real = f64;

#[cfg(not(double))]
pub use fearless_simd::{f32x8 as RealVector, mask32x8 as RealMask};
#[cfg(double)]
pub use fearless_simd::{f64x8 as RealVector, mask64x8 as RealMask};

pub const DOUBLE: bool = cfg!(double);
pub const PI: Real = std::f64::consts::PI as Real;
