//! Rays, swept shapes, overlaps and nearest points.

use taut::{
    BodyDef, BodyId, BodyKind, ColliderDef, Filter, Hit, Pose, Quat, QueryFilter, Ray, Real, Shape, Vec3, World,
};

use crate::support::*;

const SOLID: QueryFilter = QueryFilter::SOLID;
const FAR: Vec3<f64> = Vec3::new(1e6, -1e6, 1e6);

fn down_from(origin: impl Into<Vec3<f64>>) -> Ray {
    Ray::new(origin, -Vec3::Z, Real::INFINITY).unwrap()
}

fn lone(shape: &Shape, at: Vec3<f64>, rotation: Quat) -> World {
    let mut world = world(awake());
    add(&mut world, BodyDef::fixed().at(at).rotation(rotation), shape.clone().into());
    world
}

fn upright(at: impl Into<Vec3<f64>>) -> Pose<f64> {
    Pose::new(at, Quat::IDENTITY.to_f64())
}

#[test]
fn a_ray_meets_every_shape_where_its_formula_says_even_1000_km_out() {
    let x: f64 = 0.3;
    let y: f64 = 0.1;
    let r = x.hypot(y);
    let ball = (1.0 - r * r).sqrt();
    let oval = (1.0 - x * x - y * y / 4.0).sqrt();
    let lifted = Pose::new([0.0, 0.0, 2.0], Quat::IDENTITY);
    let parts = [(Pose::IDENTITY, Shape::cuboid([1.0; 3]).unwrap()), (lifted, Shape::sphere(1.0).unwrap())];
    let ramp: [[Real; 3]; 3] = [[-2.0, -2.0, -1.0], [2.0, -2.0, 1.0], [0.0, 2.0, 0.0]];
    let cases = [
        (Shape::sphere(1.0), ball, [x, y, ball]),
        (Shape::capsule(1.0, 2.0), 1.0 + ball, [x, y, ball]),
        (Shape::cuboid([1.0, 2.0, 3.0]), 1.5, [0.0, 0.0, 1.0]),
        (Shape::cylinder(0.5, 3.0), 1.5, [0.0, 0.0, 1.0]),
        (Shape::cone(1.0, 2.0), 1.0 - 2.0 * r, [2.0 * x / r, 2.0 * y / r, 1.0]),
        (Shape::ellipsoid([1.0, 2.0, 3.0]), 3.0 * oval, [x, y / 4.0, oval / 3.0]),
        (Ok(Shape::plane()), 0.0, [0.0, 0.0, 1.0]),
        (Shape::hull([Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z]), 1.0 - x - y, [1.0, 1.0, 1.0]),
        (Shape::triangle(ramp[0], ramp[2], ramp[1]), 0.5 * x, [-0.5, 0.0, 1.0]),
        (Shape::mesh(ramp, [[0, 1, 2]]), 0.5 * x, [-0.5, 0.0, 1.0]),
        (Shape::height_field(2, [4.0, 4.0], [-1.0, 1.0, -1.0, 1.0]), 0.5 * x, [-0.5, 0.0, 1.0]),
        (Shape::compound(parts), 2.0 + ball, [x, y, ball]),
    ];
    for (shape, height, normal) in cases {
        let shape = shape.unwrap();
        let normal = Vec3::from(normal).normalized();
        for (at, turn) in [(Vec3::default(), Quat::IDENTITY), (FAR, Quat::from_axis_angle([1.0, 2.0, 0.5], 2.0))] {
            let world = lone(&shape, at, turn);
            let frame = Pose::new(at, turn.to_f64());
            let ray =
                Ray::between(frame.transform(Vec3::new(x, y, 9.0)), frame.transform(Vec3::new(x, y, -9.0))).unwrap();
            let hit = world.cast_ray(ray, SOLID).unwrap_or_else(|| panic!("missed {shape:?}"));
            assert_near(hit.distance, 9.0 - height, 1e-5);
            assert_near((frame.untransform(hit.point) - Vec3::new(x, y, height)).length(), 0.0, 1e-5);
            assert_near((turn.unrotate(hit.normal).to_f64() - normal).length(), 0.0, 1e-5);
            let short = Ray::new(ray.origin(), ray.direction(), hit.distance - 1e-3).unwrap();
            assert!(world.cast_ray(short, SOLID).is_none() && !world.ray_hits_any(short, SOLID));
        }
    }
}

