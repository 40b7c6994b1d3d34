//! What a game engine that wraps a world needs of it.

use taut::{
    BodyDef, BodyId, ColliderDef, ColliderId, Combine, Material, Pose, Quat, QueryFilter, Ray, Settings, Shape, Vec3,
    World,
};

use crate::support::*;

#[test]
fn a_steady_load_acts_as_gravity_does_and_lets_a_body_sleep() {
    let mut world = world(Settings::default().with_gravity([0.0; 3]));
    floor(&mut world);
    let body = add(&mut world, BodyDef::dynamic().at([0.0, 0.0, 1.5]), ColliderDef::cuboid([1.0; 3]).mass(2.0));
    for step in 1..=180 {
        world.apply_steady_load(body, [0.0, 0.0, -20.0], Vec3::ZERO).unwrap();
        world.step(DT).unwrap();
        if step == 12 {
            assert_near(velocity(&world, body).z, -2.0, 1e-4);
        }
    }
    assert!(world.body(body).unwrap().is_asleep());
    assert_near(position(&world, body).z, 0.5, 1e-3);
}

#[test]
fn only_dynamic_bodies_that_are_awake_are_listed() {
    let mut world = World::new();
    floor(&mut world);
    cube(&mut world, [0.0, 0.0, 0.5]);
    world.add_body(BodyDef::kinematic().linear_velocity([1.0, 0.0, 0.0])).unwrap();
    let falling = cube(&mut world, [0.0, 0.0, 500.0]);
    run(&mut world, 2.0);
    assert_eq!(world.awake_bodies().map(|body| body.id()).collect::<Vec<_>>(), [falling]);
}

#[test]
fn a_box_finds_the_colliders_in_it_and_not_those_far_off() {
    let mut world = World::new();
    let [inside, hidden, _] = [0.0, 1.0, 50.0].map(|x| cube(&mut world, [x, 0.0, 0.0]));
    let mut found = Vec::new();
    let unseen = [hidden];
    let visit = |collider| found.push(world.collider(collider).unwrap().body());
    world.colliders_near_box([2.0; 3], [-2.0; 3], QueryFilter::SOLID.without(&unseen), visit).unwrap();
    assert_eq!(found, [inside]);
    assert!(world.colliders_near_box([f64::NAN; 3], [0.0; 3], QueryFilter::SOLID, drop).is_err());
}

#[test]
fn every_query_passes_through_the_pieces_that_a_test_refuses() {
    let mut world = World::new();
    let sheets = [1.0, 0.0].into_iter().flat_map(|z| [[-5.0, -5.0, z], [5.0, -5.0, z], [0.0, 5.0, z]]);
    world.add_collider(BodyId::WORLD, Shape::mesh(sheets, [[0, 1, 2], [3, 4, 5]]).unwrap()).unwrap();
    let is_lower = |_: ColliderId, piece: u32| piece == 1;
    let filter = QueryFilter::SOLID.with_piece_test(&is_lower);
    let above = [0.0, 0.0, 3.0];
    let down = Ray::new(above, [0.0, 0.0, -1.0], 10.0).unwrap();
    let ball = Shape::sphere(0.5).unwrap();
    let hits = [
        world.cast_ray(down, filter),
        world.cast_shape(&ball, Quat::IDENTITY, down, filter).unwrap(),
        world.closest_point(above, 10.0, filter).unwrap(),
        world.near_shape(&ball, Pose::new(above, Quat::IDENTITY.to_f64()), 10.0, filter).unwrap().first().copied(),
    ];
    assert_eq!(hits.map(|hit| hit.map(|hit| hit.piece)), [Some(1); 4]);
}

#[test]
fn summed_restitutions_stay_between_zero_and_one_and_are_stored() {
    let rebound = |materials: [Material; 2]| {
        let mut world = world(Settings::default().with_gravity([0.0; 3]));
        add(&mut world, BodyDef::fixed(), slab().material(materials[0]));
        let falling = BodyDef::dynamic().at([0.0, 0.0, 1.0]).linear_velocity([0.0, 0.0, -5.0]);
        let ball = add(&mut world, falling, ColliderDef::sphere(0.5).material(materials[1]));
        let mut world = without_cache(&world);
        run(&mut world, 0.5);
        velocity(&world, ball).z
    };
    let summed = |share| Material::default().with_restitution(share).with_restitution_combine(Combine::Sum);
    for (own, restitution) in [(0.3, 0.8), (0.9, 1.0), (-0.2, 0.3)] {
        assert_near(rebound([0.5, own].map(summed)), 5.0 * restitution, 0.05);
    }
    assert_eq!(rebound([0.5, -0.9].map(summed)), rebound([Material::default(); 2]));
}
