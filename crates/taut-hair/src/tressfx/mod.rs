//! The model of AMD's TressFX 4.1: Verlet points, pulled towards the style by passes of position corrections.
//!
//! During a step a point's `motion` holds its previous position, p.

pub mod contact;

use taut::internal::{Lanes, Mat3, Num, sin_cos};
use taut::{Quat, Vec3};

use crate::batch::Batch;
use crate::collider::Obstacle;
use crate::pack::{Mask, Pack, Placement, length_bound};
use crate::part::Part;
use crate::step::{Roots, Scratch};

/// Above this the local sweeps would oscillate.
pub const MOST_LOCAL_STIFFNESS: f32 = 0.95;
/// The points with a lower index follow the root without help, and feel no wind.
pub const FIRST_BLOWN: usize = 2;
/// A segment under this share of its strand has no direction worth following.
pub const LEAST_SEGMENT: f64 = 1e-4;
/// No point strays farther from its root than this many times its strand's length. The sweeps alone would let a strand
/// of a few micrometres trail out to centimetres.
pub const LEASH: f64 = 3.0;

/// The wind at a time, for a magnitude of 1: along its direction, and sideways at the edge of its fan.
pub fn wind(direction: Vec3<f64>, time: f64) -> (Vec3<f64>, Vec3<f64>) {
    let (sin, cos) = sin_cos(40f64.to_radians());
    let (wave, _) = sin_cos(0.6 * time);
    let gust = 0.5 + wave * wave;
    let frame = Quat::from_arc(Vec3::X, direction.to_real()).to_f64();
    (direction * (2.0 * cos * gust), frame.rotate(Vec3::new(0.0, sin, -sin)) * gust)
}

impl Part {
    /// The fall in one step that the style already holds up, in a root's frame.
    #[inline(always)]
    pub fn carried_weight(&self) -> Vec3 {
        (self.rest_down * (self.settings.gravity * self.settings.preload)).to_real() * (self.tuning.h * self.tuning.h)
    }
}

#[inline(always)]
pub fn step<P: Pack>(
    p: P,
    batch: &mut Batch,
    part: &Part,
    roots: &Roots<P::N>,
    obstacles: &[Obstacle],
    scratch: &mut Scratch,
) {
    let jolt = integrate(p, batch, part, roots);
    if batch.points.len() > FIRST_BLOWN {
        pass_on_root_motion(p, batch, part, jolt);
    }
    for _ in 0..part.settings.local_iterations {
        keep_bends(p, batch, part);
    }
    if part.tuning.wind != Vec3::ZERO {
        blow(p, batch, part, roots);
    }
    for sweep in 0..2 * part.settings.length_iterations as usize {
        keep_lengths(p, batch, 1 + sweep % 2);
    }
    for obstacle in obstacles {
        contact::sweep(p, batch, part, roots, obstacle, &mut scratch.near_edge);
    }
    let reach = clamp_speeds(p, batch, part, &mut scratch.spans);
    for obstacle in obstacles.iter().filter(|obstacle| obstacle.bending().is_none()) {
        contact::collide(p, batch, part, roots, obstacle, reach, &mut scratch.spans);
    }
    let mut stir = p.splat(0.0);
    for point in &mut batch.points {
        let now = p.load3(&point.now);
        let previous = p.load3(&point.motion);
        p.store3(&mut point.motion, (now - previous).flushed());
        stir = length_bound(now - p.load3(&point.before)).at_least(stir);
    }
    p.store(&mut batch.stir, stir);
}

/// x' = x + decay (x − p) + g h², then the global pull. Returns the square of point 1's second difference.
#[inline(always)]
fn integrate<P: Pack>(p: P, batch: &mut Batch, part: &Part, roots: &Roots<P::N>) -> P::N {
    let gravity = roots.local(p, part.tuning.gravity) - p.splat3(part.carried_weight());
    let decay = p.splat(part.tuning.decay);
    let pulled = part.settings.global_range * batch.points.len() as f64;
    let mut jolt = p.splat(0.0);
    for (i, (point, rest)) in batch.points.iter_mut().zip(&batch.rest).enumerate() {
        roots.prefetch(i);
        let before = p.load3(&point.now);
        let place = p.load3(&rest.place);
        let (start, motion) = roots.carried(p, point);
        let pull = p.splat(if (i as f64) < pulled { part.settings.global_stiffness as f32 } else { 0.0 });
        let coasted = start + motion * decay + gravity;
        let now = Vec3::select(p.load(&rest.free).above(pull.zero()), coasted + (place - coasted) * pull, place);
        if i == 1 {
            jolt = (now - start - motion).length_squared();
        }
        p.store3(&mut point.before, before);
        p.store3(&mut point.now, now);
        p.store3(&mut point.motion, start);
    }
    jolt
}

/// Turns `v` by the shortest rotation from one unit vector to another, as two reflections.
#[inline(always)]
fn swung<T: Num>(from: Vec3<T>, to: Vec3<T>, v: Vec3<T>) -> Vec3<T> {
    let halfway = from + to;
    let half_square = halfway.length_squared().times(0.5).at_least(v.x.constant(1e-12));
    let turned = v - halfway * (halfway.dot(v) / half_square) + to * from.dot(v).times(2.0);
    // A segment of no length has no direction to follow.
    Vec3::select((from.length_squared() * to.length_squared()).above(v.x.constant(0.5)), turned, v)
}

