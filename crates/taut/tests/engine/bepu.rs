//! One test for each row of the table in docs/joints.md, named after BEPUphysics 2's constraint.
//!
//! Unless a test says otherwise, two weightless bodies of 2 kg and 0.1 kg·m² lie 1 m apart along z.

use std::f64::consts::{PI, TAU};

use taut::{Axis, BodyDef, BodyId, Drive, JointDef, JointId, Mass, Real, Softness, Vec3, World};

use crate::support::*;

const SLIDES: [Axis; 3] = [Axis::X, Axis::Y, Axis::Z];
const TURNS: [Axis; 3] = [Axis::AboutX, Axis::AboutY, Axis::AboutZ];
const STILL: [Real; 3] = [0.0; 3];

struct Rig {
    world: World,
    a: BodyId,
    b: BodyId,
    joint: JointId,
}

fn point(world: &mut World, at: [f64; 3]) -> BodyId {
    world.add_body(BodyDef::dynamic().at(at).mass(Mass::new(2.0, [0.1; 3]))).unwrap()
}

/// Under each solver: joins the bodies, gives the second a velocity and a spin, and runs.
fn rigs(joint: impl Fn(BodyId, BodyId) -> JointDef, linear: [Real; 3], angular: [Real; 3], seconds: f64) -> [Rig; 2] {
    both_solvers(awake().with_gravity([0.0; 3])).map(|mut world| {
        let a = point(&mut world, [0.0; 3]);
        let b = point(&mut world, [0.0, 0.0, 1.0]);
        let joint = world.add_joint(joint(a, b)).unwrap();
        world.set_velocity(b, linear, angular).unwrap();
        run(&mut world, seconds);
        Rig { world, a, b, joint }
    })
}

impl Rig {
    fn at(&self, axis: Axis) -> f64 {
        self.world.joint(self.joint).unwrap().position(axis)
    }

    #[track_caller]
    fn assert_velocities(&self, a: [f64; 3], b: [f64; 3]) {
        assert_close(velocity(&self.world, self.a), a);
        assert_close(velocity(&self.world, self.b), b);
    }

    #[track_caller]
    fn assert_spins(&self, a: [f64; 3], b: [f64; 3]) {
        assert_close(spin(&self.world, self.a), a);
        assert_close(spin(&self.world, self.b), b);
    }
}

#[track_caller]
fn assert_close(found: Vec3<f64>, expected: [f64; 3]) {
    assert!((found - expected.into()).length() < 0.01, "found {found}, expected {expected:?}");
}

fn driven(joint: JointDef, axes: [Axis; 3], drive: impl Fn(Real) -> Drive, targets: [Real; 3]) -> JointDef {
    axes.into_iter().zip(targets).fold(joint, |joint, (axis, target)| joint.drive(axis, drive(target)))
}

fn motor(speed: Real) -> Drive {
    Drive::FREE.with_velocity(speed)
}

fn servo(goal: Real) -> Drive {
    Drive::FREE.with_position(goal).with_max_speed(2.0)
}

/// Leaves only what the joint does to turns.
fn turns_only(joint: JointDef) -> JointDef {
    SLIDES.into_iter().fold(joint, JointDef::unlock)
}

fn twist(a: BodyId, b: BodyId) -> JointDef {
    turns_only(JointDef::cone(a, b, PI as Real))
}

fn apart(joint: JointDef) -> JointDef {
    joint.between([0.0; 3], [0.0, 0.0, 1.0])
}

#[test]
fn ball_socket() {
    for rig in rigs(JointDef::ball, [0.0, 0.0, 2.0], [3.0, 0.0, 0.0], 0.5) {
        rig.assert_velocities([0.0, 0.0, 1.0], [0.0, 0.0, 1.0]);
        rig.assert_spins([0.0; 3], [3.0, 0.0, 0.0]);
    }
}

#[test]
fn ball_socket_motor() {
    for rig in rigs(|a, b| driven(JointDef::general(a, b), SLIDES, motor, [0.0, 0.0, 2.0]), STILL, STILL, 0.5) {
        rig.assert_velocities([0.0, 0.0, -1.0], [0.0, 0.0, 1.0]);
    }
}

