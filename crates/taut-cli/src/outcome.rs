//! How a command ends.

/// What every subcommand returns. An error is bad input or usage, and exits with status 2.
pub type Outcome = Result<Verdict, Error>;

/// Any error whose message is fit for the user. A `String` converts with `.into()`.
pub type Error = Box<dyn std::error::Error>;

/// The end of a command that could do its work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Exit status 0.
    Done,
    /// A check found a problem, or the simulation diverged: exit status 1.
    Problem,
}

/// The status that shells give for Ctrl-C.
pub const INTERRUPTED_STATUS: u8 = 130;

/// A signal stopped the command.
#[derive(Debug)]
pub struct Interrupted;

impl std::fmt::Display for Interrupted {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("interrupted; unfinished files were not written")
    }
}

impl std::error::Error for Interrupted {}

/// Prints the error, if there is one, and gives the exit status.
pub fn exit_status(outcome: Outcome) -> u8 {
    match outcome {
        Ok(Verdict::Done) => 0,
        Ok(Verdict::Problem) => 1,
        Err(error) => {
            crate::print::note(format_args!("error: {error}"));
            if error.is::<Interrupted>() { INTERRUPTED_STATUS } else { 2 }
        }
    }
}
