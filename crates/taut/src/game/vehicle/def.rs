//! Describes a vehicle.

use taut_core::check;

use super::{DifferentialDef, EngineDef, GearboxDef, Locking, WheelDef};
use crate::game::across;
use crate::{Error, Filter, Real, Vec3};

/// Describes a vehicle for [`Vehicle::new`](crate::Vehicle::new) and [`Vehicle::tune`](crate::Vehicle::tune), which check
/// it. The builders give the defaults. Wheels are numbered from zero in the order that they are added.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct VehicleDef {
    /// In the chassis's frame.
    pub forward: Vec3,
    /// In the chassis's frame.
    pub up: Vec3,
    /// Its wheels.
    pub wheels: Vec<WheelDef>,
    /// The speed of the tread past which the wheels are not driven, in m/s.
    pub top_speed: Real,
    /// What the wheels roll on.
    pub filter: Filter,
    /// What drives the differentials.
    pub engine: Option<EngineDef>,
    /// What lies between the engine and the differentials.
    pub gearbox: GearboxDef,
    /// The driven axles.
    pub differentials: Vec<DifferentialDef>,
    /// How the driven axles resist turning at different speeds.
    pub center_locking: Locking,
    /// Its anti-roll bars.
    pub anti_roll_bars: Vec<AntiRollBar>,
    /// Whether the brakes ease off before a wheel skids.
    pub anti_lock: bool,
    /// Its drag coefficient times its frontal area, in m².
    pub drag_area: Real,
    /// Its coefficient of downforce times its frontal area, in m².
    pub downforce_area: Real,
    /// The rate at which its tracks would turn it at full lock if they did not slip, in rad/s.
    pub track_steering: Real,
}

/// A spring between two wheels, which pushes down the one that has risen more and lifts the other.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct AntiRollBar {
    /// Their numbers.
    pub wheels: [usize; 2],
    /// The force on each for the difference of their rises, in N/m.
    pub stiffness: Real,
}

impl VehicleDef {
    /// A vehicle with no wheels yet, whose chassis has these directions in its own frame.
    pub fn new(forward: impl Into<Vec3>, up: impl Into<Vec3>) -> Self {
        Self {
            forward: forward.into(),
            up: up.into(),
            wheels: Vec::new(),
            top_speed: Real::INFINITY,
            filter: Filter::ALL,
            engine: None,
            gearbox: GearboxDef::default(),
            differentials: Vec::new(),
            center_locking: Locking::OPEN,
            anti_roll_bars: Vec::new(),
            anti_lock: true,
            drag_area: 0.0,
            downforce_area: 0.0,
            track_steering: 1.0,
        }
    }

    /// Adds a wheel.
    pub fn wheel(mut self, wheel: WheelDef) -> Self {
        self.wheels.push(wheel);
        self
    }

    /// Adds a wheel and then its mirror image on the other side of the chassis's origin.
    pub fn axle(self, wheel: WheelDef) -> Self {
        let left = self.left().normalized();
        let position = wheel.position - left * (2.0 * wheel.position.dot(left));
        self.wheel(wheel).wheel(WheelDef { position, ..wheel })
    }

    /// Sets the speed of the tread past which the wheels are not driven, in m/s. By default there is none.
    pub fn top_speed(self, top_speed: Real) -> Self {
        Self { top_speed, ..self }
    }

    /// Sets what the wheels roll on.
    pub fn filter(self, filter: Filter) -> Self {
        Self { filter, ..self }
    }

    /// Gives it an engine, which needs a [`differential`](Self::differential) to drive.
    pub fn engine(self, engine: EngineDef) -> Self {
        Self { engine: Some(engine), ..self }
    }

    /// Sets the engine's gearbox. The default is a car's, automatic with five gears.
    pub fn gearbox(self, gearbox: GearboxDef) -> Self {
        Self { gearbox, ..self }
    }

    /// Adds a driven axle.
    pub fn differential(mut self, differential: DifferentialDef) -> Self {
        self.differentials.push(differential);
        self
    }

    /// Sets how the driven axles resist turning at different speeds. By default they do not.
    pub fn center_locking(self, center_locking: Locking) -> Self {
        Self { center_locking, ..self }
    }

    /// Adds an anti-roll bar of this stiffness, in N/m, between two wheels that have none.
    pub fn anti_roll_bar(mut self, wheels: [usize; 2], stiffness: Real) -> Self {
        self.anti_roll_bars.push(AntiRollBar { wheels, stiffness });
        self
    }

