//! Checks that an adapter builds what a scene describes, so that every engine is timed on the same thing.
//!
//! Tolerances are loose: they catch a wrong axis, sign, unit or filter, not an inexact solver.

use std::f64::consts::TAU;

use glam::{DMat3, DQuat, DVec3};

use crate::judge::State;
use crate::scene::{Body, JointKind, Mass, Motion, Motor, Pose, Ray, Scene, Shape, Sleep, Velocity};
use crate::simulation::Simulation;
use crate::{Engine, Settings};

/// Runs small scenes with known outcomes.
///
/// # Panics
/// If the adapter gets one wrong.
pub fn verify<E: Engine>() {
    shapes_rest_at_their_own_heights::<E>();
    friction_stops_a_slide::<E>();
    filtered_absent_and_jointed_bodies_touch_nothing::<E>();
    a_kinematic_body_keeps_its_velocity::<E>();
    a_motor_turns_the_given_inertia::<E>();
    limits_hold_against_gravity::<E>();
    a_damped_spring_creeps_to_its_balance::<E>();
    a_ray_finds_the_nearest_face::<E>();
}

fn simulate<E: Engine>(scene: &Scene, steps: usize) -> Simulation<'_, E> {
    let mut simulation = Simulation::load(scene, &Settings::default()).expect("the scene loads");
    (0..steps).try_for_each(|_| simulation.step()).expect("the scene steps");
    simulation
}

fn state_after<E: Engine>(scene: &Scene, steps: usize, body: usize) -> State {
    let mut states = vec![None; scene.bodies.len()];
    simulate::<E>(scene, steps).read(&mut states);
    states[body].expect("the body is there")
}

#[track_caller]
fn assert_near(what: &str, found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "{what} is {found}, not {expected}");
}

/// A floor whose top is at y = 0, and a unit cube's shape.
fn floor_and_cube() -> (Scene, usize) {
    let mut scene = Scene::default();
    let slab = scene.shape(Shape::Box { half_extents: DVec3::new(20.0, 1.0, 20.0) });
    scene.add(Body::fixed(slab, Pose::at(0.0, -1.0, 0.0)));
    let cube = scene.shape(Shape::Box { half_extents: DVec3::splat(0.5) });
    (scene, cube)
}

fn shapes_rest_at_their_own_heights<E: Engine>() {
    let pyramid = [[1.0, -0.2, 1.0], [1.0, -0.2, -1.0], [-1.0, -0.2, 1.0], [-1.0, -0.2, -1.0], [0.0, 1.0, 0.0]];
    let cases = [
        (Shape::Sphere { radius: 0.4 }, 0.4),
        (Shape::Capsule { half_segment: 0.3, radius: 0.2 }, 0.5),
        (Shape::Box { half_extents: DVec3::new(0.5, 0.3, 0.4) }, 0.3),
        (Shape::Hull { points: pyramid.map(DVec3::from).to_vec() }, 0.2),
    ];
    for (shape, height) in cases {
        let mut scene = Scene::default();
        let vertices = vec![DVec3::new(-9.0, 0.0, -9.0), DVec3::new(0.0, 0.0, 9.0), DVec3::new(9.0, 0.0, -9.0)];
        let floor = scene.shape(Shape::Mesh { vertices, triangles: vec![[0, 1, 2]] });
        scene.add(Body::fixed(floor, Pose::default()));
        let mut body = Body::dynamic(scene.shape(shape), Pose::at(0.0, height + 1.1, 0.0));
        body.colliders[0].pose = Pose::at(0.0, -1.0, 0.0);
        let body = scene.add(body);
        assert_near("the resting height", state_after::<E>(&scene, 30, body).pose.position.y, height + 1.0, 0.025);
    }
}

fn friction_stops_a_slide<E: Engine>() {
    let (mut scene, cube) = floor_and_cube();
    let velocity = Velocity { linear: 6.0 * DVec3::X, angular: DVec3::ZERO };
    let body = scene.add(Body { velocity, ..Body::dynamic(cube, Pose::at(0.0, 0.5, 0.0)) });
    assert_near("the slide, v²/2μg,", state_after::<E>(&scene, 90, body).pose.position.x, 3.0, 0.15);
    if let Some(contacts) = simulate::<E>(&scene, 30).contacts(body) {
        let force: DVec3 = contacts.iter().map(|contact| contact.force).sum();
        assert_near("the load", force.y, 1e4, 200.0);
        assert_near("the friction", force.x, -6e3, 200.0);
        assert!(contacts.iter().all(|contact| contact.other == 0 && contact.point.y.abs() < 0.02));
    }
}

