//! Resting, sliding, rolling and bouncing, against closed forms.

use taut::{BodyDef, ColliderDef, Combine, Filter, Material, Quat, Real, Softness, Vec3};

use crate::support::*;

#[test]
fn a_resting_box_presses_with_its_weight() {
    for mut world in both_solvers(awake()) {
        floor(&mut world);
        let block = cube(&mut world, [0.0, 0.0, 0.5]);
        run(&mut world, 2.0);
        let contact = world.contacts_of(block).unwrap().next().unwrap();
        assert_eq!((contact.bodies[0], contact.points().len()), (block, 4));
        assert_near(contact.force().z, 1000.0 * G, 1.0);
        assert_near(position(&world, block).z, 0.5, 5e-4);
    }
}

#[test]
fn a_puck_stops_where_coulomb_says_at_any_heading() {
    for heading in [0.0_f64, 0.39, 0.785, 2.0] {
        for mut world in both_solvers(awake()) {
            let along = Vec3::new(heading.cos(), heading.sin(), 0.0);
            floor(&mut world);
            let start = BodyDef::dynamic().at([0.0, 0.0, 0.05]).linear_velocity((along * 3.0).to_real());
            let puck = add(&mut world, start, ColliderDef::cuboid([0.4, 0.4, 0.1]));
            run(&mut world, 1.5);
            let exact = 9.0 / (2.0 * 0.6 * G);
            let share = if world.settings().solver() == taut::Solver::Direct { 0.01 } else { 0.002 };
            assert_near(position(&world, puck).dot(along), exact, share * exact);
            assert_near(position(&world, puck).cross(along).z, 0.0, 1e-3);
        }
    }
}

#[test]
fn a_steady_slide_or_roll_follows_the_parabola() {
    let down = 5.0;
    let pressing = 7.0;
    let cases = [
        (ColliderDef::cuboid([0.8, 0.8, 0.2]), 0.1, down - 0.6 * pressing),
        (ColliderDef::sphere(0.3), 0.3, down * 5.0 / 7.0),
    ];
    for (collider, height, acceleration) in cases {
        for substeps in [2, 3, 4] {
            let mut world = world(awake().with_substeps(substeps).with_gravity([down as Real, 0.0, -pressing as Real]));
            floor(&mut world);
            let body = add(&mut world, BodyDef::dynamic().at([0.0, 0.0, height]), collider.clone());
            run(&mut world, 0.5);
            let start = position(&world, body).x;
            let speed = velocity(&world, body).x;
            run(&mut world, 1.0);
            // Substeps alone would overshoot by h Δv / 2.
            let overshoot = 0.5 * acceleration / (60.0 * f64::from(substeps));
            assert_near(position(&world, body).x - start, speed + 0.5 * acceleration, 0.05 * overshoot);
        }
    }
}

#[test]
fn a_box_on_a_slope_does_not_creep() {
    for mut world in both_solvers(awake().with_gravity([3.355, 0.0, -9.218])) {
        floor(&mut world);
        let block = add(&mut world, BodyDef::dynamic().at([0.0, 0.0, 0.05]), ColliderDef::cuboid([0.2, 0.2, 0.1]));
        run(&mut world, 1.0);
        let settled = position(&world, block);
        run(&mut world, 30.0);
        assert_near((position(&world, block) - settled).length(), 0.0, 2e-5);
    }
}

#[test]
fn a_sliding_ball_ends_up_rolling_at_five_sevenths() {
    for mut world in both_solvers(awake()) {
        floor(&mut world);
        let start = BodyDef::dynamic().at([0.0, 0.0, 0.1]).linear_velocity([3.5, 0.0, 0.0]);
        let ball = add(&mut world, start, ColliderDef::sphere(0.1));
        run(&mut world, 2.0);
        assert_near(velocity(&world, ball).x, 2.5, 0.005);
        assert_near(spin(&world, ball).y, 25.0, 0.1);
    }
}

#[test]
fn a_spinning_box_is_stopped_by_twist_friction() {
    for mut world in both_solvers(awake()) {
        floor(&mut world);
        let start = BodyDef::dynamic().at([0.0, 0.0, 0.5]).angular_velocity([0.0, 0.0, 20.0]);
        let block = add(&mut world, start, ColliderDef::cuboid([1.0; 3]));
        run(&mut world, 0.5);
        // The load is carried at the corners.
        assert_near(spin(&world, block).z, 20.0 - 0.5 * 6.0 * 0.6 * G * 0.5_f64.sqrt(), 0.1);
    }
}

