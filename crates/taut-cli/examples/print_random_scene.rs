//! Prints one of the scenes of `taut`'s example `random_scenes` as TOML, for `taut view` and `taut doctor`:
//! `cargo run --release -p taut-cli --example print_random_scene -- gimbal 7 > gimbal.toml`.
#![allow(clippy::unnecessary_cast)]

#[allow(dead_code, unused_imports, reason = "the judge is not needed here")]
#[path = "../../taut/examples/random_scenes/suite/mod.rs"]
mod suite;

use std::error::Error;
use std::process::ExitCode;

use taut::Settings;
use taut::scene::Simulation;

fn toml(words: &[String]) -> Result<String, Box<dyn Error>> {
    let [family, seed] = words else { return Err("usage: print_random_scene FAMILY SEED".into()) };
    let seed = seed.parse().map_err(|_| format!("the seed is `{seed}`; give a whole number, zero or more"))?;
    let world = suite::Family::named(family)?.scene(seed, &Settings::default()).world;
    let (mut scene, _) = Simulation::from_world(world);
    scene.duration = Some(suite::DURATION);
    Ok(taut_formats::to_toml(&scene)?)
}

fn main() -> ExitCode {
    match toml(&std::env::args().skip(1).collect::<Vec<_>>()) {
        Ok(text) => {
            print!("{text}");
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}
