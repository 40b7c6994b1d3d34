//! How a line lies against a flat convex face, for one face or for eight. The line's middle is the origin.

use crate::lanes::{Lanes, load_and_store};
use crate::math::Num;
use crate::{Real, Vec3};

#[derive(Clone, Copy, Default)]
pub(super) struct Approach<T> {
    /// The face's, towards the line.
    pub normal: Vec3<T>,
    /// Of the line's middle over the face, and how that rises along the line.
    pub height: T,
    pub slope: T,
    /// The stretch of the line that is over the face. It has none if `from` is past `to`.
    pub from: T,
    pub to: T,
    /// The nearest of the sides that the line passes beyond: its number, its nearest point, and the way from there to the line.
    pub side: T,
    pub on_side: Vec3<T>,
    pub away: Vec3<T>,
    /// The square of that way's length, or `NO_SIDE` if the line's lowest point is over the face.
    pub square: T,
}

load_and_store!(Approach: normal, height, slope, from, to, side, on_side, away, square);

pub(super) const NO_SIDE: f64 = 1e30;

impl<T: Num> Approach<T> {
    /// Side k runs from corner k − 1 to corner k, anticlockwise about the normal.
    #[inline(always)]
    pub fn new(axis: Vec3<T>, half: T, normal: Vec3<T>, sides: usize, corner: impl Fn(usize) -> Vec3<T>) -> Self {
        let zero = half.zero();
        let none = half.constant(NO_SIDE);
        let mut start = corner(sides - 1);
        let mut own = Self {
            normal,
            height: -start.dot(normal),
            slope: axis.dot(normal),
            from: -half,
            to: half,
            side: zero,
            on_side: Vec3::splat(zero),
            away: Vec3::splat(zero),
            square: none,
        };
        for k in 0..sides {
            let end = corner(k);
            own.pass_side(axis, half, k, [start, end]);
            start = end;
        }
        let lowest_at = T::select(own.slope.below(zero), half, -half);
        own.square = T::select(lowest_at.below(own.from) | lowest_at.above(own.to), own.square, none);
        own
    }

    #[inline(always)]
    fn pass_side(&mut self, axis: Vec3<T>, half: T, number: usize, [start, end]: [Vec3<T>; 2]) {
        let zero = half.zero();
        let side = end - start;
        let outward = side.cross(self.normal);
        let beyond = -start.dot(outward);
        let rate = axis.dot(outward);
        let passes = (beyond + rate.abs() * half).above(zero);
        if !T::any(passes) {
            return;
        }
        let crossing = -beyond / rate.abs();
        let falls = rate.below(zero);
        self.to = T::select(passes & !falls, self.to.at_most(crossing), self.to);
        self.from = T::select(passes & falls, self.from.at_least(-crossing), self.from);

        let across = axis.cross(side);
        let along = start.cross(side).dot(across) / (across.length_squared() + half.constant(1e-36));
        let part = (axis * along.within(half) - start).dot(side) / side.length_squared();
        let on_side = start + side * part.at_least(zero).at_most(half.constant(1.0));
        let away = axis * on_side.dot(axis).within(half) - on_side;
        let is_nearer = passes & away.length_squared().below(self.square);
        self.side = T::select(is_nearer, half.constant(number as f64), self.side);
        self.on_side = Vec3::select(is_nearer, on_side, self.on_side);
        self.away = Vec3::select(is_nearer, away, self.away);
        self.square = T::select(is_nearer, away.length_squared(), self.square);
    }

    /// The height of the line's lowest point over the face.
    #[inline(always)]
    pub fn lowest(&self, half: T) -> T {
        self.height - self.slope.abs() * half
    }

    /// Whether that point is over the face, and so is the nearest.
    #[inline(always)]
    pub fn is_on_face(&self) -> T::Mask {
        !self.square.below(self.square.constant(NO_SIDE))
    }
}

impl Approach<Lanes> {
    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Approach<Real> {
        Approach {
            normal: self.normal.lane(lane),
            height: self.height.0[lane],
            slope: self.slope.0[lane],
            from: self.from.0[lane],
            to: self.to.0[lane],
            side: self.side.0[lane],
            on_side: self.on_side.lane(lane),
            away: self.away.lane(lane),
            square: self.square.0[lane],
        }
    }
}

/// A triangle's normal towards the origin, and its corners anticlockwise about that.
#[inline(always)]
pub(super) fn facing_origin<T: Num>([a, b, c]: [Vec3<T>; 3]) -> (Vec3<T>, [Vec3<T>; 3]) {
    let normal = (b - a).cross(c - a).normalized();
    let is_behind = a.dot(normal).above(a.x.zero());
    (Vec3::select(is_behind, -normal, normal), [a, Vec3::select(is_behind, c, b), Vec3::select(is_behind, b, c)])
}
