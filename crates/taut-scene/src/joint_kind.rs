//! The kinds of joint, and every fact that differs between them.

use std::f64::consts::FRAC_PI_2;

use libm::{atan2, hypot};

use crate::validate::{Check, at_least_zero, finite};
use crate::{Pose, Quat, Twist, Vec3};

/// A degree of freedom: a translation along, or a rotation about, one axis of a joint's frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dof {
    /// Along x.
    X,
    /// Along y.
    Y,
    /// Along z. For a distance joint, the distance.
    Z,
    /// About x.
    Rx,
    /// About y.
    Ry,
    /// About z.
    Rz,
}

impl Dof {
    /// The name that files and Python use.
    pub fn name(self) -> &'static str {
        match self {
            Self::X => "x",
            Self::Y => "y",
            Self::Z => "z",
            Self::Rx => "rx",
            Self::Ry => "ry",
            Self::Rz => "rz",
        }
    }

    /// Whether it is in rad and N·m, rather than m and N.
    pub fn is_rotation(self) -> bool {
        matches!(self, Self::Rx | Self::Ry | Self::Rz)
    }

    /// The unit vector of its axis.
    pub fn direction(self) -> Vec3 {
        match self {
            Self::X | Self::Rx => Vec3::X,
            Self::Y | Self::Ry => Vec3::Y,
            Self::Z | Self::Rz => Vec3::Z,
        }
    }
}

/// What a joint leaves free. Each variant lists its axes in the order of [`Joint::axes`](crate::Joint::axes).
///
/// Positions are those of the child's frame as seen from the parent's, and are zero where the two coincide.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum JointKind {
    /// Nothing is free.
    Weld,
    /// A turn about z.
    Hinge,
    /// A slide along z.
    Slider,
    /// Turns about x, y and z: the parts of the rotation vector.
    Ball,
    /// A turn about the parent frame's z, then a turn about the child frame's x.
    Universal,
    /// A slide along z, then a turn about z.
    Cylindrical,
    /// Slides along x and y, then a turn about z.
    Planar,
    /// A slide of the child frame's origin along the parent frame's z. The child turns freely.
    PointOnLine,
    /// The distance between the origins: a rod with equal limits, a rope with an upper one, or a spring.
    Distance,
    /// A ball joint that keeps the two z axes within a cone. Its one axis is the twist about z.
    Cone {
        /// The largest angle between the two z axes, in rad.
        swing: f64,
    },
    /// A turn about z that also slides along z.
    Screw {
        /// The slide per turn angle, in m/rad; positive for a right-handed thread.
        pitch: f64,
    },
    /// Slides along x, y and z, then roll, pitch and yaw as in [`Quat::from_rpy`](crate::Quat::from_rpy).
    /// Equal limits lock an axis.
    General,
}

impl JointKind {
    /// The kind of joint, in lower case with underscores.
    pub fn name(self) -> &'static str {
        match self {
            Self::Weld => "weld",
            Self::Hinge => "hinge",
            Self::Slider => "slider",
            Self::Ball => "ball",
            Self::Universal => "universal",
            Self::Cylindrical => "cylindrical",
            Self::Planar => "planar",
            Self::PointOnLine => "point_on_line",
            Self::Distance => "distance",
            Self::Cone { .. } => "cone",
            Self::Screw { .. } => "screw",
            Self::General => "general",
        }
    }

    /// The degree of freedom of each axis. Translations come first.
    pub fn dofs(self) -> &'static [Dof] {
        match self {
            Self::Weld => &[],
            Self::Hinge | Self::Cone { .. } | Self::Screw { .. } => &[Dof::Rz],
            Self::Slider | Self::PointOnLine | Self::Distance => &[Dof::Z],
            Self::Ball => &[Dof::Rx, Dof::Ry, Dof::Rz],
            Self::Universal => &[Dof::Rz, Dof::Rx],
            Self::Cylindrical => &[Dof::Z, Dof::Rz],
            Self::Planar => &[Dof::X, Dof::Y, Dof::Rz],
            Self::General => &[Dof::X, Dof::Y, Dof::Z, Dof::Rx, Dof::Ry, Dof::Rz],
        }
    }

    /// For each axis, whether it turns (rad, N·m) rather than slides (m, N).
    pub fn turning_axes(self) -> &'static [bool] {
        let translations = self.dofs().iter().filter(|dof| !dof.is_rotation()).count();
        &[false, false, false, true, true, true][3 - translations..][..self.axis_count()]
    }

    /// The number of axes.
    pub fn axis_count(self) -> usize {
        self.dofs().len()
    }

    /// The name and value of each number that the kind carries.
    pub fn parameters(self) -> Vec<(&'static str, f64)> {
        match self {
            Self::Cone { swing } => vec![("swing", swing)],
            Self::Screw { pitch } => vec![("pitch", pitch)],
            Self::Weld
            | Self::Hinge
            | Self::Slider
            | Self::Ball
            | Self::Universal
            | Self::Cylindrical
            | Self::Planar
            | Self::PointOnLine
            | Self::Distance
            | Self::General => Vec::new(),
        }
    }

    /// Whether the frames' z axis plays a part that x and y do not.
    pub fn has_main_axis(self) -> bool {
        match self {
            Self::Weld | Self::Ball | Self::Distance | Self::General => false,
            Self::Hinge
            | Self::Slider
            | Self::Universal
            | Self::Cylindrical
            | Self::Planar
            | Self::PointOnLine
            | Self::Cone { .. }
            | Self::Screw { .. } => true,
        }
    }

    /// Whether it holds the origins of its two frames together.
    pub fn locks_translation(self) -> bool {
        self.locked_translation(Vec3::splat(1.0)) == Vec3::splat(1.0)
    }

    /// Whether its axes are all that it leaves free.
    pub(crate) fn axes_fix_the_offset(self) -> bool {
        match self {
            Self::PointOnLine | Self::Distance | Self::Cone { .. } => false,
            Self::Weld
            | Self::Hinge
            | Self::Slider
            | Self::Ball
            | Self::Universal
            | Self::Cylindrical
            | Self::Planar
            | Self::Screw { .. }
            | Self::General => true,
        }
    }

    pub(crate) fn check(self) -> Check {
        self.parameters().into_iter().try_for_each(|(name, value)| match self {
            Self::Cone { .. } => at_least_zero(name, value),
            _ => finite(name, value),
        })
    }
}

