//! A walking capsule that is moved by sweeps, not by forces.

mod def;
mod mover;
mod persist;

pub use def::CharacterDef;
use mover::Mover;

use super::across;
use crate::{BodyDef, BodyId, ColliderDef, ColliderId, Error, Hit, Pose, Quat, Real, Shape, Vec3, World};
use taut_core::check;
use taut_core::math::Num;

/// The gap that a character keeps from everything, as a share of its radius.
const SKIN: Real = 0.03;
/// How far above the feet its collider begins, as a share of its radius, so that a dynamic floor is free to rise.
const CLEARANCE: Real = 0.25;

/// A capsule that walks up slopes and steps, slides along walls, rides platforms and pushes bodies.
///
/// It has a kinematic [`body`](Self::body), so rays, sensors and other bodies meet it. Call [`update`](Self::update) after
/// each step. The rest of its state is in this value: for rollback, clone it when you take a snapshot,
/// and for a file, store [`to_bytes`](Self::to_bytes) too.
///
/// ```
/// # use taut::{BodyId, Character, CharacterDef, Shape, World};
/// let mut world = World::default();
/// world.add_collider(BodyId::WORLD, Shape::plane())?;
/// let mut hero = Character::new(&mut world, CharacterDef::new(1.8, 0.3))?;
/// for _ in 0..60 {
///     world.step(1.0 / 60.0)?;
///     hero.update(&mut world, [2.0, 0.0, 0.0], 1.0 / 60.0)?;
/// }
/// assert!(hero.is_grounded() && (hero.position().x - 2.0).abs() < 1e-3);
/// # Ok::<(), taut::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Character {
    def: CharacterDef,
    up: Vec3,
    body: BodyId,
    collider: ColliderId,
    position: Vec3<f64>,
    velocity: Vec3,
    /// In the air, the velocity that it has besides its walk.
    flight: Vec3,
    footing: Option<Footing>,
    bumps: Vec<Hit>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Footing {
    hit: Hit,
    /// The feet, in the frame of the body that is stood on.
    anchor: Vec3<f64>,
    /// The velocity of the ground there.
    velocity: Vec3,
}

impl Character {
    /// Adds a character's body to a world. To remove it, remove that body.
    pub fn new(world: &mut World, def: CharacterDef) -> Result<Self, Error> {
        def.check().map_err(|error| error.of("the character"))?;
        let gravity = world.settings().gravity();
        let up = def.up.unwrap_or(if gravity == Vec3::ZERO { Vec3::Z } else { -gravity });
        let up = check::direction("the character's up", up)?;
        let (shape, pose) = capsule(&def, up)?;
        let collider = ColliderDef::new(shape).at(pose.position).rotation(pose.rotation);
        let body = world.add_body(BodyDef::kinematic().at(def.position))?;
        let collider = world.add_collider(body, collider.filter(def.filter).friction(0.0))?;
        let position = def.position;
        let velocity = Vec3::ZERO;
        let flight = Vec3::ZERO;
        let mut character =
            Self { def, up, body, collider, position, velocity, flight, footing: None, bumps: Vec::new() };
        character.set_position(world, position)?;
        Ok(character)
    }

    /// Moves it through `dt` seconds in which it wants to walk at `walk`, in m/s over the ground. Any part of `walk` along
    /// its up is ignored.
    pub fn update(&mut self, world: &mut World, walk: impl Into<Vec3>, dt: Real) -> Result<(), Error> {
        let walk = walk.into();
        check::finite_vector("walking velocity", walk, "m/s")?;
        check::positive("time step", dt, "s")?;
        self.body.find(&world.model.bodies)?;
        let walk = across(walk, self.up);
        let start = self.position;
        let mut bumps = std::mem::take(&mut self.bumps);
        bumps.clear();
        let mut mover = Mover::new(world, self, &mut bumps);
        let ground = self.travel(world, &mut mover, walk, dt);
        let end = mover.position;
        self.bumps = bumps;
        self.place(world, end, ground)?;
        self.velocity = (end - start).to_real() / dt;
        self.push(world, walk, dt)
    }

