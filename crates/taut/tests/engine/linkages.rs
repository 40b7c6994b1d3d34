//! Mechanisms from the textbooks, against their closed forms, with default settings.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use taut::{Axis, BodyDef, BodyId, Drive, JointDef, JointId, Mass, Quat, Real, Settings, Stiffness, Vec3, World};

use crate::stability::{block, energy, peaks};
use crate::support::*;

const GROUND: BodyId = BodyId::WORLD;

fn weighty() -> World {
    world(Settings::default().with_threads(1))
}

fn weightless() -> World {
    world(Settings::default().with_threads(1).with_gravity([0.0; 3]))
}

/// A body with no shape, and the same moment of inertia about every axis.
fn lump(at: [f64; 3], mass: f64, inertia: f64) -> BodyDef {
    BodyDef::dynamic().at(at).mass(Mass::new(mass as Real, [inertia as Real; 3]))
}

fn real(vector: [f64; 3]) -> Vec3 {
    Vec3::<f64>::from(vector).to_real()
}

fn coordinate(world: &World, joint: JointId, axis: Axis) -> f64 {
    world.joint(joint).unwrap().position(axis)
}

fn spring(rest: Real, stiffness: Real) -> Drive {
    Drive::FREE.with_spring(rest, Stiffness::Physical { stiffness, damping: 0.0 })
}

/// The values of `measure` after each step, with their times.
fn trace(world: &mut World, seconds: f64, measure: impl Fn(&World) -> f64) -> Vec<(f64, f64)> {
    let sample = |step: u32| {
        world.step(DT).unwrap();
        (f64::from(step) / 60.0, measure(world))
    };
    (1..=(seconds * 60.0) as u32).map(sample).collect()
}

/// The greatest distance of a trace from a function of time.
fn worst_error(trace: &[(f64, f64)], exact: impl Fn(f64) -> f64) -> f64 {
    trace.iter().map(|&(time, value)| (value - exact(time)).abs()).fold(0.0, f64::max)
}

#[test]
fn a_conical_pendulum_on_a_cord_circles_at_its_rate() {
    let [length, lean] = [0.4, 1.2_f64];
    let rate = (G / (length * lean.cos())).sqrt();
    let radius = length * lean.sin();
    let at = [radius, 0.0, -length * lean.cos()];
    let mut world = weighty();
    let bob = world.add_body(lump(at, 3.0, 1e-3).linear_velocity(real([0.0, rate * radius, 0.0]))).unwrap();
    world.add_joint(JointDef::rope(GROUND, bob, length as Real).between([0.0; 3], at)).unwrap();
    let across = trace(&mut world, 10.0, |world| position(world, bob).x);
    assert_near(worst_error(&across, |time| radius * (rate * time).cos()), 0.0, 0.02 * radius);
    assert_near(position(&world, bob).z, at[2], 1e-3);
}

#[test]
fn atwoods_machine_feels_its_pulleys_inertia() {
    let [heavy, light, radius, inertia] = [50.0, 0.2, 0.05, 0.3];
    let mut world = weighty();
    let pulley = world.add_body(lump([0.0; 3], 1.0, inertia)).unwrap();
    let axle = world.add_joint(JointDef::hinge(GROUND, pulley).axis(Vec3::Y)).unwrap();
    let [weight, _] = [(heavy, radius), (light, -radius)].map(|(mass, lever)| {
        let weight = world.add_body(lump([lever, 0.0, -1.0], mass, 0.01)).unwrap();
        let guide = world.add_joint(JointDef::slider(GROUND, weight)).unwrap();
        world.add_joint(JointDef::coupling((axle, Axis::AboutZ), (guide, Axis::Z), -lever as Real, 0.0)).unwrap();
        weight
    });
    let acceleration = G * (heavy - light) / (heavy + light + inertia / (radius * radius));
    let heights = trace(&mut world, 5.0, |world| position(world, weight).z);
    assert_near(worst_error(&heights, |time| -1.0 - 0.5 * acceleration * time * time), 0.0, 0.05);
}

