//! `taut completions`: prints a shell's completion script.

use clap::CommandFactory;
use clap_complete::Shell;

use crate::outcome::{Outcome, Verdict};
use crate::{Cli, print};

/// The arguments of `taut completions`.
#[derive(clap::Args)]
#[command(after_help = "For bash, put this in ~/.bashrc:\n  source <(taut completions bash)")]
pub struct Args {
    /// The shell
    #[arg(ignore_case = true)]
    shell: Shell,
}

/// Prints the script.
pub fn run(args: &Args) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "taut", &mut script);
    print::line(String::from_utf8_lossy(&script).trim_end())?;
    Ok(Verdict::Done)
}
