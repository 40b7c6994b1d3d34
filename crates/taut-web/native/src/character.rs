//! A capsule that walks.

use taut::{CharacterDef, Crush, Vec3};
use wasm_bindgen::prelude::*;

use crate::Thrown;
use crate::options::{Options, build};
use crate::read::{Point, read};
use crate::world::World;
use crate::write::{Handles, Write, list, record, unknown_property};

#[wasm_bindgen]
pub struct Character(taut::Character);

/// Takes every option but the size.
fn edited(mut def: CharacterDef, options: &mut Options) -> CharacterDef {
    options.set("up", &mut def.up);
    options.set("maxSlope", &mut def.max_slope);
    options.set("stepHeight", &mut def.step_height);
    options.set("gravity", &mut def.gravity);
    options.set("mass", &mut def.mass);
    options.set("pushForce", &mut def.push_force);
    options.set("traction", &mut def.traction);
    options.set("crushForce", &mut def.crush_force);
    def.filter = options.filter(def.filter);
    def
}

#[wasm_bindgen]
impl Character {
    pub fn add(world: &World, options: &JsValue) -> Thrown<Self> {
        let def = build("options", options, |options| {
            let mut def = CharacterDef::new(options.need("height")?, options.need("radius")?);
            options.set("position", &mut def.position);
            Ok(edited(def, options))
        })?;
        Ok(Self(taut::Character::new(&mut *world.edit()?, def)?))
    }

    pub fn tune(&mut self, world: &World, options: &JsValue) -> Thrown<bool> {
        let tuned = build("options", options, |options| {
            let mut def = self.0.def().clone();
            options.set("height", &mut def.height);
            options.set("radius", &mut def.radius);
            Ok(edited(def, options))
        })?;
        Ok(self.0.tune(&mut *world.edit()?, |def| *def = tuned)?)
    }

    pub fn update(&mut self, world: &World, dt: &JsValue, walk: &JsValue) -> Thrown<()> {
        Ok(self.0.update(&mut *world.edit()?, read::<Vec3>("walk", walk)?, read("dt", dt)?)?)
    }

    pub fn update_free(&mut self, world: &World, dt: &JsValue, velocity: &JsValue) -> Thrown<()> {
        Ok(self.0.update_free(&mut *world.edit()?, read::<Vec3>("velocity", velocity)?, read("dt", dt)?)?)
    }

    pub fn jump(&mut self, speed: &JsValue) -> Thrown<()> {
        Ok(self.0.jump(read("speed", speed)?)?)
    }

    pub fn knock(&mut self, velocity: &JsValue) -> Thrown<()> {
        Ok(self.0.knock(read::<Vec3>("velocity", velocity)?)?)
    }

    pub fn set_position(&mut self, world: &World, position: &JsValue) -> Thrown<()> {
        Ok(self.0.set_position(&mut *world.edit()?, read::<Point>("position", position)?)?)
    }

    pub fn property(&self, handles: &Handles, key: &str) -> Thrown {
        let character = &self.0;
        Ok(match key {
            "body" => character.body().write(handles),
            "collider" => character.collider().write(handles),
            "position" => character.position().write(handles),
            "velocity" => character.velocity().write(handles),
            "grounded" => character.is_grounded().into(),
            "ground" => character.ground().write(handles),
            "groundYaw" => character.ground_yaw().into(),
            "bumps" => list(handles, character.bumps().iter().copied()),
            "crush" => character.crush().write(handles),
            _ => return Err(unknown_property(key)),
        })
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        self.0.to_bytes()
    }

    pub fn from_bytes(bytes: &[u8]) -> Thrown<Self> {
        Ok(Self(taut::Character::from_bytes(bytes)?))
    }
}

impl Write for Crush {
    fn write(&self, handles: &Handles) -> JsValue {
        record!(handles, by: self.by, depth: self.depth, force: self.force)
    }
}
