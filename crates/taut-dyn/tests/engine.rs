//! The one API, in each precision that is compiled.

use taut_scene::{
    Activation, Actuator, AxisChange, AxisId, Body, BodyKind, Engine, Filter, Geometry, Inertial, JointKind,
    JointQuantity, Measure, MotorCommand, Mount, Pose, Precision, Property, Quantity, Quat, Ray, Scene, Sensor,
    Stiffness, Target, Vec3,
};

const DT: f64 = 1.0 / 60.0;

fn engines(scene: &Scene) -> Vec<Box<dyn Engine>> {
    let compiled = Precision::ALL.into_iter().filter(|&precision| precision == Precision::F32 || cfg!(feature = "f64"));
    compiled.map(|precision| taut_dyn::start(scene, precision).unwrap()).collect()
}

fn tolerance(engine: &dyn Engine) -> f64 {
    if engine.precision() == Precision::F64 { 1e-12 } else { 2e-5 }
}

fn ball(name: &str, x: f64) -> Body {
    Body::dynamic(name).with_position([x, 0.0, 0.0]).with_collider(Geometry::Sphere { radius: 0.25 })
}

/// Balls at x = 1 and 2 on hinges about z at x = 0 and 1, and a third at x = 3 that is welded to the second.
fn arm() -> Scene {
    let mut scene = Scene::default();
    scene.gravity = Vec3::ZERO;
    for (name, x) in [("upper", 1.0), ("lower", 2.0), ("hand", 3.0)] {
        scene.add_body(ball(name, x));
    }
    scene.join("shoulder", JointKind::Hinge, None, 0, Pose::IDENTITY);
    scene.join("elbow", JointKind::Hinge, Some(0), 1, Pose::at(Vec3::X));
    scene.join("wrist", JointKind::Weld, Some(1), 2, Pose::IDENTITY);
    scene
}

fn axis(joint: usize) -> AxisId {
    AxisId { joint, axis: 0 }
}

fn change(id: AxisId, position: f64, velocity: f64) -> AxisChange {
    AxisChange { id, position: Some(position), velocity: Some(velocity) }
}

#[test]
fn each_precision_starts_its_own_engine_or_names_the_feature() {
    assert_eq!(taut_dyn::start(&arm(), Precision::F32).unwrap().precision(), Precision::F32);
    match taut_dyn::start(&arm(), Precision::F64) {
        Ok(engine) => assert!(cfg!(feature = "f64") && engine.precision() == Precision::F64),
        Err(error) => assert!(!cfg!(feature = "f64") && error.to_string().contains("feature `f64`")),
    }
}

#[test]
fn hand_of_a_two_link_arm_is_where_trigonometry_puts_it() {
    let [q1, q2, w1, w2] = [0.7_f64, -1.9, 1.5, -0.4];
    let upper = Vec3::new(q1.cos(), q1.sin(), 0.0);
    let lower = Vec3::new((q1 + q2).cos(), (q1 + q2).sin(), 0.0) * 2.0;
    let velocity = Vec3::Z.cross(upper) * w1 + Vec3::Z.cross(lower) * (w1 + w2);
    for mut engine in engines(&arm()) {
        engine.set_joint_states(&[change(axis(1), q2, w2), change(axis(0), q1, w1)]).unwrap();
        let hand = engine.body_state(2);
        assert!((hand.pose.position - (upper + lower)).length() < tolerance(engine.as_ref()));
        assert!((hand.linear_velocity - velocity).length() < tolerance(engine.as_ref()));
    }
}

#[test]
fn every_kind_of_joint_reads_back_what_was_set_with_its_whole_turns() {
    let cases: [(JointKind, &[f64]); 11] = [
        (JointKind::Hinge, &[20.0]),
        (JointKind::Slider, &[-0.8]),
        (JointKind::Ball, &[0.5, -1.0, 1.5]),
        (JointKind::Universal, &[9.0, -7.0]),
        (JointKind::Cylindrical, &[0.4, -11.0]),
        (JointKind::Planar, &[0.4, -0.3, 8.0]),
        (JointKind::PointOnLine, &[0.6]),
        (JointKind::Distance, &[1.2]),
        (JointKind::Cone { swing: 1.0 }, &[7.5]),
        (JointKind::Screw { pitch: 0.05 }, &[-15.0]),
        (JointKind::General, &[0.1, 0.2, 0.3, 7.0, -0.9, -10.0]),
    ];
    for (kind, positions) in cases {
        let mut scene = Scene::default();
        let bodies = [scene.add_body(ball("a", 0.0)), scene.add_body(ball("b", 1.0))];
        scene.bodies[0].angular_velocity = Vec3::new(0.3, -0.2, 0.5);
        scene.join(
            "joint",
            kind,
            Some(bodies[0]),
            bodies[1],
            Pose::new([0.5, 0.2, 0.0], Quat::from_rpy(0.3, 0.6, 0.9)),
        );
        let changes = positions
            .iter()
            .enumerate()
            .map(|(axis, &at)| change(AxisId { joint: 0, axis }, at, 0.7 - 0.3 * axis as f64));
        let changes: Vec<_> = changes.collect();
        for mut engine in engines(&scene) {
            engine.set_joint_states(&changes).unwrap();
            for change in &changes {
                for (quantity, given) in
                    [(JointQuantity::Position, change.position), (JointQuantity::Velocity, change.velocity)]
                {
                    let error = engine.joint_value(change.id, quantity).unwrap() - given.unwrap();
                    assert!(error.abs() < tolerance(engine.as_ref()), "{kind:?}, {change:?}, {quantity:?}: {error}");
                }
            }
        }
    }
}

