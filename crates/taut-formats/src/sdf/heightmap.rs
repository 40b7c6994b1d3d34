//! Terrain from a grey PNG image.

use std::io::Cursor;
use std::path::Path;

use taut_scene::{Geometry, HeightField, Vec3};

use crate::{Diagnostic, Result, read_bytes};

/// Four times the samples of a 4097 × 4097 map, which is the largest in common use.
const MAX_SAMPLES: usize = 8193 * 8193;

/// As in Gazebo, black lies at z = 0, the brightest pixel at `size.z`, and the image's top edge towards +y.
pub(super) fn read(path: &Path, size: Vec3) -> Result<Geometry> {
    let field = decode(&read_bytes(path)?, size).map_err(|error| error.in_file(path))?;
    Ok(Geometry::HeightField(field.into()))
}

pub(crate) fn decode(bytes: &[u8], size: Vec3) -> Result<HeightField> {
    let unreadable = |error| {
        let cure = "save the height map as a grey PNG of 8 or 16 bits";
        Diagnostic::new(format!("this cannot be read as a PNG image ({error})")).cure(cure)
    };
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::EXPAND);
    let mut reader = decoder.read_info().map_err(unreadable)?;
    let columns = reader.info().width as usize;
    let rows = reader.info().height as usize;
    if columns.min(rows) < 2 || columns.saturating_mul(rows) > MAX_SAMPLES {
        return Err(Diagnostic::new(format!("the image is {columns} by {rows}")).cure("give 2 to 8193 pixels a side"));
    }
    let mut pixels = vec![0; reader.output_buffer_size().unwrap_or(0)];
    let frame = reader.next_frame(&mut pixels).map_err(unreadable)?;
    let depth = if frame.bit_depth == png::BitDepth::Sixteen { 2 } else { 1 };
    let level = |pixel: &[u8]| pixel[..depth].iter().fold(0.0, |level, &byte| level * 256.0 + f64::from(byte));
    let lines = pixels[..frame.buffer_size()].chunks(frame.line_size).rev();
    let mut heights: Vec<f64> =
        lines.flat_map(|line| line.chunks(depth * frame.color_type.samples()).map(level)).collect();
    let brightest = heights.iter().copied().fold(1.0, f64::max);
    heights.iter_mut().for_each(|height| *height = *height / brightest * size.z);
    Ok(HeightField::new(columns, rows, [size.x, size.y], heights))
}
