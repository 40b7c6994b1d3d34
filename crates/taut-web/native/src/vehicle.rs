//! A body on sprung wheels.

use taut::{BodyId, Controls, Pose, Vec3, VehicleDef, Wheel};
use wasm_bindgen::prelude::*;

use crate::Thrown;
use crate::options::{Options, build};
use crate::read::read;
use crate::vehicle_parts::RollBar;
use crate::world::World;
use crate::write::{Handles, Write, list, record, unknown_property};

#[wasm_bindgen]
pub struct Vehicle(taut::Vehicle);

fn edited(mut def: VehicleDef, options: &mut Options) -> VehicleDef {
    options.set("forward", &mut def.forward);
    options.set("up", &mut def.up);
    options.set("wheels", &mut def.wheels);
    options.set("engine", &mut def.engine);
    options.set("gearbox", &mut def.gearbox);
    options.set("differentials", &mut def.differentials);
    options.set("centerLocking", &mut def.center_locking);
    options.set("topSpeed", &mut def.top_speed);
    options.set("antiLock", &mut def.anti_lock);
    options.set("dragArea", &mut def.drag_area);
    options.set("downforceArea", &mut def.downforce_area);
    options.set("trackSteering", &mut def.track_steering);
    def.filter = options.filter(def.filter);
    options.apply("antiRollBars", def, |mut def, bars: Vec<RollBar>| {
        def.anti_roll_bars.clear();
        bars.into_iter().fold(def, |def, bar| def.anti_roll_bar(bar.wheels, bar.stiffness))
    })
}

fn controls(options: &mut Options) -> Controls {
    let mut controls = Controls::default();
    options.set("throttle", &mut controls.throttle);
    options.set("steering", &mut controls.steering);
    options.set("brake", &mut controls.brake);
    options.set("handbrake", &mut controls.handbrake);
    options.set("clutch", &mut controls.clutch);
    options.set("gear", &mut controls.gear);
    controls
}

fn wheel_state(handles: &Handles, wheel: &Wheel, pose: Pose) -> JsValue {
    record!(
        handles,
        position: pose.position,
        rotation: pose.rotation,
        ground: wheel.ground,
        load: wheel.load,
        spin: wheel.spin,
        slip: wheel.slip,
    )
}

#[wasm_bindgen]
impl Vehicle {
    pub fn add(world: &World, chassis: u64, options: &JsValue) -> Thrown<Self> {
        // glTF's models face along z.
        let def = build("options", options, |options| Ok(edited(VehicleDef::new(Vec3::Z, Vec3::Y), options)))?;
        Ok(Self(taut::Vehicle::new(&*world.get()?, BodyId::from_bits(chassis), def)?))
    }

    pub fn tune(&mut self, world: &World, options: &JsValue) -> Thrown<()> {
        let tuned = build("options", options, |options| Ok(edited(self.0.def().clone(), options)))?;
        Ok(self.0.tune(&mut *world.edit()?, |def| *def = tuned)?)
    }

    pub fn update(&mut self, world: &World, dt: &JsValue, given: &JsValue) -> Thrown<()> {
        self.0.controls = build("controls", given, |options| Ok(controls(options)))?;
        Ok(self.0.update(&mut *world.edit()?, read("dt", dt)?)?)
    }

    pub fn property(&self, world: &World, handles: &Handles, key: &str) -> Thrown {
        let vehicle = &self.0;
        Ok(match key {
            "chassis" => vehicle.chassis().write(handles),
            "speed" => vehicle.speed(&*world.get()?)?.into(),
            "engineSpeed" => vehicle.engine_speed().into(),
            "gear" => vehicle.gear().into(),
            "wheels" => {
                let wheels = vehicle.wheels().iter().zip(vehicle.wheel_poses());
                list(handles, wheels.map(|(wheel, pose)| wheel_state(handles, wheel, pose)))
            }
            _ => return Err(unknown_property(key)),
        })
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        self.0.to_bytes()
    }

    pub fn from_bytes(bytes: &[u8]) -> Thrown<Self> {
        Ok(Self(taut::Vehicle::from_bytes(bytes)?))
    }
}
