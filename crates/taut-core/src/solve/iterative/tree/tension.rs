//! [Inertia from tension](crate::constraint::tension) in a tree. A link's inertia is raised to G = h² T l and its momentum kept,
//! which only ever takes energy away.

use super::node::Node;
use crate::constraint::tension::{GREATEST_TURN, SHOCK};
use crate::lanes::{Lanes, Simd, Wide, load_and_store};
use crate::math::Num;
use crate::{Real, Vec3};

/// (h ω)² for the fastest whirl that is left alone. The force that merely swings a joint's own two bodies round makes nothing
/// wobble, however small they are for their arms.
const FREE_WHIRL: Real = (GREATEST_TURN * GREATEST_TURN) as Real;

/// G, for the body's mass and about its principal axes.
#[derive(Clone, Copy, Default)]
pub(super) struct Tension<T> {
    pub linear: T,
    pub angular: Vec3<T>,
}

load_and_store!(Tension: linear, angular);

impl<T: Num> Tension<T> {
    /// max(1, G / I).
    #[inline(always)]
    pub fn inertia_gain(self, inverse_mass: T, inverse_inertia: Vec3<T>) -> Self {
        let one = inverse_mass.constant(1.0);
        Self {
            linear: (self.linear * inverse_mass).at_least(one),
            angular: self.angular.scaled(inverse_inertia).max(Vec3::splat(one)),
        }
    }

    #[inline(always)]
    pub fn plus(self, other: Self) -> Self {
        Self { linear: self.linear + other.linear, angular: self.angular + other.angular }
    }

    #[inline(always)]
    pub fn greatest(self) -> T {
        self.angular.max_part().at_least(self.linear)
    }

    /// Where this is far more than the inertia for the `assumed` tension can follow.
    #[inline(always)]
    pub fn is_shock(self, assumed: Self, inverse_mass: T, inverse_inertia: Vec3<T>) -> T::Mask {
        let gain = assumed.inertia_gain(inverse_mass, inverse_inertia);
        let shock = inverse_mass.constant(SHOCK);
        let excess = Self {
            linear: self.linear * inverse_mass - gain.linear * shock,
            angular: self.angular.scaled(inverse_inertia) - gain.angular * shock,
        };
        excess.greatest().above(shock.zero())
    }

    #[inline(always)]
    pub fn raised(self, lanes: T::Mask, to: Self) -> Self {
        Self {
            linear: T::select(lanes, self.linear.at_least(to.linear), self.linear),
            angular: Vec3::select(lanes, self.angular.max(to.angular), self.angular),
        }
    }
}

/// How a joint's force adds to the tension of its bodies A and B.
#[derive(Clone, Copy, Default)]
pub(super) struct Levers {
    /// From each principal axis to the joint.
    distances: [Vec3<Lanes>; 2],
    /// The h² T that is left alone.
    allowances: [Lanes; 2],
    /// 2 / length for a distance joint, across which its bodies sway. Else zero.
    pub sway: Lanes,
}

impl Levers {
    #[inline(always)]
    pub fn new<S: Simd>(s: S, bodies: [&Node; 2], arms: [Vec3<Wide<S>>; 2]) -> Self {
        let mass = (bodies[0].inverse_mass.load(s) + bodies[1].inverse_mass.load(s)).reciprocal_or_zero();
        let mut levers = Self::default();
        for side in 0..2 {
            let arm = bodies[side].displacement.rotation.load(s).unrotate(arms[side]);
            let Vec3 { x, y, z } = arm.scaled(arm);
            levers.distances[side] = Vec3::new((y + z).sqrt(), (x + z).sqrt(), (x + y).sqrt()).store();
            levers.allowances[side] = (mass * arm.length() * FREE_WHIRL).store();
        }
        levers
    }

    /// What h² T adds on one side.
    #[inline(always)]
    pub fn tension<S: Simd>(&self, s: S, side: usize, pull: Wide<S>) -> Tension<Wide<S>> {
        let excess = (pull - self.allowances[side].load(s)).at_least(pull.zero());
        Tension { linear: pull * self.sway.load(s), angular: self.distances[side].load(s) * excess }
    }
}
