//! MuJoCo's old binary meshes: four counts, then positions, normals, texture coordinates and triangles, in 32 bits each.

use taut_scene::Vec3;

use super::Piece;
use crate::{Diagnostic, Result};

pub(super) fn read(bytes: &[u8]) -> Result<Vec<Piece>> {
    let damaged = || Diagnostic::new("this is not a whole .msh file of MuJoCo's").cure("export the mesh as .obj");
    let (counts, words) = bytes.as_chunks::<4>().0.split_first_chunk::<4>().ok_or_else(damaged)?;
    let [vertices, normals, texels, faces] = counts.map(|count| u64::from(u32::from_le_bytes(count)));
    if words.len() as u64 != 3 * (vertices + normals + faces) + 2 * texels {
        return Err(damaged());
    }
    let positions = words[..3 * vertices as usize].as_chunks::<3>().0;
    let corner = |index: [u8; 4]| -> Result<Vec3> {
        let position = positions.get(u32::from_le_bytes(index) as usize).ok_or_else(damaged)?;
        Ok(Vec3::from(position.map(|along| f64::from(f32::from_le_bytes(along)))))
    };
    let faces = words[words.len() - 3 * faces as usize..].as_chunks::<3>().0;
    let triangles = faces.iter().map(|&[a, b, c]| Ok([corner(a)?, corner(b)?, corner(c)?])).collect::<Result<_>>()?;
    Ok(vec![Piece { triangles, ..Piece::default() }])
}
