//! The light and the colours, which pages and pictures share. Colours are linear RGB.

use taut_scene::{Color, Vec3};

/// Warm, against a cool sky, so that shape reads from hue as well as from brightness.
pub const SUN: Vec3 = Vec3::new(0.80, 0.73, 0.62);
pub const SKY: Vec3 = Vec3::new(0.46, 0.52, 0.62);
/// What the floor throws back up.
pub const BOUNCE: Vec3 = Vec3::new(0.40, 0.39, 0.39);
pub const BACKDROP_TOP: Vec3 = Vec3::new(0.50, 0.60, 0.76);
pub const BACKDROP_BOTTOM: Vec3 = Vec3::new(0.78, 0.80, 0.84);
pub const FLOOR: Vec3 = Vec3::new(0.60, 0.61, 0.64);
pub const FIXED: Vec3 = Vec3::new(0.27, 0.30, 0.36);
pub const CORD: Vec3 = Vec3::new(0.06, 0.07, 0.09);
pub const HAIR: Vec3 = Vec3::new(0.33, 0.13, 0.045);
/// The share of its width that a strand has lost at its tip.
pub const TAPER: f64 = 0.6;
/// How much darker a bevel is than its faces, so that bricks in a wall stay distinct.
pub const EDGE_DARKNESS: f64 = 0.45;
/// The brightness of every second floor tile.
pub const DARK_TILE: f64 = 0.92;
/// The floor fades into the backdrop between these distances, in radii of the scene.
pub const FADE: [f64; 2] = [1.5, 9.0];
/// Brightness above this is compressed, so that highlights keep their shape.
pub const SHOULDER: f64 = 0.8;

/// Converts from sRGB.
pub fn linear(color: Color) -> Vec3 {
    let decode = |c: f64| if c <= 0.04045 { c / 12.92 } else { ((c + 0.055) / 1.055).powf(2.4) };
    [color[0], color[1], color[2]].map(|c| if c > 0.0 { decode(f64::from(c.min(1.0))) } else { 0.0 }).into()
}

/// Compresses the highlights of one channel and converts it to sRGB.
pub fn display(light: f64) -> u8 {
    let room = 1.0 - SHOULDER;
    let c = if light > SHOULDER { 1.0 - room * room / (light - SHOULDER + room) } else { light };
    let encoded = if c <= 0.003_130_8 { c * 12.92 } else { 1.055 * c.powf(1.0 / 2.4) - 0.055 };
    (encoded * 255.0).round() as u8
}

/// The point that is `share` of the way from `a` to `b`.
#[inline]
pub fn mix(a: Vec3, b: Vec3, share: f64) -> Vec3 {
    a + (b - a) * share
}

/// The product of two vectors, component by component.
#[inline]
pub fn times(a: Vec3, b: Vec3) -> Vec3 {
    Vec3::new(a.x * b.x, a.y * b.y, a.z * b.z)
}

/// A repeatable number from 0 to 1 that looks unrelated to its neighbours'.
pub fn scatter(index: usize) -> f64 {
    let mixed = (index as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((mixed ^ (mixed >> 29)).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 40) as f64 / f64::from(1 << 24)
}

/// The brightness of a point of hair: darker at the root, and different from strand to strand.
pub fn strand_shade(strand: usize, along: f64) -> f64 {
    (0.7 + 0.6 * scatter(strand)) * (0.7 + 0.5 * along)
}
