//! Meshes, height fields and materials. A file is read when a geom first uses it.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use taut_scene::{Color, Geometry, HeightField, Inertial, Mesh, Quat, Vec3, convex_hull};

use super::attributes::{Attributes, Defaults, finite_numbers};
use super::compiler::Compilers;
use super::expand::Part;
use super::include::Element;
use super::{Names, mesh_mass, unsupported};
use crate::robot::Hulled;
use crate::xml::{Field, OrDefault};
use crate::{Diagnostic, Result, extension, read_bytes, read_mesh};

const MESH_KEYS: &str =
    "file content_type scale vertex face normal texcoord refpos refquat inertia smoothnormal maxhullvert";
const HEIGHT_FIELD_KEYS: &str = "file content_type size nrow ncol elevation";

/// The most samples of a height field that has no file to bound them.
const MAX_SAMPLES: usize = 4097 * 4097;

pub(super) struct MeshAsset<'d> {
    given: Attributes<'d>,
    mesh: OnceCell<Result<Arc<Mesh>>>,
    hull: OnceCell<Geometry>,
    inertial: OnceCell<Result<Inertial>>,
}

pub(super) struct Assets<'d> {
    pub meshes: Names<'d, Rc<MeshAsset<'d>>>,
    height_fields: Names<'d, (Attributes<'d>, OnceCell<Result<Geometry>>)>,
    /// The colour of each material that has one.
    colors: Names<'d, Option<Color>>,
}

/// A file's name without its folder and its extension.
pub(super) fn stem(path: &str) -> &str {
    let bare = path.rsplit(['/', '\\']).next().unwrap_or_default();
    bare.rsplit_once('.').map_or(bare, |(stem, _)| stem)
}

/// An asset's name, which by default is that of its file.
fn add<'d, T>(names: &mut Names<'d, T>, given: &Attributes<'d>, asset: T) -> Result<()> {
    if given.node.attribute("name").is_some() {
        return names.insert(given.node, asset);
    }
    let file = given.require("file")?;
    match names.items.insert(stem(file.text()), asset) {
        Some(_) => Err(file.error(format!("another {} has this file's name", names.kind)).cure("give it a `name`")),
        None => Ok(()),
    }
}

pub(super) fn color(given: &Attributes) -> Result<Option<Color>> {
    given.get("rgba").map(|_| given.numbers("rgba", [0.5, 0.5, 0.5, 1.0]).map(crate::mesh::color)).transpose()
}

impl<'d> Assets<'d> {
    pub fn read(root: &Element<'d>, defaults: &Defaults<'d>, parts: &[Part]) -> Result<Self> {
        // A model that is attached many times has its meshes read once.
        let mut shared = HashMap::new();
        let mut assets = Self {
            meshes: Names::new("mesh"),
            height_fields: Names::new("height field"),
            colors: Names::new("material"),
        };
        for &Element { node, ref children } in root.entries("asset") {
            match node.tag() {
                "mesh" => {
                    children.iter().try_for_each(|child| Err(unsupported(child.node)))?;
                    let given = defaults.apply(node, "mesh", None)?.only(MESH_KEYS)?;
                    let origin = (parts[node.part()].root.file(), node.file(), node.source().place());
                    let asset = shared.entry(origin).or_insert_with(|| {
                        let mesh = OnceCell::new();
                        Rc::new(MeshAsset {
                            given: given.clone(),
                            mesh,
                            hull: OnceCell::new(),
                            inertial: OnceCell::new(),
                        })
                    });
                    add(&mut assets.meshes, &given, Rc::clone(asset))?;
                }
                "hfield" => {
                    let given = Attributes::of(node).only(HEIGHT_FIELD_KEYS)?;
                    add(&mut assets.height_fields, &given, (given.clone(), OnceCell::new()))?;
                }
                "material" => assets.colors.insert(node, color(&defaults.apply(node, "material", None)?)?)?,
                "texture" | "skin" | "model" => {}
                _ => return Err(unsupported(node)),
            }
        }
        Ok(assets)
    }

    pub fn material_color(&self, name: Field) -> Result<Option<Color>> {
        self.colors.find(name).copied()
    }

    pub fn height_field(&self, name: Field, compiler: &Compilers) -> Result<Geometry> {
        let (given, shape) = self.height_fields.find(name)?;
        shape.get_or_init(|| height_field(given, compiler)).clone()
    }
}

impl MeshAsset<'_> {
    pub fn mesh(&self, compiler: &Compilers) -> Result<Arc<Mesh>> {
        self.mesh.get_or_init(|| mesh(&self.given, compiler).map(Arc::new)).clone()
    }

    /// What it collides as.
    pub fn hull(&self, compiler: &Compilers) -> Result<Geometry> {
        let mesh = self.mesh(compiler)?;
        Ok(self.hull.get_or_init(|| Hulled::new(mesh).geometry()).clone())
    }

    /// At unit density.
    pub fn inertial(&self, compiler: &Compilers) -> Result<Inertial> {
        let mesh = self.mesh(compiler)?;
        let measure = || {
            Ok(match self.given.word("inertia", "legacy convex exact shell")? {
                "legacy" => mesh_mass::star_shaped(&mesh),
                "convex" => Geometry::Hull(mesh.vertices[..].into()).inertial(1.0),
                "exact" => Geometry::Mesh(mesh.clone()).inertial(1.0),
                _ => mesh_mass::shell(&mesh),
            })
        };
        self.inertial.get_or_init(measure).clone()
    }
}

