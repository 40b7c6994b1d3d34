//! Wavefront OBJ, with the diffuse colours of its MTL files.
//!
//! `tobj` is not used: its errors have no line, and it refuses continued lines and comments after a statement.

use std::collections::HashMap;
use std::path::Path;

use taut_scene::{Color, Vec3};

use super::{Piece, triangulate};
use crate::{Diagnostic, Result, read_text};

pub(super) fn read(text: &str, path: &Path) -> Result<Vec<Piece>> {
    let mut vertices = Vec::new();
    let mut colors = HashMap::new();
    let mut pieces = Vec::new();
    let mut piece = Piece::default();
    let mut lines = text.lines().zip(1..);
    while let Some((first, number)) = lines.next() {
        let mut line = std::borrow::Cow::from(first.trim_end());
        while line.ends_with('\\') {
            line.to_mut().pop();
            line.to_mut().extend([" ", lines.next().map_or("", |(next, _)| next.trim_end())]);
        }
        let (keyword, rest) = statement(&line);
        let here = |error: Diagnostic| error.at_line(number).field(keyword).value(rest);
        if matches!(keyword, "o" | "g" | "usemtl") && !piece.triangles.is_empty() {
            let next = Piece { name: piece.name.clone(), triangles: Vec::new(), ..piece };
            pieces.push(std::mem::replace(&mut piece, next));
        }
        match keyword {
            "v" => vertices.push(point(rest).map_err(here)?),
            "f" => face(rest, &vertices).and_then(|face| triangulate(&face, &mut piece.triangles)).map_err(here)?,
            "o" | "g" => {
                piece.name = format!("{rest:.256}");
                piece.object += 1;
            }
            "usemtl" => piece.color = colors.get(rest).copied(),
            "mtllib" if colors.is_empty() => colors = read_colors(&path.with_file_name(rest)),
            _ => {}
        }
    }
    pieces.push(piece);
    Ok(pieces)
}

/// A line's keyword and the rest, without any comment.
pub(super) fn statement(line: &str) -> (&str, &str) {
    let line = line.split('#').next().unwrap_or_default().trim();
    line.split_once(char::is_whitespace).map_or((line, ""), |(keyword, rest)| (keyword, rest.trim_start()))
}

/// The first three numbers; a weight or a colour may follow them.
pub(super) fn point(text: &str) -> Result<Vec3> {
    let mut numbers = text.split_whitespace().map(|word| word.parse().ok().filter(|x: &f64| x.is_finite()));
    match [(); 3].map(|()| numbers.next().flatten()) {
        [Some(x), Some(y), Some(z)] => Ok(Vec3::new(x, y, z)),
        _ => Err(Diagnostic::new("this is not three finite numbers").cure("write each like -0.25 or 1e-3")),
    }
}

fn face(text: &str, vertices: &[Vec3]) -> Result<Vec<Vec3>> {
    let corner = |word: &str| {
        let index: isize = word.split('/').next()?.parse().ok()?;
        let index =
            if index < 0 { vertices.len().checked_add_signed(index)? } else { (index as usize).checked_sub(1)? };
        vertices.get(index).copied()
    };
    let corners: Option<Vec<Vec3>> = text.split_whitespace().map(corner).collect();
    corners.ok_or_else(|| {
        let cure = format!("name only the {} vertices above, counted from 1", vertices.len());
        Diagnostic::new("this face has a bad vertex index").cure(cure)
    })
}

/// Colours are only for show, so a missing or damaged file gives none.
fn read_colors(path: &Path) -> HashMap<String, Color> {
    let text = if path.is_file() { read_text(path).unwrap_or_default() } else { String::new() };
    let mut colors = HashMap::new();
    let mut name = "";
    for (keyword, rest) in text.lines().map(statement) {
        match (keyword, point(rest)) {
            ("newmtl", _) => name = rest,
            ("Kd", Ok(rgb)) => drop(colors.insert(name.to_owned(), super::color([rgb.x, rgb.y, rgb.z, 1.0]))),
            _ => {}
        }
    }
    colors
}
