//! Newton's method on Coulomb's law, for up to three coordinates at once: `impulse = project(last − slip / compliance)`.

use super::newton::Tolerance;
use crate::constraint::friction;
use crate::math::{Num, Sym3, Vec3};

type V = Vec3<f64>;

/// An impulse within this share of its limit was sliding.
pub(super) const AT_LIMIT: f64 = 0.99;
/// A slip that would take this many times the limit to stop is a new blow, and is taken to slide.
const BLOW: f64 = 10.0;

/// One friction law during a substep. It starts from its last impulse, so what sticks does not creep.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Friction {
    /// With `slip`, the latest point that obeys the law. Each iteration is linear about it.
    pub impulse: V,
    slip: V,
    /// How the impulse falls as the slip rises, in this iteration.
    pub weights: Sym3<f64>,
    /// The weight with which it would stick, in this iteration.
    stiffness: f64,
    last: V,
    compliance: f64,
    limit: f64,
    sliding: bool,
}

impl Friction {
    /// Starts a substep from the last one's impulse and limit.
    #[inline(always)]
    pub fn start(last: V, weight: f64, limit: f64, slip: V) -> Self {
        let size = last.length();
        let last = V::from(friction::project(last.to_array(), limit));
        let stuck = Self { impulse: last, last, compliance: 1.0 / weight, limit, ..Self::default() };
        let was_sliding = size > AT_LIMIT * limit && slip.dot(last) <= 0.0;
        if was_sliding || slip.length_squared() * (weight * weight) > (BLOW * limit) * (BLOW * limit) {
            Self { sliding: true, slip, impulse: (last - slip * weight).normalized() * limit, ..stuck }
        } else {
            stuck
        }
    }

    /// Chooses the slopes for an iteration. `give` is its extra compliance, `guess` the limit to assume while there is
    /// none yet, and `mass` the least that the slip could move.
    ///
    /// Sliding is a damper where the exact slope is zero: a heavy load's full friction, applied blindly, would fling a
    /// light body away. The fixed point is the same.
    #[inline(always)]
    pub fn linearise(&mut self, give: f64, guess: f64, mass: f64) {
        self.stiffness = 1.0 / (self.compliance + give);
        let limit = if self.limit > 0.0 { self.limit } else { guess };
        if !self.sliding {
            self.weights = Sym3::from_diagonal(V::splat(self.stiffness));
            return;
        }
        let across = limit * self.stiffness * (self.slip.length() * self.stiffness + limit).reciprocal_or_zero();
        let d = self.impulse.normalized();
        let along = Sym3 { diagonal: d.scaled(d), xy: d.x * d.y, xz: d.x * d.z, yz: d.y * d.z };
        self.weights = Sym3::from_diagonal(V::splat(across)) + along.scaled(-mass.at_most(across));
        if self.limit == 0.0 {
            self.slip = V::default();
        }
    }

    /// Whether it slides, or nothing while it has no limit.
    #[inline(always)]
    pub fn piece(&self) -> Option<bool> {
        (self.limit > 0.0).then_some(self.sliding)
    }

    /// The impulse at this slip, in this iteration.
    #[inline(always)]
    pub fn impulse_at(&self, slip: V) -> V {
        self.impulse - self.weights * (slip - self.slip)
    }

    /// Moves to the point of the law that is nearest to what was applied, under a new limit. Returns the error as a
    /// speed, allowing an impulse of `slack` beside the relative tolerance.
    #[inline(always)]
    pub fn review(&mut self, slip: V, limit: f64, slack: f64, tolerance: &Tolerance) -> f64 {
        let applied = self.impulse_at(slip);
        let creep = slip - (self.last - applied) * self.compliance;
        let pull = if self.sliding { limit * self.slip.length().reciprocal_or_zero() } else { 0.0 };
        let trial = applied - creep * pull.at_most(self.stiffness);
        self.limit = limit;
        self.sliding = friction::slides(trial.to_array(), limit);
        let against = if self.sliding { trial.normalized() } else { V::default() };
        self.impulse = if self.sliding { against * limit } else { trial };
        self.slip = (self.last - self.impulse) * self.compliance + against * creep.dot(against).at_most(0.0);
        let off = (slip - self.slip).length();
        let allowed = slack + tolerance.share * limit;
        if (applied - self.impulse).length_squared() > allowed * allowed {
            off.at_least(tolerance.speed)
        } else if self.sliding || limit <= slack {
            0.0
        } else {
            off
        }
    }
}
