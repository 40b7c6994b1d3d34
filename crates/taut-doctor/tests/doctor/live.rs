//! Worlds that were not built from a scene.

use taut::scene::Simulation;
use taut::{
    Axis, BodyDef, BodyId, ColliderDef, Drive, JointDef, Mass, Settings, Shape, Snapshot, Softness, Solver, World,
};
use taut_doctor::{Cause, Diagnosis, Doctor, Patient, SymptomKind};
use taut_scene::Simulator;

use crate::support::cures;

const DT: f32 = 1.0 / 60.0;

fn step(world: &mut World, steps: usize) {
    (0..steps).for_each(|_| world.step(DT).map(drop).unwrap());
}

fn examine(world: &World) -> Diagnosis {
    Doctor::new().with_duration(4.0).with_threads(1).examine(&Patient::world(world, 1.0 / 60.0).unwrap()).unwrap()
}

/// A level chain of ten links of 1 kg with a load on its end, for the iterative solver.
fn chain(load: f32) -> (World, BodyId) {
    let mut world = World::with_settings(Settings::default().with_solver(Solver::Iterative)).unwrap();
    let gone = world.add_body(BodyDef::dynamic()).unwrap();
    let mut last = BodyId::WORLD;
    for link in 0..=10 {
        let x = 0.5 * f64::from(link);
        let mass = if link == 10 { load } else { 1.0 };
        let body = world
            .add_body(BodyDef::dynamic().at([x + 0.25, 0.0, 0.0]).mass(Mass::new(mass, [0.025 * mass; 3])))
            .unwrap();
        world.add_joint(JointDef::ball(last, body).at([x, 0.0, 0.0])).unwrap();
        last = body;
    }
    // Slots and the scene's indices then differ.
    world.remove_body(gone).unwrap();
    (world, last)
}

#[test]
fn stored_snapshot_from_before_the_trouble_is_diagnosed_and_its_cure_holds_in_the_game() {
    let (mut world, load) = chain(1000.0);
    step(&mut world, 3);
    let mut world = Snapshot::from_bytes(&world.snapshot().to_bytes()).unwrap().into_world();
    let patient = Patient::world(&world, 1.0 / 60.0).unwrap();
    let patient = patient.with_names(|name| (name == load.to_string()).then(|| "anvil".to_owned())).unwrap();
    let diagnosis = Doctor::new().with_duration(3.0).examine(&patient).unwrap();
    assert_eq!((diagnosis.findings[0].cause, diagnosis.findings[0].subjects[0].as_str()), (Cause::MassRatio, "anvil"));

    let mut tunings = cures(&diagnosis).filter(|cure| cure.edits.is_empty()).map(|cure| cure.tuning);
    let tuning = tunings.find(|tuning| tuning.solver == taut_scene::Solver::Auto).unwrap();
    world.set_settings(world.settings().clone().with_solver(Solver::Auto).with_substeps(tuning.substeps)).unwrap();
    for _ in 0..180 {
        world.step(DT).unwrap();
        let gaps: f64 =
            world.joints().map(|joint| (joint.frames()[0].position - joint.frames()[1].position).length()).sum();
        assert!(gaps < 0.01 * 5.5, "the chain has stretched by {gaps} m");
    }
}

#[test]
fn chain_that_is_already_stretched_is_blamed_on_its_load() {
    let (mut world, _) = chain(300.0);
    step(&mut world, 60);
    assert!(world.report().joint_error > 0.02);
    let diagnosis = examine(&world);
    assert_eq!(diagnosis.findings.first().map(|finding| finding.cause), Some(Cause::MassRatio), "{diagnosis}");
    assert!(diagnosis.cure.is_some() && diagnosis.notes.concat().contains("already in trouble"), "{diagnosis}");
}

#[test]
fn body_that_was_spawned_inside_another_is_found() {
    let mut world = World::new();
    world.add_collider(BodyId::WORLD, Shape::plane()).unwrap();
    let mut spawn = |x: f64, steps| {
        let body = world.add_body(BodyDef::dynamic().at([x, 0.0, 0.5])).unwrap();
        world.add_collider(body, ColliderDef::cuboid([1.0; 3])).unwrap();
        step(&mut world, steps);
        body.to_string()
    };
    let names = [spawn(0.0, 90), spawn(0.4, 0)];
    let diagnosis = examine(&world);
    assert_eq!(diagnosis.findings[0].cause, Cause::InitialOverlap, "{diagnosis}");
    assert!(names.iter().all(|name| diagnosis.findings[0].subjects.contains(name)) && diagnosis.cure.is_some());
}

#[test]
fn push_that_is_pending_is_no_gain_of_energy() {
    let (mut world, load) = chain(1.0);
    step(&mut world, 10);
    world.apply_force(load, [0.0, 300.0, 0.0]).unwrap();
    let diagnosis = examine(&world);
    assert!(diagnosis.symptoms.iter().all(|symptom| symptom.kind != SymptomKind::Energy), "{diagnosis}");
}