    /// Makes it leave the ground at this speed, in m/s, on top of the ground's own. It works in the air too, so ask
    /// [`is_grounded`](Self::is_grounded) first unless you allow that.
    pub fn jump(&mut self, speed: Real) -> Result<(), Error> {
        check::not_negative("jumping speed", speed, "m/s")?;
        let base = self.footing.take().map_or(across(self.flight, self.up), |footing| footing.velocity);
        self.flight = base + self.up * speed;
        Ok(())
    }

    /// Puts its feet at a point, in m, at rest. It is moved out of anything that it then overlaps.
    pub fn set_position(&mut self, world: &mut World, position: impl Into<Vec3<f64>>) -> Result<(), Error> {
        let position = position.into();
        let mut bumps = Vec::new();
        world.set_pose(self.body, position, Quat::IDENTITY)?;
        let mut mover = Mover::new(world, self, &mut bumps);
        mover.position = position;
        mover.recover();
        let ground = mover.snap(2.0 * self.skin(), None);
        let position = mover.position;
        self.flight = Vec3::ZERO;
        self.velocity = Vec3::ZERO;
        self.place(world, position, ground)
    }

    /// Changes its full height, in m, as when it crouches. Returns false, and changes nothing, if there is no room.
    pub fn set_height(&mut self, world: &mut World, height: Real) -> Result<bool, Error> {
        let def = CharacterDef { height, ..self.def.clone() };
        def.check().map_err(|error| error.of("the character"))?;
        self.collider.find(&world.model.colliders)?;
        if height > self.def.height
            && Mover::new(world, self, &mut Vec::new()).advance(self.up * (height - self.def.height)).is_some()
        {
            return Ok(false);
        }
        if height != self.def.height {
            let (shape, pose) = capsule(&def, self.up)?;
            world.resize_collider(self.collider, shape, pose)?;
        }
        self.def = def;
        Ok(true)
    }

    /// The kinematic body that stands in for it. Its origin is at the feet.
    pub fn body(&self) -> BodyId {
        self.body
    }

    /// That body's capsule, as events and hits name it.
    pub fn collider(&self) -> ColliderId {
        self.collider
    }

    /// Its full height, in m.
    pub fn height(&self) -> Real {
        self.def.height
    }

    /// The position of its feet, in m. They stay about 3 % of its radius off the ground.
    pub fn position(&self) -> Vec3<f64> {
        self.position
    }

    /// Its mean velocity in the last update, in m/s.
    pub fn velocity(&self) -> Vec3 {
        self.velocity
    }

    /// Whether it stands on something.
    pub fn is_grounded(&self) -> bool {
        self.footing.is_some()
    }

    /// What it stands on.
    pub fn ground(&self) -> Option<Hit> {
        self.footing.map(|footing| footing.hit)
    }

    /// The walls, ceilings, bodies and steep slopes that stopped or turned it in the last update.
    pub fn bumps(&self) -> &[Hit] {
        &self.bumps
    }

    fn skin(&self) -> Real {
        SKIN * self.def.radius
    }

    /// Rides the ground, walks, and then keeps to the ground or falls. Returns what it ends up standing on.
    fn travel(&mut self, world: &World, mover: &mut Mover, walk: Vec3, dt: Real) -> Option<Hit> {
        let footing = self.footing.filter(|footing| {
            world.collider(footing.hit.collider).is_ok_and(|ground| ground.body() == footing.hit.body)
        });
        let mut stood_on = None;
        if let Some(Footing { hit, anchor, velocity }) = footing {
            let body = world.rigid(hit.body.slot);
            let mut carry = (body.pose().transform(anchor) - self.position).to_real();
            let expected = velocity * dt;
            // Ground that was put somewhere else has left the character behind.
            if (carry - expected).length() > self.def.height {
                carry = Vec3::ZERO;
            }
            carry += self.conveyed(world, &hit) * dt;
            mover.ride(carry, hit.body);
            stood_on = Some(hit.point + carry.to_f64());
        }
        mover.recover();
        if let Some(stood_on) = stood_on {
            if let Some(ground) = mover.walk(walk * dt, stood_on) {
                return Some(ground);
            }
            self.flight = footing.map_or(Vec3::ZERO, |footing| footing.velocity);
            // The ground's share of this update's movement is already made.
            let fall = world.settings().gravity().dot(self.up) * dt;
            self.flight += self.up * fall;
            return mover.fall(0.5 * fall * dt).0;
        }
        self.fly(world, mover, walk, dt)
    }

