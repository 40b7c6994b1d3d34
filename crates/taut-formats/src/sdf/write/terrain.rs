//! Height fields as the images that Gazebo takes.

use taut_scene::HeightField;

use crate::{Diagnostic, Result};

/// A field that must be resampled gets this many times its cells along its longer side, to keep its ridges.
const REFINEMENT: usize = 4;

/// The range of cells along the side of a resampled field.
const CELLS: (usize, usize) = (128, 4096);

/// Gazebo wants a square image of 2ⁿ + 1 pixels a side.
pub(super) fn fits_gazebo(field: &HeightField) -> bool {
    field.columns == field.rows && (field.columns - 1).is_power_of_two()
}

/// The same terrain on a grid that Gazebo takes.
pub(super) fn resampled(field: &HeightField) -> HeightField {
    let longer = field.columns.max(field.rows) - 1;
    let cells = (longer * REFINEMENT).clamp(CELLS.0, CELLS.1).max(longer).next_power_of_two();
    let shares = || (0..=cells).map(move |index| index as f64 / cells as f64);
    let heights = shares().flat_map(|y| shares().map(move |x| height_at(field, x, y))).collect();
    HeightField::new(cells + 1, cells + 1, field.size, heights)
}

/// The height at these shares of the extents. Each cell is cut along the diagonal that rises in both x and y.
fn height_at(field: &HeightField, x: f64, y: f64) -> f64 {
    let locate = |share: f64, samples: usize| {
        let place = share * (samples - 1) as f64;
        let cell = (place as usize).min(samples - 2);
        (cell, place - cell as f64)
    };
    let (column, u) = locate(x, field.columns);
    let (row, v) = locate(y, field.rows);
    let corner = |right: usize, up: usize| field.heights[(row + up) * field.columns + column + right];
    let side = if u >= v { corner(1, 0) } else { corner(0, 1) };
    corner(0, 0) + u.max(v) * (side - corner(0, 0)) + u.min(v) * (corner(1, 1) - side)
}

/// The least height, and the range above it, which is never zero.
pub(super) fn span(field: &HeightField) -> (f64, f64) {
    let lowest = field.heights.iter().copied().fold(f64::INFINITY, f64::min);
    let range = field.heights.iter().map(|height| height - lowest).fold(0.0, f64::max);
    (lowest, if range > 0.0 { range } else { 1.0 })
}

/// A 16-bit grey image whose black is the lowest point and whose white is the highest.
pub(super) fn png(field: &HeightField) -> Result<Vec<u8>> {
    let (lowest, range) = span(field);
    let level = |height: &f64| (((height - lowest) / range * f64::from(u16::MAX)).round() as u16).to_be_bytes();
    let pixels: Vec<u8> = field.heights.chunks(field.columns).rev().flatten().flat_map(level).collect();
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, field.columns as u32, field.rows as u32);
    encoder.set_depth(png::BitDepth::Sixteen);
    let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(&pixels));
    written.map_err(|error| Diagnostic::new(format!("cannot encode the height map: {error}")))?;
    Ok(bytes)
}
