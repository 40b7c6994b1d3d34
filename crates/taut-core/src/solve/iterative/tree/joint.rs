//! A link that is a joint of any layout.

use super::super::axis::AxisBatch;
use super::super::joints::JointBatch;
use super::ends::Ends;
use super::node::Node;
use super::piece::{self, Piece};
use super::row::{self, TreeRow, Unreduced};
use crate::constraint::softness::Spring;
use crate::lanes::{Simd, Wide};
use crate::math::{Mat3, Num};
use crate::model::{Axis, DrivePart, Slides, Turns};
use crate::{Real, Vec3};

/// A row is on the wrong piece if the right one would change its rate by more than this, in m/s or rad/s. Less is put right
/// in the next substep, which spares the solves that a limit that is barely touched would otherwise ask for.
const WRONG_PIECE: Real = 1e-3;

/// Measures the joint as a substep starts, and guesses each drive's piece from its last impulse and rate.
#[inline(always)]
pub(super) fn open<S: Simd>(
    s: S,
    joint: &mut JointBatch,
    driven: &mut [AxisBatch],
    ends: &mut Ends,
    rows: &mut [TreeRow],
    first: bool,
    h: Real,
) {
    let [a, b] = ends.bodies();
    let (arms, gap) = joint.measure(s, [a.displacement.load(s), b.displacement.load(s)]);
    let turns_with_a = matches!(joint.layout.slides, Slides::Frame | Slides::Screw);
    let levers = [if turns_with_a { arms[0] + gap } else { arms[0] }, arms[1]];
    let drifts = drifts(s, joint.layout.slides, [a, b], levers, gap, h);
    if first {
        // A stiffness that follows the mass follows that of the joint's own two bodies, as in any other solve.
        joint.factorise(s, arms, None);
        ends.prepare(s, levers);
        if joint.layout.slides == Slides::Distance {
            ends.child.levers.sway = (gap.length().reciprocal_or_zero() * 2.0).store();
        }
    } else {
        joint.close_substep(s);
    }
    let swing = swing_row(joint);
    let bias_rate = joint.anchors.bias_rate.load(s);
    for (i, (row, own)) in rows.iter_mut().zip(&joint.rows).enumerate() {
        let coordinate = own.coordinate.load(s);
        let is_turn = joint.axes[i] >= 3;
        let rounding = ends.child.least_pivots[usize::from(is_turn)].load(s);
        row.drift = if is_turn { coordinate.on_b.dot(drifts[1]) } else { coordinate.linear.dot(drifts[0]) }.store();
        if swing == Some(i) {
            row.drift.add(s, swing_drift(s, joint, ends.bodies(), h));
        }
        let Some(index) = i.checked_sub(joint.locked) else {
            let target = (own.rest.load(s) - coordinate.value) * bias_rate;
            row.piece = Piece::holding(target, own.compliance.load(s).at_least(rounding)).store();
            continue;
        };
        let k = joint.inverse_effective_mass(s, i);
        let rigid = Spring { bias_rate, compliance: (joint.anchors.compliance.load(s) * k).at_least(rounding) };
        let rate = rate(s, joint, i, ends);
        // Rows hold the mean rate over a substep. The last one's was as far below J v as the next one's will be above.
        driven[index].last_rate = (rate - row.drift.load(s)).store();
        driven[index].update_rows(s, coordinate.value, k.reciprocal_or_zero(), rigid, h);
        row.piece = piece::choose(s, &mut driven[index], rate - k * own.impulse.load(s), k, rate).piece.store();
    }
}

/// h C'' / 2 at the present velocities, as a vector for the slides and one for the turns.
#[inline(always)]
fn drifts<S: Simd>(
    s: S,
    slides: Slides,
    [a, b]: [&Node; 2],
    arms: [Vec3<Wide<S>>; 2],
    gap: Vec3<Wide<S>>,
    h: Real,
) -> [Vec3<Wide<S>>; 2] {
    let velocity_a = a.velocity.load(s);
    let velocity_b = b.velocity.load(s);
    let turn_a = velocity_a.angular * (a.fade.load(s) * h);
    let mut linear = b.arc(s, arms[1], h) - a.arc(s, arms[0], h);
    if slides != Slides::World {
        let slip = velocity_b.at(arms[1]) - velocity_a.at(arms[0]);
        if slides == Slides::Distance {
            // The distance grows by the sagitta of the motion across it, but never by more than that motion.
            let along = gap.normalized();
            let across = along.cross(slip).length();
            let share = across * h * (gap.length() * 2.0).reciprocal_or_zero();
            linear += along * (across * share.at_most(share.constant(1.0)));
        } else {
            linear -= turn_a.cross(slip);
        }
    }
    [linear, velocity_b.angular.cross(turn_a) * (b.fade.load(s) * 0.5)]
}

