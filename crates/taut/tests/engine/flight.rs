//! Free flight, against the parabola and the conservation laws.

use taut::{BodyDef, ColliderDef, Mass, Quat, Real, Vec3};

use crate::support::*;

const ROUNDING: f64 = Real::EPSILON as f64;

#[test]
fn flight_is_the_exact_parabola_at_any_step() {
    for (dt, steps) in [(0.25, 40), (1.0 / 64.0, 640), (1.0 / 1024.0, 10_240)] {
        let mut world = world(awake());
        let ball = add(&mut world, BodyDef::dynamic().linear_velocity([3.0, -1.0, 8.0]), ColliderDef::sphere(0.1));
        (0..steps).for_each(|_| _ = world.step(dt).unwrap());
        let exact = Vec3::new(30.0, -10.0, 80.0) + world.settings().gravity().to_f64() * 50.0;
        assert_near((position(&world, ball) - exact).length(), 0.0, 1e-11 + 1e-2 * ROUNDING);
    }
}

#[test]
fn bodies_that_fall_side_by_side_follow_it_too() {
    let mut world = world(awake());
    let pair = [cube(&mut world, [0.0; 3]), cube(&mut world, [1.005, 0.0, 0.0])];
    run(&mut world, 2.0);
    assert!(world.report().constraints > 0);
    pair.into_iter().for_each(|body| assert_near(position(&world, body).z, -2.0 * G, 1e-5));
}

#[test]
fn a_tumbling_body_keeps_its_angular_momentum_and_energy() {
    let mut random = Random(3);
    for _ in 0..20 {
        let mut world = world(awake().with_gravity([0.0; 3]));
        let start = BodyDef::dynamic().rotation(Quat::from_axis_angle(random.vector(-1.0, 1.0), 1.0));
        let id = add(
            &mut world,
            start.angular_velocity(random.vector(-20.0, 20.0)),
            ColliderDef::cuboid(random.vector(0.1, 1.0)),
        );
        let state =
            |world: &taut::World| world.body(id).map(|body| (body.angular_momentum(), body.kinetic_energy())).unwrap();
        let (momentum, energy) = state(&world);
        run(&mut world, 10.0);
        assert_near((state(&world).0 - momentum).length() / momentum.length(), 0.0, 1e3 * ROUNDING);
        assert_near(state(&world).1 / energy, 1.0, if ROUNDING < 1e-10 { 1e-7 } else { 5e-4 });
    }
}

#[test]
fn a_symmetric_top_precesses_at_eulers_rate() {
    let mut world = world(awake().with_gravity([0.0; 3]));
    let top = world
        .add_body(BodyDef::dynamic().mass(Mass::new(1.0, [1.0, 1.0, 1.5])).angular_velocity([1.0, 0.0, 4.0]))
        .unwrap();
    run(&mut world, 1.0);
    let body = world.body(top).unwrap();
    // In the body's frame the spin circles the axis at (C − A) / A × ωz = 2 rad/s.
    let own = body.rotation().unrotate(body.angular_velocity()).to_f64();
    assert_near((own - Vec3::new(2.0_f64.cos(), 2.0_f64.sin(), 4.0)).length(), 0.0, 1e-4);
}

#[test]
fn damping_decays_exponentially() {
    let mut world = world(awake().with_gravity([0.0; 3]));
    let start = BodyDef::dynamic().linear_velocity([2.0, 0.0, 0.0]).angular_velocity([0.0, 3.0, 0.0]).damping(0.5, 2.0);
    let ball = add(&mut world, start, ColliderDef::sphere(0.1));
    run(&mut world, 1.0);
    assert_near(velocity(&world, ball).x, 2.0 * (-0.5_f64).exp(), 1e-5);
    assert_near(position(&world, ball).x, 4.0 * (1.0 - (-0.5_f64).exp()), 1e-4);
    assert_near(spin(&world, ball).y, 3.0 * (-2.0_f64).exp(), 1e-5);
}
