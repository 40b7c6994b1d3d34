//! A character to the durable form and back.

use taut_core::check;
use taut_snapshot as form;

use super::{Character, CharacterDef, Crush, Footing, Pushes};
use crate::persist::{Durable, PRECISION, check_unit, mirror, refused};
use crate::{Error, Hit};

mirror! {
    struct Footing = Footing { hit, anchor, velocity, rotation }
    struct Pushes = Pushes { knock, pressure, squeeze, crush }
    struct Crush = Crush { by, depth, force }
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
            gravity: self.def.gravity.store(),
            traction: Some(self.def.traction.store()),
            crush_force: Some(self.def.crush_force.store()),
            ground_yaw: self.ground_yaw.store(),
            pushes: self.pushes.store(),
        };
        stored.to_bytes(PRECISION)
    }

    /// Reads what [`to_bytes`](Self::to_bytes) gave. It goes on exactly in the world that was saved with it.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let stored = form::Character::from_bytes(bytes, PRECISION).map_err(refused)?;
        let defaults = CharacterDef::new(Durable::load(&stored.height), Durable::load(&stored.radius));
        let def = CharacterDef {
            position: Durable::load(&stored.start),
            up: Durable::load(&stored.given_up),
            max_slope: Durable::load(&stored.max_slope),
            step_height: Durable::load(&stored.step_height),
            mass: Durable::load(&stored.mass),
            push_force: Durable::load(&stored.push_force),
            filter: Durable::load(&stored.filter),
            gravity: Durable::load(&stored.gravity),
            traction: stored.traction.as_ref().map_or(defaults.traction, Durable::load),
            crush_force: stored.crush_force.as_ref().map_or(defaults.crush_force, Durable::load),
            ..defaults
        };
        let character = Self {
            def,
            up: Durable::load(&stored.up),
            body: Durable::load(&stored.body),
            collider: Durable::load(&stored.collider),
            position: Durable::load(&stored.position),
            velocity: Durable::load(&stored.velocity),
            flight: Durable::load(&stored.flight),
            footing: Durable::load(&stored.footing),
            bumps: Durable::load(&stored.bumps),
            ground_yaw: Durable::load(&stored.ground_yaw),
            pushes: Durable::load(&stored.pushes),
        };
        character.check_state().map_err(|error| error.of("the stored character"))?;
        Ok(character)
    }

    fn check_state(&self) -> Result<(), Error> {
        self.def.check()?;
        check_unit("up", self.up.length_squared())?;
        check::position(self.position)?;
        let Pushes { knock, pressure, squeeze, crush } = self.pushes;
        for velocity in [self.velocity, self.flight, knock] {
            check::finite_vector("velocity", velocity, "m/s")?;
        }
        check::finite("yaw of the ground", self.ground_yaw, "rad")?;
        check::finite_vector("pressure", pressure, "N")?;
        check::not_negative("squeezing force", squeeze, "N")?;
        if let Some(Footing { hit, anchor, velocity, rotation }) = self.footing {
            check_hit(&hit)?;
            check::finite_vector("place on the ground", anchor, "m")?;
            check::finite_vector("velocity of the ground", velocity, "m/s")?;
            check_unit("rotation of the ground", rotation.map_or(1.0, |rotation| rotation.dot(rotation)))?;
        }
        if let Some(Crush { by, depth, force }) = crush {
            check_hit(&by)?;
            check::not_negative("crushing depth", depth, "m")?;
            check::not_negative("crushing force", force, "N")?;
        }
        self.bumps.iter().try_for_each(check_hit)
    }
}

fn check_hit(hit: &Hit) -> Result<(), Error> {
    check::finite_vector("point of a hit", hit.point, "m")?;
    check::finite_vector("normal of a hit", hit.normal, "")
}