#[test]
fn a_bead_on_a_driven_rod_runs_out_as_a_hyperbolic_cosine() {
    let [start, rate] = [0.01, 6.0];
    let turning = real([0.0, 0.0, rate]);
    let mut world = weightless();
    let rod = world.add_body(lump([0.0; 3], 1.0, 0.1).angular_velocity(turning)).unwrap();
    let bead = lump([start, 0.0, 0.0], 0.05, 1e-6).linear_velocity(real([0.0, rate * start, 0.0]));
    let bead = world.add_body(bead.angular_velocity(turning)).unwrap();
    world.add_joint(JointDef::hinge(GROUND, rod).drive(Axis::AboutZ, Drive::FREE.with_velocity(rate as Real))).unwrap();
    world.add_joint(JointDef::slider(rod, bead).axis(Vec3::X)).unwrap();
    run(&mut world, 1.0);
    assert_near(position(&world, bead).length() / (start * rate.cosh()), 1.0, 0.01);
}

#[test]
fn a_sprung_nut_on_a_steep_screw_swings_with_its_turning_mass() {
    let [mass, inertia, pitch, stiffness] = [0.5, 2e-3, 0.01, 800.0];
    let mut world = weighty();
    let nut = world.add_body(lump([0.0; 3], mass, inertia)).unwrap();
    world.add_joint(JointDef::screw(GROUND, nut, pitch as Real)).unwrap();
    world.add_joint(JointDef::general(GROUND, nut).drive(Axis::Z, spring(0.0, stiffness as Real))).unwrap();
    let rate = (stiffness / (mass + inertia / (pitch * pitch))).sqrt();
    let sag = mass * G / stiffness;
    let heights = trace(&mut world, 8.0, |world| position(world, nut).z);
    assert_near(worst_error(&heights, |time| sag * ((rate * time).cos() - 1.0)), 0.0, 0.02 * sag);
}

#[test]
fn a_skater_who_draws_in_her_arms_keeps_her_angular_momentum() {
    let [trunk_inertia, arm_mass, arm_inertia, far, near, rate] = [0.5, 4.0, 0.01, 0.8, 0.1, 3.0];
    let turning = real([0.0, 0.0, rate]);
    let mut world = weighty();
    let trunk = world.add_body(lump([0.0; 3], 50.0, trunk_inertia).angular_velocity(turning)).unwrap();
    world.add_joint(JointDef::hinge(GROUND, trunk)).unwrap();
    for side in [-1.0, 1.0] {
        let arm =
            lump([side * far, 0.0, 0.0], arm_mass, arm_inertia).linear_velocity(real([0.0, side * far * rate, 0.0]));
        let arm = world.add_body(arm.angular_velocity(turning)).unwrap();
        let pull = Drive::FREE.with_position((near - far) as Real).with_max_speed(0.7);
        world.add_joint(JointDef::slider(trunk, arm).axis(real([side, 0.0, 0.0])).drive(Axis::Z, pull)).unwrap();
    }
    run(&mut world, 4.0);
    let inertia = |reach: f64| trunk_inertia + 2.0 * (arm_inertia + arm_mass * reach * reach);
    assert_near(spin(&world, trunk).z / (rate * inertia(far) / inertia(near)), 1.0, 0.01);
}

