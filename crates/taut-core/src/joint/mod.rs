//! Joints.
//!
//! A joint between two frames has six coordinates: three slides and three turns. Each is locked, idle, or driven by
//! limits, a motor, a spring and friction. Every kind of joint is a choice of how the coordinates are measured and which
//! are locked. A relation is one equation over up to four bodies.

mod coordinates;
mod def;
mod drive;
mod laws;
mod relation;

pub use coordinates::{Coordinate, Frame, Layout, Slides, Turns, coordinates, lightness_about_joint};
pub use def::JointDef;
pub use def::Placement;
pub use drive::Motor;
pub use drive::{Drive, Stiffness};
pub use laws::{FIRST_LIMIT, Hold, LAWS, Law, TERMS, Terms};
pub use relation::Relation;

use crate::graph::Class;
use crate::id::NONE;
use crate::{Pose, Quat, Real, Softness, Vec3};

/// The colour of a joint that is not solved: none of its bodies is dynamic, or one is isolated.
pub const IDLE: u8 = u8::MAX;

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

    pub fn bit(self) -> u8 {
        1 << self as u8
    }
}

/// What acts on the axes of a joint that has any limit, motor, spring or friction.
#[derive(Clone, Debug, Default)]
pub struct Drives {
    pub axes: [Drive; 6],
    /// Each law's force in the last substep.
    pub forces: [[Real; LAWS]; 6],
}

#[derive(Clone, Debug)]
#[repr(C)]
pub struct Joint {
    /// Each frame's origin in its body's inner frame. It is `f64` since the body may be the whole world.
    pub anchors: [Vec3<f64>; 2],
    /// Two, or a relation's two to four, followed by `NONE`.
    pub bodies: [u32; 4],
    /// Each locked coordinate's force in the last substep.
    pub forces: [Real; 6],
    /// Each coordinate's mean force on the second body over the last step.
    pub loads: [Real; 6],
    pub softness: Option<Softness>,
    pub layout: Layout,
    /// Each frame's attitude in its body's inner frame.
    pub attitudes: [Quat; 2],
    /// The turns when last measured, which tell how many whole turns they have made.
    pub angles: [Real; 3],
    /// A screw's slide for each radian.
    pub pitch: Real,
    /// The coordinates that its kind locks. `layout` adds those whose limits are equal.
    pub fixed_axes: u8,
    pub collide: bool,
    pub colour: u8,
    /// Its place in the graph while it is awake.
    pub link: u32,
    pub break_force: Real,
    pub break_torque: Real,
    pub drives: Option<Box<Drives>>,
    pub relation: Option<Box<Relation>>,
    pub user_data: u64,
}

impl Joint {
    pub fn class(&self) -> Class {
        match self.layout {
            _ if self.relation.is_some() => Class::Relation,
            Layout { slides: Slides::World, locked: 0b111, driven: 0, .. } => Class::Ball,
            _ => Class::Joint,
        }
    }

    pub fn body_slots(&self) -> impl Iterator<Item = u32> + Clone + use<> {
        self.bodies.into_iter().take_while(|&body| body != NONE)
    }

    pub fn can_break(&self) -> bool {
        self.break_force.is_finite() || self.break_torque.is_finite()
    }

    /// Where a locked coordinate is held.
    pub fn rest(&self, axis: usize) -> Real {
        match &self.drives {
            Some(drives) if drives.axes[axis].locks() => drives.axes[axis].lower,
            _ => 0.0,
        }
    }

    /// Works out `layout` from the kind's locks and the drives.
    pub fn lay_out(&mut self) {
        let drives = self.drives.iter().flat_map(|drives| Axis::ALL.into_iter().zip(&drives.axes));
        let (mut locked, mut driven) = (self.fixed_axes, 0);
        for (axis, drive) in drives {
            locked |= if drive.locks() { axis.bit() } else { 0 };
            driven |= if drive.laws() != 0 { axis.bit() } else { 0 };
        }
        (self.layout.locked, self.layout.driven) = (locked, driven & !locked);
        if matches!(self.layout.slides, Slides::World | Slides::Frame) {
            self.layout.slides = if self.fixed_axes & 0b111 == 0b111 { Slides::World } else { Slides::Frame };
        }
        for axis in 0..6 {
            if locked & 1 << axis == 0 {
                self.forces[axis] = 0.0;
            } else if axis >= 3 {
                self.angles[axis - 3] = self.rest(axis);
            }
        }
    }

    /// The coordinates, given the inner frames of the two bodies and turns that they were recently near.
    pub fn measure(&self, poses: [Pose<f64>; 2], near: [f64; 3]) -> [Coordinate<f64>; 6] {
        let frame = |side: usize| Frame {
            arm: poses[side].rotation.rotate(self.anchors[side]),
            attitude: poses[side].rotation * self.attitudes[side].to_f64(),
        };
        let (a, b) = (frame(0), frame(1));
        let gap = (poses[1].position - poses[0].position) + (b.arm - a.arm);
        coordinates(self.layout, a, b, gap, self.pitch as f64, near)
    }

    /// [`Self::angles`] for [`Self::measure`].
    pub fn last_angles(&self) -> [f64; 3] {
        self.angles.map(|angle| angle as f64)
    }
}
