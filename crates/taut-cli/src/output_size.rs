//! Refuses an output that a slip in a flag would make fill the disk.

use std::path::Path;

use crate::outcome::Error;

/// The largest file that is written, in GB: three times the log of 100,000 bodies over 10 s.
const MAX_GIGABYTES: f64 = 50.0;

/// Checks the expected size of a file. A pipe or a device takes any amount.
pub fn check(flag: &str, path: &Path, bytes: f64, cure: &str) -> Result<(), Error> {
    let gigabytes = bytes / 1e9;
    if gigabytes <= MAX_GIGABYTES || path.metadata().is_ok_and(|existing| !existing.is_file()) {
        return Ok(());
    }
    let path = path.display();
    Err(format!("{flag} {path}: this would take about {gigabytes:.0} GB, over the limit of {MAX_GIGABYTES} GB; {cure}")
        .into())
}
