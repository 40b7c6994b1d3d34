//! A function given by points.

use std::fmt;

use taut_core::check;
use taut_core::math::Num;

use crate::{Error, Real};

/// A curve keeps its points inline, so that the definitions that hold one are `Copy`.
const MOST_POINTS: usize = 16;

/// A tyre's friction against its slip, or an engine's torque against its speed: straight lines through up to 16 points,
/// and level beyond them.
#[derive(Clone, Copy, PartialEq)]
pub struct Curve {
    points: [[Real; 2]; MOST_POINTS],
    count: usize,
}

impl Curve {
    /// A curve through these points, each `[x, y]`. No number may be negative, x must rise, and some y must be above zero.
    pub fn new(points: impl AsRef<[[Real; 2]]>) -> Result<Self, Error> {
        let points = points.as_ref();
        if !(1..=MOST_POINTS).contains(&points.len()) {
            let cure = format!("give from 1 to {MOST_POINTS}");
            return Err(Error::invalid("the number of points of a curve", points.len(), cure));
        }
        let curve = Self::through(points);
        curve.check().map_err(|error| error.of("a curve"))?;
        Ok(curve)
    }

    /// For a few points that are known to be sound, or are checked later.
    pub(super) const fn through(given: &[[Real; 2]]) -> Self {
        let mut points = [[0.0; 2]; MOST_POINTS];
        points.split_at_mut(given.len()).0.copy_from_slice(given);
        Self { points, count: given.len() }
    }

    /// Its points.
    pub fn points(&self) -> &[[Real; 2]] {
        &self.points[..self.count]
    }

    /// Its value at `x`.
    pub fn at(&self, x: Real) -> Real {
        let points = self.points();
        let Some(next) = points.iter().position(|point| point[0] > x) else { return points[self.count - 1][1] };
        if next == 0 {
            return points[0][1];
        }
        let [x0, y0] = points[next - 1];
        let [x1, y1] = points[next];
        y0 + (y1 - y0) * ((x - x0) / (x1 - x0))
    }

    /// The first of its highest points.
    pub fn peak(&self) -> [Real; 2] {
        self.points().iter().fold(self.points[0], |best, &point| if point[1] > best[1] { point } else { best })
    }

    /// y/x, and at zero its limit, for a curve that starts at the origin.
    pub(super) fn secant(&self, x: Real) -> Real {
        let x = x.at_least(self.points[1][0]);
        self.at(x) / x
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        for (index, &[x, y]) in self.points().iter().enumerate() {
            let of_point = |error: Error| error.of(format_args!("point {index}"));
            check::not_negative("x", x, "").map_err(of_point)?;
            check::not_negative("y", y, "").map_err(of_point)?;
            if let Some(&[last, _]) = self.points[..index].last().filter(|last| last[0] >= x) {
                return Err(of_point(Error::invalid("x", x, format!("give more than the {last} before it"))));
            }
        }
        check::positive("the greatest y", self.peak()[1], "")
    }
}

impl fmt::Debug for Curve {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Curve").field(&self.points()).finish()
    }
}