/// One body of each kind of shape, each on another kind of joint, in motion.
fn menagerie() -> World {
    let mut world = World::new();
    let corners = [[0.0, 0.0, 0.3], [0.3, 0.0, 0.0], [0.0, 0.3, 0.0], [-0.2, -0.2, -0.1]];
    let ground = Shape::height_field(3, [60.0, 8.0], [0.0, 0.1, 0.0, 0.2, 0.0, 0.1]).unwrap();
    world.add_collider(BodyId::WORLD, ground).unwrap();
    let shapes = [
        Shape::sphere(0.2),
        Shape::capsule(0.1, 0.4),
        Shape::cuboid([0.2, 0.3, 0.5]),
        Shape::cylinder(0.2, 0.3),
        Shape::cone(0.2, 0.5),
        Shape::ellipsoid([0.1, 0.2, 0.3]),
        Shape::hull(corners),
        Shape::mesh(corners, [[0, 1, 2], [0, 2, 3], [0, 3, 1], [1, 3, 2]]),
        Shape::compound([(taut::Pose::new([0.1, 0.0, 0.0], taut::Quat::IDENTITY), Shape::sphere(0.2).unwrap())]),
        Shape::sphere(0.3),
        Shape::cuboid([0.3; 3]),
    ];
    let spring = Drive::FREE.with_spring(0.1, Softness::new(1.0, 0.2));
    let joints: [&dyn Fn(BodyId, BodyId) -> JointDef; 11] = [
        &|a, b| JointDef::hinge(a, b).drive(Axis::AboutZ, Drive::FREE.with_velocity(9.0).with_max_force(500.0)),
        &|a, b| JointDef::hinge(a, b).limits(-0.4, 0.4),
        &|a, b| JointDef::slider(a, b).drive(Axis::Z, spring),
        &JointDef::ball,
        &JointDef::universal,
        &|a, b| JointDef::cylindrical(a, b).drive(Axis::Z, spring),
        &JointDef::planar,
        &|a, b| JointDef::cone(a, b, 0.5),
        &|a, b| JointDef::screw(a, b, 0.1),
        &|a, b| JointDef::hinge(a, b).unlock(Axis::X).drive(Axis::X, spring),
        &JointDef::point_on_line,
    ];
    for (index, (shape, joint)) in shapes.into_iter().zip(joints).enumerate() {
        let x = 2.0 * index as f64 - 10.0;
        let body = world.add_body(BodyDef::dynamic().at([x, 0.0, 6.0]).damping(0.1, 0.2)).unwrap();
        world.add_collider(body, ColliderDef::new(shape.unwrap()).at([0.05, 0.0, 0.0]).friction(0.3)).unwrap();
        world.add_joint(joint(BodyId::WORLD, body).at([x + 0.3, 0.1, 6.2]).axis([0.1, 1.0, 0.2])).unwrap();
    }
    let ball = world.add_body(BodyDef::dynamic().at([20.0, 1.0, 0.6])).unwrap();
    world.add_collider(ball, ColliderDef::sphere(0.3)).unwrap();
    step(&mut world, 30);
    world
}

#[test]
fn scene_of_a_live_world_moves_as_the_world_does() {
    let mut world = menagerie();
    let (scene, mut adopted) = Simulation::from_world(world.clone());
    assert!(adopted.warnings().is_empty(), "{:?}", adopted.warnings());
    let text = taut_formats::to_toml(&scene).unwrap();
    let mut rebuilt = Simulation::new(&taut_formats::from_toml(&text, "", &Default::default()).unwrap().scene).unwrap();
    step(&mut world, 20);
    for _ in 0..20 {
        adopted.step(1.0 / 60.0).and(rebuilt.step(1.0 / 60.0)).unwrap();
    }
    assert_eq!(adopted.world().state_hash(), world.state_hash());
    for (index, body) in scene.bodies.iter().enumerate() {
        let apart = adopted.body_state(index).pose.to_local(rebuilt.body_state(index).pose);
        // A rebuilt world starts with no forces in its joints.
        assert!(apart.position.length() < 5e-3 && apart.rotation.vector().length() < 1e-2, "{}: {apart:?}", body.name);
    }
}

#[test]
fn what_a_scene_cannot_say_is_listed() {
    let mut world = World::new();
    let corners = [[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]
        .map(|at| world.add_body(BodyDef::dynamic().at(at).lock_rotation()).unwrap());
    world.add_joint(JointDef::area(corners, 0.5)).unwrap();
    let losses = Simulation::from_world(world).1.warnings().to_vec();
    assert!(losses.len() == 2 && losses[0].contains("locked rotation") && losses[1].contains("an area"), "{losses:?}");
}

#[cfg(feature = "f64")]
#[test]
fn world_in_double_precision_is_examined_in_it() {
    let mut world = taut_f64::World::new();
    let body = world.add_body(taut_f64::BodyDef::dynamic().mass(taut_f64::Mass::new(5.0, [1e-9; 3]))).unwrap();
    world.add_collider(body, taut_f64::ColliderDef::sphere(0.5)).unwrap();
    let diagnosis = Doctor::new().with_duration(0.5).examine(&Patient::world_f64(&world, 0.01).unwrap()).unwrap();
    assert_eq!(diagnosis.findings[0].cause, Cause::BadInertia);
    assert_eq!(diagnosis.cure.unwrap().tuning.precision, taut_doctor::Precision::F64);
}
