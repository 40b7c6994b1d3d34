//! The course of an examination.

use crate::case::Case;
use crate::checks::{self, loads, springs};
use crate::clock::Stage;
use crate::cures::Search;
use crate::experiments::{self, Effects};
use crate::hair::{self, HairReport};
use crate::lab::{Lab, Purpose, Trial};
use crate::suspect::{Change, Suspect, distinct};
use crate::watch::Reading;
use crate::words::number;
use crate::{
    Cause, Cost, Cure, Diagnosis, Effect, Error, Experiment, Figures, Patient, SymptomKind, causes, load_edits,
};

/// The most times that the scene is edited and looked at again, for faults as written and then for symptoms.
const ROUNDS: usize = 3;
/// A live world that is already in trouble has this long to recover, in s, or a third of the duration.
const RECOVERY: f64 = 2.0;
/// The frequencies of contacts and joints that are tried, as shares of the substep rate. The engine's are 0.16 to 0.25.
const STIFFER: [f64; 2] = [0.22, 0.35];
const SOFTER: [f64; 2] = [0.08, 0.125];

struct Inquiry<'a> {
    lab: Lab<'a>,
    /// The work of a plain run, and that of the diagnosis so far.
    plain: f64,
    work: f64,
    /// The patient with every edit that has proved necessary, and its run.
    current: Trial,
    /// Whether that has no fault left as it is written.
    is_sound: bool,
    faults: Vec<Suspect>,
    warnings: Vec<Suspect>,
    experiments: Vec<Experiment>,
}

/// Runs that were healthy.
#[derive(Default)]
struct Remedies {
    /// Those that keep the scene's physics, and those that change it.
    faithful: Vec<Trial>,
    others: Vec<Trial>,
    cheapest: Option<Trial>,
    work: f64,
}

pub(crate) fn examine(patient: &Patient, lab: Lab) -> Result<Diagnosis, Error> {
    let case = &patient.case;
    let (mut inquiry, first) = Inquiry::open(patient, lab);
    let hair = hair::examine(case, &inquiry.lab)?;
    inquiry.work += inquiry.plain * hair.simulated / lab.duration;
    inquiry.repair(&hair, &first);
    let mut remedies = inquiry.treat(&first, &hair);
    if !(inquiry.is_sound && hair.settles) {
        remedies = Remedies { work: remedies.work, ..Remedies::default() };
    }
    Ok(inquiry.close(patient, first, hair, remedies))
}

fn watch(lab: &Lab, case: &Case) -> Trial {
    lab.run(case, case.tuning, Purpose::Watch)
}

fn changes(suspects: &[Suspect]) -> impl Iterator<Item = &Change> {
    suspects.iter().filter_map(|suspect| suspect.change.as_ref())
}

impl<'a> Inquiry<'a> {
    /// Checks the patient and watches it.
    fn open(patient: &Patient, mut lab: Lab<'a>) -> (Self, Trial) {
        let case = &patient.case;
        let steps = lab.duration / patient.case.tuning.dt;
        // Forces that were applied to a live world act in its first step.
        lab.grace = if patient.live { 1.5 * case.tuning.dt } else { 0.0 };
        let (mut faults, mut work) = checks::faults(case, &lab);
        let mut warnings = checks::warnings(case, &lab);
        lab.clock.begin(Stage::Watching, steps / 2.0);
        let mut first = watch(&lab, case);
        work += first.chart.work;

        // What is wrong at the start of a live world is a symptom and not a cause, if the world does not get over it.
        // If it does no harm at all, it may be an impact caught halfway.
        let is_passing = |fault: &Suspect| matches!(fault.finding.cause, Cause::InitialOverlap | Cause::ViolatedJoint);
        if patient.live && first.chart.is_healthy() {
            warnings.splice(..0, faults.extract_if(.., |fault| is_passing(fault)).map(Suspect::warning));
        } else if patient.live && faults.iter().any(is_passing) {
            let lenient = Lab { grace: RECOVERY.min(lab.duration / 3.0), ..lab };
            let later = watch(&lenient, case);
            work += later.chart.work;
            if !later.chart.is_healthy() {
                faults.retain(|fault| !is_passing(fault));
                lab = lenient;
                first = later;
            }
        }
        let plain = first.chart.work.max(1.0) * lab.duration / first.chart.reached.max(case.tuning.dt);
        let current = first.clone();
        let is_sound = faults.is_empty();
        (Self { lab, plain, work, current, is_sound, faults, warnings, experiments: Vec::new() }, first)
    }

    /// Edits away the faults in the scene as it is written, and watches it again.
    fn repair(&mut self, hair: &HairReport, first: &Trial) {
        let mut case = first.case.clone();
        let mut left = self.faults.clone();
        for _ in 0..ROUNDS {
            let Some(edited) = changes(&left).next().and_then(|_| case.edited(changes(&left))) else { break };
            let work;
            (left, work) = checks::faults(&edited, &self.lab);
            case = edited;
            self.work += work;
        }
        self.is_sound = left.is_empty();
        if changes(&hair.faults).next().is_some() {
            case = case.edited(changes(&hair.faults)).unwrap_or(case);
        }
        if !case.edits.is_empty() {
            self.current = watch(&self.lab, &case);
            self.work += self.current.chart.work;
        }
    }

