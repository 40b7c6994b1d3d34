//! Reads Godot's meshes.

use godot::builtin::math::ApproxEq;
use godot::classes::mesh::{ArrayType, PrimitiveType};
use godot::classes::{ArrayMesh, Mesh as GodotMesh};
use godot::obj::IndexEnum;
use godot::prelude::*;
use taut::Shape;
use taut_hair::Mesh;

use crate::Result;
use crate::space::widened;

/// Four bones, by their numbers in the mesh, each with its weight.
type Weights = [(u32, f32); 4];

/// The triangles of every surface, and each vertex's weights, which are zero where it has none.
pub fn triangles(source: &Gd<GodotMesh>) -> Result<(Mesh, Vec<Weights>)> {
    let mut mesh = Mesh::default();
    let mut weights = Vec::new();
    let listed = source.clone().try_cast::<ArrayMesh>().ok();
    for surface in 0..source.get_surface_count() {
        if listed.as_ref().is_some_and(|mesh| mesh.surface_get_primitive_type(surface) != PrimitiveType::TRIANGLES) {
            continue;
        }
        let arrays = source.surface_get_arrays(surface);
        let array = |kind: ArrayType| arrays.get(kind.to_index()).unwrap_or_default();
        let vertices: PackedVector3Array = array(ArrayType::VERTEX).try_to().unwrap_or_default();
        let mut indices = array(ArrayType::INDEX).try_to::<PackedInt32Array>().unwrap_or_default().to_vec();
        if indices.is_empty() {
            indices.extend(0..vertices.len() as i32);
        }
        if let Some(index) = indices.iter().find(|&&index| index as usize >= vertices.len()) {
            return Err(format!("surface {surface} of the mesh has no vertex {index}; repair the mesh").into());
        }
        // Godot's triangles are clockwise as seen from outside, and taut's anticlockwise.
        let first = mesh.vertices.len() as u32;
        mesh.triangles.extend(indices.as_chunks().0.iter().map(|&[a, b, c]| [a, c, b].map(|i| first + i as u32)));
        mesh.vertices.extend(vertices.as_slice().iter().map(|&vertex| taut_scene::Vec3::from(widened(vertex))));

        let bones: PackedInt32Array = array(ArrayType::BONES).try_to().unwrap_or_default();
        let shares: PackedFloat32Array = array(ArrayType::WEIGHTS).try_to().unwrap_or_default();
        let each = (bones.len() / vertices.len().max(1)).max(1);
        weights.extend(bones.as_slice().chunks(each).zip(shares.as_slice().chunks(each)).map(heaviest));
        weights.resize(mesh.vertices.len(), Weights::default());
    }
    if mesh.triangles.is_empty() {
        return Err("the mesh has no triangles; give one that has".into());
    }
    Ok((mesh, weights))
}

/// A vertex may have eight bones.
fn heaviest((bones, shares): (&[i32], &[f32])) -> Weights {
    let mut all: Vec<_> = bones.iter().zip(shares).map(|(&bone, &share)| (bone as u32, share)).collect();
    all.sort_by(|a, b| b.1.total_cmp(&a.1));
    std::array::from_fn(|slot| all.get(slot).copied().unwrap_or_default())
}

/// The shape that a primitive mesh stands for, scaled, with the mesh's y as its z. `None` if it stands for none.
pub fn exact_shape(mesh: &Gd<GodotMesh>, scale: f32) -> Option<Shape> {
    let size = |name: &str| mesh.get(name).try_to::<f32>().unwrap_or_default() * scale;
    let shape = match mesh.get_class().to_string().as_str() {
        "SphereMesh"
            if !mesh.get("is_hemisphere").booleanize() && size("height").approx_eq(&(2.0 * size("radius"))) =>
        {
            Shape::sphere(size("radius"))
        }
        "CapsuleMesh" => Shape::capsule(size("radius"), (size("height") - 2.0 * size("radius")).max(0.0)),
        "CylinderMesh" if size("top_radius") == size("bottom_radius") => {
            Shape::cylinder(size("top_radius"), size("height"))
        }
        "BoxMesh" => {
            let Vector3 { x, y, z } = mesh.get("size").try_to::<Vector3>().ok()? * scale;
            Shape::cuboid([x, z, y])
        }
        _ => return None,
    };
    shape.ok()
}
