//! Takes the first-order error out of a slide or a roll.
//!
//! A substep moves a body by h times its new velocity, so a step overshoots the trapezium rule by h Δv / 2. Where the
//! acceleration was steady through the step, that is the whole error, and taking it off leaves the exact parabola. It also
//! runs along the contacts, since bodies that stay in touch gain no speed across them. Neither holds for an impact, a
//! joint or a soft surface, so those keep the plain rule, which damps.

use crate::cache::{Class, Constraint};
use crate::dynamics::{BodyStep, Twist};
use crate::math::Num;
use crate::solve::Problem;
use crate::{Quat, Real};

/// A larger island is hardly ever steady, and is not looked at.
const MOST_BODIES: usize = 16;
/// The last substep's acceleration may differ from the step's mean by this share.
const UNSTEADINESS: Real = 0.1;

/// x −= h Δv / 2, and the same for the turn, if the island was steady. `steps` are its bodies', and `last_gain(row)` is the
/// velocity that the last substep added.
pub(super) fn remove_overshoot(
    problem: &Problem,
    island: usize,
    steps: &mut [Option<BodyStep>],
    last_gain: impl Fn(usize) -> Twist<Real>,
) {
    if steps.len() > MOST_BODIES || !is_steady(problem, island, steps, last_gain) {
        return;
    }
    let h = problem.timing.h;
    for (&slot, step) in problem.slots[problem.rows_in(island..island + 1)].iter().zip(steps.iter_mut().flatten()) {
        let start = problem.context.bodies.get(slot).state;
        let turn = Quat::from_parts(1.0, (start.angular - step.angular) * (0.25 * h));
        step.shift += ((start.linear - step.linear) * (0.5 * h)).to_f64();
        step.rotation = (turn * step.rotation).normalized();
    }
}

fn is_steady(
    problem: &Problem,
    island: usize,
    steps: &[Option<BodyStep>],
    last_gain: impl Fn(usize) -> Twist<Real>,
) -> bool {
    let Problem { context, timing, .. } = problem;
    let is_rigid_contact = |constraint: &Constraint| match constraint.class {
        Class::RichContact => context.extras[constraint.slot as usize].softness.is_none(),
        class => class.is_contact(),
    };
    if timing.substeps < 2
        || context.settings.contact_softness.is_some()
        || !problem.constraints[problem.constraints_in(island..island + 1)].iter().all(is_rigid_contact)
    {
        return false;
    }
    let mut greatest_gain = 0.0;
    let mut greatest_lapse = 0.0;
    for (row, step) in problem.rows_in(island..island + 1).zip(steps.iter().flatten()) {
        let body = context.bodies.get(problem.slots[row]);
        let square = |twist: Twist<Real>| {
            twist.linear.length_squared() + twist.angular.length_squared() * (body.model.reach * body.model.reach)
        };
        let gain = Twist { linear: step.linear - body.state.linear, angular: step.angular - body.state.angular };
        let lapse = gain.minus(last_gain(row).times(timing.substeps as Real));
        greatest_gain = square(gain).at_least(greatest_gain);
        greatest_lapse = square(lapse).at_least(greatest_lapse);
    }
    greatest_lapse < UNSTEADINESS * UNSTEADINESS * greatest_gain
}