fn filtered_absent_and_jointed_bodies_touch_nothing<E: Engine>() {
    let (mut scene, cube) = floor_and_cube();
    let ghost = scene.add(Body { collides: false, ..Body::dynamic(cube, Pose::at(0.0, 0.5, 0.0)) });
    scene.add(Body { lifetime: 0..5, ..Body::dynamic(cube, Pose::at(3.0, 0.5, 0.0)) });
    let late =
        scene.add(Body { lifetime: 9..99, sleep: Sleep::Allowed, ..Body::dynamic(cube, Pose::at(3.0, 1.6, 0.0)) });
    let holder = scene.add(Body::fixed(cube, Pose::at(6.0, 3.0, 0.0)));
    let inside = scene.add(Body::dynamic(cube, Pose::at(6.0, 2.8, 0.0)));
    scene.join([holder, inside], DVec3::new(6.0, 3.0, 0.0), DVec3::X, JointKind::Weld);
    assert_near("the ghost's height", state_after::<E>(&scene, 60, ghost).pose.position.y, -4.5, 0.1);
    assert_near("the late body's height", state_after::<E>(&scene, 60, late).pose.position.y, 0.5, 0.025);
    assert_near("the welded body's height", state_after::<E>(&scene, 60, inside).pose.position.y, 2.8, 0.005);
}

fn a_kinematic_body_keeps_its_velocity<E: Engine>() {
    let (mut scene, cube) = floor_and_cube();
    let velocity = Velocity { linear: DVec3::X, angular: DVec3::Y };
    let body = scene.add(Body { motion: Motion::Kinematic, velocity, ..Body::fixed(cube, Pose::at(0.0, 5.0, 0.0)) });
    let pose = state_after::<E>(&scene, 60, body).pose;
    assert_near("the position's error", pose.position.distance(DVec3::new(1.0, 5.0, 0.0)), 0.0, 1e-3);
    assert_near("the rotation's error", pose.rotation.angle_between(DQuat::from_rotation_y(1.0)), 0.0, 1e-2);
}

/// A rod along x from a joint at the origin: 2 kg, with its centre of mass 1 m out.
fn rod(gravity: f64, axis: DVec3, kind: JointKind) -> Scene {
    let mut scene = Scene { gravity: -gravity * DVec3::Y, ..Scene::default() };
    let shape = scene.shape(Shape::Sphere { radius: 0.1 });
    let mass = Mass { mass: 2.0, centre: 0.5 * DVec3::X, inertia: DMat3::from_diagonal(DVec3::new(1.5, 1.0, 2.0)) };
    let anchor = scene.add(Body::anchor(DVec3::ZERO));
    let rod = scene.add(Body { mass: Some(mass), ..Body::dynamic(shape, 0.5 * DVec3::X) });
    scene.join([anchor, rod], DVec3::ZERO, axis, kind);
    scene
}

fn a_motor_turns_the_given_inertia<E: Engine>() {
    let motor = Some(Motor { speed: 1.5, max_torque: 4.0 });
    let scene = rod(0.0, DVec3::Z, JointKind::Hinge { limits: None, motor });
    assert_near("the spin, τt/(I + mr²),", state_after::<E>(&scene, 60, 1).velocity.angular.z, 1.0, 0.05);
    assert_near("the motor's speed", state_after::<E>(&scene, 150, 1).velocity.angular.z, 1.5, 0.05);
}

fn limits_hold_against_gravity<E: Engine>() {
    let hinge = rod(10.0, DVec3::Z, JointKind::Hinge { limits: Some([-0.3, 1.0]), motor: None });
    let cone = rod(10.0, DVec3::X, JointKind::Cone { swing: 0.3, twist: 0.1 });
    let twist = rod(10.0, DVec3::Z, JointKind::Cone { swing: 0.6, twist: 0.3 });
    for (what, scene) in [("the hinge's angle", hinge), ("the swing", cone), ("the twist", twist)] {
        let position = state_after::<E>(&scene, 60, 1).pose.position;
        assert_near(what, position.y.atan2(position.x), -0.3, 0.03);
    }
}

/// So overdamped that the angle follows 1 − exp(−kt/c), towards the slack angle less mgr/k.
fn a_damped_spring_creeps_to_its_balance<E: Engine>() {
    let stiffness: f64 = 200.0;
    let frequency = (stiffness / 2.0).sqrt() / TAU;
    let scene = rod(10.0, DVec3::Z, JointKind::SprungHinge { stiffness, damping: 100.0, frequency, rest: 0.3 });
    for (steps, angle) in [(30, 0.127), (180, 0.202)] {
        let position = state_after::<E>(&scene, steps, 1).pose.position;
        assert_near("the spring's angle", position.y.atan2(position.x), angle, 0.02);
    }
}

fn a_ray_finds_the_nearest_face<E: Engine>() {
    let (mut scene, cube) = floor_and_cube();
    scene.add(Body::fixed(cube, Pose::at(0.0, 2.0, 0.0)));
    let engine = simulate::<E>(&scene, 1).engine;
    let ray = Ray { origin: 5.0 * DVec3::Y, direction: -DVec3::Y, length: 10.0 };
    let hit = engine.cast_ray(&ray).expect("rays are supported").expect("the ray hits");
    assert_near("the distance", hit.distance, 2.5, 1e-4);
    assert_near("the normal's y", hit.normal.y, 1.0, 1e-4);
    assert!(engine.cast_ray(&Ray { length: 2.0, ..ray }).expect("rays are supported").is_none());
}