#[test]
fn ball_socket_servo() {
    for rig in rigs(|a, b| driven(apart(JointDef::general(a, b)), SLIDES, servo, STILL), STILL, STILL, 1.5) {
        assert_close(position(&rig.world, rig.a), [0.0, 0.0, 0.5]);
        assert_close(position(&rig.world, rig.b), [0.0, 0.0, 0.5]);
    }
}

#[test]
fn weld() {
    // The pair's moment about x is 2 × 0.1 + 2 × 2 × 0.5².
    rigs(JointDef::weld, STILL, [6.0, 0.0, 0.0], 0.5)
        .iter()
        .for_each(|rig| rig.assert_spins([0.5, 0.0, 0.0], [0.5, 0.0, 0.0]));
}

#[test]
fn point_on_line_servo() {
    for rig in rigs(
        |_, b| JointDef::point_on_line(BodyId::WORLD, b).axis([0.6, 0.0, 0.8]),
        [5.0, 1.0, 0.0],
        [1.0, 2.0, 3.0],
        0.5,
    ) {
        assert_close(velocity(&rig.world, rig.b), [1.8, 0.0, 2.4]);
        rig.assert_spins([0.0; 3], [1.0, 2.0, 3.0]);
    }
}

#[test]
fn hinge() {
    for rig in rigs(|_, b| JointDef::hinge(BodyId::WORLD, b), [1.0, 2.0, 3.0], [1.0, 2.0, 3.0], 0.5) {
        rig.assert_velocities([0.0; 3], [0.0; 3]);
        rig.assert_spins([0.0; 3], [0.0, 0.0, 3.0]);
    }
}

#[test]
fn swivel_hinge() {
    for rig in rigs(|_, b| JointDef::universal(BodyId::WORLD, b), [1.0, 2.0, 3.0], [1.0, 0.0, 3.0], 0.5) {
        rig.assert_velocities([0.0; 3], [0.0; 3]);
        assert_close(TURNS.map(|axis| rig.at(axis)).into(), [0.5, 0.0, 1.5]);
    }
}

#[test]
fn angular_hinge() {
    for rig in rigs(|a, b| turns_only(JointDef::hinge(a, b)), [1.0, 0.0, 0.0], [2.0, 0.0, 0.0], 0.5) {
        rig.assert_velocities([0.0; 3], [1.0, 0.0, 0.0]);
        rig.assert_spins([1.0, 0.0, 0.0], [1.0, 0.0, 0.0]);
    }
}

#[test]
fn angular_swivel_hinge() {
    for (spin, a, b) in
        [([0.0, 2.0, 0.0], [0.0, 1.0, 0.0], [0.0, 1.0, 0.0]), ([2.0, 0.0, 0.0], [0.0; 3], [2.0, 0.0, 0.0])]
    {
        rigs(|a, b| turns_only(JointDef::universal(a, b)), STILL, spin, 0.5)
            .iter()
            .for_each(|rig| rig.assert_spins(a, b));
    }
}

#[test]
fn angular_motor() {
    for rig in rigs(|a, b| driven(turns_only(JointDef::ball(a, b)), TURNS, motor, [2.0, 4.0, 6.0]), STILL, STILL, 0.5) {
        rig.assert_spins([-1.0, -2.0, -3.0], [1.0, 2.0, 3.0]);
    }
}

#[test]
fn angular_servo() {
    for rig in rigs(|a, b| driven(turns_only(JointDef::ball(a, b)), TURNS, servo, [0.6, 0.6, -0.6]), STILL, STILL, 1.5)
    {
        assert_close(rig.world.body(rig.b).unwrap().pose().rotation.to_rotation_vector(), [0.3, 0.3, -0.3]);
    }
}

#[test]
fn angular_axis_motor() {
    for rig in rigs(
        |a, b| turns_only(JointDef::ball(a, b)).drive(Axis::AboutX, motor(50.0).with_max_force(0.4)),
        STILL,
        STILL,
        0.5,
    ) {
        rig.assert_spins([-2.0, 0.0, 0.0], [2.0, 0.0, 0.0]);
    }
}

