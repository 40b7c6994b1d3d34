//! The questions that a direct space state answers.

use std::sync::Arc;

use godot::prelude::*;
use taut::{Pose, Ray, Vec3};
use taut_core::collision::narrow::{self, Scratch};
use taut_core::collision::shape::Convex;

use super::convert::{finite, split, to_godot, to_taut};
use super::ffi::{ObjectPointer, RayResult, RestInfo, ShapeResult};
use super::geometry::{Built, Kind};
use super::motion::is_against;
use super::object::Object;
use super::probe::{Obstacle, Probe, Touch, View, pieces};
use super::server::Server;
use crate::Result;

/// A cast's safe place is this far clear of what it hits, in m, and its unsafe place is this far in. So a query at either
/// agrees with the cast, despite rounding.
const CLEARANCE: f32 = 2.5e-4;
/// The farthest, in m, that a grazing cast goes back or on to find those places.
const LONGEST_SEARCH: f32 = 0.01;
/// The radius, in m, of the ball that stands in for a point. The search takes its tolerance from it.
const POINT_RADIUS: f32 = 1e-3;

/// What a query sees.
#[derive(Clone, Copy)]
pub struct Scope {
    pub space: Rid,
    pub mask: u32,
    pub has_bodies: bool,
    pub has_areas: bool,
    /// Whether it is the mouse's ray.
    pub is_picking: bool,
}

impl Scope {
    pub fn new(space: Rid, mask: u32, has_bodies: bool, has_areas: bool) -> Self {
        Self { space, mask, has_bodies, has_areas, is_picking: false }
    }
}

/// A shape that is asked about.
pub struct Placed {
    built: Option<Arc<Built>>,
    pose: Pose<f64>,
    margin: f32,
}

impl Placed {
    /// Each is grown by the margin.
    fn pieces(&self) -> impl Iterator<Item = Convex<'_>> {
        let all = self.built.iter().flat_map(|built| {
            let rotation = self.pose.rotation.to_real();
            pieces(&built.shape, rotation.rotate(built.pose.position), rotation * built.pose.rotation)
        });
        all.map(|piece| Convex { radius: piece.radius + self.margin, ..piece })
    }

    /// The deepest first.
    fn touches<'a>(&self, view: View<'a>) -> Vec<Touch<'a>> {
        let mut probe = Probe::new(view);
        let mut touches = Vec::new();
        self.pieces().for_each(|piece| probe.near(&piece, self.pose.position, 0.0, |touch| touches.push(touch)));
        touches.sort_by(|a, b| a.gap.total_cmp(&b.gap));
        touches
    }
}

impl Server {
    pub fn place_shape(&mut self, shape: Rid, transform: Transform3D, margin: f32) -> Result<Placed> {
        let flattened = "the query's transform has a scale of zero; give the shape a size";
        let (pose, stretch) = split(finite("the transform", transform)?).ok_or(flattened)?;
        let margin = finite("the margin", margin)?.max(0.0);
        Ok(Placed { built: self.shapes.get_mut(shape)?.built(stretch)?, pose, margin })
    }

    fn ask<T>(&mut self, scope: Scope, question: impl FnOnce(View) -> T) -> Result<T> {
        self.commit();
        let space = self.spaces.get(scope.space)?;
        let state = &space.state;
        let accepts = |object: &Object| {
            (if object.area.is_some() { scope.has_areas } else { scope.has_bodies })
                && object.layer & scope.mask != 0
                && (object.is_pickable || !scope.is_picking)
                && !state.excludes(object.rid)
        };
        Ok(question(View { world: &space.world, objects: &self.objects, accepts: &accepts }))
    }

    pub fn intersect_ray(
        &mut self,
        scope: Scope,
        ends: [Vector3; 2],
        from_inside: bool,
        back_faces: bool,
    ) -> Result<Option<RayResult>> {
        let from = to_taut(finite("the ray's start", ends[0])?).to_f64();
        let to = to_taut(finite("the ray's end", ends[1])?).to_f64();
        // A ray of no length can still start inside something.
        let ray = if from == to { Ray::new(from, Vec3::Y, 0.0) } else { Ray::between(from, to) }?;
        self.ask(scope, |view| {
            let (Obstacle { object, shape, built, .. }, hit) = view.cast_ray(ray, from_inside, back_faces)?;
            Some(RayResult {
                position: to_godot(hit.point.to_real()),
                normal: to_godot(hit.normal),
                rid: object.rid.to_u64(),
                collider_id: object.instance,
                collider: ObjectPointer::of_instance(object.instance),
                shape: shape as i32,
                face_index: if matches!(built.kind, Kind::Mesh { .. }) { hit.piece as i32 } else { -1 },
            })
        })
    }

