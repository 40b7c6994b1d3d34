//! Prints without the panic that `println!` gives when a reader such as `head` has gone.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};

use crate::outcome::Error;

/// Prints a result and a newline on standard output.
pub fn line(text: impl Display) -> Result<(), Error> {
    match writeln!(io::stdout().lock(), "{text}") {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(format!("cannot write to standard output: {error}").into())
        }
        _ => Ok(()),
    }
}

/// Prints the one object that `--json` promises.
pub fn json(object: &serde_json::Value) -> Result<(), Error> {
    line(object)
}

/// Prints a remark on standard error.
pub fn note(text: impl Display) {
    // There is nowhere left to report a failure of standard error.
    let _ = writeln!(io::stderr().lock(), "{text}");
}

/// Prints warnings on standard error.
pub fn warnings(warnings: impl IntoIterator<Item = impl Display>) {
    warnings.into_iter().for_each(|warning| note(format_args!("warning: {warning}")));
}
