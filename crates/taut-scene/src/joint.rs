//! Joints and what acts on their axes.

use crate::validate::{Check, at_least_zero, cap, finite, pose, require, softness};
use crate::{JointKind, Pose, Softness, Stiffness};

/// What an axis's motor aims for.
#[derive(Clone, Copy, Debug, PartialEq)]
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
    /// Inertia on this axis alone, such as a geared motor's, in kg or kg·m².
    pub armature: f64,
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
        armature: 0.0,
        start: 0.0,
    };

    /// An axis with limits, in m or rad, and nothing else.
    pub const fn limited(lower: f64, upper: f64) -> Self {
        Self { lower, upper, ..Self::FREE }
    }

    fn check(&self) -> Check {
        let ordered = self.lower <= self.upper && self.lower < f64::INFINITY && self.upper > f64::NEG_INFINITY;
        require(ordered, "the range", [self.lower, self.upper], "a lower limit that is at most the upper")?;
        match self.target {
            Some(Target::Position(value) | Target::Velocity(value) | Target::Force(value)) => {
                finite("the target", value)?
            }
            None => {}
        }
        cap("the motor's force", self.max_force)?;
        cap("the motor's speed", self.max_speed)?;
        cap("the speed limit", self.speed_limit)?;
        self.servo.map_or(Ok(()), Stiffness::check)?;
        if let Some(spring) = self.spring {
            spring.stiffness.check()?;
            finite("the spring's rest position", spring.rest)?;
        }
        at_least_zero("damping", self.damping)?;
        at_least_zero("friction", self.friction)?;
        at_least_zero("armature", self.armature)?;
        finite("the start", self.start)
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

    pub(crate) fn check(&self, body_count: usize) -> Check {
        for body in self.parent.into_iter().chain([self.child]) {
            require(body < body_count, "a body's index", body, "the index of a body in the scene")?;
        }
        require(self.parent != Some(self.child), "the parent", "the child itself", "two different bodies")?;
        pose("the parent's frame", self.parent_frame)?;
        pose("the child's frame", self.child_frame)?;
        let complete = self.axes.len() == self.kind.axis_count();
        require(complete, "the number of axes", self.axes.len(), "one for each axis of its kind")?;
        self.kind.check()?;
        cap("the breaking force", self.break_force)?;
        cap("the breaking torque", self.break_torque)?;
        softness(self.softness)?;
        self.axes.iter().try_for_each(Axis::check)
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
    /// For a differential, a further axis on the right of the equation, and its ratio. The three joints may have four
    /// bodies between them.
    pub second_leader: Option<(AxisId, f64)>,
    /// How far the follower may stray either way before it is stopped, in m or rad: half of a gear's backlash.
    pub play: f64,
}

impl Coupling {
    /// Keeps follower = ratio × leader + offset.
    pub const fn new(leader: AxisId, follower: AxisId, ratio: f64, offset: f64) -> Self {
        Self { leader, follower, ratio, offset, second_leader: None, play: 0.0 }
    }

    /// Keeps the sum of each position times its coefficient within a range. `None` unless there are two or three terms.
    pub fn of_sum(terms: &[(AxisId, f64)], [least, most]: [f64; 2]) -> Option<Self> {
        let (&(follower, scale), others) = terms.split_first().filter(|_| terms.len() <= 3)?;
        let mut leaders = others.iter().map(|&(axis, coefficient)| (axis, -coefficient / scale));
        let (leader, ratio) = leaders.next()?;
        let offset = 0.5 * (least + most) / scale;
        let play = 0.5 * (most - least) / scale.abs();
        Some(Self { leader, follower, ratio, offset, second_leader: leaders.next(), play })
    }

    /// Its axes, each with its coefficient in the sum that equals `offset`.
    pub fn terms(&self) -> impl Iterator<Item = (AxisId, f64)> + use<> {
        let second = self.second_leader.map(|(axis, ratio)| (axis, -ratio));
        [(self.follower, 1.0), (self.leader, -self.ratio)].into_iter().chain(second)
    }

    /// Follows its joints to `first_joint` places further on in a scene.
    #[doc(hidden)]
    pub fn shift(&mut self, first_joint: usize) {
        self.leader.joint += first_joint;
        self.follower.joint += first_joint;
        self.second_leader.iter_mut().for_each(|(axis, _)| axis.joint += first_joint);
    }

    /// Whether its leader alone fixes its follower.
    pub fn is_one_to_one(&self) -> bool {
        self.second_leader.is_none() && self.play == 0.0
    }

    /// Given the position of one of its axes, the other axis and the position that this forces on it.
    pub(crate) fn other_side(&self, axis: AxisId, position: f64) -> Option<(AxisId, f64)> {
        if !self.is_one_to_one() {
            None
        } else if axis == self.leader {
            Some((self.follower, self.ratio * position + self.offset))
        } else {
            (axis == self.follower && self.ratio != 0.0).then(|| (self.leader, (position - self.offset) / self.ratio))
        }
    }
}
