//! Describes a joint between two bodies.

use std::mem::MaybeUninit;

use taut::{Axis, BodyId, Drive, Error, JointDef, JointType};

use super::drive::{TautDrive, TautLimits, TautStiffness, taut_default_drive};
use crate::enums::{c_enum, checked};
use crate::ids::TautBodyId;
use crate::math::{TautPoint, TautPose, TautQuat, TautSoftness, TautVec3, given_axis};
use crate::reserved::{check_reserved, reserved};

/// A joint ties a frame on its first body to a frame on its second. Its kind says which axes it leaves free.
#[derive(Clone, Copy)]
#[repr(u32)]
#[allow(dead_code, reason = "C makes them")]
pub enum TautJointKind {
    /// None.
    Weld,
    /// The turn about z.
    Hinge,
    /// The slide along z.
    Slider,
    /// The slide along z and the turn about it.
    Cylindrical,
    /// The slides along x and y, and the turn about z.
    Planar,
    /// The turns about the first frame's z and the second frame's x.
    Universal,
    /// All three turns.
    Ball,
    /// The slide along z, and all three turns.
    PointOnLine,
    /// A ball joint whose z swings by up to `swings`. The turn about z is its twist.
    Cone,
    /// The turn about z, which slides it by `pitch`.
    Screw,
    /// All six, for you to lock or drive. The turn about y must stay within a right angle.
    General,
    /// Its z is the distance between the anchors, for you to limit or spring.
    Distance,
    /// A distance joint that keeps its anchors exactly `length` apart.
    Rod,
    /// A distance joint that keeps its anchors at most `length` apart.
    Rope,
    /// Pulls the second body towards its frame on taut_world_body(), with `max_force` along each axis.
    Grab,
    /// Turns the second body as a muscle does, with `stiffness`, and `max_force` about each axis. It holds nothing else.
    OrientationMotor,
    /// This and the rest are added by functions of their own.
    Coupling,
    Differential,
    Area,
    Volume,
}

c_enum!(TautJointKind ends with Volume);

impl From<JointType> for TautJointKind {
    fn from(kind: JointType) -> Self {
        match kind {
            JointType::Weld => Self::Weld,
            JointType::Hinge => Self::Hinge,
            JointType::Slider => Self::Slider,
            JointType::Cylindrical => Self::Cylindrical,
            JointType::Planar => Self::Planar,
            JointType::Universal => Self::Universal,
            JointType::Ball => Self::Ball,
            JointType::PointOnLine => Self::PointOnLine,
            JointType::Cone { .. } => Self::Cone,
            JointType::Screw { .. } => Self::Screw,
            JointType::Distance => Self::Distance,
            JointType::Coupling { .. } => Self::Coupling,
            JointType::Differential { .. } => Self::Differential,
            JointType::Area { .. } => Self::Area,
            JointType::Volume { .. } => Self::Volume,
            _ => Self::General,
        }
    }
}

/// Describes a joint between two bodies.
#[repr(C)]
pub struct TautJointDef {
    pub bodies: [TautBodyId; 2],
    /// Where its frame on each body is in the world, as the bodies now lie.
    pub anchors: [TautPoint; 2],
    /// If `use_frames` is set, each frame within its own body's, in place of `anchors`, `rotation` and `axis`.
    pub frames: [TautPose; 2],
    /// A number or a pointer of your own.
    pub user_data: u64,
    pub kind: MaybeUninit<TautJointKind>,
    /// The attitude of both frames in the world.
    pub rotation: TautQuat,
    /// In place of `rotation`: unless it is zero, where their z points.
    pub axis: TautVec3,
    /// Of a rod or a rope.
    pub length: f32,
    /// Of a cone, about the first frame's x and y.
    pub swings: [f32; 2],
    /// Of a screw, in m/rad. A right-handed thread's is positive.
    pub pitch: f32,
    /// Of a grab, in N, or an orientation motor, in N m.
    pub max_force: f32,
    /// Of an orientation motor.
    pub stiffness: TautStiffness,
    /// For each free TautAxis.
    pub limits: [TautLimits; 6],
    pub drives: [TautDrive; 6],
    /// Makes its locks and limits springy.
    pub softness: TautSoftness,
    /// It is removed when its mean force or torque over a step passes these, in N and N m.
    pub break_force: f32,
    pub break_torque: f32,
    /// For each TautAxis, whether to hold it at zero besides those that the kind does.
    pub locked: [bool; 6],
    pub use_frames: bool,
    /// Whether its two bodies touch each other. Those of a grab or an orientation motor always start so.
    pub collide: bool,
    pub enabled: bool,
    pub reserved: [u32; 16],
}

