//! Draws a collider as contour lines.

use godot::classes::ArrayMesh;
use godot::classes::mesh::{ArrayType, PrimitiveType};
use godot::obj::IndexEnum;
use godot::prelude::*;

use crate::engine::{HiddenChild, call, instantiate};
use crate::space;

/// Where a solid is cut along each axis, as shares of its extent. The outermost cuts draw a box's edges.
const SHAPE_CUTS: &[f32] = &[0.0001, 0.5001, 0.9999];
const MESH_CUTS: &[f32] = &[0.0001, 0.1251, 0.2501, 0.3751, 0.5001, 0.6251, 0.7501, 0.8751, 0.9999];
const COLOR: Color = Color::from_rgba(0.2, 0.85, 1.0, 0.55);

pub struct Outline(HiddenChild);

impl Outline {
    pub fn new(node: &Gd<Node3D>) -> Self {
        const UNSHADED: i32 = 0;
        const ALPHA: i32 = 1;
        let child = HiddenChild::new(node, "MeshInstance3D");
        let material = instantiate("StandardMaterial3D");
        call!(material, "set_shading_mode", UNSHADED);
        call!(material, "set_transparency", ALPHA);
        call!(material, "set_albedo", COLOR);
        // A collider usually lies just under the skin.
        call!(material, "set", "no_depth_test", true);
        child.set("material_override", material);
        child.set("cast_shadow", 0);
        Self(child)
    }

    pub fn place(&self, transform: Transform3D) {
        self.0.set("transform", transform);
    }

    pub fn trace(&self, vertices: &[Vector3], triangles: &[[u32; 3]], is_shape: bool) {
        let bounds = space::bounds(vertices.iter().copied());
        let mut ends = Vec::new();
        for axis in [Vector3Axis::X, Vector3Axis::Y, Vector3Axis::Z] {
            let heights: Vec<f32> = vertices.iter().map(|vertex| vertex[axis]).collect();
            for share in if is_shape { SHAPE_CUTS } else { MESH_CUTS } {
                let level = bounds.position[axis] + share * bounds.size[axis];
                // A plane crosses two of a triangle's edges or none, so the crossings come in pairs.
                for &[a, b, c] in triangles {
                    for (from, to) in [(a as usize, b as usize), (b as usize, c as usize), (c as usize, a as usize)] {
                        let start = heights[from] - level;
                        let end = heights[to] - level;
                        if (start < 0.0) != (end < 0.0) {
                            ends.push(vertices[from].lerp(vertices[to], start / (start - end)));
                        }
                    }
                }
            }
        }
        let mut mesh = ArrayMesh::new_gd();
        let mut arrays = VarArray::new();
        if !ends.is_empty() {
            arrays.resize(ArrayType::MAX.ord() as usize, &Variant::nil());
            arrays.set(ArrayType::VERTEX.to_index(), &PackedVector3Array::from(ends).to_variant());
            mesh.add_surface_from_arrays(PrimitiveType::LINES, &arrays);
        }
        self.0.set("mesh", mesh);
    }
}
