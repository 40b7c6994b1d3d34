//! The `taut` command. It parses arguments and prints; the work is done by the libraries.
//!
//! This is a library only so that the Python package can hold the command too.

mod commands;
mod engine;
mod examples;
mod numbers;
mod outcome;
mod output_size;
mod pictures;
mod print;
mod progress;
mod scene_args;
mod signals;

use std::ffi::OsString;

use clap::Parser;

/// Shared with the Python package. Not part of the API.
#[doc(hidden)]
pub mod internal {
    pub use crate::scene_args::SceneArgs;

    /// The names of the built-in scenes.
    pub fn examples() -> Vec<&'static str> {
        crate::examples::EXAMPLES.iter().map(|example| example.name).collect()
    }
}

/// Rigid bodies, ropes and hair that hold without tuning.
#[derive(Parser)]
#[command(name = "taut", bin_name = "taut", version)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

/// Runs the command with the arguments after its name, and returns its exit status.
///
/// `itself` is the program, with any first arguments, that starts the command again in another process; it is empty if
/// that is the running executable. The command may take over Ctrl-C, so the process should end when this returns.
#[doc(hidden)]
pub fn run(itself: &[OsString], arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let cli = Cli::parse_from(std::iter::once("taut".into()).chain(arguments));
    outcome::exit_status(cli.command.run(itself))
}
