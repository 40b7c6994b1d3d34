//! Reads the options of a vehicle's wheels and drivetrain.

use taut::{Curve, DifferentialDef, EngineDef, Error, GearboxDef, Locking, Vec3, WheelDef};
use wasm_bindgen::prelude::*;

use crate::options::build;
use crate::read::{Read, read};

impl Read for Curve {
    fn read(name: &str, value: &JsValue) -> Result<Self, Error> {
        Self::new(read::<Vec<[f32; 2]>>(name, value)?).map_err(|error| error.of(name))
    }
}

impl Read for WheelDef {
    fn read(name: &str, value: &JsValue) -> Result<Self, Error> {
        build(name, value, |options| {
            let mut def = Self::new(options.need::<Vec3>("position")?, options.need("radius")?);
            options.set("steering", &mut def.steering);
            options.set("drive", &mut def.drive);
            options.set("brake", &mut def.brake);
            options.set("handbrake", &mut def.handbrake);
            options.set("travel", &mut def.travel);
            options.set("suspension", &mut def.suspension);
            options.set("sprungMass", &mut def.sprung_mass);
            options.set("width", &mut def.width);
            options.set("inertia", &mut def.inertia);
            options.set("grip", &mut def.grip);
            options.set("longitudinalGrip", &mut def.tyre.longitudinal);
            options.set("lateralGrip", &mut def.tyre.lateral);
            options.set("rollingResistance", &mut def.tyre.rolling_resistance);
            options.set("tracked", &mut def.tracked);
            Ok(def)
        })
    }
}

impl Read for EngineDef {
    fn read(name: &str, value: &JsValue) -> Result<Self, Error> {
        build(name, value, |options| {
            let mut def = if options.has("curve") {
                Self::from_curve(options.need("curve")?)
            } else {
                Self::new(options.need("peakTorque")?, options.need("maxSpeed")?)
            };
            options.set("idleSpeed", &mut def.idle_speed);
            options.set("inertia", &mut def.inertia);
            options.set("braking", &mut def.braking);
            Ok(def)
        })
    }
}

impl Read for GearboxDef {
    fn read(name: &str, value: &JsValue) -> Result<Self, Error> {
        build(name, value, |options| {
            let mut def = Self::default();
            def = options.apply("ratios", def, |def, ratios: Vec<f32>| Self::new(ratios, def.final_drive));
            options.set("reverseRatios", &mut def.reverse);
            options.set("finalDrive", &mut def.final_drive);
            options.set("automatic", &mut def.automatic);
            options.set("shiftTime", &mut def.shift_time);
            Ok(def)
        })
    }
}

impl Read for Locking {
    fn read(name: &str, value: &JsValue) -> Result<Self, Error> {
        build(name, value, |options| {
            let mut locking = Self::OPEN;
            options.set("biasRatio", &mut locking.bias_ratio);
            options.set("preload", &mut locking.preload);
            Ok(locking)
        })
    }
}

impl Read for DifferentialDef {
    fn read(name: &str, value: &JsValue) -> Result<Self, Error> {
        build(name, value, |options| {
            let mut def = Self::new(options.need("wheels")?);
            options.set("locking", &mut def.locking);
            options.set("share", &mut def.share);
            options.set("ratio", &mut def.ratio);
            Ok(def)
        })
    }
}

/// The engine's `AntiRollBar` is made only by `VehicleDef`.
pub struct RollBar {
    pub wheels: [usize; 2],
    pub stiffness: f32,
}

impl Read for RollBar {
    fn read(name: &str, value: &JsValue) -> Result<Self, Error> {
        build(name, value, |options| {
            Ok(Self { wheels: options.need("wheels")?, stiffness: options.need("stiffness")? })
        })
    }
}
