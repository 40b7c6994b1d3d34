//! The velocities of frames.

use crate::{Pose, Vec3};

/// The velocity of a frame, along the axes of the frame that it moves in.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Twist {
    /// The velocity of the moving frame's own origin, in m/s.
    pub linear: Vec3,
    /// In rad/s.
    pub angular: Vec3,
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
