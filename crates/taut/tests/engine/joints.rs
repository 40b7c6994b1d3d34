//! Joints and what acts on their axes, against closed forms. `bepu` has more.

use std::f64::consts::TAU;

use taut::{Axis, BodyDef, BodyId, Drive, Event, JointDef, Mass, Real, Softness, Stiffness, Vec3, World};

use crate::support::*;

const WORLD: BodyId = BodyId::WORLD;

/// 2 kg and 0.1 kg·m², with no shape.
fn point(world: &mut World, def: BodyDef) -> BodyId {
    world.add_body(def.mass(Mass::new(2.0, [0.1; 3]))).unwrap()
}

fn weightless() -> [World; 2] {
    both_solvers(awake().with_gravity([0.0; 3]))
}

/// The mean time between upward zero crossings.
fn period(world: &mut World, seconds: f64, measure: impl Fn(&World) -> f64) -> f64 {
    let mut crossings = Vec::new();
    let mut last = measure(world);
    for step in 0..(seconds * 60.0) as usize {
        world.step(DT).unwrap();
        let now = measure(world);
        if last < 0.0 && now >= 0.0 {
            crossings.push((step as f64 + last / (last - now)) / 60.0);
        }
        last = now;
    }
    (crossings[crossings.len() - 1] - crossings[0]) / (crossings.len() - 1) as f64
}

#[test]
fn a_pendulum_has_its_period_on_any_pivot() {
    for pivot in [JointDef::ball, JointDef::hinge, JointDef::universal] {
        for mut world in both_solvers(awake()) {
            let bob = point(&mut world, BodyDef::dynamic().at([0.1_f64.sin(), 0.0, -(0.1_f64.cos())]));
            world.add_joint(pivot(WORLD, bob).at([0.0; 3]).axis(Vec3::Y)).unwrap();
            let exact = TAU * (1.05 / G).sqrt() * (1.0 + 0.01 / 16.0);
            assert_near(period(&mut world, 10.0, |world| position(world, bob).x), exact, 0.002 * exact);
        }
    }
}

#[test]
fn a_top_precesses_at_torque_over_angular_momentum() {
    for mut world in both_solvers(awake()) {
        let start = BodyDef::dynamic().at([0.1, 0.0, 0.0]).angular_velocity([60.0, 0.0, 0.0]);
        let top = world.add_body(start.mass(Mass::new(1.0, [0.04, 0.02, 0.02]))).unwrap();
        world.add_joint(JointDef::ball(WORLD, top).at([0.0; 3])).unwrap();
        run(&mut world, 3.0);
        let end = position(&world, top);
        assert_near(end.y.atan2(end.x), 3.0 * 0.1 * G / (0.04 * 60.0), 0.05);
        assert_near(end.z, 0.0, 0.02);
    }
}

#[test]
fn a_hinge_counts_its_turns() {
    for mut world in weightless() {
        let wheel = point(&mut world, BodyDef::dynamic().angular_velocity([0.0, 0.0, -40.0]));
        let axle = world.add_joint(JointDef::hinge(WORLD, wheel).starting_near(Axis::AboutZ, 6.0)).unwrap();
        run(&mut world, 2.0);
        assert_near(world.joint(axle).unwrap().position(Axis::AboutZ), TAU - 80.0, 0.01);
        assert_near(world.joint(axle).unwrap().velocity(Axis::AboutZ), -40.0, 1e-3);
    }
}

#[test]
fn a_slider_feels_only_gravity_along_it() {
    for kind in [JointDef::slider, JointDef::cylindrical] {
        for mut world in both_solvers(awake()) {
            let bead = point(&mut world, BodyDef::dynamic());
            let rail = world.add_joint(kind(WORLD, bead).axis([0.8, 0.0, -0.6])).unwrap();
            run(&mut world, 1.0);
            let rail = world.joint(rail).unwrap();
            assert_near(rail.velocity(Axis::Z), 0.6 * G, 0.01);
            assert_near(rail.force().length(), 2.0 * 0.8 * G, 0.01);
        }
    }
}

