//! Reads poses and shapes.

use std::sync::Arc;

use taut_scene::{Geometry, HeightField, Mesh, Part, Pose, Quat, Vec3, convex_hull};

use super::Reader;
use super::value::{Keys, Table, Value};
use crate::{Result, read_mesh, suggest};

pub(super) const POSE_KEYS: Keys = &["position", "orientation", "rpy", "z_axis"];

pub(super) const SHAPE_KEYS: Keys = &[
    "sphere",
    "box",
    "capsule",
    "cylinder",
    "cone",
    "ellipsoid",
    "plane",
    "triangle",
    "hull",
    "mesh",
    "height_field",
    "compound",
    "shape",
];

pub(super) fn pose(table: &Table) -> Result<Pose> {
    let rotation = match table.one_of(&["orientation", "rpy", "z_axis"])? {
        None => Quat::IDENTITY,
        Some(value) if value.key == "rpy" => value.vector().map(|rpy| Quat::from_rpy(rpy.x, rpy.y, rpy.z))?,
        Some(value) if value.key == "z_axis" => Quat::between(Vec3::Z, value.direction()?),
        Some(value) => value.quaternion()?,
    };
    Ok(Pose::new(table.read("position", Value::vector)?.unwrap_or_default(), rotation))
}

impl<'a> Reader<'a> {
    /// The shape that a table gives under one of [`SHAPE_KEYS`], if any.
    pub(super) fn shape(&mut self, table: &Table<'a>) -> Result<Option<Geometry>> {
        table.one_of(SHAPE_KEYS)?.map(|value| self.geometry(value)).transpose()
    }

    pub(super) fn needed_shape(&mut self, table: &Table<'a>) -> Result<Geometry> {
        self.shape(table)?.ok_or_else(|| table.whole.error("there is no shape", "add one, such as `box = [1, 1, 1]`"))
    }

    fn geometry(&mut self, value: Value<'a>) -> Result<Geometry> {
        let round = |read_length: fn(Value<'a>) -> Result<f64>| -> Result<(f64, f64)> {
            let table = value.table(&[&["radius", "length"]])?;
            Ok((table.need("radius")?.positive()?, read_length(table.need("length")?)?))
        };
        match value.key {
            "sphere" if value.is_table() => {
                Ok(Geometry::Sphere { radius: value.table(&[&["radius"]])?.need("radius")?.positive()? })
            }
            "sphere" => Ok(Geometry::Sphere { radius: value.positive()? }),
            "box" => Ok(Geometry::cuboid(value.triple(Value::positive)?)),
            "capsule" => round(Value::at_least_zero).map(|(radius, length)| Geometry::Capsule { radius, length }),
            "cylinder" => round(Value::positive).map(|(radius, length)| Geometry::Cylinder { radius, length }),
            "cone" => round(Value::positive).map(|(radius, length)| Geometry::Cone { radius, length }),
            "ellipsoid" => Ok(Geometry::Ellipsoid { radii: value.array(Value::positive)?.into() }),
            "plane" if value.flag()? => Ok(Geometry::Plane),
            "plane" => Err(value.error("this gives no shape", "write `plane = true`, or remove the key")),
            "triangle" => Ok(Geometry::Triangle(value.array(Value::vector)?)),
            "hull" => self.hull(value),
            "mesh" => Ok(Geometry::Mesh(self.mesh(value)?)),
            "height_field" => height_field(value),
            "compound" => self.compound(value),
            _ => {
                let name = value.text()?;
                let unknown = || {
                    value.error("[shapes] has no such shape above this use", suggest(name, self.shapes.keys().copied()))
                };
                self.shapes.get(name).cloned().ok_or_else(unknown)
            }
        }
    }

