//! Queries with a shape or a point.
//!
//! Each pair of pieces is measured about an origin at the query, so precision does not depend on where that is.

use super::{Hit, QueryFilter, Ray, nearest_of_each};
use crate::{ColliderId, Error, Pose, Quat, Real, Shape, Vec3, World};
use taut_core::check;
use taut_core::collision::bvh::Aabb;
use taut_core::collision::narrow::{self, Nearest, Scratch};
use taut_core::collision::shape::{Convex, Core, Frame, box_about, unturned_half};
use taut_core::math::Mat3;

/// The greatest gap that a search looks across, in m: beyond any position.
const FARTHEST: Real = 1e13;

/// Queries with a shape or a point. Like all queries, they see every edit at once, with no step between.
impl World {
    /// The first collider that a shape meets as its origin moves along a ray, without turning. If it starts in touch,
    /// the distance is zero and the normal is the shortest way out.
    pub fn cast_shape(
        &self,
        shape: &Shape,
        rotation: impl Into<Quat>,
        path: Ray,
        filter: QueryFilter,
    ) -> Result<Option<Hit>, Error> {
        let rotation = check::rotation("rotation of the cast shape", rotation.into())?;
        Ok(self.cast_shape_where(shape, rotation, &path, filter, |_| true))
    }

    /// The first hit that `counts`.
    pub(crate) fn cast_shape_where(
        &self,
        shape: &Shape,
        rotation: Quat,
        path: &Ray,
        filter: QueryFilter,
        counts: impl Fn(&Hit) -> bool,
    ) -> Option<Hit> {
        let mut best = None;
        for piece in pieces(shape, rotation) {
            Probe { world: self, piece, filter }.cast_where(path, &counts).map(|hit| hit.offer_to(&mut best));
        }
        best
    }

    /// The colliders that a shape overlaps or touches, deepest first.
    pub fn overlaps(&self, shape: &Shape, pose: Pose<f64>, filter: QueryFilter) -> Result<Vec<Hit>, Error> {
        self.near_shape(shape, pose, 0.0, filter)
    }

    /// The colliders `within` this many metres of a shape, nearest first, each with its point nearest to the shape.
    pub fn near_shape(
        &self,
        shape: &Shape,
        pose: Pose<f64>,
        within: Real,
        filter: QueryFilter,
    ) -> Result<Vec<Hit>, Error> {
        check::finite_vector("position of the query", pose.position, "m")?;
        check::cap("distance of the query", within, "m")?;
        let mut hits = Vec::new();
        for piece in pieces(shape, check::rotation("rotation of the query", pose.rotation.to_real())?) {
            Probe { world: self, piece, filter }.near(pose.position, within.min(FARTHEST), &mut |hit| hits.push(hit));
        }
        Ok(nearest_of_each(hits))
    }

    /// The nearest point of any collider's surface, if there is one `within` this many metres, which may be infinite.
    /// From inside a solid the distance is negative.
    pub fn closest_point(
        &self,
        point: impl Into<Vec3<f64>>,
        within: Real,
        filter: QueryFilter,
    ) -> Result<Option<Hit>, Error> {
        let point = point.into();
        check::finite_vector("point of the query", point, "m")?;
        check::cap("distance of the query", within, "m")?;
        let mut best = None;
        let mut scratch = Scratch::default();
        self.cache.broad.nearest(point, within.min(FARTHEST), |slot, mut limit| {
            if filter.sees(self, slot) {
                let collider = &self.model.colliders[slot];
                let pose = self.shape_pose(slot);
                // The search takes its tolerance from the smaller piece, so the point is given a size.
                let ball = Convex::ball(Vec3::ZERO, 0.01 * collider.extent.thickness.min(1.0));
                collider.shape.pieces_near(pose.untransform(point), limit, &mut |index, _| {
                    let piece = seen_from(collider.shape.piece(index), pose, point);
                    if let Ok(found) = narrow::nearest(&piece, &ball, FARTHEST, &mut scratch) {
                        let gap = found.gap + ball.radius;
                        if gap <= within && filter.sees_piece(self, slot, index) {
                            limit = self.hit_from(slot, index, gap, point, found).offer_to(&mut best).max(0.0)
                                + ball.radius;
                        }
                    }
                    limit
                });
            }
            limit
        });
        Ok(best)
    }

    /// Visits every collider that may overlap the box between two corners, in m, in no set order. It tests only loose
    /// bounds, so it is quick, and it visits some that are merely near.
    pub fn colliders_near_box(
        &self,
        low: impl Into<Vec3<f64>>,
        high: impl Into<Vec3<f64>>,
        filter: QueryFilter,
        mut visit: impl FnMut(ColliderId),
    ) -> Result<(), Error> {
        let low = low.into();
        let high = high.into();
        check::finite_vector("low corner of the query", low, "m")?;
        check::finite_vector("high corner of the query", high, "m")?;
        self.cache.broad.overlaps(&Aabb::outward(low.min(high), low.max(high)), false, |slot| {
            if filter.sees(self, slot) {
                visit(ColliderId::at(&self.model.colliders, slot));
            }
        });
        Ok(())
    }

    fn hit_from(&self, slot: u32, piece: u32, distance: Real, origin: Vec3<f64>, found: Nearest) -> Hit {
        self.hit(slot, piece, distance, origin + found.on_a.to_f64(), found.normal)
    }
}

