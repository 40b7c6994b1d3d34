//! Colliders from Bevy's meshes.

use bevy_asset::{Assets, RenderAssetUsages};
use bevy_mesh::{Mesh, Mesh3d, PrimitiveTopology};

use crate::support::*;

fn mesh_of(topology: PrimitiveTopology, positions: Vec<[f32; 3]>) -> Mesh {
    Mesh::new(topology, RenderAssetUsages::default()).with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, positions)
}

#[test]
fn a_box_mesh_weighs_and_rests_as_a_box_on_a_strip_with_no_indices() {
    let mut game = Game::new();
    let corners = vec![[-9.0, 0.0, -9.0], [-9.0, 0.0, 9.0], [9.0, 0.0, -9.0], [9.0, 0.0, 9.0]];
    game.add(Collider::trimesh_from_mesh(&mesh_of(PrimitiveTopology::TriangleStrip, corners)));
    let mesh = Mesh::from(Cuboid::new(2.0, 1.0, 1.0));
    let trimesh = game.add((RigidBody::Dynamic, Collider::trimesh_from_mesh(&mesh), at([-4.0, 1.0, -4.0])));
    let hull = game.add((RigidBody::Dynamic, Collider::convex_hull_from_mesh(&mesh), at([4.0, 1.0, 4.0])));
    game.run(60);
    for body in [trimesh, hull] {
        assert_close(game.body(body).mass().total(), 2000.0, 0.1);
        assert_close(game.position(body).y, 0.5, 0.01);
    }
}

#[test]
fn a_scenes_meshes_get_colliders_as_they_load_and_change() {
    let mut game = Game::weightless();
    game.init_resource::<Assets<Mesh>>();
    let body = game.add((RigidBody::Dynamic, MeshCollider::ConvexHull));
    game.run(2);
    let handle = game.resource::<Assets<Mesh>>().reserve_handle();
    let node = game.add((Transform::IDENTITY, ChildOf(body)));
    let part = game.add((Mesh3d(handle.clone()), ChildOf(node)));
    game.add((Mesh3d(handle.clone()), Collider::cuboid(1.0, 1.0, 0.5), ChildOf(node)));
    let outside = game.add(Mesh3d(handle.clone()));
    let mass = |game: &mut Game| {
        game.run(2);
        game.body(body).mass().total().round()
    };
    assert_eq!(mass(&mut game), 500.0);
    game.resource_mut::<Assets<Mesh>>().insert(&handle, Cuboid::from_length(1.0).into()).unwrap();
    assert_eq!(mass(&mut game), 1500.0);
    let larger = game.resource_mut::<Assets<Mesh>>().add(Cuboid::from_length(2.0));
    game.entity_mut(part).insert(Mesh3d(larger));
    assert_eq!(mass(&mut game), 8500.0);
    assert!(!game.entity(outside).contains::<Collider>());
}

#[test]
fn a_mesh_that_cannot_collide_says_why() {
    let mut game = Game::new();
    let lines = game.add(Collider::trimesh_from_mesh(&mesh_of(PrimitiveTopology::LineList, vec![[0.0; 3]; 2])));
    game.assert_refuses(lines, "topology is LineList");
    let empty = Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default());
    let empty = game.add(Collider::convex_hull_from_mesh(&empty));
    game.assert_refuses(empty, "missing");
}
