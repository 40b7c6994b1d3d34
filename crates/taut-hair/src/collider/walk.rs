//! Distances from the points of a strand to one collider.

use taut::Vec3;
use taut::internal::{LANES, Lanes, Num, Primitive, signed_distance};

use super::{Obstacle, Solid};
use crate::pack::{Mask, One, Pack};

/// A field's distances are interpolated, so only this share of one is sure to be clear.
const TRUSTED_SHARE: f32 = 0.8;
/// The engine's shapes are searched this many times farther than asked, which lets a walk skip the next points.
pub const LOOK_AHEAD: f32 = 2.0;

/// The surface as seen from a point, in the collider's frame.
#[derive(Clone, Copy, Default)]
pub struct Probe<T> {
    /// Negative inside.
    pub distance: T,
    pub normal: Vec3<T>,
    /// How far bending moves the surface in the present step.
    pub motion: Vec3<T>,
}

/// Goes along a strand, and skips the points that an earlier one has shown to be clear.
pub struct Walk<'a, P: Pack> {
    p: P,
    obstacle: &'a Obstacle,
    /// A lower bound on the present point's distance.
    clear: P::N,
}

impl<'a, P: Pack> Walk<'a, P> {
    #[inline(always)]
    pub fn new(p: P, obstacle: &'a Obstacle) -> Self {
        Self { p, obstacle, clear: p.splat(f32::MIN) }
    }

    /// Moves on by at most `span`, and says whether the point may be within `range` in any lane.
    #[inline(always)]
    pub fn may_touch(&mut self, span: P::N, range: P::N) -> bool {
        self.clear -= span;
        self.p.any(self.clear.below(range))
    }

    /// Probes a point of the collider's frame, and gives the lanes that are in range. No lane's answer depends on
    /// another's.
    #[inline(always)]
    pub fn probe(&mut self, point: Vec3<P::N>, range: P::N) -> Option<(Mask<P>, Probe<P::N>)> {
        let p = self.p;
        let wanted = self.clear.below(range);
        if !p.any(wanted) {
            return None;
        }
        let probe = self.obstacle.probe(p, wanted, point, range);
        let trust = if let Solid::Primitive(_) = self.obstacle.solid { 1.0 } else { TRUSTED_SHARE };
        self.clear = Num::select(wanted, probe.distance.at_most(probe.distance * p.splat(trust)), self.clear);
        let near = wanted & probe.distance.below(range);
        p.any(near).then_some((near, probe))
    }
}

impl Obstacle {
    /// Probes points of its frame, in the `wanted` lanes at least. A distance over `range` may be too low.
    #[inline(always)]
    pub(crate) fn probe<P: Pack>(&self, p: P, wanted: Mask<P>, point: Vec3<P::N>, range: P::N) -> Probe<P::N> {
        if let Solid::Primitive(primitive) = self.solid {
            let (distance, normal) = exact(p, primitive, point);
            return Probe { distance, normal, motion: p.splat3(Vec3::ZERO) };
        }
        let mut points = Vec3::default();
        let mut found = Probe::<Lanes>::default();
        p.store3(&mut points, point);
        p.store(&mut found.distance, range);
        self.probe_lanes(p.bits(wanted), &points, &mut found);
        Probe { distance: p.load(&found.distance), normal: p.load3(&found.normal), motion: p.load3(&found.motion) }
    }

    /// The same for one point.
    pub(crate) fn probe_one(&self, point: Vec3, range: f32) -> Probe<f32> {
        let (distance, normal) = match &self.solid {
            Solid::Field(field) => return field.sample(point),
            Solid::Primitive(primitive) => exact(One(0), *primitive, point),
            Solid::Shape(shape) => {
                let within = LOOK_AHEAD * range.max(self.push_limit.min(self.cell));
                signed_distance(shape, point, within).unwrap_or((within, Vec3::ZERO))
            }
        };
        Probe { distance, normal, motion: Vec3::ZERO }
    }

    /// The distances in `found` bring the ranges in.
    #[inline(never)]
    fn probe_lanes(&self, lanes: u8, points: &Vec3<Lanes>, found: &mut Probe<Lanes>) {
        for lane in (0..LANES).filter(|lane| lanes >> lane & 1 == 1) {
            let point = points.lane(lane);
            let range = found.distance.0[lane];
            if let Solid::Field(field) = &self.solid
                && let Some(clearance) = field.clearance(point, range)
            {
                found.distance.0[lane] = clearance;
                continue;
            }
            let probe = self.probe_one(point, range);
            found.distance.0[lane] = probe.distance;
            found.normal.set_lane(lane, probe.normal);
            found.motion.set_lane(lane, probe.motion);
        }
    }
}

#[inline(always)]
fn exact<P: Pack>(p: P, primitive: Primitive, point: Vec3<P::N>) -> (P::N, Vec3<P::N>) {
    let zero = p.splat(0.0);
    match primitive {
        Primitive::Capsule { radius, half } => {
            let away = Vec3::new(point.x, point.y, point.z - point.z.within(p.splat(half)));
            let length = away.length();
            (length - p.splat(radius), away * length.reciprocal_or_zero())
        }
        Primitive::Plane => (point.z, p.splat3(Vec3::Z)),
        Primitive::Cuboid { half } => {
            let (distance, out) = corner(point.abs() - p.splat3(half));
            (distance, Vec3::new(signed(out.x, point.x), signed(out.y, point.y), signed(out.z, point.z)))
        }
        Primitive::Cylinder { radius, half } => {
            let across = Vec3::new(point.x, point.y, zero).length();
            let (distance, out) =
                corner(Vec3::new(across - p.splat(radius), p.splat(f32::MIN), point.z.abs() - p.splat(half)));
            let outwards = out.x * across.reciprocal_or_zero();
            (distance, Vec3::new(point.x * outwards, point.y * outwards, signed(out.z, point.z)))
        }
    }
}

/// The signed distance and the normal of the region where no coordinate is above zero.
#[inline(always)]
fn corner<T: Num>(point: Vec3<T>) -> (T, Vec3<T>) {
    let zero = point.x.zero();
    let one = point.x.constant(1.0);
    let highest = point.max_part();
    let face = Vec3::new(
        T::select(point.x.below(highest), zero, one),
        T::select(point.y.below(highest), zero, one),
        T::select(point.z.below(highest), zero, one),
    );
    let outside = highest.above(zero);
    let away = Vec3::select(outside, point.max(Vec3::splat(zero)), face);
    let length = away.length();
    (T::select(outside, length, highest), away * length.reciprocal_or_zero())
}

#[inline(always)]
fn signed<T: Num>(magnitude: T, sign: T) -> T {
    T::select(sign.below(sign.zero()), -magnitude, magnitude)
}
