//! Why bytes were refused.

use std::fmt::{self, Display};

/// Why bytes were refused.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// What the snapshot is: "cut short", say.
    pub fault: String,
    /// What to do about it.
    pub cure: String,
}

impl Error {
    /// For bytes that no release wrote as they are.
    #[cold]
    pub fn damaged(how: impl Display) -> Self {
        Self::new(how, "load a copy that is not damaged")
    }

    #[cold]
    pub(crate) fn new(fault: impl Display, cure: impl Display) -> Self {
        Self { fault: fault.to_string(), cure: cure.to_string() }
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the snapshot is {}; {}", self.fault, self.cure)
    }
}

impl std::error::Error for Error {}
