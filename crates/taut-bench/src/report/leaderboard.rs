//! Each engine's errors at one time step, and its rank.

use super::measures::{MEASURES, Measure, RESOLUTION};
use crate::mechanics::largest;
use crate::row::Row;

/// Gazebo's step, in s.
const MAIN_STEP: f64 = 1e-3;
/// Errors within this ratio of each other tie.
const TIE: f64 = 1.02;

/// One engine under one setting.
pub struct Entrant<'a> {
    pub engine: &'a str,
    pub setting: &'a str,
    pub rows: Vec<&'a Row>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cell {
    Error(f64),
    Failed,
    Unsupported,
    NotMeasured,
}

pub fn same_step(a: f64, b: f64) -> bool {
    (a / b - 1.0).abs() < 1e-6
}

/// The steps at which some measure was run, rising.
pub fn steps(rows: &[Row]) -> Vec<f64> {
    let measured = rows
        .iter()
        .filter(|row| !is_published(row.text("setting")) && MEASURES.iter().any(|m| m.world == row.text("world")));
    distinct(measured.filter_map(|row| row.number("dt")))
}

pub fn distinct(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut values: Vec<_> = values.filter(|&value| value > 0.0).collect();
    values.sort_by(f64::total_cmp);
    values.dedup_by(|a, b| same_step(*a, *b));
    values
}

pub fn main_step(steps: &[f64]) -> Option<f64> {
    steps.iter().copied().min_by(|a, b| (a / MAIN_STEP).ln().abs().total_cmp(&(b / MAIN_STEP).ln().abs()))
}

pub fn is_published(setting: &str) -> bool {
    setting.starts_with("published")
}

pub fn entrants(rows: &[Row]) -> Vec<Entrant<'_>> {
    let mut rows: Vec<_> = rows.iter().filter(|row| row.text("status") != "missing").collect();
    let key = |row: &Row| {
        (
            is_published(row.text("setting")),
            row.text("engine").to_owned(),
            row.text("setting") != "default",
            row.text("setting").to_owned(),
        )
    };
    rows.sort_by_cached_key(|row| key(row));
    let groups = rows.chunk_by(|a, b| key(a) == key(b));
    groups
        .map(|rows| Entrant { engine: rows[0].text("engine"), setting: rows[0].text("setting"), rows: rows.to_vec() })
        .collect()
}

impl<'a> Entrant<'a> {
    pub fn name(&self) -> String {
        format!("{} ({})", self.engine, self.setting)
    }

    pub fn runs_of(&self, world: &str, dt: f64) -> impl Iterator<Item = &'a Row> {
        self.rows
            .iter()
            .copied()
            .filter(move |row| row.text("world") == world && row.number("dt").is_some_and(|own| same_step(own, dt)))
    }

    pub fn cell(&self, measure: &Measure, dt: f64) -> Cell {
        let has = |status: &str| self.runs_of(measure.world, dt).any(|row| row.text("status") == status);
        let mut errors = self.runs_of(measure.world, dt).filter_map(|row| row.number(measure.column)).peekable();
        match errors.peek() {
            _ if has("failed") => Cell::Failed,
            Some(_) => Cell::Error(largest(errors)),
            None if has("unsupported") => Cell::Unsupported,
            None => Cell::NotMeasured,
        }
    }
}

impl Cell {
    /// What it is ranked by. A failure is worse than any error, and the rest take no part.
    pub fn badness(self) -> Option<f64> {
        match self {
            Self::Error(error) => Some(error.max(RESOLUTION)),
            Self::Failed => Some(f64::INFINITY),
            Self::Unsupported | Self::NotMeasured => None,
        }
    }

    pub fn beats(self, other: Self) -> bool {
        self.badness().zip(other.badness()).is_some_and(|(own, other)| own * TIE < other)
    }

    pub fn text(self) -> String {
        match self {
            Self::Error(error) => super::measures::short(error),
            Self::Failed => "failed".into(),
            Self::Unsupported => "cannot".into(),
            Self::NotMeasured => String::new(),
        }
    }
}

pub struct Standing<'a> {
    pub entrant: &'a Entrant<'a>,
    /// One for each of the leaderboard's measures.
    pub cells: Vec<Cell>,
    /// For each cell, whether nobody beats it.
    pub best: Vec<bool>,
    /// `None` for published results and for the settings that run only on triball.
    pub mean_rank: Option<f64>,
}

pub struct Leaderboard<'a> {
    pub measures: Vec<&'static Measure>,
    /// Best first.
    pub standings: Vec<Standing<'a>>,
}

impl<'a> Leaderboard<'a> {
    pub fn new(entrants: &'a [Entrant<'a>], dt: f64) -> Self {
        let is_run = |measure: &&Measure| entrants.iter().any(|entrant| entrant.cell(measure, dt) != Cell::NotMeasured);
        let measures: Vec<_> = MEASURES.iter().filter(is_run).collect();
        let cells_of = |entrant: &Entrant| measures.iter().map(|measure| entrant.cell(measure, dt)).collect::<Vec<_>>();
        let mut table: Vec<_> = entrants.iter().map(|entrant| (entrant, cells_of(entrant))).collect();
        table.retain(|(_, cells)| cells.iter().any(|&cell| cell != Cell::NotMeasured));
        let is_ranked = |entrant: &Entrant| ["default", "accurate"].contains(&entrant.setting);
        // Those who tie share their places.
        let rank = |(i, &cell): (usize, &Cell)| {
            let field = || table.iter().filter(|(entrant, _)| is_ranked(entrant)).map(|(_, cells)| cells[i]);
            let ahead = field().filter(|other| other.beats(cell)).count();
            let not_behind = field().filter(|&other| other.badness().is_some() && !cell.beats(other)).count();
            cell.badness().map(|_| (ahead + 1 + not_behind) as f64 / 2.0)
        };
        let standing = |(entrant, cells): &(&'a Entrant, Vec<Cell>)| {
            let ranks: Vec<_> = cells.iter().enumerate().filter_map(rank).collect();
            let is_best = |(i, &cell): (usize, &Cell)| {
                matches!(cell, Cell::Error(_)) && !table.iter().any(|(_, other)| other[i].beats(cell))
            };
            Standing {
                entrant,
                best: cells.iter().enumerate().map(is_best).collect(),
                cells: cells.clone(),
                mean_rank: (is_ranked(entrant) && !ranks.is_empty())
                    .then(|| ranks.iter().sum::<f64>() / ranks.len() as f64),
            }
        };
        let mut standings: Vec<_> = table.iter().map(standing).collect();
        standings.sort_by(|a, b| a.mean_rank.unwrap_or(f64::INFINITY).total_cmp(&b.mean_rank.unwrap_or(f64::INFINITY)));
        Self { measures, standings }
    }
}