/// Rays are closed forms and nearest points come from GJK, so each checks the other.
#[test]
fn random_rays_stop_at_the_first_point_of_the_surface() {
    let mut random = Random(1);
    let hull = Shape::hull((0..20).map(|_| random.vector(-1.0, 1.0)).collect::<Vec<_>>());
    let solids =
        [Shape::capsule(0.4, 1.0), Shape::cuboid([1.0, 2.0, 0.5]), Shape::cylinder(0.7, 1.0), Shape::cone(0.8, 1.5)];
    for shape in solids.into_iter().chain([Shape::ellipsoid([0.3, 1.0, 0.6]), Shape::sphere(0.8), hull]) {
        let world = lone(&shape.unwrap(), Vec3::default(), Quat::IDENTITY);
        let mut hits = 0;
        let gap = |point| world.closest_point(point, Real::INFINITY, SOLID).unwrap().unwrap().distance as f64;
        for round in 0..400 {
            let origin = random.vector(-1.2, 1.2);
            let mut direction = random.vector(-1.0, 1.0);
            (0..3).filter(|axis| (round % 7) >> axis & 1 == 1).for_each(|axis| direction[axis] = 0.0);
            let ray = Ray::new(origin.to_f64(), direction, 3.0).unwrap();
            let hit = world.cast_ray(ray, SOLID);
            let clear = hit.map_or(3.0, |hit| hit.distance);
            if clear == 0.0 {
                assert!(gap(ray.origin()) < 1e-4);
                continue;
            }
            assert!((0..20).all(|k| gap(ray.at(clear * k as Real / 20.0)) > -1e-4), "{ray:?}");
            if let Some(Hit { point, normal, .. }) = hit {
                assert_near(gap(point + normal.to_f64() * 0.1), 0.1, 1e-3);
                hits += 1;
            }
        }
        assert!(hits > 15, "{hits}");
    }
}

#[test]
fn no_ray_slips_between_the_triangles_of_a_mesh() {
    let mut random = Random(2);
    let heights: Vec<Real> = (0..81).map(|_| random.between(-0.05, 0.05) as Real).collect();
    let world = lone(&Shape::height_field(9, [8.0, 8.0], heights.clone()).unwrap(), Vec3::default(), Quat::IDENTITY);
    for (row, column) in (1..7).flat_map(|row| (1..7).map(move |column| (row, column))) {
        let vertex = |r: usize, c: usize| Vec3::new(c as f64 - 4.0, r as f64 - 4.0, heights[9 * r + c] as f64);
        for other in
            [vertex(row, column), vertex(row + 1, column), vertex(row, column + 1), vertex(row + 1, column + 1)]
        {
            let target = (vertex(row, column) + other) * 0.5;
            let slant = random.vector(-1.0, 1.0).to_f64() + Vec3::new(0.0, 0.0, 3.0);
            for offset in [slant, Vec3::new(0.0, 0.0, -2.0), slant * 1e5] {
                let hit = world.cast_ray(Ray::between(target + offset, target - offset).unwrap(), SOLID).unwrap();
                assert_near((hit.point - target).length(), 0.0, 1e-5);
            }
        }
    }
}

#[test]
fn closest_any_all_and_batched_rays_agree_with_brute_force() {
    let mut world = world(awake().with_threads(3));
    let mut random = Random(3);
    let mut balls = Vec::new();
    for index in 0..600 {
        let centre = random.vector(-10.0, 10.0).to_f64();
        let kind = [BodyKind::Fixed, BodyKind::Dynamic][index % 2];
        balls.push((add(&mut world, BodyDef::new(kind).at(centre), ColliderDef::sphere(0.6)), centre));
    }
    let ray = |_| Ray::new(random.vector(-12.0, 12.0).to_f64(), random.vector(-1.0, 1.0), 15.0).unwrap();
    let rays: Vec<_> = (0..700).map(ray).collect();
    let mut batch = vec![None; 9999];
    world.cast_rays(&rays, SOLID, &mut batch);
    assert_eq!(batch.len(), rays.len());
    for (ray, batched) in rays.into_iter().zip(batch) {
        let passes = |&(_, centre): &(BodyId, Vec3<f64>)| {
            (ray.at((centre - ray.origin()).to_real().dot(ray.direction()).clamp(0.0, 15.0)) - centre).length() < 0.6
        };
        let all = world.cast_ray_all(ray, SOLID);
        let mut bodies: Vec<_> = all.iter().map(|hit| hit.body).collect();
        bodies.sort();
        assert_eq!(bodies, balls.iter().copied().filter(passes).map(|ball| ball.0).collect::<Vec<_>>());
        assert!(all.is_sorted_by_key(|hit| hit.distance));
        assert_eq!((world.cast_ray(ray, SOLID), batched), (all.first().copied(), all.first().copied()));
        assert_eq!(world.ray_hits_any(ray, SOLID), !all.is_empty());
    }
}

