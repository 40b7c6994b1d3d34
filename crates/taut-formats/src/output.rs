//! Writes files so that a failure leaves the earlier file whole.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::TempPath;

use crate::{Diagnostic, Result};

/// Logs run to gigabytes, and the standard 8 KiB would spend their time in system calls.
const BUFFER_BYTES: usize = 1 << 16;

/// Linux follows as many symbolic links before it reports a loop.
const MAX_LINKS: usize = 40;

/// Every unfinished file, by its path. They are kept in one place so that a signal can remove them all.
static DRAFTS: Mutex<BTreeMap<PathBuf, TempPath>> = Mutex::new(BTreeMap::new());

fn drafts() -> MutexGuard<'static, BTreeMap<PathBuf, TempPath>> {
    DRAFTS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Removes every unfinished file, for a process that is about to exit. Any later output blocks for good.
pub fn abandon_outputs() {
    let mut drafts = drafts();
    drafts.clear();
    std::mem::forget(drafts);
}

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

impl Draft {
    fn persist(self) -> io::Result<()> {
        // The lock is held throughout, so that the process cannot exit between taking the file and renaming it.
        let mut drafts = drafts();
        let file = drafts.remove(&self.path).ok_or(ErrorKind::NotFound)?;
        Ok(file.persist(&self.destination)?)
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        drafts().remove(&self.path);
    }
}

impl OutputFile {
    /// Starts a file. Do this before any long work, so that a bad path fails at once.
    pub fn create(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        crate::guard::before_writing(path)?;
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
        let renamed = draft.map_or(Ok(()), |draft| draft.persist());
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

/// The file that writing to `path` replaces or makes: where its symbolic links end, in a canonical folder.
pub(crate) fn destination(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        let (folder, name) = path.parent().zip(path.file_name()).ok_or(ErrorKind::IsADirectory)?;
        let folder = folder.canonicalize()?;
        match path.read_link() {
            Ok(target) => path = folder.join(target),
            Err(_) => return Ok(folder.join(name)),
        }
    }
    Err(io::Error::other("its symbolic links form a loop"))
}

fn open(path: &Path) -> io::Result<(File, Option<Draft>)> {
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        return Ok((File::create(path)?, None));
    }
    let destination = destination(path)?;
    let folder = destination.parent().ok_or(ErrorKind::IsADirectory)?;
    let mut drafts = drafts();
    // Opened here so that it gets the usual permissions, where a temporary file would be private.
    let made = tempfile::Builder::new().prefix(".taut-").suffix(".part").make_in(folder, |path| File::create_new(path));
    let (file, temporary) = made?.into_parts();
    if let Some(existing) = existing {
        // Some file systems have no permissions to keep.
        let _ = file.set_permissions(existing.permissions());
    }
    let draft = Draft { path: temporary.to_path_buf(), destination };
    drafts.insert(draft.path.clone(), temporary);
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