#[test]
fn an_engines_piston_follows_its_crank_at_6000_rpm() {
    let [throw, length, rate] = [0.04, 0.14, 100.0 * TAU];
    let mut world = weighty();
    let crank = world.add_body(lump([0.0; 3], 10.0, 0.05)).unwrap();
    let rod = world.add_body(lump([throw + length / 2.0, 0.0, 0.0], 0.5, 1e-3)).unwrap();
    let piston = world.add_body(lump([throw + length, 0.0, 0.0], 0.4, 3e-4)).unwrap();
    let starter = Drive::FREE.with_velocity(rate as Real).with_max_force(3000.0);
    let bearing = world.add_joint(JointDef::hinge(GROUND, crank).drive(Axis::AboutZ, starter)).unwrap();
    world.add_joint(JointDef::hinge(crank, rod).at([throw, 0.0, 0.0])).unwrap();
    world.add_joint(JointDef::hinge(rod, piston)).unwrap();
    world.add_joint(JointDef::slider(GROUND, piston).axis(Vec3::X)).unwrap();
    run(&mut world, 0.25);
    let start = coordinate(&world, bearing, Axis::AboutZ);
    let misses = trace(&mut world, 0.5, |world| {
        let (sine, cosine) = coordinate(world, bearing, Axis::AboutZ).sin_cos();
        position(world, piston).x - throw * cosine - (length * length - (throw * sine).powi(2)).sqrt()
    });
    assert_near(worst_error(&misses, |_| 0.0), 0.0, 1e-4);
    assert_near((coordinate(&world, bearing, Axis::AboutZ) - start) / (0.5 * rate), 1.0, 0.005);
}

#[test]
fn a_cardan_shaft_turns_unevenly() {
    let bend = 0.6_f64;
    let mut world = weighty();
    let [input, output] = [1.0, 0.2].map(|mass| world.add_body(lump([0.0; 3], mass, 0.01 * mass)).unwrap());
    let motor = Drive::FREE.with_velocity(40.0).with_max_force(50.0);
    let driven = world.add_joint(JointDef::hinge(GROUND, input).axis(Vec3::Y).drive(Axis::AboutZ, motor)).unwrap();
    // The cross has one pin along z, in the input, and one along x, in the output.
    let following = world.add_joint(JointDef::hinge(GROUND, output).axis(real([0.0, bend.cos(), bend.sin()]))).unwrap();
    world.add_joint(JointDef::universal(input, output)).unwrap();
    let misses = trace(&mut world, 3.0, |world| {
        let (sine, cosine) = coordinate(world, driven, Axis::AboutZ).sin_cos();
        let miss = coordinate(world, following, Axis::AboutZ) - sine.atan2(cosine * bend.cos());
        (miss + PI).rem_euclid(TAU) - PI
    });
    assert_near(worst_error(&misses, |_| 0.0), 0.0, 2e-3);
    assert_near(coordinate(&world, following, Axis::AboutZ), 120.0, 1.0);
}

#[test]
fn coupled_pendulums_trade_their_swing() {
    let [length, stiffness, speed] = [1.0, 1.0, 0.05];
    let mut world = weighty();
    let bobs = [(0.0, speed), (1.0, 0.0)].map(|(x, speed)| {
        let bob = lump([x, 0.0, -length], 1.0, 1e-4).linear_velocity(real([speed, 0.0, 0.0]));
        let bob = world.add_body(bob.angular_velocity(real([0.0, -speed / length, 0.0]))).unwrap();
        world.add_joint(JointDef::hinge(GROUND, bob).at([x, 0.0, 0.0]).axis(Vec3::Y)).unwrap();
        bob
    });
    let link = JointDef::distance(bobs[0], bobs[1]).between([0.0, 0.0, -length], [1.0, 0.0, -length]);
    world.add_joint(link.drive(Axis::Z, spring(1.0, stiffness as Real))).unwrap();
    let [together, against] = [G / length, G / length + 2.0 * stiffness].map(f64::sqrt);
    let exact = |time: f64| 0.5 * speed * ((together * time).sin() / together - (against * time).sin() / against);
    let second = trace(&mut world, 20.0, |world| position(world, bobs[1]).x - 1.0);
    assert_near(worst_error(&second, exact), 0.0, 0.02 * speed / together);
}

