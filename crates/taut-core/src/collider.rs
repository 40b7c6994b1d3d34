//! Shapes attached to bodies.

use std::sync::Arc;

use crate::collision::broad::Sieve;
use crate::collision::shape::Extent;
use crate::id::NONE;
use crate::recent::RecentTraits;
use crate::{Error, Material, Pose, Quat, Real, Shape, Vec3, check};

/// Which colliders a collider touches, by 32 layers. By default each must want the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Filter {
    pub member_of: u32,
    pub collides_with: u32,
    pub either_way: bool,
}

impl Filter {
    /// In every layer and touching every layer: the default.
    pub const ALL: Self = Self::new(u32::MAX, u32::MAX);
    /// Touching nothing.
    pub const NONE: Self = Self::new(0, 0);

    /// The layers that the collider belongs to and those that it wants to touch, one to a bit.
    pub const fn new(member_of: u32, collides_with: u32) -> Self {
        Self { member_of, collides_with, either_way: false }
    }

    /// Between two filters with this mark, it is enough that one wants the other, as in SDFormat.
    pub const fn with_either_way(self) -> Self {
        Self { either_way: true, ..self }
    }

    /// The layers that the collider belongs to.
    pub const fn member_of(self) -> u32 {
        self.member_of
    }

    /// The layers that it wants to touch.
    pub const fn collides_with(self) -> u32 {
        self.collides_with
    }

    /// Whether colliders with these two filters touch.
    pub fn touches(self, other: Self) -> bool {
        let (wants, wanted) = (self.collides_with & other.member_of != 0, other.collides_with & self.member_of != 0);
        if self.either_way && other.either_way { wants || wanted } else { wants && wanted }
    }

    /// A test for the broad phase that passes at least the pairs that touch.
    pub fn sieve(self) -> Sieve {
        let loose = self.either_way && (self.member_of | self.collides_with) != 0;
        let Self { member_of, collides_with, .. } = if loose { Self::ALL } else { self };
        Sieve { member_of, collides_with }
    }
}

impl Default for Filter {
    fn default() -> Self {
        Self::ALL
    }
}

/// Describes a collider for [`World::add_collider`](crate::World::add_collider), which checks it.
#[derive(Clone, Debug)]
pub struct ColliderDef {
    shape: Result<Shape, Error>,
    pose: Pose,
    density: Real,
    material: Material,
    filter: Filter,
    role: Role,
    user_data: u64,
}

/// What a collider takes part in, beyond pushing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Role {
    pub sensor: bool,
    pub reports: bool,
    pub editable: bool,
}

impl ColliderDef {
    /// A collider of this shape at the body's origin, with water's density and the default surface.
    pub fn new(shape: Shape) -> Self {
        Self::of(Ok(shape))
    }

    /// A sphere of this radius, in m.
    pub fn sphere(radius: Real) -> Self {
        Self::of(Shape::sphere(radius))
    }

    /// A box of these full lengths, in m.
    pub fn cuboid(size: impl Into<Vec3>) -> Self {
        Self::of(Shape::cuboid(size.into()))
    }

    /// A capsule along z. `length` is that of its straight part; both are in m.
    pub fn capsule(radius: Real, length: Real) -> Self {
        Self::of(Shape::capsule(radius, length))
    }

    /// A cylinder along z, of this radius and full length, in m.
    pub fn cylinder(radius: Real, length: Real) -> Self {
        Self::of(Shape::cylinder(radius, length))
    }

    /// Endless ground, solid below z = 0.
    pub fn plane() -> Self {
        Self::new(Shape::plane())
    }

    fn of(shape: Result<Shape, Error>) -> Self {
        let (material, filter, role) = Default::default();
        Self { shape, pose: Pose::IDENTITY, density: 1000.0, material, filter, role, user_data: 0 }
    }

    /// Sets the position in the body's frame, in m.
    pub fn at(mut self, position: impl Into<Vec3>) -> Self {
        self.pose.position = position.into();
        self
    }

    /// Sets the attitude in the body's frame.
    pub fn rotation(mut self, rotation: impl Into<Quat>) -> Self {
        self.pose.rotation = rotation.into();
        self
    }

    /// Sets the attitude so that the shape's z points along this direction of the body's frame. That is the length of
    /// a capsule, a cylinder or a cone, and the up of a plane or a height field.
    pub fn axis(self, direction: impl Into<Vec3>) -> Self {
        match check::direction("collider axis", direction.into()) {
            Ok(direction) => self.rotation(Quat::from_arc(Vec3::Z, direction)),
            Err(error) => Self { shape: self.shape.and(Err(error)), ..self },
        }
    }

