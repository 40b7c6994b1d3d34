//! The worlds, each with its exact answer.

pub mod boxes;
mod capstan;
mod contact;
mod elastic;
mod linkages;
pub mod triball;
mod turning;

use taut_formats::mcap::BenchmarkLog;
use taut_formats::{Diagnostic, Result};

use crate::job::Job;
use crate::logs::Trace;
use crate::row::Row;

/// How much of each world a sweep covers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Size {
    /// The standard cases at 1 ms.
    Quick,
    /// One or two cases of each world at 1, 4 and 16 ms.
    #[default]
    Standard,
    /// Every case of Gazebo's benchmark and more, at steps from 0.1 to 16 ms.
    Full,
}

impl Size {
    fn steps(self) -> Vec<f64> {
        let tenths_of_ms: &[u32] = match self {
            Self::Quick => &[10],
            Self::Standard => &[10, 40, 160],
            Self::Full => &[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 20, 40, 80, 160],
        };
        tenths_of_ms.iter().map(|&tenths| f64::from(tenths) / 1e4).collect()
    }

    /// `full` in a full sweep, and otherwise `standard`.
    fn choose<T: Clone>(self, standard: &[T], full: &[T]) -> Vec<T> {
        if self == Self::Full { full } else { standard }.to_vec()
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Scoring {
    /// Through a log in one of Gazebo's layouts.
    Gazebo(fn(&Job, &Trace) -> BenchmarkLog),
    Direct(fn(&Job, &Trace) -> Row),
}

/// A scene whose motion is known, exactly or by what it conserves.
#[derive(Clone, Copy, Debug)]
pub struct World {
    name: &'static str,
    scene: &'static str,
    exact_answer: &'static str,
    cases: fn(Size) -> Vec<Job>,
    /// In s, for a world that sweeps something other than the step.
    fixed_step: Option<f64>,
    pub(crate) scoring: Scoring,
}

impl World {
    /// Every world.
    pub const ALL: &[Self] = &[
        boxes::SIMPLE,
        boxes::COMPLEX,
        boxes::COUNT,
        triball::STATIC,
        triball::SLIDE,
        triball::SPIN,
        triball::SLIDE_SPIN,
        triball::ROW,
        contact::INCLINE_STICK,
        contact::INCLINE_SLIP,
        contact::SLIDE_TO_ROLL,
        contact::BOUNCE,
        linkages::PENDULUM,
        linkages::CHAIN,
        contact::HEAVY_ON_LIGHT,
        linkages::WRECKING_BALL,
        elastic::SPRING,
        turning::TOP,
        turning::TURNTABLE,
        capstan::HOLD,
        capstan::SLIP,
        elastic::CRADLE,
    ];

    /// The world of this name.
    pub fn named(name: &str) -> Result<Self> {
        Self::ALL.iter().find(|world| world.name == name).copied().ok_or_else(|| Self::unknown(name))
    }

    /// The world of this name, or else the worlds of this family, such as `boxes` or `triball`.
    pub fn matching(name: &str) -> Result<Vec<Self>> {
        let plain = name.to_lowercase().replace(['_', ' '], "-");
        if let Ok(world) = Self::named(&plain) {
            return Ok(vec![world]);
        }
        let family: Vec<_> = Self::ALL.iter().filter(|w| w.name.starts_with(&format!("{plain}-"))).copied().collect();
        if family.is_empty() { Err(Self::unknown(name)) } else { Ok(family) }
    }

    fn unknown(name: &str) -> Diagnostic {
        let names: Vec<_> = Self::ALL.iter().map(|world| world.name).collect();
        Diagnostic::new("there is no such world").value(name).cure(format!("choose from {}", names.join(", ")))
    }

    /// Its name on the command line and in results.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// What is in it.
    pub fn scene(&self) -> &'static str {
        self.scene
    }

    /// What an engine's motion is compared with.
    pub fn exact_answer(&self) -> &'static str {
        self.exact_answer
    }

    /// Each case at each of `steps`, or at the size's own if there are none.
    pub(crate) fn jobs(&self, size: Size, steps: &[f64]) -> Vec<Job> {
        let steps =
            if steps.is_empty() { self.fixed_step.map_or_else(|| size.steps(), |dt| vec![dt]) } else { steps.to_vec() };
        let cases = (self.cases)(size).into_iter().map(|job| Job { world: self.name.into(), ..job });
        cases.flat_map(|job| steps.iter().map(move |&dt| job.clone().stepped(dt))).collect()
    }
}
