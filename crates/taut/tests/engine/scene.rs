//! A scene in the engine, through the `Simulator` trait.

use taut::scene::Simulation;
use taut_scene::{
    AxisId, Body, BodyState, Drag, Engine, Geometry, JointKind, MotorCommand, Pose, Scene, Settings, Simulator, Target,
    Vec3,
};

/// A cube of 1 m and 1,000 kg.
fn cube(name: &str, position: [f64; 3]) -> Body {
    Body::dynamic(name).with_position(position).with_collider(Geometry::cuboid([1.0; 3]))
}

/// Two cubes at x = ±1, welded together, without gravity.
fn dumbbell() -> Simulation {
    let mut scene = Scene::default();
    scene.gravity = Vec3::ZERO;
    scene.bodies = vec![cube("left", [-1.0, 0.0, 0.0]), cube("right", [1.0, 0.0, 0.0])];
    scene.join("weld", JointKind::Weld, Some(0), 1, Pose::IDENTITY);
    Simulation::new(&scene).unwrap()
}

fn run(simulation: &mut Simulation, steps: usize) {
    (0..steps).for_each(|_| simulation.step(1.0 / 60.0).unwrap());
}

#[track_caller]
fn assert_near(found: Vec3, expected: [f64; 3], tolerance: f64) {
    assert!((found - expected.into()).length() <= tolerance, "{found:?} is not {expected:?}");
}

#[test]
fn force_on_a_welded_link_acts_at_that_link() {
    let mut simulation = dumbbell();
    assert_eq!((simulation.world().body_count(), simulation.body_count()), (1, 2));
    simulation.apply_force(1, Vec3::Y * 14_000.0, Vec3::ZERO).unwrap();
    simulation.step(0.001).unwrap();
    // 14 N·s moves 2,000 kg at 7 mm/s, and turns 7,000/3 kg·m² at 6 mrad/s.
    assert_near(simulation.body_state(1).linear_velocity, [0.0, 0.013, 0.0], 1e-6);
    assert_near(simulation.body_state(0).linear_velocity, [0.0, 0.001, 0.0], 1e-6);
    assert_eq!(simulation.report().islands[0].bodies, [0, 1]);
}

#[test]
fn state_of_a_welded_link_is_set_whole_or_not_at_all() {
    let mut simulation = dumbbell();
    let state = BodyState { pose: Pose::at([5.0, 0.0, 0.0]), linear_velocity: Vec3::Y, angular_velocity: Vec3::Z };
    simulation.set_body_state(1, state).unwrap();
    let bad = BodyState { linear_velocity: Vec3::splat(f64::NAN), ..BodyState::default() };
    assert!(simulation.set_body_state(1, bad).is_err() && simulation.set_body_state(2, state).is_err());
    assert_near(simulation.body_state(0).pose.position, [3.0, 0.0, 0.0], 1e-6);
    assert_near(simulation.body_state(0).linear_velocity, [0.0, -1.0, 0.0], 1e-6);
}

#[test]
fn dragged_point_comes_to_the_hand_and_is_let_go() {
    let mut simulation = dumbbell();
    let local_point = Vec3::new(0.5, 0.0, 0.0);
    for target in [[2.0, 0.0, 1.0], [2.0, 1.0, 2.0]] {
        simulation.drag(Some(Drag::new(1, local_point, target.into()))).unwrap();
        run(&mut simulation, 90);
        assert_near(simulation.body_state(1).pose.transform_point(local_point), target, 0.02);
    }
    simulation.drag(None).unwrap();
    assert_eq!(simulation.world().joints().count(), 0);
}

#[test]
fn added_body_takes_the_next_index_in_contacts_too() {
    let mut scene = Scene::default();
    scene.add_body(Body::fixed("floor").with_collider(Geometry::Plane));
    let mut simulation = Simulation::new(&scene).unwrap();
    assert!(simulation.add_body(&Body::dynamic("bad").with_collider(Geometry::Sphere { radius: -1.0 })).is_err());
    assert_eq!(simulation.add_body(&cube("thrown", [0.0, 0.0, 0.6])), Ok(1));
    run(&mut simulation, 30);
    let contacts = simulation.contacts();
    assert!(!contacts.is_empty() && contacts.iter().all(|contact| contact.body_a + contact.body_b == 1));
}

#[test]
fn step_that_vetoes_contacts_still_follows_motor_commands() {
    let mut scene = Scene::default();
    scene.add_body(Body::fixed("floor").with_collider(Geometry::Plane));
    scene.add_body(cube("piston", [0.0, 0.0, 0.5]));
    scene.join("rail", JointKind::Slider, None, 1, Pose::IDENTITY);
    let mut simulation = Simulation::new(&scene).unwrap();
    let floor = simulation.world().colliders().next().unwrap().id();
    simulation.world_mut().set_editable_contacts(floor, true).unwrap();
    let sinking = MotorCommand { position: Some(-0.2), force: 9810.0, stiffness: 1e5, damping: 2e4, velocity: 0.0 };
    simulation.set_motor_command(AxisId { joint: 0, axis: 0 }, sinking).unwrap();
    for _ in 0..120 {
        simulation.step_with(1.0 / 60.0, |edit| edit.veto()).unwrap();
    }
    assert_near(simulation.body_state(1).pose.position, [0.0, 0.0, 0.3], 1e-3);
}

#[test]
fn reported_energy_is_kept_in_free_fall() {
    let mut scene = Scene::default();
    scene.add_body(cube("light", [0.0, 0.0, 10.0]));
    scene.bodies[0].gravity_scale = 0.5;
    let mut simulation = Simulation::new(&scene).unwrap();
    run(&mut simulation, 60);
    let report = simulation.report();
    assert!(report.kinetic_energy > 1e4);
    assert!(((report.kinetic_energy + report.potential_energy) / (1000.0 * 0.5 * 9.81 * 10.0) - 1.0).abs() < 1e-5);
}

#[test]
fn joint_is_driven_by_name_within_its_own_cap() {
    let mut scene = Scene::default();
    scene.gravity = Vec3::ZERO;
    scene.add_body(cube("slide", [0.0; 3]));
    scene.join("rail", JointKind::Slider, None, 0, Pose::IDENTITY).axes[0].max_force = 500.0;
    let mut simulation = Simulation::new(&scene).unwrap();
    simulation.drive("rail", Target::Velocity(9.0)).unwrap();
    run(&mut simulation, 60);
    simulation.drive("rail", None).unwrap();
    run(&mut simulation, 60);
    assert_near(simulation.body_state(0).linear_velocity, [0.0, 0.0, 0.5], 1e-3);
    assert!(simulation.drive("rial", None).unwrap_err().to_string().contains("`rial`"));
    assert!(dumbbell().drive("weld", Target::Force(1.0)).is_err());
}

#[test]
fn settings_that_are_not_given_stay_as_they_were() {
    let mut simulation = dumbbell();
    let mut change = Settings::default();
    let before = simulation.settings();
    change.substeps = Some(9);
    simulation.set_settings(&change).unwrap();
    assert_eq!(simulation.settings(), change.or(before));
}
