//! Ray casts.

use super::line::{Entry, Line};
use super::{Hit, QueryFilter, nearest_of_each};
use crate::{Error, Real, Shape, Vec3, World};
use taut_core::check;
use taut_core::collision::shape::{Convex, Core, Frame, Kind};
use taut_core::threads::ThreadPool;

/// What an endless ray is cut to, in m: beyond any position.
const LONGEST: Real = 1e13;
/// About 50 µs of work.
const RAYS_PER_TASK: usize = 128;
/// Ends a search.
const STOP: Real = -1.0;

/// A stretch of a straight line, for a ray or a shape to be cast along.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    pub(super) origin: Vec3<f64>,
    pub(super) direction: Vec3<f64>,
    pub(super) length: Real,
}

impl Ray {
    /// A ray from `origin`, in m. The direction may be of any length but zero; `length` is in m and may be infinite.
    pub fn new(origin: impl Into<Vec3<f64>>, direction: impl Into<Vec3>, length: Real) -> Result<Self, Error> {
        Self::along(origin.into(), direction.into().to_f64(), length)
    }

    /// The ray from one point to another, in m.
    pub fn between(from: impl Into<Vec3<f64>>, to: impl Into<Vec3<f64>>) -> Result<Self, Error> {
        let from = from.into();
        let to = to.into();
        Self::along(from, to - from, (to - from).length() as Real)
    }

    #[inline]
    fn along(origin: Vec3<f64>, direction: Vec3<f64>, length: Real) -> Result<Self, Error> {
        let size = direction.length();
        if !(origin.is_finite() && size > 0.0 && size.is_finite() && length >= 0.0) {
            check::finite_vector("ray origin", origin, "m")?;
            if size > 0.0 && size.is_finite() {
                return Err(Error::invalid("ray length", format_args!("{length} m"), "give zero or more, or infinity"));
            }
            return Err(Error::invalid("ray direction", direction, "give a finite direction that is not zero"));
        }
        Ok(Self { origin, direction: direction * (1.0 / size), length: length.min(LONGEST) })
    }

    /// Where it starts, in m.
    pub fn origin(&self) -> Vec3<f64> {
        self.origin
    }

    /// Its unit direction.
    pub fn direction(&self) -> Vec3 {
        self.direction.to_real()
    }

    /// The point that is this far along it, in m.
    pub fn at(&self, distance: Real) -> Vec3<f64> {
        self.origin + self.direction * distance as f64
    }

    #[inline(always)]
    pub(super) fn path(&self) -> Vec3 {
        (self.direction * self.length as f64).to_real()
    }

    /// The share of the ray that lies within `distance`.
    #[inline(always)]
    pub(super) fn share(&self, distance: Real) -> Real {
        // `min` drops the NaN of a ray without length.
        (distance / self.length).min(1.0)
    }
}

/// Ray casts. Like all queries, they see every edit at once, with no step between.
impl World {
    /// The first collider along a ray. One that the ray starts inside is hit at distance zero. Triangles, meshes and
    /// height fields are surfaces, and are hit from either side.
    ///
    /// ```
    /// # use taut::{BodyId, ColliderDef, QueryFilter, Ray, World};
    /// # let mut world = World::default();
    /// world.add_collider(BodyId::WORLD, ColliderDef::sphere(1.0))?;
    /// let down = Ray::new([0.0, 0.0, 5.0], [0.0, 0.0, -1.0], 100.0)?;
    /// assert_eq!(world.cast_ray(down, QueryFilter::SOLID).map(|hit| hit.distance), Some(4.0));
    /// # Ok::<(), taut::Error>(())
    /// ```
    pub fn cast_ray(&self, ray: Ray, filter: QueryFilter) -> Option<Hit> {
        let mut best = None;
        self.cache.broad.cast(ray.origin, ray.path(), Vec3::ZERO, |slot, share| {
            self.meet(&ray, &filter, slot).map_or(share, |hit| ray.share(hit.offer_to(&mut best)))
        });
        best
    }

    /// Whether any collider lies along a ray. It stops at the first that it finds, so it is the quickest test of sight.
    pub fn ray_hits_any(&self, ray: Ray, filter: QueryFilter) -> bool {
        let mut found = false;
        self.cache.broad.cast(ray.origin, ray.path(), Vec3::ZERO, |slot, share| {
            found |= self.meet(&ray, &filter, slot).is_some();
            if found { STOP } else { share }
        });
        found
    }

    /// The first hit on each collider along a ray, nearest first.
    pub fn cast_ray_all(&self, ray: Ray, filter: QueryFilter) -> Vec<Hit> {
        let mut hits = Vec::new();
        self.cache.broad.cast(ray.origin, ray.path(), Vec3::ZERO, |slot, share| {
            hits.extend(self.meet(&ray, &filter, slot));
            share
        });
        nearest_of_each(hits)
    }

