//! A character to the durable form and back.

use taut_snapshot as form;

use super::{Character, CharacterDef, Footing};
use crate::Error;
use crate::persist::{Durable, PRECISION, mirror, refused};

mirror! {
    struct Footing = Footing { hit, anchor, velocity }
}

impl Character {
    /// Its state, to store beside a [`Snapshot`](crate::Snapshot) of its world. Every later release reads it.
    pub fn to_bytes(&self) -> Vec<u8> {
        let stored = form::Character {
            height: self.def.height.store(),
            radius: self.def.radius.store(),
            start: self.def.position.store(),
            given_up: self.def.up.store(),
            max_slope: self.def.max_slope.store(),
            step_height: self.def.step_height.store(),
            mass: self.def.mass.store(),
            push_force: self.def.push_force.store(),
            filter: self.def.filter.store(),
            up: self.up.store(),
            body: self.body.store(),
            collider: self.collider.store(),
            position: self.position.store(),
            velocity: self.velocity.store(),
            flight: self.flight.store(),
            footing: self.footing.store(),
            bumps: self.bumps.store(),
        };
        stored.to_bytes(PRECISION)
    }

    /// Reads what [`to_bytes`](Self::to_bytes) gave. It goes on exactly in the world that was saved with it.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let stored = form::Character::from_bytes(bytes, PRECISION).map_err(refused)?;
        let def = CharacterDef {
            height: Durable::load(&stored.height),
            radius: Durable::load(&stored.radius),
            position: Durable::load(&stored.start),
            up: Durable::load(&stored.given_up),
            max_slope: Durable::load(&stored.max_slope),
            step_height: Durable::load(&stored.step_height),
            mass: Durable::load(&stored.mass),
            push_force: Durable::load(&stored.push_force),
            filter: Durable::load(&stored.filter),
        };
        def.check().map_err(|error| error.of("the stored character"))?;
        Ok(Self {
            def,
            up: Durable::load(&stored.up),
            body: Durable::load(&stored.body),
            collider: Durable::load(&stored.collider),
            position: Durable::load(&stored.position),
            velocity: Durable::load(&stored.velocity),
            flight: Durable::load(&stored.flight),
            footing: Durable::load(&stored.footing),
            bumps: Durable::load(&stored.bumps),
        })
    }
}