/// What circling a cone adds to that: θ'' sin θ = cos θ (ω² − θ'²) − (az · ω) (bz · ω), for the relative spin ω.
#[inline(always)]
fn swing_drift<S: Simd>(s: S, joint: &JointBatch, [a, b]: [&Node; 2], h: Real) -> Wide<S> {
    let az = Mat3::from_rotation(a.displacement.rotation.load(s) * joint.attitudes[0].load(s)).z;
    let bz = Mat3::from_rotation(b.displacement.rotation.load(s) * joint.attitudes[1].load(s)).z;
    let spin = b.velocity.angular.load(s) - a.velocity.angular.load(s);
    let axis = az.cross(bz).normalized();
    let curving = az.dot(bz) * spin.cross(axis).length_squared() - az.dot(spin) * bz.dot(spin);
    let fade = a.fade.load(s) * b.fade.load(s);
    // Near the cone's axis the series fails, but the angle cannot change faster than the bodies turn.
    (curving * fade * (0.5 * h) * az.cross(bz).length().reciprocal_or_zero()).within(spin.length())
}

/// J v.
#[inline(always)]
fn rate<S: Simd>(s: S, joint: &JointBatch, i: usize, ends: &Ends) -> Wide<S> {
    let [a, b] = ends.bodies();
    let a = a.velocity.load(s);
    let b = b.velocity.load(s);
    let coordinate = joint.rows[i].coordinate.load(s);
    let turning = coordinate.on_b.dot(b.angular) - coordinate.on_a.dot(a.angular);
    if joint.axes[i] < 3 { turning + coordinate.linear.dot(b.linear - a.linear) } else { turning }
}

#[inline(always)]
pub(super) fn eliminate<S: Simd>(s: S, joint: &JointBatch, ends: &mut Ends, rows: &mut [TreeRow]) {
    for i in 0..rows.len() {
        let is_turn = joint.axes[i] >= 3;
        let [linear, on_parent, on_child] = directions(s, joint, i, ends.child_side);
        let [of_parent, of_child] = if is_turn {
            [
                ends.parent.articulated.load(s).angular_response(on_parent),
                ends.child.articulated.load(s).angular_response(on_child),
            ]
        } else {
            [
                ends.parent.articulated.load(s).response(linear, on_parent),
                ends.child.articulated.load(s).response(linear, on_child),
            ]
        };
        let sliding = of_parent.linear + of_child.linear;
        let mut entries = [Wide::splat(s, 0.0); 6];
        for (j, entry) in entries.iter_mut().enumerate().take(i + 1) {
            let [linear, on_parent, on_child] = directions(s, joint, j, ends.child_side);
            *entry = on_parent.dot(of_parent.angular) + on_child.dot(of_child.angular);
            if joint.axes[j] < 3 {
                *entry += linear.dot(sliding);
            }
        }
        let rate = rate(s, joint, i, ends) + rows[i].drift.load(s);
        let least_pivot = ends.child.least_pivots[usize::from(is_turn)].load(s);
        row::eliminate(s, rows, i, Unreduced { rate, response: of_parent, entries, least_pivot });
    }
    let sign = ends.parent_sign(s);
    row::fold_into(s, rows, ends.parent, sign);
}

/// A row's linear direction, and its angular ones on the parent and on the child.
#[inline(always)]
fn directions<S: Simd>(s: S, joint: &JointBatch, i: usize, child_side: usize) -> [Vec3<Wide<S>>; 3] {
    let coordinate = &joint.rows[i].coordinate;
    let angular = [&coordinate.on_a, &coordinate.on_b];
    [coordinate.linear.load(s), angular[1 - child_side].load(s), angular[child_side].load(s)]
}

/// Finds the joint's impulses, and moves each drive that was on the wrong piece to the right one. Returns whether any was.
#[inline(always)]
pub(super) fn substitute<S: Simd>(
    s: S,
    joint: &mut JointBatch,
    driven: &mut [AxisBatch],
    ends: &Ends,
    rows: &mut [TreeRow],
) -> bool {
    row::substitute(s, rows, ends.parent, ends.parent_sign(s));
    for (own, row) in joint.rows.iter_mut().zip(&*rows) {
        own.impulse = row.impulse;
    }
    let mut changed = false;
    for (axis, i) in driven.iter_mut().zip(joint.locked..) {
        let row = &mut rows[i];
        let pivot = row.entries[i].load(s);
        let free_rate = row.free_rate.load(s);
        let choice = piece::choose(s, axis, free_rate, pivot, free_rate + pivot * row.impulse.load(s));
        let is_wrong = ((choice.impulse - row.impulse.load(s)).abs() * pivot).above(Wide::splat(s, WRONG_PIECE));
        if is_wrong.any() {
            row.piece = Piece::select(is_wrong, choice.piece, row.piece.load(s)).store();
            changed = true;
        }
    }
    changed
}

#[inline(always)]
pub(super) fn push<S: Simd>(s: S, joint: &JointBatch, driven: &[AxisBatch], ends: &mut Ends, h: Real) {
    let wrench = joint.wrench(
        s,
        #[inline(always)]
        |i| joint.rows[i].impulse.load(s),
    );
    ends.push(s, wrench, h);
    if let Some(swing) = swing_row(joint).and_then(|row| row.checked_sub(joint.locked)) {
        // A light body that leans on its cone would twist to and fro about its own axis.
        ends.add_turning_torque(s, driven[swing].impulses[DrivePart::UpperLimit as usize].load(s).abs(), h);
    }
}

/// The row of a cone joint's swing.
#[inline(always)]
fn swing_row(joint: &JointBatch) -> Option<usize> {
    let row = joint.axes[..joint.used].iter().position(|&axis| axis == Axis::AboutX as u8);
    row.filter(|_| joint.layout.turns == Turns::Cone)
}
