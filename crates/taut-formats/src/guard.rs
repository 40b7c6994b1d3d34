//! Keeps a command's outputs off the files that it reads, and off each other.
//!
//! Every read and write of this crate reports here, so a new kind of input is covered without being listed anywhere.
//! Nothing is tracked until [`guard_files`] is called: a program may well load a scene and save it in the same place.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::output::destination;
use crate::{Diagnostic, Result};

static FILES: Mutex<Option<Files>> = Mutex::new(None);

#[derive(Default)]
struct Files {
    inputs: BTreeSet<PathBuf>,
    outputs: Vec<PathBuf>,
}

fn files() -> MutexGuard<'static, Option<Files>> {
    FILES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// From now on, this process refuses to write any file that it has read.
pub fn guard_files() {
    *files() = Some(Files::default());
}

/// Announces files that will be written, and refuses any that was read or is already announced.
///
/// A later attempt to read one of them fails too.
pub fn reserve_outputs<'a>(paths: impl IntoIterator<Item = &'a Path>) -> Result<()> {
    let mut files = files();
    let Some(files) = files.as_mut() else { return Ok(()) };
    for path in paths {
        files.check_output(path)?;
        if let Some(other) = files.outputs.iter().find(|other| is_same_place(path, other)) {
            let error = Diagnostic::new(format!("this is the same file as the output {}", other.display()));
            return Err(error.in_file(path).cure("give each output its own"));
        }
        files.outputs.push(path.to_owned());
    }
    Ok(())
}

pub(crate) fn before_reading(path: &Path) -> Result<()> {
    let mut files = files();
    let Some(files) = files.as_mut() else { return Ok(()) };
    files.inputs.insert(path.to_owned());
    match files.outputs.iter().find(|output| is_same_file(output, path)) {
        Some(output) => Err(overwrites(output, path)),
        None => Ok(()),
    }
}

pub(crate) fn before_writing(path: &Path) -> Result<()> {
    files().as_ref().map_or(Ok(()), |files| files.check_output(path))
}

impl Files {
    fn check_output(&self, output: &Path) -> Result<()> {
        match self.inputs.iter().find(|input| is_same_file(output, input)) {
            Some(input) => Err(overwrites(output, input)),
            None => Ok(()),
        }
    }
}

fn overwrites(output: &Path, input: &Path) -> Diagnostic {
    let error = Diagnostic::new(format!("this would overwrite the input {}", input.display()));
    error.in_file(output).cure("name another file")
}

/// Only regular files are compared, as opening a pipe would wait for its other end.
fn is_same_file(a: &Path, b: &Path) -> bool {
    a.is_file() && b.is_file() && same_file::is_same_file(a, b).unwrap_or(false)
}

/// Whether two paths lead to one file, which need not exist yet.
pub fn is_same_place(a: &Path, b: &Path) -> bool {
    let (Ok(first), Ok(second)) = (destination(a), destination(b)) else { return false };
    let ignores_case = cfg!(any(windows, target_os = "macos"));
    first == second || (ignores_case && first.as_os_str().eq_ignore_ascii_case(&second)) || is_same_file(a, b)
}
