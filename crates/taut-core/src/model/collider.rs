//! Shapes attached to bodies.

use std::sync::Arc;

use super::{Interner, Material, Palette};
use crate::arena::NONE;
use crate::collision::filter::{Filter, LayerMask};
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
#[derive(Clone, PartialEq)]
pub struct ColliderProperties {
    pub filter: Filter,
    pub role: Role,
    pub sensing: Sensing,
    /// One that is not keeps its box and its mass, and meets nothing.
    pub enabled: bool,
    pub material: Material,
    /// In place of that.
    pub palette: Option<Arc<Palette>>,
    /// In the frame that the user gave the body.
    pub pose: Pose,
    pub density: Real,
    /// What it weighs whatever its shape, in kg. A solid's density follows from that.
    pub given_mass: Option<Real>,
}

/// What a sensor detects beyond the usual.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sensing {
    pub sensors: bool,
    /// Fixed colliders, even while its own body is fixed.
    pub fixed: bool,
}

impl ColliderProperties {
    /// With its rotation and its direction of friction at unit length.
    pub fn checked(self) -> Result<Self, Error> {
        check::finite_vector("collider position", self.pose.position, "m")?;
        check::not_negative("density", self.density, "kg/m³")?;
        check::not_negative("collider mass", self.given_mass.unwrap_or(0.0), "kg")?;
        let pose = Pose::new(self.pose.position, check::rotation("collider rotation", self.pose.rotation)?);
        Ok(Self { pose, material: self.material.checked()?, ..self })
    }

    /// The surface of one of its shape's pieces.
    #[inline]
    pub fn material_of(&self, piece: u32) -> &Material {
        let own = self
            .palette
            .as_ref()
            .and_then(|palette| palette.materials.get(usize::from(*palette.indices.get(piece as usize)?)));
        own.unwrap_or(&self.material)
    }

    /// Checks them against a shape, and finds the density that gives it the mass that was asked for, if any was.
    pub fn fitted_to(self, shape: &Shape) -> Result<Self, Error> {
        if let Some(palette) = self.palette.as_ref().filter(|palette| palette.indices.len() != shape.piece_count()) {
            let cure = format!("give one for each of the shape's {} pieces, or none", shape.piece_count());
            return Err(Error::invalid("the number of material indices", palette.indices.len(), cure));
        }
        let Some(mass) = self.given_mass else { return Ok(self) };
        check::not_negative("collider mass", mass, "kg")?;
        if shape.is_endless() {
            let cure = "give a shape with a size, or give the body its mass with BodyDef::mass";
            return Err(Error::invalid("the volume of a collider with a mass", "0, since it is a plane", cure));
        }
        let volume = shape.volume();
        Ok(if volume > 0.0 { Self { density: (mass as f64 / volume) as Real, ..self } } else { self })
    }

    #[inline]
    pub fn detects_sensors(&self) -> bool {
        self.role.sensor && self.sensing.sensors
    }

    #[inline]
    pub fn detects_fixed(&self) -> bool {
        self.role.sensor && self.sensing.fixed
    }

    /// For the broad phase.
    pub fn layer_mask(&self) -> LayerMask {
        if self.enabled { self.filter.layer_mask() } else { LayerMask::default() }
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
