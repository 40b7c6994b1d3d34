//! How the bodies have moved in the last few windows of time, from which sleep is judged.

use crate::{Real, Vec3};

/// The least length of a window, in s. Jitter from step to step cancels over it, and three fit in the time to sleep.
const WINDOW: Real = 0.125;

/// Cuts time into windows of whole steps. All bodies share it, so that an island's can be compared.
#[derive(Clone, Copy, Debug)]
pub struct WindowClock {
    /// Since the open window began, in s.
    pub elapsed: Real,
    /// Of the last three windows that closed, the oldest first, in s.
    pub lengths: [Real; 3],
}

impl Default for WindowClock {
    fn default() -> Self {
        Self { elapsed: 0.0, lengths: [WINDOW; 3] }
    }
}

impl WindowClock {
    /// Counts a step, which may close the open window.
    pub fn advance(&mut self, dt: Real) {
        self.elapsed += dt;
        if self.elapsed >= WINDOW {
            let [_, middle, last] = self.lengths;
            self.lengths = [middle, last, self.elapsed];
            self.elapsed = 0.0;
        }
    }

    /// Whether the last step closed a window.
    #[inline(always)]
    pub fn has_just_closed(&self) -> bool {
        self.elapsed == 0.0
    }
}

/// A body's net displacement in each of three successive windows, the oldest first, as shares of its reach.
#[derive(Clone, Copy, Debug, Default)]
pub struct Drift {
    /// The last is open, except between a step that closes it and the next step.
    pub windows: [Vec3; 3],
}

impl Drift {
    /// The mean velocity in each window, in reaches a second. The clock has just closed the last.
    pub fn velocities(&self, clock: &WindowClock) -> [Vec3<f64>; 3] {
        [0, 1, 2].map(|window| self.windows[window].to_f64() / clock.lengths[window] as f64)
    }
}
