//! Measures and sweeps convex pieces against a space, by Godot's rules for what a query sees.
//!
//! Each pair of pieces is measured about the query's position, so precision does not depend on where that is.

use godot::prelude::*;
use taut::internal::seen_from;
use taut::{ColliderId, Hit, Pose, Quat, QueryFilter, Ray, Shape, Vec3, World};
use taut_core::collision::narrow::{self, Nearest, Scratch};
use taut_core::collision::shape::{Convex, Core, Frame, box_about, unturned_half};

use super::convert::to_godot;
use super::geometry::{Built, Kind};
use super::object::{Object, Tag};
use super::table::Table;

/// A normal that is within this sine of a triangle's plane meets its edge, and not its back.
const EDGE_ON: f32 = 1e-3;

/// One shape of a body or an area.
#[derive(Clone, Copy)]
pub struct Obstacle<'a> {
    pub object: &'a Object,
    pub shape: usize,
    pub built: &'a Built,
    pose: Pose<f64>,
}

impl Obstacle<'_> {
    /// Whether a piece is a triangle with no back face, and `normal` leads out of its back.
    fn is_behind(&self, piece: u32, normal: Vec3) -> bool {
        let front = self.built.front_of(piece).filter(|_| self.built.is_one_sided());
        front.is_some_and(|front| self.pose.rotation.to_real().rotate(front).normalized().dot(normal) < -EDGE_ON)
    }
}

/// Where a piece is nearest to an obstacle, or deepest in it.
#[derive(Clone, Copy)]
pub struct Touch<'a> {
    pub obstacle: Obstacle<'a>,
    /// On the obstacle.
    pub point: Vector3,
    /// Out of the obstacle.
    pub normal: Vec3,
    /// In m, and negative for overlap.
    pub gap: f32,
}

impl<'a> Touch<'a> {
    pub fn new(obstacle: Obstacle<'a>, origin: Vec3<f64>, found: Nearest) -> Self {
        Self {
            obstacle,
            point: to_godot((origin + found.on_a.to_f64()).to_real()),
            normal: found.normal,
            gap: found.gap,
        }
    }
}

/// A piece of an obstacle that a sweep meets.
pub struct Meeting<'a, 'b> {
    pub obstacle: Obstacle<'a>,
    /// About the sweep's start.
    pub piece: &'b Convex<'a>,
    /// The share of the motion at which they touch. It is zero if they do so from the start.
    pub time: f32,
    pub found: Nearest,
    pub scratch: &'b mut Scratch,
}

/// A space, and which of its objects a query sees.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub world: &'a World,
    pub objects: &'a Table<Object>,
    pub accepts: &'a (dyn Fn(&Object) -> bool + Sync),
}

impl<'a> View<'a> {
    fn obstacle(&self, collider: ColliderId) -> Option<Obstacle<'a>> {
        let tag = Tag::of(self.world, collider).filter(|tag| !tag.is_proxy)?;
        let object = self.objects.at(tag.object)?;
        let part = object.attachments.get(tag.shape as usize)?.part.as_ref().filter(|part| !part.built.is_ray())?;
        Some(Obstacle { object, shape: tag.shape as usize, built: &part.built, pose: object.pose * part.pose.to_f64() })
    }

    /// The first shape along a ray. One that it starts inside counts only `from_inside`, and then has no normal.
    pub fn cast_ray(&self, ray: Ray, from_inside: bool, back_faces: bool) -> Option<(Obstacle<'a>, Hit)> {
        let faces_ray = |collider: ColliderId, piece: u32| {
            self.obstacle(collider).is_some_and(|Obstacle { built, pose, .. }| {
                let is_front = |front: Vec3| pose.rotation.to_real().rotate(front).dot(ray.direction()) < 0.0;
                (back_faces && !built.is_one_sided()) || built.front_of(piece).is_none_or(is_front)
            })
        };
        let mut enclosing = Vec::new();
        loop {
            let is_seen = |collider: ColliderId| {
                let owner = Tag::of(self.world, collider).and_then(|tag| self.objects.at(tag.object));
                owner.is_some_and(self.accepts) && !enclosing.contains(&collider)
            };
            let filter = QueryFilter::SOLID.with_sensors().with_test(&is_seen).with_piece_test(&faces_ray);
            let mut hit = self.world.cast_ray(ray, filter)?;
            let obstacle = self.obstacle(hit.collider)?;
            if hit.distance == 0.0 && obstacle.built.kind == Kind::Solid {
                if !from_inside {
                    enclosing.push(hit.collider);
                    continue;
                }
                hit.normal = Vec3::ZERO;
            }
            return Some((obstacle, hit));
        }
    }
}

/// Remembers the obstacles around its last question, since a motion test asks several in one place.
pub struct Probe<'a> {
    pub view: View<'a>,
    obstacles: Vec<Obstacle<'a>>,
    /// The corners of the box that they cover.
    covered: Option<[Vec3<f64>; 2]>,
    scratch: Scratch,
}

