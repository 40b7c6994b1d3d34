//! Friction that has a direction, resistance to rolling and spinning, conveyors and soft surfaces.

use taut::{BodyDef, ColliderDef, Combine, Material, Quat, Real, Softness, Vec3};

use crate::support::*;

#[test]
fn a_ski_slides_farther_along_its_length_at_any_yaw() {
    let ski =
        Material::default().with_friction(0.8).with_friction_along(Vec3::X, 0.1).with_friction_combine(Combine::Min);
    for yaw in [0.0, 0.5, 2.2] {
        for (heading, distance) in [(Vec3::X, 2.039), (Vec3::Y, 0.255)] {
            let mut world = world(awake());
            add(&mut world, BodyDef::fixed(), slab().friction(1.0));
            let turn = Quat::from_axis_angle(Vec3::Z, yaw);
            let start =
                BodyDef::dynamic().at([0.0, 0.0, 0.1]).rotation(turn).linear_velocity(turn.rotate(heading) * 2.0);
            let body = add(&mut world, start, ColliderDef::cuboid([1.0, 1.0, 0.2]).material(ski));
            run(&mut world, 3.0);
            assert_near(position(&world, body).dot(turn.rotate(heading).to_f64()), distance, 0.02 * distance);
        }
    }
}

#[test]
fn rolling_resistance_stops_a_ball_and_leaves_flight_alone() {
    let mut world = world(awake());
    floor(&mut world);
    let ball = ColliderDef::sphere(0.1).material(Material::default().with_rolling_resistance(0.02));
    let start = BodyDef::dynamic().linear_velocity([2.0, 0.0, 0.0]).angular_velocity([0.0, 20.0, 0.0]);
    let rolling = add(&mut world, start.clone().at([0.0, 0.0, 0.1]), ball.clone());
    let flying = add(&mut world, start.at([0.0, 5.0, 2000.0]), ball);
    run(&mut world, 16.0);
    assert_near(position(&world, rolling).x, 14.27, 0.02 * 14.27);
    assert_near(velocity(&world, rolling).length(), 0.0, 1e-4);
    assert_near(spin(&world, flying).y, 20.0, 1e-4);
}

#[test]
fn spinning_resistance_slows_a_top_at_a_steady_rate() {
    let mut world = world(awake());
    floor(&mut world);
    let ball = ColliderDef::sphere(0.1).material(Material::default().with_spinning_resistance(0.02));
    let top = add(&mut world, BodyDef::dynamic().at([0.0, 0.0, 0.1]).angular_velocity([0.0, 0.0, 20.0]), ball);
    run(&mut world, 2.0);
    assert_near(spin(&world, top).z, 20.0 - 2.0 * 0.02 * G / (0.4 * 0.1), 0.2);
}

#[test]
fn a_conveyor_of_flush_sections_carries_a_box_at_its_own_speed() {
    let mut world = world(Default::default());
    let belt =
        ColliderDef::cuboid([1.0, 2.0, 0.2]).material(Material::default().with_surface_velocity([1.5, 0.0, 0.0]));
    for k in 0..8 {
        add(&mut world, BodyDef::fixed().at([k as f64, 0.0, -0.1]), belt.clone());
    }
    let body = cube(&mut world, [0.0, 0.0, 0.5]);
    run(&mut world, 4.0);
    assert_near(position(&world, body).x, 6.0 - 1.5 * 1.5 / (2.0 * 0.6 * G), 0.02);
    assert_near(velocity(&world, body).x, 1.5, 1e-3);
}

#[test]
fn a_soft_surface_sags_as_its_frequency_says() {
    for frequency in [3.0, 6.0] {
        let mut world = world(awake());
        add(
            &mut world,
            BodyDef::fixed(),
            slab().material(Material::default().with_softness(Softness::new(frequency as Real, 1.0))),
        );
        let ball = add(&mut world, BodyDef::dynamic().at([0.0, 0.0, 0.5]), ColliderDef::sphere(0.5));
        run(&mut world, 3.0);
        let sag = G / (std::f64::consts::TAU * frequency).powi(2);
        assert_near(0.5 - position(&world, ball).z, sag, 0.05 * sag);
    }
}
