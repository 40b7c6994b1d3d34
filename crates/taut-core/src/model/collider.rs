//! Shapes attached to bodies.

use std::sync::Arc;

use super::{Interner, Material};
use crate::arena::NONE;
use crate::collision::filter::Filter;
use crate::collision::shape::{Extent, Shape};
use crate::{Error, Pose, Quat, Real, Vec3, check};

#[derive(Clone)]
#[repr(C)]
pub struct Collider {
    pub shape: Shape,
    pub extent: Extent,
    /// In the body's inertial frame.
    pub local: Pose,
    pub body: u32,
    /// The body's next collider.
    pub next: u32,
    pub properties: Arc<ColliderProperties>,
    pub user_data: u64,
}

/// What a collider takes part in, beyond pushing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Role {
    pub sensor: bool,
    pub reports: bool,
    pub editable: bool,
}

/// The larger half of a collider, which is mostly the same in many and so is shared.
#[derive(Clone, Copy, PartialEq)]
pub struct ColliderProperties {
    pub filter: Filter,
    pub role: Role,
    pub material: Material,
    /// In the frame that the user gave the body.
    pub pose: Pose,
    pub density: Real,
}

impl ColliderProperties {
    /// With its rotation and its direction of friction at unit length.
    pub fn checked(self) -> Result<Self, Error> {
        check::finite_vector("collider position", self.pose.position, "m")?;
        check::not_negative("density", self.density, "kg/m³")?;
        let pose = Pose::new(self.pose.position, check::rotation("collider rotation", self.pose.rotation)?);
        Ok(Self { pose, material: self.material.checked()?, ..self })
    }

    pub fn interned(self, interner: &mut Interner<Self>) -> Arc<Self> {
        interner.intern(Self { pose: self.pose.with_plain_zeros(), ..self })
    }
}

impl Collider {
    /// It has yet to be put in its body's list, and in its body's inertial frame.
    pub fn new(body: u32, shape: Shape, properties: Arc<ColliderProperties>, user_data: u64) -> Self {
        Self { extent: shape.extent(), shape, local: properties.pose, body, next: NONE, properties, user_data }
    }

    /// Its pose along the world's axes, from the centre of mass of its body, which has this rotation.
    #[inline(always)]
    pub fn turned(&self, rotation: Quat) -> Pose {
        if self.local == Pose::IDENTITY {
            return Pose { position: Vec3::ZERO, rotation };
        }
        Pose { position: rotation.rotate(self.local.position), rotation: rotation * self.local.rotation }
    }
}
