//! Experiments on a short window from before a symptom, which tell what sort of effort removes it.

use taut_scene::Solver;

use crate::lab::{Lab, Purpose, Trial};
use crate::watch::Reading;
use crate::{Effect, Experiment, Tuning};

/// The window goes on for this long after the symptom was seen, in s.
const AFTERMATH: f64 = 0.75;
const RATE_FACTOR: u32 = 10;
pub(crate) const MOST_ITERATIONS: u32 = 15;
const SUBSTEP_FACTOR: u32 = 8;
/// The most plain runs that each of the first two may cost, and each of the others.
const GATE_ALLOWANCE: f64 = 11.0;
const ALLOWANCE: f64 = 4.0;
/// All shrink as needed to keep a diagnosis within this many, which leaves one for the steps that end them.
const MOST_RUNS: f64 = 39.0;
/// A change lessens a symptom if it leaves at most this share of it.
const LESSENED: f64 = 1.0 / 3.0;
/// The multiple of its limit that tunnelling and the like count as.
const EVENT: f64 = 10.0;

/// What each change does. One that was not tried does nothing.
pub(crate) struct Effects {
    pub rate: Effect,
    pub direct: Effect,
    pub iterations: Effect,
    pub substeps: Effect,
    pub experiments: Vec<Experiment>,
    pub work: f64,
}

impl Effects {
    /// The best that more work in the solver does.
    pub fn of_solving(&self) -> Effect {
        self.direct.max(self.iterations).max(self.substeps)
    }
}

/// `plain` is the work of a plain run, and `spent` that of the diagnosis so far.
pub(crate) fn run(lab: &Lab, sick: &Trial, symptom: &Reading, plain: f64, spent: f64) -> Effects {
    let share = ((MOST_RUNS - spent / plain) / (1.0 + 2.0 * (GATE_ALLOWANCE + ALLOWANCE))).clamp(0.0, 1.0);
    let base = sick.tuning;
    let from = sick.chart.snapshot.as_deref();
    let until = lab.duration.min(symptom.seen + AFTERMATH);
    let mut experiments = Vec::new();
    let mut work = 0.0;
    let window = |lab: &Lab, tuning, allowance: f64| {
        lab.run(&sick.case, tuning, Purpose::Window { from, until, allowance: share * allowance * plain }).chart
    };
    let control = window(lab, base, 1.0);
    let untreated = control.log.severity(EVENT);
    let control_work = control.work;
    let mut try_both = |trials: [(String, Tuning, f64); 2]| {
        let charts =
            lab.each(&trials, |lab, &(_, tuning, allowance)| (tuning != base).then(|| window(lab, tuning, allowance)));
        [0, 1].map(|index| {
            let Some(chart) = &charts[index] else { return Effect::None };
            work += chart.work;
            // One that stopped before the symptom was due says nothing.
            if !chart.finished && chart.reached < symptom.seen {
                return Effect::None;
            }
            let effect = match chart.log.severity(EVENT) {
                0.0 => Effect::Removes,
                left if left <= LESSENED * untreated => Effect::Lessens,
                _ => Effect::None,
            };
            experiments.push(Experiment { change: trials[index].0.clone(), effect });
            effect
        })
    };
    let [rate, direct] = try_both([
        (format!("{RATE_FACTOR} times the step rate"), base.faster(RATE_FACTOR), GATE_ALLOWANCE),
        ("the direct solver".to_owned(), Tuning { solver: Solver::Direct, ..base }, GATE_ALLOWANCE),
    ]);
    let iterations = if base.solver == Solver::Direct { base.iterations } else { MOST_ITERATIONS.max(base.iterations) };
    let finer = base.finer(SUBSTEP_FACTOR);
    let [iterations, substeps] = if rate.max(direct) == Effect::None {
        [Effect::None; 2]
    } else {
        try_both([
            (format!("{iterations} iterations"), Tuning { iterations, ..base }, ALLOWANCE),
            (format!("{} substeps", finer.substeps), finer, ALLOWANCE),
        ])
    };
    Effects { rate, direct, iterations, substeps, experiments, work: work + control_work }
}
