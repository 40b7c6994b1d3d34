//! One body of eight trees.

use super::super::bodies::Displacement;
use super::super::view::BatchView;
use super::inertia::Articulated;
use super::tension::{Levers, Tension};
use crate::dynamics::{InverseMass, Twist};
use crate::lanes::{Lanes, Mask, Simd, Wide};
use crate::math::{Mat3, Num};
use crate::{Real, Vec3};

/// The rounding in a pivot, as a share of the terms that it was summed from.
const ROUNDING: Real = 4.0 * Real::EPSILON;

#[derive(Clone, Default)]
pub(in super::super) struct Node {
    pub(super) inverse_mass: Lanes,
    /// The inverse principal moments.
    inverse_inertia: Vec3<Lanes>,
    /// (Iy − Iz) / Ix and so on.
    euler_factors: Vec3<Lanes>,
    pub(super) displacement: Displacement<Lanes>,
    /// Its velocity after the last solve. During the first sweep, its velocity while the joints eliminated so far hold.
    pub(super) velocity: Twist<Lanes>,
    /// Its spin as the substep starts.
    spin: Vec3<Lanes>,
    /// What that would become with no constraints, as of the last solve.
    free_spin: Vec3<Lanes>,
    /// What the constraints' impulses will add to the gyroscopic change in spin.
    precession: Vec3<Lanes>,
    /// What forces and the other constraints alone would make it.
    unjointed: Twist<Lanes>,
    /// That velocity and the body's own M⁻¹, once tension has added to its inertia.
    start: Twist<Lanes>,
    own: InverseMass<Lanes>,
    pub(super) articulated: Articulated<Lanes>,
    /// The sum of the joints' impulses, linear and about the centre of mass.
    pub(super) impulse: Twist<Lanes>,
    /// What the solve assumes, and what its impulses come to.
    assumed_tension: Tension<Lanes>,
    pub(super) tension: Tension<Lanes>,
    /// 1 / (1 + θ² / 6) for a turn of θ in the substep. It keeps the series for an arc bounded.
    pub(super) fade: Lanes,
    /// Of the joint to its parent.
    pub(super) levers: Levers,
    /// The least pivots of that joint's slides and of its turns.
    pub(super) least_pivots: [Lanes; 2],
}

impl Node {
    /// Takes in the bodies on one side of a batch of joints.
    pub(super) fn load(&mut self, view: &BatchView, side: usize) {
        self.inverse_mass = Lanes::ZERO;
        self.inverse_inertia = Vec3::default();
        self.euler_factors = Vec3::default();
        self.velocity = Twist::default();
        for lane in view.lanes().filter(|&lane| !view.is_fixed(side, lane)) {
            let body = view.problem().context.bodies.get(view.joint(lane).bodies[side]);
            self.inverse_mass.0[lane] = body.model.inverse_mass;
            self.inverse_inertia.set_lane(lane, body.model.inverse_inertia);
            self.velocity.linear.set_lane(lane, body.state.linear);
            self.velocity.angular.set_lane(lane, body.state.angular);
            if body.model.tumbles() {
                let inverse = body.model.inverse_inertia;
                let Vec3 { x, y, z } = Vec3::new(1.0 / inverse.x, 1.0 / inverse.y, 1.0 / inverse.z);
                self.euler_factors.set_lane(lane, Vec3::new(y - z, z - x, x - y).scaled(inverse));
            }
        }
        self.unjointed = self.velocity;
        self.free_spin = self.velocity.angular;
        self.tension = Tension::default();
    }

    /// Follows the body to where a substep starts.
    #[inline(always)]
    pub(super) fn open<S: Simd>(&mut self, s: S, displacement: Displacement<Wide<S>>, h: Real) {
        let one = Wide::splat(s, 1.0);
        self.displacement = displacement.store();
        self.spin = self.velocity.angular;
        self.fade = (one / (one + self.velocity.angular.load(s).length_squared() * (h * h / 6.0))).store();
    }

    /// How much the mean velocity of the point at `arm` over the substep will differ from ω × arm, if the body keeps its spin:
    /// (1 − cos θ) / θ² h ω × (ω × arm) − (1 − sin θ / θ) ω × arm.
    #[inline(always)]
    pub(super) fn arc<S: Simd>(&self, s: S, arm: Vec3<Wide<S>>, h: Real) -> Vec3<Wide<S>> {
        let spin = self.velocity.angular.load(s);
        let fade = self.fade.load(s);
        let tangent = spin.cross(arm);
        spin.cross(tangent) * (fade * (0.5 * h)) - tangent * (fade.constant(1.0) - fade)
    }

