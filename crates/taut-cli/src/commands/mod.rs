//! One module for each subcommand.

mod bench;
mod completions;
mod convert;
mod doctor;
mod examples;
mod hair;
mod info;
mod run;
mod view;

use std::ffi::OsString;

use crate::outcome::Outcome;

/// The subcommands.
#[derive(clap::Subcommand)]
pub enum Command {
    /// Simulate a scene
    Run(Box<run::Args>),
    /// Poke a running scene in the browser
    View(Box<view::Args>),
    /// Find why a scene misbehaves, and prove the cure
    Doctor(Box<doctor::Args>),
    /// Simulate grooms on a moving head
    Hair(Box<hair::Args>),
    /// List the built-in scenes, or print one
    Examples(examples::Args),
    /// List the links, joints and masses of a scene or a robot
    Info(info::Args),
    /// Write a scene or a robot as TOML or SDFormat
    Convert(convert::Args),
    /// Score physics engines against exact answers
    #[command(subcommand)]
    Bench(bench::Command),
    /// Print a script that completes the command in a shell
    Completions(completions::Args),
}

impl Command {
    /// Does what the user asked.
    pub fn run(self, itself: &[OsString]) -> Outcome {
        // The sandbox writes nothing, and reads its scene again and again.
        if !matches!(self, Self::View(_)) {
            crate::signals::watch();
        }
        // A sweep resumes by reading and rewriting the files in its own folder.
        if !matches!(self, Self::View(_) | Self::Bench(bench::Command::Run(_) | bench::Command::Adapter(_))) {
            taut_formats::guard_files();
        }
        match self {
            Self::Run(args) => run::run(&args),
            Self::View(args) => view::run(&args),
            Self::Doctor(args) => doctor::run(&args),
            Self::Hair(args) => hair::run(&args),
            Self::Examples(args) => examples::run(&args),
            Self::Info(args) => info::run(&args),
            Self::Convert(args) => convert::run(&args),
            Self::Bench(command) => command.run(itself),
            Self::Completions(args) => completions::run(&args),
        }
    }
}
