//! One try at an island's step: the time and the work that it has left, and the errors that it has met.

use super::tuning::Kick;
use crate::cache::ErrorEstimate;
use crate::math::Num;
use crate::solve::collisions::{Findings, Moment};
use crate::solve::tolerance::Tolerances;

/// No drift is cut shorter than this share of the longest, to end at a blow or a meeting. A blow is struck early instead.
pub(super) const SHORTEST_CUT: f64 = 1.0 / 16.0;

pub(super) struct Attempt {
    pub tolerances: Tolerances,
    /// The longest substep, in s.
    pub longest: f64,
    /// The share of the tolerance that one drift may use.
    pub strictness: f64,
    /// The work that it may bring the step's up to.
    pub budget: u64,
    pub starting_work: u64,
    /// What a kick is taken to cost until one has been solved.
    pub first_kick: u64,
    /// The kicks that it has solved, the drifts that it has taken, and the time that those leave.
    pub kicks: u32,
    /// The joints that have broken.
    pub breaks: u32,
    pub drifts: u32,
    pub elapsed: f64,
    pub left: f64,
    /// The slot of another island's body, for which it stops early.
    pub met: Option<u32>,
    /// The length for the next drift to try.
    pub next: f64,
    /// The error that shorter substeps would reduce, and that of solutions which were cut short.
    pub error: ErrorEstimate,
    pub residual: ErrorEstimate,
    /// In J: the most that has been in play, and what contacts and limits have taken.
    pub energy: f64,
    pub dissipated: f64,
    /// What they have lately taken in earlier steps.
    pub lost: f64,
    /// What all steps so far have gained by error, and kept.
    pub false_work: f64,
}

impl Attempt {
    /// How many kicks like its own the budget would pay for, after the `work` so far.
    pub fn kicks_left(&self, work: u64) -> f64 {
        let each = if self.kicks == 0 {
            self.first_kick as f64
        } else {
            (work - self.starting_work) as f64 / f64::from(self.kicks)
        };
        self.budget.saturating_sub(work) as f64 / each.at_least(1.0)
    }

    /// The shortest drift that the budget allows. Its first half may go on a moment, and the rest is spread evenly.
    pub fn shortest(&self, work: u64) -> f64 {
        let even = self.left / self.kicks_left(work).at_least(1.0);
        if 2 * work < self.budget { even * even / self.longest } else { even }.at_most(self.longest)
    }

    pub fn moment(&self, kick: Kick) -> Moment {
        Moment { elapsed: self.elapsed, past: kick.before, ahead: kick.after }
    }

    /// Ends the step where the island meets another's body. Returns whether that shortens this kick's drift.
    pub fn stop_at_meeting(&mut self, findings: &Findings, kick: &mut Kick) -> bool {
        let Some((time, other)) = findings.meeting.filter(|_| self.met.is_none()) else { return false };
        self.met = Some(other);
        self.left = time.at_least(SHORTEST_CUT * self.longest).at_most(kick.after);
        std::mem::replace(&mut kick.after, self.left) > self.left
    }

    /// The longest drift up to `length` that divides the time left evenly.
    pub fn fit(&self, length: f64) -> f64 {
        self.left / (self.left / length - 1e-6).ceil().at_least(1.0)
    }
}
