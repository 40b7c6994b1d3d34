//! The format's words for choices, shared by the reader and the writer.

use taut_scene::{BodyKind, Ccd, Combine, FilterRule, JointKind};

pub(super) const BODY_KINDS: &[(&str, BodyKind)] =
    &[("dynamic", BodyKind::Dynamic), ("kinematic", BodyKind::Kinematic), ("fixed", BodyKind::Fixed)];

pub(super) const CCD_MODES: &[(&str, Ccd)] =
    &[("continuous", Ccd::Continuous), ("passive", Ccd::Passive), ("discrete", Ccd::Discrete)];

pub(super) const COMBINE_RULES: &[(&str, Combine)] = &[
    ("average", Combine::Average),
    ("geometric_mean", Combine::GeometricMean),
    ("min", Combine::Min),
    ("multiply", Combine::Multiply),
    ("max", Combine::Max),
];

pub(super) const FILTER_RULES: &[(&str, FilterRule)] = &[("both", FilterRule::Both), ("either", FilterRule::Either)];

/// The name of each of a joint's axes: the slides along, and the turns about, its frame's axes.
pub(super) fn axis_names(kind: JointKind) -> &'static [&'static str] {
    match kind {
        JointKind::Weld => &[],
        JointKind::Hinge | JointKind::Cone { .. } | JointKind::Screw { .. } => &["rz"],
        JointKind::Slider | JointKind::PointOnLine | JointKind::Distance => &["z"],
        JointKind::Ball => &["rx", "ry", "rz"],
        JointKind::Universal => &["rz", "rx"],
        JointKind::Cylindrical => &["z", "rz"],
        JointKind::Planar => &["x", "y", "rz"],
        JointKind::General => &["x", "y", "z", "rx", "ry", "rz"],
    }
}