#[test]
fn angular_axis_gear_motor() {
    for mut rig in rigs(|_, b| JointDef::hinge(BodyId::WORLD, b), STILL, [0.0, 0.0, 10.0], 0.0) {
        let other = rig.world.add_joint(JointDef::hinge(BodyId::WORLD, rig.a)).unwrap();
        rig.world.add_joint(JointDef::coupling((rig.joint, Axis::AboutZ), (other, Axis::AboutZ), -2.0, 0.0)).unwrap();
        run(&mut rig.world, 3.0);
        // The leader shares its momentum with 2² times the follower's inertia.
        rig.assert_spins([0.0, 0.0, -4.0], [0.0, 0.0, 2.0]);
    }
}

#[test]
fn swing_limit() {
    for rig in rigs(|a, b| turns_only(JointDef::cone(a, b, 0.5)), STILL, [1.2, 1.6, 0.0], 0.4) {
        assert_near(rig.at(Axis::AboutX), 0.5, 0.005);
        rig.assert_spins([0.6, 0.8, 0.0], [0.6, 0.8, 0.0]);
    }
}

#[test]
fn twist_limit() {
    for rig in rigs(|a, b| twist(a, b).limits(-0.4, 0.1), STILL, [0.0, 0.0, -2.0], 0.4) {
        assert_near(rig.at(Axis::AboutZ), -0.4, 0.005);
        rig.assert_spins([0.0, 0.0, -1.0], [0.0, 0.0, -1.0]);
    }
}

#[test]
fn twist_motor() {
    for rig in rigs(|a, b| twist(a, b).drive(Axis::AboutZ, motor(8.0)), STILL, STILL, 2.0) {
        assert_near(rig.at(Axis::AboutZ), 16.0, 0.01);
        rig.assert_spins([0.0, 0.0, -4.0], [0.0, 0.0, 4.0]);
    }
}

#[test]
fn twist_servo() {
    for rig in rigs(|a, b| twist(a, b).drive(Axis::AboutZ, servo(4.0)), STILL, STILL, 3.0) {
        assert_close(rig.world.body(rig.b).unwrap().pose().rotation.to_rotation_vector(), [0.0, 0.0, 2.0]);
    }
}

#[test]
fn linear_axis_limit() {
    for rig in rigs(
        |a, b| JointDef::general(a, b).drive(Axis::Z, Drive::FREE.with_limits(-1.0, 0.3)),
        [0.0, 0.0, 2.0],
        STILL,
        0.3,
    ) {
        assert_near(rig.at(Axis::Z), 0.3, 0.005);
        rig.assert_velocities([0.0, 0.0, 1.0], [0.0, 0.0, 1.0]);
    }
}

#[test]
fn linear_axis_motor() {
    for rig in rigs(|a, b| JointDef::general(a, b).drive(Axis::Z, motor(9.0).with_max_force(4.0)), STILL, STILL, 0.5) {
        rig.assert_velocities([0.0, 0.0, -1.0], [0.0, 0.0, 1.0]);
    }
}

#[test]
fn linear_axis_servo() {
    for rig in rigs(|a, b| JointDef::general(a, b).drive(Axis::Z, servo(1.0)), STILL, STILL, 1.5) {
        assert_close(position(&rig.world, rig.b), [0.0, 0.0, 1.5]);
    }
}

#[test]
fn distance_limit() {
    for rig in
        rigs(|a, b| JointDef::rope(a, b, 1.0).between([0.0, 0.0, 0.2], [0.0, 0.0, 0.7]), [0.0, 0.0, 2.0], STILL, 0.4)
    {
        assert_near(rig.at(Axis::Z), 1.0, 0.005);
        rig.assert_velocities([0.0, 0.0, 1.0], [0.0, 0.0, 1.0]);
    }
}

