//! Several runs reduced to one set of figures.

use harness::Settings;
use harness::judge::Figure;
use harness::protocol::Measurement;

use crate::runners::RIVALS;

/// One engine at one setting on one scene.
pub struct Entry {
    pub engine: String,
    pub settings: Settings,
    pub outcome: Result<Summary, String>,
}

impl Entry {
    pub fn is_rival(&self) -> bool {
        RIVALS.contains(&self.engine.as_str())
    }

    pub fn summary(&self) -> Option<&Summary> {
        self.outcome.as_ref().ok()
    }

    /// Whether it ran, within every quality limit.
    pub fn counts(&self) -> bool {
        self.summary().is_some_and(|summary| summary.figures.iter().all(Figure::holds))
    }

    /// Whether it did not run, or the scene fell apart in it.
    pub fn failed(&self) -> bool {
        self.summary().is_none_or(|summary| summary.figures.iter().any(|figure| figure.failed))
    }

    /// The rivals among `entries` that ran on as many threads.
    fn rivals<'a>(&self, entries: &'a [Entry]) -> impl Iterator<Item = &'a Entry> {
        entries.iter().filter(|other| other.is_rival() && other.settings.threads == self.settings.threads)
    }

    /// Whether there is no rival's time to compare with, because each one failed.
    pub fn stands_alone(&self, entries: &[Entry]) -> bool {
        self.rivals(entries).all(Entry::failed)
    }

    /// The fastest rival's mean time over this entry's. A rival counts whatever its quality, unless it failed.
    pub fn lead(&self, entries: &[Entry]) -> Option<f64> {
        let standing = self.rivals(entries).filter(|rival| !rival.failed());
        let fastest = standing.filter_map(Entry::summary).map(|summary| summary.mean).reduce(f64::min)?;
        Some(fastest / self.summary()?.mean)
    }
}

/// Medians over the runs, with times in ms.
pub struct Summary {
    pub mean: f64,
    /// The range of the runs' means, over their median.
    pub spread: f64,
    pub p99: f64,
    pub worst: f64,
    pub first: f64,
    pub serial: Option<f64>,
    pub megabytes: Option<f64>,
    /// From a run that failed or broke a limit, if any did.
    pub figures: Vec<Figure>,
}

impl Summary {
    pub fn of(runs: &[Measurement]) -> Self {
        let each = |figure: fn(&Measurement) -> f64| runs.iter().map(figure).collect::<Vec<_>>();
        let means = each(|run| mean(&run.steps));
        let megabytes: Option<Vec<_>> = runs.iter().map(|run| Some(run.memory? as f64 / 1e6)).collect();
        let serial: Option<Vec<_>> = runs.iter().map(|run| run.serial).collect();
        let failed = runs.iter().find(|run| run.figures.iter().any(|figure| figure.failed));
        let beyond_a_limit = runs.iter().find(|run| !run.figures.iter().all(Figure::holds));
        let judged = failed.or(beyond_a_limit).unwrap_or(&runs[0]);
        Self {
            mean: median(&means),
            spread: (percentile(&means, 100) - percentile(&means, 0)) / median(&means),
            p99: median(&each(|run| percentile(&run.steps, 99))),
            worst: median(&each(|run| percentile(&run.steps, 100))),
            first: median(&each(|run| run.first_step)),
            serial: serial.as_deref().map(median),
            megabytes: megabytes.as_deref().map(median),
            figures: judged.figures.clone(),
        }
    }
}

pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

fn sorted(values: &[f64]) -> Vec<f64> {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted
}

fn median(values: &[f64]) -> f64 {
    let sorted = sorted(values);
    (sorted[(sorted.len() - 1) / 2] + sorted[sorted.len() / 2]) / 2.0
}

/// The smallest value that `percent` of the values do not exceed.
fn percentile(values: &[f64], percent: usize) -> f64 {
    sorted(values)[(values.len() * percent).div_ceil(100).max(1) - 1]
}

#[cfg(test)]
pub mod tests {
    use super::*;

    fn run(steps: Vec<f64>, drift: f64) -> Measurement {
        let figures =
            vec![Figure { label: "drift cm".into(), value: Some(drift), limit: Some(30.0), failed: drift > 100.0 }];
        Measurement { first_step: 1.0, steps, serial: Some(0.45), memory: Some(2_000_000), figures }
    }

    pub fn entry(engine: &str, threads: usize, step: f64, drift: f64) -> Entry {
        let outcome = Ok(Summary::of(&[run(vec![step], drift)]));
        Entry { engine: engine.into(), settings: Settings { threads, ..Settings::default() }, outcome }
    }

    #[test]
    fn one_disturbed_run_does_not_move_the_medians() {
        let steps = |scale: f64| (1..=200).map(|step| scale * f64::from(step)).collect();
        let summary = Summary::of(&[run(steps(1.0), 0.0), run(steps(9.0), 0.0), run(steps(1.0), 0.0)]);
        assert_eq!([summary.mean, summary.p99, summary.worst, summary.spread], [100.5, 198.0, 200.0, 8.0]);
    }

    #[test]
    fn a_limit_broken_in_any_run_is_reported() {
        assert!(!Summary::of(&[run(vec![1.0], 29.0), run(vec![1.0], 31.0)]).figures[0].holds());
    }

    #[test]
    fn a_rival_that_fails_is_not_the_fastest() {
        let entries = [entry("taut", 1, 2.0, 0.0), entry("rapier", 1, 1.0, 500.0), entry("jolt", 1, 6.0, 0.0)];
        assert_eq!(entries[0].lead(&entries), Some(3.0));
        assert!(!entries[0].stands_alone(&entries));
        assert_eq!(entries[0].lead(&entries[..2]), None);
        assert!(entries[0].stands_alone(&entries[..2]));
    }

    #[test]
    fn the_lead_is_over_the_fastest_rival_on_as_many_threads() {
        let entries = [
            entry("taut", 1, 2.0, 0.0),
            entry("taut-iterative", 1, 1.0, 0.0),
            entry("rapier", 1, 8.0, 0.0),
            entry("jolt", 1, 6.0, 99.0),
            entry("jolt", 2, 3.0, 0.0),
        ];
        assert_eq!(entries[0].lead(&entries), Some(3.0));
        assert_eq!(entries[0].lead(&entries[..2]), None);
    }
}