#[inline(always)]
fn has_direction<P: Pack>(p: P, batch: &Batch, segment: usize) -> Mask<P> {
    p.load(&batch.rest[segment].length).above(p.load(&batch.reach).times(LEAST_SEGMENT))
}

/// Velocity shock propagation: x and p both go part of the way with the first segment.
#[inline(always)]
fn pass_on_root_motion<P: Pack>(p: P, batch: &mut Batch, part: &Part, jolt: P::N) {
    let root = p.load3(&batch.points[0].now);
    let old_root = p.load3(&batch.points[0].motion);
    let first = (p.load3(&batch.points[1].motion) - old_root).normalized();
    let from = Vec3::select(has_direction(p, batch, 1), first, p.splat3(Vec3::ZERO));
    let to = (p.load3(&batch.points[1].now) - root).normalized();
    let axes = Mat3 {
        x: swung(from, to, p.splat3(Vec3::X)),
        y: swung(from, to, p.splat3(Vec3::Y)),
        z: swung(from, to, p.splat3(Vec3::Z)),
    };
    let along = Placement { axes, origin: root - axes * old_root };
    let threshold = p.splat(part.settings.vsp_accel_threshold as f32);
    let share = Num::select(jolt.above(threshold * threshold), p.splat(1.0), p.splat(part.settings.vsp_coeff as f32));
    for (point, rest) in batch.points.iter_mut().zip(&batch.rest).skip(FIRST_BLOWN) {
        let now = p.load3(&point.now);
        let previous = p.load3(&point.motion);
        let share = share * p.load(&rest.free);
        p.store3(&mut point.now, now + (along.transform(now) - now) * share);
        p.store3(&mut point.motion, previous + (along.transform(previous) - previous) * share);
    }
}

/// One sweep of the local shape constraint, from the root.
#[inline(always)]
fn keep_bends<P: Pack>(p: P, batch: &mut Batch, part: &Part) {
    let share = p.splat(0.5 * (part.settings.local_stiffness as f32).min(MOST_LOCAL_STIFFNESS));
    for i in 1..batch.points.len() - 1 {
        let directed = has_direction(p, batch, i);
        let points = &mut batch.points;
        let rest = &batch.rest;
        let place = p.load3(&rest[i].place);
        let now = p.load3(&points[i].now);
        let next = p.load3(&points[i + 1].now);
        let from = (place - p.load3(&rest[i - 1].place))
            * Num::select(directed, p.splat(1.0) / p.load(&rest[i].length), share.zero());
        let to = (now - p.load3(&points[i - 1].now)).normalized();
        let error = (now + swung(from, to, p.load3(&rest[i + 1].place) - place) - next) * share;
        p.store3(&mut points[i].now, now - error * p.load(&rest[i].free));
        p.store3(&mut points[i + 1].now, next + error * p.load(&rest[i + 1].free));
    }
}

#[inline(always)]
fn blow<P: Pack>(p: P, batch: &mut Batch, part: &Part, roots: &Roots<P::N>) {
    let wind = roots.local(p, part.tuning.wind) + roots.local(p, part.tuning.fan) * p.load(&batch.fan);
    for i in FIRST_BLOWN..batch.points.len() - 1 {
        let now = p.load3(&batch.points[i].now);
        let along = (p.load3(&batch.points[i + 1].now) - now).normalized();
        p.store3(&mut batch.points[i].now, now + (wind - along * wind.dot(along)) * p.load(&batch.rest[i].free));
    }
}

/// Restores every second segment, starting with the one that ends at `first`.
#[inline(always)]
fn keep_lengths<P: Pack>(p: P, batch: &mut Batch, first: usize) {
    let points = &mut batch.points;
    let rest = &batch.rest;
    for i in (first..points.len()).step_by(2) {
        let start = p.load3(&points[i - 1].now);
        let end = p.load3(&points[i].now);
        let start_free = p.load(&rest[i - 1].free);
        let end_free = p.load(&rest[i].free);
        let length = (end - start).length();
        let excess = (length - p.load(&rest[i].length)) * (length * (start_free + end_free)).reciprocal_or_zero();
        p.store3(&mut points[i - 1].now, start + (end - start) * (excess * start_free));
        p.store3(&mut points[i].now, end - (end - start) * (excess * end_free));
    }
}

/// Also applies the leash and measures the segments. Returns the strand's present length.
#[inline(always)]
fn clamp_speeds<P: Pack>(p: P, batch: &mut Batch, part: &Part, spans: &mut [Lanes]) -> P::N {
    let limit = p.splat(part.settings.clamp_position_delta as f32);
    let mut last = p.load3(&batch.points[0].now);
    let mut reach = p.splat(0.0);
    let leash = p.load(&batch.reach).times(LEASH);
    for (point, span) in batch.points.iter_mut().zip(spans) {
        let mut now = p.load3(&point.now);
        let previous = p.load3(&point.motion);
        let astray = now.length_squared().above(leash * leash);
        if p.any(astray) {
            now = Vec3::select(astray, now.normalized() * leash, now);
            p.store3(&mut point.now, now);
        }
        let fast = (now - previous).length_squared().above(limit * limit);
        if p.any(fast) {
            p.store3(&mut point.motion, Vec3::select(fast, now - (now - previous).normalized() * limit, previous));
        }
        let length = (now - std::mem::replace(&mut last, now)).length();
        p.store(span, length);
        reach += length;
    }
    reach
}
