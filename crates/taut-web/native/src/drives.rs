//! The limits, motors and springs on a joint's axes.

use taut::{Drive, Error, JointId, Stiffness};
use wasm_bindgen::prelude::*;

use crate::Thrown;
use crate::joints::axis_of;
use crate::options::{Options, build};
use crate::read::Read;
use crate::world::World;

fn stiffness(options: &mut Options) -> Result<Stiffness, Error> {
    if options.has("stiffness") {
        Ok(Stiffness::Physical { stiffness: options.need("stiffness")?, damping: options.need("damping")? })
    } else {
        options.softness().map(Stiffness::Tuned)
    }
}

impl Read for Stiffness {
    fn read(name: &str, value: &JsValue) -> Result<Self, Error> {
        build(name, value, stiffness)
    }
}

struct Spring {
    rest: f32,
    stiffness: Stiffness,
}

impl Read for Spring {
    fn read(name: &str, value: &JsValue) -> Result<Self, Error> {
        build(name, value, |options| {
            Ok(Self { rest: options.take("rest").unwrap_or(0.0), stiffness: stiffness(options)? })
        })
    }
}

/// A builder for one of the motor's modes, for which `null` switches the motor off.
fn motor(mode: fn(Drive, f32) -> Drive) -> impl Fn(Drive, Option<f32>) -> Drive {
    move |drive, target| target.map_or(drive.without_motor(), |target| mode(drive, target))
}

fn edited(mut drive: Drive, options: &mut Options) -> Drive {
    options.at_most_one(&["velocity", "position", "force"]);
    drive = options.apply("velocity", drive, motor(Drive::with_velocity));
    drive = options.apply("position", drive, motor(Drive::with_position));
    drive = options.apply("force", drive, motor(Drive::with_force));
    drive = options.apply("maxForce", drive, Drive::with_max_force);
    drive = options.apply("maxSpeed", drive, Drive::with_max_speed);
    drive = options.apply("servo", drive, |drive, servo: Option<Stiffness>| match servo {
        Some(stiffness) => drive.with_servo_stiffness(stiffness),
        None => drive.without_servo_stiffness(),
    });
    drive = options.apply("spring", drive, |drive, spring| match spring {
        Some(Spring { rest, stiffness }) => drive.with_spring(rest, stiffness),
        None => drive.without_spring(),
    });
    drive = options.apply("limits", drive, |drive, [lower, upper]: [f32; 2]| drive.with_limits(lower, upper));
    drive = options.apply("damping", drive, Drive::with_damping);
    options.apply("friction", drive, Drive::with_friction)
}

#[wasm_bindgen]
impl World {
    pub fn edit_drive(&self, id: u64, options: &JsValue, axis: &JsValue) -> Thrown<()> {
        let mut world = self.edit()?;
        let joint = world.joint(JointId::from_bits(id))?;
        let axis = axis_of(&joint, axis)?;
        let drive = build("options", options, |options| Ok(edited(joint.drive(axis), options)))?;
        Ok(world.edit_drive(JointId::from_bits(id), axis, |_| drive)?)
    }
}