    /// Sets `hits` to each ray's [`cast_ray`](Self::cast_ray), using the world's threads. Only the threads are borrowed
    /// mutably: threads of your own can share a `&World` and call `cast_ray`.
    pub fn cast_rays(&mut self, rays: &[Ray], filter: QueryFilter, hits: &mut Vec<Option<Hit>>) {
        hits.resize(rays.len(), None);
        let mut pool = std::mem::replace(&mut self.work.pool, ThreadPool::new(1));
        pool.chunks(hits, RAYS_PER_TASK, |start, hits| {
            hits.iter_mut().zip(&rays[start..]).for_each(|(hit, ray)| *hit = self.cast_ray(*ray, filter));
        });
        self.work.pool = pool;
    }

    #[inline(always)]
    fn meet(&self, ray: &Ray, filter: &QueryFilter, slot: u32) -> Option<Hit> {
        if !filter.sees(self, slot) {
            return None;
        }
        let pose = self.shape_pose(slot);
        let line = Line { origin: pose.untransform(ray.origin), direction: pose.rotation.unrotate(ray.direction) };
        let sees = |piece| filter.sees_piece(self, slot, piece);
        let (piece, entry) = enter_shape(&self.model.colliders[slot].shape, &line, ray, sees)?;
        if entry.distance as Real > ray.length {
            return None;
        }
        let (distance, normal) = if entry.distance > 0.0 {
            (entry.distance, pose.rotation.rotate(entry.normal))
        } else {
            (0.0, -ray.direction)
        };
        let point = ray.origin + ray.direction * distance;
        Some(self.hit(slot, piece, distance as Real, point, normal.normalized().to_real()))
    }
}

#[inline(always)]
fn enter_shape(shape: &Shape, line: &Line, ray: &Ray, sees: impl Fn(u32) -> bool) -> Option<(u32, Entry)> {
    let Some(whole) = shape.convex(Frame::IDENTITY) else { return enter_pieces(shape, line, ray, &sees) };
    enter_convex(&whole.core, whole.radius as f64, line).filter(|_| sees(0)).map(|entry| (0, entry))
}

fn enter_pieces(shape: &Shape, line: &Line, ray: &Ray, sees: &dyn Fn(u32) -> bool) -> Option<(u32, Entry)> {
    // Starting from the shape's own neighbourhood keeps the rounding of the path from bending a long ray.
    let (centre, half) = shape.own_box();
    let near = (centre.to_f64() - line.origin).dot(line.direction) - 1.01 * half.length() as f64;
    let skipped = near.clamp(0.0, ray.length as f64);
    let left = ray.length as f64 - skipped;
    let mut best = None::<(u32, Entry)>;
    let padding = Vec3::splat(4.0 * Real::EPSILON * half.max_part());
    shape.pieces_along(line.at(skipped), (line.direction * left).to_real(), padding, &mut |index, share| {
        let piece = shape.piece(index);
        let found = if matches!(shape.0, Kind::Compound(_)) {
            enter_placed(&piece, line)
        } else {
            enter_convex(&piece.core, 0.0, line)
        };
        match found.filter(|_| sees(index)).map(|entry| Entry { distance: entry.distance.max(0.0), ..entry }) {
            Some(entry) if best.is_none_or(|best| (entry.distance, index) < (best.1.distance, best.0)) => {
                best = Some((index, entry));
                (((entry.distance - skipped) / left) as Real).min(share).max(0.0)
            }
            _ => share,
        }
    });
    best
}

fn enter_placed(piece: &Convex, line: &Line) -> Option<Entry> {
    let [x, y, z] = piece.frame.axes.columns().map(Vec3::to_f64);
    let inwards = |v: Vec3<f64>| Vec3::new(x.dot(v), y.dot(v), z.dot(v));
    let line = Line { origin: inwards(line.origin - piece.frame.origin.to_f64()), direction: inwards(line.direction) };
    let Entry { distance, normal } = enter_convex(&piece.core, piece.radius as f64, &line)?;
    Some(Entry { distance, normal: x * normal.x + y * normal.y + z * normal.z })
}

#[inline(always)]
fn enter_convex(core: &Core, rounding: f64, line: &Line) -> Option<Entry> {
    match *core {
        Core::Point => line.sphere(Vec3::default(), rounding),
        Core::Segment { half } => line.capsule(rounding, half as f64),
        Core::Cuboid { half } => line.cuboid(half.to_f64()),
        Core::Cylinder { radius, half } => line.cylinder(radius as f64, half as f64),
        Core::Cone { radius, half } => line.cone(radius as f64, half as f64),
        Core::Ellipsoid { radii } => line.ellipsoid(radii.to_f64()),
        Core::Triangle(corners) => line.triangle(corners.map(Vec3::to_f64)),
        Core::Plane => line.polytope([(Vec3::Z.to_f64(), 0.0)].into_iter()),
        Core::Hull(hull) => {
            line.sphere(Vec3::default(), 1.01 * hull.extent.reach as f64)?;
            line.polytope(hull.faces.iter().map(|face| (face.normal.to_f64(), face.offset as f64)))
        }
    }
}