    fn fly(&mut self, world: &World, mover: &mut Mover, walk: Vec3, dt: Real) -> Option<Hit> {
        let gain = world.settings().gravity().dot(self.up) * dt;
        let mut drift = across(self.flight, self.up);
        let mut climb = self.flight.dot(self.up);
        mover.slide((drift + walk) * dt);
        for bump in mover.bumps.iter() {
            let wall = across(bump.normal, self.up).normalized();
            drift -= wall * drift.dot(wall).at_most(0.0);
        }
        let (ground, stopped) = mover.fall((climb + 0.5 * gain) * dt);
        climb = if stopped { 0.0 } else { climb + gain };
        self.flight = drift + self.up * climb;
        // A floor that is rising faster catches a character that is rising too.
        let caught =
            |hit: &Hit| world.rigid(hit.body.slot).state.velocity_at(hit.point).dot(self.up) > climb.at_least(0.0);
        ground.or_else(|| mover.floor_beneath().filter(caught))
    }

    /// The velocity of a conveyor's surface.
    fn conveyed(&self, world: &World, hit: &Hit) -> Vec3 {
        let belt = world.model.colliders[hit.collider.slot].properties.material.surface_velocity;
        across(world.shape_pose(hit.collider.slot).rotation.to_real().rotate(belt), hit.normal)
    }

    fn place(&mut self, world: &mut World, position: Vec3<f64>, ground: Option<Hit>) -> Result<(), Error> {
        if world.rigid(self.body.slot).pose().position != position {
            world.set_pose(self.body, position, Quat::IDENTITY)?;
        }
        self.position = position;
        self.footing = ground.map(|hit| {
            let body = world.rigid(hit.body.slot);
            let velocity = body.state.velocity_at(position) + self.conveyed(world, &hit);
            // A rotation in `f32` is not of unit length, so turning there and back would creep.
            let pose = body.pose();
            let rough = pose.untransform(position);
            Footing { hit, anchor: rough + pose.rotation.unrotate(position - pose.transform(rough)), velocity }
        });
        // The body keeps pace with the ground, so that it does not bump into whatever else rides there.
        let pace = self.footing.map_or(Vec3::ZERO, |footing| footing.velocity);
        if world.rigid(self.body.slot).state.linear != pace {
            world.set_linear_velocity(self.body, pace)?;
        }
        Ok(())
    }

    /// Pushes what it walked into towards its own speed, and weighs on what it stands on.
    fn push(&self, world: &mut World, walk: Vec3, dt: Real) -> Result<(), Error> {
        let own = walk + self.footing.map_or(self.flight, |footing| footing.velocity);
        for (index, bump) in self.bumps.iter().enumerate() {
            let body = world.rigid(bump.body.slot);
            let into = -across(bump.normal, self.up).normalized();
            let closing = (own - body.state.velocity_at(bump.point)).dot(into);
            if body.model.is_dynamic()
                && closing > 0.0
                && self.bumps[..index].iter().all(|earlier| earlier.body != bump.body)
            {
                let force =
                    (closing / (body.inverse_effective_mass(bump.point, into) * dt)).at_most(self.def.push_force);
                world.apply_force_at(bump.body, into * force, bump.point)?;
            }
        }
        if let Some(Footing { hit, .. }) =
            self.footing.filter(|footing| world.model.bodies[footing.hit.body.slot].is_dynamic())
        {
            if self.velocity.length() * dt > 0.1 * self.skin() {
                world.wake(hit.body)?;
            }
            let weight = world.settings().gravity() * self.def.mass;
            if !world.body(hit.body)?.is_asleep() {
                world.bear_load(hit.body.slot, weight, hit.point, self.def.mass);
            }
        }
        Ok(())
    }
}

fn capsule(def: &CharacterDef, up: Vec3) -> Result<(Shape, Pose), Error> {
    let span = def.height - CLEARANCE * def.radius;
    let radius = def.radius.at_most(0.5 * span);
    let pose = Pose::new(up * (def.height - 0.5 * span), Quat::from_arc(Vec3::Z, up));
    Ok((Shape::capsule(radius, span - 2.0 * radius)?, pose))
}
