//! Runs trials under watch, several at once.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use taut_scene::Engine;

use crate::case::Case;
use crate::clock::Clock;
use crate::cost::Workload;
use crate::watch::{Log, Reading, Watcher};
use crate::{Limits, Tuning};

/// The time between snapshots, in s.
const SNAPSHOT_INTERVAL: f64 = 0.5;
/// A snapshot is at least this long before its symptom began, in s.
const LEAD: f64 = 0.25;
/// Enough to reach back past the second that jitter takes to show.
const SNAPSHOTS: usize = 4;

#[derive(Clone, Copy)]
pub(crate) struct Lab<'a> {
    /// In s.
    pub duration: f64,
    pub limits: Limits,
    pub threads: usize,
    /// The time for which nothing is held against a live world, in s.
    pub grace: f64,
    pub clock: &'a Clock,
}

pub(crate) struct Snapshot {
    pub time: f64,
    engine: Box<dyn Engine>,
    watcher: Watcher,
}

#[derive(Clone, Copy)]
pub(crate) enum Purpose<'a> {
    /// The whole duration, with a snapshot from before the first symptom.
    Watch,
    /// The whole duration, or up to the first symptom.
    Confirm,
    /// From a snapshot, or the start, `until` a time or an `allowance` of work.
    Window { from: Option<&'a Snapshot>, until: f64, allowance: f64 },
}

/// How a trial went.
#[derive(Clone)]
pub(crate) struct Chart {
    pub log: Log,
    /// The time that it reached, in s.
    pub reached: f64,
    pub finished: bool,
    pub work: f64,
    /// That of its busiest step.
    pub load: Workload,
    pub snapshot: Option<Arc<Snapshot>>,
}

impl Chart {
    pub fn is_healthy(&self) -> bool {
        self.finished && self.log.first().is_none()
    }

    /// Whether it was run to the end, without this kind of symptom among these bodies.
    pub fn is_free_of(&self, symptom: &Reading) -> bool {
        let again = self.log.readings.get(&symptom.kind);
        self.finished && again.is_none_or(|again| !symptom.group.contains(&again.bodies[0]))
    }
}

/// A case, the settings that it was run with, and how that went.
#[derive(Clone)]
pub(crate) struct Trial {
    pub case: Case,
    pub tuning: Tuning,
    pub chart: Chart,
}

impl Lab<'_> {
    pub fn run(&self, case: &Case, tuning: Tuning, purpose: Purpose) -> Trial {
        Trial { case: case.clone(), tuning, chart: self.chart(case, tuning, purpose) }
    }

    /// Does `job` for each item, sharing the threads among them. The results are in the items' order.
    pub fn each<T: Sync, R: Send + Sync>(&self, items: &[T], job: impl Fn(&Lab, &T) -> R + Sync) -> Vec<R> {
        let workers = self.threads.min(items.len()).max(1);
        let lab = Lab { threads: self.threads / workers, ..*self };
        let next = AtomicUsize::new(0);
        let results: Vec<OnceLock<R>> = items.iter().map(|_| OnceLock::new()).collect();
        let work = || {
            let claims = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            for index in claims.take_while(|&index| index < items.len()) {
                results[index].get_or_init(|| job(&lab, &items[index]));
            }
        };
        std::thread::scope(|scope| {
            for _ in 1..workers {
                scope.spawn(work);
            }
            work();
        });
        results.into_iter().filter_map(OnceLock::into_inner).collect()
    }

    fn chart(&self, case: &Case, tuning: Tuning, purpose: Purpose) -> Chart {
        let (from, until, allowance) = match purpose {
            Purpose::Window { from, until, allowance } => (from, until, allowance),
            Purpose::Watch | Purpose::Confirm => (None, self.duration, f64::INFINITY),
        };
        let mut engine =
            fork(from.map_or(case.origin.as_ref(), |from| from.engine.as_ref()), case, tuning, self.threads);
        let mut watcher =
            from.map_or_else(|| Watcher::new(case, self.limits, self.grace), |from| from.watcher.afresh());
        let start = from.map_or(0.0, |from| from.time);
        let steps = ((until - start) / tuning.dt).round() as u64;
        let frame = Watcher::steps_in_a_frame(tuning.dt);
        let mut taken = 0;
        let mut work = 0.0;
        let mut load = Workload::default();
        let mut busiest = Workload::default();
        let mut snapshots: VecDeque<Snapshot> = VecDeque::new();
        while taken < steps && work < allowance && self.clock.allows_step() && engine.step(tuning.dt).is_ok() {
            taken += 1;
            let time = start + taken as f64 * tuning.dt;
            let is_frame = taken % frame == 0 || taken == steps;
            if is_frame || taken == 1 {
                load = Workload::of(engine.as_ref());
                busiest = if load.work(&tuning) > busiest.work(&tuning) { load } else { busiest };
            }
            work += load.work(&tuning);
            watcher.observe(case, engine.as_ref(), time, tuning.dt, is_frame.then_some(load));
            let is_due = is_frame && time >= snapshots.back().map_or(0.0, |last| last.time) + SNAPSHOT_INTERVAL;
            match (purpose, watcher.log.first()) {
                (Purpose::Confirm, Some(_)) => break,
                (Purpose::Watch, None) if is_due => {
                    snapshots.push_back(Snapshot { time, engine: engine.fork(), watcher: watcher.clone() });
                    snapshots.drain(..snapshots.len().saturating_sub(SNAPSHOTS));
                }
                _ => {}
            }
        }
        let onset = watcher.log.first().map_or(0.0, |symptom| symptom.time);
        let snapshot = snapshots.into_iter().rfind(|snapshot| snapshot.time <= onset - LEAD).map(Arc::new);
        let reached = start + taken as f64 * tuning.dt;
        Chart { log: watcher.log, reached, finished: taken == steps, work, load: busiest, snapshot }
    }
}

/// A copy of one of a case's engines that has other settings.
pub(crate) fn fork(engine: &dyn Engine, case: &Case, tuning: Tuning, threads: usize) -> Box<dyn Engine> {
    let mut engine = engine.fork();
    let mut changes = tuning.changes_from(&case.tuning);
    changes.threads = Some(threads);
    // The counts are in range, and an engine that refuses the threads gives the same result without them.
    if engine.set_settings(&changes).is_err() {
        changes.threads = None;
        let _ = engine.set_settings(&changes);
    }
    if tuning.substep_rate() != case.tuning.substep_rate() {
        engine.skip_stiffness_ramp(tuning.dt);
    }
    engine
}