    /// Sets whether the brakes ease off before a wheel skids. By default they do. The handbrake never does.
    pub fn anti_lock(self, anti_lock: bool) -> Self {
        Self { anti_lock, ..self }
    }

    /// Sets its drag coefficient times its frontal area, in m². By default there is no drag; a car has about 0.7.
    pub fn drag_area(self, drag_area: Real) -> Self {
        Self { drag_area, ..self }
    }

    /// Sets its coefficient of downforce times its frontal area, in m². By default there is none. Lift is negative.
    pub fn downforce_area(self, downforce_area: Real) -> Self {
        Self { downforce_area, ..self }
    }

    /// Sets the rate at which its tracks would turn it at full lock if they did not slip, in rad/s. The default is 1.
    pub fn track_steering(self, track_steering: Real) -> Self {
        Self { track_steering, ..self }
    }

    pub(super) fn left(&self) -> Vec3 {
        self.up.cross(self.forward)
    }

    /// Makes its directions of unit length and at right angles. Ones that already are keep their bits.
    pub(super) fn checked(mut self) -> Result<Self, Error> {
        let up = check::direction("the vehicle's up", self.up)?;
        let forward = across(check::direction("the vehicle's forward", self.forward)?, up);
        if forward.length() < 1e-3 {
            let cure = "give a direction that is not along its up";
            return Err(Error::invalid("the vehicle's forward", self.forward, cure));
        }
        let forward = forward.normalized();
        if (up - self.up).length() + (forward - self.forward).length() > 16.0 * Real::EPSILON {
            self.up = up;
            self.forward = forward;
        }
        self.check_wheels()?;
        self.check_drivetrain()?;
        check::cap("top speed", self.top_speed, "m/s")?;
        check::not_negative("drag area", self.drag_area, "m²")?;
        check::finite("downforce area", self.downforce_area, "m²")?;
        check::finite("track steering", self.track_steering, "rad/s")?;
        Ok(self)
    }

    fn check_wheels(&self) -> Result<(), Error> {
        if self.wheels.is_empty() {
            return Err(Error::invalid("the number of wheels", 0, "add one or more"));
        }
        for (index, wheel) in self.wheels.iter().enumerate() {
            wheel.check().map_err(|error| error.of(format_args!("wheel {index}")))?;
        }
        for (index, bar) in self.anti_roll_bars.iter().enumerate() {
            let of_bar = |error: Error| error.of(format_args!("anti-roll bar {index}"));
            bar.wheels.iter().try_for_each(|&wheel| self.check_wheel_number(wheel)).map_err(of_bar)?;
            check::not_negative("stiffness", bar.stiffness, "N/m").map_err(of_bar)?;
            let has_bar = |wheel: &&usize| self.anti_roll_bars[..index].iter().any(|bar| bar.wheels.contains(wheel));
            if let Some(wheel) = bar.wheels.iter().find(has_bar) {
                return Err(of_bar(Error::invalid("a wheel", wheel, "it has a bar already, so stiffen that one")));
            }
            if bar.wheels[0] == bar.wheels[1] {
                return Err(of_bar(Error::invalid("each wheel", bar.wheels[0], "give two different wheels")));
            }
        }
        Ok(())
    }

    fn check_drivetrain(&self) -> Result<(), Error> {
        for (index, differential) in self.differentials.iter().enumerate() {
            let wheels = differential.wheels.iter().try_for_each(|&wheel| self.check_wheel_number(wheel));
            wheels.and(differential.check()).map_err(|error| error.of(format_args!("differential {index}")))?;
        }
        self.center_locking.check().map_err(|error| error.of("the centre differential"))?;
        self.gearbox.check().map_err(|error| error.of("the gearbox"))?;
        let Some(engine) = &self.engine else { return Ok(()) };
        if self.differentials.is_empty() {
            return Err(Error::invalid("the number of differentials", 0, "add one or more for the engine to drive"));
        }
        engine.check().map_err(|error| error.of("the engine"))
    }

    pub(super) fn check_wheel_number(&self, wheel: usize) -> Result<(), Error> {
        if wheel < self.wheels.len() {
            return Ok(());
        }
        let cure = format!("give less than the number of wheels, {}", self.wheels.len());
        Err(Error::invalid("the wheel number", wheel, cure))
    }
}