#[test]
fn a_planar_joint_leaves_two_slides_and_a_turn() {
    for mut world in both_solvers(awake()) {
        let puck =
            point(&mut world, BodyDef::dynamic().linear_velocity([1.0, 2.0, 0.0]).angular_velocity([1.0, 0.0, 2.0]));
        world.add_joint(JointDef::planar(WORLD, puck)).unwrap();
        run(&mut world, 1.0);
        assert_near((position(&world, puck) - Vec3::new(1.0, 2.0, 0.0)).length(), 0.0, 1e-3);
        assert_near((spin(&world, puck) - Vec3::new(0.0, 0.0, 2.0)).length(), 0.0, 1e-2);
    }
}

#[test]
fn a_nut_falls_down_its_screw_as_its_inertia_allows() {
    for mut world in both_solvers(awake()) {
        let nut = point(&mut world, BodyDef::dynamic());
        let screw = world.add_joint(JointDef::screw(WORLD, nut, 0.1)).unwrap();
        run(&mut world, 2.0);
        assert_near(velocity(&world, nut).z, -2.0 * G * 2.0 / (2.0 + 0.1 / 0.01), 0.01);
        assert_near(0.1 * world.joint(screw).unwrap().position(Axis::AboutZ), position(&world, nut).z, 1e-3);
    }
}

#[test]
fn a_spring_has_hookes_period_and_rest() {
    for stiffness in [Stiffness::Physical { stiffness: 8.0 * 9.869_604, damping: 0.0 }, Softness::new(1.0, 0.0).into()]
    {
        for mut world in both_solvers(awake()) {
            let bob = point(&mut world, BodyDef::dynamic());
            world
                .add_joint(JointDef::slider(WORLD, bob).drive(Axis::Z, Drive::FREE.with_spring(0.5, stiffness)))
                .unwrap();
            let rest = 0.5 - G / (TAU * TAU);
            assert_near(period(&mut world, 6.0, |world| position(world, bob).z - rest), 1.0, 0.003);
        }
    }
}

/// A ball of 2 kg and 2 cm across, a metre along x from the origin.
fn small_bob(world: &mut World) -> BodyId {
    world.add_body(BodyDef::dynamic().at([1.0, 0.0, 0.0]).mass(Mass::new(2.0, [8e-5; 3]))).unwrap()
}

#[test]
fn a_small_body_on_a_long_arm_does_not_droop() {
    let lift = |a, b| JointDef::slider(a, b).drive(Axis::Z, Drive::FREE.with_position(0.0));
    for kind in [JointDef::hinge, JointDef::weld, lift] {
        for mut world in both_solvers(awake()) {
            let bob = small_bob(&mut world);
            world.add_joint(kind(WORLD, bob).at([0.0; 3])).unwrap();
            for _ in 0..120 {
                world.step(DT).unwrap();
                assert_near(position(&world, bob).z, 0.0, 1e-3);
            }
        }
    }
}

#[test]
fn a_springs_frequency_holds_on_a_long_arm() {
    // The iterative solver reckons the mass through its soft locks, and finds a sixth less.
    for (mut world, tolerance) in weightless().into_iter().zip([0.1, 0.005]) {
        let bob = small_bob(&mut world);
        let spring = Drive::FREE.with_spring(0.1, Softness::new(1.0, 0.0));
        world.add_joint(JointDef::hinge(WORLD, bob).at([0.0; 3]).drive(Axis::AboutZ, spring)).unwrap();
        assert_near(period(&mut world, 6.0, |world| position(world, bob).y - 0.1), 1.0, tolerance);
    }
}

#[test]
fn a_soft_weld_on_a_long_arm_sags_alike_under_both_solvers() {
    for mut world in both_solvers(awake()) {
        let bob = small_bob(&mut world);
        world.add_joint(JointDef::weld(WORLD, bob).at([0.0; 3]).softness(Softness::new(5.0, 1.0))).unwrap();
        run(&mut world, 2.0);
        // The slide and the turn each give by g / ω².
        assert_near(position(&world, bob).z, -2.0 * G / (5.0 * TAU).powi(2), 2e-4);
    }
}

