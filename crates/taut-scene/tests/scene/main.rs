//! Tests of the scene's mathematics and transformations.

mod assembly;
mod inverse_kinematics;
mod jacobians;
mod joints;
mod multibody;
mod shapes;

use taut_scene::{Pose, Quat, Vec3};

/// A seeded source of numbers (SplitMix64).
struct Dice(u64);

impl Dice {
    /// Uniform between −1 and 1.
    fn number(&mut self) -> f64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let bits = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        (bits ^ (bits >> 31)) as i64 as f64 / i64::MAX as f64
    }

    fn vector(&mut self) -> Vec3 {
        Vec3::new(self.number(), self.number(), self.number())
    }

    fn pose(&mut self) -> Pose {
        let rotation = Quat::new(self.number(), self.number(), self.number(), self.number());
        Pose::new(self.vector(), rotation.normalized().unwrap())
    }
}

#[track_caller]
fn assert_near(found: Vec3, expected: impl Into<Vec3>, tolerance: f64) {
    let expected = expected.into();
    assert!((found - expected).length() <= tolerance, "{found:?} is not {expected:?}");
}

#[test]
fn roll_comes_before_pitch_and_yaw() {
    let quarter = std::f64::consts::FRAC_PI_2;
    assert_near(Quat::from_rpy(quarter, 0.0, quarter).rotate(Vec3::Y), Vec3::Z, 1e-15);
    assert_near(Quat::from_rpy(quarter, quarter, 0.0).rotate(Vec3::Y), Vec3::X, 1e-15);
}

#[test]
fn turn_between_directions_is_exact_even_when_they_are_opposed() {
    let mut dice = Dice(1);
    for power in 0..200 {
        let from = dice.vector().normalized().unwrap();
        let to = (dice.vector() * 0.5_f64.powi(power % 70 - 4) - from).normalized().unwrap();
        assert_near(Quat::between(from, to).rotate(from), to, 1e-14);
    }
    assert_near(Quat::between(Vec3::Z, -Vec3::Z).rotate(Vec3::Z), -Vec3::Z, 0.0);
}

#[test]
fn rotation_is_recovered_from_its_axes() {
    let mut dice = Dice(2);
    for _ in 0..100 {
        let q = dice.pose().rotation;
        let again = Quat::from_axes(q.rotate(Vec3::X), q.rotate(Vec3::Y), q.rotate(Vec3::Z));
        assert_near((q.inverse() * again).to_rotation_vector(), Vec3::ZERO, 1e-14);
    }
}
