//! The head's test motions.

use std::f64::consts::PI;

use taut::internal::sin_cos;
use taut_scene::{Pose, Quat, Vec3};

#[derive(clap::ValueEnum, Clone, Copy, Default, PartialEq)]
pub enum Motion {
    /// No motion
    #[default]
    Still,
    /// A bow of 70 degrees about x, in 1 s
    Nod,
    /// Four shakes about y, in 2 s
    Shake,
}

impl Motion {
    /// In s.
    pub fn duration(self) -> f64 {
        match self {
            Self::Still => 0.0,
            Self::Nod => 1.0,
            Self::Shake => 2.0,
        }
    }

    pub fn pose(self, time: f64, pivot: Vec3) -> Pose {
        let t = time.min(self.duration());
        let turn = match self {
            Self::Still => Vec3::ZERO,
            Self::Nod => Vec3::X * (-70f64.to_radians() * t * t * (3.0 - 2.0 * t)),
            Self::Shake => Vec3::Y * (0.6 * sin_cos(4.0 * PI * t).0 * sin_cos(0.5 * PI * t).0),
        };
        let rotation = Quat::from(taut::Quat::from_rotation_vector(turn.to_array().into()).to_array());
        Pose::new(pivot - rotation.rotate(pivot), rotation)
    }
}
