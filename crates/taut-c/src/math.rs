//! Vectors, rotations and other small values.

use taut::{Axis, Error, Pose, Quat, Softness, Vec3};

use crate::enums::c_enum;

/// In a field that allows it, leaves the value to taut.
pub const TAUT_AUTO: f32 = -1.0;

/// A direction, a velocity, a force or a local position.
#[derive(Clone, Copy, Default, PartialEq)]
#[repr(C)]
pub struct TautVec3 {
    pub x: f32,
    pub y: f32,
    pub z: f32,
}

/// A position that may be far from the origin, in m.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct TautPoint {
    pub x: f64,
    pub y: f64,
    pub z: f64,
}

/// A rotation. Note that w is first, so no rotation is {1, 0, 0, 0}.
#[derive(Clone, Copy, PartialEq)]
#[repr(C)]
pub struct TautQuat {
    pub w: f32,
    pub x: f32,
    pub y: f32,
    pub z: f32,
}

/// One frame's place and attitude within another.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct TautPose {
    pub position: TautPoint,
    pub rotation: TautQuat,
}

/// The box between two corners.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct TautBounds {
    pub low: TautPoint,
    pub high: TautPoint,
}

/// A stiffness that does not depend on the masses involved. Two zeros mean that none is given.
#[derive(Clone, Copy, Default, PartialEq)]
#[repr(C)]
pub struct TautSoftness {
    /// The natural frequency, in Hz.
    pub frequency: f32,
    /// 1 is critical damping.
    pub damping_ratio: f32,
}

/// A slide, in m, or a turn, in rad. A body's are along the world's axes, and a joint's along its first frame's.
#[derive(Clone, Copy)]
#[repr(u32)]
pub enum TautAxis {
    X,
    Y,
    /// A slider's axis, and the distance of a rod, a rope or a distance joint.
    Z,
    /// For a cone joint, the swing.
    AboutX,
    AboutY,
    /// A hinge's axis.
    AboutZ,
}

c_enum!(TautAxis = Axis: X, Y, Z, AboutX, AboutY, AboutZ);

macro_rules! same_fields {
    ($ours:ty, $theirs:ty: $($field:ident),+) => {
        impl From<$ours> for $theirs {
            fn from(value: $ours) -> Self {
                Self { $($field: value.$field),+ }
            }
        }

        impl From<$theirs> for $ours {
            fn from(value: $theirs) -> Self {
                Self { $($field: value.$field),+ }
            }
        }
    };
}

same_fields!(TautVec3, Vec3: x, y, z);
same_fields!(TautPoint, Vec3<f64>: x, y, z);
same_fields!(TautPoint, taut_scene::Vec3: x, y, z);
same_fields!(TautQuat, Quat: w, x, y, z);
same_fields!(TautSoftness, Softness: frequency, damping_ratio);

impl From<[f32; 3]> for TautVec3 {
    fn from([x, y, z]: [f32; 3]) -> Self {
        Self { x, y, z }
    }
}

impl From<TautVec3> for taut_scene::Vec3 {
    fn from(vector: TautVec3) -> Self {
        Self::new(vector.x.into(), vector.y.into(), vector.z.into())
    }
}

impl From<taut_scene::Vec3> for TautVec3 {
    fn from(vector: taut_scene::Vec3) -> Self {
        vector.to_array().map(|part| part as f32).into()
    }
}

impl Default for TautQuat {
    fn default() -> Self {
        Quat::IDENTITY.into()
    }
}

impl From<TautPose> for Pose<f64> {
    fn from(pose: TautPose) -> Self {
        Self::new(pose.position, Quat::from(pose.rotation).to_f64())
    }
}

impl From<Pose<f64>> for TautPose {
    fn from(pose: Pose<f64>) -> Self {
        Self { position: pose.position.into(), rotation: pose.rotation.to_real().into() }
    }
}

impl From<(Vec3<f64>, Vec3<f64>)> for TautBounds {
    fn from((low, high): (Vec3<f64>, Vec3<f64>)) -> Self {
        Self { low: low.into(), high: high.into() }
    }
}

impl From<Option<Softness>> for TautSoftness {
    fn from(softness: Option<Softness>) -> Self {
        softness.map(Self::from).unwrap_or_default()
    }
}

impl TautSoftness {
    pub(crate) fn given(self) -> Option<Softness> {
        (self != Self::default()).then(|| self.into())
    }
}

impl TautVec3 {
    /// `None` for the zero vector.
    pub(crate) fn given(self) -> Option<Vec3> {
        (self != Self::default()).then(|| self.into())
    }
}

pub(crate) fn unless_auto(value: f32) -> Option<f32> {
    (value != TAUT_AUTO).then_some(value)
}

pub(crate) fn or_auto(value: Option<f32>) -> f32 {
    value.unwrap_or(TAUT_AUTO)
}

/// A definition gives its attitude as an axis or as a rotation. Returns the axis, if that is how.
pub(crate) fn given_axis(axis: TautVec3, rotation: TautQuat) -> Result<Option<Vec3>, Error> {
    match axis.given() {
        Some(axis) if rotation != TautQuat::default() => {
            Err(Error::invalid("axis", format_args!("{axis}, and rotation is set too"), "set only one of them"))
        }
        axis => Ok(axis),
    }
}

/// The turn about an axis by an angle in rad. It has the same bits on every machine.
#[unsafe(no_mangle)]
pub extern "C" fn taut_quat_from_axis_angle(axis: TautVec3, angle: f32) -> TautQuat {
    Quat::from_axis_angle(axis, angle).into()
}
