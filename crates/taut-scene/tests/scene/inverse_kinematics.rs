//! Inverse kinematics.

use taut_scene::{Axis, AxisId, Coupling, IkOptions, IkSolution, IkTarget, JointKind, Multibody, Pose, Scene, Vec3};

use crate::multibody::{random_state, random_tree, two_link_arm};
use crate::{Dice, assert_near};

const HAND: usize = 1;

fn reach(scene: &Scene, start: &[f64], position: [f64; 3], restarts: u32) -> IkSolution {
    let arm = Multibody::new(scene).unwrap();
    let mut state = arm.start().clone();
    state.positions = start.into();
    let mut options = IkOptions::default();
    options.tolerance = 1e-10;
    options.restarts = restarts;
    arm.inverse_kinematics(&state, &[IkTarget::position(HAND, position)], &options).unwrap()
}

/// The elbow's angle by the law of cosines.
fn elbow_for(distance: f64) -> f64 {
    ((distance * distance - 0.7 * 0.7 - 0.4 * 0.4) / (2.0 * 0.7 * 0.4)).acos()
}

#[test]
fn arm_takes_the_elbow_that_is_nearer_to_its_start() {
    for side in [1.0, -1.0] {
        let found = reach(&two_link_arm(), &[0.5, side], [0.6, 0.6, 0.0], 0);
        assert!(found.converged);
        assert!((found.state.positions[1] - side * elbow_for(0.6 * 2.0_f64.sqrt())).abs() < 1e-9, "{found:?}");
    }
}

#[test]
fn arm_stretches_towards_a_target_out_of_reach() {
    let found = reach(&two_link_arm(), &[0.2, 1.0], [0.0, 3.0, 0.0], 0);
    assert!(!found.converged);
    assert!((found.position_error - 1.9).abs() < 1e-8, "{found:?}");
}

#[test]
fn joint_stops_at_its_limit_while_the_others_do_their_best() {
    let mut scene = two_link_arm();
    scene.joints[1].axes[0] = Axis::limited(0.1, 1.0);
    let found = reach(&scene, &[0.0, 0.5], [0.0, 0.5, 0.0], 0);
    assert_eq!(found.state.positions[1], 1.0);
    let shortest = (0.7 * 0.7 + 0.4 * 0.4 + 2.0 * 0.7 * 0.4 * 1.0_f64.cos()).sqrt();
    assert!((found.position_error - (shortest - 0.5)).abs() < 1e-8, "{found:?}");
}

#[test]
fn restarts_get_out_of_a_singular_pose() {
    assert!(!reach(&two_link_arm(), &[0.0, 0.0], [0.8, 0.0, 0.0], 0).converged);
    let found = reach(&two_link_arm(), &[0.0, 0.0], [0.8, 0.0, 0.0], 3);
    assert!((found.state.positions[1].cos() - elbow_for(0.8).cos()).abs() < 1e-9, "{found:?}");
}

#[test]
fn coupled_joint_follows_its_leader_and_its_limits_bind_that() {
    let mut scene = two_link_arm();
    let [shoulder, elbow] = [0, 1].map(|joint| AxisId { joint, axis: 0 });
    scene.couplings.push(Coupling::new(shoulder, elbow, -2.0, 0.1));
    let hand = [0.7 * 0.4_f64.cos() + 0.4 * 0.3_f64.cos(), 0.7 * 0.4_f64.sin() - 0.4 * 0.3_f64.sin(), 0.0];
    let free = reach(&scene, &[0.1, 0.0], hand, 0).state.positions;
    assert_near(Vec3::new(free[0], free[1], 0.0), [0.4, -0.7, 0.0], 1e-9);
    scene.joints[1].axes[0] = Axis::limited(-0.5, 0.5);
    let held = reach(&scene, &[0.1, 0.0], hand, 0).state.positions;
    assert_near(Vec3::new(held[0], held[1], 0.0), [0.3, -0.5, 0.0], 1e-12);
}

#[test]
fn cone_keeps_its_swing() {
    let mut scene = two_link_arm();
    scene.joints.clear();
    scene.bodies.remove(0);
    scene.bodies[0].pose = Pose::at(Vec3::Z);
    scene.join("neck", JointKind::Cone { swing: 0.5 }, None, 0, Pose::IDENTITY);
    let neck = Multibody::new(&scene).unwrap();
    let found =
        neck.inverse_kinematics(neck.start(), &[IkTarget::position(0, Vec3::X)], &IkOptions::default()).unwrap();
    assert_near(neck.at(&found.state).unwrap().pose(0).unwrap().position, [0.5_f64.sin(), 0.0, 0.5_f64.cos()], 1e-9);
}

#[test]
fn trees_of_every_joint_meet_two_poses_that_they_can_have() {
    for seed in 0..22 {
        let mut dice = Dice(300 + seed as u64);
        let mut scene = random_tree(&mut dice, seed);
        scene.joints.iter_mut().flat_map(|joint| &mut joint.axes).for_each(|axis| *axis = Axis::limited(-0.6, 0.6));
        let tree = Multibody::new(&scene).unwrap();
        let base = tree.coordinates().iter().filter(|coordinate| coordinate.joint.is_none()).count();
        let mut goal = random_state(&mut dice, &tree);
        goal.positions.iter_mut().for_each(|position| *position *= 0.5);
        goal.positions[..base].copy_from_slice(&tree.start().positions[..base]);
        let targets = [5, 11].map(|body| IkTarget::pose(body, tree.at(&goal).unwrap().pose(body).unwrap()));

        let mut options = IkOptions::default();
        options.restarts = 5;
        let found = tree.inverse_kinematics(tree.start(), &targets, &options).unwrap();
        assert!(found.converged, "seed {seed}: {found:?}");
        assert_eq!(found.state.positions[..base], goal.positions[..base]);
        for (position, coordinate) in found.state.positions.iter().zip(tree.coordinates()) {
            assert!((coordinate.limits[0]..=coordinate.limits[1]).contains(position), "seed {seed}: {coordinate:?}");
        }
        for target in targets {
            let pose = tree.at(&found.state).unwrap().pose(target.body).unwrap();
            assert_near(pose.position, target.position.unwrap(), 1e-6);
            assert_near(pose.rotation.rotate(Vec3::X), target.orientation.unwrap().rotate(Vec3::X), 1e-6);
        }
    }
}

#[test]
fn bad_searches_are_refused() {
    let arm = Multibody::new(&two_link_arm()).unwrap();
    let refusal = |targets: &[IkTarget], edit: fn(&mut IkOptions)| {
        let mut options = IkOptions::default();
        edit(&mut options);
        arm.inverse_kinematics(arm.start(), targets, &options).unwrap_err().to_string()
    };
    let target = [IkTarget::position(HAND, Vec3::X)];
    assert!(refusal(&[], |_| {}).contains("the count of targets is 0"));
    assert!(refusal(&[IkTarget::position(7, Vec3::X)], |_| {}).contains("there is no body 7"));
    assert!(refusal(&[IkTarget::position(HAND, [f64::NAN; 3])], |_| {}).contains("give finite numbers"));
    assert!(refusal(&target, |options| options.restarts = u32::MAX).contains("give 1 to 1000000"));
    assert!(refusal(&target, |options| options.coordinates = Some(vec![2])).contains("a coordinate is 2"));
}
