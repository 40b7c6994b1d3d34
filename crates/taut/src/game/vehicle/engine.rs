//! The engine, the clutch and the choice of gear.

use taut_core::math::Num;

use super::solver::{RowLaw, System};
use super::{Controls, EngineDef, GearboxDef, VehicleDef, axles};
use crate::Real;

/// To pull away in first gear at full throttle, the clutch lets the engine run at up to this multiple of its idle speed.
const LAUNCH_SPEED: Real = 2.5;
/// How long the slipping clutch takes to bring the engine to that speed, in s.
const LAUNCH_TIME: Real = 0.1;
/// The default clutch's torque over the engine's peak.
const CLUTCH_MARGIN: Real = 1.5;

/// What the engine and the gearbox remember.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Drivetrain {
    /// In rad/s.
    pub engine_speed: Real,
    pub gear: i32,
    /// What is left of the shift into that gear, in s.
    pub shift_left: Real,
    /// The angular impulse that left the gearbox in the last update, in N·m·s.
    pub output: Real,
}

impl Drivetrain {
    /// Shifts if it is time to. `road_spin` is the speed at which the gearbox's output would turn if no tyre slipped, and
    /// is missing in the air.
    pub fn shift(&mut self, def: &VehicleDef, controls: Controls, road_spin: Option<Real>, dt: Real) {
        let Some(engine) = &def.engine else { return };
        self.shift_left = (self.shift_left - dt).at_least(0.0);
        let gear = if !def.gearbox.automatic {
            def.gearbox.nearest_gear(controls.gear)
        } else if self.shift_left == 0.0 {
            self.automatic_gear(engine, &def.gearbox, controls.throttle, road_spin)
        } else {
            self.gear
        };
        if gear != self.gear {
            self.shift_left = if self.gear == 0 { 0.0 } else { def.gearbox.shift_time };
            self.gear = gear;
        }
    }

    /// Goes by the road's speed, so that wheelspin does not shift it. Both shift points are speeds in the lower of two
    /// gears, so it cannot hunt between them however far apart they are.
    fn automatic_gear(&self, engine: &EngineDef, gearbox: &GearboxDef, throttle: Real, road_spin: Option<Real>) -> i32 {
        let way = if throttle == 0.0 { self.gear.signum() } else { throttle.signum() as i32 };
        let mut gear = if way == self.gear.signum() { self.gear } else { gearbox.nearest_gear(way) };
        let Some(road_spin) = road_spin.filter(|_| gear != 0) else { return gear };
        let scale = engine.max_speed * (0.5 + 0.5 * throttle.abs());
        let speed_in = |gear: i32| gearbox.ratio(gear) * road_spin;
        while gear != way && speed_in(gear - way) < gearbox.shift_down * scale {
            gear -= way;
        }
        while gearbox.nearest_gear(gear + way) != gear
            && speed_in(gear) > gearbox.shift_up * scale
            && speed_in(gear + way) > engine.idle_speed
        {
            gear += way;
        }
        gear
    }
}

/// The engine's part of one step's system.
#[derive(Clone, Copy)]
pub(super) struct EngineRows {
    pub freedom: usize,
    /// The gearbox's, with its sign.
    ratio: Real,
    inertia: Real,
    /// Each rigid row, with its target and bounds: the throttle, the idle governor and the clutch.
    holds: [(usize, Real, [Real; 2]); 3],
}

impl EngineRows {
    pub fn new(system: &mut System, def: &VehicleDef, state: Drivetrain, controls: Controls, dt: Real) -> Option<Self> {
        let engine = def.engine.as_ref()?;
        let ratio = def.gearbox.ratio(state.gear);
        let inertia = engine.inertia_or_default();
        let speed = state.engine_speed;
        let freedom = system.add_freedom(speed, 1.0 / inertia);
        let input = || axles::output_shaft(def).map(|(wheel, share)| (wheel, ratio * share));
        let input_speed: Real = input().map(|(wheel, share)| share * system.velocity(axles::spin_of(wheel))).sum();

        let is_shifting = state.shift_left > 0.0;
        let pedal = if def.gearbox.automatic { controls.throttle.abs() } else { controls.throttle.at_least(0.0) };
        let throttle = if is_shifting { 0.0 } else { pedal };
        let full_torque = engine.torque.at(speed);
        let damping = (1.0 - throttle) * engine.braking_or_default() / engine.max_speed;
        let friction = system.add_row([(freedom, 1.0)], 0.0);
        let bounds = [Real::NEG_INFINITY, Real::INFINITY];
        system.rows[friction].law = RowLaw { weight: damping * dt, bounds, ..RowLaw::default() };

        let top_spin: Real = input().map(|(wheel, share)| share.abs() * def.top_speed / def.wheels[wheel].radius).sum();
        let limit = if ratio == 0.0 { engine.max_speed } else { top_spin.at_most(engine.max_speed) };
        // In a shift, the engine is brought to the speed of the new gear, so that the clutch does not snatch.
        let (target, torque) =
            if is_shifting { (input_speed.at_most(limit), full_torque) } else { (limit, throttle * full_torque) };
        let motor = (system.add_row([(freedom, 1.0)], 0.0), target, [0.0, torque * dt]);
        let idling = (1.0 - throttle) * engine.torque.peak()[1].at_least(damping * engine.idle_speed);
        let governor = (system.add_row([(freedom, 1.0)], 0.0), engine.idle_speed, [0.0, idling * dt]);

        let engagement = if is_shifting || ratio == 0.0 { 0.0 } else { 1.0 - controls.clutch };
        let capacity = engagement * def.gearbox.clutch_torque.unwrap_or(CLUTCH_MARGIN * engine.torque.peak()[1]);
        // The clutch takes no more than leaves the engine at its launch speed: T + I (ω − ω_launch) / τ.
        let revving = if state.gear.abs() == 1 { (LAUNCH_SPEED - 1.0) * throttle } else { 0.0 };
        let launch = (engine.idle_speed * (1.0 + revving)).at_most(limit).at_most(engine.torque.peak()[0]);
        let surplus = inertia * (speed - launch.at_least(engine.idle_speed)) / LAUNCH_TIME.at_least(dt);
        let is_too_fast = input_speed >= limit && limit < engine.idle_speed;
        let spare = if is_too_fast { 0.0 } else { (torque - damping * speed + surplus).at_least(0.0) };
        let jacobian = input().map(|(wheel, share)| (axles::spin_of(wheel), share)).chain([(freedom, -1.0)]);
        let clutch = (system.add_row(jacobian, 0.0), 0.0, [-capacity * dt, spare.at_most(capacity) * dt]);
        Some(Self { freedom, ratio, inertia, holds: [motor, governor, clutch] })
    }

    pub fn set_laws(&self, system: &mut System) {
        for (row, target, bounds) in self.holds {
            system.rows[row].hold(target, self.inertia, bounds);
        }
    }

    /// The angular impulse that leaves the gearbox.
    pub fn output(&self, system: &System) -> Real {
        let [.., (clutch, ..)] = self.holds;
        self.ratio * system.rows[clutch].impulse()
    }
}
