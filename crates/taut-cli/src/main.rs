//! The `taut` executable.

use std::process::ExitCode;

fn main() -> ExitCode {
    taut_cli::run(&[], std::env::args_os().skip(1)).into()
}
