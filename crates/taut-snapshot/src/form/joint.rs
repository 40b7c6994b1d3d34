//! Joints, drives and relations.

use minicbor::{Decode, Encode};

use super::{Id, Number, Pose, Softness, Vector};

/// A joint between two frames, or a relation.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Joint {
    /// Two, or a relation's two to four.
    #[n(0)]
    pub bodies: Vec<u32>,
    /// Each in the inertial frame of its body.
    #[n(1)]
    pub frames: [Pose; 2],
    /// How the first three coordinates are measured.
    #[n(2)]
    pub slides: Slides,
    /// How the last three are.
    #[n(3)]
    pub turns: Turns,
    /// The coordinates that are held at zero, one to a bit, in the order of [`Axis`].
    #[n(4)]
    pub locked_axes: u8,
    /// A screw's slide, in m/rad.
    #[n(5)]
    pub pitch: Number,
    /// Those of the axes that have one, in order.
    #[n(6)]
    pub drives: Vec<Drive>,
    /// Of its locks and limits.
    #[n(7)]
    pub softness: Option<Softness>,
    /// Whether its bodies touch each other.
    #[n(8)]
    pub collide: bool,
    /// In N.
    #[n(9)]
    pub break_force: Number,
    /// In N·m.
    #[n(10)]
    pub break_torque: Number,
    /// An equation that it holds in place of coordinates.
    #[n(11)]
    pub relation: Option<Relation>,
    /// The user's own number.
    #[n(12)]
    pub user_data: u64,
    /// The last three coordinates when last measured, in rad counted on past a full turn.
    #[n(13)]
    pub angles: [Number; 3],
    /// The mean force along each coordinate in the last step, in N or N·m. A relation has one coordinate.
    #[n(14)]
    pub loads: [Number; 6],
    /// Whether it holds nothing.
    #[n(15)]
    #[cbor(default)]
    pub disabled: bool,
    /// For a cone, (a / b)² − 1, where a and b are its swings about x and y. None is round.
    #[n(16)]
    pub ovality: Option<Number>,
}

/// A joint as it was when it broke.
#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
pub struct BrokenJoint {
    /// The id that it had.
    #[n(0)]
    pub id: Id,
    /// Its first two bodies.
    #[n(1)]
    pub bodies: [Id; 2],
    /// The user's own number.
    #[n(2)]
    pub user_data: u64,
    /// In m in the world.
    #[n(3)]
    pub position: Vector,
    /// On the second body, in N.
    #[n(4)]
    pub force: Vector,
    /// On the second body, in N·m.
    #[n(5)]
    pub torque: Vector,
}

/// A joint's coordinate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
#[cbor(index_only)]
pub enum Axis {
    /// The slide along x.
    #[n(0)]
    X,
    /// The slide along y.
    #[n(1)]
    Y,
    /// The slide along z.
    #[n(2)]
    Z,
    /// The turn about x.
    #[n(3)]
    AboutX,
    /// The turn about y.
    #[n(4)]
    AboutY,
    /// The turn about z.
    #[n(5)]
    AboutZ,
}

/// How a joint's slides are measured.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
#[cbor(index_only)]
pub enum Slides {
    /// Along the world's axes.
    #[n(0)]
    World,
    /// Along the first frame's axes.
    #[n(1)]
    Frame,
    /// The third is the distance.
    #[n(2)]
    Distance,
    /// As `Frame`, but the third is the slide less pitch × turn.
    #[n(3)]
    Screw,
}

/// How a joint's turns are measured.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
#[cbor(index_only)]
pub enum Turns {
    /// About the first frame's z, then the new y, then the second frame's x.
    #[n(0)]
    Cardan,
    /// The first is the angle between the two z axes, and the third is the twist about them.
    #[n(1)]
    Cone,
    /// The parts of the rotation vector in the first frame.
    #[n(2)]
    Vector,
}

/// What acts on one axis, in m and N, or rad and N·m.
#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
pub struct Drive {
    /// The axis.
    #[n(0)]
    pub axis: Axis,
    /// The lower limit.
    #[n(1)]
    pub lower: Number,
    /// The upper limit.
    #[n(2)]
    pub upper: Number,
    /// None if it is off.
    #[n(3)]
    pub motor: Option<Motor>,
    /// Of the motor.
    #[n(4)]
    pub max_force: Number,
    /// Of the motor.
    #[n(5)]
    pub max_speed: Number,
    /// None if it is as stiff as a joint.
    #[n(6)]
    pub servo: Option<Stiffness>,
    /// The position at which it is slack, and its strength.
    #[n(7)]
    pub spring: Option<(Number, Stiffness)>,
    /// Viscous.
    #[n(8)]
    pub damping: Number,
    /// Dry.
    #[n(9)]
    pub friction: Number,
    /// The speed to which the axis is braked, whatever moves it. None is no limit.
    #[n(10)]
    pub speed_limit: Option<Number>,
    /// Inertia on this axis alone, in kg or kg·m². None is zero.
    #[n(11)]
    pub armature: Option<Number>,
}

/// What a motor is told.
#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
#[cbor(flat)]
pub enum Motor {
    /// To hold this velocity.
    #[n(0)]
    Velocity(#[n(0)] Number),
    /// To go to this position.
    #[n(1)]
    Position(#[n(0)] Number),
    /// To push with this force.
    #[n(2)]
    Force(#[n(0)] Number),
}

/// The strength of a spring or a servo.
#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
#[cbor(flat)]
pub enum Stiffness {
    /// Whatever the masses.
    #[n(0)]
    Tuned(#[n(0)] Softness),
    /// Hooke's stiffness, and the damping.
    #[n(1)]
    Physical(#[n(0)] Number, #[n(1)] Number),
}

/// One equation over up to four bodies.
#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
#[cbor(flat)]
pub enum Relation {
    /// Of two joints.
    #[n(0)]
    Coupling(#[n(0)] Coupling),
    /// Of the triangle of three centres of mass, in m².
    #[n(1)]
    Area(#[n(0)] Number),
    /// Of the tetrahedron of four, in m³.
    #[n(2)]
    Volume(#[n(0)] Number),
}

/// follower = ratio × leader + offset.
#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
pub struct Coupling {
    /// The leader's joint and axis, and then the follower's.
    #[n(0)]
    pub axes: [(Id, Axis); 2],
    /// Of the follower to the leader.
    #[n(1)]
    pub ratio: Number,
    /// In the follower's unit.
    #[n(2)]
    pub offset: Number,
    /// The two axes' when last measured, counted on past a full turn.
    #[n(3)]
    pub positions: [Number; 2],
    /// A differential's other leader, and its ratio.
    #[n(4)]
    pub second: Option<((Id, Axis), Number)>,
    /// How far the follower may stray either way.
    #[n(5)]
    pub play: Option<Number>,
}
