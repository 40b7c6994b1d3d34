//! `taut run`: simulates a scene.

use std::path::PathBuf;

use crate::outcome::{Outcome, Verdict};
use crate::print;
use crate::scene_args::SceneArgs;

/// The arguments of `taut run`.
#[derive(clap::Args)]
pub struct Args {
    /// A .toml, .sdf, .world or .urdf file
    scene: PathBuf,
    #[command(flatten)]
    reading: SceneArgs,
}

/// Reads the scene. No engine is linked yet, so it reports that nothing was simulated.
pub fn run(args: &Args) -> Outcome {
    let loaded = args.reading.load(&args.scene)?;
    print::warnings(&loaded.warnings);
    print::json(&serde_json::json!({ "steps": 0 }))?;
    Ok(if loaded.scene.bodies.is_empty() { Verdict::Done } else { Verdict::Problem })
}
