//! Little-endian binary files, whose counts are checked against their size before anything is allocated.

use crate::{Diagnostic, Result};

pub(super) type Word = [u8; 4];

/// A place in a file.
pub(super) struct Cursor<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(bytes: &'a [u8]) -> Result<Self> {
        if bytes.starts_with(b"version https://git-lfs") {
            return Err(Diagnostic::new("this is a Git LFS pointer, not the file itself").cure("run `git lfs pull`"));
        }
        Ok(Self { bytes, at: 0 })
    }

    pub fn seek(&mut self, offset: u32) -> &mut Self {
        self.at = offset as usize;
        self
    }

    /// `count` items of `size` bytes each.
    pub fn take(&mut self, count: u64, size: usize, what: &str) -> Result<&'a [u8]> {
        let end = self.at as u128 + u128::from(count) * size as u128;
        let length = self.bytes.len();
        if end > length as u128 {
            let problem = format!("the file ends at byte {length}, but {what} would reach byte {end}");
            return Err(Diagnostic::new(problem).cure("it is cut off or damaged, so copy or export it again"));
        }
        Ok(&self.bytes[std::mem::replace(&mut self.at, end as usize)..end as usize])
    }

    /// `count` records of `width` words each.
    pub fn words(&mut self, count: u64, width: usize, what: &str) -> Result<&'a [Word]> {
        Ok(self.take(count, 4 * width, what)?.as_chunks().0)
    }

    pub fn whole(&mut self, what: &str) -> Result<u32> {
        Ok(u32::from_le_bytes(self.words(1, 1, what)?[0]))
    }
}

/// The first `N` numbers of a record.
pub(super) fn floats<const N: usize>(record: &[Word]) -> [f32; N] {
    std::array::from_fn(|index| f32::from_le_bytes(record[index]))
}

pub(super) fn no_strands() -> Diagnostic {
    Diagnostic::new("the groom has no strands").cure("export it again with its curves selected")
}
