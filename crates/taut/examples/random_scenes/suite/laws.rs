//! The laws, their bounds, and a run's worst error against each.

use std::fmt;

#[derive(Clone, Copy, PartialEq)]
pub enum Law {
    /// No body diverges, and no step is refused.
    Finite,
    /// As a share of the most energy that is ever in motion and in springs.
    EnergyGain,
    /// The same, in a scene with no impacts and no dampers.
    EnergyLoss,
    /// The same, for the difference between the energy lost and the dampers' work.
    Damping,
    /// As a share of the greatest sum of the bodies' own.
    Momentum,
    /// The same, about the centre of mass or the vertical axis of symmetry.
    AngularMomentum,
    /// Along locked axes or beyond a slide's stop, as a share of the shorter body.
    Gap,
    /// About locked axes.
    Bend,
    /// Beyond a turn's stop.
    Limit,
    /// Between coupled axes, in turns of the slower.
    GearSlip,
    /// Lasting depth in the floor, as a share of the body's least width.
    FloorDepth,
}

impl Law {
    /// Its name, and the error that a right engine stays within, in the unit that follows.
    fn terms(self) -> (&'static str, f64, Unit) {
        match self {
            Self::Finite => ("diverged bodies", 0.0, Unit::Percent),
            Self::EnergyGain => ("energy gain", 2.0, Unit::Percent),
            Self::EnergyLoss => ("energy loss", 10.0, Unit::Percent),
            Self::Damping => ("damping error", 10.0, Unit::Percent),
            Self::Momentum => ("momentum drift", 1.0, Unit::Percent),
            Self::AngularMomentum => ("angular momentum drift", 2.0, Unit::Percent),
            Self::Gap => ("joint gap", 3.0, Unit::Percent),
            Self::Bend => ("joint bend", 3.0, Unit::Degrees),
            Self::Limit => ("limit overshoot", 3.0, Unit::Degrees),
            Self::GearSlip => ("gear slip", 3.0, Unit::Degrees),
            Self::FloorDepth => ("floor depth", 20.0, Unit::Percent),
        }
    }
}

#[derive(Clone, Copy)]
enum Unit {
    Percent,
    Degrees,
}

impl Unit {
    fn of(self, share_or_radians: f64) -> f64 {
        match self {
            Self::Percent => 100.0 * share_or_radians,
            Self::Degrees => share_or_radians.to_degrees(),
        }
    }

    fn symbol(self) -> &'static str {
        match self {
            Self::Percent => " %",
            Self::Degrees => "°",
        }
    }
}

/// An error against one law.
#[derive(Clone)]
pub struct Breach {
    pub law: Law,
    /// A share, or an angle in rad.
    error: f64,
    /// In s.
    time: f64,
    subject: String,
}

impl Breach {
    /// Above 1, the law is broken.
    pub fn share_of_bound(&self) -> f64 {
        let (_, bound, unit) = self.law.terms();
        unit.of(self.error) / bound
    }
}

impl fmt::Display for Breach {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, bound, unit) = self.law.terms();
        let symbol = unit.symbol();
        let Self { subject, time, .. } = self;
        write!(f, "{name} {:.2}{symbol} of at most {bound}{symbol} ({subject}, {time:.2} s)", unit.of(self.error))
    }
}

/// The worst error against each law that was applied.
#[derive(Default)]
pub struct Breaches(Vec<Breach>);

impl Breaches {
    pub fn note(&mut self, law: Law, error: f64, time: f64, subject: impl fmt::Display) {
        let error = if error.is_nan() { f64::INFINITY } else { error };
        let breach = || Breach { law, error, time, subject: subject.to_string() };
        match self.0.iter_mut().find(|known| known.law == law) {
            Some(known) if error > known.error => *known = breach(),
            Some(_) => {}
            None => self.0.push(breach()),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Breach> {
        self.0.iter()
    }

    /// The one that is the greatest share of its bound. The law on energy gain is always among them.
    pub fn worst(self) -> Breach {
        self.0.into_iter().max_by(|a, b| a.share_of_bound().total_cmp(&b.share_of_bound())).unwrap()
    }
}
