//! Searches for the cheapest settings and edits with which a whole run is healthy.

use taut_scene::{Settings, Solver};

use crate::case::Case;
use crate::experiments::{Effects, MOST_ITERATIONS};
use crate::lab::{Lab, Purpose, Trial};
use crate::suspect::Change;
use crate::{Cause, Effect, Tuning};

/// Cheaper settings must save this share of the work to be worth a word.
const SAVING: f64 = 0.1;
/// The most cheaper settings that are tried.
const CHEAPER_TRIES: usize = 8;
/// A body stays put if it keeps within this share of its width. Cheaper settings may let it go twice as far.
const STAYS_PUT: f64 = 0.25;
/// The steps that are tried in place of a shorter one, in s.
const LONGER_STEPS: [f64; 2] = [1.0 / 60.0, 1.0 / 240.0];

/// Runs candidates, and counts their work.
pub(crate) struct Search<'a> {
    pub lab: &'a Lab<'a>,
    pub work: f64,
}

/// In rising order of the work foreseen.
fn ranked(mut tunings: Vec<Tuning>, known: &Trial) -> Vec<Tuning> {
    let work = |tuning: &Tuning| known.chart.load.foreseen(tuning, &known.tuning);
    let mut seen = vec![known.tuning];
    tunings.retain(|tuning| {
        let is_new = !seen.contains(tuning);
        seen.push(*tuning);
        is_new
    });
    tunings.sort_by(|a, b| work(a).total_cmp(&work(b)));
    tunings
}

/// The settings that the experiments give some hope for.
fn stronger(base: Tuning, effects: &Effects, cause: Cause) -> Vec<Tuning> {
    let mut tunings = Vec::new();
    let helps = |effect| effect > Effect::None;
    if helps(effects.iterations) {
        let counts = [2, 4, 8, MOST_ITERATIONS].into_iter().filter(|&count| count > base.iterations);
        tunings.extend(counts.map(|iterations| Tuning { iterations, ..base }));
    }
    if helps(effects.of_solving()) {
        let most = if base.solver == Solver::Direct { 4 } else { 6 };
        tunings.extend((1..=most).map(|power| base.finer(1 << power)));
    }
    if helps(effects.rate) || cause == Cause::CollisionRate {
        tunings.extend([2, 4, 10, 20, 40].map(|factor| base.faster(factor)));
    }
    for solver in [Solver::Auto, Solver::Direct].into_iter().filter(|&solver| solver != base.solver) {
        let other = Tuning { solver, ..base };
        // The direct solver's experiment may have been cut short.
        tunings.extend((base.solver == Solver::Iterative && solver == Solver::Auto).then_some(other));
        if helps(effects.direct) {
            tunings.extend([1, 2, 4].map(|factor| other.finer(factor)));
        }
        if helps(effects.direct) && helps(effects.rate) {
            tunings.extend([2, 4].map(|factor| other.faster(factor)));
        }
    }
    tunings
}

impl Search<'_> {
    /// The first that is healthy and passes, and its place. Only the runs up to it are counted, as on one thread.
    fn first(&mut self, case: &Case, tunings: &[Tuning], passes: impl Fn(&Trial) -> bool) -> Option<(usize, Trial)> {
        let lab = self.lab;
        let runs = tunings
            .chunks(lab.threads)
            .flat_map(|batch| lab.each(batch, |lab, &tuning| lab.run(case, tuning, Purpose::Confirm)));
        runs.inspect(|run| self.work += run.chart.work)
            .enumerate()
            .find(|(_, run)| run.chart.is_healthy() && passes(run))
    }

    /// The cheapest settings that cure a run and, if they change the solver, the cheapest that do not; or if they keep the
    /// iterative one, the cheapest that leave it, which hold with far more to spare.
    pub fn settings(&mut self, sick: &Trial, effects: &Effects, cause: Cause) -> [Option<Trial>; 2] {
        let mut tunings = ranked(stronger(sick.tuning, effects, cause), sick);
        let Some((place, best)) = self.first(&sick.case, &tunings, |_| true) else { return [None, None] };
        tunings.drain(..=place);
        let own = sick.tuning.solver;
        let keeps = best.tuning.solver == sick.tuning.solver;
        tunings.retain(
            |tuning| if keeps { own == Solver::Iterative && tuning.solver != own } else { tuning.solver == own },
        );
        [Some(best), self.first(&sick.case, &tunings, |_| true).map(|found| found.1)]
    }

    /// Those changes that cure a case, each with the first of these factors on the substeps that it needs.
    pub fn edits(&mut self, case: &Case, changes: &[Change], factors: &[u32]) -> Vec<Trial> {
        let tunings: Vec<_> =
            factors.iter().map(|&factor| if factor == 1 { case.tuning } else { case.tuning.finer(factor) }).collect();
        let results = self.lab.each(changes, |lab, change| {
            let mut search = Search { lab, work: 0.0 };
            (case.edited([change]).and_then(|case| search.first(&case, &tunings, |_| true)), search.work)
        });
        self.work += results.iter().map(|result| result.1).sum::<f64>();
        results.into_iter().filter_map(|result| Some(result.0?.1)).collect()
    }

    /// A case with this many substeps, if that is allowed and healthy.
    pub fn with_substeps(&mut self, case: &Case, substeps: f64) -> Option<Trial> {
        let tuning = (substeps <= f64::from(Settings::MAX_PASSES))
            .then_some(Tuning { substeps: substeps as u32, ..case.tuning })?;
        self.first(case, &[tuning], |_| true).map(|found| found.1)
    }

    /// The cheapest settings that keep a run healthy, its springs followed, and its resting bodies where they were.
    pub fn cheapest(&mut self, well: &Trial, highest_frequency: f64) -> Option<Trial> {
        let base = well.tuning;
        let load = well.chart.load;
        let mut tunings = Vec::new();
        for dt in LONGER_STEPS.into_iter().filter(|&dt| dt > base.dt).chain([base.dt]) {
            let counts = std::iter::successors(Some(base.substeps), |&count| (count > 1).then_some(count / 2));
            for tuning in counts.map(|substeps| Tuning { dt, substeps, iterations: 1, ..base }) {
                tunings.push(tuning);
                tunings.extend((load.direct > 0.0).then_some(Tuning { solver: Solver::Iterative, ..tuning }));
            }
        }
        let most = (1.0 - SAVING) * load.foreseen(&base, &base);
        tunings
            .retain(|tuning| load.foreseen(tuning, &base) < most && tuning.substep_rate() >= 2.0 * highest_frequency);
        let tunings = ranked(tunings, well);
        // Where there are many, the cheapest alone might all fail.
        let tunings: Vec<_> = tunings.iter().copied().step_by(tunings.len().div_ceil(CHEAPER_TRIES).max(1)).collect();
        let passes = |run: &Trial| {
            let mut displacement = well.chart.log.displacement.iter().zip(&run.chart.log.displacement);
            run.chart.work < (1.0 - SAVING) * well.chart.work
                && displacement.all(|(&before, &after)| before > STAYS_PUT || after < 2.0 * STAYS_PUT)
        };
        self.first(&well.case, &tunings, passes).map(|found| found.1)
    }
}
