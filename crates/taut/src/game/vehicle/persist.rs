//! A vehicle to the durable form and back.

use taut_snapshot as form;

use super::forces::Rows;
use super::{Controls, Vehicle, Wheel, WheelDef};
use crate::Error;
use crate::persist::{Durable, PRECISION, mirror, refused};

mirror! {
    struct Controls = Controls { throttle, steering, brake, handbrake }
    struct WheelDef = WheelDef { position, radius, travel, suspension, steering, drive, brake, handbrake, grip, inertia }
}

impl Vehicle {
    /// Its state, to store beside a [`Snapshot`](crate::Snapshot) of its world. Every later release reads it.
    pub fn to_bytes(&self) -> Vec<u8> {
        // Until its first update, it has no rows.
        let rows = self.rows.iter().copied().chain(std::iter::repeat(Rows::default()));
        let stored = form::Vehicle {
            chassis: self.chassis.store(),
            forward: self.forward.store(),
            up: self.up.store(),
            top_speed: self.top_speed.store(),
            filter: self.filter.store(),
            gravity: self.gravity.store(),
            pivot: self.pivot.store(),
            controls: self.controls.store(),
            rest_time: self.rest_time.store(),
            wheels: self.wheels.iter().zip(rows).map(|(wheel, rows)| store_wheel(wheel, &rows)).collect(),
        };
        stored.to_bytes(PRECISION)
    }

    /// Reads what [`to_bytes`](Self::to_bytes) gave. It goes on exactly in the world that was saved with it.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let stored = form::Vehicle::from_bytes(bytes, PRECISION).map_err(refused)?;
        let wheels: Vec<_> = stored.wheels.iter().map(load_wheel).collect();
        for (index, wheel) in wheels.iter().enumerate() {
            wheel.def.check().map_err(|error| error.of(format_args!("the stored vehicle's wheel {index}")))?;
        }
        Ok(Self {
            chassis: Durable::load(&stored.chassis),
            forward: Durable::load(&stored.forward),
            up: Durable::load(&stored.up),
            top_speed: Durable::load(&stored.top_speed),
            filter: Durable::load(&stored.filter),
            gravity: Durable::load(&stored.gravity),
            pivot: Durable::load(&stored.pivot),
            controls: Durable::load(&stored.controls),
            rest_time: Durable::load(&stored.rest_time),
            wheels,
            rows: stored.wheels.iter().map(load_rows).collect(),
        })
    }
}

fn store_wheel(wheel: &Wheel, rows: &Rows) -> form::Wheel {
    form::Wheel {
        def: wheel.def.store(),
        carried: wheel.carried.store(),
        rise: wheel.rise.store(),
        steering: wheel.steering.store(),
        angle: wheel.angle.store(),
        spin: wheel.spin.store(),
        ground: wheel.ground.store(),
        load: wheel.load.store(),
        slip: wheel.slip.store(),
        braking: rows.braking.store(),
        impulses: form::WheelImpulses {
            spring: rows.spring.store(),
            bump_stop: rows.bump.store(),
            tread: rows.tread.store(),
            brake: rows.brake.store(),
            drive: rows.drive.store(),
        },
    }
}

fn load_wheel(stored: &form::Wheel) -> Wheel {
    Wheel {
        def: Durable::load(&stored.def),
        carried: Durable::load(&stored.carried),
        rise: Durable::load(&stored.rise),
        steering: Durable::load(&stored.steering),
        angle: Durable::load(&stored.angle),
        spin: Durable::load(&stored.spin),
        ground: Durable::load(&stored.ground),
        load: Durable::load(&stored.load),
        slip: Durable::load(&stored.slip),
    }
}

/// Each update finds the rest of the rows afresh.
fn load_rows(stored: &form::Wheel) -> Rows {
    let mut rows = Rows::default();
    rows.braking = Durable::load(&stored.braking);
    rows.spring = Durable::load(&stored.impulses.spring);
    rows.bump = Durable::load(&stored.impulses.bump_stop);
    rows.tread = Durable::load(&stored.impulses.tread);
    rows.brake = Durable::load(&stored.impulses.brake);
    rows.drive = Durable::load(&stored.impulses.drive);
    rows
}
