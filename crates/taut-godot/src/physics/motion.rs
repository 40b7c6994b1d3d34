//! The motion test, on which `move_and_slide` and `move_and_collide` stand.
//!
//! The body first steps out to its margin from whatever it is in or near. It is then swept, and stops a skin short of the
//! first hit. So it starts each sweep clear of the floor, and does not catch on the edges between triangles.

use godot::prelude::*;
use taut::{Quat, Ray, Vec3};
use taut_core::collision::narrow::{self, Nearest};
use taut_core::collision::shape::Convex;

use super::convert::{finite, split, to_godot, to_taut};
use super::ffi::{MotionCollision, MotionResult, ObjectPointer};
use super::geometry::Kind;
use super::object::Object;
use super::probe::{Probe, Touch, View, pieces};
use super::server::Server;
use crate::Result;

/// A motion that closes on a surface by less than this share of its length runs along it.
const ALONG: f32 = 1e-4;
/// In m. Rounding would close a smaller gap.
const LEAST_MARGIN: f32 = 1e-4;
/// The greatest skin, in m. A wide margin only keeps a body away, and does not stop it early.
const GREATEST_SKIN: f32 = 1e-3;
/// The share of its margin that a body recovers to. It stays within the margin, so that it is known to be on the floor.
const RECOVERED: f32 = 0.95;
/// How often recovery measures again, and how often it goes through the planes that it has found.
const RECOVERY_ROUNDS: usize = 6;
const RECOVERY_PASSES: usize = 4;
/// The cosine of the angle, about 6°, within which two contacts with one body count as one.
const ALIKE: f32 = 0.995;
/// A contact that is under this share of the skin above the plane of a nearer one is at an internal edge.
const FLUSH: f32 = 0.25;
/// The radius, in m, of the ball that is swept for a separation ray's tip.
const TIP_RADIUS: f32 = 1e-3;

pub struct Request {
    pub from: Transform3D,
    pub motion: Vector3,
    pub margin: f32,
    pub max_collisions: usize,
    /// Whether separation rays stop the motion, and do not only push the body out.
    pub rays_collide: bool,
    pub recovery_is_collision: bool,
}

/// A separation ray about the body's origin, along the world's axes.
#[derive(Clone, Copy)]
struct Leg {
    start: Vec3,
    direction: Vec3,
    length: f32,
    slides: bool,
}

/// A touch of the body's shape of this index.
type Contact<'a> = (usize, Touch<'a>);

struct Mover<'a> {
    probe: Probe<'a>,
    /// Each with its shape's index.
    pieces: Vec<(usize, Convex<'a>)>,
    legs: Vec<(usize, Leg)>,
    margin: f32,
}

/// The end of a sweep that hit something.
struct Stop<'a> {
    /// The shares of the motion at which the body is a skin short, and at which it touches.
    safe: f32,
    touching: f32,
    contact: Contact<'a>,
}

impl Server {
    /// Whether the body collides, and how it moves.
    pub fn test_motion(&mut self, rid: Rid, request: Request) -> Result<(bool, MotionResult)> {
        let motion = to_taut(finite("the motion", request.motion)?);
        let margin = finite("the margin", request.margin)?.max(LEAST_MARGIN);
        let from = split(finite("the transform", request.from)?);
        let place = self.body(rid)?.place.ok_or("the body is in no space; add it to the scene tree first")?;
        self.commit();
        let mut result = MotionResult {
            travel: request.motion,
            collision_safe_fraction: 1.0,
            collision_unsafe_fraction: 1.0,
            ..MotionResult::default()
        };
        // At a scale of zero it has nothing to collide with.
        let Some((from, _)) = from else { return Ok((false, result)) };

        let object = self.objects.get(rid)?;
        let joints = &self.joints;
        let accepts = |other: &Object| {
            other.rid != rid
                && other.area.is_none()
                && object.scans(other)
                && !object.ignores(other, joints)
                && !ObjectPointer::motion_excludes(other.rid, other.instance)
        };
        let view = View { world: &self.spaces.get(place.space)?.world, objects: &self.objects, accepts: &accepts };
        let mut mover = Mover::new(object, from.rotation.to_real(), view, margin);
        if let [(_, piece)] = &mover.pieces[..] {
            // One search then serves the whole test, unless the body has far to recover.
            mover.probe.cover(piece, from.position, motion, 4.0 * margin);
        }

        let (recovery, was_near) = mover.recover(from.position);
        let start = from.position + recovery.to_f64();
        let stop = mover.sweep(start, motion, request.rays_collide);
        let travel = stop.as_ref().map_or(motion, |stop| motion * stop.safe);
        result.travel = to_godot(recovery + travel);
        if stop.is_none() && !(was_near && request.recovery_is_collision) {
            return Ok((false, result));
        }
        if let Some(stop) = &stop {
            result.remainder = to_godot(motion - travel);
            result.collision_safe_fraction = stop.safe;
            result.collision_unsafe_fraction = stop.touching;
        }
        let collisions = mover.collisions(start + travel.to_f64(), motion, stop);
        let room = result.collisions.iter_mut().take(request.max_collisions.max(1));
        for (collision, contact) in room.zip(collisions) {
            *collision = describe(contact, margin);
            result.collision_count += 1;
        }
        result.collision_depth = result.collisions[0].depth;
        Ok((result.collision_count > 0, result))
    }
}