#[test]
fn damping_and_dry_friction_slow_a_wheel() {
    for (drive, left) in [
        (Drive::FREE.with_damping(0.05), 10.0 * (-0.5_f64).exp()),
        (Drive::FREE.with_friction(0.4), 6.0),
        (Drive::FREE.with_friction(2.0), 0.0),
    ] {
        for mut world in weightless() {
            let wheel = point(&mut world, BodyDef::dynamic().angular_velocity([0.0, 0.0, 10.0]));
            world.add_joint(JointDef::hinge(WORLD, wheel).drive(Axis::AboutZ, drive)).unwrap();
            run(&mut world, 1.0);
            assert_near(spin(&world, wheel).z, left, 0.01);
        }
    }
}

#[test]
fn a_motor_turns_a_long_arm_with_its_capped_torque() {
    for drive in [
        Drive::FREE.with_velocity(100.0).with_max_force(4.2),
        Drive::FREE.with_force(4.2),
        Drive::FREE.with_position(50.0).with_max_force(4.2),
    ] {
        for mut world in weightless() {
            let arm = point(&mut world, BodyDef::dynamic().at([1.0, 0.0, 0.0]));
            let joint = world.add_joint(JointDef::hinge(WORLD, arm).at([0.0; 3]).drive(Axis::AboutZ, drive)).unwrap();
            run(&mut world, 0.5);
            assert_near(world.joint(joint).unwrap().velocity(Axis::AboutZ), 0.5 * 4.2 / 2.1, 0.01);
            assert_near(world.joint(joint).unwrap().effort(Axis::AboutZ), 4.2, 1e-3);
        }
    }
}

#[test]
fn a_servo_keeps_to_its_speed_cap_and_does_not_overshoot() {
    for mut world in weightless() {
        let slide = point(&mut world, BodyDef::dynamic());
        let servo = Drive::FREE.with_position(1.0).with_max_speed(0.8).with_max_force(10.0);
        world.add_joint(JointDef::slider(WORLD, slide).drive(Axis::Z, servo)).unwrap();
        for _ in 0..150 {
            world.step(DT).unwrap();
            assert!(velocity(&world, slide).z <= 0.801 && position(&world, slide).z <= 1.002);
        }
        assert_near(position(&world, slide).z, 1.0, 1e-4);
    }
}

#[test]
fn equal_limits_lock_an_axis_until_they_are_lifted() {
    for mut world in both_solvers(awake()) {
        let slide = point(&mut world, BodyDef::dynamic());
        let joint = world.add_joint(JointDef::slider(WORLD, slide).limits(0.01, 0.01)).unwrap();
        run(&mut world, 1.0);
        assert_near(position(&world, slide).z, 0.01, 2e-4);
        world.set_drive(joint, Axis::Z, Drive::FREE).unwrap();
        run(&mut world, 1.0);
        assert_near(velocity(&world, slide).z, -G, 0.01);
    }
}

#[test]
fn a_mimic_passes_force_both_ways() {
    for mut world in weightless() {
        let fingers = [0; 2].map(|_| world.add_body(BodyDef::dynamic().mass(Mass::new(0.1, [1e-4; 3]))).unwrap());
        let [a, b] = fingers.map(|finger| world.add_joint(JointDef::slider(WORLD, finger)).unwrap());
        let mimic = world.add_joint(JointDef::coupling((a, Axis::Z), (b, Axis::Z), -1.0, 0.0)).unwrap();
        for _ in 0..200 {
            world.apply_force(fingers[1], [0.0, 0.0, 0.2]).unwrap();
            world.step(1e-3).unwrap();
        }
        assert_near(position(&world, fingers[1]).z, 0.02, 1e-4);
        assert_near(position(&world, fingers[0]).z, -0.02, 1e-4);
        world.remove_joint(a).unwrap();
        assert!(world.joint(mimic).is_err());
    }
}