#[test]
fn refused_changes_move_nothing() {
    let good = change(axis(0), 1.0, 1.0);
    let cases = [
        (change(axis(7), 1.0, 0.0), "there is no joint 7"),
        (change(AxisId { joint: 1, axis: 1 }, 1.0, 0.0), "has no axis 1"),
        (change(axis(1), f64::NAN, 0.0), "give a finite number"),
        (change(axis(1), 1e9, 0.0), "`elbow` would turn by"),
    ];
    for mut engine in engines(&arm()) {
        let before = engine.state_hash();
        for (bad, message) in cases {
            let error = engine.set_joint_states(&[good, bad]).unwrap_err().to_string();
            assert!(error.contains(message), "{error}");
            assert_eq!(engine.state_hash(), before);
        }
        assert!(engine.set_body_states(&[(9, engine.body_state(0))]).is_err());
        assert_eq!(engine.joint_value(AxisId { joint: 0, axis: 1 }, JointQuantity::Effort), None);
        assert_eq!(engine.merged_body(9), None);
    }
}

#[test]
fn bodies_go_back_when_the_engine_refuses_a_later_one() {
    let mut engine = taut_dyn::start(&arm(), Precision::F32).unwrap();
    let before = engine.body_state(0);
    // This speed is finite, but not in single precision.
    assert!(engine.set_joint_states(&[change(axis(0), 1.0, 0.0), change(axis(1), 0.0, 1e300)]).is_err());
    assert_eq!(engine.body_state(0), before);
}

#[test]
fn forks_snapshots_and_exports_go_on_as_the_original_does() {
    let scene = arm();
    for (mut engine, mut restored) in engines(&scene).into_iter().zip(engines(&scene)) {
        engine.set_target(axis(0), Some(Target::Position(1.0))).unwrap();
        engine.set_servo_stiffness(axis(0), Stiffness::Physical { stiffness: 900.0, damping: 50.0 }).unwrap();
        engine.step(DT).unwrap();
        // At the start the spring pulls with k × 1 rad, and has barely moved.
        assert!((engine.joint_value(axis(0), JointQuantity::Effort).unwrap() - 900.0).abs() < 20.0);

        let mut fork = engine.fork();
        restored.restore(&engine.snapshot()).unwrap();
        let (exported, mut copy) = engine.export(&scene);
        for one in [&mut engine, &mut fork, &mut restored, &mut copy] {
            (0..10).for_each(|_| one.step(DT).unwrap());
        }
        assert_eq!([fork.state_hash(), restored.state_hash()], [engine.state_hash(); 2]);
        assert_eq!(exported.body_index("hand"), None);
        assert_eq!(copy.body_state(exported.body_index("upper").unwrap()), engine.body_state(0));

        let elbow = axis(exported.joint_index("elbow").unwrap());
        copy.set_joint_states(&[change(elbow, 0.5, 0.0)]).unwrap();
        assert!((copy.joint_value(elbow, JointQuantity::Position).unwrap() - 0.5).abs() < tolerance(copy.as_ref()));
    }
}

#[test]
fn welded_bodies_are_one_to_the_solver_and_apart_to_queries() {
    for mut engine in engines(&arm()) {
        let [upper, lower, hand] = [0, 1, 2].map(|body| engine.merged_body(body).unwrap());
        assert!(lower == hand && upper.index != lower.index && hand.kind == BodyKind::Dynamic);
        assert!((hand.mass / upper.mass - 2.0).abs() < 1e-6);
        assert_eq!([0, 1, 2].map(|joint| engine.is_joint_active(joint)), [true, true, false]);

        let ray = Ray { origin: Vec3::X * 5.0, direction: Vec3::X * -3.0, length: f64::INFINITY };
        for (ignored, body) in [(&[][..], 2), (&[2], 1), (&[2, 1], 0)] {
            let hit = engine.cast_rays(&[ray], ignored).unwrap()[0].unwrap();
            assert_eq!(hit.body, body);
            assert!((hit.distance - (3.75 - body as f64)).abs() < 1e-5);
        }
        let crossed = engine.cast_segment([Vec3::ZERO, Vec3::X * 2.0], Filter::ALL);
        assert_eq!(crossed.iter().map(|hit| hit.body).collect::<Vec<_>>(), [0, 1]);
        let near = engine.near_body(0, Pose::at([3.0, 0.6, 0.0]), 0.2);
        assert!(near.len() == 1 && near[0].body == 2 && (near[0].distance - 0.1).abs() < 1e-5, "{near:?}");
    }
}

