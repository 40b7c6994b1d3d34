//! Changes a character's definition, where there is room for its new shape.

use taut_core::math::Num;

use super::mover::Mover;
use super::{Character, CharacterDef};
use crate::{Error, Pose, Quat, Real, Shape, Vec3, World};

/// How far above the feet its collider begins, as a share of its radius, so that a dynamic floor is free to rise.
const CLEARANCE: Real = 0.25;
/// To find room for a new up, its head and its feet slide aside in turn, this many times in all.
const MOST_SLIDES: usize = 6;

impl Character {
    /// Changes anything in its definition. Returns false, and changes nothing, if there is no room for a new height,
    /// radius or up. A new position acts as [`set_position`](Self::set_position) does.
    pub fn tune(&mut self, world: &mut World, edit: impl FnOnce(&mut CharacterDef)) -> Result<bool, Error> {
        self.read_filter(world)?;
        let mut def = self.def.clone();
        edit(&mut def);
        def.check().map_err(|error| error.of("the character"))?;
        let up = if def.up == self.def.up { self.up } else { def.up_under(world.settings().gravity())? };
        let is_placed = def.position != self.def.position;
        let Some(position) = (if is_placed { Some(def.position) } else { self.find_room(world, &def, up) }) else {
            return Ok(false);
        };
        if def.height != self.def.height || def.radius != self.def.radius || up != self.up {
            let (shape, pose) = capsule(&def, up)?;
            world.resize_collider(self.collider, shape, pose)?;
        }
        if def.filter != self.def.filter {
            world.set_filter(self.collider, def.filter)?;
        }
        self.def = def;
        self.up = up;
        if is_placed { self.set_position(world, position) } else { self.shift_feet(world, position) }?;
        Ok(true)
    }

    /// Changes its full height, in m, as when it crouches. Returns false, and changes nothing, if there is no room.
    pub fn set_height(&mut self, world: &mut World, height: Real) -> Result<bool, Error> {
        self.tune(world, |def| def.height = height)
    }

    /// Changes which way is up, and so which way it falls. It turns about its feet, and slides clear of what is then in the
    /// way. Returns false, and changes nothing, if there is no room.
    pub fn set_up(&mut self, world: &mut World, up: impl Into<Vec3>) -> Result<bool, Error> {
        self.tune(world, |def| def.up = Some(up.into()))
    }

    /// Where its feet can be with a new shape. It shrinks, turns and grows, each time by sweeps.
    fn find_room(&self, world: &World, def: &CharacterDef, up: Vec3) -> Option<Vec3<f64>> {
        let radius = def.radius.at_most(self.def.radius);
        let height = def.height.at_most(self.def.height);
        let mut position = self.position;
        let mut bumps = Vec::new();
        if up != self.up {
            let ball = CharacterDef { radius, height: 2.0 * radius, ..def.clone() };
            let mut mover = Mover::shaped(world, self, &ball, up, &mut bumps);
            mover.position = position + ((self.up - up) * radius).to_f64();
            position = stretch(&mut mover, height - 2.0 * radius)?;
        }
        if def.height > height {
            let mut mover = Mover::shaped(world, self, &CharacterDef { radius, height, ..def.clone() }, up, &mut bumps);
            mover.position = position;
            if mover.advance(up * (def.height - height)).is_some() {
                return None;
            }
        }
        if def.radius > radius {
            let mut mover = Mover::shaped(world, self, def, up, &mut bumps);
            mover.position = position;
            mover.recover();
            if mover.deepest_overlap().is_some_and(|(depth, _)| depth > mover.skin) {
                return None;
            }
            position = mover.position;
        }
        Some(position)
    }

    /// Keeps its footing, with the ground's motion since the last update, unless that is no longer a floor.
    fn shift_feet(&mut self, world: &mut World, position: Vec3<f64>) -> Result<(), Error> {
        if let Some(mut footing) = self.footing.take() {
            let rotation = footing.rotation.unwrap_or(Quat::IDENTITY).to_f64();
            footing.anchor += rotation.unrotate(position - self.position);
            if Mover::new(world, self, &mut Vec::new()).is_floor(footing.hit.normal) {
                self.footing = Some(footing);
            } else {
                self.flight = footing.velocity;
            }
        }
        if std::mem::replace(&mut self.position, position) != position {
            world.set_pose(self.body, position, Quat::IDENTITY)?;
        }
        Ok(())
    }
}

/// Finds a place from which a ball can go `length` along its up: room for a capsule.
fn stretch(ball: &mut Mover, length: Real) -> Option<Vec3<f64>> {
    for is_upwards in [true, false].into_iter().cycle().take(MOST_SLIDES) {
        let start = ball.position;
        let path = ball.up * if is_upwards { length } else { -length };
        if ball.advance(path).is_none() {
            return Some(if is_upwards { start } else { ball.position });
        }
        ball.position = start;
        ball.drift(path);
    }
    None
}

/// The shape of its collider, and that shape's pose about the feet.
pub(super) fn capsule(def: &CharacterDef, up: Vec3) -> Result<(Shape, Pose), Error> {
    let span = def.height - CLEARANCE * def.radius;
    let radius = def.radius.at_most(0.5 * span);
    let pose = Pose::new(up * (def.height - 0.5 * span), Quat::from_arc(Vec3::Z, up));
    Ok((Shape::capsule(radius, span - 2.0 * radius)?, pose))
}
