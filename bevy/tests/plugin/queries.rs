//! The system parameter for queries.

use bevy::ecs::system::SystemState;

use crate::support::*;

fn ask<T>(game: &mut Game, question: impl FnOnce(SpatialQuery) -> T) -> T {
    game.run(1);
    question(SystemState::<SpatialQuery>::new(game).get(game).unwrap())
}

#[test]
fn a_ray_sees_what_its_filter_lets_it() {
    let mut game = Game::new();
    let sensor = game.add((Collider::sphere(0.5), at([1.0, 0.0, 0.0]), Sensor));
    let body = game.add(RigidBody::Static);
    let near = game.add((Collider::sphere(0.5), at([3.0, 0.0, 0.0]), CollisionLayers::new(1, 1), ChildOf(body)));
    let far = game.add((Collider::sphere(0.5), at([6.0, 0.0, 0.0]), CollisionLayers::new(2, 2)));
    ask(&mut game, |query| {
        let first = |filter| query.cast_ray(Vec3::ZERO, Dir3::X, f32::INFINITY, &filter).unwrap().unwrap();
        let all = SpatialQueryFilter::default;
        let hit = first(all());
        assert_eq!((hit.entity, hit.body, hit.distance, hit.normal), (near, body, 2.5, -Vec3::X));
        assert_eq!(first(all().with_sensors()).entity, sensor);
        assert_eq!(first(all().with_mask(2)).entity, far);
        assert_eq!(first(all().with_excluded_entities([body])).entity, far);
        assert_eq!(first(all().with_excluded_entities([near])).entity, far);
        let hits = query.ray_hits(Vec3::ZERO, Dir3::X, 9.0, &all()).unwrap();
        assert!(hits.iter().map(|hit| hit.entity).eq([near, far]));
        assert!(query.cast_ray(Vec3::NAN, Dir3::X, 1.0, &all()).is_err());
    });
}

#[test]
fn shapes_and_points_measure_their_way_to_the_ground() {
    let mut game = Game::new();
    let ground = game.add(Collider::plane());
    ask(&mut game, |query| {
        let all = SpatialQueryFilter::default();
        let capsule = Collider::capsule(0.5, 2.0);
        let high = |y| Isometry3d::from_xyz(0.0, y, 0.0);
        assert_close(
            query.cast_shape(&capsule, high(5.0), Dir3::NEG_Y, 9.0, &all).unwrap().unwrap().distance,
            3.5,
            1e-3,
        );
        assert_eq!(query.shape_intersections(&capsule, high(1.4), &all).unwrap()[0].entity, ground);
        assert_eq!(query.shape_intersections(&capsule, high(1.6), &all), Ok(Vec::new()));
        assert_near(query.project_point(Vec3::ONE, 9.0, &all).unwrap().unwrap().point, [1.0, 0.0, 1.0], 1e-5);
        assert!(query.shape_intersections(&Collider::sphere(-1.0), high(0.0), &all).is_err());
    });
}

#[test]
fn a_height_fields_rows_run_along_x_from_the_least_z() {
    let mut game = Game::new();
    game.add(Collider::height_field(3, Vec2::new(4.0, 2.0), &[0.0, 1.0, 2.0, 10.0, 11.0, 12.0]));
    ask(&mut game, |query| {
        let hit = query.cast_ray(Vec3::new(1.0, 50.0, -0.5), Dir3::NEG_Y, 99.0, &default()).unwrap().unwrap();
        assert_close(hit.point.y, 1.5 + 2.5, 1e-3);
    });
}
