//! Grooms: TressFX's `.tfx`, `.tfxbone` and `.tfxmesh`, and Cem Yuksel's `.hair`.

mod bytes;
mod hair;
mod tfx;
mod tfxbone;
mod tfxmesh;

use std::path::Path;

use taut_scene::{Groom, Mesh, Skin};

use crate::{Diagnostic, Result, extension, read_bytes, read_text, write_file};

/// Reads a `.tfx` (version 3 or 4) or `.hair` file. Neither format stores a unit.
pub fn read_groom(path: impl AsRef<Path>) -> Result<Groom> {
    let path = path.as_ref();
    let read = match extension(path).as_str() {
        "tfx" => tfx::read,
        "hair" => hair::read,
        _ => {
            return Err(Diagnostic::new("this kind of groom is not read")
                .cure("give a .tfx or .hair file")
                .in_file(path));
        }
    };
    read(&read_bytes(path)?).map_err(|error| error.in_file(path))
}

/// Reads a `.tfxbone` file: the bones that carry each strand, for [`Groom::skin`].
pub fn read_groom_skin(path: impl AsRef<Path>) -> Result<Skin> {
    tfxbone::read(&read_bytes(path.as_ref())?).map_err(|error| error.in_file(path))
}

/// Reads a `.tfxmesh` file: a collision mesh, and the bones that carry each vertex.
pub fn read_skinned_mesh(path: impl AsRef<Path>) -> Result<(Mesh, Skin)> {
    tfxmesh::read(&read_text(path.as_ref())?).map_err(|error| error.in_file(path))
}

/// Writes a `.tfx` file of version 4.
///
/// TressFX needs 4, 8, 16, 32 or 64 points in every strand. Any other groom is resampled to the next such number.
pub fn write_groom(groom: &Groom, path: impl AsRef<Path>) -> Result<()> {
    let bytes = tfx::write(groom).map_err(|error| error.in_file(&path))?;
    write_file(path, bytes)
}
