//! Joints.
//!
//! A joint between two frames has six coordinates: three slides and three turns. Each is locked, idle, or driven by
//! limits, a motor, a spring and friction. Every kind of joint is a choice of how the coordinates are measured and which
//! are locked. A relation is one equation over up to four bodies.

use super::{Drive, DrivePart, JointId, Softness};
use crate::arena::NONE;
use crate::{Error, Quat, Real, Vec3, check};

/// The most that a cone's two swings may differ by. The tips of a narrower ellipse turn too sharply for a substep to follow.
const MOST_ELONGATION: Real = 20.0;

/// One of a joint's six coordinates, in the first body's joint frame. The main axis is z.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Axis {
    /// The slide along x, in m.
    X,
    /// The slide along y, in m.
    Y,
    /// The slide along z, in m. For a distance joint, the distance.
    Z,
    /// The turn about x, in rad. For a cone joint, the swing.
    AboutX,
    /// The turn about y, in rad.
    AboutY,
    /// The turn about z, in rad.
    AboutZ,
}

impl Axis {
    /// Every axis, in order.
    pub const ALL: [Self; 6] = [Self::X, Self::Y, Self::Z, Self::AboutX, Self::AboutY, Self::AboutZ];

    #[doc(hidden)]
    pub fn bit(self) -> u8 {
        1 << self as u8
    }
}

/// How the first three coordinates are measured.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Slides {
    /// Along the world's axes. It serves when all three are locked, and keeps their forces steady while the joint turns.
    #[default]
    World,
    /// Along the first frame's axes.
    Frame,
    /// The third is the distance.
    Distance,
    /// As `Frame`, but the third is the slide less pitch × turn.
    Screw,
}

/// How the last three are measured.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Turns {
    /// About the first frame's z, then the new y, then the second frame's x. Singular where y is a right angle.
    #[default]
    Cardan,
    /// The first is the angle between the two z axes and the third is the twist about them.
    Cone,
    /// The parts of the rotation vector in the first frame. Their rates are taken to be those of the spin.
    Vector,
}

/// Joints of one layout do the same arithmetic, and so can share lanes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Layout {
    pub slides: Slides,
    pub turns: Turns,
    /// One bit for each coordinate.
    pub locked: u8,
    pub driven: u8,
}

impl Layout {
    /// Whether it holds or drives a slide, so that a turn swings the bodies about the joint.
    pub fn has_pivot(self) -> bool {
        (self.locked | self.driven) & 0b111 != 0
    }
}

/// One equation over up to four bodies.
#[derive(Clone, Debug)]
pub enum Relation {
    /// C = follower − ratio × leader − offset, with the leader first in `axes`. A differential takes off a `second` leader
    /// too, times its own ratio. It keeps |C| ≤ `play`.
    Coupling {
        axes: [(JointId, Axis); 2],
        ratio: Real,
        offset: Real,
        second: Option<((JointId, Axis), Real)>,
        play: Real,
    },
    /// C = the area of the triangle of three centres of mass, less `rest`.
    Area { rest: Real },
    /// C = the signed volume of the tetrahedron of four centres of mass, less `rest`.
    Volume { rest: Real },
}

impl Relation {
    /// How far its error may go either way.
    pub fn play(&self) -> Real {
        if let Self::Coupling { play, .. } = *self { play } else { 0.0 }
    }

    /// The axes that it couples: the leader, the follower and any second leader.
    pub fn coupled_axes(&self) -> impl Iterator<Item = (JointId, Axis)> + use<> {
        let axes = match *self {
            Self::Coupling { axes, second, .. } => [Some(axes[0]), Some(axes[1]), second.map(|(axis, _)| axis)],
            Self::Area { .. } | Self::Volume { .. } => [None; 3],
        };
        axes.into_iter().flatten()
    }
}

#[derive(Clone, Debug)]
#[repr(C)]
pub struct Joint {
    /// Each frame's origin in its body's inertial frame. It is `f64` since the body may be the whole world.
    pub anchors: [Vec3<f64>; 2],
    /// Two, or a relation's two to four, followed by `NONE`.
    pub bodies: [u32; 4],
    pub softness: Option<Softness>,
    pub layout: Layout,
    /// Each frame's attitude in its body's inertial frame.
    pub attitudes: [Quat; 2],
    /// A screw's slide for each radian.
    pub pitch: Real,
    /// For a cone, (a / b)² − 1, where a and b are its swings about x and y. Zero if it is round.
    pub ovality: Real,
    /// The coordinates that its kind locks. `layout` adds those whose limits are equal.
    pub fixed_axes: u8,
    pub collide: bool,
    pub enabled: bool,
    pub break_force: Real,
    pub break_torque: Real,
    /// One for each axis, once any has been given one.
    pub drives: Option<Box<[Drive; 6]>>,
    pub relation: Option<Box<Relation>>,
    pub user_data: u64,
}

