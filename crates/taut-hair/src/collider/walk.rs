//! Distances from the points of a strand to one collider.

use taut::Vec3;
use taut::internal::{LANES, Lanes, Num, Primitive, signed_distance};

use super::{Obstacle, Solid};
use crate::pack::{Mask, One, Pack};

/// A field's distances are interpolated, so only this share of one is sure to be clear.
const TRUSTED_SHARE: f32 = 0.8;
/// The engine's shapes are searched this many times farther than asked, which lets a walk skip the next points.
pub const LOOK_AHEAD: f32 = 2.0;

/// The lanes that are in range, the signed distance and the outward normal.
type Touch<P> = (Mask<P>, <P as Pack>::N, Vec3<<P as Pack>::N>);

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

    /// Probes a point of the collider's frame. No lane's answer depends on another's.
    #[inline(always)]
    pub fn probe(&mut self, point: Vec3<P::N>, range: P::N) -> Option<Touch<P>> {
        let p = self.p;
        let wanted = self.clear.below(range);
        let (distance, normal, trust) = if let Solid::Primitive(primitive) = self.obstacle.solid {
            let (distance, normal) = exact(p, primitive, point);
            (distance, normal, 1.0)
        } else {
            let mut points = Vec3::default();
            let mut distances = Lanes::ZERO;
            p.store3(&mut points, point);
            p.store(&mut distances, range);
            let normals = self.obstacle.sample(p.bits(wanted), &points, &mut distances);
            (p.load(&distances), p.load3(&normals), TRUSTED_SHARE)
        };
        self.clear = Num::select(wanted, distance.at_most(distance * p.splat(trust)), self.clear);
        let near = wanted & distance.below(range);
        p.any(near).then_some((near, distance, normal))
    }
}

impl Obstacle {
    /// The signed distance and the normal at a point of its frame. A distance over `range` may be too low.
    pub fn distance(&self, point: Vec3, range: f32) -> (f32, Vec3) {
        match &self.solid {
            Solid::Primitive(primitive) => exact(One(0), *primitive, point),
            Solid::Field(field) => field.sample(point, self.margin),
            Solid::Shape(shape) => {
                let within = LOOK_AHEAD * range.max(self.push_limit.min(self.cell));
                signed_distance(shape, point, within).unwrap_or((within, Vec3::ZERO))
            }
        }
    }

    /// The same for some lanes. `distances` brings the ranges in.
    #[inline(never)]
    fn sample(&self, lanes: u8, points: &Vec3<Lanes>, distances: &mut Lanes) -> Vec3<Lanes> {
        let mut normals = Vec3::<Lanes>::default();
        for lane in (0..LANES).filter(|lane| lanes >> lane & 1 == 1) {
            let (distance, normal) = self.distance(points.lane(lane), distances.0[lane]);
            distances.0[lane] = distance;
            normals.set_lane(lane, normal);
        }
        normals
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
