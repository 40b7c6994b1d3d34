//! Coulomb's law for up to three coordinates at once: `impulse = project(centre − weight · slip)`, within a limit.
//!
//! The centre is the last impulse, so what sticks does not creep. The limit follows the load from one solution to the next.

use super::newton::Tolerance;
use crate::constraint::friction;
use crate::math::{Num, Sym3, Vec3};

type V = Vec3<f64>;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Friction {
    pub centre: V,
    pub limit: f64,
    /// The impulses of the latest iteration and of the one before.
    pub applied: V,
    previous: V,
    /// The linear model: `impulse − weights · (the slip − slip)`.
    impulse: V,
    slip: V,
    pub weights: Sym3<f64>,
    sliding: bool,
}

impl Friction {
    /// Starts from an impulse.
    #[inline(always)]
    pub fn new(last: V, limit: f64) -> Self {
        let centre = V::from(friction::project(last.to_array(), limit));
        Self { centre, limit, applied: centre, previous: centre, ..Self::default() }
    }

    #[inline(always)]
    fn law(&self, slip: V, weight: f64) -> V {
        friction::project((self.centre - slip * weight).to_array(), self.limit).into()
    }

    /// Whether it would slide, or nothing while it has no limit.
    #[inline(always)]
    fn piece(&self, slip: V, weight: f64) -> Option<bool> {
        (self.limit > 0.0).then(|| friction::slides((self.centre - slip * weight).to_array(), self.limit))
    }

    #[inline(always)]
    pub fn keeps_its_piece(&self, slip: V, weight: f64) -> bool {
        self.piece(slip, weight) == (self.weights.trace() > 0.0).then_some(self.sliding)
    }

    /// Chooses the model for a new factor. As a `guess`, what gripped is taken to go on gripping.
    ///
    /// The exact slope along a slide is zero, which would overshoot where the slide is about to stop. So it is a damper's, less
    /// the share of the limit that the last impulse already had in that direction (Chan, Golub and Mulet, 1999). It falls
    /// by at most the lighter body's `mass`, or a heavy load's whole friction would fling that body away.
    #[inline(always)]
    pub fn linearise(&mut self, slip: V, weight: f64, mass: f64, guess: bool) {
        let trial = self.centre - slip * weight;
        let gripped = guess && self.centre.length() < Tolerance::AT_LIMIT * self.limit;
        self.sliding = !gripped && self.piece(slip, weight) != Some(false);
        self.weights = Sym3::from_diagonal(V::splat(weight));
        if self.sliding {
            let d = trial.normalized();
            let across = weight * self.limit * trial.length().reciprocal_or_zero();
            let agreement = (self.applied.dot(d) * self.limit.reciprocal_or_zero()).at_least(0.0).at_most(1.0);
            let along = Sym3 { diagonal: d.scaled(d), xy: d.x * d.y, xz: d.x * d.z, yz: d.y * d.z };
            self.weights = Sym3::from_diagonal(V::splat(across)) + along.scaled(-(across * agreement).at_most(mass));
        }
        self.recentre(slip, weight);
    }

    /// Moves the model to this slip, and keeps its slopes.
    #[inline(always)]
    pub fn recentre(&mut self, slip: V, weight: f64) {
        self.slip = slip;
        self.impulse = if self.sliding { self.law(slip, weight) } else { self.centre - slip * weight };
    }

    #[inline(always)]
    pub fn modelled(&self, slip: V) -> V {
        self.impulse - self.weights * (slip - self.slip)
    }

    /// Notes an iteration's impulse.
    #[inline(always)]
    pub fn apply(&mut self, impulse: V) {
        self.previous = std::mem::replace(&mut self.applied, impulse);
    }

    /// How far that is from obeying the law under `limit`, in m/s, when an impulse of `slack` is negligible.
    #[inline(always)]
    pub fn error(&self, slip: V, limit: f64, slack: f64, tolerance: &Tolerance) -> f64 {
        let per_impulse = tolerance.speed / (slack + tolerance.load_share * limit);
        let from_sliding = (self.applied + slip.normalized() * limit).length() * per_impulse;
        let from_sticking = slip.length().at_least((self.applied.length() - limit) * per_impulse);
        from_sliding.at_most(from_sticking)
    }

    /// Its part of the merit's slope, a `share` of the way from the slip before the iteration to that after.
    #[inline(always)]
    pub fn slope(&self, [before, after]: [V; 2], weight: f64, share: f64) -> f64 {
        let slip = before + (after - before) * share;
        (self.modelled(slip) - self.law(slip, weight)).dot(after - before)
    }

    #[inline(always)]
    pub fn shorten(&mut self, share: f64) {
        self.applied = self.previous + (self.applied - self.previous) * share;
    }

    pub fn scale(&mut self, share: f64) {
        self.applied = self.applied * share;
    }

    /// Makes the latest impulse the centre, under a new limit.
    #[inline(always)]
    pub fn update(&mut self, limit: f64) {
        if self.sliding && self.limit > 0.0 {
            self.centre = self.applied * (limit / self.limit);
        } else {
            self.centre = self.applied;
        }
        self.centre = friction::project(self.centre.to_array(), limit).into();
        self.limit = limit;
    }
}
