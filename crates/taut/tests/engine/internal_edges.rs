//! Nothing trips on a surface that is made of pieces.

use taut::{BodyDef, ColliderDef, Material, Pose, Quat, Real, Shape, Vec3, World};

use crate::support::*;

#[derive(Clone, Copy, Debug)]
enum Floor {
    Bodies,
    Colliders,
    Hulls,
    Meshes,
    Compound,
    Mesh,
    HeightField,
}

const FLOORS: [Floor; 7] =
    [Floor::Bodies, Floor::Colliders, Floor::Hulls, Floor::Meshes, Floor::Compound, Floor::Mesh, Floor::HeightField];

fn slick(shape: &Shape) -> ColliderDef {
    ColliderDef::new(shape.clone()).friction(0.0)
}

/// A floor at z = 0 of `tiles` by 5 squares, the first of which is centred on the origin.
fn lay(world: &mut World, floor: Floor, tiles: u32, side: Real) {
    let places = || (0..5 * tiles).map(|k| Vec3::new((k / 5) as Real, (k % 5) as Real - 2.0, -0.5) * side);
    let cube = Shape::cuboid([side; 3]).unwrap();
    let top = [[-0.5, -0.5, 0.5], [0.5, -0.5, 0.5], [0.5, 0.5, 0.5], [-0.5, 0.5, 0.5]].map(|p| Vec3::from(p) * side);
    let squares =
        |count: u32| (0..count).flat_map(|k| [[0, 1, 2], [0, 2, 3]].map(|corners| corners.map(|c| 4 * k + c)));
    let mut each =
        |shape: Shape| places().for_each(|at| _ = add(world, BodyDef::fixed().at(at.to_f64()), slick(&shape)));
    let whole = match floor {
        Floor::Bodies => return each(cube),
        Floor::Hulls => return each(Shape::hull(top.into_iter().flat_map(|corner| [corner, -corner])).unwrap()),
        Floor::Meshes => return each(Shape::mesh(top, squares(1)).unwrap()),
        Floor::Colliders => {
            let body = world.add_body(BodyDef::kinematic()).unwrap();
            return places().for_each(|at| _ = world.add_collider(body, slick(&cube).at(at)).unwrap());
        }
        Floor::Compound => {
            slick(&Shape::compound(places().map(|at| (Pose::new(at, Quat::IDENTITY), cube.clone()))).unwrap())
        }
        Floor::Mesh => {
            slick(&Shape::mesh(places().flat_map(|at| top.map(|corner| at + corner)), squares(5 * tiles)).unwrap())
        }
        Floor::HeightField => {
            let heights = vec![0.0; 6 * (tiles as usize + 1)];
            let field = Shape::height_field(tiles as usize + 1, [tiles as Real * side, 5.0 * side], heights).unwrap();
            slick(&field).at([0.5 * (tiles - 1) as Real * side, 0.0, 0.0])
        }
    };
    add(world, BodyDef::fixed(), whole);
}

/// Shapes that stand `size` tall.
fn sliders(size: Real) -> [Shape; 6] {
    let half = 0.5 * size;
    let lying = Quat::from_arc(Vec3::Z, Vec3::X);
    let runner = |x: Real| (Pose::new([x, 0.0, 0.0], Quat::IDENTITY), Shape::cuboid([half, size, size]).unwrap());
    let corners = (0..8).map(|k| [1, 2, 4].map(|bit| if k & bit == 0 { half } else { -half }));
    let shapes = [
        Shape::cuboid([size; 3]),
        Shape::sphere(half),
        Shape::cylinder(half, size),
        Shape::hull(corners),
        Shape::compound([(Pose::new(Vec3::ZERO, lying), Shape::capsule(half, size).unwrap())]),
        Shape::compound([runner(-half), runner(half)]),
    ];
    shapes.map(Result::unwrap)
}

#[test]