impl TautJointDef {
    pub(super) unsafe fn build(&self) -> Result<JointDef, Error> {
        check_reserved("joint_def", &self.reserved)?;
        let mut def = self.placed(self.of_kind(checked("kind", self.kind)?)?)?;
        for axis in Axis::ALL {
            if let Some(drive) = self.drive(axis).map_err(|error| error.of(format_args!("axis {axis:?}")))? {
                def = def.drive(axis, drive);
            }
            if self.locked[axis as usize] {
                def = def.lock(axis);
            }
        }
        if let Some(softness) = self.softness.given() {
            def = def.softness(softness);
        }
        if self.collide {
            def = def.collide(true);
        }
        Ok(def.breaks_at(self.break_force, self.break_torque).enabled(self.enabled).user_data(self.user_data))
    }

    fn of_kind(&self, kind: TautJointKind) -> Result<JointDef, Error> {
        let a = self.bodies[0].get()?;
        let b = self.bodies[1].get()?;
        Ok(match kind {
            TautJointKind::Weld => JointDef::weld(a, b),
            TautJointKind::Hinge => JointDef::hinge(a, b),
            TautJointKind::Slider => JointDef::slider(a, b),
            TautJointKind::Cylindrical => JointDef::cylindrical(a, b),
            TautJointKind::Planar => JointDef::planar(a, b),
            TautJointKind::Universal => JointDef::universal(a, b),
            TautJointKind::Ball => JointDef::ball(a, b),
            TautJointKind::PointOnLine => JointDef::point_on_line(a, b),
            TautJointKind::Cone => JointDef::elliptical_cone(a, b, self.swings),
            TautJointKind::Screw => JointDef::screw(a, b, self.pitch),
            TautJointKind::General => JointDef::general(a, b),
            TautJointKind::Distance => JointDef::distance(a, b),
            TautJointKind::Rod => JointDef::rod(a, b, self.length),
            TautJointKind::Rope => JointDef::rope(a, b, self.length),
            TautJointKind::Grab if a == BodyId::WORLD => JointDef::grab(b, self.max_force),
            TautJointKind::Grab => return Err(Error::invalid("a grab's first body", a, "give taut_world_body()")),
            TautJointKind::OrientationMotor => {
                let missing = || Error::invalid("stiffness", "all zeros", "give an orientation motor one");
                JointDef::orientation_motor(
                    a,
                    b,
                    self.stiffness.given("stiffness")?.ok_or_else(missing)?,
                    self.max_force,
                )
            }
            TautJointKind::Coupling | TautJointKind::Differential | TautJointKind::Area | TautJointKind::Volume => {
                let cure = "use taut_joint_add_coupling, _differential, _area or _volume";
                return Err(Error::invalid("kind", "one that is not between two frames", cure));
            }
        })
    }

    fn placed(&self, def: JointDef) -> Result<JointDef, Error> {
        if self.use_frames {
            return Ok(def.frames(self.frames[0].into(), self.frames[1].into()));
        }
        let def = def.between(self.anchors[0], self.anchors[1]);
        Ok(match given_axis(self.axis, self.rotation)? {
            Some(axis) => def.axis(axis),
            None => def.rotation(self.rotation),
        })
    }

    /// `None` leaves an axis as the kind has it. So does a drive without limits for the kind's own, such as a rope's.
    unsafe fn drive(&self, axis: Axis) -> Result<Option<Drive>, Error> {
        let mut drive = self.drives[axis as usize].build()?;
        let limits = self.limits[axis as usize];
        if limits != Drive::FREE.into() {
            drive = drive.with_limits(limits.lower, limits.upper);
        }
        Ok((drive != Drive::FREE).then_some(drive))
    }
}

/// A joint of this kind with both its anchors at one point of the world, and its z along the world's.
#[unsafe(no_mangle)]
pub extern "C" fn taut_default_joint_def(
    kind: MaybeUninit<TautJointKind>,
    first: TautBodyId,
    second: TautBodyId,
    anchor: TautPoint,
) -> TautJointDef {
    TautJointDef {
        bodies: [first, second],
        anchors: [anchor; 2],
        frames: Default::default(),
        user_data: 0,
        kind,
        rotation: TautQuat::default(),
        axis: TautVec3::default(),
        length: 0.0,
        swings: [0.0; 2],
        pitch: 0.0,
        max_force: f32::INFINITY,
        stiffness: TautStiffness::default(),
        limits: [Drive::FREE.into(); 6],
        drives: Axis::ALL.map(|_| taut_default_drive()),
        softness: TautSoftness::default(),
        break_force: f32::INFINITY,
        break_torque: f32::INFINITY,
        locked: [false; 6],
        use_frames: false,
        collide: false,
        enabled: true,
        reserved: reserved(),
    }
}

#[test]
fn the_default_joint_is_the_engines() {
    let body = BodyId::from_bits(1 << 32 | 1);
    let kind = MaybeUninit::new(TautJointKind::Hinge);
    let def = taut_default_joint_def(kind, BodyId::WORLD.into(), body.into(), TautPoint::default());
    let built = unsafe { def.build() }.unwrap();
    assert_eq!(format!("{built:?}"), format!("{:?}", JointDef::hinge(BodyId::WORLD, body).at([0.0; 3])));
}
