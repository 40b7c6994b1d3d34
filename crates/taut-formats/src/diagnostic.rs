//! Errors and warnings.

use std::fmt;
use std::path::{Path, PathBuf};

/// A result that fails with a [`Diagnostic`].
pub type Result<T> = std::result::Result<T, Diagnostic>;

/// Longer values are cut in messages, so that a stray megabyte does not flood the terminal.
const SHOWN_VALUE_CHARS: usize = 80;

/// An error or a warning about a file. It prints as `file:line: field = value: message; cure`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic(Box<Details>);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Details {
    message: String,
    file: Option<PathBuf>,
    line: Option<usize>,
    field: Option<String>,
    value: Option<String>,
    cure: Option<String>,
}

impl Diagnostic {
    /// Says what is wrong, in lower case and with no full stop.
    pub fn new(message: impl Into<String>) -> Self {
        Self(Box::new(Details { message: message.into(), ..Details::default() }))
    }

    /// Names the file, unless one is named already: the innermost of nested files is the one at fault.
    #[doc(hidden)]
    pub fn in_file(mut self, file: impl AsRef<Path>) -> Self {
        self.0.file.get_or_insert_with(|| file.as_ref().to_owned());
        self
    }

    /// Names the line, counted from 1.
    #[doc(hidden)]
    pub fn at_line(mut self, line: usize) -> Self {
        self.0.line = Some(line);
        self
    }

    /// Names the key, element or flag.
    #[doc(hidden)]
    pub fn field(mut self, field: impl Into<String>) -> Self {
        self.0.field = Some(field.into());
        self
    }

    /// Shows the value that was found.
    #[doc(hidden)]
    pub fn value(mut self, value: impl fmt::Display) -> Self {
        let whole = value.to_string();
        let words = whole.split_whitespace().flat_map(|word| " ".chars().chain(word.chars())).skip(1);
        let mut shown = words.map(|c| if c.is_control() { char::REPLACEMENT_CHARACTER } else { c });
        let mut text: String = shown.by_ref().take(SHOWN_VALUE_CHARS).collect();
        text.extend(shown.next().map(|_| '…'));
        self.0.value = Some(text);
        self
    }

    /// Says what to do about it.
    ///
    /// ```
    /// let error = taut_formats::Diagnostic::new("a radius cannot be negative")
    ///     .in_file("ball.toml")
    ///     .at_line(3)
    ///     .field("sphere")
    ///     .value(-0.5)
    ///     .cure("give a length above zero");
    /// assert_eq!(error.to_string(), "ball.toml:3: sphere = -0.5: a radius cannot be negative; give a length above zero");
    /// ```
    #[doc(hidden)]
    pub fn cure(mut self, cure: impl Into<String>) -> Self {
        self.0.cure = Some(cure.into());
        self
    }

    /// Turns an error into a warning, which says what is done about it.
    pub(crate) fn with_outcome(mut self, outcome: &str) -> Self {
        self.0.message += &format!(", so {outcome}");
        self
    }

    /// What is wrong, without the place or the cure.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The file at fault.
    pub fn file(&self) -> Option<&Path> {
        self.0.file.as_deref()
    }

    /// The line at fault, counted from 1.
    pub fn line(&self) -> Option<usize> {
        self.0.line
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { message, file, line, field, value, cure } = &*self.0;
        match (file, line) {
            (Some(file), Some(line)) => write!(f, "{}:{line}: ", file.display())?,
            (Some(file), None) => write!(f, "{}: ", file.display())?,
            (None, Some(line)) => write!(f, "line {line}: ")?,
            (None, None) => {}
        }
        match (field, value) {
            (Some(field), Some(value)) => write!(f, "{field} = {value}: ")?,
            (Some(one), None) | (None, Some(one)) => write!(f, "{one}: ")?,
            (None, None) => {}
        }
        f.write_str(message)?;
        cure.iter().try_for_each(|cure| write!(f, "; {cure}"))
    }
}

impl std::error::Error for Diagnostic {}

impl From<taut_scene::SimError> for Diagnostic {
    fn from(error: taut_scene::SimError) -> Self {
        Self::new(error.to_string())
    }
}