    pub fn intersect_point(&mut self, scope: Scope, point: Vector3) -> Result<Vec<ShapeResult>> {
        let point = to_taut(finite("the point", point)?).to_f64();
        self.ask(scope, |view| {
            let mut found = Vec::new();
            Probe::new(view).near(&Convex::ball(Vec3::ZERO, POINT_RADIUS), point, 0.0, |touch| {
                if touch.gap <= -POINT_RADIUS && touch.obstacle.built.kind == Kind::Solid {
                    found.push(shape_result(touch.obstacle));
                }
            });
            found
        })
    }

    /// Each shape once, the deepest first.
    pub fn intersect_shape(&mut self, scope: Scope, shape: &Placed) -> Result<Vec<ShapeResult>> {
        self.ask(scope, |view| {
            let mut seen = std::collections::BTreeSet::new();
            let obstacles = shape.touches(view).into_iter().map(|touch| touch.obstacle);
            obstacles.filter(|obstacle| seen.insert((obstacle.object.rid, obstacle.shape))).map(shape_result).collect()
        })
    }

    /// Pairs of points: on the shape, and on what it overlaps.
    pub fn collide_shape(&mut self, scope: Scope, shape: &Placed) -> Result<Vec<[Vector3; 2]>> {
        let pair = |touch: Touch| [touch.point + to_godot(touch.normal * touch.gap), touch.point];
        self.ask(scope, |view| shape.touches(view).into_iter().map(pair).collect())
    }

    pub fn rest_info(&mut self, scope: Scope, shape: &Placed) -> Result<Option<RestInfo>> {
        self.ask(scope, |view| shape.touches(view).first().map(rest_info))
    }

    /// The safe and the unsafe share of the motion, and what is hit. What the shape overlaps at the start is passed through.
    pub fn cast_motion(
        &mut self,
        scope: Scope,
        shape: &Placed,
        motion: Vector3,
    ) -> Result<Option<([f32; 2], RestInfo)>> {
        let motion = to_taut(finite("the motion", motion)?);
        let position = shape.pose.position;
        self.ask(scope, |view| {
            let mut probe = Probe::new(view);
            let mut first = None::<(f32, Touch)>;
            for piece in shape.pieces() {
                probe.sweep(&piece, position, motion, first.map_or(1.0, |first| first.0), |meeting| {
                    let is_closing = is_against(meeting.found.normal, motion);
                    let is_overlapped = meeting.time == 0.0 && meeting.found.gap < 0.0;
                    if is_closing && !is_overlapped {
                        first = Some((meeting.time, Touch::new(meeting.obstacle, position, meeting.found)));
                    }
                    first.map_or(1.0, |first| first.0)
                });
            }
            let (time, touch) = first?;
            let longest = LONGEST_SEARCH / motion.length();
            let reaching = |gap: f32| time + ((gap - touch.gap) / touch.normal.dot(motion)).clamp(-longest, longest);
            Some(([CLEARANCE, -CLEARANCE].map(|gap| reaching(gap).clamp(0.0, 1.0)), rest_info(&touch)))
        })
    }

    /// The point itself if it is inside.
    pub fn closest_point(&mut self, rid: Rid, point: Vector3) -> Result<Vector3> {
        let origin = to_taut(finite("the point", point)?).to_f64();
        let object = self.objects.get_mut(rid)?;
        object.build_parts(&mut self.shapes);
        let ball = Convex::ball(Vec3::ZERO, POINT_RADIUS);
        let mut scratch = Scratch::default();
        let mut best = (f32::MAX, object.transform.origin);
        for (_, part) in object.parts() {
            let pose = object.pose * part.pose.to_f64();
            for piece in pieces(&part.built.shape, (pose.position - origin).to_real(), pose.rotation.to_real()) {
                if let Ok(found) = narrow::nearest(&piece, &ball, best.0, &mut scratch) {
                    best = (found.gap, if found.gap > -POINT_RADIUS { point + to_godot(found.on_a) } else { point });
                }
            }
        }
        Ok(best.1)
    }
}

fn shape_result(Obstacle { object, shape, .. }: Obstacle) -> ShapeResult {
    let collider = ObjectPointer::of_instance(object.instance);
    ShapeResult { rid: object.rid.to_u64(), collider_id: object.instance, collider, shape: shape as i32 }
}

fn rest_info(touch: &Touch) -> RestInfo {
    let object = touch.obstacle.object;
    RestInfo {
        point: touch.point,
        normal: to_godot(touch.normal),
        rid: object.rid.to_u64(),
        collider_id: object.instance,
        shape: touch.obstacle.shape as i32,
        linear_velocity: object.velocity_at_point(touch.point),
    }
}