impl Joint {
    /// A joint that has yet to be given its bodies and frames.
    pub fn new(slides: Slides, turns: Turns, fixed_axes: u8) -> Self {
        Self {
            anchors: Default::default(),
            bodies: [NONE; 4],
            softness: None,
            layout: Layout { slides, turns, locked: 0, driven: 0 },
            attitudes: Default::default(),
            pitch: 0.0,
            ovality: 0.0,
            fixed_axes,
            collide: false,
            enabled: true,
            break_force: Real::INFINITY,
            break_torque: Real::INFINITY,
            drives: None,
            relation: None,
            user_data: 0,
        }
    }

    #[inline]
    pub fn body_slots(&self) -> impl Iterator<Item = u32> + Clone + use<> {
        self.bodies.into_iter().take_while(|&body| body != NONE)
    }

    /// The number that its way of measuring needs: a screw's pitch, or a cone's ovality.
    #[inline]
    pub fn parameter(&self) -> Real {
        if self.layout.turns == Turns::Cone { self.ovality } else { self.pitch }
    }

    pub fn can_break(&self) -> bool {
        self.break_force.is_finite() || self.break_torque.is_finite()
    }

    #[inline]
    pub fn drive(&self, axis: usize) -> &Drive {
        self.drives.as_ref().map_or(&Drive::FREE, |drives| &drives[axis])
    }

    #[inline]
    pub fn any_drive(&self, test: impl Fn(&Drive) -> bool) -> bool {
        self.drives.as_ref().is_some_and(|drives| drives.iter().any(test))
    }

    /// Where a locked coordinate is held.
    #[inline]
    pub fn rest(&self, axis: usize) -> Real {
        if self.drive(axis).locks() { self.drive(axis).lower } else { 0.0 }
    }

    /// Each of its rows, as its axis and the part of that axis's drive; `None` is a lock.
    #[inline(always)]
    pub fn rows(&self) -> impl Iterator<Item = (usize, Option<DrivePart>)> + use<> {
        const LOCK: u64 = 1 << 7;
        let Layout { locked, driven, .. } = self.layout;
        let on_axis = |axis: usize| match &self.drives {
            _ if self.relation.is_some() => LOCK * u64::from(axis == 0),
            Some(drives) if driven & 1 << axis != 0 => u64::from(drives[axis].parts()),
            _ => LOCK * u64::from(locked & 1 << axis != 0),
        };
        let mut bits = 0;
        for axis in 0..6 {
            bits |= on_axis(axis) << (8 * axis);
        }
        std::iter::from_fn(move || {
            let bit = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
            bits &= bits - 1;
            Some((bit / 8, DrivePart::ALL.get(bit % 8).copied()))
        })
    }

    /// Works out `layout` from the kind's locks and the drives.
    pub fn update_layout(&mut self) {
        let mut locked = self.fixed_axes;
        let mut driven = 0;
        for axis in Axis::ALL {
            let drive = self.drive(axis as usize);
            locked |= if drive.locks() { axis.bit() } else { 0 };
            driven |= if drive.parts() != 0 { axis.bit() } else { 0 };
        }
        self.layout.locked = locked;
        self.layout.driven = driven & !locked;
        if matches!(self.layout.slides, Slides::World | Slides::Frame) {
            self.layout.slides = if self.fixed_axes & 0b111 == 0b111 { Slides::World } else { Slides::Frame };
        }
    }

    /// Checks its softness, its shape, its breaking limits and its drives.
    pub fn check(&self) -> Result<(), Error> {
        self.softness.map_or(Ok(()), Softness::check)?;
        let elongation = (self.ovality + 1.0).sqrt();
        if !(1.0 / MOST_ELONGATION..=MOST_ELONGATION).contains(&elongation) {
            let cure = format!("give swings that are within {MOST_ELONGATION} times each other, or use a hinge");
            return Err(Error::invalid("the ratio of a cone's swings", elongation, cure));
        }
        check::cap("breaking force", self.break_force, "N")?;
        check::cap("breaking torque", self.break_torque, "N·m")?;
        Axis::ALL.into_iter().try_for_each(|axis| self.check_drive(axis, self.drive(axis as usize)))
    }

    pub fn check_drive(&self, axis: Axis, drive: &Drive) -> Result<(), Error> {
        drive.check().map_err(|error| error.of(format_args!("axis {axis:?}")))?;
        if *drive == Drive::FREE { Ok(()) } else { self.check_free(axis) }
    }

    pub fn check_free(&self, axis: Axis) -> Result<(), Error> {
        let unmeasured = self.relation.is_some()
            || (self.layout.slides == Slides::Distance && matches!(axis, Axis::X | Axis::Y))
            || (self.layout.turns == Turns::Cone && axis == Axis::AboutY);
        if unmeasured || self.fixed_axes & axis.bit() != 0 {
            return Err(Error::invalid("the axis", format_args!("{axis:?}"), "name one that the joint leaves free"));
        }
        Ok(())
    }
}
