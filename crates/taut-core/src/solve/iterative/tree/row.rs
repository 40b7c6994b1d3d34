//! One row of a tree's factorisation, and the two sweeps over it.
//!
//! Eliminating the rows before it leaves rate = r + d λ + z. Here r is the rate while those rows hold, d is the pivot, and z
//! is what the later rows' impulses add. The first sweep finds λ as if z were zero, and the second, backwards, corrects it.

use super::node::Node;
use super::piece::Piece;
use crate::dynamics::Twist;
use crate::lanes::{Lanes, Simd, Wide};
use crate::math::Num;

#[derive(Clone, Default)]
pub(in super::super) struct TreeRow {
    pub(super) piece: Piece<Lanes>,
    /// How much faster than J v its coordinate will change over the substep, since the bodies turn.
    pub(super) drift: Lanes,
    /// After the first sweep, r. After the second, r + z: the rate with no impulse of its own.
    pub(super) free_rate: Lanes,
    pub(super) impulse: Lanes,
    /// −dλ / dr.
    mass: Lanes,
    /// The parent's change in velocity for a unit impulse on the parent's end, while the earlier rows hold.
    response: Twist<Lanes>,
    /// Its row of L D within its joint, which ends with the pivot.
    pub(super) entries: [Lanes; 6],
}

/// A row as its two bodies answer it before its joint is eliminated.
pub(super) struct Unreduced<T> {
    pub rate: T,
    /// W Jᵀ of the parent.
    pub response: Twist<T>,
    /// Its row of J W Jᵀ, up to the diagonal.
    pub entries: [T; 6],
    /// The least pivot that is more than rounding.
    pub least_pivot: T,
}

/// The first sweep's work on row `i` of a joint.
#[inline(always)]
pub(super) fn eliminate<S: Simd>(s: S, rows: &mut [TreeRow], i: usize, unreduced: Unreduced<Wide<S>>) {
    let Unreduced { mut rate, mut response, entries, least_pivot } = unreduced;
    let (earlier, rest) = rows.split_at_mut(i);
    let row = &mut rest[0];
    let mut factors = entries;
    let mut pivot = entries[i];
    for (j, other) in earlier.iter().enumerate() {
        let mut entry = entries[j];
        for (factor, scaled) in factors.iter().zip(&other.entries).take(j) {
            entry -= *factor * scaled.load(s);
        }
        factors[j] = entry * other.mass.load(s);
        row.entries[j] = entry.store();
        pivot -= factors[j] * entry;
        rate += entry * other.impulse.load(s);
        response = response.minus(other.response.load(s).times(factors[j]));
    }
    let pivot = pivot.at_least(least_pivot);
    let piece = row.piece.load(s);
    let scale = (piece.per_impulse + piece.per_rate * pivot).reciprocal_or_zero();
    row.entries[i] = pivot.store();
    row.response = response.store();
    row.mass = (piece.per_rate * scale).store();
    row.free_rate = rate.store();
    row.impulse = ((piece.constant - piece.per_rate * rate) * scale).store();
}

/// Makes a joint that has been eliminated part of its parent. `sign` is 1 if that is the joint's body B, and else −1.
#[inline(always)]
pub(super) fn fold_into<S: Simd>(s: S, rows: &[TreeRow], parent: &mut Node, sign: Wide<S>) {
    let mut velocity = parent.velocity.load(s);
    let mut inertia = parent.articulated.load(s);
    for row in rows {
        let response = row.response.load(s);
        velocity = velocity.plus(response.times(row.impulse.load(s) * sign));
        inertia = inertia.held(response, row.mass.load(s));
    }
    parent.velocity = velocity.store();
    parent.articulated = inertia.store();
}

/// The second sweep's work on a joint, once its parent has the impulses of all the joints that were eliminated after it.
#[inline(always)]
pub(super) fn substitute<S: Simd>(s: S, rows: &mut [TreeRow], parent: &Node, sign: Wide<S>) {
    let pushed = parent.impulse.load(s);
    for i in (0..rows.len()).rev() {
        let mut added = rows[i].response.load(s).dot(pushed) * sign;
        for later in &rows[i + 1..] {
            added += later.entries[i].load(s) * later.impulse.load(s);
        }
        let row = &mut rows[i];
        row.free_rate.add(s, added);
        row.impulse.add(s, -(row.mass.load(s) * added));
    }
}