    /// Finds the causes of the symptoms that are left, and the cures.
    fn treat(&mut self, first: &Trial, hair: &HairReport) -> Remedies {
        let steps = self.lab.duration / first.tuning.dt;
        self.lab.clock.begin(Stage::Experiments, 3.0 * steps);
        let mut round = 0;
        while let Some(symptom) = self.current.chart.log.first().cloned().filter(|_| self.is_sound) {
            round += 1;
            let mut proven = self.test_suspects(&symptom);
            // Another cause may hide behind the first.
            if round < ROUNDS && proven.first().is_some_and(|(_, run)| !run.chart.is_healthy()) {
                let suspect;
                (suspect, self.current) = proven.swap_remove(0);
                self.convict(suspect, &symptom, first);
                continue;
            }
            let effects = experiments::run(&self.lab, &self.current, &symptom, self.plain, self.work);
            self.work += effects.work;
            self.experiments.extend_from_slice(&effects.experiments);
            // No fight is settled by solving it better.
            let stands = |suspect: &&Suspect| {
                suspect.finding.cause != Cause::FightingConstraints || effects.direct < Effect::Removes
            };
            let cause = proven.iter().map(|proven| &proven.0).find(stands).cloned();
            let cause = cause.unwrap_or_else(|| causes::explain(&self.current, &symptom, &effects, &self.warnings));
            let kind = cause.finding.cause;
            if !self.lab.clock.has_run_out() {
                self.convict(cause, &symptom, first);
            }
            self.lab.clock.begin(Stage::Cures, 4.0 * steps);
            return self.cure(&symptom, &effects, proven, kind);
        }
        self.lab.clock.begin(Stage::Cures, 2.0 * steps);
        if self.is_sound && self.current.chart.is_healthy() { self.improve(hair) } else { Remedies::default() }
    }

    /// The suspects whose edits remove a symptom, with those runs.
    fn test_suspects(&mut self, symptom: &Reading) -> Vec<(Suspect, Trial)> {
        let case = &self.current.case;
        let (suspects, work) = causes::suspects(&self.lab, case, symptom, &self.warnings);
        let runs = self.lab.each(&suspects, |lab, suspect| case.edited(&suspect.change).map(|case| watch(lab, &case)));
        self.work += work + runs.iter().flatten().map(|run| run.chart.work).sum::<f64>();
        let mut proven = Vec::new();
        for (suspect, run) in suspects.into_iter().zip(runs) {
            let (Some(run), Some(change)) = (run.filter(|run| run.chart.finished), &suspect.change) else { continue };
            let effect = if run.chart.is_free_of(symptom) { Effect::Removes } else { Effect::None };
            self.experiments.push(Experiment { change: change.edit.description.clone(), effect });
            proven.extend((effect == Effect::Removes).then_some((suspect, run)));
        }
        proven
    }

    /// Makes a suspect a fault. It comes first if it explains the first thing that went wrong with the patient.
    fn convict(&mut self, suspect: Suspect, symptom: &Reading, first: &Trial) {
        let cause = suspect.finding.cause;
        self.warnings.retain(|warning| {
            warning.finding.cause != cause || !warning.concerns(&[&suspect.bodies[..], &symptom.group[..]].concat())
        });
        let earliest = first.chart.log.first().filter(|earliest| earliest.kind == symptom.kind);
        let leads = earliest.is_some_and(|earliest| symptom.group.contains(&earliest.bodies[0]));
        self.faults.insert(if leads { 0 } else { self.faults.len() }, suspect.fault());
    }

    fn cure(&self, symptom: &Reading, effects: &Effects, proven: Vec<(Suspect, Trial)>, cause: Cause) -> Remedies {
        let case = &self.current.case;
        let mut search = Search { lab: &self.lab, work: 0.0 };
        let faithful = search.settings(&self.current, effects, cause).into_iter().flatten().collect();
        let mut remedies = Remedies { faithful, ..Remedies::default() };
        for (suspect, run) in proven.into_iter().filter(|(_, run)| run.chart.is_healthy()) {
            let is_faithful = suspect.change.is_some_and(|change| change.faithful);
            if is_faithful { &mut remedies.faithful } else { &mut remedies.others }.push(run);
        }
        if effects.of_solving() > Effect::None {
            let gives = symptom.joint.is_some() || symptom.kind == SymptomKind::Penetration;
            let (word, shares) = if gives { ("stiffer", STIFFER) } else { ("softer", SOFTER) };
            remedies.others.extend(search.edits(case, springs::restiffened(case, word, shares).as_slice(), &[1]));
        }
        if let Some(load_path) = loads::at(case, symptom).filter(|_| cause == Cause::MassRatio) {
            remedies.others.extend(search.edits(case, &load_edits::changes(case, &load_path, &symptom.group), &[1, 4]));
        }
        Remedies { work: search.work, ..remedies }
    }

