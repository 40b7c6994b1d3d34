//! The velocities and accelerations of frames.

use std::ops::{Add, Mul};

use crate::{Pose, Vec3};

/// The velocity of a frame, along the axes of the frame that it moves in.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Twist {
    /// The velocity of the moving frame's own origin, in m/s.
    pub linear: Vec3,
    /// In rad/s.
    pub angular: Vec3,
}

impl Twist {
    /// The linear part, then the angular one.
    pub fn to_array(self) -> [f64; 6] {
        let Self { linear, angular } = self;
        [linear.x, linear.y, linear.z, angular.x, angular.y, angular.z]
    }

    /// That of the same rigid motion at a point `arm` away.
    pub fn at(self, arm: Vec3) -> Self {
        Self { linear: self.linear + self.angular.cross(arm), ..self }
    }
}

impl Add for Twist {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self { linear: self.linear + other.linear, angular: self.angular + other.angular }
    }
}

impl Mul<f64> for Twist {
    type Output = Self;
    fn mul(self, factor: f64) -> Self {
        Self { linear: self.linear * factor, angular: self.angular * factor }
    }
}

/// Where a frame is within another, and how it moves there.
#[derive(Clone, Copy, Default)]
pub(crate) struct MovingFrame {
    pub pose: Pose,
    pub twist: Twist,
}

impl MovingFrame {
    pub fn at_rest(pose: Pose) -> Self {
        Self { pose, twist: Twist::default() }
    }

    /// A frame that moves as `inner` does within this one: v = v₁ + ω₁ × R p₂ + R v₂, and ω = ω₁ + R ω₂.
    pub fn compose(self, inner: Self) -> Self {
        let rotated = |vector| self.pose.rotation.rotate(vector);
        let Twist { linear, angular } = self.twist;
        let twist = Twist {
            linear: linear + angular.cross(rotated(inner.pose.position)) + rotated(inner.twist.linear),
            angular: angular + rotated(inner.twist.angular),
        };
        Self { pose: self.pose * inner.pose, twist }
    }

    /// The surrounding frame as seen from this one.
    pub fn inverse(self) -> Self {
        let unrotated = |vector| self.pose.rotation.inverse().rotate(vector);
        let Twist { linear, angular } = self.twist;
        let twist =
            Twist { linear: unrotated(angular.cross(self.pose.position) - linear), angular: -unrotated(angular) };
        Self { pose: self.pose.inverse(), twist }
    }
}

/// A [`MovingFrame`], and the derivative of its twist.
#[derive(Clone, Copy)]
pub(crate) struct AcceleratingFrame {
    pub moving: MovingFrame,
    pub acceleration: Twist,
}

impl AcceleratingFrame {
    pub fn at_rest(pose: Pose) -> Self {
        Self { moving: MovingFrame::at_rest(pose), acceleration: Twist::default() }
    }

    /// The acceleration of its point that is `arm` from its origin: a + α × r + ω × (ω × r).
    pub fn acceleration_at(self, arm: Vec3) -> Vec3 {
        let spin = self.moving.twist.angular;
        self.acceleration.at(arm).linear + spin.cross(spin.cross(arm))
    }

    /// A frame that moves as `inner` does within this one. Its origin also has the Coriolis term 2 ω₁ × R v₂.
    pub fn compose(self, inner: Self) -> Self {
        let rotated = |vector| self.moving.pose.rotation.rotate(vector);
        let spin = self.moving.twist.angular;
        let carried = self.acceleration_at(rotated(inner.moving.pose.position));
        let coriolis = spin.cross(rotated(inner.moving.twist.linear)) * 2.0;
        let precession = spin.cross(rotated(inner.moving.twist.angular));
        let acceleration = Twist {
            linear: carried + coriolis + rotated(inner.acceleration.linear),
            angular: self.acceleration.angular + precession + rotated(inner.acceleration.angular),
        };
        Self { moving: self.moving.compose(inner.moving), acceleration }
    }

    /// The surrounding frame as seen from this one: that which, composed with this, does not accelerate.
    pub fn inverse(self) -> Self {
        let moving = self.moving.inverse();
        let left = self.compose(Self { moving, acceleration: Twist::default() }).acceleration;
        let cancelling = |vector: Vec3| moving.pose.rotation.rotate(-vector);
        Self { moving, acceleration: Twist { linear: cancelling(left.linear), angular: cancelling(left.angular) } }
    }
}
