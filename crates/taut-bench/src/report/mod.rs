//! Ranks and plots a sweep's results.

mod html;
mod leaderboard;
mod markdown;
mod measures;
mod plot;
mod published;

use std::fs;
use std::path::{Path, PathBuf};

use taut_formats::{Diagnostic, Result};

use crate::logs::Table;
use crate::row::Row;
use crate::sweep::{RUNS_FOLDER, SCORES_FILE};

/// The results of a sweep, and any published ones that are shown beside them.
#[derive(Clone, Debug)]
pub struct Report {
    rows: Vec<Row>,
}

impl Report {
    /// Gathers the rows of every run in a sweep's folder, finished or not.
    pub fn read(folder: impl AsRef<Path>) -> Result<Self> {
        let folder = folder.as_ref();
        let mut files = Vec::new();
        find_scores(&folder.join(RUNS_FOLDER), 3, &mut files);
        if files.is_empty() {
            return Err(Diagnostic::new("there are no runs here")
                .in_file(folder)
                .cure("give the --out folder of `taut bench run`"));
        }
        let mut rows = Vec::new();
        for file in files {
            let read =
                Table::read(&file)?.rows("status").unwrap_or_else(|| Err(Diagnostic::new("it has no column status")));
            rows.extend(read.map_err(|error| error.in_file(&file))?);
        }
        Ok(Self { rows })
    }

    /// Adds a result file of Gazebo's benchmark, in either of its layouts.
    pub fn add_published(&mut self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        self.rows.extend(published::read(path).map_err(|error| error.in_file(path))?);
        Ok(())
    }

    /// Every row.
    pub fn rows(&self) -> &[Row] {
        &self.rows
    }

    /// One page that needs no network and no script.
    pub fn html(&self) -> String {
        html::page(&self.rows)
    }

    /// The leaderboard at the step `dt` in s, or else at the one nearest 1 ms, as Markdown.
    ///
    /// Each engine in `compared` gets a column beside the best of all the others.
    pub fn markdown(&self, dt: Option<f64>, compared: &[&str]) -> Result<String> {
        let steps = leaderboard::steps(&self.rows);
        let step = match dt {
            None => leaderboard::main_step(&steps),
            Some(dt) => {
                Some(steps.iter().copied().find(|&step| leaderboard::same_step(step, dt)).ok_or_else(|| {
                    Diagnostic::new("nothing was run at this step")
                        .field("dt")
                        .value(dt)
                        .cure(format!("choose from {steps:?}"))
                })?)
            }
        };
        Ok(markdown::summary(&self.rows, step, compared))
    }
}

/// Scores lie at engine/setting/run, and those of a missing engine at engine.
fn find_scores(folder: &Path, depth: u32, found: &mut Vec<PathBuf>) {
    found.extend(Some(folder.join(SCORES_FILE)).filter(|file| file.is_file()));
    if depth > 0 {
        let mut inside: Vec<_> =
            fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
        inside.sort();
        inside.iter().for_each(|folder| find_scores(folder, depth - 1, found));
    }
}