#[test]
fn distance_servo() {
    let springy = servo(1.1).with_servo_stiffness(Softness::new(1.0, 1.0));
    for rig in rigs(|a, b| apart(JointDef::distance(a, b)).drive(Axis::Z, springy), STILL, STILL, 0.25) {
        // Critical damping: the error is (1 + ωt) e^−ωt of what it was.
        assert_near(rig.at(Axis::Z), 1.1 - 0.1 * (1.0 + TAU / 4.0) * (-TAU / 4.0).exp(), 1e-3);
    }
}

#[test]
fn center_distance_constraint() {
    for rig in rigs(|a, b| apart(JointDef::rod(a, b, 1.0)), [1.0, 0.0, 0.0], STILL, 1.0) {
        assert_close(position(&rig.world, rig.b) - position(&rig.world, rig.a), [1.0_f64.sin(), 0.0, 1.0_f64.cos()]);
    }
}

#[test]
fn center_distance_limit() {
    for rig in rigs(|a, b| apart(JointDef::distance(a, b)).limits(0.6, 2.0), [0.0, 0.0, -2.0], STILL, 0.4) {
        assert_near(rig.at(Axis::Z), 0.6, 0.005);
        rig.assert_velocities([0.0, 0.0, -1.0], [0.0, 0.0, -1.0]);
    }
}

#[test]
fn one_body_linear_motor() {
    for rig in
        rigs(|_, b| driven(JointDef::general(BodyId::WORLD, b), SLIDES, motor, [1.0, 2.0, 3.0]), STILL, STILL, 0.5)
    {
        assert_close(position(&rig.world, rig.b), [0.5, 1.0, 2.5]);
    }
}

#[test]
fn one_body_linear_servo() {
    for rig in rigs(|_, b| JointDef::grab(b, 4.0).between([9.0, 0.0, 1.0], [0.0, 0.0, 1.0]), STILL, STILL, 0.5) {
        rig.assert_velocities([0.0; 3], [1.0, 0.0, 0.0]);
    }
}

#[test]
fn one_body_angular_motor() {
    for rig in rigs(
        |_, b| driven(turns_only(JointDef::ball(BodyId::WORLD, b)), TURNS, motor, [1.0, 2.0, 3.0]),
        STILL,
        STILL,
        2.0,
    ) {
        rig.assert_spins([0.0; 3], [1.0, 2.0, 3.0]);
    }
}

#[test]
fn one_body_angular_servo() {
    for rig in rigs(
        |_, b| driven(turns_only(JointDef::ball(BodyId::WORLD, b)), TURNS, servo, [1.0, -0.5, 2.0]),
        STILL,
        STILL,
        2.0,
    ) {
        assert_close(rig.world.body(rig.b).unwrap().pose().rotation.to_rotation_vector(), [1.0, -0.5, 2.0]);
    }
}

/// A corner hangs under gravity from fixed ones. What the constraint keeps is in proportion to its depth.
fn hangs_from<const N: usize>(fixed: &[[f64; 3]], joint: impl Fn([BodyId; N]) -> JointDef, conjugate_force: f64) {
    for mut world in both_solvers(awake()) {
        let mut corners = vec![point(&mut world, [0.2, 0.0, -1.0])];
        corners.extend(fixed.iter().map(|&at| world.add_body(BodyDef::fixed().at(at)).unwrap()));
        let joint = world.add_joint(joint(corners.clone().try_into().unwrap())).unwrap();
        world.set_linear_velocity(corners[0], [1.0, 0.0, 0.0]).unwrap();
        run(&mut world, 1.0);
        assert_close(position(&world, corners[0]), [1.2, 0.0, -1.0]);
        assert_near(world.joint(joint).unwrap().force().x, conjugate_force, 0.01);
    }
}

#[test]
fn area_constraint() {
    hangs_from(&[[0.0; 3], [2.0, 0.0, 0.0]], |corners| JointDef::area(corners, 1.0), -2.0 * G);
}

#[test]
fn volume_constraint() {
    hangs_from(&[[0.0; 3], [3.0, 0.0, 0.0], [0.0, 2.0, 0.0]], |corners| JointDef::volume(corners, 1.0), -2.0 * G);
}
