//! `taut examples`: lists the built-in scenes, or prints one.

use crate::examples::{EXAMPLES, Example};
use crate::outcome::{Outcome, Verdict};
use crate::print;

/// The arguments of `taut examples`.
#[derive(clap::Args)]
pub struct Args {
    /// Print this scene's TOML, to start a scene of your own from
    name: Option<String>,
}

/// Prints the list or the scene.
pub fn run(args: &Args) -> Outcome {
    if let Some(name) = &args.name {
        let example = Example::find(name).map_err(|cure| format!("there is no example `{name}`; {cure}"))?;
        print::line(example.text.trim_end())?;
    } else {
        let width = EXAMPLES.iter().map(|example| example.name.len()).max().unwrap_or(0);
        for example in EXAMPLES {
            print::line(format_args!("{:width$}  {}", example.name, example.description()))?;
        }
    }
    Ok(Verdict::Done)
}
