//! Resting, sliding, rolling and bouncing, against closed forms.

use taut::{BodyDef, ColliderDef, Real, Vec3};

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
            assert_near(position(&world, puck).dot(along), exact, 0.01 * exact);
            assert_near(position(&world, puck).cross(along).z, 0.0, 1e-3);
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
        let (restitution, drop) = (random.between(0.3, 1.0), random.between(0.5, 5.0));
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
    assert_near((position(&world, top) - start).length(), 0.0, 0.05);
    assert_near(velocity(&world, top).length(), 0.0, 1e-3);
}