impl<'a> Mover<'a> {
    fn new(object: &'a Object, rotation: Quat, view: View<'a>, margin: f32) -> Self {
        let mut mover = Self { probe: Probe::new(view), pieces: Vec::new(), legs: Vec::new(), margin };
        for (index, part) in object.parts() {
            let position = rotation.rotate(part.pose.position);
            let rotation = rotation * part.pose.rotation;
            if let Kind::SeparationRay { length, slide_on_slope: slides } = part.built.kind {
                let direction = rotation.rotate(Vec3::Z);
                mover
                    .legs
                    .push((index, Leg { start: position - direction * (0.5 * length), direction, length, slides }));
            } else {
                mover.pieces.extend(pieces(&part.built.shape, position, rotation).map(|piece| (index, piece)));
            }
        }
        mover
    }

    fn skin(&self) -> f32 {
        GREATEST_SKIN.min(RECOVERED * self.margin)
    }

    /// Everything within the margin, the deepest first.
    fn contacts(&mut self, position: Vec3<f64>) -> Vec<Contact<'a>> {
        let mut contacts = Vec::new();
        for (shape, piece) in &self.pieces {
            self.probe.near(piece, position, self.margin, |touch| contacts.push((*shape, touch)));
        }
        contacts.extend(self.legs.iter().filter_map(|&(shape, leg)| Some((shape, self.foothold(leg, position)?))));
        contacts.sort_by(|a, b| a.1.gap.total_cmp(&b.1.gap));
        contacts
    }

    fn foothold(&self, leg: Leg, position: Vec3<f64>) -> Option<Touch<'a>> {
        let ray = Ray::new(position + leg.start.to_f64(), leg.direction, leg.length + self.margin).ok()?;
        let (obstacle, hit) = self.probe.view.cast_ray(ray, false, true)?;
        let normal = if leg.slides { hit.normal } else { -leg.direction };
        let gap = (leg.length - hit.distance) * normal.dot(leg.direction);
        Some(Touch { obstacle, point: to_godot(hit.point.to_real()), normal, gap })
    }

    /// The shift that takes the body out to its margin, and whether anything was within that.
    fn recover(&mut self, position: Vec3<f64>) -> (Vec3, bool) {
        let wanted = RECOVERED * self.margin;
        let settled = wanted - 0.5 * (self.margin - wanted);
        let mut shift = Vec3::ZERO;
        let mut was_near = false;
        for _ in 0..RECOVERY_ROUNDS {
            let mut contacts = self.contacts(position + shift.to_f64());
            was_near |= !contacts.is_empty();
            let Some((_, deepest)) = contacts.first().copied().filter(|(_, touch)| touch.gap < settled) else { break };
            // The shortest way out of one triangle or tile may lead into the next. So other overlaps wait for the deepest to
            // be undone, unless they rank higher.
            let priority = |touch: &Touch| touch.obstacle.object.body.priority;
            contacts.retain(|(_, touch)| {
                touch.gap > 0.0 || touch.gap == deepest.gap || priority(touch) > priority(&deepest)
            });
            contacts.sort_by(|a, b| priority(&a.1).total_cmp(&priority(&b.1)));
            let mut step = Vec3::ZERO;
            for (_, touch) in std::iter::repeat_n(&contacts, RECOVERY_PASSES).flatten() {
                step += touch.normal * (wanted - touch.gap - touch.normal.dot(step)).max(0.0);
            }
            shift += step;
        }
        (shift, was_near)
    }

    fn sweep(&mut self, start: Vec3<f64>, motion: Vec3, rays_collide: bool) -> Option<Stop<'a>> {
        if motion == Vec3::ZERO {
            return None;
        }
        let skin = self.skin();
        let tips = self.legs.iter().filter(|(_, leg)| rays_collide || leg.slides).map(|&(shape, leg)| {
            let tip = Convex::ball(leg.start + leg.direction * (leg.length - TIP_RADIUS), TIP_RADIUS);
            (shape, tip, (!leg.slides).then_some(-leg.direction))
        });
        let mut stop = None::<Stop>;
        for (shape, piece, own_normal) in self.pieces.iter().map(|&(shape, piece)| (shape, piece, None)).chain(tips) {
            let skinned = Convex { radius: piece.radius + skin, ..piece };
            let limit = |stop: &Option<Stop>| stop.as_ref().map_or(1.0, |stop| stop.touching);
            self.probe.sweep(&piece, start, motion, limit(&stop), |meeting| {
                if is_against(own_normal.unwrap_or(meeting.found.normal), motion)
                    && is_against(meeting.found.normal, motion)
                {
                    let short = narrow::cast(meeting.piece, &skinned, motion, meeting.time, meeting.scratch);
                    let (safe, apart) = short.unwrap_or((meeting.time, meeting.found));
                    let normal = own_normal
                        .unwrap_or_else(|| surer_normal(meeting.piece, meeting.found.normal, apart.normal, motion));
                    let found = Nearest { normal, gap: meeting.found.gap.min(0.0), ..meeting.found };
                    let contact = (shape, Touch::new(meeting.obstacle, start, found));
                    let safe = stop.as_ref().map_or(safe, |stop| stop.safe.min(safe));
                    stop = Some(Stop { safe, touching: meeting.time, contact });
                }
                limit(&stop)
            });
        }
        stop
    }

    /// What stands in the body's way where it ends, the deepest first.
    fn collisions(&mut self, end: Vec3<f64>, motion: Vec3, stop: Option<Stop<'a>>) -> Vec<Contact<'a>> {
        let mut shown = Vec::from_iter(stop.map(|stop| stop.contact));
        for (shape, touch) in self.contacts(end) {
            let hides = |(_, nearer): &Contact| {
                let is_same_body = nearer.obstacle.object.rid == touch.obstacle.object.rid;
                let is_tilted = (nearer.normal - touch.normal).length() > ALONG;
                let is_buried = to_taut(touch.point - nearer.point).dot(nearer.normal) < FLUSH * self.skin();
                (is_buried && is_tilted) || (is_same_body && nearer.normal.dot(touch.normal) > ALIKE)
            };
            if !shown.iter().any(hides) {
                shown.push((shape, touch));
            }
        }
        shown.retain(|(_, touch)| motion == Vec3::ZERO || is_against(touch.normal, motion));
        shown
    }
}

/// Of the normals at a touch and a skin short of it. The first is rough for curved shapes, and the second may belong to an
/// internal edge. Both faults lead away from the obstacle's face.
fn surer_normal(obstacle: &Convex, at_touch: Vec3, apart: Vec3, motion: Vec3) -> Vec3 {
    let squareness = |normal: Vec3| obstacle.facing(normal).map_or(1.0, |face| face.normal.dot(normal));
    if is_against(apart, motion) && squareness(apart) >= squareness(at_touch) { apart } else { at_touch }
}

pub fn is_against(normal: Vec3, motion: Vec3) -> bool {
    normal.dot(motion) < -ALONG * motion.length()
}

fn describe((shape, touch): Contact, margin: f32) -> MotionCollision {
    let other = touch.obstacle.object;
    MotionCollision {
        position: touch.point,
        normal: to_godot(touch.normal),
        collider_velocity: other.velocity_at_point(touch.point),
        collider_angular_velocity: other.angular_velocity(),
        depth: margin - touch.gap,
        local_shape: shape as i32,
        collider_id: other.instance,
        collider: other.rid.to_u64(),
        collider_shape: touch.obstacle.shape as i32,
    }
}
