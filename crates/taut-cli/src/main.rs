//! The `taut` command. It parses arguments and prints; the work is done by the libraries.

mod commands;
mod engine;
mod examples;
mod numbers;
mod outcome;
mod pictures;
mod print;
mod progress;
mod scene_args;

use std::process::ExitCode;

use clap::Parser;

/// Rigid bodies, ropes and hair that hold without tuning.
#[derive(Parser)]
#[command(name = "taut", version)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

fn main() -> ExitCode {
    outcome::exit_code(Cli::parse().command.run())
}
