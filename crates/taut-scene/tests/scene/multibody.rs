//! Joint-space queries, against closed forms and against derivatives of the bodies' poses.

use taut_scene::{
    Axis, Body, Inertial, Joint, JointKind, Mat3, Multibody, MultibodyState, Pose, Quat, Scene, Twist, Vec3,
};

use crate::jacobians::KINDS;
use crate::{Dice, assert_near};

/// The step of the differences, in s.
const STEP: f64 = 1e-4;

fn point_mass(name: &str, mass: f64, position: [f64; 3]) -> Body {
    let mut body = Body::dynamic(name).with_position(position);
    body.inertial = Some(Inertial { mass, ..Inertial::default() });
    body
}

/// Point masses of 2 and 3 kg at the ends of links of 0.7 and 0.4 m, which turn about z with gravity along −y.
pub fn two_link_arm() -> Scene {
    let mut scene = Scene::default();
    scene.gravity = Vec3::new(0.0, -10.0, 0.0);
    let upper = scene.add_body(point_mass("upper", 2.0, [0.7, 0.0, 0.0]));
    let lower = scene.add_body(point_mass("lower", 3.0, [1.1, 0.0, 0.0]));
    scene.join("shoulder", JointKind::Hinge, None, upper, Pose::IDENTITY);
    scene.join("elbow", JointKind::Hinge, Some(upper), lower, Pose::at([0.7, 0.0, 0.0]));
    scene
}

/// A branching tree with every kind of joint, some of them from child to parent. Odd seeds have a floating base.
pub fn random_tree(dice: &mut Dice, seed: usize) -> Scene {
    let mut scene = Scene::default();
    let kinds: Vec<JointKind> = KINDS.into_iter().filter(|&kind| kind != JointKind::Distance).collect();
    for index in 0..=kinds.len() {
        let mut body = Body::dynamic(format!("link{index}"));
        let inertia = Mat3::diagonal(dice.vector() * 0.1 + Vec3::splat(0.3)).rotated(dice.pose().rotation);
        body.inertial = Some(Inertial { mass: 2.0 + dice.number(), center: dice.vector(), inertia });
        body.gravity_scale = 1.0 + 0.5 * dice.number();
        body.pose = dice.pose();
        let body = scene.add_body(body);
        let kind = kinds[(index + seed) % kinds.len()];
        let parent = index.checked_sub(1 + usize::from(index > 2 && dice.number() > 0.3));
        let frame = dice.pose();
        let name = format!("joint{index}");
        let joint = match parent {
            None if seed % 2 == 1 => continue,
            Some(parent) if seed % 4 >= 2 && dice.number() > 0.0 => scene.join(name, kind, Some(body), parent, frame),
            _ => scene.join(name, kind, parent, body, frame),
        };
        joint.axes.iter_mut().for_each(|axis| axis.armature = 0.1 + 0.1 * dice.number());
    }
    scene
}

pub fn random_state(dice: &mut Dice, multibody: &Multibody) -> MultibodyState {
    let mut state = multibody.start().clone();
    state.positions.iter_mut().chain(&mut state.velocities).for_each(|number| *number = dice.number());
    state
}

/// Whether the three coordinates from this one on are a rotation vector.
fn starts_rotation_vector(scene: &Scene, multibody: &Multibody, index: usize) -> bool {
    let coordinate = &multibody.coordinates()[index];
    let has_angles = |joint: usize| matches!(scene.joints[joint].kind, JointKind::General | JointKind::Universal);
    coordinate.name.ends_with(".rx") && !coordinate.joint.is_some_and(has_angles)
}

/// The state after `time` at steady accelerations, to third order.
fn after(scene: &Scene, multibody: &Multibody, state: &MultibodyState, rates: &[f64], time: f64) -> MultibodyState {
    let travel: Vec<f64> = state.velocities.iter().zip(rates).map(|(v, a)| (v + a * time / 2.0) * time).collect();
    let mut later = state.clone();
    for index in 0..travel.len() {
        later.positions[index] += travel[index];
        later.velocities[index] += rates[index] * time;
    }
    for index in (0..travel.len()).filter(|&index| starts_rotation_vector(scene, multibody, index)) {
        let rotation = |all: &[f64]| Quat::from_rotation_vector(Vec3::new(all[index], all[index + 1], all[index + 2]));
        let turned = rotation(&travel) * rotation(&state.positions);
        later.positions[index..][..3].copy_from_slice(&turned.to_rotation_vector().to_array());
    }
    later
}

fn twist(multibody: &Multibody, state: &MultibodyState, body: usize, point: Vec3) -> Twist {
    let v = multibody.at(state).unwrap().jacobian(body, point).unwrap().times(&state.velocities);
    Twist { linear: Vec3::new(v[0], v[1], v[2]), angular: Vec3::new(v[3], v[4], v[5]) }
}

