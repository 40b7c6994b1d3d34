//! Armature and differentials, against closed forms.

use taut::{Axis, BodyDef, BodyId, ColliderDef, Drive, JointDef, JointId, Real, Solver, World};

use crate::support::{G, add, assert_near, awake, run, spin, velocity, world};

/// `Auto` solves a tree of joints exactly, and `Iterative` by Gauss-Seidel.
fn every_solver(gravity: Real) -> [World; 3] {
    Solver::ALL.map(|solver| world(awake().with_gravity([0.0, 0.0, -gravity]).with_solver(solver)))
}

/// 2 kg and 0.2 kg·m².
fn ball(world: &mut World, body: BodyDef) -> BodyId {
    add(world, body, ColliderDef::sphere(0.5).mass(2.0))
}

fn wheel(world: &mut World, x: f64, drive: Drive) -> JointId {
    let body = ball(world, BodyDef::dynamic().at([x, 0.0, 0.0]));
    world.add_joint(JointDef::hinge(BodyId::WORLD, body).drive(Axis::AboutZ, drive)).unwrap()
}

#[test]
fn a_torque_turns_the_body_and_the_armature() {
    for armature in [0.01, 0.6, 200.0] {
        for mut world in every_solver(0.0) {
            let joint = wheel(&mut world, 0.0, Drive::FREE.with_force(0.4).with_armature(armature as Real));
            run(&mut world, 1.0);
            let exact = 0.4 / (0.2 + armature);
            assert_near(world.joint(joint).unwrap().velocity(Axis::AboutZ), exact, 1e-3 * exact);
        }
    }
}

#[test]
fn armature_has_inertia_but_no_weight() {
    for mut world in every_solver(G as Real) {
        let body = ball(&mut world, BodyDef::dynamic());
        world.add_joint(JointDef::slider(BodyId::WORLD, body).drive(Axis::Z, Drive::FREE.with_armature(6.0))).unwrap();
        run(&mut world, 1.0);
        assert_near(velocity(&world, body).z, -G / 4.0, 1e-3);
    }
}

#[test]
fn a_wheel_with_armature_coasts_on() {
    for mut world in every_solver(0.0) {
        let body = ball(&mut world, BodyDef::dynamic().angular_velocity([0.0, 0.0, 5.0]));
        let drive = Drive::FREE.with_armature(3.0);
        world.add_joint(JointDef::hinge(BodyId::WORLD, body).drive(Axis::AboutZ, drive)).unwrap();
        run(&mut world, 5.0);
        assert_near(spin(&world, body).z, 5.0, 5e-3);
    }
}

#[test]
fn armature_between_free_bodies_keeps_their_angular_momentum() {
    for mut world in every_solver(0.0) {
        let [a, b] = [0.0, 2.0].map(|z| ball(&mut world, BodyDef::dynamic().at([0.0, 0.0, z])));
        let drive = Drive::FREE.with_force(0.5).with_armature(0.4);
        world.add_joint(JointDef::hinge(a, b).drive(Axis::AboutZ, drive)).unwrap();
        run(&mut world, 1.0);
        // The two bodies' reduced inertia is 0.1 kg·m².
        assert_near(spin(&world, b).z, 0.5, 1e-3);
        assert_near(spin(&world, a).z, -0.5, 1e-3);
    }
}

#[test]
fn a_differential_shares_out_a_torque() {
    for mut world in every_solver(0.0) {
        let first = (wheel(&mut world, 0.0, Drive::FREE), Axis::AboutZ);
        let second = (wheel(&mut world, 2.0, Drive::FREE), Axis::AboutZ);
        let follower = (wheel(&mut world, 4.0, Drive::FREE.with_force(2.4)), Axis::AboutZ);
        world.add_joint(JointDef::differential([(first, 1.0), (second, 2.0)], follower, 0.0)).unwrap();
        run(&mut world, 2.0);
        // The leaders get λ and 2 λ, and 2.4 − λ = λ + 4 λ. All three make more than a turn.
        for ((joint, axis), acceleration) in [(first, 2.0), (second, 4.0), (follower, 10.0)] {
            assert_near(world.joint(joint).unwrap().position(axis), 2.0 * acceleration, 0.01 * acceleration);
        }
        world.remove_joint(second.0).unwrap();
        assert_eq!(world.joints().count(), 2);
    }
}

#[test]
fn bad_armature_and_differentials_are_refused() {
    let mut world = world(awake());
    let joint = wheel(&mut world, 0.0, Drive::FREE);
    let error = world.set_drive(joint, Axis::AboutZ, Drive::FREE.with_armature(-1.0)).unwrap_err();
    assert!(error.to_string().contains("armature"), "{error}");
    let [a, b, c] = [(); 3].map(|()| {
        let [a, b] = [(); 2].map(|()| ball(&mut world, BodyDef::dynamic()));
        (world.add_joint(JointDef::hinge(a, b)).unwrap(), Axis::AboutZ)
    });
    let error = world.add_joint(JointDef::differential([(a, 1.0), (b, 1.0)], c, 0.0)).unwrap_err();
    assert!(error.to_string().contains("over four"), "{error}");
}
