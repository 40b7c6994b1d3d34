//! Describes an engine, a gearbox and differentials.

use taut_core::check;

use super::Curve;
use crate::{Error, Real};

/// Describes an engine. Speeds are in rad/s: 1,000 rpm is 104.7. It never stalls.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct EngineDef {
    /// Its torque at full throttle, in N·m, against its speed, in rad/s.
    pub torque: Curve,
    /// Where its limiter cuts in, in rad/s.
    pub max_speed: Real,
    /// In rad/s.
    pub idle_speed: Real,
    /// In kg·m².
    pub inertia: Option<Real>,
    /// The torque that slows it at its greatest speed with the throttle shut, in N·m.
    pub braking: Option<Real>,
}

impl EngineDef {
    /// An engine with this peak torque, in N·m, and this greatest speed, in rad/s. The peak is at 0.65 of that speed, and
    /// the torque falls to 0.6 of it at rest and 0.8 at the top.
    pub fn new(peak_torque: Real, max_speed: Real) -> Self {
        let points = [[0.0, 0.6], [0.65, 1.0], [1.0, 0.8]].map(|[x, y]| [x * max_speed, y * peak_torque]);
        Self { torque: Curve::through(&points), max_speed, idle_speed: max_speed / 7.0, inertia: None, braking: None }
    }

    /// An engine with this torque at full throttle, in N·m, against its speed, in rad/s. The last point is its greatest
    /// speed.
    pub fn from_curve(torque: Curve) -> Self {
        let max_speed = torque.points().last().map_or(0.0, |point| point[0]);
        Self { torque, ..Self::new(1.0, max_speed) }
    }

    /// Sets its idle speed, in rad/s. The default is a seventh of its greatest. Give an electric motor zero.
    pub fn idle_speed(self, idle_speed: Real) -> Self {
        Self { idle_speed, ..self }
    }

    /// Sets its moment of inertia, in kg·m². By default its peak torque would take it to its greatest speed in 0.4 s.
    pub fn inertia(self, inertia: Real) -> Self {
        Self { inertia: Some(inertia), ..self }
    }

    /// Sets the torque that slows it at its greatest speed with the throttle shut, in N·m. It falls with the speed. The
    /// default is a fifth of the peak torque.
    pub fn braking(self, torque: Real) -> Self {
        Self { braking: Some(torque), ..self }
    }

    pub(super) fn inertia_or_default(&self) -> Real {
        self.inertia.unwrap_or(0.4 * self.torque.peak()[1] / self.max_speed)
    }

    pub(super) fn braking_or_default(&self) -> Real {
        self.braking.unwrap_or(0.2 * self.torque.peak()[1])
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        check::positive("greatest speed", self.max_speed, "rad/s")?;
        check::positive("peak torque", self.torque.peak()[1], "N·m")?;
        self.torque.check().map_err(|error| error.of("the torque curve"))?;
        check::not_negative("idle speed", self.idle_speed, "rad/s")?;
        if self.idle_speed >= self.max_speed {
            let cure = format!("give less than the greatest speed, {} rad/s", self.max_speed);
            return Err(Error::invalid("idle speed", format_args!("{} rad/s", self.idle_speed), cure));
        }
        check::positive("inertia", self.inertia_or_default(), "kg·m²")?;
        check::not_negative("braking torque", self.braking_or_default(), "N·m")
    }
}

/// Describes a gearbox and its clutch. A ratio is the speed that goes in over the speed that comes out.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct GearboxDef {
    /// The ratios of gears 1, 2 and so on, which fall.
    pub forward: Vec<Real>,
    /// The ratios of gears −1, −2 and so on, which are positive and fall.
    pub reverse: Vec<Real>,
    /// A ratio that multiplies every gear's.
    pub final_drive: Real,
    /// Whether it chooses its gear, or else [`Controls::gear`](crate::Controls::gear) does.
    pub automatic: bool,
    /// How long a shift leaves the wheels without drive, in s.
    pub shift_time: Real,
    /// At full throttle it shifts up at this share of the engine's greatest speed, and with none at half of that.
    pub shift_up: Real,
    /// Likewise, it shifts down when the lower gear would turn the engine at less than this share.
    pub shift_down: Real,
    /// The torque past which the clutch slips, in N·m.
    pub clutch_torque: Option<Real>,
}

impl Default for GearboxDef {
    fn default() -> Self {
        Self::new([3.3, 2.0, 1.4, 1.0, 0.8], 3.7)
    }
}

impl GearboxDef {
    /// An automatic gearbox with these forward ratios, first gear first, and one reverse gear like the first.
    pub fn new(forward: impl Into<Vec<Real>>, final_drive: Real) -> Self {
        let forward = forward.into();
        Self {
            reverse: forward.iter().take(1).copied().collect(),
            forward,
            final_drive,
            automatic: true,
            shift_time: 0.25,
            shift_up: 0.9,
            shift_down: 0.7,
            clutch_torque: None,
        }
    }

    /// Sets the ratios of the reverse gears, as positive numbers. There may be none.
    pub fn reverse(self, ratios: impl Into<Vec<Real>>) -> Self {
        Self { reverse: ratios.into(), ..self }
    }

    /// Leaves the choice of gear to [`Controls::gear`](crate::Controls::gear).
    pub fn manual(self) -> Self {
        Self { automatic: false, ..self }
    }

