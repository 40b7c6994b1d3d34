//! A vehicle to the durable form and back.

use taut_core::check;
use taut_snapshot as form;

use super::chassis::OutsideLoad;
use super::engine::Drivetrain;
use super::forces::Scratch;
use super::wheel::WheelImpulses;
use super::{
    AntiRollBar, Controls, Curve, DifferentialDef, EngineDef, GearboxDef, Locking, Tyre, Vehicle, VehicleDef, Wheel,
    WheelDef,
};
use crate::persist::{Durable, PRECISION, mirror, refused};
use crate::{Error, Real, Vec3};

mirror! {
    struct Controls = Controls { throttle, steering, brake, handbrake, clutch, gear }
    struct WheelImpulses = WheelImpulses { spring, bump_stop, tread, brake, drive }
    struct GearboxDef = Gearbox {
        forward, reverse, final_drive, automatic, shift_time, shift_up, shift_down, clutch_torque
    }
    struct Locking = Locking { bias_ratio, preload }
    struct DifferentialDef = Differential { wheels, locking, share, ratio }
    struct AntiRollBar = AntiRollBar { wheels, stiffness }
    struct Drivetrain = Drivetrain { engine_speed, gear, shift_left, output }
    struct OutsideLoad = OutsideLoad { acceleration, expected }
}

/// A wheel's number, which the definition's checks keep small.
impl Durable for usize {
    type Form = u32;

    fn store(&self) -> u32 {
        *self as u32
    }

    fn load(form: &u32) -> Self {
        *form as Self
    }
}

impl Vehicle {
    /// Its state, to store beside a [`Snapshot`](crate::Snapshot) of its world. Every later release reads it.
    pub fn to_bytes(&self) -> Vec<u8> {
        let def = &self.def;
        let stored = form::Vehicle {
            chassis: self.chassis.store(),
            forward: def.forward.store(),
            up: def.up.store(),
            top_speed: def.top_speed.store(),
            filter: def.filter.store(),
            gravity: self.gravity.store(),
            controls: self.controls.store(),
            rest_time: self.rest_time.store(),
            wheels: self.wheels.iter().zip(&def.wheels).map(|(wheel, def)| store_wheel(wheel, def)).collect(),
            engine: def.engine.as_ref().map(store_engine),
            gearbox: Some(def.gearbox.store()),
            differentials: def.differentials.store(),
            center_locking: Some(def.center_locking.store()),
            anti_roll_bars: def.anti_roll_bars.store(),
            anti_lock: Some(def.anti_lock),
            drag_area: def.drag_area.store(),
            downforce_area: def.downforce_area.store(),
            track_steering: Some(def.track_steering.store()),
            drivetrain: self.drivetrain.store(),
            outside_load: self.outside_load.store(),
        };
        stored.to_bytes(PRECISION)
    }

    /// Reads what [`to_bytes`](Self::to_bytes) gave. It goes on exactly in the world that was saved with it.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let stored = form::Vehicle::from_bytes(bytes, PRECISION).map_err(refused)?;
        load(&stored).map_err(|error| error.of("the stored vehicle"))
    }

    fn check_state(&self) -> Result<(), Error> {
        check::not_negative("gravity", self.gravity, "m/s²")?;
        check::not_negative("time at rest", self.rest_time, "s")?;
        let Drivetrain { engine_speed, gear, shift_left, output } = self.drivetrain;
        check::finite("impulse from the gearbox", output, "N·m·s")?;
        check::not_negative("engine speed", engine_speed, "rad/s")?;
        check::not_negative("time left to shift", shift_left, "s")?;
        if self.def.gearbox.nearest_gear(gear) != gear {
            return Err(Error::invalid(
                "gear",
                gear,
                "its gearbox has no such gear, so load a copy that is not damaged",
            ));
        }
        let OutsideLoad { acceleration, expected } = self.outside_load;
        for vector in acceleration.into_iter().chain(expected.into_iter().flatten()) {
            check::finite_vector("outside load", vector, "")?;
        }
        for (index, wheel) in self.wheels.iter().enumerate() {
            check_wheel(wheel).map_err(|error| error.of(format_args!("wheel {index}")))?;
        }
        Ok(())
    }
}

fn load(stored: &form::Vehicle) -> Result<Vehicle, Error> {
    let defaults = VehicleDef::new(Vec3::X, Vec3::Z);
    let wheel_def = |(index, wheel): (usize, &form::Wheel)| {
        load_wheel_def(&wheel.def).map_err(|error| error.of(format_args!("wheel {index}")))
    };
    let def = VehicleDef {
        forward: Durable::load(&stored.forward),
        up: Durable::load(&stored.up),
        wheels: stored.wheels.iter().enumerate().map(wheel_def).collect::<Result<_, _>>()?,
        top_speed: Durable::load(&stored.top_speed),
        filter: Durable::load(&stored.filter),
        engine: stored.engine.as_ref().map(load_engine).transpose()?,
        gearbox: stored.gearbox.as_ref().map_or(defaults.gearbox, Durable::load),
        differentials: Durable::load(&stored.differentials),
        center_locking: stored.center_locking.as_ref().map_or(defaults.center_locking, Durable::load),
        anti_roll_bars: Durable::load(&stored.anti_roll_bars),
        anti_lock: stored.anti_lock.unwrap_or(defaults.anti_lock),
        drag_area: Durable::load(&stored.drag_area),
        downforce_area: Durable::load(&stored.downforce_area),
        track_steering: stored.track_steering.as_ref().map_or(defaults.track_steering, Durable::load),
    };
    let vehicle = Vehicle {
        controls: Durable::load(&stored.controls),
        chassis: Durable::load(&stored.chassis),
        def: def.checked()?,
        gravity: Durable::load(&stored.gravity),
        rest_time: Durable::load(&stored.rest_time),
        wheels: stored.wheels.iter().map(load_wheel).collect(),
        drivetrain: Durable::load(&stored.drivetrain),
        outside_load: Durable::load(&stored.outside_load),
        scratch: Scratch::default(),
    };
    vehicle.check_state()?;
    Ok(vehicle)
}