    /// Sets the density that gives it this mass, in kg.
    pub fn mass(self, mass: Real) -> Self {
        let volume = self.shape.as_ref().map_or(0.0, Shape::volume);
        let usable = check::not_negative("collider mass", mass, "kg").and_then(|()| {
            let cure = "give a solid shape, or give the body its mass with BodyDef::mass";
            if volume > 0.0 { Ok(()) } else { Err(Error::invalid("the volume of a collider with a mass", 0, cure)) }
        });
        let shape = self.shape.and_then(|shape| usable.map(|()| shape));
        Self { shape, density: (mass as f64 / volume) as Real, ..self }
    }

    /// Sets the density, in kg/m³. It is unused if the body's mass is given outright.
    pub fn density(self, density: Real) -> Self {
        Self { density, ..self }
    }

    /// Sets the whole surface.
    pub fn material(self, material: Material) -> Self {
        Self { material, ..self }
    }

    /// Sets the surface's coefficient of friction.
    pub fn friction(self, friction: Real) -> Self {
        Self { material: self.material.with_friction(friction), ..self }
    }

    /// Sets the share of the approach speed that a bounce returns, from 0 to 1.
    pub fn restitution(self, restitution: Real) -> Self {
        Self { material: self.material.with_restitution(restitution), ..self }
    }

    /// Sets what it touches.
    pub fn filter(self, filter: Filter) -> Self {
        Self { filter, ..self }
    }

    /// Makes it a sensor, which reports overlaps as [`Event`](crate::Event)s, pushes nothing and has no mass.
    pub fn sensor(mut self) -> Self {
        self.role.sensor = true;
        self
    }

    /// Reports its contacts' beginnings and ends as [`Event`](crate::Event)s.
    pub fn report_contacts(mut self) -> Self {
        self.role.reports = true;
        self
    }

    /// Offers its contacts to the function given to [`World::step_with`](crate::World::step_with).
    pub fn editable_contacts(mut self) -> Self {
        self.role.editable = true;
        self
    }

    /// Attaches a number of your own.
    pub fn user_data(self, user_data: u64) -> Self {
        Self { user_data, ..self }
    }

    pub fn build(self, body: u32, recent: &mut RecentTraits) -> Result<Collider, Error> {
        let shape = self.shape?;
        check::finite_vector("collider position", self.pose.position, "m")?;
        check::not_negative("density", self.density, "kg/m³")?;
        let pose = Pose::new(self.pose.position, check::rotation("collider rotation", self.pose.rotation)?);
        let Self { density, filter, role, user_data, .. } = self;
        let traits = ColliderTraits { filter, role, material: self.material.checked()?, pose, density }.shared(recent);
        Ok(Collider { extent: shape.extent(), shape, local: traits.pose, body, next: NONE, traits, user_data })
    }
}

impl From<Shape> for ColliderDef {
    fn from(shape: Shape) -> Self {
        Self::new(shape)
    }
}

#[derive(Clone)]
#[repr(C)]
pub struct Collider {
    pub shape: Shape,
    pub extent: Extent,
    /// In the body's inner frame.
    pub local: Pose,
    pub body: u32,
    /// The body's next collider.
    pub next: u32,
    pub traits: Arc<ColliderTraits>,
    pub user_data: u64,
}

/// The larger half of a collider, which is mostly the same in many and so is shared.
#[derive(Clone, Copy, PartialEq)]
pub struct ColliderTraits {
    pub filter: Filter,
    pub role: Role,
    pub material: Material,
    /// In the frame that the user gave the body.
    pub pose: Pose,
    pub density: Real,
}

impl ColliderTraits {
    pub fn shared(self, recent: &mut RecentTraits) -> Arc<Self> {
        recent.colliders.share(Self { pose: self.pose.with_plain_zeros(), ..self })
    }
}

impl Collider {
    /// Its pose along the world's axes, from the centre of mass of its body, which has this rotation.
    #[inline(always)]
    pub fn turned(&self, rotation: Quat) -> Pose {
        if self.local == Pose::IDENTITY {
            return Pose { position: Vec3::ZERO, rotation };
        }
        Pose { position: rotation.rotate(self.local.position), rotation: rotation * self.local.rotation }
    }
}