    fn hull(&mut self, value: Value<'a>) -> Result<Geometry> {
        let points = if value.is_list() { value.list(Value::vector)? } else { self.mesh(value)?.vertices.clone() };
        if points.len() < 3 {
            return Err(value.error("these points enclose nothing", "give at least four that are not in one plane"));
        }
        // A mesh file's inner vertices would only slow every later use.
        let outer = if value.is_list() { Vec::new() } else { convex_hull(&points).vertices };
        Ok(Geometry::Hull(if outer.is_empty() { points } else { outer }.into()))
    }

    pub(super) fn mesh(&mut self, value: Value<'a>) -> Result<Arc<Mesh>> {
        if !value.is_table() {
            return self.mesh_file(value);
        }
        let table = value.table(&[&["file", "scale", "vertices", "triangles"]])?;
        let mut mesh = match table.get("file") {
            Some(file) => table.forbid(&["vertices", "triangles"], "the file gives these").and(self.mesh_file(file))?,
            None => Arc::new(listed_mesh(&table)?),
        };
        let factor = |value: Value| match value.number()? {
            0.0 => Err(value.error("this flattens the mesh", "give a factor other than zero")),
            factor => Ok(factor),
        };
        if let Some(scale) = table.read("scale", |scale| scale.triple(factor))? {
            let mesh = Arc::make_mut(&mut mesh);
            mesh.vertices.iter_mut().for_each(|vertex| *vertex = vertex.zip(scale.into(), |c, factor| c * factor));
            if scale.iter().product::<f64>() < 0.0 {
                mesh.triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
            }
        }
        Ok(mesh)
    }

    fn mesh_file(&mut self, value: Value<'a>) -> Result<Arc<Mesh>> {
        let path = self.existing_file(value)?;
        if let Some(mesh) = self.meshes.get(&path) {
            return Ok(mesh.clone());
        }
        let mesh = Arc::new(read_mesh(&path)?);
        self.meshes.insert(path, mesh.clone());
        Ok(mesh)
    }

    /// A compound within a compound is flattened, so nesting costs nothing later.
    fn compound(&mut self, value: Value<'a>) -> Result<Geometry> {
        let mut parts = Vec::new();
        for item in value.items()? {
            let table = item.table(&[POSE_KEYS, SHAPE_KEYS])?;
            let pose = pose(&table)?;
            match self.needed_shape(&table)? {
                Geometry::Compound(inner) => {
                    self.spend(inner.len(), item)?;
                    parts.extend(inner.iter().map(|part| Part::new(pose * part.pose, part.geometry.clone())));
                }
                geometry => parts.push(Part::new(pose, geometry)),
            }
        }
        if parts.is_empty() {
            return Err(value.error("the compound is empty", "give at least one part"));
        }
        Ok(Geometry::Compound(parts.into()))
    }
}

fn listed_mesh(table: &Table) -> Result<Mesh> {
    let vertices = table.need("vertices")?.list(Value::vector)?;
    let listed = table.need("triangles")?;
    let last = u32::try_from(vertices.len().saturating_sub(1)).unwrap_or(u32::MAX);
    let triangles = listed.list(|triangle| triangle.array(|corner| corner.whole(0, last)))?;
    if vertices.is_empty() || triangles.is_empty() {
        return Err(listed.error("the mesh is empty", "give at least three vertices and one triangle"));
    }
    Ok(Mesh::new(vertices, triangles))
}

fn height_field(value: Value) -> Result<Geometry> {
    let table = value.table(&[&["size", "heights"]])?;
    let listed = table.need("heights")?;
    let mut field = HeightField::new(0, 0, table.need("size")?.array(Value::positive)?, Vec::new());
    for row in listed.items()? {
        let heights = row.list(Value::number)?;
        if field.rows > 0 && heights.len() != field.columns {
            let cure = format!("give {}, as in the first row", field.columns);
            return Err(row.error(format!("this row has {} heights", heights.len()), cure));
        }
        field.rows += 1;
        field.columns = heights.len();
        field.heights.extend(heights);
    }
    if field.rows < 2 || field.columns < 2 {
        return Err(listed.error("the grid is too small", "give at least two rows of two heights"));
    }
    Ok(Geometry::HeightField(Arc::new(field)))
}
