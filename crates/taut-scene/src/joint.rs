//! Joints and what acts on their axes.

use crate::{Pose, Softness, Stiffness};

/// What a joint leaves free. Each variant lists its axes in the order of [`Joint::axes`].
///
/// Positions are those of the child's frame as seen from the parent's, and are zero where the two coincide.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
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
    /// For each axis, whether it turns (rad, N·m) rather than slides (m, N).
    pub fn turning_axes(self) -> &'static [bool] {
        match self {
            Self::Weld => &[],
            Self::Hinge | Self::Cone { .. } | Self::Screw { .. } => &[true],
            Self::Slider | Self::PointOnLine | Self::Distance => &[false],
            Self::Ball => &[true; 3],
            Self::Universal => &[true; 2],
            Self::Cylindrical => &[false, true],
            Self::Planar => &[false, false, true],
            Self::General => &[false, false, false, true, true, true],
        }
    }

    /// The number of axes.
    pub fn axis_count(self) -> usize {
        self.turning_axes().len()
    }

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
}

/// What an axis's motor aims for.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Target {
    /// A servo's position, in m or rad.
    Position(f64),
    /// A motor's velocity, in m/s or rad/s.
    Velocity(f64),
    /// A steady force or torque, in N or N·m.
    Force(f64),
}

/// A spring along an axis.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Spring {
    /// The position where it is slack, in m or rad.
    pub rest: f64,
    /// Its strength.
    pub stiffness: Stiffness,
}

impl Spring {
    /// A spring that is slack at `rest`, in m or rad.
    pub const fn new(rest: f64, stiffness: Stiffness) -> Self {
        Self { rest, stiffness }
    }
}

/// What acts on one free axis of a joint. Units are m and N for a slide, rad and N·m for a turn.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Axis {
    /// The least position; −∞ for none.
    pub lower: f64,
    /// The greatest position; +∞ for none.
    pub upper: f64,
    /// What the motor aims for; `None` is no motor.
    pub target: Option<Target>,
    /// The most force or torque that the motor gives; +∞ for no cap.
    pub max_force: f64,
    /// The fastest that the motor moves the axis, per second; +∞ for no cap.
    pub max_speed: f64,
    /// The fastest that the axis moves, whatever pushes it, per second; +∞ for no limit.
    pub speed_limit: f64,
    /// The stiffness of a position target; `None` is as stiff as the engine can be.
    pub servo: Option<Stiffness>,
    /// A spring.
    pub spring: Option<Spring>,
    /// Viscous damping, in N·s/m or N·m·s/rad.
    pub damping: f64,
    /// Dry friction, in N or N·m.
    pub friction: f64,
    /// Roughly where a turning axis starts, in rad. The poses fix the angle only up to whole turns; this picks the turn.
    pub start: f64,
}

impl Axis {
    /// An axis on which nothing acts.
    pub const FREE: Self = Self {
        lower: f64::NEG_INFINITY,
        upper: f64::INFINITY,
        target: None,
        max_force: f64::INFINITY,
        max_speed: f64::INFINITY,
        speed_limit: f64::INFINITY,
        servo: None,
        spring: None,
        damping: 0.0,
        friction: 0.0,
        start: 0.0,
    };

    /// An axis with limits, in m or rad, and nothing else.
    pub const fn limited(lower: f64, upper: f64) -> Self {
        Self { lower, upper, ..Self::FREE }
    }
}

impl Default for Axis {
    fn default() -> Self {
        Self::FREE
    }
}

/// Joins a frame on one body to a frame on another. The main axis is the frames' z.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Joint {
    /// Unique among the scene's joints.
    pub name: String,
    /// What it leaves free.
    pub kind: JointKind,
    /// The index of the first body; `None` is the world.
    pub parent: Option<usize>,
    /// The index of the second body.
    pub child: usize,
    /// The joint's frame within the parent's frame.
    pub parent_frame: Pose,
    /// The joint's frame within the child's frame.
    pub child_frame: Pose,
    /// One for each of the kind's axes.
    pub axes: Vec<Axis>,
    /// Whether the two bodies touch each other.
    pub collide: bool,
    /// How stiffly it holds; `None` is as stiff as the engine can be.
    pub softness: Option<Softness>,
    /// The force at which it breaks, in N; +∞ for never.
    pub break_force: f64,
    /// The torque at which it breaks, in N·m; +∞ for never.
    pub break_torque: f64,
}

impl Joint {
    /// An unbreakable joint with free axes, between the two bodies' own frames.
    pub fn new(name: impl Into<String>, kind: JointKind, parent: Option<usize>, child: usize) -> Self {
        Self {
            name: name.into(),
            kind,
            parent,
            child,
            parent_frame: Pose::IDENTITY,
            child_frame: Pose::IDENTITY,
            axes: vec![Axis::FREE; kind.axis_count()],
            collide: false,
            softness: None,
            break_force: f64::INFINITY,
            break_torque: f64::INFINITY,
        }
    }

    /// Whether it is a weld that neither gives nor breaks, so that its two bodies are really one.
    pub fn is_rigid(&self) -> bool {
        self.kind == JointKind::Weld
            && self.softness.is_none()
            && self.break_force.is_infinite()
            && self.break_torque.is_infinite()
    }
}

/// One axis of one joint, by index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AxisId {
    /// The index into the scene's joints.
    pub joint: usize,
    /// The index into that joint's axes.
    pub axis: usize,
}

/// A gear, a rack or a mimic: follower = ratio × leader + offset. Force passes both ways.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Coupling {
    /// The axis on the right of the equation.
    pub leader: AxisId,
    /// The axis on the left.
    pub follower: AxisId,
    /// The follower's travel for each m or rad of the leader's.
    pub ratio: f64,
    /// The follower's position when the leader's is zero, in m or rad.
    pub offset: f64,
}

impl Coupling {
    /// Keeps follower = ratio × leader + offset.
    pub const fn new(leader: AxisId, follower: AxisId, ratio: f64, offset: f64) -> Self {
        Self { leader, follower, ratio, offset }
    }

    /// Given the position of one of its axes, the other axis and the position that this forces on it.
    pub(crate) fn other_side(&self, axis: AxisId, position: f64) -> Option<(AxisId, f64)> {
        if axis == self.leader {
            Some((self.follower, self.ratio * position + self.offset))
        } else {
            (axis == self.follower && self.ratio != 0.0).then(|| (self.leader, (position - self.offset) / self.ratio))
        }
    }
}
