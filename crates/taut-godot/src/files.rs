//! Reads files through Godot, since an exported game keeps them in a pack and not on the disk.

use std::time::{Duration, Instant};

use godot::classes::FileAccess;
use godot::classes::file_access::ModeFlags;
use godot::prelude::*;
use taut_formats::{Diagnostic, MAX_FILE_BYTES};

use crate::engine::in_editor;

/// How often the editor looks for files that have been written again.
const POLL: Duration = Duration::from_millis(500);

/// Reads a file, and hands its bytes and its name to a parser.
pub fn read<T>(path: &GString, parse: impl Fn(&[u8], String) -> taut_formats::Result<T>) -> taut_formats::Result<T> {
    let fault = |message: String, cure| Diagnostic::new(message).cure(cure).in_file(path.to_string());
    if !FileAccess::file_exists(path) {
        return Err(fault("there is no such file".into(), "check the path"));
    }
    let unreadable = || fault(format!("cannot read the file: {:?}", FileAccess::get_open_error()), "check its rights");
    let mut file = FileAccess::open(path, ModeFlags::READ).ok_or_else(unreadable)?;
    let length = file.get_length();
    if length > MAX_FILE_BYTES {
        return Err(fault("the file is over the limit of 1 GiB".into(), "split it"));
    }
    parse(file.get_buffer(length as i64).as_slice(), path.to_string())
}

/// Notices, in the editor, that files have been written, made or removed.
pub struct FileWatch {
    files: Vec<(GString, Option<(u64, u64)>)>,
    polled: Instant,
}

impl FileWatch {
    pub fn new(paths: &[&GString]) -> Self {
        let watched = paths.iter().filter(|path| in_editor() && !path.is_empty());
        Self { files: watched.map(|&path| (path.clone(), stamp(path))).collect(), polled: Instant::now() }
    }

    pub fn has_changed(&mut self) -> bool {
        if self.polled.elapsed() < POLL {
            return false;
        }
        self.polled = Instant::now();
        self.files.iter().any(|(path, old)| stamp(path) != *old)
    }
}

/// Times are in whole seconds, so only the length tells a file from the half of it that was there a moment ago.
fn stamp(path: &GString) -> Option<(u64, u64)> {
    let file = FileAccess::file_exists(path).then(|| FileAccess::open(path, ModeFlags::READ))??;
    Some((FileAccess::get_modified_time(path), file.get_length()))
}
