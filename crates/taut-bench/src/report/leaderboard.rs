//! Each engine's errors at one time step or for one cost, and its rank.

use super::measures::{MEASURES, Measure, RESOLUTION};
use crate::mechanics::largest;
use crate::row::Row;

/// Gazebo's step, in s.
const MAIN_STEP: f64 = 1e-3;
/// Errors within this ratio of each other tie.
const TIE: f64 = 1.02;
/// The speeds at which engines are ranked, in simulated seconds for each second of processor time.
pub const PACES: [f64; 3] = [1000.0, 100.0, 10.0];
/// The setting of an entrant that has all of an engine's runs.
const ANY: &str = "any";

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
    /// None of its runs was as fast as is asked.
    Slow,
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

/// One entrant for each engine, with its runs at every setting. Published times come from other machines, and are left out.
pub fn engines<'a>(entrants: &[Entrant<'a>]) -> Vec<Entrant<'a>> {
    let own: Vec<_> = entrants.iter().filter(|entrant| !is_published(entrant.setting)).collect();
    let merged = |same: &[&Entrant<'a>]| Entrant {
        engine: same[0].engine,
        setting: ANY,
        rows: same.iter().flat_map(|entrant| entrant.rows.iter().copied()).collect(),
    };
    own.chunk_by(|a, b| a.engine == b.engine).map(merged).collect()
}

/// The mean cost of some runs; NaN if there are none. Published times are left out.
pub fn time_ratio<'a>(rows: impl Iterator<Item = &'a Row>) -> f64 {
    let ratios: Vec<_> =
        rows.filter(|row| !is_published(row.text("setting"))).filter_map(|row| row.number("timeRatio")).collect();
    ratios.iter().sum::<f64>() / ratios.len() as f64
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

    /// Its least error at any setting and step that keeps up this pace.
    fn cell_at_pace(&self, measure: &Measure, pace: f64) -> Cell {
        let rows: Vec<Row> =
            self.rows.iter().filter(|row| row.text("world") == measure.world).map(|&row| row.clone()).collect();
        let mut cells = Vec::new();
        for setting in entrants(&rows) {
            for dt in steps(&rows) {
                let is_slow = time_ratio(setting.runs_of(measure.world, dt)) * pace > 1.0;
                let cell = setting.cell(measure, dt);
                cells.push(if is_slow && matches!(cell, Cell::Error(_)) { Cell::Slow } else { cell });
            }
        }
        let order = |cell: &Cell| match *cell {
            Cell::Error(error) => (0, error),
            Cell::Slow => (1, 0.0),
            Cell::Failed => (2, 0.0),
            Cell::Unsupported => (3, 0.0),
            Cell::NotMeasured => (4, 0.0),
        };
        let best = cells.into_iter().min_by(|a, b| order(a).0.cmp(&order(b).0).then(order(a).1.total_cmp(&order(b).1)));
        best.unwrap_or(Cell::NotMeasured)
    }
}

impl Cell {
    /// What it is ranked by. A failure, or being too slow, is worse than any error, and the rest take no part.
    pub fn badness(self) -> Option<f64> {
        match self {
            Self::Error(error) => Some(error.max(RESOLUTION)),
            Self::Failed | Self::Slow => Some(f64::INFINITY),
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
            Self::Slow => "slow".into(),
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
    pub fn at_step(entrants: &'a [Entrant<'a>], dt: f64) -> Self {
        Self::new(entrants, |entrant, measure| entrant.cell(measure, dt))
    }

    /// Of [`engines`], each with the same processor time.
    pub fn at_pace(engines: &'a [Entrant<'a>], pace: f64) -> Self {
        Self::new(engines, |engine, measure| engine.cell_at_pace(measure, pace))
    }

    fn new(entrants: &'a [Entrant<'a>], cell: impl Fn(&Entrant, &Measure) -> Cell) -> Self {
        let is_run = |measure: &&Measure| entrants.iter().any(|entrant| cell(entrant, measure) != Cell::NotMeasured);
        let measures: Vec<_> = MEASURES.iter().filter(is_run).collect();
        let cells_of = |entrant: &Entrant| measures.iter().map(|measure| cell(entrant, measure)).collect::<Vec<_>>();
        let mut table: Vec<_> = entrants.iter().map(|entrant| (entrant, cells_of(entrant))).collect();
        table.retain(|(_, cells)| cells.iter().any(|&cell| cell != Cell::NotMeasured));
        let is_ranked = |entrant: &Entrant| ["default", "accurate", ANY].contains(&entrant.setting);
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