    /// Sets how long a shift leaves the wheels without drive, in s. The default is 0.25.
    pub fn shift_time(self, shift_time: Real) -> Self {
        Self { shift_time, ..self }
    }

    /// Sets [`shift_down`](Self::shift_down) and [`shift_up`](Self::shift_up). The defaults are 0.7 and 0.9.
    pub fn shift_points(self, down: Real, up: Real) -> Self {
        Self { shift_down: down, shift_up: up, ..self }
    }

    /// Sets the torque past which the clutch slips, in N·m. The default is one and a half times the engine's peak.
    pub fn clutch_torque(self, torque: Real) -> Self {
        Self { clutch_torque: Some(torque), ..self }
    }

    /// The nearest gear that it has.
    pub(super) fn nearest_gear(&self, gear: i32) -> i32 {
        gear.clamp(-(self.reverse.len() as i32), self.forward.len() as i32)
    }

    /// With the final drive. It is negative in reverse, and zero in neutral.
    pub(super) fn ratio(&self, gear: i32) -> Real {
        let index = gear.unsigned_abs() as usize;
        match gear {
            0 => 0.0,
            1.. => self.final_drive * self.forward[index - 1],
            _ => -self.final_drive * self.reverse[index - 1],
        }
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        if self.forward.is_empty() {
            return Err(Error::invalid("the number of forward gears", 0, "give one or more"));
        }
        for (sign, ratios) in [("", &self.forward), ("-", &self.reverse)] {
            for (index, &ratio) in ratios.iter().enumerate() {
                let of_gear = |error: Error| error.of(format_args!("gear {sign}{}", index + 1));
                check::positive("ratio", ratio, "").map_err(of_gear)?;
                if let Some(lower) = ratios[..index].last().filter(|&&lower| lower <= ratio) {
                    return Err(of_gear(Error::invalid(
                        "ratio",
                        ratio,
                        format!("give less than the {lower} before it"),
                    )));
                }
            }
        }
        check::positive("final drive", self.final_drive, "")?;
        check::not_negative("shift time", self.shift_time, "s")?;
        if !(0.0 <= self.shift_down && self.shift_down < self.shift_up && self.shift_up < 1.0) {
            let points = format!("{} and {}", self.shift_down, self.shift_up);
            return Err(Error::invalid("the pair of shift points", points, "give 0 ≤ down < up < 1"));
        }
        check::positive("clutch torque", self.clutch_torque.unwrap_or(1.0), "N·m")
    }
}

/// How a differential resists its two sides turning at different speeds.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Locking {
    /// The most torque that the slower side gets, over the faster side's. It is 1 or more, and may be infinite.
    pub bias_ratio: Real,
    /// A torque that passes from the faster side to the slower besides, in N·m. It may be infinite.
    pub preload: Real,
}

impl Locking {
    /// Both sides get the same torque, so one that spins holds back the other.
    pub const OPEN: Self = Self::limited_slip(1.0, 0.0);
    /// Both sides turn as one.
    pub const LOCKED: Self = Self::limited_slip(1.0, Real::INFINITY);

    /// A limited-slip differential. A road car's has a bias ratio of about 3, and a preload of about 50 N·m.
    pub const fn limited_slip(bias_ratio: Real, preload: Real) -> Self {
        Self { bias_ratio, preload }
    }

    /// The most impulse that passes between the sides, p dt + |λ|/2 (b − 1)/(b + 1), when λ goes in.
    pub(super) fn capacity(self, input: Real, dt: Real) -> Real {
        self.preload * dt + input.abs() * (0.5 - 1.0 / (self.bias_ratio + 1.0))
    }

    pub(super) fn check(self) -> Result<(), Error> {
        if self.bias_ratio < 1.0 || self.bias_ratio.is_nan() {
            return Err(Error::invalid("bias ratio", self.bias_ratio, "give 1 or more"));
        }
        check::cap("preload", self.preload, "N·m")
    }
}

/// Describes a differential, which shares torque from the gearbox between two wheels.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct DifferentialDef {
    /// Their numbers.
    pub wheels: [usize; 2],
    /// How it resists their turning at different speeds.
    pub locking: Locking,
    /// Its part of the gearbox's torque, against the other differentials' shares.
    pub share: Real,
    /// A ratio that multiplies the gearbox's.
    pub ratio: Real,
}

impl DifferentialDef {
    /// An open differential between two wheels, by their numbers. To drive one wheel, give it twice.
    pub fn new(wheels: [usize; 2]) -> Self {
        Self { wheels, locking: Locking::OPEN, share: 1.0, ratio: 1.0 }
    }

    /// Sets how it resists its wheels turning at different speeds. This works without an engine too.
    pub fn locking(self, locking: Locking) -> Self {
        Self { locking, ..self }
    }

    /// Sets its part of the gearbox's torque, against the other differentials' shares. The default is 1.
    pub fn share(self, share: Real) -> Self {
        Self { share, ..self }
    }

    /// Sets a ratio that multiplies the gearbox's, as an axle with larger wheels needs. The default is 1.
    pub fn ratio(self, ratio: Real) -> Self {
        Self { ratio, ..self }
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        check::positive("share", self.share, "")?;
        check::positive("ratio", self.ratio, "")?;
        self.locking.check()
    }
}
