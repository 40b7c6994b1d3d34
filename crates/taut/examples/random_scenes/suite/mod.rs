//! Seeded random scenes in which nothing adds energy, and their judge. The tests and the command share this source.

mod builder;
mod families;
mod joints;
mod judge;
mod laws;
mod machines;
mod ragdoll;
mod random;

use taut::Settings;

pub use self::families::{FAMILIES, Family};
use self::judge::judge;

/// How long a scene is judged, in s.
pub const DURATION: f64 = 4.0;
/// How long it is judged for the effect of halving the step, in s. Later, chaos has made the runs different motions.
const HALVING_DURATION: f64 = 1.5;
/// Error control lets an error take any value under its tolerance, which by default is half the bound on energy gain. So
/// halving the step may raise an error up to this share of its bound.
const HALVING_FLOOR: f64 = 0.5;
/// An error that owes nothing to the step differs by up to this factor from one run to the next.
const HALVING_SLACK: f64 = 1.1;

/// How scenes are run.
#[derive(Clone)]
pub struct Trial {
    /// In s.
    pub dt: f64,
    /// All but gravity, which is the scene's.
    pub settings: Settings,
}

impl Default for Trial {
    fn default() -> Self {
        Self { dt: 1.0 / 60.0, settings: Settings::default().with_threads(1) }
    }
}

impl Trial {
    /// A line for each law that a scene breaks.
    pub fn broken_laws(&self, family: Family, seed: u64) -> Vec<String> {
        let errors = judge(family.scene(seed, &self.settings), self.dt, DURATION);
        let broken = errors.iter().filter(|error| error.share_of_bound() > 1.0);
        broken.map(|error| format!("{} {seed}: {error}", family.name)).collect()
    }

    /// Halves the step twice, and gives a line for each time that the scene's worst error grows.
    pub fn growth_on_halving(&self, family: Family, seed: u64) -> Vec<String> {
        let runs = [1.0, 0.5, 0.25].map(|share| {
            let dt = share * self.dt;
            (dt.recip(), judge(family.scene(seed, &self.settings), dt, HALVING_DURATION).worst())
        });
        let growth = runs.iter().zip(&runs[1..]).filter_map(|((long_rate, long), (short_rate, short))| {
            let grew = short.share_of_bound() > (HALVING_SLACK * long.share_of_bound()).max(HALVING_FLOOR);
            grew.then(|| {
                format!("{} {seed}: at {long_rate:.0} Hz {long}, but at {short_rate:.0} Hz {short}", family.name)
            })
        });
        growth.collect()
    }
}
