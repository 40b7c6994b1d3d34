//! The active set. A drive's impulse is piecewise linear in its rate, and a tree is solved with one piece for each row.

use super::super::axis::{AxisBatch, is_capped};
use crate::constraint::drive::DriveRow;
use crate::constraint::limit::Stop;
use crate::lanes::{Simd, Wide, load_and_store};
use crate::math::Num;
use crate::model::DrivePart;

/// `per_impulse` × λ + `per_rate` × rate = `constant`.
#[derive(Clone, Copy, Default)]
pub(super) struct Piece<T> {
    pub per_impulse: T,
    pub per_rate: T,
    pub constant: T,
}

load_and_store!(Piece: per_impulse, per_rate, constant);

impl<T: Num> Piece<T> {
    /// rate = target − compliance × λ.
    #[inline(always)]
    pub fn holding(target: T, compliance: T) -> Self {
        Self { per_impulse: compliance, per_rate: target.constant(1.0), constant: target }
    }

    /// λ = impulse.
    #[inline(always)]
    pub fn pushing(impulse: T) -> Self {
        Self { per_impulse: impulse.constant(1.0), per_rate: impulse.zero(), constant: impulse }
    }

    #[inline(always)]
    pub fn select(mask: T::Mask, yes: Self, no: Self) -> Self {
        Self {
            per_impulse: T::select(mask, yes.per_impulse, no.per_impulse),
            per_rate: T::select(mask, yes.per_rate, no.per_rate),
            constant: T::select(mask, yes.constant, no.constant),
        }
    }

    /// With a further λ = impulse − damping × rate alongside.
    #[inline(always)]
    fn beside(self, impulse: T, damping: T) -> Self {
        Self {
            per_rate: self.per_rate + self.per_impulse * damping,
            constant: self.constant + self.per_impulse * impulse,
            ..self
        }
    }
}

/// An impulse, and the piece that it lies on.
#[derive(Clone, Copy)]
pub(super) struct Choice<T> {
    pub impulse: T,
    pub piece: Piece<T>,
}

/// Solves a whole drive, where its rate is `free_rate` + `k` λ and was `last_rate`, and keeps its parts' impulses.
///
/// `k` leaves out the joints nearer the root, so it may be far too great, and an axis that is let go would seem to fly to a
/// distant stop. A stop therefore acts only if it did so before, or the last rate passes it.
#[inline(always)]
pub(super) fn choose<S: Simd>(
    s: S,
    axis: &mut AxisBatch,
    free_rate: Wide<S>,
    k: Wide<S>,
    last_rate: Wide<S>,
) -> Choice<Wide<S>> {
    let zero = k.zero();
    let mut choice = if axis.has(DrivePart::Spring) | axis.has(DrivePart::Friction) {
        with_spring_and_friction(s, axis, free_rate, k)
    } else if axis.has(DrivePart::Motor) {
        let motor = motor(axis.rows[DrivePart::Motor as usize].load(s), free_rate, k);
        axis.impulses[DrivePart::Motor as usize] = motor.impulse.store();
        motor
    } else {
        Choice { impulse: zero, piece: Piece::pushing(zero) }
    };
    for (part, stop) in [(DrivePart::LowerLimit, Stop::Lower), (DrivePart::UpperLimit, Stop::Upper)] {
        if axis.has(part) {
            let row = axis.rows[part as usize].load(s);
            let wanted = (row.target - (free_rate + k * choice.impulse)) * (k + row.compliance).reciprocal_or_zero();
            let acted = axis.impulses[part as usize].load(s).abs().above(zero);
            let is_passed = stop.gap(last_rate, row.target).below(zero);
            let impulse = Wide::select(acted | is_passed, wanted.at_least(row.low).at_most(row.high), zero);
            let holding = Piece::holding(row.target + row.compliance * choice.impulse, row.compliance);
            choice.piece = Piece::select(impulse.abs().above(zero), holding, choice.piece);
            choice.impulse += impulse;
            axis.impulses[part as usize] = impulse.store();
        }
    }
    choice
}

/// All but the limits. A lane that lacks a part gets the very numbers that it would if no lane had that part.
#[inline(always)]
fn with_spring_and_friction<S: Simd>(s: S, axis: &mut AxisBatch, free_rate: Wide<S>, k: Wide<S>) -> Choice<Wide<S>> {
    let zero = k.zero();
    let absent = DriveRow { target: zero, compliance: zero, low: zero, high: zero, speed_cap: zero };
    let mut rows = [absent; 3];
    for part in [DrivePart::Spring, DrivePart::Friction, DrivePart::Motor] {
        if axis.has(part) {
            rows[part as usize] = axis.rows[part as usize].load(s);
        }
    }
    let [spring, friction, motor_row] = rows;
    // The spring is linear, so the others can see it as part of the body.
    let damping = spring.compliance.reciprocal_or_zero();
    let share = k.constant(1.0) / (k.constant(1.0) + k * damping);
    let free_rate = (free_rate + k * damping * spring.target) * share;
    let k = k * share;
    // Friction sticks unless the axis would move either way in spite of it.
    let forward = motor(motor_row, free_rate + k * friction.low, k);
    let backward = motor(motor_row, free_rate + k * friction.high, k);
    let slips_forward = (free_rate + k * (friction.low + forward.impulse)).above(zero);
    let slips_backward = (free_rate + k * (friction.high + backward.impulse)).below(zero);
    let sticks = friction.high.above(zero) & !(slips_forward | slips_backward);
    let motor_impulse = Wide::select(slips_forward, forward.impulse, backward.impulse);
    let slipping = Wide::select(slips_forward, friction.low, friction.high);
    let sticking = (-(free_rate * k.reciprocal_or_zero()) - motor_impulse).within(friction.high);
    let friction_impulse = Wide::select(sticks, sticking, slipping);
    let spring_impulse = damping * (spring.target - (free_rate + k * (friction_impulse + motor_impulse)));
    axis.impulses[DrivePart::Spring as usize] = spring_impulse.store();
    axis.impulses[DrivePart::Friction as usize] = friction_impulse.store();
    axis.impulses[DrivePart::Motor as usize] = motor_impulse.store();
    let moving = Piece::select(slips_forward, forward.piece, backward.piece);
    Choice {
        impulse: spring_impulse + friction_impulse + motor_impulse,
        piece: Piece::select(
            sticks,
            Piece::holding(zero, zero),
            moving.beside(slipping + damping * spring.target, damping),
        ),
    }
}

#[inline(always)]
fn motor<T: Num>(row: DriveRow<T>, free_rate: T, k: T) -> Choice<T> {
    let uncapped = (row.target - free_rate) * (k + row.compliance).reciprocal_or_zero();
    let at_cap = (row.speed_cap - free_rate) * k.reciprocal_or_zero();
    let capped = is_capped(row, uncapped, at_cap);
    let wanted = T::select(capped, at_cap, uncapped);
    let impulse = wanted.at_least(row.low).at_most(row.high);
    let holding =
        Piece::holding(T::select(capped, row.speed_cap, row.target), T::select(capped, k.zero(), row.compliance));
    let holds = wanted.above(row.low) & wanted.below(row.high);
    Choice { impulse, piece: Piece::select(holds, holding, Piece::pushing(impulse)) }
}
