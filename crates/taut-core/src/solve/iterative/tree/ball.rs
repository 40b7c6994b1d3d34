//! A link that is a plain ball joint: the general one's first three rows, with the zeros of their directions left out.

use super::super::balls::BallBatch;
use super::ends::Ends;
use super::piece::Piece;
use super::row::{self, TreeRow, Unreduced};
use crate::lanes::{Simd, Wide};
use crate::math::Num;
use crate::{Real, Vec3};

/// Measures the joint as a substep starts: C' = −β C − drift − γ λ.
#[inline(always)]
pub(super) fn open<S: Simd>(s: S, ball: &mut BallBatch, ends: &mut Ends, rows: &mut [TreeRow], first: bool, h: Real) {
    let [a, b] = ends.bodies();
    let (arms, gap) = ball.anchors.locate(s, [a.displacement.load(s), b.displacement.load(s)]);
    let target = a.arc(s, arms[0], h) - b.arc(s, arms[1], h) - gap * ball.anchors.bias_rate.load(s);
    let compliance = ball.anchors.compliance.load(s) * (a.inverse_mass.load(s) + b.inverse_mass.load(s));
    ball.arms = [arms[0].store(), arms[1].store()];
    if first {
        ends.prepare(s, arms);
    } else {
        ball.sum = (ball.sum.load(s) + ball.impulse.load(s)).store();
    }
    let compliance = compliance.at_least(ends.child.least_pivots[0].load(s));
    for (row, target) in rows.iter_mut().zip(target.to_array()) {
        row.piece = Piece::holding(target, compliance).store();
    }
}

#[inline(always)]
pub(super) fn eliminate<S: Simd>(s: S, ball: &BallBatch, ends: &mut Ends, rows: &mut [TreeRow]) {
    let rows = &mut rows[..3];
    let sign = ends.parent_sign(s);
    let child_arm = ball.arms[ends.child_side].load(s);
    let parent_arm = ball.arms[1 - ends.child_side].load(s);
    let rate = (ends.parent.velocity.load(s).at(parent_arm) - ends.child.velocity.load(s).at(child_arm)) * sign;
    let of_child = ends.child.articulated.load(s).point_responses(child_arm);
    let of_parent = ends.parent.articulated.load(s).point_responses(parent_arm);
    let least_pivot = ends.child.least_pivots[0].load(s);
    // Each row is written out, so that the loops over the earlier ones unroll.
    macro_rules! eliminate {
        ($i:literal) => {
            let Vec3 { x, y, z } = of_child[$i].at(child_arm) + of_parent[$i].at(parent_arm);
            let entries = [x, y, z, x.zero(), x.zero(), x.zero()];
            row::eliminate(s, rows, $i, Unreduced { rate: rate[$i], response: of_parent[$i], entries, least_pivot });
        };
    }
    eliminate!(0);
    eliminate!(1);
    eliminate!(2);
    row::fold_into(s, rows, ends.parent, sign);
}

#[inline(always)]
pub(super) fn substitute<S: Simd>(s: S, ball: &mut BallBatch, ends: &Ends, rows: &mut [TreeRow]) {
    let rows = &mut rows[..3];
    row::substitute(s, rows, ends.parent, ends.parent_sign(s));
    ball.impulse = Vec3::new(rows[0].impulse, rows[1].impulse, rows[2].impulse);
}

#[inline(always)]
pub(super) fn push<S: Simd>(s: S, ball: &BallBatch, ends: &mut Ends, h: Real) {
    let impulse: Vec3<Wide<S>> = ball.impulse.load(s);
    ends.push(s, [impulse, ball.arms[0].load(s).cross(impulse), ball.arms[1].load(s).cross(impulse)], h);
}