fn check_wheel(wheel: &Wheel) -> Result<(), Error> {
    check::positive("carried mass", wheel.carried, "kg")?;
    check::not_negative("braking torque", wheel.extra_brake, "N·m")?;
    check::finite_vector("force", wheel.force, "N")?;
    let WheelImpulses { spring, bump_stop, tread, brake, drive } = wheel.impulses;
    let motion = [wheel.rise, wheel.steering, wheel.angle, wheel.spin, wheel.slip, wheel.slip_ratio, wheel.slip_angle];
    let loads = [wheel.load, wheel.extra_torque, wheel.braking, spring, bump_stop, tread[0], tread[1], brake, drive];
    motion.into_iter().try_for_each(|value| check::finite("motion", value, ""))?;
    loads.into_iter().try_for_each(|value| check::finite("load", value, ""))
}

fn store_curve(curve: &Curve) -> form::Curve {
    curve.points().iter().map(Durable::store).collect()
}

fn load_curve(stored: &form::Curve) -> Result<Curve, Error> {
    Curve::new(Vec::<[Real; 2]>::load(stored))
}

fn store_engine(engine: &EngineDef) -> form::Engine {
    form::Engine {
        torque: store_curve(&engine.torque),
        max_speed: engine.max_speed.store(),
        idle_speed: engine.idle_speed.store(),
        inertia: engine.inertia.store(),
        braking: engine.braking.store(),
    }
}

fn load_engine(stored: &form::Engine) -> Result<EngineDef, Error> {
    Ok(EngineDef {
        torque: load_curve(&stored.torque).map_err(|error| error.of("the engine"))?,
        max_speed: Durable::load(&stored.max_speed),
        idle_speed: Durable::load(&stored.idle_speed),
        inertia: Durable::load(&stored.inertia),
        braking: Durable::load(&stored.braking),
    })
}

fn store_wheel_def(def: &WheelDef) -> form::WheelDef {
    let tyre = form::Tyre {
        longitudinal: store_curve(&def.tyre.longitudinal),
        lateral: store_curve(&def.tyre.lateral),
        rolling_resistance: def.tyre.rolling_resistance.store(),
    };
    form::WheelDef {
        position: def.position.store(),
        radius: def.radius.store(),
        travel: def.travel.store(),
        suspension: def.suspension.store(),
        steering: def.steering.store(),
        drive: def.drive.store(),
        brake: def.brake.store(),
        handbrake: def.handbrake.store(),
        grip: def.grip.store(),
        inertia: def.inertia.store(),
        width: def.width.store(),
        tyre: Some(tyre),
        sprung_mass: def.sprung_mass.store(),
        tracked: def.tracked,
    }
}

fn load_wheel_def(stored: &form::WheelDef) -> Result<WheelDef, Error> {
    let tyre = match &stored.tyre {
        Some(tyre) => Tyre::new(load_curve(&tyre.longitudinal)?, load_curve(&tyre.lateral)?)
            .with_rolling_resistance(Durable::load(&tyre.rolling_resistance)),
        None => Tyre::default(),
    };
    Ok(WheelDef {
        position: Durable::load(&stored.position),
        radius: Durable::load(&stored.radius),
        travel: Durable::load(&stored.travel),
        suspension: Durable::load(&stored.suspension),
        steering: Durable::load(&stored.steering),
        drive: Durable::load(&stored.drive),
        brake: Durable::load(&stored.brake),
        handbrake: Durable::load(&stored.handbrake),
        grip: Durable::load(&stored.grip),
        inertia: Durable::load(&stored.inertia),
        width: Durable::load(&stored.width),
        tyre,
        sprung_mass: Durable::load(&stored.sprung_mass),
        tracked: stored.tracked,
    })
}

fn store_wheel(wheel: &Wheel, def: &WheelDef) -> form::Wheel {
    form::Wheel {
        def: store_wheel_def(def),
        carried: wheel.carried.store(),
        rise: wheel.rise.store(),
        steering: wheel.steering.store(),
        angle: wheel.angle.store(),
        spin: wheel.spin.store(),
        ground: wheel.ground.store(),
        load: wheel.load.store(),
        slip: wheel.slip.store(),
        braking: wheel.braking.store(),
        impulses: wheel.impulses.store(),
        slip_ratio: wheel.slip_ratio.store(),
        slip_angle: wheel.slip_angle.store(),
        force: wheel.force.store(),
        extra_torque: wheel.extra_torque.store(),
        extra_brake: wheel.extra_brake.store(),
    }
}

fn load_wheel(stored: &form::Wheel) -> Wheel {
    Wheel {
        carried: Durable::load(&stored.carried),
        rise: Durable::load(&stored.rise),
        steering: Durable::load(&stored.steering),
        angle: Durable::load(&stored.angle),
        spin: Durable::load(&stored.spin),
        ground: Durable::load(&stored.ground),
        load: Durable::load(&stored.load),
        slip: Durable::load(&stored.slip),
        braking: Durable::load(&stored.braking),
        impulses: Durable::load(&stored.impulses),
        slip_ratio: Durable::load(&stored.slip_ratio),
        slip_angle: Durable::load(&stored.slip_angle),
        force: Durable::load(&stored.force),
        extra_torque: Durable::load(&stored.extra_torque),
        extra_brake: Durable::load(&stored.extra_brake),
    }
}