#[test]
fn a_bounce_returns_the_square_of_the_restitution_in_height() {
    let mut random = Random(1);
    for case in 0..12 {
        let restitution = random.between(0.3, 1.0);
        let drop = random.between(0.5, 5.0);
        for mut world in both_solvers(awake()) {
            add(&mut world, BodyDef::fixed(), slab().restitution(restitution as Real));
            let shape = if case % 2 == 0 { ColliderDef::sphere(0.1) } else { ColliderDef::cuboid([0.2; 3]) };
            let body =
                add(&mut world, BodyDef::dynamic().at([0.0, 0.0, 0.1 + drop]), shape.restitution(restitution as Real));
            while velocity(&world, body).z <= 0.0 {
                world.step(DT).unwrap();
            }
            let peak = position(&world, body).z - 0.1 + velocity(&world, body).z.powi(2) / (2.0 * G);
            assert_near(peak / drop, restitution * restitution, 0.005);
        }
    }
}

#[test]
fn a_pyramid_stands() {
    let mut world = world(awake());
    floor(&mut world);
    let top = *pyramid(&mut world, 20, 0.0).last().unwrap();
    let start = position(&world, top);
    run(&mut world, 10.0);
    assert_near((position(&world, top) - start).length(), 0.0, 0.03);
    assert_near(velocity(&world, top).length(), 0.0, 0.01);
}

#[test]
fn a_box_that_lands_flat_stays_where_it_lands() {
    for mut world in both_solvers(awake()) {
        floor(&mut world);
        let block = cube(&mut world, [0.0, 0.0, 3.5]);
        run(&mut world, 2.0);
        assert_near((position(&world, block) - Vec3::new(0.0, 0.0, 0.5)).length(), 0.0, 2e-3);
    }
}

#[test]
fn a_head_on_collision_keeps_momentum_and_obeys_restitution() {
    let mut random = Random(2);
    for _ in 0..10 {
        let restitution = random.between(0.0, 1.0);
        let density = random.between(100.0, 9000.0);
        let speed = random.between(1.0, 30.0);
        for mut world in both_solvers(awake().with_gravity([0.0; 3])) {
            let ball = ColliderDef::sphere(0.2).restitution(restitution as Real);
            let a = add(&mut world, BodyDef::dynamic().linear_velocity([speed as Real, 0.0, 0.0]), ball.clone());
            let b = add(&mut world, BodyDef::dynamic().at([1.0, 0.0, 0.0]), ball.density(density as Real));
            run(&mut world, 1.0);
            let after_a = velocity(&world, a).x;
            let after_b = velocity(&world, b).x;
            assert_near(after_a + after_b * density / 1000.0, speed, 1e-4 * speed);
            assert_near(after_b - after_a, restitution * speed, 0.01 * speed);
        }
    }
}

#[test]
fn combine_rules_set_the_pairs_friction() {
    let rules = [
        (Combine::Average, 0.5),
        (Combine::GeometricMean, 0.4),
        (Combine::Min, 0.2),
        (Combine::Multiply, 0.16),
        (Combine::Max, 0.8),
        (Combine::Sum, 1.0),
    ];
    for (rule, friction) in rules {
        let mut world = world(awake());
        add(
            &mut world,
            BodyDef::fixed(),
            slab().material(Material::default().with_friction(0.2).with_friction_combine(rule)),
        );
        let start = BodyDef::dynamic().at([0.0, 0.0, 0.05]).linear_velocity([6.0, 0.0, 0.0]);
        let puck = add(&mut world, start, ColliderDef::cuboid([0.4, 0.4, 0.1]).friction(0.8));
        run(&mut world, 0.5);
        assert_near(velocity(&world, puck).x, 6.0 - 0.5 * friction * G, 0.01);
    }
}

#[test]
fn a_conveyor_brings_a_box_up_to_its_speed() {
    for mut world in both_solvers(awake()) {
        let belt = slab().material(Material::default().with_surface_velocity([2.0, 0.0, 0.0]));
        add(&mut world, BodyDef::fixed().rotation(Quat::from_axis_angle(Vec3::Z, 0.5)), belt);
        let block = add(&mut world, BodyDef::dynamic().at([0.0, 0.0, 0.05]), ColliderDef::cuboid([0.4, 0.4, 0.1]));
        run(&mut world, 0.2);
        assert_near(velocity(&world, block).length(), 0.2 * 0.6 * G, 0.01);
        run(&mut world, 1.0);
        assert_near((velocity(&world, block) - Vec3::new(0.5_f64.cos(), 0.5_f64.sin(), 0.0) * 2.0).length(), 0.0, 1e-3);
    }
}

#[test]
fn a_turntable_carries_a_box_round_and_turns_it() {
    for mut world in both_solvers(awake()) {
        let upside_down = Quat::from_axis_angle(Vec3::X, std::f64::consts::PI as Real);
        let table =
            ColliderDef::cuboid([9.0, 9.0, 1.0]).material(Material::default().with_surface_spin([0.0, 0.0, -0.5]));
        add(&mut world, BodyDef::fixed().at([3.0, 0.0, -0.5]).rotation(upside_down), table);
        let dishes = [3.0, 5.0].map(|x| cube(&mut world, [x, 0.0, 0.5]));
        run(&mut world, 2.0);
        for dish in dishes {
            let round = Vec3::new(0.0, 0.0, 0.5).cross(position(&world, dish) - Vec3::new(3.0, 0.0, 0.0));
            assert_near((velocity(&world, dish) - round).length(), 0.0, 0.01);
            assert_near(world.body(dish).unwrap().angular_velocity().z, 0.5, 0.005);
        }
    }
}