#[track_caller]
fn assert_all_near(found: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(found.len(), expected.len());
    let is_near = found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(is_near, "{found:?} is not {expected:?}");
}

#[test]
fn two_link_arm_has_the_textbook_equations() {
    let mut scene = two_link_arm();
    scene.joints[1].axes[0].armature = 0.05;
    let arm = Multibody::new(&scene).unwrap();
    let mut state = arm.start().clone();
    state.positions = vec![0.3, 1.1];
    state.velocities = vec![-2.0, 1.5];
    let posed = arm.at(&state).unwrap();

    let (sin, cos) = 1.1_f64.sin_cos();
    let cross = 3.0 * 0.7 * 0.4;
    let outer = 3.0 * 0.4 * 0.4;
    let mass = [5.0 * 0.7 * 0.7 + outer + 2.0 * cross * cos, outer + cross * cos, outer + cross * cos, outer + 0.05];
    assert_all_near(&posed.mass_matrix().unwrap().into_vec(), &mass, 1e-14);
    let on_elbow = 3.0 * 10.0 * 0.4 * 1.4_f64.cos();
    let gravity = [5.0 * 10.0 * 0.7 * 0.3_f64.cos() + on_elbow, on_elbow];
    assert_all_near(&posed.gravity_forces(), &gravity, 1e-13);
    let coriolis = [-cross * sin * (2.0 * -2.0 * 1.5 + 1.5 * 1.5), cross * sin * 4.0];
    assert_all_near(&posed.bias_forces(), &[gravity[0] + coriolis[0], gravity[1] + coriolis[1]], 1e-13);
}

#[test]
fn jacobians_are_the_derivatives_of_the_poses() {
    for seed in 0..22 {
        let mut dice = Dice(seed as u64);
        let scene = random_tree(&mut dice, seed);
        let tree = Multibody::new(&scene).unwrap();
        let state = random_state(&mut dice, &tree);
        let steady = vec![0.0; state.positions.len()];
        let ends = [-STEP, STEP].map(|time| after(&scene, &tree, &state, &steady, time));
        let [early, late] = ends.each_ref().map(|state| tree.at(state).unwrap());
        for body in 0..scene.bodies.len() {
            let point = dice.vector();
            let [from, to] = [&early, &late].map(|posed| posed.pose(body).unwrap());
            let found = twist(&tree, &state, body, point);
            assert_near(found.linear, (to.transform_point(point) - from.transform_point(point)) / (2.0 * STEP), 1e-5);
            assert_near(
                found.angular,
                (to.rotation * from.rotation.inverse()).to_rotation_vector() / (2.0 * STEP),
                1e-5,
            );
        }
        let drift = (late.center_of_mass().unwrap() - early.center_of_mass().unwrap()) / (2.0 * STEP);
        let found = tree.at(&state).unwrap().center_of_mass_jacobian().unwrap().times(&state.velocities);
        assert_all_near(&found, &drift.to_array(), 1e-5);
    }
}

/// d'Alembert: τ = Σ Jᵀ (the change of each body's momentum, less its weight).
#[test]
fn inverse_dynamics_accounts_for_every_bodys_change_of_momentum() {
    for seed in 0..22 {
        let mut dice = Dice(100 + seed as u64);
        let scene = random_tree(&mut dice, seed);
        let tree = Multibody::new(&scene).unwrap();
        let state = random_state(&mut dice, &tree);
        let accelerations = random_state(&mut dice, &tree).velocities;
        let posed = tree.at(&state).unwrap();
        let mut expected: Vec<f64> =
            tree.coordinates().iter().zip(&accelerations).map(|(c, a)| c.armature * a).collect();
        for (index, body) in scene.bodies.iter().enumerate() {
            let own = body.mass_properties();
            let [early, late] = [-STEP, STEP].map(|time| {
                let state = after(&scene, &tree, &state, &accelerations, time);
                let rotation = tree.at(&state).unwrap().pose(index).unwrap().rotation;
                let twist = twist(&tree, &state, index, own.center);
                [twist.linear * own.mass, own.inertia.rotated(rotation) * twist.angular]
            });
            let force = (late[0] - early[0]) / (2.0 * STEP) - scene.gravity * (own.mass * body.gravity_scale);
            let wrench = Twist { linear: force, angular: (late[1] - early[1]) / (2.0 * STEP) }.to_array();
            let jacobian = posed.jacobian(index, own.center).unwrap();
            for (column, sum) in expected.iter_mut().enumerate() {
                *sum += (0..6).map(|row| jacobian[row][column] * wrench[row]).sum::<f64>();
            }
        }
        let largest = expected.iter().fold(0.0_f64, |most, force| most.max(force.abs()));
        let forces = posed.inverse_dynamics(&accelerations).unwrap();
        assert_all_near(&forces, &expected, 1e-6 * largest);

        let mass = posed.mass_matrix().unwrap();
        let sum: Vec<f64> = mass.times(&accelerations).iter().zip(posed.bias_forces()).map(|(a, b)| a + b).collect();
        assert_all_near(&forces, &sum, 1e-13 * largest);
        let diagonal: Vec<f64> = (0..sum.len()).map(|index| mass[index][index]).collect();
        assert_all_near(&posed.mass_matrix_diagonal(), &diagonal, 1e-12);
    }
}