/// Kinematics. An offset is the child's joint frame as seen from the parent's. Entries past the kind's axes are zero.
impl JointKind {
    /// The position of each axis at an offset, with no whole turns counted.
    pub(crate) fn positions(self, offset: Pose) -> [f64; 6] {
        let Pose { position: p, rotation: q } = offset;
        match self {
            Self::Weld => padded(&[]),
            Self::Hinge | Self::Cone { .. } | Self::Screw { .. } => padded(&[angle_about_z(q)]),
            Self::Slider | Self::PointOnLine => padded(&[p.z]),
            Self::Distance => padded(&[p.length()]),
            Self::Cylindrical => padded(&[p.z, angle_about_z(q)]),
            Self::Planar => padded(&[p.x, p.y, angle_about_z(q)]),
            Self::Ball => padded(&q.to_rotation_vector().to_array()),
            Self::General => padded([p.to_array(), roll_pitch_yaw(q)].as_flattened()),
            Self::Universal => {
                let [roll, _, yaw] = roll_pitch_yaw(q);
                padded(&[yaw, roll])
            }
        }
    }

    /// The offset at which the axes have these positions. What they leave open is taken from the offset `now`.
    pub fn offset_at(self, positions: [f64; 6], now: Pose) -> Pose {
        let [a, b, c, d, e, f] = positions;
        match self {
            Self::Weld => Pose::IDENTITY,
            Self::Hinge => Pose::new(Vec3::ZERO, about_z(a)),
            Self::Slider => Pose::at(Vec3::Z * a),
            Self::Screw { pitch } => Pose::new(Vec3::Z * (pitch * a), about_z(a)),
            Self::Cylindrical => Pose::new(Vec3::Z * a, about_z(b)),
            Self::Planar => Pose::new([a, b, 0.0], about_z(c)),
            Self::Universal => Pose::new(Vec3::ZERO, about_z(a) * Quat::from_axis_angle(Vec3::X, b)),
            Self::Ball => Pose::new(Vec3::ZERO, Quat::from_rotation_vector(Vec3::new(a, b, c))),
            Self::General => Pose::new([a, b, c], Quat::from_rpy(d, e, f)),
            Self::PointOnLine => Pose::new(Vec3::Z * a, now.rotation),
            Self::Distance => Pose::new(now.position.normalized().unwrap_or(Vec3::Z) * a, now.rotation),
            Self::Cone { .. } => Pose::new(Vec3::ZERO, now.rotation * about_z(a - angle_about_z(now.rotation))),
        }
    }

