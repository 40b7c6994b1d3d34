//! Writes files so that a failure leaves the earlier file whole.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering};

use crate::{Diagnostic, Result};

/// Logs run to gigabytes, and the standard 8 KiB would spend their time in system calls.
const BUFFER_BYTES: usize = 1 << 16;

/// A buffered file that is written beside its place and renamed by [`commit`](Self::commit).
///
/// Dropping it uncommitted removes what was written. A pipe or a device is written in place.
#[derive(Debug)]
pub struct OutputFile {
    path: PathBuf,
    writer: BufWriter<File>,
    draft: Option<Draft>,
}

#[derive(Debug)]
struct Draft {
    path: PathBuf,
    destination: PathBuf,
}

impl Drop for Draft {
    fn drop(&mut self) {
        // After a commit there is nothing left to remove.
        let _ = fs::remove_file(&self.path);
    }
}

impl OutputFile {
    /// Starts a file. Do this before any long work, so that a bad path fails at once.
    pub fn create(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let (file, draft) = open(path).map_err(|error| write_error(path, &error))?;
        Ok(Self { path: path.to_owned(), writer: BufWriter::with_capacity(BUFFER_BYTES, file), draft })
    }

    /// Where the file will be.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Describes a failure to write this file.
    pub fn error(&self, error: &io::Error) -> Diagnostic {
        write_error(&self.path, error)
    }

    /// Puts the file in its place.
    pub fn commit(self) -> Result<()> {
        let Self { path, writer, draft } = self;
        drop(writer.into_inner().map_err(|error| write_error(&path, error.error()))?);
        let renamed = draft.map_or(Ok(()), |draft| fs::rename(&draft.path, &draft.destination));
        renamed.map_err(|error| write_error(&path, &error))
    }
}

impl Write for OutputFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

/// Writes a whole file through an [`OutputFile`].
pub fn write_file(path: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> Result<()> {
    let mut file = OutputFile::create(path)?;
    file.write_all(contents.as_ref()).map_err(|error| file.error(&error))?;
    file.commit()
}

fn open(path: &Path) -> io::Result<(File, Option<Draft>)> {
    static DRAFTS: AtomicU32 = AtomicU32::new(0);
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        return Ok((File::create(path)?, None));
    }
    // Follow a symbolic link, which the rename would otherwise replace.
    let destination = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let name = format!(".taut-{}-{}.part", std::process::id(), DRAFTS.fetch_add(1, Ordering::Relaxed));
    let draft = Draft { path: destination.with_file_name(name), destination };
    let file = File::create(&draft.path)?;
    if let Some(existing) = existing {
        // Some file systems have no permissions to keep.
        let _ = file.set_permissions(existing.permissions());
    }
    Ok((file, Some(draft)))
}

fn write_error(path: &Path, error: &io::Error) -> Diagnostic {
    match error.kind() {
        ErrorKind::NotFound => Diagnostic::new("cannot write here, as the folder does not exist").cure("create it"),
        ErrorKind::IsADirectory => Diagnostic::new("this is a folder").cure("name a file to write"),
        _ => Diagnostic::new(format!("cannot write the file: {error}")),
    }
    .in_file(path)
}