#[test]
fn a_weld_reports_its_load_and_breaks_past_its_limit() {
    for (limit, breaks) in [(40.0, false), (5.0, true)] {
        for mut world in both_solvers(awake()) {
            let weight = point(&mut world, BodyDef::dynamic().at([0.5, 0.0, 0.0]));
            let weld =
                world.add_joint(JointDef::weld(WORLD, weight).at([0.0; 3]).breaks_at(Real::INFINITY, limit)).unwrap();
            let mut events = Vec::new();
            for _ in 0..60 {
                world.step(DT).unwrap();
                events.extend_from_slice(world.events());
            }
            assert_eq!(events, if breaks { vec![Event::JointBroke(weld)] } else { vec![] });
            if let Ok(weld) = world.joint(weld) {
                assert_near(weld.force().z, 2.0 * G, 0.01);
                assert_near(weld.torque().y, -G, 0.01);
            }
        }
    }
}

#[test]
fn a_grab_follows_its_frame() {
    for mut world in both_solvers(awake()) {
        let held = point(&mut world, BodyDef::dynamic());
        let hand = world.add_joint(JointDef::grab(held, 500.0)).unwrap();
        world.set_joint_frame(hand, WORLD, [1.0, 0.0, 0.5], taut::Quat::IDENTITY).unwrap();
        run(&mut world, 2.0);
        let sag = G / (8.0 * TAU).powi(2);
        assert_near((position(&world, held) - Vec3::new(1.0, 0.0, 0.5 - sag)).length(), 0.0, 1e-4);
    }
}

#[test]
fn a_free_chain_of_any_joints_keeps_its_momentum() {
    let mut random = Random(4);
    let kinds = [JointDef::ball, JointDef::hinge, JointDef::weld, JointDef::universal, JointDef::slider];
    for _ in 0..6 {
        for mut world in weightless() {
            let links: Vec<_> = (0..6)
                .map(|i| {
                    point(
                        &mut world,
                        BodyDef::dynamic().at([0.4 * f64::from(i), 0.0, 0.0]).linear_velocity(random.vector(-1.0, 1.0)),
                    )
                })
                .collect();
            for (i, pair) in links.windows(2).enumerate() {
                let joint = kinds[random.between(0.0, 5.0) as usize](pair[0], pair[1]);
                world.add_joint(joint.at([0.4 * i as f64 + 0.2, 0.0, 0.0]).axis(random.vector(-1.0, 1.0))).unwrap();
            }
            let totals = |world: &World| {
                world.bodies().fold((Vec3::default(), 0.0), |sum, body| {
                    (sum.0 + body.linear_velocity(), sum.1 + body.kinetic_energy())
                })
            };
            let (momentum, energy): (Vec3, Real) = totals(&world);
            run(&mut world, 2.0);
            assert_near((totals(&world).0 - momentum).length(), 0.0, 1e-4);
            assert!(totals(&world).1 <= energy && world.report().joint_error < 1e-3);
        }
    }
}

#[test]
fn jointed_bodies_touch_again_once_the_joint_is_gone() {
    let mut world = world(awake());
    let table = floor(&mut world);
    let block = cube(&mut world, [0.0, 0.0, 0.5]);
    let joint = world.add_joint(JointDef::slider(table, block).limits(-0.2, 1.0)).unwrap();
    run(&mut world, 1.0);
    assert_near(position(&world, block).z, 0.3, 1e-3);
    world.remove_joint(joint).unwrap();
    run(&mut world, 2.0);
    assert_near(position(&world, block).z, 0.5, 1e-3);
}

#[test]
fn a_pendulum_far_from_the_origin_swings_the_same() {
    let [near, far] = [0.0, 1e6].map(|x| {
        let mut world = world(awake());
        let bob = point(&mut world, BodyDef::dynamic().at([x + 1.0, 0.0, 0.0]));
        world.add_joint(JointDef::hinge(WORLD, bob).at([x, 0.0, 0.0]).axis(Vec3::Y)).unwrap();
        run(&mut world, 2.0);
        position(&world, bob) - Vec3::new(x, 0.0, 0.0)
    });
    assert_near((near - far).length(), 0.0, 1e-4);
}

