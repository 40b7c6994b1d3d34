//! How often the doctor is right. The whole study is ignored by default, and prints its figures.

use std::path::{Path, PathBuf};

use taut_doctor::{Diagnosis, Doctor, Patient, Severity};
use taut_formats::LoadOptions;
use taut_scene::Scene;

use crate::scenes::{Dice, FAULTS, SOUND};
use crate::support::{cures, examine, saved};

/// The most plain runs that a diagnosis may cost.
const MOST_RUNS: f64 = 40.0;

#[derive(Default)]
struct Tally {
    scenes: usize,
    right: usize,
    /// Those with a symptom over its limit or a fault, and those with a cure.
    unhealthy: usize,
    cured: usize,
    cures: usize,
    working: usize,
    costs: Vec<[f64; 2]>,
}

impl Tally {
    fn add(&mut self, label: &str, diagnosis: &Diagnosis, is_right: bool) {
        if !is_right {
            println!("WRONG: {label}\n{diagnosis}\n");
        } else if !diagnosis.healthy && diagnosis.cure.is_none() {
            println!("NO CURE: {label}\n{diagnosis}\n");
        }
        self.scenes += 1;
        self.right += usize::from(is_right);
        self.unhealthy += usize::from(!diagnosis.healthy);
        self.cured += usize::from(diagnosis.cure.is_some());
        self.costs.push([diagnosis.cost.diagnosis, diagnosis.cost.confirming]);
        for cure in cures(diagnosis) {
            let again = Doctor::new()
                .with_threads(1)
                .examine(&Patient::scene(&saved(cure), cure.tuning.precision).unwrap())
                .unwrap();
            if !again.healthy {
                println!("FAILED CURE: {label}\n{cure:?}\n{again}\n");
            }
            self.cures += 1;
            self.working += usize::from(again.healthy);
        }
    }

    fn conclude(mut self, title: &str, share_right: f64) {
        let [diagnosis, confirming] = [0, 1].map(|part| {
            self.costs.sort_by(|a, b| a[part].total_cmp(&b[part]));
            [self.costs[self.scenes / 2][part], self.costs[self.scenes - 1][part]]
        });
        let Self { scenes, right, unhealthy, cured, cures, working, .. } = self;
        println!(
            "{title}: {right} of {scenes} right; {unhealthy} unhealthy; {cured} with a cure; {working} of {cures} cures work \
             afresh; median and greatest cost {diagnosis:.1?}, and {confirming:.1?} to confirm"
        );
        assert!(right as f64 >= share_right * scenes as f64);
        assert_eq!(working, cures);
        assert!(diagnosis[1] <= MOST_RUNS);
    }
}

fn dice(kind: usize, seed: u64) -> Dice {
    Dice(seed << 8 | kind as u64)
}

fn planted(seeds: std::ops::Range<u64>) {
    let mut tally = Tally::default();
    for (kind, &(name, cause, subject, make)) in FAULTS.iter().enumerate() {
        let before = (tally.right, tally.unhealthy);
        for seed in seeds.clone() {
            let diagnosis = examine(&make(&mut dice(kind, seed)));
            let is_right = diagnosis.findings.first().is_some_and(|first| {
                first.cause == cause && subject.is_none_or(|subject| first.subjects.iter().any(|name| name == subject))
            });
            tally.add(&format!("{name}, seed {seed}"), &diagnosis, is_right);
        }
        println!("{name}: {} right, {} unhealthy", tally.right - before.0, tally.unhealthy - before.1);
    }
    tally.conclude("planted faults", 0.95);
}

fn sound(seeds: std::ops::Range<u64>) {
    let mut tally = Tally::default();
    for (kind, &(name, make)) in SOUND.iter().enumerate() {
        for seed in seeds.clone() {
            let diagnosis = examine(&make(&mut dice(kind, seed)));
            tally.add(&format!("{name}, seed {seed}"), &diagnosis, diagnosis.healthy && diagnosis.findings.is_empty());
        }
    }
    tally.conclude("sound scenes", 1.0);
}

