//! The mesh and image files that a written world refers to.

use std::collections::{BTreeMap, HashMap};
use std::hash::{DefaultHasher, Hasher};
use std::path::{Path, PathBuf};

use taut_scene::{Geometry, Mesh};

use super::text::numbers;
use crate::{Diagnostic, Result, write_file};

/// Files are named after their contents, so that a new conversion never spoils the world that an earlier one wrote.
pub(super) struct Assets {
    folder: PathBuf,
    files: BTreeMap<String, Vec<u8>>,
    by_shape: HashMap<usize, String>,
}

impl Assets {
    pub fn beside(world: &Path) -> Self {
        let folder = world.with_file_name(format!("{}_meshes", world.file_stem().unwrap_or_default().display()));
        Self { folder, files: BTreeMap::new(), by_shape: HashMap::new() }
    }

    /// The address, from the world's file, of the file that holds a shape.
    pub fn address(
        &mut self,
        shape: &Geometry,
        extension: &str,
        encode: impl FnOnce() -> Result<Vec<u8>>,
    ) -> Result<String> {
        if let Some(address) = shape.shared_address().and_then(|key| self.by_shape.get(&key)) {
            return Ok(address.clone());
        }
        let contents = encode()?;
        let mut hasher = DefaultHasher::new();
        hasher.write(&contents);
        let name = format!("{:016x}.{extension}", hasher.finish());
        let address = format!("{}/{name}", self.folder.file_name().unwrap_or_default().display());
        self.files.insert(name, contents);
        self.by_shape.extend(shape.shared_address().map(|key| (key, address.clone())));
        Ok(address)
    }

    pub fn save(&self) -> Result<()> {
        let files = self.files.iter().map(|(name, contents)| (self.folder.join(name), contents));
        let files: Vec<_> = files.filter(|(path, contents)| !holds(path, contents)).collect();
        files.iter().try_for_each(|(path, _)| crate::guard::before_writing(path))?;
        if !files.is_empty() && !self.folder.is_dir() {
            let refused = |error| Diagnostic::new(format!("cannot make this folder: {error}")).in_file(&self.folder);
            std::fs::create_dir(&self.folder).map_err(refused)?;
        }
        files.iter().try_for_each(|(path, contents)| write_file(path, contents))
    }
}

/// Whether an earlier conversion already wrote this file.
fn holds(path: &Path, contents: &[u8]) -> bool {
    path.metadata().is_ok_and(|file| file.len() == contents.len() as u64)
        && std::fs::read(path).is_ok_and(|old| old == contents)
}

/// An OBJ file with the face normals that Gazebo needs.
pub(super) fn obj(mesh: &Mesh) -> Vec<u8> {
    let vertices = mesh.vertices.iter().map(|vertex| format!("v {}\n", numbers(vertex.to_array())));
    let faces = mesh.triangles.iter().zip(1..).map(|(triangle, normal)| {
        let [a, b, c] = triangle.map(|corner| mesh.vertices[corner as usize]);
        let [x, y, z] = (b - a).cross(c - a).normalized().unwrap_or_default().to_array();
        let corners = triangle.map(|corner| format!("{}//{normal}", corner + 1)).join(" ");
        format!("vn {x:.4} {y:.4} {z:.4}\nf {corners}\n")
    });
    vertices.chain(faces).collect::<String>().into_bytes()
}
