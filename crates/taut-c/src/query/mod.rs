//! Rays, shape casts and overlaps.

mod filter;

use taut::{Error, Hit, Ray};

pub(crate) use self::filter::{TautQueryFilter, with_filter};
use crate::ids::{TautBodyId, TautColliderId};
use crate::math::{TautBounds, TautPoint, TautPose, TautQuat, TautVec3};
use crate::pointers::{fill, slice};
use crate::shape::TautShape;
use crate::status::TautStatus;
use crate::world::{TautWorld, edit, read};

/// A stretch of a straight line.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct TautRay {
    pub origin: TautPoint,
    /// Of any length but zero.
    pub direction: TautVec3,
    /// It may be infinite.
    pub length: f32,
}

impl TautRay {
    fn get(self) -> Result<Ray, Error> {
        Ray::new(self.origin, self.direction, self.length)
    }
}

/// Where a query met a collider.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct TautHit {
    pub collider: TautColliderId,
    pub body: TautBodyId,
    /// On the collider's surface.
    pub point: TautPoint,
    /// The unit vector out of the collider.
    pub normal: TautVec3,
    /// For a cast, how far it went. Otherwise the gap, which is negative for overlap.
    pub distance: f32,
    /// The triangle of a mesh or a height field, or the part of a compound.
    pub piece: u32,
    /// If this is false, nothing was met and the rest is zero.
    pub found: bool,
    pub reserved: [u32; 4],
}

impl From<Hit> for TautHit {
    fn from(hit: Hit) -> Self {
        Self {
            collider: hit.collider.into(),
            body: hit.body.into(),
            point: hit.point.into(),
            normal: hit.normal.into(),
            distance: hit.distance,
            piece: hit.piece,
            found: true,
            reserved: [0; _],
        }
    }
}

impl From<Option<Hit>> for TautHit {
    fn from(hit: Option<Hit>) -> Self {
        hit.map(Self::from).unwrap_or_default()
    }
}

/// Finds the first collider along a ray. One that it starts inside is hit at distance zero. Like every query, it sees each
/// edit at once, and `filter` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_world_cast_ray(
    world: *const TautWorld,
    ray: TautRay,
    filter: *const TautQueryFilter,
    hit: *mut TautHit,
) -> TautStatus {
    read(world, hit, |world| with_filter(filter, |filter| Ok(world.cast_ray(ray.get()?, filter).into()))?)
}

/// Tells whether anything lies along a ray. It is the quickest test of sight.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_world_ray_hits_any(
    world: *const TautWorld,
    ray: TautRay,
    filter: *const TautQueryFilter,
    hits: *mut bool,
) -> TautStatus {
    read(world, hits, |world| with_filter(filter, |filter| Ok(world.ray_hits_any(ray.get()?, filter)))?)
}

/// Lists the first hit on each collider along a ray, nearest first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_world_cast_ray_all(
    world: *const TautWorld,
    ray: TautRay,
    filter: *const TautQueryFilter,
    hits: *mut TautHit,
    capacity: usize,
    count: *mut usize,
) -> TautStatus {
    read(world, count, |world| {
        let ray = ray.get()?;
        let found = with_filter(filter, |filter| world.cast_ray_all(ray, filter))?;
        fill(hits, capacity, found.into_iter().map(Into::into))
    })
}

/// Finds each ray's first hit, on the world's threads. The filter's tests run on them too, and cannot read the world.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_world_cast_rays(
    world: *mut TautWorld,
    rays: *const TautRay,
    count: usize,
    filter: *const TautQueryFilter,
    hits: *mut TautHit,
) -> TautStatus {
    edit(world, |world| {
        let rays = slice("rays", rays, count)?.iter().enumerate();
        let rays = rays.map(|(index, ray)| ray.get().map_err(|error| error.of(format_args!("ray {index}"))));
        let rays = rays.collect::<Result<Vec<_>, Error>>()?;
        let mut found = Vec::new();
        with_filter(filter, |filter| world.cast_rays(&rays, filter, &mut found))?;
        fill(hits, count, found.into_iter().map(Into::into)).map(drop)
    })
}

/// Finds the first collider that a shape meets as its origin moves along a ray. If it starts in touch, the distance is
/// zero and the normal is the shortest way out.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_world_cast_shape(
    world: *const TautWorld,
    shape: TautShape,
    rotation: TautQuat,
    path: TautRay,
    filter: *const TautQueryFilter,
    hit: *mut TautHit,
) -> TautStatus {
    read(world, hit, |world| {
        with_filter(filter, |filter| Ok(world.cast_shape(&shape.get()?, rotation, path.get()?, filter)?.into()))?
    })
}

/// Lists the colliders `within` this distance of a shape, nearest first. With 0, they are those that it overlaps or touches.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_world_overlap_shape(
    world: *const TautWorld,
    shape: TautShape,
    pose: TautPose,
    within: f32,
    filter: *const TautQueryFilter,
    hits: *mut TautHit,
    capacity: usize,
    count: *mut usize,
) -> TautStatus {
    read(world, count, |world| {
        let found = with_filter(filter, |filter| world.near_shape(&shape.get()?, pose.into(), within, filter))??;
        fill(hits, capacity, found.into_iter().map(Into::into))
    })
}

/// Lists the colliders that may overlap a box, in no set order. It is quick, and lists some that are merely near.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_world_overlap_bounds(
    world: *const TautWorld,
    bounds: TautBounds,
    filter: *const TautQueryFilter,
    colliders: *mut TautColliderId,
    capacity: usize,
    count: *mut usize,
) -> TautStatus {
    read(world, count, |world| {
        let mut found = Vec::new();
        with_filter(filter, |filter| {
            world.colliders_near_box(bounds.low, bounds.high, filter, |id| found.push(id.into()))
        })??;
        fill(colliders, capacity, found)
    })
}

/// Finds the nearest point of any surface `within` this distance, which may be infinite. From inside a solid the distance
/// is negative.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_world_closest_point(
    world: *const TautWorld,
    point: TautPoint,
    within: f32,
    filter: *const TautQueryFilter,
    hit: *mut TautHit,
) -> TautStatus {
    read(world, hit, |world| with_filter(filter, |filter| Ok(world.closest_point(point, within, filter)?.into()))?)
}
