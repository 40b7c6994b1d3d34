//! Runs the command in a scratch folder and reads what it wrote.

use std::fs;
use std::process::{Command, Output};

use serde_json::Value;
use taut_scene::Vec3;

/// A scratch folder that the command runs in.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn empty() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// A folder whose `scene.toml` is this text.
    pub fn with_scene(text: &str) -> Self {
        let folder = Self::empty();
        folder.write("scene.toml", text);
        folder
    }

    pub fn path(&self, name: &str) -> std::path::PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::write(self.0.path().join(name), text).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    pub fn file_count(&self) -> usize {
        fs::read_dir(self.0.path()).unwrap().count()
    }

    /// The command with these space-separated arguments.
    pub fn command(&self, words: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_taut"));
        command.current_dir(self.0.path()).args(words.split_whitespace());
        command
    }

    #[track_caller]
    pub fn exits(&self, status: i32, words: &str) -> Output {
        let output = self.command(words).output().unwrap();
        assert_eq!(output.status.code(), Some(status), "taut {words}: {}", String::from_utf8_lossy(&output.stderr));
        output
    }

    #[track_caller]
    pub fn json(&self, words: &str) -> Value {
        serde_json::from_slice(&self.exits(0, &format!("{words} --json")).stdout).unwrap()
    }

    /// The message of a command that must be refused as bad input.
    #[track_caller]
    pub fn refusal(&self, words: &str) -> String {
        let output = self.exits(2, words);
        assert!(output.stdout.is_empty());
        String::from_utf8(output.stderr).unwrap()
    }

    /// The rows of a CSV file that has no quoted cells, without its header.
    pub fn rows(&self, name: &str) -> Vec<Vec<String>> {
        self.read(name).lines().skip(1).map(|row| row.split(',').map(str::to_owned).collect()).collect()
    }

    /// A body's positions in `log.csv`.
    pub fn track(&self, body: &str) -> Vec<Vec3> {
        self.rows("log.csv").iter().filter(|row| row[1] == body).map(|row| cells(row, 2)).collect()
    }
}

/// Three cells of a row, from `first` on.
pub fn cells(row: &[String], first: usize) -> Vec3 {
    [0, 1, 2].map(|offset| row[first + offset].parse::<f64>().unwrap()).into()
}

pub fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is not a number"))
}

pub fn vector(value: &Value) -> Vec3 {
    [0, 1, 2].map(|index| number(&value[index])).into()
}

#[track_caller]
pub fn assert_close(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "{found} is not within {tolerance} of {expected}");
}
