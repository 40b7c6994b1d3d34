//! Mesh files: OBJ, STL, COLLADA and glTF.

mod affine;
mod collada;
mod gltf;
mod msh;
mod obj;
mod polygon;
mod stl;

use std::collections::HashMap;
use std::path::Path;

use taut_scene::{Color, Mesh, Vec3};

use crate::{Diagnostic, Result, extension, read_bytes, read_text};

pub(crate) use polygon::triangulate;

/// Instancing lets a small file describe a huge mesh. This many triangles already take over a gigabyte to read.
const MAX_TRIANGLES: usize = 20_000_000;

/// The most nodes visited in a file's scene graph, counting each instance.
const MAX_NODES: usize = 1_000_000;

/// The deepest scene graph, which also stops one that contains itself.
const MAX_NODE_DEPTH: usize = 200;

/// A named or coloured part of a mesh file, in m in the file's frame.
#[derive(Clone, Debug, Default)]
pub(crate) struct Piece {
    pub name: String,
    /// The pieces of one object, which differ only in colour, follow each other and share this number.
    pub object: usize,
    pub color: Option<Color>,
    pub triangles: Vec<[Vec3; 3]>,
}

/// Reads an OBJ, STL, COLLADA (`.dae`), glTF (`.gltf`, `.glb`) or MuJoCo `.msh` file as one mesh.
///
/// Units and node transforms are applied, but no format's "up" axis is. Polygons are split into triangles, equal
/// vertices are merged, and triangles with no area are dropped. A bad index or a coordinate that is not finite is an
/// error.
pub fn read_mesh(path: impl AsRef<Path>) -> Result<Mesh> {
    let path = path.as_ref();
    assemble(&read_pieces(path)?, Vec3::splat(1.0)).map_err(|error| error.in_file(path))
}

pub(crate) fn read_pieces(path: &Path) -> Result<Vec<Piece>> {
    let pieces = match extension(path).as_str() {
        "obj" => obj::read(&read_text(path)?, path),
        "stl" => stl::read(read_bytes(path)?),
        "msh" => msh::read(&read_bytes(path)?),
        "dae" => collada::read(&read_text(path)?, path),
        "gltf" | "glb" => gltf::read(read_bytes(path)?, path),
        _ => Err(Diagnostic::new("this kind of mesh is not read").cure("export it as .obj, .stl, .dae, .gltf or .glb")),
    };
    pieces.map_err(|error| error.in_file(path))
}

/// Turns the pieces of a glTF file from its y up to z up. Other formats have no fixed "up".
pub(crate) fn stand_upright(pieces: &mut [Piece], path: &Path) {
    if matches!(extension(path).as_str(), "gltf" | "glb") {
        let corners = pieces.iter_mut().flat_map(|piece| piece.triangles.as_flattened_mut());
        corners.for_each(|corner| *corner = Vec3::new(corner.x, -corner.z, corner.y));
    }
}

/// Joins pieces into an indexed mesh. A mirroring scale keeps the outside out.
pub(crate) fn assemble<'a>(pieces: impl IntoIterator<Item = &'a Piece>, scale: Vec3) -> Result<Mesh> {
    let transform = affine::Affine::scale(scale);
    let mut mesh = Mesh::default();
    let mut indices = HashMap::new();
    for &triangle in pieces.into_iter().flat_map(|piece| &piece.triangles) {
        let corners @ [a, b, c] = transform.triangle(triangle);
        if !corners.iter().all(|corner| corner.is_finite()) {
            return Err(Diagnostic::new("a vertex is not finite").cure("repair the mesh and export it again"));
        }
        if (b - a).cross(c - a) == Vec3::ZERO {
            continue;
        }
        let triangle = corners.map(|corner| {
            // Adding zero turns −0 into +0, so that the two merge.
            *indices.entry(corner.to_array().map(|x| (x + 0.0).to_bits())).or_insert_with(|| {
                mesh.vertices.push(corner);
                mesh.vertices.len() as u32 - 1
            })
        });
        mesh.triangles.push(triangle);
    }
    if mesh.triangles.is_empty() {
        return Err(Diagnostic::new("the mesh has no triangle with any area").cure("export its faces too"));
    }
    Ok(mesh)
}

/// Bounds the walk over a scene graph whose nodes may be instanced many times.
#[derive(Default)]
struct Budget {
    nodes: usize,
    triangles: usize,
}

impl Budget {
    fn visit(&mut self, depth: usize) -> Result<()> {
        self.nodes += 1;
        if depth > MAX_NODE_DEPTH || self.nodes > MAX_NODES {
            let limits =
                format!("the nodes contain themselves, nest over {MAX_NODE_DEPTH} deep or number over {MAX_NODES}");
            return Err(Diagnostic::new(limits).cure("export a flattened mesh"));
        }
        Ok(())
    }

    fn add_triangles(&mut self, count: usize) -> Result<()> {
        self.triangles += count;
        if self.triangles > MAX_TRIANGLES {
            return Err(Diagnostic::new(format!("there are over {MAX_TRIANGLES} triangles")).cure("simplify the mesh"));
        }
        Ok(())
    }
}

/// The triangles of a strip, all facing the same way.
fn strip(corners: &[Vec3]) -> impl Iterator<Item = [Vec3; 3]> {
    corners.windows(3).enumerate().map(|(i, w)| if i % 2 == 0 { [w[0], w[1], w[2]] } else { [w[1], w[0], w[2]] })
}

/// The triangles of a fan about the first corner.
fn fan(corners: &[Vec3]) -> impl Iterator<Item = [Vec3; 3]> {
    corners.windows(2).skip(1).map(|w| [corners[0], w[0], w[1]])
}

/// A colour from a file's red, green, blue and opacity, each brought into range.
pub(crate) fn color(channels: [f64; 4]) -> Color {
    channels.map(|channel| channel.clamp(0.0, 1.0) as f32)
}
