//! Rays, sweeps and overlaps, in terms of entities.

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use bevy_math::{Dir3, Isometry3d, Vec3};
use taut::{ColliderId, Error, Hit, Pose, QueryFilter, Ray};

use crate::{Collider, PhysicsWorld};

/// Asks about the colliders as they were at the last fixed step. Distances are in m, and may be infinite.
#[derive(SystemParam)]
pub struct SpatialQuery<'w> {
    physics: Res<'w, PhysicsWorld>,
}

/// Which colliders a query sees. The default is all but sensors.
#[derive(Clone, Debug, Default)]
pub struct SpatialQueryFilter {
    mask: Option<u32>,
    excluded: Vec<Entity>,
    sensors: bool,
}

impl SpatialQueryFilter {
    /// Sees only the members of these [layers](crate::CollisionLayers).
    pub fn with_mask(self, mask: u32) -> Self {
        Self { mask: Some(mask), ..self }
    }

    /// Leaves out these colliders, and all the colliders of these bodies.
    pub fn with_excluded_entities(mut self, entities: impl IntoIterator<Item = Entity>) -> Self {
        self.excluded.extend(entities);
        self
    }

    /// Sees sensors too.
    pub fn with_sensors(self) -> Self {
        Self { sensors: true, ..self }
    }
}

/// Where a query met a collider.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SpatialHit {
    /// The collider's entity.
    pub entity: Entity,
    /// The entity of its body.
    pub body: Entity,
    /// In m. For a cast, how far it went. Otherwise the gap, which is negative for overlap.
    pub distance: f32,
    /// On the collider's surface, in the world.
    pub point: Vec3,
    /// The unit vector out of the collider.
    pub normal: Vec3,
}

impl SpatialQuery<'_> {
    /// The first collider along a ray. One that the ray starts inside is hit at distance zero.
    pub fn cast_ray(
        &self,
        origin: Vec3,
        direction: Dir3,
        max_distance: f32,
        filter: &SpatialQueryFilter,
    ) -> Result<Option<SpatialHit>, Error> {
        let ray = Ray::new(origin, *direction, max_distance)?;
        let hit = self.ask(filter, |filter| self.physics.cast_ray(ray, filter));
        Ok(self.named(hit).next())
    }

    /// The first hit on each collider along a ray, nearest first.
    pub fn ray_hits(
        &self,
        origin: Vec3,
        direction: Dir3,
        max_distance: f32,
        filter: &SpatialQueryFilter,
    ) -> Result<Vec<SpatialHit>, Error> {
        let ray = Ray::new(origin, *direction, max_distance)?;
        let hits = self.ask(filter, |filter| self.physics.cast_ray_all(ray, filter));
        Ok(self.named(hits).collect())
    }

    /// The first collider that a shape meets as it moves from `start` without turning.
    pub fn cast_shape(
        &self,
        shape: &Collider,
        start: Isometry3d,
        direction: Dir3,
        max_distance: f32,
        filter: &SpatialQueryFilter,
    ) -> Result<Option<SpatialHit>, Error> {
        let path = Ray::new(start.translation, *direction, max_distance)?;
        let rotation = shape.shape_rotation(start.rotation);
        let shape = shape.scaled_shape(Vec3::ONE)?;
        let hit = self.ask(filter, |filter| self.physics.cast_shape(&shape, rotation, path, filter))?;
        Ok(self.named(hit).next())
    }

    /// The colliders that a shape overlaps or touches, deepest first.
    pub fn shape_intersections(
        &self,
        shape: &Collider,
        place: Isometry3d,
        filter: &SpatialQueryFilter,
    ) -> Result<Vec<SpatialHit>, Error> {
        let pose = Pose::new(place.translation, shape.shape_rotation(place.rotation));
        let shape = shape.scaled_shape(Vec3::ONE)?;
        let hits = self.ask(filter, |filter| self.physics.overlaps(&shape, pose, filter))?;
        Ok(self.named(hits).collect())
    }

    /// The nearest point of any collider's surface. From inside a solid the distance is negative.
    pub fn project_point(
        &self,
        point: Vec3,
        max_distance: f32,
        filter: &SpatialQueryFilter,
    ) -> Result<Option<SpatialHit>, Error> {
        let hit = self.ask(filter, |filter| self.physics.closest_point(point, max_distance, filter))?;
        Ok(self.named(hit).next())
    }

    /// A collider that no entity stands for is not seen.
    fn ask<T>(&self, filter: &SpatialQueryFilter, query: impl FnOnce(QueryFilter) -> T) -> T {
        let is_seen = |collider: ColliderId| {
            let owners = self.physics.collider_owners.get(&collider);
            owners.is_some_and(|owners| ![owners.collider, owners.body].iter().any(|own| filter.excluded.contains(own)))
        };
        let seen = filter.mask.into_iter().fold(QueryFilter::SOLID.with_test(&is_seen), QueryFilter::with_layers);
        query(if filter.sensors { seen.with_sensors() } else { seen })
    }

    fn named(&self, hits: impl IntoIterator<Item = Hit>) -> impl Iterator<Item = SpatialHit> {
        hits.into_iter().filter_map(|hit| {
            let owners = self.physics.collider_owners.get(&hit.collider)?;
            Some(SpatialHit {
                entity: owners.collider,
                body: owners.body,
                distance: hit.distance,
                point: hit.point.into(),
                normal: hit.normal.into(),
            })
        })
    }
}