#[test]
fn filters_choose_by_layer_kind_body_sensor_and_test() {
    let mut world = world(awake());
    let ball = || ColliderDef::sphere(0.4);
    let sensor = add(&mut world, BodyDef::fixed().at([0.0, 0.0, 4.0]), ball().sensor());
    let ghost = add(&mut world, BodyDef::dynamic().at([0.0, 0.0, 3.0]), ball().filter(Filter::NONE));
    let red = add(&mut world, BodyDef::kinematic().at([0.0, 0.0, 2.0]), ball().filter(Filter::new(1, 1)));
    let blue = add(&mut world, BodyDef::fixed().at([0.0, 0.0, 1.0]), ball().filter(Filter::new(2, 4)).user_data(7));
    let marked = |id| world.collider(id).unwrap().user_data() == 7;
    let both = [ghost, red];
    for (filter, expected) in [
        (SOLID, ghost),
        (SOLID.with_sensors(), sensor),
        (SOLID.with_layers(2), blue),
        (SOLID.with_filter(Filter::new(4, 3)), blue),
        (SOLID.without(&both), blue),
        (SOLID.without_kind(BodyKind::Dynamic), red),
        (SOLID.without_kind(BodyKind::Dynamic).without_kind(BodyKind::Kinematic), blue),
        (SOLID.with_test(&marked), blue),
    ] {
        let ray = down_from([0.0, 0.0, 9.0]);
        let probe = Shape::sphere(0.1).unwrap();
        assert_eq!(world.cast_ray(ray, filter).unwrap().body, expected);
        assert_eq!(world.cast_shape(&probe, Quat::IDENTITY, ray, filter).unwrap().unwrap().body, expected);
        assert_eq!(world.closest_point(ray.origin(), 20.0, filter).unwrap().unwrap().body, expected);
        assert_eq!(world.near_shape(&probe, upright(ray.origin()), 20.0, filter).unwrap()[0].body, expected);
    }
}

#[test]
fn queries_see_each_edit_and_each_step_at_once() {
    let mut world = world(awake());
    let top = |world: &World, x: f64| {
        world.cast_ray(down_from([x, 0.0, 50.0]), SOLID).map(|hit| (hit.point.z * 1e3).round() / 1e3)
    };
    for kind in [BodyKind::Fixed, BodyKind::Kinematic, BodyKind::Dynamic] {
        let body = world.add_body(BodyDef::new(kind)).unwrap();
        let collider = world.add_collider(body, ColliderDef::cuboid([1.0; 3])).unwrap();
        assert_eq!(top(&world, 0.0), Some(0.5));
        world.set_pose(body, [9.0, 0.0, 1.0], Quat::IDENTITY).unwrap();
        assert_eq!((top(&world, 0.0), top(&world, 9.0)), (None, Some(1.5)));
        world.set_shape(collider, Shape::cuboid([6.0; 3]).unwrap()).unwrap();
        assert_eq!(top(&world, 11.5), Some(4.0));
        world.set_collider_pose(collider, [-9.0, 0.0, 0.0], Quat::IDENTITY).unwrap();
        assert_eq!((top(&world, 0.0), top(&world, 9.0)), (Some(4.0), None));
        world.remove_body(body).unwrap();
        assert_eq!(top(&world, 0.0), None);
    }
    let bullet = add(&mut world, BodyDef::dynamic().linear_velocity([300.0, 0.0, 0.0]), ColliderDef::sphere(0.05));
    for _ in 0..20 {
        run(&mut world, 1.0 / 60.0);
        assert!(top(&world, position(&world, bullet).x).is_some());
    }
}

