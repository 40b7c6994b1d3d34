//! Adds a scene's bodies to a world.

use std::collections::BTreeMap;

use taut_scene as plain;
use taut_scene::{FilterRule, Geometry};

use super::convert::{self, vector};
use crate::{Axis, BodyDef, BodyId, ColliderDef, Error, Real, Shape, World};

/// Builds each shared shape once. The geometries must outlive it, since it knows them by address.
#[derive(Default)]
pub(super) struct Shapes(BTreeMap<usize, Shape>);

impl Shapes {
    pub fn shape(&mut self, geometry: &Geometry) -> Result<Shape, Error> {
        let Some(address) = geometry.shared_address() else { return self.build(geometry) };
        let shape = self.0.get(&address).cloned().map_or_else(|| self.build(geometry), Ok)?;
        self.0.insert(address, shape.clone());
        Ok(shape)
    }

    fn build(&mut self, geometry: &Geometry) -> Result<Shape, Error> {
        match *geometry {
            Geometry::Sphere { radius } => Shape::sphere(radius as Real),
            Geometry::Capsule { radius, length: 0.0 } => Shape::sphere(radius as Real),
            Geometry::Capsule { radius, length } => Shape::capsule(radius as Real, length as Real),
            Geometry::Box { size } => Shape::cuboid(vector(size)),
            Geometry::Plane => Ok(Shape::plane()),
            Geometry::Cylinder { radius, length } => Shape::cylinder(radius as Real, length as Real),
            Geometry::Cone { radius, length } => Shape::cone(radius as Real, length as Real),
            Geometry::Ellipsoid { radii } => Shape::ellipsoid(vector(radii)),
            Geometry::Triangle([a, b, c]) => Shape::triangle(vector(a), vector(b), vector(c)),
            Geometry::Hull(ref points) => Shape::hull(points.iter().copied().map(vector)),
            Geometry::Mesh(ref mesh) => {
                Shape::mesh(mesh.vertices.iter().copied().map(vector), mesh.triangles.iter().copied())
            }
            Geometry::HeightField(ref field) => {
                let heights = field.heights.iter().map(|&height| height as Real);
                Shape::height_field(field.columns, field.size.map(|side| side as Real), heights)
            }
            Geometry::Compound(ref parts) => {
                let placed =
                    parts.iter().map(|part| Ok((convert::pose(part.pose).to_real(), self.shape(&part.geometry)?)));
                Shape::compound(placed.collect::<Result<Vec<_>, Error>>()?)
            }
        }
    }

    pub fn collider(&mut self, collider: &plain::Collider, rule: FilterRule) -> Result<ColliderDef, Error> {
        let def = ColliderDef::new(self.shape(&collider.geometry)?)
            .at(vector(collider.pose.position))
            .rotation(convert::rotation(collider.pose.rotation))
            .material(convert::material(&collider.material))
            .filter(convert::filter(collider.filter, rule));
        Ok(if collider.sensor { def.sensor() } else { def })
    }
}

/// Adds an assembled body with its colliders, or on an error nothing.
pub(super) fn add_body(world: &mut World, body: &plain::Body, colliders: Vec<ColliderDef>) -> Result<BodyId, Error> {
    let least = body.min_margin.unwrap_or(0.0);
    let greatest = body.max_margin.unwrap_or(f64::INFINITY);
    let mut def = BodyDef::new(body.kind)
        .at(convert::point(body.pose.position))
        .rotation(convert::rotation(body.pose.rotation))
        .linear_velocity(vector(body.linear_velocity))
        .angular_velocity(vector(body.angular_velocity))
        .damping(body.linear_damping as Real, body.angular_damping as Real)
        .gravity_scale(body.gravity_scale as Real)
        .can_sleep(body.can_sleep)
        .sleep_threshold(body.sleep_threshold as Real)
        .ccd(body.ccd)
        .tolerance(body.tolerance.map(|tolerance| tolerance as Real))
        .work_budget(body.work_budget)
        .speculative_margin(least as Real, greatest as Real);
    def = Axis::ALL.into_iter().filter(|&axis| body.locks[axis as usize]).fold(def, BodyDef::lock);
    if let Some(group) = body.group {
        def = def.group(group);
    }
    if let Some(inertial) = body.inertial.filter(|_| body.kind == plain::BodyKind::Dynamic) {
        def = def.mass(convert::mass(inertial));
    }
    let id = world.add_body(def)?;
    match colliders.into_iter().try_for_each(|collider| world.add_collider(id, collider).map(drop)) {
        Ok(()) => Ok(id),
        Err(error) => world.remove_body(id).and(Err(error)),
    }
}