#[test]
fn added_body_can_be_set() {
    for mut engine in engines(&arm()) {
        let added = engine.add_body(&ball("thrown", 9.0)).unwrap();
        let mut state = engine.body_state(added);
        state.pose.position = Vec3::Y * 4.0;
        engine.set_body_states(&[(added, state)]).unwrap();
        assert_eq!(engine.body_state(added), state);
    }
}

/// The arm, with a motor that lags on its shoulder and an accelerometer on its hand.
fn rigged_arm() -> Scene {
    let mut scene = arm();
    let mut motor = Actuator::motor("motor", vec![(axis(0), 50.0)]);
    motor.dynamics = Activation::Filter { time_constant: 0.2 };
    scene.rig.actuators.push(motor);
    let mount = Mount { body: 2, pose: Pose::IDENTITY };
    let measure = Measure::AtMount { quantity: Quantity::Accelerometer, mount, reference: None };
    scene.rig.sensors.push(Sensor::new("shake", measure));
    scene
}

fn edit_and_step(engine: &mut dyn Engine) {
    engine.set_control(0, 3.0).unwrap();
    let command = MotorCommand { position: Some(1.0), velocity: 0.5, force: 2.0, stiffness: 90.0, damping: 9.0 };
    engine.set_motor_command(axis(1), command).unwrap();
    let spare = engine.add_body(&ball("spare", 9.0)).unwrap();
    engine.remove_body(spare).unwrap();
    let load = engine.add_body(&ball("load", 4.0)).unwrap();
    engine.add_weld("grip", Some(2), load, [f64::INFINITY; 2]).unwrap();
    let heavier = Inertial { center: Vec3::Y * 0.1, ..engine.inertial(2).unwrap().scaled(2.0) };
    engine.set_property(Property::Inertial(2, heavier)).unwrap();
    engine.set_property(Property::Damping(axis(1), 4.0)).unwrap();
    for _ in 0..5 {
        engine.apply_force_at(2, Vec3::Y, Vec3::Z).unwrap();
        engine.step(DT).unwrap();
    }
}

#[test]
fn a_snapshot_carries_every_edit_to_a_fresh_engine_and_an_earlier_one_takes_them_back() {
    let scene = rigged_arm();
    for (mut edited, mut fresh) in engines(&scene).into_iter().zip(engines(&scene)) {
        let start = edited.snapshot();
        edit_and_step(edited.as_mut());
        let saved = edited.snapshot();
        fresh.restore(&saved).unwrap();
        assert_eq!(fresh.snapshot(), saved);
        assert_eq!(fresh.joint_wrenches(&[0, 1, 2, 3]), edited.joint_wrenches(&[0, 1, 2, 3]));
        for _ in 0..3 {
            assert_eq!(fresh.read_sensors(), edited.read_sensors());
            [&mut fresh, &mut edited].into_iter().for_each(|engine| engine.step(DT).unwrap());
        }
        assert_eq!(fresh.state_hash(), edited.state_hash());

        edited.restore(&start).unwrap();
        assert_eq!((edited.body_count(), edited.joint_index("grip")), (3, None));
        edit_and_step(edited.as_mut());
        assert_eq!(edited.snapshot(), saved);
    }
}

#[test]
fn a_snapshot_that_is_damaged_or_of_another_scene_is_refused_and_changes_nothing() {
    for (mut engine, mut other) in engines(&arm()).into_iter().zip(engines(&rigged_arm())) {
        edit_and_step(other.as_mut());
        let before = engine.snapshot();
        let mut bytes = other.snapshot();
        assert!(engine.restore(&bytes).unwrap_err().to_string().contains("1 actuators, not 0"));
        bytes[40] ^= 1;
        assert!(engine.restore(&bytes).unwrap_err().to_string().contains("changed since it was saved"));
        assert_eq!(engine.snapshot(), before);
    }
}

#[test]
fn edits_of_what_the_scene_lacks_are_errors() {
    for mut engine in engines(&arm()) {
        let before = engine.snapshot();
        let properties = [
            Property::Friction(3, 1.0),
            Property::Friction(0, f64::NAN),
            Property::Inertial(0, Inertial::default()),
            Property::Armature(axis(2), 1.0),
            Property::ActuatorGain(0, [1.0; 3]),
        ];
        assert!(properties.into_iter().all(|property| engine.set_property(property).is_err()));
        assert!(engine.set_motor_command(axis(2), MotorCommand::default()).is_err());
        assert!(engine.set_motor_command(axis(0), MotorCommand { damping: -1.0, ..Default::default() }).is_err());
        assert!(engine.set_activation(0, 1.0).is_err() && engine.apply_force_at(3, Vec3::X, Vec3::X).is_err());
        assert!(engine.add_weld("new", None, 3, [1.0; 2]).is_err());
        assert!(engine.remove_body(3).is_err() && engine.remove_joint(3).is_err());
        assert_eq!(engine.joint_wrenches(&[3]), [None]);
        assert_eq!(engine.snapshot(), before);
    }
}
