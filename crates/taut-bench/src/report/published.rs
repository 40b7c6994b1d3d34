//! The result files of Gazebo's benchmark.

use std::path::Path;

use serde_json::Value;
use taut_formats::{Diagnostic, Result};

use crate::logs::Table;
use crate::row::Row;
use crate::score::engine_name;
use crate::worlds::{boxes, triball};

const MOMENTUM: &str = "angMomentumErr_maxAbs";
/// With the frame bug even an exact tumble has a momentum error of 0.905, and without it no engine comes near.
const FRAME_BUG: std::ops::Range<f64> = 0.85..0.95;

pub fn read(path: &Path) -> Result<Vec<Row>> {
    let foreign =
        || Diagnostic::new("this is not a result file: it has no column timeRatio").cure("give a BENCHMARK_*.csv file");
    let rows = Table::read(path)?.rows("timeRatio").ok_or_else(foreign)??;
    if rows.is_empty() || rows.iter().any(|row| row.number("dt").is_none() || row.text("engine").is_empty()) {
        return Err(
            Diagnostic::new("it needs rows that each have a dt and an engine").cure("give a BENCHMARK_*.csv file")
        );
    }
    // The count sweep of 2024 is misnamed as a step sweep, so the counts decide.
    let counts = rows.iter().any(|row| row.number("modelCount") > Some(1.0));
    Ok(rows.into_iter().map(|row| relabel(row, counts)).collect())
}

fn relabel(row: Row, counts: bool) -> Row {
    let is_true = |value: &Value| value.as_bool().unwrap_or(value.as_f64() == Some(1.0));
    let complex = row.get("isComplex").is_some_and(is_true);
    let world = match (row.number("face_angle").is_some(), complex) {
        (true, false) => triball::STATIC,
        (true, true) => triball::ROW,
        (false, _) if counts => boxes::COUNT,
        (false, true) => boxes::COMPLEX,
        (false, false) => boxes::SIMPLE,
    };
    // In the older layout `time` includes start-up.
    let stepping = row.number("wallTime");
    let labels = Row::default()
        .with("world", world.name())
        .with("engine", format!("gazebo-{}", engine_name(row.text("engine"))))
        .with("setting", if stepping.is_some() { "published" } else { "published 2024" })
        .with("status", "ok")
        .with("isComplex", complex)
        .with("time", stepping.or(row.number("time")));
    let has_frame_bug =
        complex && stepping.is_none() && row.number(MOMENTUM).is_some_and(|error| FRAME_BUG.contains(&error));
    let row = row.merged(labels);
    if !has_frame_bug {
        return row;
    }
    let set_aside = |row: Row, column: &str| {
        let value = row.number(column);
        row.with(column, Value::Null).with(format!("{column}_legacyFrame"), value)
    };
    [MOMENTUM, "energyError_maxAbs"].into_iter().fold(row, set_aside).with("note", "scored with the legacy frame bug")
}
