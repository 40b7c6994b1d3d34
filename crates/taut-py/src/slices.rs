//! Cuts a long run of steps into time slices, so that Ctrl-C can stop it.

use std::time::{Duration, Instant};

use pyo3::prelude::*;

/// A long call checks for Ctrl-C about this often. Each time costs a wait for the slowest thread, and for the GIL.
const SLICE: Duration = Duration::from_millis(200);
/// Steps of a world that sleeps take no time, and it may wake.
const MOST_STEPS_PER_SLICE: f64 = 1000.0;

pub struct TimeSlices {
    /// The number of steps that fit in a [`SLICE`], as far as is known.
    steps_per_slice: u64,
}

impl Default for TimeSlices {
    fn default() -> Self {
        Self { steps_per_slice: 1 }
    }
}

impl TimeSlices {
    /// Calls `advance(steps)` without the GIL until `left` steps are taken. It stops and returns true if that does.
    pub fn run(
        &mut self,
        py: Python<'_>,
        mut left: u64,
        mut advance: impl FnMut(u64) -> PyResult<bool> + Send,
    ) -> PyResult<bool> {
        while left > 1 {
            let steps = left.min(self.steps_per_slice);
            let began = Instant::now();
            if py.detach(|| advance(steps))? {
                return Ok(true);
            }
            let fitting = steps as f64 * SLICE.div_duration_f64(began.elapsed());
            self.steps_per_slice = fitting.clamp(1.0, MOST_STEPS_PER_SLICE) as u64;
            left -= steps;
            py.check_signals()?;
        }
        if left == 0 { Ok(false) } else { py.detach(|| advance(1)) }
    }
}