    /// The columns of the joint's Jacobian: the twist of [`offset_at`](Self::offset_at) for a unit velocity of each
    /// axis, along the parent's joint frame.
    ///
    /// A ball joint's velocities are the components of its angular velocity, not the derivatives of its positions.
    pub fn jacobian(self, positions: [f64; 6], now: Pose) -> [Twist; 6] {
        let along = |linear| Twist { linear, angular: Vec3::ZERO };
        let about = |angular| Twist { linear: Vec3::ZERO, angular };
        match self {
            Self::Weld => padded(&[]),
            Self::Hinge => padded(&[about(Vec3::Z)]),
            Self::Slider | Self::PointOnLine => padded(&[along(Vec3::Z)]),
            Self::Screw { pitch } => padded(&[Twist { linear: Vec3::Z * pitch, angular: Vec3::Z }]),
            Self::Cylindrical => padded(&[along(Vec3::Z), about(Vec3::Z)]),
            Self::Planar => padded(&[along(Vec3::X), along(Vec3::Y), about(Vec3::Z)]),
            Self::Universal => padded(&[about(Vec3::Z), about(about_z(positions[0]).rotate(Vec3::X))]),
            Self::Ball => padded(&[about(Vec3::X), about(Vec3::Y), about(Vec3::Z)]),
            Self::Distance => padded(&[along(now.position.normalized().unwrap_or(Vec3::Z))]),
            Self::Cone { .. } => padded(&[about(now.rotation.rotate(Vec3::Z))]),
            // R = Rz(yaw) Ry(pitch) Rx(roll), so each angle's axis is turned by the angles to its left.
            Self::General => {
                let [.., pitch, yaw] = positions;
                let roll_axis = Quat::from_rpy(0.0, pitch, yaw).rotate(Vec3::X);
                let pitch_axis = about_z(yaw).rotate(Vec3::Y);
                [along(Vec3::X), along(Vec3::Y), along(Vec3::Z), about(roll_axis), about(pitch_axis), about(Vec3::Z)]
            }
        }
    }
}

/// Constraint errors, for the doctor. Not part of the API.
#[doc(hidden)]
impl JointKind {
    /// The part of an offset's translation that lies along the directions that the kind locks.
    pub fn locked_translation(self, translation: Vec3) -> Vec3 {
        match self {
            Self::Weld | Self::Hinge | Self::Ball | Self::Universal | Self::Cone { .. } => translation,
            Self::Slider | Self::Cylindrical | Self::PointOnLine | Self::Screw { .. } => Vec3 { z: 0.0, ..translation },
            Self::Planar => Vec3::Z * translation.z,
            Self::General | Self::Distance => Vec3::ZERO,
        }
    }

    /// The distance, in m, from an offset's translation to the nearest one that the kind allows. `excess` gives how far
    /// a position lies past the limits of the axis with that index.
    pub fn translation_error(self, translation: Vec3, excess: impl Fn(usize, f64) -> f64) -> f64 {
        let Vec3 { x, y, z } = translation;
        let past_limits = match self {
            Self::Slider | Self::Cylindrical | Self::PointOnLine => Vec3::Z * excess(0, z),
            Self::Planar => Vec3::new(excess(0, x), excess(1, y), 0.0),
            Self::General => Vec3::new(excess(0, x), excess(1, y), excess(2, z)),
            Self::Distance => return excess(0, translation.length()),
            Self::Weld | Self::Hinge | Self::Ball | Self::Universal | Self::Cone { .. } | Self::Screw { .. } => {
                Vec3::ZERO
            }
        };
        (self.locked_translation(translation) + past_limits).length()
    }

    /// The angle, in rad, of an offset's rotation about the axes that the kind locks.
    pub fn rotation_error(self, rotation: Quat) -> f64 {
        let from_z = |axis: Vec3| rotation.rotate(axis).z.clamp(-1.0, 1.0).acos();
        match self {
            Self::Weld | Self::Slider => rotation.to_rotation_vector().length(),
            Self::Hinge | Self::Cylindrical | Self::Planar | Self::Screw { .. } => from_z(Vec3::Z),
            Self::Universal => (from_z(Vec3::X) - FRAC_PI_2).abs(),
            Self::Cone { swing } => (from_z(Vec3::Z) - swing).max(0.0),
            Self::Ball | Self::PointOnLine | Self::Distance | Self::General => 0.0,
        }
    }

    /// A rotation of the parent's joint frame that leaves no [`rotation_error`](Self::rotation_error).
    pub fn aligning_rotation(self, rotation: Quat) -> Quat {
        match self {
            Self::Weld | Self::Slider | Self::Universal => rotation,
            Self::Hinge | Self::Cylindrical | Self::Planar | Self::Screw { .. } | Self::Cone { .. } => {
                Quat::between(Vec3::Z, rotation.rotate(Vec3::Z))
            }
            Self::Ball | Self::PointOnLine | Self::Distance | Self::General => Quat::IDENTITY,
        }
    }
}

fn padded<T: Copy + Default>(values: &[T]) -> [T; 6] {
    std::array::from_fn(|index| values.get(index).copied().unwrap_or_default())
}

/// The twist angle of a swing-twist decomposition about z.
fn angle_about_z(rotation: Quat) -> f64 {
    2.0 * atan2(rotation.z, rotation.w)
}

fn roll_pitch_yaw(rotation: Quat) -> [f64; 3] {
    let x = rotation.rotate(Vec3::X);
    let z = rotation.inverse().rotate(Vec3::Z);
    [atan2(z.y, z.z), atan2(-x.z, hypot(x.x, x.y)), atan2(x.y, x.x)]
}

fn about_z(angle: f64) -> Quat {
    Quat::from_axis_angle(Vec3::Z, angle)
}
