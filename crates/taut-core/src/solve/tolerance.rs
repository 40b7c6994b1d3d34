//! How much of each kind of error an island's one tolerance allows.

use super::Problem;
use crate::Real;
use crate::contact::USUAL_STEP;
use crate::math::Num;

/// An overlap may be this many tolerances of a body's width, and an impact's loss as far off. Neither adds up over time.
const PASSING: Real = 10.0;
/// More bodies than this excuse no deeper overlap. It is then three times a lone body's.
const CROWD: usize = 81;
/// A contact that bears a load may turn by this many tolerances, in rad, before it is found again.
const CONTACT_TURN: Real = 4.0;
/// No error can be held below this many roundings.
pub const ROUNDINGS: Real = 100.0;

#[derive(Clone, Copy, Debug)]
pub struct Tolerances {
    /// The island's tolerance. It shrinks with a step under the usual one, so that a shorter step is never less exact.
    pub share: Real,
    /// The worst of a heap's many overlaps may be deeper than a lone body's, by the fourth root of its bodies.
    pub crowding: Real,
    tolerance: Real,
    dt: Real,
}

impl Tolerances {
    #[inline]
    pub fn new(problem: &Problem, island: usize) -> Self {
        let dt = problem.timing.dt;
        let share = problem.islands[island].tolerance * (dt / USUAL_STEP).at_most(1.0);
        let crowding = (problem.islands[island].bodies.len().min(CROWD) as Real).sqrt().sqrt();
        Self {
            share: share.at_least(ROUNDINGS * Real::EPSILON),
            crowding,
            tolerance: problem.islands[island].tolerance,
            dt,
        }
    }

    /// Of a joint whose thinner body has this half width, in m.
    #[inline]
    pub fn gap(&self, thickness: Real) -> Real {
        self.share * 2.0 * thickness
    }

    /// Likewise, of a contact.
    #[inline]
    pub fn overlap(&self, thickness: Real) -> Real {
        PASSING * self.crowding * self.gap(thickness)
    }

    /// Likewise, of one that stays.
    #[inline]
    pub fn lasting_overlap(&self, thickness: Real) -> Real {
        self.crowding * self.crowding * self.gap(thickness)
    }

    /// About a locked axis or past a limit, in rad: what moves the end of a limb four times as long as it is wide by a gap.
    #[inline]
    pub fn angle(&self) -> Real {
        0.25 * self.share
    }

    /// The error of first order that one drift of the direct solver may make up for.
    pub fn drift_energy(&self, in_play: f64, dissipated: f64) -> f64 {
        self.share as f64 * (in_play + PASSING as f64 * dissipated.at_least(0.0))
    }

    /// What is left of that after a step. It is of second order, and comes and goes with the motion.
    pub fn step_energy(&self, in_play: f64, dissipated: f64) -> f64 {
        self.share as f64 * (in_play / PASSING as f64 + PASSING as f64 * dissipated.at_least(0.0))
    }

    /// What all steps together may gain.
    pub fn lasting_energy(&self, in_play: f64) -> f64 {
        self.tolerance as f64 * in_play
    }

    /// The work that contacts may do by error between two collisions. For a turn θ that is about θ² of the energy in play.
    /// They took `dissipated` in this step, and `lost` lately.
    pub fn contact_work(&self, in_play: f64, dissipated: f64, lost: f64) -> f64 {
        let turning = (CONTACT_TURN * CONTACT_TURN * self.tolerance) as f64 * in_play;
        self.share as f64 * (turning + PASSING as f64 * dissipated.at_least(0.0) + lost)
    }

    /// The energy of a blow that may be passed on out of order.
    pub fn blow(&self, kinetic: f64, lost: f64) -> f64 {
        self.tolerance as f64 * (PASSING as f64 * kinetic + lost)
    }

    /// The share of an island's angular momentum that may pass to and from extra inertia in each second. Most of it comes back.
    pub fn momentum_rate(&self) -> f64 {
        3.0 * self.share as f64
    }

    /// The speed at which a body with this half width may creep over what carries it, in m/s.
    pub fn creep(&self, thickness: Real) -> Real {
        self.gap(thickness) / PASSING
    }

    /// In one step of the iterative solver, of an island with this energy in play: the tolerance in each ten seconds.
    /// Contacts and limits took `dissipated`.
    pub fn energy(&self, in_play: f64, dissipated: f64) -> f64 {
        let share = self.share as f64;
        (share * (self.dt / PASSING) as f64 + Real::EPSILON as f64) * in_play
            + PASSING as f64 * share * dissipated.at_least(0.0)
    }
}
