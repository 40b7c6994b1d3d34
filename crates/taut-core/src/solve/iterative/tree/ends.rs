//! The two bodies of one link.

use super::super::forest::Link;
use super::super::joints::Wrench;
use super::node::Node;
use super::tension::Levers;
use crate::dynamics::Twist;
use crate::lanes::{Simd, Wide};
use crate::{Real, Vec3};

pub(super) struct Ends<'a> {
    pub parent: &'a mut Node,
    pub child: &'a mut Node,
    /// 0 if the child is the joint's body A, and 1 if it is B.
    pub child_side: usize,
}

impl<'a> Ends<'a> {
    #[inline(always)]
    pub fn new(nodes: &'a mut [Node], index: usize, link: &Link) -> Self {
        let (earlier, later) = nodes.split_at_mut(index + 1);
        Self { parent: &mut earlier[link.parent as usize], child: &mut later[0], child_side: link.child_side() }
    }

    /// A and B.
    #[inline(always)]
    pub fn bodies(&self) -> [&Node; 2] {
        if self.child_side == 1 { [self.parent, self.child] } else { [self.child, self.parent] }
    }

    /// The sign of the parent's velocity in the joint's rates.
    #[inline(always)]
    pub fn parent_sign<S: Simd>(&self, s: S) -> Wide<S> {
        Wide::splat(s, if self.child_side == 1 { -1.0 } else { 1.0 })
    }

    /// Finds what is taken to stay the same through a step, given the arms of the joint's force.
    #[inline(always)]
    pub fn prepare<S: Simd>(&mut self, s: S, arms: [Vec3<Wide<S>>; 2]) {
        let [a, b] = self.bodies();
        let levers = Levers::new(s, [a, b], arms);
        let of_a = a.rounding(s, arms[0]);
        let of_b = b.rounding(s, arms[1]);
        self.child.levers = levers;
        self.child.least_pivots = [(of_a[0] + of_b[0]).store(), (of_a[1] + of_b[1]).store()];
    }

    /// Adds h² τ to both bodies' tensions, for a torque τ whose axis turns with them.
    #[inline(always)]
    pub fn add_turning_torque<S: Simd>(&mut self, s: S, impulse: Wide<S>, h: Real) {
        let tension = Vec3::splat(impulse * h);
        self.parent.tension.angular = (self.parent.tension.angular.load(s) + tension).store();
        self.child.tension.angular = (self.child.tension.angular.load(s) + tension).store();
    }

    /// Adds the joint's impulse to its bodies' sums, and to their tensions.
    #[inline(always)]
    pub fn push<S: Simd>(&mut self, s: S, [linear, on_a, on_b]: Wrench<S>, h: Real) {
        let pull = linear.length() * h;
        let tension_a = self.child.levers.tension(s, 0, pull);
        let tension_b = self.child.levers.tension(s, 1, pull);
        let [a, b] = if self.child_side == 1 {
            [&mut *self.parent, &mut *self.child]
        } else {
            [&mut *self.child, &mut *self.parent]
        };
        a.impulse = a.impulse.load(s).minus(Twist { linear, angular: on_a }).store();
        b.impulse = b.impulse.load(s).plus(Twist { linear, angular: on_b }).store();
        a.tension = a.tension.load(s).plus(tension_a).store();
        b.tension = b.tension.load(s).plus(tension_b).store();
    }
}
