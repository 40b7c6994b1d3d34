//! The scenes that are built into the command.

use taut_formats::{LoadOptions, Loaded, from_toml, suggest};

/// A built-in scene.
pub struct Example {
    /// Its file's name, without the extension.
    pub name: &'static str,
    /// Its TOML source.
    pub text: &'static str,
}

/// Every built-in scene, in order of name.
pub const EXAMPLES: &[Example] = include!(concat!(env!("OUT_DIR"), "/examples.rs"));

impl Example {
    /// Finds an example, taking `-` for `_`. The error is the cure for a name that is none.
    pub fn find(name: &str) -> Result<&'static Self, String> {
        let found = EXAMPLES.iter().find(|example| example.name.eq_ignore_ascii_case(&name.replace('-', "_")));
        found.ok_or_else(|| suggest(name, EXAMPLES.iter().map(|example| example.name)))
    }

    /// The sentence on its first line.
    pub fn description(&self) -> &'static str {
        self.text.lines().next().unwrap_or_default().trim_start_matches('#').trim()
    }

    /// Reads the scene.
    pub fn load(&self) -> taut_formats::Result<Loaded> {
        from_toml(self.text, "", &LoadOptions::default()).map_err(|error| error.in_file(self.name))
    }
}