fn every_shape_glides_over_every_kind_of_floor_at_any_speed_and_scale() {
    let mut faults = Vec::new();
    for (scale, tile, speed) in
        [(1.0, 1.0, 10.0), (1.0, 0.4, 0.7), (1.0, 0.5, 90.0), (2e-3, 1.0, 20.0), (0.1, 1.0, 10.0), (1e3, 1.0, 4.0)]
    {
        for floor in FLOORS {
            for shape in sliders(0.5 * scale) {
                let gravity = 9.81 * (10.0 * scale as Real).min(1.0);
                let mut world = world(awake().with_gravity([0.0, 0.0, -gravity]));
                lay(&mut world, floor, (0.7 * speed / tile) as u32 + 4, tile * scale);
                let start = Vec3::new(speed, 0.3, 0.0) * scale;
                let body = BodyDef::dynamic().at([0.3 * scale as f64, 0.1 * scale as f64, 0.25 * scale as f64]);
                let slider = add(&mut world, body.linear_velocity(start), slick(&shape));
                let mut hop: f64 = 0.0;
                for _ in 0..40 {
                    world.step(DT).unwrap();
                    hop = hop.max((position(&world, slider).z / scale as f64 - 0.25).abs());
                }
                let lost = (velocity(&world, slider) - start.to_f64()).length() / start.length() as f64;
                if lost > 1e-3 || hop > 1e-3 * (gravity / scale / 25.0).max(1.0) as f64 {
                    faults.push(format!("{floor:?} {shape:?} at {speed} x {scale}: lost {lost:.1e}, hop {hop:.1e}"));
                }
            }
        }
    }
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults.join("\n"));
}

#[test]

fn a_box_that_lands_at_a_slant_keeps_its_speed_along_the_floor() {
    for floor in FLOORS {
        for phase in 0..6 {
            let mut world = world(awake());
            lay(&mut world, floor, 40, 0.5);
            let body = BodyDef::dynamic().at([0.0, 0.1, 0.5 + 0.013 * phase as f64]).linear_velocity([40.0, 0.0, -4.0]);
            let slider = add(&mut world, body, slick(&sliders(0.5)[0]));
            run(&mut world, 0.4);
            let speed = velocity(&world, slider);
            let height = position(&world, slider).z;
            assert!(
                (speed.x - 40.0).abs() < 0.04 && (height - 0.25).abs() < 0.01,
                "{floor:?} {phase}: {speed} {height}"
            );
        }
    }
}

#[test]
fn a_sled_of_flush_colliders_slides_over_a_rail() {
    let mut world = world(awake().with_gravity([0.0, 0.0, -1.0]));
    add(&mut world, BodyDef::fixed().at([0.0, 0.0, -0.1]), slick(&Shape::cuboid([0.8, 3.0, 0.2]).unwrap()));
    let sled = world
        .add_body(BodyDef::dynamic().at([-2.0, 0.0, 0.1]).linear_velocity([4.0, 0.0, 0.0]).lock_rotation())
        .unwrap();
    for k in -6..=6 {
        world
            .add_collider(sled, slick(&Shape::cuboid([0.5, 0.5, 0.2]).unwrap()).at([0.5 * k as Real, 0.0, 0.0]))
            .unwrap();
    }
    run(&mut world, 1.0);
    assert_near(velocity(&world, sled).x, 4.0, 1e-3);
    assert_near(position(&world, sled).z, 0.1, 1e-3);
}

#[test]
fn a_box_climbs_a_wedge_but_is_stopped_by_a_kerb() {
    let wedge = [[0.0, 0.0], [8.0, 0.0], [8.0, 1.0]].into_iter().flat_map(|[x, z]| [[x, -1.0, z], [x, 1.0, z]]);
    let kerb = slick(&Shape::cuboid([8.0, 2.0, 0.4]).unwrap()).at([4.0, 0.0, -0.17]);
    for (obstacle, climbs) in [(slick(&Shape::hull(wedge).unwrap()), true), (kerb, false)] {
        for speed in [1.5, 3.0, 6.0] {
            let mut world = world(awake());
            add(&mut world, BodyDef::fixed(), slab().friction(0.0));
            add(&mut world, BodyDef::fixed().at([0.6, 0.0, 0.0]), obstacle.clone());
            let body = BodyDef::dynamic().at([0.0, 0.0, 0.05]).linear_velocity([speed, 0.0, 0.0]);
            let slider = add(&mut world, body, slick(&Shape::cuboid([0.5, 0.5, 0.1]).unwrap()));
            run(&mut world, 0.5 / speed as f64);
            let kept = velocity(&world, slider).x / speed as f64;
            assert!(if climbs { kept > 0.9 } else { kept < 0.2 }, "{climbs} {speed}: {kept}");
        }
    }
}