#[test]
fn a_soft_surface_sags_by_g_over_omega_squared() {
    for mut world in both_solvers(awake()) {
        add(&mut world, BodyDef::fixed(), slab().material(Material::default().with_softness(Softness::new(3.0, 1.0))));
        let ball = add(&mut world, BodyDef::dynamic().at([0.0, 0.0, 0.5]), ColliderDef::sphere(0.5));
        run(&mut world, 3.0);
        assert_near(0.5 - position(&world, ball).z, G / (6.0 * std::f64::consts::PI).powi(2), 3e-4);
    }
}

#[test]
fn a_kinematic_platform_carries_its_load() {
    for mut world in both_solvers(awake()) {
        let platform = add(&mut world, BodyDef::kinematic().linear_velocity([0.5, 0.0, 0.3]), slab());
        let block = add(
            &mut world,
            BodyDef::dynamic().at([0.0, 0.0, 0.5]).linear_velocity([0.5, 0.0, 0.3]),
            ColliderDef::cuboid([1.0; 3]),
        );
        run(&mut world, 4.0);
        assert_near((position(&world, platform) - Vec3::new(2.0, 0.0, 1.2)).length(), 0.0, 1e-5);
        assert_near((position(&world, block) - Vec3::new(2.0, 0.0, 1.7)).length(), 0.0, 1e-3);
    }
}

#[test]
fn a_tray_carries_more_boxes_than_there_are_colours() {
    let mut world = world(awake().with_solver(taut::Solver::Iterative));
    floor(&mut world);
    let tray = add(&mut world, BodyDef::dynamic().at([0.0, 0.0, 0.5]), ColliderDef::cuboid([20.0, 20.0, 1.0]));
    let boxes: Vec<_> = (0..100)
        .map(|i| cube(&mut world, [1.5 * f64::from(i % 10) - 7.0, 1.5 * f64::from(i / 10) - 7.0, 1.5]))
        .collect();
    run(&mut world, 2.0);
    boxes.iter().for_each(|&block| assert_near(position(&world, block).z - position(&world, tray).z, 1.0, 1e-3));
}

#[test]
fn filters_and_groups_decide_what_touches() {
    let one = Filter::new(1, 1);
    let two = Filter::new(2, 3);
    let cases = [
        (one, one, None, true),
        (one, two, None, false),
        (one.with_either_way(), two.with_either_way(), None, true),
        (one, one, Some(7), false),
    ];
    for (ground, falling, group, lands) in cases {
        let mut world = world(awake());
        let grouped = |def: BodyDef| if let Some(group) = group { def.group(group) } else { def };
        add(&mut world, grouped(BodyDef::fixed()), slab().filter(ground));
        let ball =
            add(&mut world, grouped(BodyDef::dynamic().at([0.0, 0.0, 1.0])), ColliderDef::sphere(0.5).filter(falling));
        run(&mut world, 1.0);
        assert_eq!(position(&world, ball).z > 0.0, lands, "{ground:?} {falling:?} {group:?}");
    }
}

#[test]
fn a_hard_impact_with_no_restitution_does_not_spring_back() {
    for phase in 0..8 {
        for mut world in both_solvers(awake().with_gravity([0.0; 3])) {
            let x = 4.0 + 0.21 * f64::from(phase);
            let [left, _] = [-1.0, 1.0].map(|side| {
                let start =
                    BodyDef::dynamic().at([side * x, 0.0, 0.0]).linear_velocity([-100.0 * side as Real, 0.0, 0.0]);
                add(&mut world, start, ColliderDef::sphere(0.05))
            });
            run(&mut world, 0.5);
            assert_near(position(&world, left).x, -0.05, 0.005);
        }
    }
}

#[test]
fn a_box_that_lands_tumbling_gains_no_energy() {
    let mut random = Random(8);
    for _ in 0..100 {
        let mut world = world(awake().with_solver(taut::Solver::Iterative));
        floor(&mut world);
        let start =
            BodyDef::dynamic().at([0.0, 0.0, 1.5]).rotation(Quat::from_axis_angle(random.vector(-1.0, 1.0), 1.0));
        let start = start.linear_velocity(random.vector(-12.0, 2.0)).angular_velocity(random.vector(-12.0, 12.0));
        let id = add(&mut world, start, ColliderDef::cuboid(random.vector(0.4, 1.2)));
        let energy = |world: &taut::World| {
            let body = world.body(id).unwrap();
            (body.kinetic_energy() / body.mass().total()) as f64 + G * body.position().z
        };
        for _ in 0..120 {
            let before = energy(&world);
            world.step(DT).unwrap();
            assert!(energy(&world) < 1.005 * before, "{before} J/kg became {}", energy(&world));
        }
    }
}