    /// Its share of the rounding in the pivots of a slide at `arm`, and of a turn.
    #[inline(always)]
    pub(super) fn rounding<S: Simd>(&self, s: S, arm: Vec3<Wide<S>>) -> [Wide<S>; 2] {
        let turning = self.inverse_inertia.load(s).max_part() * ROUNDING;
        [self.inverse_mass.load(s) * ROUNDING + turning * arm.length_squared(), turning]
    }

    /// Begins a solve. `velocity` has the last solve's impulses in it, which this one replaces.
    #[inline(always)]
    pub(super) fn begin<S: Simd>(&mut self, s: S, velocity: Twist<Wide<S>>, free_spin: Vec3<Lanes>, h: Real) {
        let change = self.velocity.load(s).minus(self.unjointed.load(s));
        self.unjointed = velocity.minus(change).store();
        self.precession = self.precession(s, self.velocity.angular.load(s) - self.free_spin.load(s), h).store();
        self.free_spin = free_spin;
        self.assumed_tension = self.tension;
    }

    /// The bodies take their gyroscopic step before constraints act, which would drain a top or a whirling rod of its energy.
    /// This is what that step gains by taking half of their change in spin k first: h I⁻¹ (I k × ω + I ω × k) / 2.
    #[inline(always)]
    fn precession<S: Simd>(&self, s: S, change: Vec3<Wide<S>>, h: Real) -> Vec3<Wide<S>> {
        let axes = Mat3::from_rotation(self.displacement.rotation.load(s));
        let w = axes.transposed_times(self.spin.load(s));
        let k = axes.transposed_times(change);
        // k is the last substep's. One beyond any gyroscopic change, h ω², is an impact and will not come again.
        let k = k * (w.length_squared() * h * k.length().reciprocal_or_zero()).at_most(w.x.constant(1.0));
        let products = Vec3::new(w.y * k.z + w.z * k.y, w.z * k.x + w.x * k.z, w.x * k.y + w.y * k.x);
        axes * products.scaled(self.euler_factors.load(s)) * (self.fade.load(s) * (0.5 * h))
    }

    /// Makes it a free body again, with the inertia of its present attitude.
    #[inline(always)]
    pub(super) fn reset<S: Simd>(&mut self, s: S) {
        let axes = Mat3::from_rotation(self.displacement.rotation.load(s));
        let mut inverse_mass = self.inverse_mass.load(s);
        let mut inverse_inertia = self.inverse_inertia.load(s);
        let mut start = self.unjointed.load(s);
        start.angular += self.precession.load(s);
        let gain = self.assumed_tension.load(s).inertia_gain(inverse_mass, inverse_inertia);
        let one = Wide::splat(s, 1.0);
        let is_tense = gain.greatest().above(one);
        if is_tense.any() {
            let kept = Vec3::new(one / gain.angular.x, one / gain.angular.y, one / gain.angular.z);
            inverse_mass = inverse_mass / gain.linear;
            inverse_inertia = inverse_inertia.scaled(kept);
            start.linear = start.linear / gain.linear;
            start.angular =
                Vec3::select(is_tense, axes * axes.transposed_times(start.angular).scaled(kept), start.angular);
        }
        let own = InverseMass { mass: inverse_mass, inertia: axes.spread(inverse_inertia) };
        self.own = own.store();
        self.articulated = Articulated::new(own).store();
        self.start = start.store();
        self.velocity = start.store();
        self.impulse = Twist::default();
        self.tension = Tension::default();
    }

    /// Takes up the tension that the solve found, in the lanes where it was far above what was assumed, and returns those.
    #[inline(always)]
    pub(super) fn absorb_shock<S: Simd>(&mut self, s: S) -> Mask<S> {
        let assumed = self.assumed_tension.load(s);
        let found = self.tension.load(s);
        let is_shock = found.is_shock(assumed, self.inverse_mass.load(s), self.inverse_inertia.load(s));
        if is_shock.any() {
            self.assumed_tension = assumed.raised(is_shock, found).store();
        }
        is_shock
    }

    /// Ends a solve, and returns the body's velocity.
    #[inline(always)]
    pub(super) fn end<S: Simd>(&mut self, s: S) -> Twist<Wide<S>> {
        let impulse = self.impulse.load(s);
        let velocity = self.start.load(s).plus(self.own.load(s).response(impulse.linear, impulse.angular));
        self.velocity = velocity.store();
        velocity
    }
}