#[test]
fn a_box_pressed_into_a_hollow_corner_stays_there() {
    let mut world = world(awake().with_gravity([-6.0, -6.0, -6.0]));
    for axis in [Vec3::X, Vec3::Y, Vec3::Z] {
        let size = Vec3::splat(2.0) - axis * 1.9;
        add(
            &mut world,
            BodyDef::fixed().at((size * 0.5 - axis * 0.1).to_f64()),
            ColliderDef::cuboid(size).material(Material::default().with_friction(0.0)),
        );
    }
    let turn = Quat::from_axis_angle([1.0, -1.0, 0.3], 0.3);
    let body = add(&mut world, BodyDef::dynamic().at([0.5; 3]).rotation(turn), slick(&sliders(0.5)[0]));
    run(&mut world, 4.0);
    assert!((position(&world, body) - Vec3::splat(0.25)).length() < 2e-3, "{}", position(&world, body));
}

#[test]
fn fast_wheels_stay_on_smooth_hills() {
    const RADIUS: Real = 0.35;
    const SPEED: Real = 28.0;
    let ground = |x: f64, y: f64| 0.5 * (0.03 * x).cos() + 0.2 * (0.03 * y).cos() - 0.7;
    let wheels = [
        (Shape::cylinder(RADIUS, 0.22), 0.0),
        (Shape::cylinder(RADIUS, 0.01), 0.1),
        (Shape::cone(RADIUS, 0.05), 0.0),
        (Shape::ellipsoid([RADIUS, RADIUS, 0.5]), 0.0),
        (Shape::sphere(RADIUS), 0.0),
    ];
    for cell in [0.5, 4.0] {
        let [columns, rows] = [320.0, 48.0].map(|size: f64| (size / cell) as u32 + 1);
        let points = (0..columns * rows).map(|k| {
            let x = (k % columns) as f64 * cell - 160.0;
            let y = (k / columns) as f64 * cell - 24.0;
            Vec3::new(x, y, ground(x, y)).to_real()
        });
        let cells = (0..columns * (rows - 1)).filter(|k| k % columns + 1 < columns);
        let triangles = cells.flat_map(|k| [[k, k + 1, k + columns], [k + 1, k + columns + 1, k + columns]]);
        let field = Shape::height_field(columns as usize, [320.0, 48.0], points.clone().map(|point| point.z));
        for hills in [field.unwrap(), Shape::mesh(points, triangles).unwrap()] {
            for (shape, lean) in &wheels {
                let mut world = world(awake());
                add(&mut world, BodyDef::fixed(), hills.clone().into());
                let heading = Vec3::new(1.0, 0.05, 0.0).normalized();
                let axle = (Vec3::Z.cross(heading) + Vec3::Z * *lean).normalized();
                let start = BodyDef::dynamic().at([0.0, 0.0, RADIUS as f64]).rotation(Quat::from_arc(Vec3::Z, axle));
                let rolling = start.linear_velocity(heading * SPEED).angular_velocity(axle * (SPEED / RADIUS));
                let wheel = add(&mut world, rolling, shape.clone().unwrap().into());
                for _ in 0..300 {
                    world.step(DT).unwrap();
                    let at = position(&world, wheel);
                    let hop = at.z - ground(at.x, at.y) - RADIUS as f64;
                    assert!(hop.abs() < 0.01, "{shape:?} on {hills:?}: {hop} m at {at}");
                }
            }
        }
    }
}
