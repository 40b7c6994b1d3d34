//! Describes a collider before it is added.

use std::sync::Arc;

use taut_core::check;
use taut_core::model::{Collider, ColliderProperties, Interner, Palette, Role, Sensing};

use crate::{Error, Filter, Material, Pose, Quat, Real, Shape, Vec3};

/// Describes a collider for [`World::add_collider`](crate::World::add_collider), which checks it.
#[derive(Clone, Debug)]
pub struct ColliderDef {
    shape: Result<Shape, Error>,
    pose: Pose,
    density: Real,
    given_mass: Option<Real>,
    enabled: bool,
    sensing: Sensing,
    material: Material,
    palette: Option<Arc<Palette>>,
    filter: Filter,
    role: Role,
    user_data: u64,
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
        let material = Default::default();
        let filter = Default::default();
        let role = Default::default();
        Self {
            shape,
            pose: Pose::IDENTITY,
            density: 1000.0,
            palette: None,
            given_mass: None,
            enabled: true,
            sensing: Sensing::default(),
            material,
            filter,
            role,
            user_data: 0,
        }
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

    /// Gives it this mass, in kg, whatever its shape. A surface that encloses nothing has it spread over its area.
    pub fn mass(self, mass: Real) -> Self {
        Self { given_mass: Some(mass), ..self }
    }

    /// Sets the density, in kg/m³, in place of any mass. It is unused if the body's mass is given outright.
    pub fn density(self, density: Real) -> Self {
        Self { density, given_mass: None, ..self }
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

    /// Gives each [piece](crate::Hit::piece) of its shape a surface of its own: each triangle of a mesh or a height field, or
    /// each part of a compound. `indices` has each piece's place among the `materials`. A contact that spans several pieces takes
    /// the surface under its centre of pressure.
    pub fn piece_materials(self, materials: impl Into<Vec<Material>>, indices: impl Into<Vec<u8>>) -> Self {
        match (Palette { materials: materials.into(), indices: indices.into() }).checked() {
            Ok(palette) => Self { palette: Some(Arc::new(palette)), ..self },
            Err(error) => Self { shape: self.shape.and(Err(error)), ..self },
        }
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

    /// Makes it a sensor that detects other sensors too.
    pub fn detect_sensors(mut self) -> Self {
        self.sensing.sensors = true;
        self.sensor()
    }

    /// Makes it a sensor that detects fixed colliders even while its own body is fixed. On any other body, a sensor does anyway.
    pub fn detect_fixed(mut self) -> Self {
        self.sensing.fixed = true;
        self.sensor()
    }

    /// Sets whether it meets anything. See [`World::set_collider_enabled`](crate::World::set_collider_enabled).
    pub fn enabled(self, enabled: bool) -> Self {
        Self { enabled, ..self }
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

    pub(crate) fn build(self, body: u32, interner: &mut Interner<ColliderProperties>) -> Result<Collider, Error> {
        let shape = self.shape?;
        let Self { pose, density, given_mass, enabled, sensing, material, palette, filter, role, .. } = self;
        let properties =
            ColliderProperties { filter, role, sensing, enabled, material, palette, pose, density, given_mass };
        let properties = properties.fitted_to(&shape)?.checked()?;
        Ok(Collider::new(body, shape, properties.interned(interner), self.user_data))
    }
}

impl From<Shape> for ColliderDef {
    fn from(shape: Shape) -> Self {
        Self::new(shape)
    }
}