#[test]
fn start_is_the_scenes_own_pose_and_positions_are_those_of_its_joints() {
    for seed in 0..12 {
        let mut dice = Dice(200 + seed as u64);
        let mut scene = random_tree(&mut dice, seed);
        for axis in Multibody::new(&scene).unwrap().coordinates().iter().filter_map(|coordinate| coordinate.axis) {
            scene.set_joint_position(axis, dice.number()).unwrap();
        }
        let tree = Multibody::new(&scene).unwrap();
        let posed = tree.at(tree.start()).unwrap();
        for (index, body) in scene.bodies.iter().enumerate() {
            let point = dice.vector();
            assert_near(posed.pose(index).unwrap().transform_point(point), body.pose.transform_point(point), 1e-12);
        }
    }
}

#[test]
fn bases_come_first_and_locked_axes_and_loops_have_no_coordinates() {
    let mut scene = two_link_arm();
    let [cart, wheel, mast] = ["cart", "wheel", "mast"].map(|name| scene.add_body(point_mass(name, 1.0, [0.0; 3])));
    scene.join("axle", JointKind::Cylindrical, Some(cart), wheel, Pose::IDENTITY).axes[0] = Axis::limited(0.0, 0.0);
    scene.join("foot", JointKind::Weld, Some(cart), mast, Pose::IDENTITY);
    scene.join("closure", JointKind::Ball, None, 1, Pose::IDENTITY);
    scene.joints.insert(0, Joint::new("rope", JointKind::Distance, Some(1), mast));
    let names = |tree: Multibody| tree.coordinates().iter().map(|own| own.name.clone()).collect::<Vec<_>>().join(" ");
    let base = "cart.x cart.y cart.z cart.rx cart.ry cart.rz";
    assert_eq!(names(Multibody::new(&scene).unwrap()), format!("{base} shoulder elbow axle.rz"));
    assert_eq!(names(Multibody::containing(&scene, mast).unwrap()), format!("{base} axle.rz"));
    assert_eq!(names(Multibody::containing(&scene, 0).unwrap()), "shoulder elbow");
}

#[test]
fn mass_matrix_keeps_its_digits_far_from_the_origin() {
    let near = random_tree(&mut Dice(7), 1);
    let mut far = Scene::default();
    far.append(near.clone(), Pose::at([1e6, -1e6, 1e6]), "").unwrap();
    let [near, far] = [near, far].map(|scene| {
        let tree = Multibody::new(&scene).unwrap();
        tree.at(tree.start()).unwrap().mass_matrix().unwrap().into_vec()
    });
    assert_all_near(&far, &near, 1e-6);
}

#[test]
fn bad_queries_are_refused_with_the_value_and_the_cure() {
    let mut scene = two_link_arm();
    let other = scene.add_body(point_mass("other", 1.0, [0.0; 3]));
    let arm = Multibody::containing(&scene, 0).unwrap();
    let posed = arm.at(arm.start()).unwrap();
    let mut state = arm.start().clone();
    state.positions[1] = f64::NAN;
    let empty = Multibody::new(&Scene::default()).unwrap();
    let mut crowd = Scene::default();
    crowd.bodies.extend((0..700).map(|index| point_mass(&index.to_string(), 1.0, [0.0; 3])));
    let crowd = Multibody::new(&crowd).unwrap();
    for (error, expected) in [
        (arm.at(&state).unwrap_err(), "the positions have NaN for `elbow`"),
        (posed.inverse_dynamics(&[1.0]).unwrap_err(), "there are 1 accelerations; give 2"),
        (posed.jacobian(other, Vec3::ZERO).unwrap_err(), "body 2 is in another tree"),
        (Multibody::containing(&scene, 9).unwrap_err(), "there is no body 9; give an index below 3"),
        (empty.at(empty.start()).unwrap().center_of_mass().unwrap_err(), "nothing with a mass"),
        (crowd.at(crowd.start()).unwrap().mass_matrix().unwrap_err(), "there are 4200 coordinates"),
    ] {
        assert!(error.to_string().contains(expected), "{error}");
    }
}
