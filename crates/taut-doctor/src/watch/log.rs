//! What has been seen in a run.

use std::collections::BTreeMap;

use taut_scene::{Signal, Vec3};

use super::Sighting;
use crate::case::Case;
use crate::{Figures, Limits, Symptom, SymptomKind};

/// One kind of symptom that passed its limit. But for the worst value, it tells of the first time that it did.
#[derive(Clone)]
pub(crate) struct Reading {
    pub kind: SymptomKind,
    /// When it began, and when it had lasted long enough to be seen, in s.
    pub time: f64,
    pub seen: f64,
    /// When it was last seen, in s.
    pub last: f64,
    /// The one that suffered is first.
    pub bodies: Vec<usize>,
    pub joint: Option<usize>,
    position: Vec3,
    worst: f64,
    worst_time: f64,
    limit: f64,
    /// Those bodies, and all that had ever pushed or pulled them.
    pub group: Vec<usize>,
    /// Whether any of those had ever touched anything.
    pub has_touched: bool,
    /// The engine's own worst error in their island, over its tolerance, if that was above 1.
    pub signal: Option<(Signal, f64)>,
    /// The pairs of bodies that were pushing each other.
    pub pushing: Vec<[usize; 2]>,
    /// Of every body, in m/s.
    pub speeds: Vec<f64>,
}

impl Reading {
    pub fn symptom(&self, case: &Case) -> Symptom {
        let subjects = case.subjects(self.joint.as_slice(), &self.bodies);
        let Self { kind, time, position, worst, worst_time, limit, signal, .. } = *self;
        Symptom { kind, subjects, time, position, worst, worst_time, limit, signal }
    }
}

#[derive(Clone)]
pub(crate) struct Log {
    pub readings: BTreeMap<SymptomKind, Reading>,
    pub figures: Figures,
    /// The farthest that each body has been from its start, in its own widths.
    pub displacement: Vec<f64>,
}

impl Log {
    pub fn new(bodies: usize) -> Self {
        Self { readings: BTreeMap::new(), figures: Figures::default(), displacement: vec![0.0; bodies] }
    }

    /// Returns the reading if it is a new one, for the watcher to add the circumstances.
    pub(super) fn note(
        &mut self,
        kind: SymptomKind,
        seen: Sighting,
        limits: Limits,
        time: f64,
    ) -> Option<&mut Reading> {
        let Sighting { value, bodies, joint, position, age } = seen;
        let (figure, limit) = match kind {
            SymptomKind::Stretch => (Some(&mut self.figures.stretch), limits.stretch),
            SymptomKind::Penetration => (Some(&mut self.figures.penetration), limits.penetration),
            SymptomKind::Energy => (Some(&mut self.figures.energy), limits.energy),
            SymptomKind::Jitter => (Some(&mut self.figures.jitter), limits.jitter),
            SymptomKind::Limit => (Some(&mut self.figures.past_limit), limits.angle),
            SymptomKind::Bend => (Some(&mut self.figures.bend), limits.angle),
            SymptomKind::EnergyLoss => (Some(&mut self.figures.energy_loss), limits.energy_loss),
            SymptomKind::Momentum => (Some(&mut self.figures.momentum), limits.momentum),
            _ => (None, 0.0),
        };
        figure.into_iter().for_each(|figure| *figure = figure.max(value));
        if value <= limit || value.is_nan() {
            return None;
        }
        if let Some(reading) = self.readings.get_mut(&kind) {
            reading.last = time;
            if limit == 0.0 && kind != SymptomKind::Divergence {
                reading.worst += 1.0;
            } else if value > reading.worst {
                reading.worst = value;
                reading.worst_time = time;
            }
            return None;
        }
        Some(self.readings.entry(kind).or_insert(Reading {
            kind,
            time: (time - age).max(0.0),
            seen: time,
            last: time,
            bodies,
            joint,
            position,
            worst: value,
            worst_time: time,
            limit,
            group: Vec::new(),
            has_touched: false,
            signal: None,
            pushing: Vec::new(),
            speeds: Vec::new(),
        }))
    }

    fn alarms(&self) -> impl Iterator<Item = &Reading> {
        self.readings.values().filter(|reading| reading.kind != SymptomKind::Budget)
    }

    /// The earliest alarm. The later ones are often its consequences.
    pub fn first(&self) -> Option<&Reading> {
        self.alarms().min_by(|a, b| a.time.total_cmp(&b.time))
    }

    /// The worst alarm as a multiple of its limit, or zero. Something that should never happen counts as `event`.
    pub fn severity(&self, event: f64) -> f64 {
        let excess = |reading: &Reading| if reading.limit > 0.0 { reading.worst / reading.limit } else { event };
        self.alarms().map(excess).fold(0.0, f64::max)
    }
}