    /// For a run with no symptom: what removes its warnings and, if it needed no repair, what would be cheaper.
    fn improve(&self, hair: &HairReport) -> Remedies {
        let case = &self.current.case;
        let mut search = Search { lab: &self.lab, work: 0.0 };
        let mut remedies = Remedies::default();
        if !case.edits.is_empty() {
            remedies.faithful.push(self.current.clone());
        } else {
            remedies.cheapest = search.cheapest(&self.current, springs::highest_frequency(case));
            if self.warnings.iter().any(|warning| warning.finding.cause == Cause::TooStiff) {
                remedies.faithful.extend(search.with_substeps(case, springs::substeps_needed(case)));
            }
        }
        let tidying: Vec<&Change> = changes(&self.warnings).chain(changes(&hair.warnings)).collect();
        if let Some(tidy) = Some(tidying).filter(|all| !all.is_empty()).and_then(|all| case.edited(all)) {
            let run = self.lab.run(&tidy, tidy.tuning, Purpose::Confirm);
            let (left, work) = checks::faults(&tidy, &self.lab);
            search.work += run.chart.work + work;
            remedies.others.extend(Some(run).filter(|run| run.chart.is_healthy() && left.is_empty()));
        }
        Remedies { work: search.work, ..remedies }
    }

    fn close(self, patient: &Patient, first: Trial, hair: HairReport, mut remedies: Remedies) -> Diagnosis {
        let case = first.case;
        let log = first.chart.log;
        let complete = !self.lab.clock.has_run_out();
        let as_cure = |run: Trial| Cure {
            tuning: run.tuning,
            edits: run.case.edits.clone(),
            after: run.chart.log.figures,
            cost: run.chart.work / self.plain,
            case: run.case,
        };
        for runs in [&mut remedies.faithful, &mut remedies.others] {
            runs.sort_by(|a, b| a.chart.work.total_cmp(&b.chart.work));
        }
        let keeps_solver = |run: &Trial| run.tuning.solver == case.tuning.solver;
        let same_solver = remedies.faithful.iter().position(keeps_solver).filter(|&place| place > 0);
        let same_solver = same_solver.map(|place| as_cure(remedies.faithful.remove(place)));
        let mut cures = remedies.faithful.into_iter().chain(remedies.others).map(as_cure);
        let cure: Option<Cure> = cures.next();
        let alternatives: Vec<Cure> = cures.collect();

        let faults = [self.faults, hair.faults].concat();
        let healthy = faults.is_empty()
            && log.first().is_none()
            && first.chart.finished
            && hair.settles
            && hair.symptom.is_none();
        let suspects = [faults, self.warnings, hair.warnings].concat();
        let blamed =
            suspects.iter().filter(|suspect| suspect.is_fault() || healthy).flat_map(|suspect| &suspect.bodies);
        let culprits = distinct(blamed.chain(log.first().iter().flat_map(|first| &first.bodies)).copied());
        let hair_jitter = hair.symptom.as_ref().map_or(0.0, |symptom| symptom.worst);
        let mut symptoms: Vec<_> =
            log.readings.values().map(|reading| reading.symptom(&case)).chain(hair.symptom).collect();
        symptoms.sort_by(|a, b| a.time.total_cmp(&b.time));

        let mut notes = Vec::new();
        if !complete {
            notes.push(
                "the time ran out, so there may be more to find; allow more time, or watch a shorter duration"
                    .to_owned(),
            );
        }
        if self.lab.grace > 2.0 * case.tuning.dt {
            notes.push(format!(
                "the world was already in trouble, so its first {} s are not judged",
                number(self.lab.grace)
            ));
        }
        if cure.iter().chain(&alternatives).any(|cure| !cure.edits.is_empty()) {
            notes.extend(patient.losses.iter().map(|loss| format!("edits were tried on a scene, and {loss}")));
        }
        Diagnosis {
            healthy,
            complete,
            findings: suspects.into_iter().map(|suspect| suspect.finding).collect(),
            symptoms,
            experiments: [self.experiments, hair.experiments].concat(),
            tuning: case.tuning,
            limits: self.lab.limits,
            watched: first.chart.reached,
            figures: Figures { hair_jitter, ..log.figures },
            cure,
            same_solver,
            alternatives,
            cheapest: remedies.cheapest.filter(|_| healthy).map(as_cure),
            cost: Cost { diagnosis: self.work / self.plain, confirming: remedies.work / self.plain },
            notes,
            culprits: culprits
                .into_iter()
                .filter(|&body| case.scene.bodies[body].kind != taut_scene::BodyKind::Fixed)
                .collect(),
            case,
        }
    }
}
