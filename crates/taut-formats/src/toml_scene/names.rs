//! The format's words for choices, shared by the reader and the writer.

use taut_scene::{BodyKind, Ccd, Combine, FilterRule, Quantity};

pub(super) const BODY_KINDS: &[(&str, BodyKind)] =
    &[("dynamic", BodyKind::Dynamic), ("kinematic", BodyKind::Kinematic), ("fixed", BodyKind::Fixed)];

pub(super) const CCD_MODES: &[(&str, Ccd)] =
    &[("continuous", Ccd::Continuous), ("passive", Ccd::Passive), ("discrete", Ccd::Discrete)];

/// In the order of a body's locks.
pub(super) const LOCKS: &[(&str, usize)] = &[("x", 0), ("y", 1), ("z", 2), ("rx", 3), ("ry", 4), ("rz", 5)];

pub(super) const COMBINE_RULES: &[(&str, Combine)] = &[
    ("average", Combine::Average),
    ("geometric_mean", Combine::GeometricMean),
    ("min", Combine::Min),
    ("multiply", Combine::Multiply),
    ("max", Combine::Max),
    ("sum", Combine::Sum),
];

pub(super) const FILTER_RULES: &[(&str, FilterRule)] = &[("both", FilterRule::Both), ("either", FilterRule::Either)];

pub(super) const QUANTITIES: &[(&str, Quantity)] = &[
    ("accelerometer", Quantity::Accelerometer),
    ("gyro", Quantity::Gyro),
    ("velocimeter", Quantity::Velocimeter),
    ("force", Quantity::Force),
    ("torque", Quantity::Torque),
    ("rangefinder", Quantity::Rangefinder),
    ("position", Quantity::Position),
    ("orientation", Quantity::Orientation),
    ("x_axis", Quantity::XAxis),
    ("y_axis", Quantity::YAxis),
    ("z_axis", Quantity::ZAxis),
    ("velocity", Quantity::LinearVelocity),
    ("angular_velocity", Quantity::AngularVelocity),
    ("subtree_center", Quantity::SubtreeCenter),
    ("subtree_velocity", Quantity::SubtreeVelocity),
    ("subtree_angular_momentum", Quantity::SubtreeAngularMomentum),
];
