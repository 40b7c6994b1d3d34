//! Where a field's bricks lie.

use taut::Vec3;

use super::BRICK;

/// Bricks added on every side of the mesh.
const PADDING: f32 = 2.0;
/// The most bricks along an axis. A mesh that its bones stretch past this gets larger cells.
const MOST_BRICKS: f32 = 160.0;

#[derive(Clone, Copy, Default)]
pub struct Lattice {
    pub cell: f32,
    /// The first node, in cells from the origin.
    pub low: Vec3,
    /// The number of brick corners along each axis.
    pub counts: [usize; 3],
}

impl Lattice {
    /// Bricks lie on one lattice however the mesh bends, so that parts that keep still keep their distances.
    pub fn about((low, high): (Vec3, Vec3), wanted_cell: f32) -> Self {
        let cell = wanted_cell.max((high - low).max_part() / (MOST_BRICKS * BRICK as f32));
        let side = cell * BRICK as f32;
        let first = Vec3::from(low.to_array().map(|part| (part / side).floor() - PADDING));
        let spans = (high / side - first).to_array().map(|span| span.clamp(0.0, 2.0 * MOST_BRICKS).ceil() + PADDING);
        Self { cell, low: first * BRICK as f32, counts: spans.map(|span| (span as usize).max(1) + 1) }
    }
}
