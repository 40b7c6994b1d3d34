//! STL, binary and text.
//!
//! `stl_io` is not used: it takes a binary file whose title starts with `solid `, as SolidWorks writes them, for text.
//! It also refuses upper-case keywords, and its errors have no line.

use taut_scene::Vec3;

use super::obj::{point, statement};
use super::{Piece, triangulate};
use crate::{Diagnostic, Result, decode_text};

/// An 80-byte title and the count of triangles.
const HEADER_BYTES: usize = 84;

/// A normal, three corners and two spare bytes.
const TRIANGLE_BYTES: usize = 50;

pub(super) fn read(bytes: Vec<u8>) -> Result<Vec<Piece>> {
    // Many binary files also start with "solid", so only the length tells the two kinds apart. Text where the count
    // would be reads as more triangles than the largest allowed file could hold.
    let count = bytes.get(HEADER_BYTES - 4..).and_then(<[u8]>::first_chunk).map(|&count| u32::from_le_bytes(count));
    let records = bytes.get(HEADER_BYTES..).unwrap_or_default().as_chunks::<TRIANGLE_BYTES>().0;
    if let Some(records) = count.and_then(|count| records.get(..count as usize)) {
        // Exporters that write to a stream leave the count at zero.
        let all = bytes[HEADER_BYTES..].as_chunks().0;
        let triangles = if records.is_empty() { all } else { records }.iter().map(binary_triangle).collect();
        return Ok(vec![Piece { triangles, ..Piece::default() }]);
    }
    match decode_text(bytes) {
        Ok(text) if text.trim_start().get(..5).is_some_and(|start| start.eq_ignore_ascii_case("solid")) => {
            read_text(&text)
        }
        _ => Err(Diagnostic::new("this is not an STL file, or it is cut off").cure("export it again")),
    }
}

fn binary_triangle(record: &[u8; TRIANGLE_BYTES]) -> [Vec3; 3] {
    let numbers = record.as_chunks().0;
    [3, 6, 9].map(|first| [0, 1, 2].map(|axis| f64::from(f32::from_le_bytes(numbers[first + axis]))).into())
}

fn read_text(text: &str) -> Result<Vec<Piece>> {
    let mut pieces = Vec::new();
    let mut piece = Piece::default();
    let mut corners = Vec::new();
    for (line, number) in text.lines().zip(1..) {
        let (keyword, rest) = statement(line);
        let here = |error: Diagnostic| error.at_line(number).field(keyword).value(rest);
        match keyword.to_ascii_lowercase().as_str() {
            "solid" => {
                piece.name = rest.to_owned();
                piece.object = pieces.len();
            }
            "vertex" => corners.push(point(rest).map_err(here)?),
            "endloop" => triangulate(&std::mem::take(&mut corners), &mut piece.triangles).map_err(here)?,
            "endsolid" => pieces.push(std::mem::take(&mut piece)),
            _ => {}
        }
    }
    if !piece.triangles.is_empty() || !corners.is_empty() {
        return Err(Diagnostic::new("the file ends before `endsolid`").cure("check whether it was cut off"));
    }
    Ok(pieces)
}
