//! Colliders from Bevy's meshes.

use std::collections::HashMap;

use bevy_asset::Assets;
use bevy_ecs::entity::EntityIndexSet;
use bevy_ecs::prelude::*;
use bevy_mesh::{Mesh, Mesh3d, PrimitiveTopology};
use taut::{Error, Shape};

use crate::Collider;

/// Gives a [`Collider`] to each `Mesh3d` on this entity or under it, such as those of a glTF scene, once its mesh has loaded.
///
/// The collider follows changes of the mesh. An entity that has a collider of your own keeps that.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MeshCollider {
    /// The mesh's own triangles.
    Trimesh,
    /// The convex hull of its vertices, which is faster.
    ConvexHull,
}

/// Marks a collider that may be replaced.
#[derive(Component)]
pub(crate) struct MadeFromMesh;

impl Collider {
    /// A mesh's own triangles.
    pub fn trimesh_from_mesh(mesh: &Mesh) -> Self {
        Self::of(positions(mesh).and_then(|positions| Shape::mesh(positions, triangles(mesh, positions.len())?)))
    }

    /// The convex hull of a mesh's vertices.
    pub fn convex_hull_from_mesh(mesh: &Mesh) -> Self {
        Self::of(positions(mesh).and_then(Shape::hull))
    }
}

fn positions(mesh: &Mesh) -> Result<&[[f32; 3]], Error> {
    let refuse = |state, cure| Error::invalid("the mesh's position attribute", state, cure);
    match mesh.try_attribute_option(Mesh::ATTRIBUTE_POSITION) {
        Ok(values) => {
            values.and_then(|values| values.as_float3()).ok_or_else(|| refuse("missing", "give it as Float32x3"))
        }
        Err(_) => Err(refuse("only on the GPU", "add RenderAssetUsages::MAIN_WORLD to the mesh")),
    }
}

fn triangles(mesh: &Mesh, vertex_count: usize) -> Result<Vec<[u32; 3]>, Error> {
    let indices: Vec<u32> = match mesh.try_indices() {
        Ok(indices) => indices.iter().map(|index| index as u32).collect(),
        Err(_) => (0..vertex_count as u32).collect(),
    };
    match mesh.primitive_topology() {
        PrimitiveTopology::TriangleList => Ok(indices.as_chunks().0.to_vec()),
        PrimitiveTopology::TriangleStrip => {
            // Every other triangle of a strip runs the other way.
            let wound = |(index, &[a, b, c]): (usize, &[u32; 3])| if index % 2 == 0 { [a, b, c] } else { [b, a, c] };
            Ok(indices.array_windows().enumerate().map(wound).collect())
        }
        other => {
            Err(Error::invalid("the mesh's topology", format_args!("{other:?}"), "give triangles, or take a hull"))
        }
    }
}

pub(crate) fn make_colliders(
    mut commands: Commands,
    mut waiting: Local<EntityIndexSet>,
    assets: Option<Res<Assets<Mesh>>>,
    changed: Query<Entity, Or<(Changed<MeshCollider>, Changed<Mesh3d>, Changed<ChildOf>)>>,
    meshes: Query<&Mesh3d, Or<(Without<Collider>, With<MadeFromMesh>)>>,
    requests: Query<&MeshCollider>,
    (parents, children): (Query<&ChildOf>, Query<&Children>),
) {
    if requests.is_empty() {
        return waiting.clear();
    }
    let request_for = |entity| {
        let mut lineage = std::iter::once(entity).chain(parents.iter_ancestors(entity));
        lineage.find_map(|entity| requests.get(entity).ok().copied())
    };
    for entity in changed.iter().filter(|&entity| request_for(entity).is_some()) {
        waiting.insert(entity);
        waiting.extend(children.iter_descendants(entity));
    }
    // Instances of one mesh share its shape.
    let mut made = HashMap::new();
    waiting.retain(|&entity| {
        let (Ok(handle), Some(request)) = (meshes.get(entity), request_for(entity)) else { return false };
        let Some(mesh) = assets.as_ref().and_then(|assets| assets.get(handle)) else { return true };
        let collider = made.entry((handle.id(), request)).or_insert_with(|| match request {
            MeshCollider::Trimesh => Collider::trimesh_from_mesh(mesh),
            MeshCollider::ConvexHull => Collider::convex_hull_from_mesh(mesh),
        });
        commands.entity(entity).try_insert((collider.clone(), MadeFromMesh));
        false
    });
}
