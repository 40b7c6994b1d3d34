//! Tests of the benchmark as its users call it.

mod gazebo;
mod logs;
#[cfg(unix)]
mod report;
#[cfg(unix)]
mod sweep;
#[cfg(unix)]
mod worlds;

use std::path::{Path, PathBuf};

use taut_bench::{Row, SpinFrame, score};

fn sample(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/samples").join(name)
}

fn rows_of(path: &Path) -> Vec<Row> {
    score(path, SpinFrame::Body).unwrap()
}

#[track_caller]
fn assert_near(row: &Row, column: &str, expected: f64, tolerance: f64) {
    let value = row.number(column).unwrap_or_else(|| panic!("no {column} in {row:?}"));
    assert!((value - expected).abs() <= tolerance, "{column} is {value}, not {expected}");
}