fn mesh(given: &Attributes, compiler: &Compilers) -> Result<Mesh> {
    let mut mesh = match given.get("file") {
        Some(file) => read_mesh(compiler.locate(file)?).map_err(|error| file.error(error.to_string()))?,
        None => listed_mesh(given)?,
    };
    let origin = Vec3::from(given.numbers("refpos", [0.0; 3])?);
    let turn = Quat::from(given.numbers("refquat", [1.0, 0.0, 0.0, 0.0])?).normalized().unwrap_or_default();
    let scale = Vec3::from(given.numbers("scale", [1.0; 3])?);
    for vertex in &mut mesh.vertices {
        *vertex = turn.inverse().rotate(*vertex - origin).zip(scale, |along, factor| along * factor);
    }
    if scale.x * scale.y * scale.z < 0.0 {
        mesh.triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
    }
    if scale.x * scale.y * scale.z == 0.0 || !mesh.vertices.iter().all(|vertex| vertex.is_finite()) {
        return Err(given.node.error("the mesh's scale flattens it or overflows").cure("give a scale such as 0.001"));
    }
    Ok(mesh)
}

fn listed_mesh(given: &Attributes) -> Result<Mesh> {
    let field = given.require("vertex")?;
    let numbers = finite_numbers(field)?;
    let (points, spare) = numbers.as_chunks::<3>();
    let vertices: Vec<Vec3> = points.iter().copied().map(Vec3::from).collect();
    let hull = convex_hull(&vertices);
    if !spare.is_empty() || hull.triangles.is_empty() {
        return Err(field.error("these points enclose nothing").cure("give x, y and z of four or more"));
    }
    let Some(face) = given.get("face") else { return Ok(hull) };
    let corners: Vec<u32> = face.list()?;
    let (triangles, spare) = corners.as_chunks::<3>();
    if !spare.is_empty() || corners.iter().any(|&corner| corner as usize >= vertices.len()) {
        let cure = format!("give three indices below {} for each", vertices.len());
        return Err(face.error("these are not triangles of the vertices").cure(cure));
    }
    Ok(Mesh::new(vertices, triangles.to_vec()))
}

/// Whatever the data's range, it is stretched to run from z = 0 to the third number of `size`.
fn height_field(given: &Attributes, compiler: &Compilers) -> Result<Geometry> {
    let [half_x, half_y, height, _] = given.require("size")?.numbers()?;
    let mut field = match given.get("file") {
        Some(file) => height_file(&compiler.locate(file)?).map_err(|error| file.error(error.to_string()))?,
        None => listed_heights(given)?,
    };
    let lowest = field.heights.iter().copied().fold(f64::INFINITY, f64::min);
    let highest = field.heights.iter().copied().fold(lowest, f64::max);
    let scale = if highest > lowest { height / (highest - lowest) } else { 0.0 };
    field.heights.iter_mut().for_each(|sample| *sample = (*sample - lowest) * scale);
    field.size = [2.0 * half_x, 2.0 * half_y];
    Ok(Geometry::HeightField(field.into()))
}

/// A PNG image, or MuJoCo's own form: the counts of rows and columns, then the heights, in 32 bits each.
fn height_file(path: &Path) -> Result<HeightField> {
    let bytes = read_bytes(path)?;
    if extension(path) == "png" {
        return crate::sdf::decode_heightmap(&bytes, Vec3::splat(1.0));
    }
    if let ([rows, columns, samples @ ..], []) = bytes.as_chunks::<4>() {
        let [rows, columns] = [rows, columns].map(|&count| u32::from_le_bytes(count) as usize);
        if rows.checked_mul(columns) == Some(samples.len()) {
            let heights = samples.iter().map(|&sample| f64::from(f32::from_le_bytes(sample))).collect();
            return Ok(HeightField::new(columns, rows, [1.0; 2], heights));
        }
    }
    Err(Diagnostic::new("its length is not that of its rows and columns").cure("give a PNG image"))
}

fn listed_heights(given: &Attributes) -> Result<HeightField> {
    let rows = given.require("nrow")?.whole()? as usize;
    let columns = given.require("ncol")?.whole()? as usize;
    if rows.min(columns) < 2 || rows.saturating_mul(columns) > MAX_SAMPLES {
        return Err(given.node.error(format!("the grid is {columns} by {rows}")).cure("give 2 to 4097 samples a side"));
    }
    // Flat ground needs only its corners.
    given.get("elevation").parse_or(HeightField::new(2, 2, [1.0; 2], vec![0.0; 4]), |field| {
        let listed = finite_numbers(field)?;
        if listed.len() != rows * columns {
            return Err(field.error(format!("there are {} heights", listed.len())).cure("give nrow × ncol of them"));
        }
        // The text reads as a map does, with the greatest y first.
        Ok(HeightField::new(columns, rows, [1.0; 2], listed.chunks(columns).rev().flatten().copied().collect()))
    })
}
