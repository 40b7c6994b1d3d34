//! Judges seeded random scenes by the laws of mechanics:
//! `cargo run --release -p taut --example random_scenes -- all 0 1000`.
#![allow(clippy::disallowed_methods, clippy::unnecessary_cast)]

mod suite;

use std::process::ExitCode;

use self::suite::{FAMILIES, Family, Trial};

const USAGE: &str = "usage: random_scenes FAMILY|all FIRST_SEED COUNT [--dt S] [--substeps N] \
                     [--solver auto|iterative|direct] [--tolerance SHARE] [--work-budget N] [--halve]";

struct Args {
    families: Vec<Family>,
    seeds: std::ops::Range<u64>,
    trial: Trial,
    /// Whether to test that halving the step makes no error grow, in place of the bounds.
    halve: bool,
}

fn whole<T: std::str::FromStr>(name: &str, text: &str) -> Result<T, String> {
    text.parse().map_err(|_| format!("{name} is `{text}`; give a whole number, zero or more"))
}

fn positive(name: &str, text: &str) -> Result<f64, String> {
    let (above, below) = text.split_once('/').unwrap_or((text, "1"));
    let value = above.parse::<f64>().ok().zip(below.parse::<f64>().ok()).map(|(above, below)| above / below);
    let value = value.filter(|value| value.is_finite() && *value > 0.0);
    value.ok_or_else(|| format!("{name} is `{text}`; give a number above zero, such as 0.01 or 1/960"))
}

fn solver(name: &str) -> Result<taut::Solver, String> {
    let found = taut::Solver::ALL.into_iter().find(|solver| solver.name() == name);
    found.ok_or_else(|| format!("--solver is `{name}`; give auto, iterative or direct"))
}

fn parse(words: &[String]) -> Result<Args, String> {
    let [family, first, count, flags @ ..] = words else { return Err(USAGE.to_owned()) };
    let families = if family == "all" { FAMILIES.to_vec() } else { vec![Family::named(family)?] };
    let first: u64 = whole("the first seed", first)?;
    let seeds = first..first.saturating_add(whole("the count", count)?);
    let mut trial = Trial::default();
    let mut halve = false;
    let mut flags = flags.iter();
    while let Some(flag) = flags.next() {
        let mut value = || flags.next().ok_or_else(|| format!("{flag} has no value; {USAGE}"));
        let settings = trial.settings.clone();
        match flag.as_str() {
            "--dt" => trial.dt = positive(flag, value()?)?,
            "--substeps" => trial.settings = settings.with_substeps(whole(flag, value()?)?),
            "--solver" => trial.settings = settings.with_solver(solver(value()?)?),
            "--tolerance" => trial.settings = settings.with_tolerance(positive(flag, value()?)? as taut::Real),
            "--work-budget" => trial.settings = settings.with_work_budget(whole(flag, value()?)?),
            "--halve" => halve = true,
            _ => return Err(format!("there is no flag `{flag}`; {USAGE}")),
        }
    }
    // The engine's own checks, once and not for each scene.
    let mut world = taut::World::with_settings(trial.settings.clone()).map_err(|error| error.to_string())?;
    world.step(trial.dt as taut::Real).map_err(|error| error.to_string())?;
    Ok(Args { families, seeds, trial, halve })
}

/// Prints each failure and the count. The status is 1 if a scene failed, and 2 for bad arguments.
pub fn main() -> ExitCode {
    let words: Vec<String> = std::env::args().skip(1).collect();
    let Args { families, seeds, trial, halve } = match parse(&words) {
        Ok(args) => args,
        Err(error) => {
            eprintln!("error: {error}");
            return ExitCode::from(2);
        }
    };
    let count = seeds.end - seeds.start;
    let mut all_held = 0;
    for &family in &families {
        let mut held = 0;
        for seed in seeds.clone() {
            let faults = if halve { trial.growth_on_halving(family, seed) } else { trial.broken_laws(family, seed) };
            faults.iter().for_each(|fault| println!("{fault}"));
            held += u64::from(faults.is_empty());
        }
        if families.len() > 1 {
            println!("{}: {held} of {count}", family.name);
        }
        all_held += held;
    }
    let total = count * families.len() as u64;
    println!("{all_held} of {total} hold");
    if all_held == total { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
