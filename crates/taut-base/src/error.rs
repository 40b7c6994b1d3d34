//! What the engine says when it refuses input.

use std::fmt::{self, Display};

/// Why a call was refused. A refused call changes nothing.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Error {
    /// A value that the engine cannot use.
    #[non_exhaustive]
    Invalid {
        /// What the value was meant for.
        field: String,
        /// The value, with its unit.
        value: String,
        /// What to give instead.
        cure: String,
    },
    /// An id whose object was removed.
    #[non_exhaustive]
    Gone {
        /// The kind of object and its number.
        id: String,
    },
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Invalid { field, value, cure } => write!(f, "{field} is {value}; {cure}"),
            Self::Gone { id } => {
                write!(f, "{id} is gone: it was removed, or belongs to another world; use the id of one that exists")
            }
        }
    }
}

impl std::error::Error for Error {}

impl Error {
    #[doc(hidden)]
    #[cold]
    pub fn invalid(field: impl Display, value: impl Display, cure: impl Display) -> Self {
        Self::Invalid { field: field.to_string(), value: value.to_string(), cure: cure.to_string() }
    }

    #[doc(hidden)]
    #[cold]
    pub fn gone(id: impl Display) -> Self {
        Self::Gone { id: id.to_string() }
    }

    /// Names the object that the field belongs to.
    #[doc(hidden)]
    #[cold]
    pub fn of(self, owner: impl Display) -> Self {
        match self {
            Self::Invalid { field, value, cure } => Self::Invalid { field: format!("{field} of {owner}"), value, cure },
            other => other,
        }
    }
}
