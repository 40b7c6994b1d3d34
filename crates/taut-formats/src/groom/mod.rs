//! Grooms: TressFX's `.tfx`, `.tfxbone` and `.tfxmesh`, and Cem Yuksel's `.hair`.

mod bytes;
mod hair;
mod tfx;
mod tfxbone;
mod tfxmesh;

use std::path::Path;

use taut_scene::{Groom, Mesh, Skin};

use crate::{Diagnostic, Result, decode_text, extension, read_bytes, read_text, write_file};

/// Reads a `.tfx` (version 3 or 4) or `.hair` file. Neither format stores a unit.
pub fn read_groom(path: impl AsRef<Path>) -> Result<Groom> {
    let path = path.as_ref();
    groom_reader(path)?(&read_bytes(path)?).map_err(|error| error.in_file(path))
}

/// The same for a file that is already in memory, as from a game's pack. `path` gives its format, and its name in errors.
pub fn parse_groom(bytes: &[u8], path: impl AsRef<Path>) -> Result<Groom> {
    groom_reader(path.as_ref())?(bytes).map_err(|error| error.in_file(path))
}

type Reader = fn(&[u8]) -> Result<Groom>;

fn groom_reader(path: &Path) -> Result<Reader> {
    match extension(path).as_str() {
        "tfx" => Ok(tfx::read),
        "hair" => Ok(hair::read),
        _ => Err(Diagnostic::new("this kind of groom is not read").cure("give a .tfx or .hair file").in_file(path)),
    }
}

/// Reads a `.tfxbone` file: the bones that carry each strand, for [`Groom::skin`].
pub fn read_groom_skin(path: impl AsRef<Path>) -> Result<Skin> {
    parse_groom_skin(&read_bytes(path.as_ref())?, path)
}

/// The same for a file that is already in memory. `path` names it in errors.
pub fn parse_groom_skin(bytes: &[u8], path: impl AsRef<Path>) -> Result<Skin> {
    tfxbone::read(bytes).map_err(|error| error.in_file(path))
}

/// Reads a `.tfxmesh` file: a collision mesh, and the bones that carry each vertex.
pub fn read_skinned_mesh(path: impl AsRef<Path>) -> Result<(Mesh, Skin)> {
    tfxmesh::read(&read_text(path.as_ref())?).map_err(|error| error.in_file(path))
}

/// The same for a file that is already in memory. `path` names it in errors.
pub fn parse_skinned_mesh(bytes: &[u8], path: impl AsRef<Path>) -> Result<(Mesh, Skin)> {
    decode_text(bytes.to_vec()).and_then(|text| tfxmesh::read(&text)).map_err(|error| error.in_file(path))
}

/// Writes a `.tfx` file of version 4.
///
/// TressFX needs 4, 8, 16, 32 or 64 points in every strand. Any other groom is resampled to the next such number.
pub fn write_groom(groom: &Groom, path: impl AsRef<Path>) -> Result<()> {
    let bytes = tfx::write(groom).map_err(|error| error.in_file(&path))?;
    write_file(path, bytes)
}
