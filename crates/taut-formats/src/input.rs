//! Reads files as people really save them.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};

use crate::{Diagnostic, Result};

/// The largest file that is read, in bytes: 1 GiB, some ten times a world of 100,000 links.
pub const MAX_FILE_BYTES: u64 = 1 << 30;

/// A path's extension in lower case; empty if it has none.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Reads a whole file of at most [`MAX_FILE_BYTES`].
pub fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    crate::guard::before_reading(path)?;
    read_limited(path).map_err(|error| {
        match error.kind() {
            ErrorKind::NotFound => Diagnostic::new("there is no such file").cure("check the path"),
            ErrorKind::IsADirectory => Diagnostic::new("this is a folder").cure("name a file inside it"),
            ErrorKind::FileTooLarge => Diagnostic::new("the file is over the limit of 1 GiB").cure("split it"),
            _ => Diagnostic::new(format!("cannot read the file: {error}")),
        }
        .in_file(path)
    })
}

fn read_limited(path: &Path) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    if file.metadata()?.len() > MAX_FILE_BYTES {
        return Err(ErrorKind::FileTooLarge.into());
    }
    // A pipe or a device has no length to check beforehand.
    let mut bytes = Vec::new();
    if file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_FILE_BYTES {
        return Err(ErrorKind::FileTooLarge.into());
    }
    Ok(bytes)
}

/// Reads a text file; see [`decode_text`].
pub fn read_text(path: &Path) -> Result<String> {
    decode_text(read_bytes(path)?).map_err(|error| error.in_file(path))
}

/// Decodes UTF-8, or UTF-16 with a byte-order mark. Lines end in `\n` afterwards.
///
/// Other bytes become U+FFFD, so that an accent in an exporter's comment does not cost the file.
pub fn decode_text(bytes: Vec<u8>) -> Result<String> {
    decode_as(UTF_8, &bytes)
}

/// Like [`decode_text`], for a format that names its own encoding. A byte-order mark still wins.
pub(crate) fn decode_as(encoding: &'static Encoding, bytes: &[u8]) -> Result<String> {
    let mut text = encoding.decode(bytes).0.into_owned();
    if text.contains('\r') {
        text = text.replace("\r\n", "\n").replace('\r', "\n");
    }
    let Some(offset) = text.find('\0') else { return Ok(text) };
    let error = Diagnostic::new("this is not text, or it is damaged").cure("save it as UTF-8");
    Err(error.at_line(LineIndex::new(&text).line_of(offset)))
}

/// Turns byte offsets into line numbers in logarithmic time, so that many warnings stay cheap.
#[derive(Clone, Debug)]
pub struct LineIndex {
    line_ends: Vec<usize>,
}

impl LineIndex {
    /// Finds the lines of a text.
    pub fn new(text: &str) -> Self {
        Self { line_ends: text.match_indices('\n').map(|(offset, _)| offset).collect() }
    }

    /// The line that holds a byte, counted from 1.
    pub fn line_of(&self, offset: usize) -> usize {
        1 + self.line_ends.partition_point(|&end| end < offset)
    }
}

/// Reads a plain number, a fraction such as `1/60`, or an angle such as `30 deg`, which it gives in radians.
pub fn parse_number(text: &str) -> Option<f64> {
    let plain = |text: &str| text.trim().parse::<f64>().ok();
    match (text.trim_end().strip_suffix("deg").or(text.strip_suffix('°')), text.split_once('/')) {
        (Some(degrees), _) => Some(plain(degrees)?.to_radians()),
        (_, Some((above, below))) => Some(plain(above)? / plain(below)?),
        _ => plain(text),
    }
}