#[test]
fn a_cart_comes_to_rest_on_its_wheels() {
    for chassis_mass in [10.0, 33.0, 70.0] {
        let mut world = world(awake());
        floor(&mut world);
        let moments = Vec3::new(0.018, 0.052, 0.06) * chassis_mass;
        let chassis =
            world.add_body(BodyDef::dynamic().at([-0.08, 0.0, 0.23]).mass(Mass::new(chassis_mass, moments))).unwrap();
        let wheels = [[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0]].map(|[x, y]| {
            let hub = [0.256 * x, 0.285 * y, 0.181];
            let start = BodyDef::dynamic().at(hub).mass(Mass::new(2.6, [0.025, 0.044, 0.025]));
            let wheel = add(&mut world, start, taut::ColliderDef::sphere(0.18));
            world.add_joint(JointDef::hinge(chassis, wheel).at(hub).axis(Vec3::Y)).unwrap();
            wheel
        });
        run(&mut world, 6.0);
        for wheel in wheels {
            // It is free to roll, but not to shake.
            let velocity = velocity(&world, wheel);
            let spin = spin(&world, wheel);
            assert_near(Vec3::new(spin.x * 0.18, velocity.y, velocity.z).length(), 0.0, 1e-3);
        }
    }
}

#[test]
fn a_hinge_that_is_placed_counts_on_from_the_turn_that_it_is_told() {
    let mut world = world(awake().with_gravity([0.0; 3]));
    let wheel = cube(&mut world, [0.0; 3]);
    let axle = world.add_joint(JointDef::hinge(BodyId::WORLD, wheel)).unwrap();
    world.set_pose(wheel, [0.0; 3], taut::Quat::from_axis_angle(Vec3::Z, 20.0)).unwrap();
    world.set_joint_turn(axle, Axis::AboutZ, 19.0).unwrap();
    run(&mut world, 0.1);
    assert_near(world.joint(axle).unwrap().position(Axis::AboutZ), 20.0, 1e-4);
    assert!(world.set_joint_turn(axle, Axis::AboutX, 1.0).is_err());
}

#[test]
fn a_speed_limit_holds_a_falling_slider_from_the_first_step_and_lets_it_slow_down() {
    for mut world in both_solvers(awake()) {
        let weight = cube(&mut world, [0.0; 3]);
        let rail = JointDef::slider(BodyId::WORLD, weight).drive(Axis::Z, Drive::FREE.with_speed_limit(0.5));
        let rail = world.add_joint(rail).unwrap();
        for _ in 0..60 {
            world.step(DT).unwrap();
            assert!(velocity(&world, weight).z > -0.501);
        }
        assert_near(velocity(&world, weight).z, -0.5, 1e-4);
        assert_near(world.joint(rail).unwrap().effort(Axis::Z), 1000.0 * G, 10.0);
        world.set_gravity([0.0, 0.0, 1.0]).unwrap();
        run(&mut world, 0.5);
        assert_near(velocity(&world, weight).z, 0.0, 0.01);
        run(&mut world, 1.0);
        assert_near(velocity(&world, weight).z, 0.5, 1e-4);
    }
}

#[test]
fn a_new_motor_keeps_the_limits_until_they_are_taken_away() {
    let mut world = world(awake());
    let door = cube(&mut world, [0.0; 3]);
    let motor = Drive::FREE.with_velocity(2.0);
    let hinge = JointDef::hinge(BodyId::WORLD, door).limits(-1.0, 0.5).drive(Axis::AboutZ, motor);
    let hinge = world.add_joint(hinge).unwrap();
    let angle_after = |world: &mut taut::World, drive| {
        world.set_drive(hinge, Axis::AboutZ, drive).unwrap();
        run(world, 1.0);
        world.joint(hinge).unwrap().position(Axis::AboutZ)
    };
    assert_near(angle_after(&mut world, motor), 0.5, 1e-3);
    assert_near(angle_after(&mut world, motor.with_velocity(-2.0)), -1.0, 1e-3);
    assert_near(angle_after(&mut world, motor.without_limits()), 1.0, 0.02);
    let unlimited = world.joint(hinge).unwrap().drive(Axis::AboutZ);
    assert_eq!(unlimited, motor);
    assert_near(angle_after(&mut world, motor.with_limits(0.0, 1.5)), 1.5, 1e-3);
    assert_near(angle_after(&mut world, unlimited), 3.5, 0.02);
}
