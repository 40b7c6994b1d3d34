//! The velocities of frames.

use crate::Vec3;

/// The velocity of a frame, along the axes of the frame that it moves in.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Twist {
    /// The velocity of the moving frame's own origin, in m/s.
    pub linear: Vec3,
    /// In rad/s.
    pub angular: Vec3,
}
