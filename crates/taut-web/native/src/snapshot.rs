//! A world at one moment, and its bytes.

use wasm_bindgen::prelude::*;

use crate::Thrown;
use crate::world::World;

#[wasm_bindgen]
pub struct Snapshot(taut::Snapshot);

#[wasm_bindgen]
impl Snapshot {
    pub fn of(world: &World) -> Thrown<Self> {
        Ok(Self(world.get()?.snapshot()))
    }

    pub fn restore(&self, world: &World) -> Thrown<()> {
        world.edit()?.restore(&self.0);
        Ok(())
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        self.0.to_bytes()
    }

    pub fn from_bytes(bytes: &[u8]) -> Thrown<Self> {
        Ok(Self(taut::Snapshot::from_bytes(bytes)?))
    }
}
