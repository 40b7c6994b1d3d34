//! `taut convert`: writes a scene in another format.

use std::path::PathBuf;

use serde_json::json;
use taut_formats::{Diagnostic, extension, reserve_outputs, to_toml, write_file, write_sdf};

use crate::outcome::{Outcome, Verdict};
use crate::print;
use crate::scene_args::SceneArgs;

/// The arguments of `taut convert`.
#[derive(clap::Args)]
pub struct Args {
    /// A .toml, .sdf, .world, .urdf or .xml file, a Gazebo model's folder, or the name of a built-in example
    input: PathBuf,
    /// The .toml, .sdf or .world file to write
    output: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reading: SceneArgs,
}

/// Reads one file and writes the other.
pub fn run(args: &Args) -> Outcome {
    let output = &args.output;
    let format = extension(output);
    if !matches!(format.as_str(), "toml" | "sdf" | "world") {
        let error = Diagnostic::new("scenes are not written in this format").in_file(output);
        return Err(error.cure("name a .toml, .sdf or .world file").into());
    }
    let mut loaded = args.reading.load(&args.input)?;
    reserve_outputs([output.as_path()])?;
    if format == "toml" {
        write_file(output, to_toml(&loaded.scene)?)?;
    } else {
        loaded.warnings.extend(write_sdf(&loaded.scene, output)?);
    }
    print::warnings(&loaded.warnings);
    let links = loaded.scene.bodies.len();
    let joints = loaded.scene.joints.len();
    if args.json {
        let warnings: Vec<String> = loaded.warnings.iter().map(ToString::to_string).collect();
        print::json(
            &json!({ "output": output.to_string_lossy(), "links": links, "joints": joints, "warnings": warnings }),
        )?;
    } else {
        print::line(format_args!("wrote {}: {links} links, {joints} joints", output.display()))?;
    }
    Ok(Verdict::Done)
}