#[test]
fn watts_governor_rises_to_the_height_of_its_speed() {
    let [length, rate, start] = [0.25, 15.0, 0.2_f64];
    let mut world = weighty();
    let shaft = world.add_body(lump([0.0; 3], 0.3, 1e-4)).unwrap();
    let motor = Drive::FREE.with_velocity(rate as Real).with_max_force(5.0);
    world.add_joint(JointDef::hinge(GROUND, shaft).drive(Axis::AboutZ, motor)).unwrap();
    let balls = [-1.0, 1.0].map(|side| {
        let ball = world.add_body(lump([side * length * start.sin(), 0.0, -length * start.cos()], 2.0, 1e-3)).unwrap();
        let arm = JointDef::hinge(shaft, ball).at([0.0; 3]).axis(Vec3::Y);
        world.add_joint(arm.drive(Axis::AboutZ, Drive::FREE.with_damping(0.5))).unwrap();
        ball
    });
    run(&mut world, 6.0);
    balls.into_iter().for_each(|ball| assert_near(-position(&world, ball).z * rate * rate / G, 1.0, 0.01));
}

#[test]
fn a_trifilar_table_twists_with_the_period_of_its_inertia() {
    let [mass, inertia, radius, length, twist] = [400.0, 30.0, 0.5, 2.0, 0.05];
    let mut world = weighty();
    let rate = (mass * G * radius * radius / (inertia * length)).sqrt();
    let table = lump([0.0, 0.0, -length], mass, inertia).angular_velocity(real([0.0, 0.0, twist * rate]));
    let table = world.add_body(table).unwrap();
    for (sine, cosine) in (0..3).map(|wire| (f64::from(wire) * TAU / 3.0 + FRAC_PI_2).sin_cos()) {
        let [top, middle, end] = [0.0, 0.5, 1.0].map(|share| [radius * cosine, radius * sine, -share * length]);
        let wire = BodyDef::dynamic().at(middle).rotation(Quat::IDENTITY).mass(Mass::new(0.02, [7e-3, 7e-3, 1e-8]));
        let wire = world.add_body(wire).unwrap();
        world.add_joint(JointDef::ball(GROUND, wire).at(top)).unwrap();
        world.add_joint(JointDef::ball(wire, table).at(end)).unwrap();
    }
    let turns = trace(&mut world, 10.0, |world| world.body(table).unwrap().pose().rotation.to_rotation_vector().z);
    assert_near(worst_error(&turns, |time| twist * (rate * time).sin()), 0.0, 0.02 * twist);
}

/// Links of very unlike masses hang in a chain of cones. Every second pair is braced into a triangle.
fn braced_chain(seed: u64) -> (World, Vec<BodyId>) {
    let mut world = world(awake());
    let mut random = Random(seed);
    let mut knots = vec![(GROUND, Vec3::<f64>::default())];
    let mut bodies = Vec::new();
    for index in 0..6 {
        let (parent, from) = knots[index];
        let to = from + random.vector(-0.3, 0.3).to_f64();
        let mut link = |world: &mut World, from: Vec3<f64>| {
            let mass = random.between(-2.0, 4.5).exp();
            bodies.push(world.add_body(lump(((from + to) * 0.5).to_array(), mass, 2e-3 * mass)).unwrap());
            bodies[bodies.len() - 1]
        };
        let body = link(&mut world, from);
        world.add_joint(JointDef::cone(parent, body, 0.6).at(from).axis((to - from).to_real())).unwrap();
        if index % 2 == 1 {
            let (holder, corner) = knots[index - 1];
            let brace = link(&mut world, corner);
            world.add_joint(JointDef::ball(holder, brace).at(corner)).unwrap();
            world.add_joint(JointDef::ball(body, brace).at(to)).unwrap();
        }
        knots.push((body, to));
    }
    (world, bodies)
}

#[test]
fn a_braced_chain_that_strikes_its_limits_gains_no_energy_and_has_no_step_that_goes_wild() {
    for seed in 0..40 {
        let (mut world, bodies) = braced_chain(seed);
        let energies = |world: &World| {
            bodies.iter().map(|&id| world.body(id).unwrap()).fold([0.0; 2], |[kinetic, height], body| {
                [
                    kinetic + body.kinetic_energy() as f64,
                    height + body.mass().total() as f64 * G * body.center_of_mass().z,
                ]
            })
        };
        let [_, start] = energies(&world);
        let mut most = 0.0;
        for _ in 0..120 {
            let over = world.step(DT).unwrap().worst_over_budget;
            assert!(over.is_none_or(|over| over.error < 1e3), "{seed}: {over:?}");
            let [kinetic, potential] = energies(&world);
            most = kinetic.max(most);
            assert!(kinetic + potential - start < 0.05 * most + 0.1, "{seed}");
        }
    }
}

