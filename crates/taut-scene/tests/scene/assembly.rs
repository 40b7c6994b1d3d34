use taut_scene::{Assembly, Body, BodyKind, BodyState, Coupling, JointKind, Pose, Scene, Vec3};

use crate::joints::{arm, main_axis};
use crate::{Dice, assert_near};

fn state(body: &Body) -> BodyState {
    BodyState { pose: body.pose, linear_velocity: body.linear_velocity, angular_velocity: body.angular_velocity }
}

/// Linear momentum, and angular momentum about the origin.
fn momentum(scene: &Scene) -> (Vec3, Vec3) {
    scene.bodies.iter().fold((Vec3::ZERO, Vec3::ZERO), |(linear, angular), body| {
        let mass = body.mass_properties().transformed(body.pose);
        let own = body.linear_velocity * mass.mass;
        (linear + own, angular + mass.center.cross(own) + mass.inertia * body.angular_velocity)
    })
}

#[test]
fn merged_links_keep_their_frames_and_their_momentum() {
    let mut dice = Dice(8);
    let mut scene = arm(4);
    scene.joints.clear();
    for body in &mut scene.bodies {
        body.pose = dice.pose();
        body.linear_velocity = dice.vector();
        body.angular_velocity = dice.vector();
        body.colliders[0].pose = dice.pose();
    }
    for child in 0..3 {
        scene.join(format!("weld{child}"), JointKind::Weld, Some(child + 1), child, dice.pose());
    }
    let assembly = Assembly::new(&scene).unwrap();
    assert_eq!((assembly.scene.bodies.len(), &assembly.collider_links[0][..]), (1, &[0, 1, 2, 3][..]));
    let mut apart = scene.clone();
    for (body, link) in apart.bodies.iter_mut().zip(&assembly.links) {
        let now = link.state(state(&assembly.scene.bodies[0]));
        assert_near(now.pose.position, body.pose.position, 1e-14);
        assert_near(link.merged_state(now).linear_velocity, assembly.scene.bodies[0].linear_velocity, 1e-14);
        body.linear_velocity = now.linear_velocity;
        body.angular_velocity = now.angular_velocity;
    }
    for after in [&assembly.scene, &apart] {
        assert_near(momentum(after).0, momentum(&scene).0, 1e-12);
        assert_near(momentum(after).1, momentum(&scene).1, 1e-12);
    }
}

#[test]
fn welds_that_can_break_or_start_open_stay_joints() {
    let mut scene = arm(3);
    scene.lock_joint(1);
    scene.lock_joint(2);
    assert_eq!(Assembly::new(&scene).unwrap().joints, [Some(0), None, None]);
    scene.joints[1].break_force = 100.0;
    scene.bodies[2].pose.position.z += 0.01;
    assert_eq!(Assembly::new(&scene).unwrap().joints, [Some(0), Some(1), Some(2)]);
}

#[test]
fn fixed_base_anchors_the_root_alone() {
    let mut scene = arm(3);
    scene.joints.remove(0);
    scene.fix_bases();
    scene.fix_bases();
    let kinds: Vec<_> = Assembly::new(&scene).unwrap().scene.bodies.iter().map(|body| body.kind).collect();
    assert_eq!((scene.joints.len(), kinds), (3, vec![BodyKind::Fixed, BodyKind::Dynamic, BodyKind::Dynamic]));
}

#[test]
fn link_welded_to_a_kinematic_body_rides_on_it() {
    let mut scene = arm(2);
    scene.joints.clear();
    scene.bodies[1].kind = BodyKind::Kinematic;
    scene.bodies[1].angular_velocity = Vec3::Z;
    scene.join("weld", JointKind::Weld, Some(1), 0, Pose::IDENTITY);
    let assembly = Assembly::new(&scene).unwrap();
    assert_eq!(assembly.scene.bodies[0].kind, BodyKind::Kinematic);
    assert_near(assembly.links[0].state(state(&assembly.scene.bodies[0])).linear_velocity, -Vec3::Y, 1e-15);
}

#[test]
fn only_a_link_that_is_massless_after_merging_gets_a_stated_mass() {
    let mut scene = arm(3);
    scene.bodies[1].colliders.clear();
    let assembly = Assembly::new(&scene).unwrap();
    assert!(assembly.warnings[0].contains("`link1`") && assembly.warnings[0].contains("4.189e-3 kg"));
    assert!(assembly.scene.bodies[1].mass_properties().is_positive_definite());
    scene.lock_joint(2);
    assert!(Assembly::new(&scene).unwrap().warnings.is_empty());
}

#[test]
fn locking_a_leader_locks_its_follower() {
    let mut scene = arm(2);
    scene.couplings.push(Coupling::new(main_axis(0), main_axis(1), 2.0, 0.0));
    scene.set_joint_position(main_axis(0), 0.25).unwrap();
    scene.lock_joint(0);
    let axis = Assembly::new(&scene).unwrap().scene.joints[0].axes[0];
    assert!((axis.lower - 0.5).abs() < 1e-14 && axis.upper == axis.lower);
}