#[test]
fn a_cast_shape_stops_where_it_touches_even_1000_km_out() {
    let ball = Shape::sphere(0.5).unwrap();
    let cube = Shape::cuboid([1.0; 3]).unwrap();
    let dumbbell =
        Shape::compound([-1.0, 1.0].map(|z| (Pose::new([0.0, 0.0, z], Quat::IDENTITY), ball.clone()))).unwrap();
    let on_edge = Quat::from_axis_angle(Vec3::X, 45.0_f64.to_radians() as Real);
    let field = Shape::height_field(5, [9.0; 2], [0.5; 25]).unwrap();
    for at in [Vec3::default(), FAR] {
        for (target, cast, turn, aside, height) in [
            (&ball, &ball, Quat::IDENTITY, 0.6, 0.8),
            (&cube, &ball, Quat::IDENTITY, 0.8, 0.9),
            (&cube, &cube, on_edge, 0.2, 0.5 + 0.5_f64.sqrt()),
            (&field, &cube, on_edge, 1.3, 0.5 + 0.5_f64.sqrt()),
            (&Shape::plane(), &dumbbell, Quat::IDENTITY, 1e6, 1.5),
        ] {
            for start in [10.0, 1e4] {
                let world = lone(target, at, Quat::IDENTITY);
                let path = down_from(at + Vec3::new(aside, 0.0, start));
                let hit = world.cast_shape(cast, turn, path, SOLID).unwrap().unwrap();
                assert_near(hit.distance, start - height, 1e-4 + 3e-7 * start);
                assert_near(world.closest_point(hit.point, 1.0, SOLID).unwrap().unwrap().distance, 0.0, 1e-4);
            }
        }
    }
    let world = lone(&cube, Vec3::default(), Quat::IDENTITY);
    assert_eq!(world.cast_shape(&ball, Quat::IDENTITY, down_from([1.01, 0.0, 5.0]), SOLID), Ok(None));
    let stuck = world.cast_shape(&ball, Quat::IDENTITY, down_from([0.9, 0.0, 0.0]), SOLID).unwrap().unwrap();
    assert!(stuck.distance == 0.0 && stuck.normal.x > 0.999);
}

#[test]
fn overlaps_and_nearest_points_give_gaps_and_depths_even_1000_km_out() {
    for at in [Vec3::default(), FAR] {
        let mut world = lone(&Shape::height_field(17, [16.0; 2], [-1.0; 289]).unwrap(), at, Quat::IDENTITY);
        let [near, deep] = [-1.4, 1.2].map(|x| cube(&mut world, (at + Vec3::new(x, 0.0, 0.0)).into()));
        cube(&mut world, (at + Vec3::new(0.0, 1.3, 1.3)).into());
        let hits = world.overlaps(&Shape::sphere(1.05).unwrap(), upright(at), SOLID).unwrap();
        assert_eq!((hits.len(), hits[0].body, hits[1].body), (3, deep, near));
        hits.iter().zip([-0.35, -0.15, -0.05]).for_each(|(hit, depth)| assert_near(hit.distance, depth, 1e-5));

        let nearest = |point: [f64; 3], within| world.closest_point(at + point.into(), within, SOLID).unwrap();
        let inside = nearest([1.6, 0.1, 0.0], 0.0).unwrap();
        let corner = nearest([11.0, 12.0, -1.0], 6.0).unwrap();
        assert_near(inside.distance, -0.1, 1e-5);
        assert_near((inside.point - at - Vec3::new(1.7, 0.1, 0.0)).length(), 0.0, 1e-5);
        assert_near(corner.distance, 5.0, 1e-5);
        assert_near(corner.normal.y, 0.8, 1e-5);
        assert_eq!(nearest([11.0, 12.0, -1.0], 4.99), None);
    }
}

#[test]
fn a_bad_query_is_refused_by_name() {
    let world = World::new();
    let ball = Shape::sphere(1.0).unwrap();
    for (error, field) in [
        (Ray::new([f64::NAN, 0.0, 0.0], Vec3::X, 1.0).err(), "ray origin"),
        (Ray::between([1.0; 3], [1.0; 3]).err(), "ray direction"),
        (Ray::new([0.0; 3], Vec3::X, Real::NAN).err(), "ray length"),
        (world.cast_shape(&ball, [0.0; 4], down_from([0.0; 3]), SOLID).err(), "rotation"),
        (world.overlaps(&ball, upright([f64::INFINITY; 3]), SOLID).err(), "position"),
        (world.closest_point([0.0; 3], -1.0, SOLID).err(), "distance"),
    ] {
        assert!(error.unwrap().to_string().starts_with(field));
    }
}
