//! Hair that will not settle: each suspect's cure is tried under the jitter check.

mod edits;
mod trial;

use taut_scene::Scene;

use self::trial::JitterTrial;
use crate::case::Case;
use crate::clock::Stage;
use crate::lab::Lab;
use crate::suspect::Suspect;
use crate::{Cause, Effect, Error, Experiment, Symptom, SymptomKind};

/// The most causes that are removed one after another.
const ROUNDS: usize = 3;
/// A change lessens the jitter if it leaves at most this share of it.
const LESSENED: f64 = 1.0 / 3.0;

#[derive(Default)]
pub(crate) struct HairReport {
    /// Their changes passed the jitter check together, if the hair `settles`.
    pub faults: Vec<Suspect>,
    /// Their changes passed it on top of those.
    pub warnings: Vec<Suspect>,
    pub symptom: Option<Symptom>,
    pub experiments: Vec<Experiment>,
    /// Whether it passed the jitter check, with the faults' changes.
    pub settles: bool,
    /// The simulated time that all this took, in s.
    pub simulated: f64,
}

fn edited<'a>(scene: &Scene, suspects: impl IntoIterator<Item = &'a Suspect>) -> Scene {
    let mut scene = scene.clone();
    suspects.into_iter().filter_map(|suspect| suspect.change.as_ref()).for_each(|change| change.apply(&mut scene));
    scene
}

pub(crate) fn examine(case: &Case, lab: &Lab) -> Result<HairReport, Error> {
    let mut report = HairReport { settles: case.scene.hair.is_empty(), ..HairReport::default() };
    if report.settles {
        return Ok(report);
    }
    trial::start(&case.scene, 1)?;
    lab.clock.begin(Stage::Hair, 2.0 * trial::FRAMES as f64);
    let mut scene = (*case.scene).clone();
    report.simulated += trial::DURATION;
    let Some(mut trial) = JitterTrial::run(&scene, lab) else { return Ok(report) };
    report.symptom = (trial.jitter > 0.0).then(|| symptom(&scene, &trial));
    for _ in 0..ROUNDS {
        let Some((suspect, better)) = (trial.jitter > 0.0).then(|| report.best_cure(&scene, &trial, lab)).flatten()
        else {
            break;
        };
        scene = edited(&scene, [&suspect]);
        trial = better;
        report.faults.push(suspect.fault());
    }
    report.settles = trial.jitter == 0.0;
    report.warnings = edits::from_checks(&scene);
    if !report.settles && report.faults.is_empty() && !lab.clock.has_run_out() {
        let message = "the hair flickers on a still head, and no change that was tried calms it".to_owned();
        report.faults.push(edits::suspect(&scene, Cause::Unexplained, trial.wearer, message).fault());
    }
    if report.warnings.iter().any(|warning| warning.change.is_some()) {
        report.simulated += trial::DURATION;
        if !JitterTrial::run(&edited(&scene, &report.warnings), lab).is_some_and(|trial| trial.jitter == 0.0) {
            report.warnings.iter_mut().for_each(|warning| warning.change = None);
        }
    }
    Ok(report)
}

impl HairReport {
    /// The likeliest suspect whose change stops the jitter, or else the one that lessens it most. What the checks found
    /// is tried before any guess, and a guess that bears them out is preferred.
    fn best_cure(&mut self, scene: &Scene, sick: &JitterTrial, lab: &Lab) -> Option<(Suspect, JitterTrial)> {
        let checked = edits::from_checks(scene);
        let causes: Vec<Cause> = checked.iter().map(|suspect| suspect.finding.cause).collect();
        for mut suspects in [checked, edits::guesses(scene, sick.wearer)] {
            suspects.retain(|suspect| suspect.change.is_some());
            let trials = lab.each(&suspects, |lab, suspect| JitterTrial::run(&edited(scene, [suspect]), lab));
            self.simulated += trial::DURATION * suspects.len() as f64;
            let mut helpful = Vec::new();
            for (suspect, trial) in suspects.into_iter().zip(trials) {
                let (Some(trial), Some(change)) = (trial, &suspect.change) else { continue };
                let effect = match trial.jitter {
                    0.0 => Effect::Removes,
                    left if left <= LESSENED * sick.jitter => Effect::Lessens,
                    _ => Effect::None,
                };
                self.experiments.push(Experiment { change: change.edit.description.clone(), effect });
                helpful.extend((effect > Effect::None).then_some((suspect, trial)));
            }
            let rank = |(suspect, trial): &(Suspect, JitterTrial)| {
                (!causes.contains(&suspect.finding.cause), trial.jitter.to_bits())
            };
            if let Some(best) = helpful.into_iter().min_by_key(rank) {
                return Some(best);
            }
        }
        None
    }
}

fn symptom(scene: &Scene, trial: &JitterTrial) -> Symptom {
    Symptom {
        kind: SymptomKind::HairJitter,
        subjects: edits::names(scene, trial.wearer),
        time: trial::SETTLING,
        position: scene.pose_of(trial.wearer).position,
        worst: trial.jitter,
        worst_time: trial::SETTLING,
        limit: 0.0,
        signal: None,
    }
}
