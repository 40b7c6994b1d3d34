//! Takes the first-order error out of a slide or a roll.
//!
//! A substep moves a body by h times its new velocity, so a step overshoots the trapezium rule by h Δv / 2. Where the
//! acceleration was steady through the step, that is the whole error, and taking it off leaves the exact parabola. It also
//! runs along the contacts, since bodies that stay in touch gain no speed across them. Neither holds for an impact, a
//! joint or a soft surface, so those keep the plain rule, which damps.

use super::rows::Twist;
use super::{Landing, Step};
use crate::body::Body;
use crate::graph::Class;
use crate::island::Island;
use crate::math::Num;
use crate::{Quat, Real};

/// A larger island is hardly ever steady, and is not looked at.
const MOST_BODIES: usize = 16;
/// The last substep's acceleration may differ from the step's mean by this share.
const UNSTEADINESS: Real = 0.1;

impl Step<'_> {
    /// `motion(seat)` gives a body's final velocity, and how much of it the last substep added.
    pub(super) fn is_steady(&self, island: &Island, motion: impl Fn(usize) -> [Twist<Real>; 2]) -> bool {
        if island.bodies.len() > MOST_BODIES || self.timing.substeps < 2 || self.settings.contact_softness.is_some() {
            return false;
        }
        let is_firm = |class: Class, item: u32| match class {
            Class::RichContact => self.extras[item as usize].softness.is_none(),
            _ => class.is_contact(),
        };
        if !self.plan.links[island.links.clone()].iter().all(|link| is_firm(link.class, link.item)) {
            return false;
        }
        let (mut greatest_gain, mut greatest_lapse, substeps) = (0.0, 0.0, self.timing.substeps as Real);
        for seat in island.bodies.clone() {
            let (body, [velocity, last]) = (self.bodies.read(self.plan.bodies[seat] as usize), motion(seat));
            let square = |twist: Twist<Real>| {
                twist.linear.length_squared() + twist.angular.length_squared() * (body.reach * body.reach)
            };
            let gain = velocity.minus(Twist { linear: body.linear, angular: body.angular });
            let lapse = gain.minus(Twist { linear: last.linear * substeps, angular: last.angular * substeps });
            (greatest_gain, greatest_lapse) =
                (square(gain).at_least(greatest_gain), square(lapse).at_least(greatest_lapse));
        }
        greatest_lapse < UNSTEADINESS * UNSTEADINESS * greatest_gain
    }
}

impl Landing {
    /// x −= h Δv / 2, and the same for the turn. `body` is still as the step found it.
    pub(super) fn without_overshoot(self, body: &Body, h: Real) -> Self {
        let turn = Quat::from_parts(1.0, (body.angular - self.angular) * (0.25 * h));
        let shift = self.shift + ((body.linear - self.linear) * (0.5 * h)).to_f64();
        Self { shift, rotation: (turn * self.rotation).normalized(), ..self }
    }
}