/// A convex piece along the world's axes, to ask a world about.
#[derive(Clone, Copy)]
pub(crate) struct Probe<'a> {
    pub world: &'a World,
    pub piece: Convex<'a>,
    pub filter: QueryFilter<'a>,
}

impl Probe<'_> {
    /// The first piece that it meets, or starts in touch with, whose hit `counts`.
    pub fn cast_where(&self, ray: &Ray, counts: impl Fn(&Hit) -> bool) -> Option<Hit> {
        let world = self.world;
        let (centre, half) = self.bounds();
        let start = ray.origin + centre.to_f64();
        let mut best = None;
        let mut scratch = Scratch::default();
        let mut share = 1.0;
        world.cache.broad.cast(start, ray.path(), half, |slot, _| {
            if self.filter.sees(world, slot) {
                let shape = &world.model.colliders[slot].shape;
                let pose = world.shape_pose(slot);
                let frame = Frame::new(pose.to_real());
                let path = frame.axes.transposed_times(ray.path());
                let padding = unturned_half(&frame, half);
                shape.pieces_along(pose.untransform(start), path, padding, &mut |index, _| {
                    if let Some((distance, origin, found)) = self.cast_at(shape.piece(index), pose, ray, &mut scratch)
                        && self.filter.sees_piece(world, slot, index)
                        && let hit = world.hit_from(slot, index, distance, origin, found)
                        && counts(&hit)
                    {
                        share = ray.share(hit.offer_to(&mut best));
                    }
                    share
                });
            }
            share
        });
        best
    }

    /// The distance to a piece of a shape that has this pose, the origin that was measured from, and how they touch.
    fn cast_at(
        &self,
        piece: Convex,
        pose: Pose<f64>,
        ray: &Ray,
        scratch: &mut Scratch,
    ) -> Option<(Real, Vec3<f64>, Nearest)> {
        // The empty first part of a long path is skipped in `f64`.
        let reach = |piece: &Convex| 2.0 * (piece.core.reach() + piece.radius) as f64;
        let ahead = (pose.transform(piece.frame.origin.to_f64()) - ray.origin).dot(ray.direction);
        let clear = ahead - reach(&piece) - reach(&self.piece) - self.piece.frame.origin.length() as f64;
        let skipped = if matches!(piece.core, Core::Plane) { 0.0 } else { clear.clamp(0.0, ray.length as f64) };
        let origin = ray.origin + ray.direction * skipped;
        let piece = seen_from(piece, pose, origin);
        let left = ray.length - skipped as Real;
        let (distance, found) = narrow::cast(&piece, &self.piece, ray.direction(), left, scratch)?;
        Some(((skipped + distance as f64) as Real, origin, found))
    }

    /// Visits each piece that is `within` this distance when the probe is at `position`, in no set order.
    pub fn near(&self, position: Vec3<f64>, within: Real, visit: &mut dyn FnMut(Hit)) {
        let world = self.world;
        let (centre, half) = self.bounds();
        let mut scratch = Scratch::default();
        let centre = position + centre.to_f64();
        let half = half + Vec3::splat(within);
        world.cache.broad.overlaps(&Aabb::outward(centre - half.to_f64(), centre + half.to_f64()), false, |slot| {
            if self.filter.sees(world, slot) {
                let shape = &world.model.colliders[slot].shape;
                let pose = world.shape_pose(slot);
                let area =
                    box_about(pose.untransform(centre).to_real(), unturned_half(&Frame::new(pose.to_real()), half));
                shape.pieces_in(&area, &mut |index| {
                    let piece = seen_from(shape.piece(index), pose, position);
                    match narrow::nearest(&piece, &self.piece, within, &mut scratch) {
                        Ok(found) if found.gap <= within && self.filter.sees_piece(world, slot, index) => {
                            visit(world.hit_from(slot, index, found.gap, position, found))
                        }
                        _ => {}
                    }
                });
            }
        });
    }

    /// The centre and half extents of its box, with room for the tolerance of a cast.
    fn bounds(&self) -> (Vec3, Vec3) {
        let (low, high) = self.piece.bounds();
        ((low + high) * 0.5, (high - low) * 0.5 + Vec3::splat(1e-3 * (high - low).max_part()))
    }
}

fn pieces(shape: &Shape, rotation: Quat) -> impl Iterator<Item = Convex<'_>> {
    let pose = Pose::new(Vec3::default(), rotation.to_f64());
    shape.pieces().map(move |piece| seen_from(piece, pose, Vec3::default()))
}

/// A piece of a shape that has this pose, along the world's axes and about `origin`.
pub fn seen_from(piece: Convex, pose: Pose<f64>, origin: Vec3<f64>) -> Convex {
    let [x, y, z] = piece.frame.axes.columns().map(|axis| pose.rotation.rotate(axis.to_f64()));
    let mut offset = pose.position - origin + pose.rotation.rotate(piece.frame.origin.to_f64());
    match piece.core {
        Core::Triangle(corners) => {
            return Convex::triangle(
                corners.map(Vec3::to_f64).map(|p| (offset + x * p.x + y * p.y + z * p.z).to_real()),
            );
        }
        Core::Plane => offset = z * z.dot(offset),
        _ => {}
    }
    let axes = Mat3 { x: x.to_real(), y: y.to_real(), z: z.to_real() };
    Convex { frame: Frame { axes, origin: offset.to_real() }, ..piece }
}
