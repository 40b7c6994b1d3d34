//! Building the two runner programs, and giving them jobs.

use std::env;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use harness::protocol::{Job, Measurement, Task};
use harness::{Result, Settings};
use serde::de::DeserializeOwned;
use tempfile::TempDir;

use crate::summary::{Entry, Summary};

pub const RIVALS: [&str; 4] = ["rapier", "box3d", "jolt", "physx"];

/// One runner program, and how it is compiled.
#[derive(PartialEq)]
pub struct Side {
    package: &'static str,
    profile: &'static str,
    flags: &'static [(&'static str, &'static str)],
    /// An engine that takes long to build, so it is left out unless asked for, and the feature that adds it.
    optional: (&'static str, &'static str),
}

/// The empty flags override any in the environment or in Cargo's configuration.
const TAUT_SIDE: Side = Side {
    package: "run-taut",
    profile: "release",
    flags: &[("CARGO_ENCODED_RUSTFLAGS", "")],
    optional: ("taut-f64", "--features=f64"),
};

/// Box3D keeps its assertions unless NDEBUG is defined.
pub const RIVAL_SIDE: Side = Side {
    package: "run-rivals",
    profile: "rivals",
    flags: &[
        ("CARGO_ENCODED_RUSTFLAGS", "-C\x1ftarget-cpu=native"),
        ("CFLAGS", "-O3 -DNDEBUG -march=native"),
        ("CXXFLAGS", "-march=native"),
    ],
    optional: ("physx", "--features=physx"),
};

impl Side {
    fn of(engine: &str) -> Result<&'static Self> {
        if RIVALS.contains(&engine) {
            Ok(&RIVAL_SIDE)
        } else if engine == "taut" || engine.starts_with("taut-") {
            Ok(&TAUT_SIDE)
        } else {
            Err(format!("there is no engine `{engine}`; choose from taut, {}", RIVALS.join(", ")).into())
        }
    }

    /// Where Cargo leaves the program.
    pub fn program(&self) -> Result<PathBuf> {
        Ok(target_folder()?.join(self.profile).join(self.file_name()))
    }

    fn file_name(&self) -> String {
        format!("{}{}", self.package, env::consts::EXE_SUFFIX)
    }

    fn build(&self, engines: &[String]) -> Result<()> {
        let (optional, feature) = self.optional;
        let status = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()))
            .args(["build", "--package", self.package, "--profile", self.profile, "--target-dir"])
            .arg(target_folder()?)
            .args(engines.iter().any(|engine| engine == optional).then_some(feature))
            .current_dir(package_folder())
            .envs(self.flags.iter().copied())
            .status()
            .map_err(|error| format!("cannot start cargo: {error}"))?;
        if !status.success() {
            return Err(format!("{} did not build; compare/README.md says what it needs", self.package).into());
        }
        Ok(())
    }
}

/// The runners are built beside this program, so `CARGO_TARGET_DIR` holds for them too.
fn target_folder() -> Result<PathBuf> {
    Ok(env::current_exe()?.ancestors().nth(2).ok_or("this program is not in a target folder")?.to_owned())
}

/// What `cargo run` says comes first: checkouts that share a target folder also share this program.
fn package_folder() -> PathBuf {
    let under_cargo_run = env::var("CARGO_PKG_NAME").is_ok_and(|name| name == env!("CARGO_PKG_NAME"));
    let current = env::var_os("CARGO_MANIFEST_DIR").filter(|_| under_cargo_run);
    current.unwrap_or_else(|| env!("CARGO_MANIFEST_DIR").into()).into()
}

/// Private copies of the runners, so that a rebuild cannot change a comparison that is under way.
pub struct Runners(TempDir);

impl Runners {
    /// Builds only the sides that `engines` need.
    pub fn build(engines: &[String]) -> Result<Self> {
        let needed = engines.iter().map(|engine| Side::of(engine)).collect::<Result<Vec<_>>>()?;
        let copies = TempDir::with_prefix_in("running-", target_folder()?)?;
        for side in [&RIVAL_SIDE, &TAUT_SIDE].into_iter().filter(|side| needed.contains(side)) {
            side.build(engines)?;
            std::fs::copy(side.program()?, copies.path().join(side.file_name()))?;
        }
        Ok(Self(copies))
    }

    /// One run, in a process of its own.
    pub fn measure(&self, engine: &str, scene: &str, settings: Settings, give_up: Option<f64>) -> Result<Measurement> {
        let task = Task::Measure { scene: scene.to_owned(), give_up_at_stretch: give_up };
        ask(&self.0.path().join(Side::of(engine)?.file_name()), &Job { engine: engine.to_owned(), settings, task })
    }

    /// Runs every engine at every setting on one scene.
    pub fn interleave(&self, scene: &str, engines: &[String], settings: &[Settings], repeats: u32) -> Vec<Entry> {
        let with_each_engine = |&settings| engines.iter().map(move |engine| (engine.as_str(), settings));
        self.take_turns(scene, &settings.iter().flat_map(with_each_engine).collect::<Vec<_>>(), repeats)
    }

    /// Runs each contender once in each round, so that a slow spell of the machine hits them alike.
    pub fn take_turns(&self, scene: &str, contenders: &[(&str, Settings)], repeats: u32) -> Vec<Entry> {
        let mut runs: Vec<std::result::Result<Vec<Measurement>, String>> = vec![Ok(Vec::new()); contenders.len()];
        for round in 1..=repeats {
            for (&(engine, settings), outcome) in contenders.iter().zip(&mut runs) {
                let Ok(so_far) = outcome else { continue };
                crate::table::show_progress(&format!("{scene}: {engine}, run {round} of {repeats}"));
                match self.measure(engine, scene, settings, None) {
                    Ok(measurement) => so_far.push(measurement),
                    Err(error) => *outcome = Err(error.to_string()),
                }
            }
        }
        crate::table::show_progress("");
        let entry = |(&(engine, settings), runs): (&(&str, _), std::result::Result<Vec<_>, _>)| Entry {
            engine: engine.to_owned(),
            settings,
            outcome: runs.map(|runs| Summary::of(&runs)),
        };
        contenders.iter().zip(runs).map(entry).collect()
    }
}

/// Starts `program`, gives it the job, and returns its answer.
pub fn ask<Answer: DeserializeOwned>(program: &Path, job: &Job) -> Result<Answer> {
    let mut command = Command::new(program);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    child.stdin.take().ok_or("the runner has no input")?.write_all(&serde_json::to_vec(job)?)?;
    let output = child.wait_with_output()?;
    if !output.status.success() {
        let complaint = String::from_utf8_lossy(&output.stderr);
        let opening: Vec<_> = complaint.lines().filter(|line| !line.is_empty()).take(2).collect();
        return Err(if opening.is_empty() { output.status.to_string() } else { opening.join(" ") }.into());
    }
    // An engine may print too; the answer is the last line.
    Ok(serde_json::from_str(String::from_utf8_lossy(&output.stdout).lines().last().unwrap_or_default())?)
}