#[test]
fn a_weightless_door_that_a_torque_holds_on_its_stop_costs_next_to_nothing() {
    for (solver, torque) in [(taut::Solver::Auto, 1.0), (taut::Solver::Auto, -300.0), (taut::Solver::Direct, 1.0)] {
        let mut world = world(awake().with_gravity([0.0; 3]).with_solver(solver));
        let door = world.add_body(lump([0.0; 3], 1.0, 0.2)).unwrap();
        let hinge = world.add_joint(JointDef::hinge(GROUND, door).limits(-0.3, 0.3)).unwrap();
        for _ in 0..90 {
            world.apply_torque(door, [0.0, 0.0, torque]).unwrap();
            assert_eq!(world.step(DT).unwrap().over_budget, 0);
        }
        assert!(world.islands().all(|island| island.substeps <= 8));
        assert_near(coordinate(&world, hinge, Axis::AboutZ), 0.3f64.copysign(torque as f64), 3e-3);
    }
}

#[test]
fn a_stop_gives_no_energy_to_heavy_links_on_a_light_rod() {
    let tip = Vec3::new(0.47, -0.05, 0.4);
    for seed in 0..12 {
        let mut random = Random(seed);
        let mut world = weighty();
        let mut link = |parent, from: Vec3<f64>, to: Vec3<f64>, mass, swing: Option<Real>| {
            let along = (to - from).to_real();
            let place = BodyDef::dynamic().at((from + to) * 0.5).rotation(Quat::from_arc(Vec3::Z, along.normalized()));
            let body = block(&mut world, place.group(1), [0.05, 0.05, (to - from).length()], mass);
            let joint = swing.map_or(JointDef::ball(parent, body), |swing| JointDef::cone(parent, body, swing));
            world.add_joint(joint.at(from).axis(along)).unwrap();
            body
        };
        let rod = link(GROUND, Vec3::default(), tip, 0.25, None);
        let mut end = || tip + random.vector(-1.0, 1.0).to_f64().normalized() * 0.18;
        link(rod, tip, end(), 45.0, None);
        link(rod, tip, end(), 70.0, Some(0.38));
        let brace = link(rod, tip, Vec3::default(), 100.0, None);
        world.add_joint(JointDef::ball(GROUND, brace).at([0.0; 3])).unwrap();
        let start = energy(&world);
        let [gain] = peaks(&mut world, 5.0, |world| [energy(world) - start]);
        // Its fall frees about 1.5 kJ.
        assert!(gain < 15.0, "seed {seed}: {gain} J");
    }
}

#[test]
fn a_weightless_motor_that_stalls_on_its_stop_is_cheap() {
    let motor = Drive::FREE.with_limits(-1.0, 0.5).with_velocity(2.0).with_max_force(10.0);
    for (axis, at) in [(Axis::AboutZ, [0.0; 3]), (Axis::AboutZ, [0.7, 0.0, 0.0]), (Axis::Z, [0.0; 3])] {
        let mut world = weightless();
        let body = block(&mut world, BodyDef::dynamic().at(at), [0.5; 3], 1.0);
        let joint = if axis == Axis::Z { JointDef::slider(GROUND, body) } else { JointDef::hinge(GROUND, body) };
        let joint = world.add_joint(joint.at([0.0; 3]).drive(axis, motor)).unwrap();
        let [substeps] = peaks(&mut world, 2.0, |world| [world.islands().map(|own| own.substeps as f64).sum()]);
        assert!(substeps <= 64.0, "{axis:?} at {at:?}: {substeps}");
        assert_near(coordinate(&world, joint, axis), 0.5, 1e-3);
    }
}