/// Five, from `TAUT_SEED` on.
fn study_seeds() -> std::ops::Range<u64> {
    let first = std::env::var("TAUT_SEED").map_or(200, |seed| seed.parse().unwrap());
    first..first + 5
}

#[test]
fn one_fault_of_each_kind_is_named_and_cured() {
    planted(0..1);
}

#[test]
fn one_sound_scene_of_each_kind_raises_no_alarm() {
    sound(0..1);
}

#[test]
#[ignore = "part of the whole study"]
fn planted_faults() {
    planted(study_seeds());
}

#[test]
#[ignore = "part of the whole study"]
fn sound_scenes() {
    sound(study_seeds());
}

fn files(folder: &Path, found: &mut Vec<PathBuf>) {
    for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() && !path.ends_with("invalid") {
            files(&path, found);
        } else if ["toml", "urdf", "sdf", "world"].contains(&taut_formats::extension(&path).as_str()) {
            found.push(path);
        }
    }
    found.sort();
}

/// Examines each scene file in a folder, and prints a line on it.
fn examine_files(folder: &Path, prepare: impl Fn(&Path, &mut Scene)) -> Vec<Diagnosis> {
    let mut paths = Vec::new();
    files(folder, &mut paths);
    let diagnoses = paths.iter().map(|path| {
        let mut scene = taut_formats::load(path, &LoadOptions::default()).unwrap().scene;
        prepare(path, &mut scene);
        let diagnosis = examine(&scene);
        let causes =
            diagnosis.findings.iter().map(|finding| format!("{} ({})", finding.cause.name(), finding.severity.name()));
        let name = path.strip_prefix(folder).unwrap().display();
        let causes = causes.collect::<Vec<_>>().join(", ");
        println!(
            "{name}: healthy {}, cure {}, {:.1?}; {causes}",
            diagnosis.healthy,
            diagnosis.cure.is_some(),
            diagnosis.cost
        );
        if !diagnosis.healthy {
            println!("{diagnosis}\n");
        }
        diagnosis
    });
    diagnoses.collect()
}

#[test]
#[ignore = "part of the whole study"]
fn examples() {
    let diagnoses = examine_files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples"), |_, _| {});
    assert!(diagnoses.len() >= 12 && diagnoses.iter().all(|diagnosis| diagnosis.healthy));
}

#[test]
#[ignore = "part of the whole study"]
fn corpus_robots() {
    let Some(corpus) = std::env::var_os("TAUT_CORPUS") else { return println!("skipped: TAUT_CORPUS is not set") };
    let diagnoses = examine_files(&Path::new(&corpus).join("robots"), |path, scene| {
        if taut_formats::extension(path) == "urdf" {
            scene.add_ground();
        }
    });
    for diagnosis in diagnoses {
        let has_fault = diagnosis.findings.first().is_some_and(|first| first.severity == Severity::Fault);
        assert!(
            diagnosis.complete && diagnosis.healthy != has_fault && diagnosis.cost.diagnosis <= MOST_RUNS,
            "{diagnosis}"
        );
    }
}

#[test]
fn a_light_linkage_that_lies_on_the_floor_rocks_by_under_a_fiftieth_of_its_width() {
    let Some(corpus) = std::env::var_os("TAUT_CORPUS") else { return println!("skipped: TAUT_CORPUS is not set") };
    let diagnoses = examine_files(&Path::new(&corpus).join("robots/urdf/double_pendulum"), |_, scene| {
        scene.add_ground();
    });
    let is_slight =
        |symptom: &taut_doctor::Symptom| symptom.kind == taut_doctor::SymptomKind::Jitter && symptom.worst < 0.02;
    assert!(diagnoses[0].symptoms.iter().all(is_slight), "{}", diagnoses[0]);
}
