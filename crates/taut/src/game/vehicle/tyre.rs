//! A tyre's force against its slip.
//!
//! Each slip is measured in units of its curve's peak, and the length of the two together is looked up on both curves.
//! Under another load the curves keep their slope at the origin, so the peak moves out with the load. That is the
//! similarity method (Pacejka, "Tyre and Vehicle Dynamics", chapter 4). It keeps a braking vehicle from oversteering
//! just because its weight has gone forward.

use taut_core::check;
use taut_core::math::{Num, atan2};

use super::Curve;
use crate::{Error, Real};

/// Slip is a ratio to the road speed, which is taken as at least this when a curve is read, in m/s. So a tyre at rest has
/// its peak friction.
pub(super) const CRAWL: Real = 0.5;

/// How a tyre grips. Each curve gives the force as a share of the load times [`WheelDef::grip`](crate::WheelDef::grip)
/// times the ground's friction, when the wheel bears its standing load.
///
/// By default both rise straight to 1 at a slip of 0.06, and stay there.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Tyre {
    /// Against the slip ratio: the tread's speed less the road's, over the road's. A locked wheel has 1.
    pub longitudinal: Curve,
    /// Against the slip angle, in rad.
    pub lateral: Curve,
    /// The force that resists rolling, as a share of the load. By default there is none; a road tyre has about 0.012.
    pub rolling_resistance: Real,
}

impl Default for Tyre {
    fn default() -> Self {
        let curve = Curve::through(&[[0.0, 0.0], [0.06, 1.0]]);
        Self::new(curve, curve)
    }
}

/// A tyre's slip, in m/s.
#[derive(Clone, Copy)]
pub(super) struct Slip {
    /// The road speed along the wheel's heading.
    pub speed: Real,
    /// The velocity of the tread over the ground, along the heading and to the left.
    pub velocity: [Real; 2],
}

/// A tyre's law near one slip: force = −stiffness × slip ratio or slip angle, within a circle.
pub(super) struct Grip {
    /// For each axis, as a share of the standing load.
    pub stiffness: [Real; 2],
    /// The circle's radius, as a share of the load.
    pub friction: Real,
    /// The slips, in units of their peaks.
    pub usage: [Real; 2],
}

impl Tyre {
    /// A tyre with these curves, which start at `[0, 0]`.
    pub fn new(longitudinal: Curve, lateral: Curve) -> Self {
        Self { longitudinal, lateral, rolling_resistance: 0.0 }
    }

    /// Sets the force that resists rolling, as a share of the load.
    pub fn with_rolling_resistance(self, rolling_resistance: Real) -> Self {
        Self { rolling_resistance, ..self }
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        for (name, curve) in [("longitudinal", &self.longitudinal), ("lateral", &self.lateral)] {
            let first = curve.points()[0];
            if first != [0.0; 2] || curve.points()[1][1] == 0.0 {
                let field = format!("start of the {name} tyre curve");
                let start = format!("{:?}", &curve.points()[..curve.points().len().min(2)]);
                return Err(Error::invalid(field, start, "start at [0, 0] and rise from there"));
            }
        }
        check::not_negative("rolling resistance", self.rolling_resistance, "")
    }

    /// The law that gives the curves' force at this slip. `loading` is the load over the standing load, and `force` says
    /// which way the tyre pulls.
    pub(super) fn grip(&self, slip: Slip, loading: Real, force: [Real; 2]) -> Grip {
        let curves = [&self.longitudinal, &self.lateral];
        let peaks = curves.map(|curve| curve.peak()[0]);
        let speed = slip.speed.abs().at_least(CRAWL);
        let slips = [slip.velocity[0] / speed, atan2(slip.velocity[1], speed)];
        let usage = [0, 1].map(|axis| slips[axis].abs() / (peaks[axis] * loading.at_least(1e-3)));
        let combined = length(usage);
        // The rising part of a curve is a stiffness, and the rest a limit.
        let stiffness = [0, 1].map(|axis| curves[axis].secant(peaks[axis] * combined.at_most(1.0)));
        let limits = [0, 1].map(|axis| curves[axis].at(peaks[axis] * combined.at_least(1.0)));
        let size = length(force);
        let friction =
            if size > 0.0 { length([0, 1].map(|axis| limits[axis] * (force[axis] / size))) } else { limits[0] };
        Grip { stiffness, friction, usage }
    }
}

pub(super) fn length([x, y]: [Real; 2]) -> Real {
    (x * x + y * y).sqrt()
}