impl<'a> Probe<'a> {
    pub fn new(view: View<'a>) -> Self {
        Self { view, obstacles: Vec::new(), covered: None, scratch: Scratch::default() }
    }

    /// Finds the obstacles that a piece may come `within` some metres of along a motion.
    pub fn cover(&mut self, piece: &Convex, position: Vec3<f64>, motion: Vec3, within: f32) {
        let (low, high) = piece.bounds();
        let low = position + (low + motion.min(Vec3::ZERO) - Vec3::splat(within)).to_f64();
        let high = position + (high + motion.max(Vec3::ZERO) + Vec3::splat(within)).to_f64();
        if self.covered.is_some_and(|[least, most]| least.min(low) == least && most.max(high) == most) {
            return;
        }
        self.covered = Some([low, high]);
        self.obstacles.clear();
        let view = self.view;
        // The corners are finite, since what they are made of was checked.
        let _ = view.world.colliders_near_box(low, high, QueryFilter::SOLID.with_sensors(), |collider| {
            self.obstacles.extend(view.obstacle(collider).filter(|obstacle| (view.accepts)(obstacle.object)));
        });
        self.obstacles.sort_by_key(|obstacle| (obstacle.object.rid, obstacle.shape));
    }

    /// Visits each piece of an obstacle that is `within` some metres of this one.
    pub fn near(&mut self, piece: &Convex, position: Vec3<f64>, within: f32, mut visit: impl FnMut(Touch<'a>)) {
        self.cover(piece, position, Vec3::ZERO, within);
        let (low, high) = piece.bounds();
        let centre = position + ((low + high) * 0.5).to_f64();
        let half = (high - low) * 0.5 + Vec3::splat(within);
        for &obstacle in &self.obstacles {
            let Obstacle { built, pose, .. } = obstacle;
            let area = box_about(pose.untransform(centre).to_real(), unturned_half(&Frame::new(pose.to_real()), half));
            built.shape.pieces_in(&area, &mut |index| {
                let other = seen_from(built.shape.piece(index), pose, position);
                if !is_clear_of_plane(&other, piece, Vec3::ZERO, within)
                    && let Ok(found) = narrow::nearest(&other, piece, within, &mut self.scratch)
                    && !obstacle.is_behind(index, found.normal)
                {
                    visit(Touch::new(obstacle, position, found));
                }
            });
        }
    }

    /// Visits each piece of an obstacle that this one meets within `limit`, a share of the motion. `visit` returns the limit
    /// from then on.
    pub fn sweep(
        &mut self,
        piece: &Convex,
        position: Vec3<f64>,
        motion: Vec3,
        mut limit: f32,
        mut visit: impl FnMut(Meeting<'a, '_>) -> f32,
    ) {
        self.cover(piece, position, motion, 0.0);
        let (low, high) = piece.bounds();
        let centre = position + ((low + high) * 0.5).to_f64();
        for &obstacle in &self.obstacles {
            let Obstacle { built, pose, .. } = obstacle;
            let frame = Frame::new(pose.to_real());
            let padding = unturned_half(&frame, (high - low) * 0.5);
            let path = frame.axes.transposed_times(motion);
            built.shape.pieces_along(pose.untransform(centre), path, padding, &mut |index, _| {
                let other = seen_from(built.shape.piece(index), pose, position);
                if !is_clear_of_plane(&other, piece, motion * limit, 0.0)
                    && let Some((time, found)) = narrow::cast(&other, piece, motion, limit, &mut self.scratch)
                    && !obstacle.is_behind(index, found.normal)
                {
                    limit = visit(Meeting { obstacle, piece: &other, time, found, scratch: &mut self.scratch });
                }
                limit
            });
        }
    }
}

/// Whether the obstacle is a triangle, and a piece stays over `within` metres in front of its plane throughout a motion.
/// That spares the search for most of the ground about a character's feet.
fn is_clear_of_plane(obstacle: &Convex, piece: &Convex, motion: Vec3, within: f32) -> bool {
    let Core::Triangle([a, b, c]) = obstacle.core else { return false };
    let normal = (b - a).cross(c - a).normalized();
    let height = (piece.support(-normal) - a).dot(normal) - piece.radius;
    height + normal.dot(motion).min(0.0) > within
}

/// A shape's convex pieces, given its pose about the query's position. A plane is endless, and cannot be a query.
pub fn pieces(shape: &Shape, position: Vec3, rotation: Quat) -> impl Iterator<Item = Convex<'_>> {
    let pose = Pose::new(position, rotation).to_f64();
    let all = shape.pieces().map(move |piece| seen_from(piece, pose, Vec3::default()));
    all.filter(|piece| !piece.is_plane())
}
