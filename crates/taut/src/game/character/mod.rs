//! A walking capsule that is moved by sweeps, not by forces.
//!
//! Every move is a sweep, even one out of an overlap, so nothing can put it on the far side of the level.

mod def;
mod mover;
mod obstacles;
mod persist;
mod pushes;
mod reshape;
mod train;
mod travel;

pub use def::CharacterDef;
use mover::Mover;
use pushes::Pushes;
use reshape::capsule;
use taut_core::check;
use travel::Gait;

use super::across;
use crate::{BodyDef, BodyId, ColliderDef, ColliderId, Error, Hit, Quat, Real, Vec3, World};

/// The gap that a character keeps from everything, as a share of its radius.
const SKIN: Real = 0.03;

/// A capsule that walks up slopes and steps, slides along walls, rides platforms, and pushes bodies and is pushed by them.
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
    /// In the air, the velocity that it has besides its walk and its knock.
    flight: Vec3,
    footing: Option<Footing>,
    bumps: Vec<Hit>,
    ground_yaw: Real,
    pushes: Pushes,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Footing {
    hit: Hit,
    /// The feet, in the frame of the body that is stood on.
    anchor: Vec3<f64>,
    /// The velocity of the ground there.
    velocity: Vec3,
    /// That body's attitude. The first release did not store it.
    rotation: Option<Quat>,
}

/// What presses on a character that cannot give way.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Crush {
    /// What presses, and where. The normal is the way that it pushes.
    pub by: Hit,
    /// How far a kinematic or fixed body has come into the character, in m. Zero for a dynamic one, which is held off.
    pub depth: Real,
    /// A dynamic body's force over about the last 0.2 s, in N. Zero for any other.
    pub force: Real,
}

impl Character {
    /// Adds a character's body to a world. To remove it, remove that body.
    pub fn new(world: &mut World, def: CharacterDef) -> Result<Self, Error> {
        def.check().map_err(|error| error.of("the character"))?;
        let up = def.up_under(world.settings().gravity())?;
        let (shape, pose) = capsule(&def, up)?;
        let collider = ColliderDef::new(shape).at(pose.position).rotation(pose.rotation);
        let body = world.add_body(BodyDef::kinematic().at(def.position))?;
        let collider = world.add_collider(body, collider.filter(def.filter).friction(0.0))?;
        let position = def.position;
        let mut character = Self {
            def,
            up,
            body,
            collider,
            position,
            velocity: Vec3::ZERO,
            flight: Vec3::ZERO,
            footing: None,
            bumps: Vec::new(),
            ground_yaw: 0.0,
            pushes: Pushes::default(),
        };
        character.set_position(world, position)?;
        Ok(character)
    }

    /// Moves it through `dt` seconds in which it wants to walk at `walk`, in m/s over the ground. Any part of `walk` along
    /// its up is ignored.
    pub fn update(&mut self, world: &mut World, walk: impl Into<Vec3>, dt: Real) -> Result<(), Error> {
        let walk = walk.into();
        check::finite_vector("walking velocity", walk, "m/s")?;
        self.advance(world, Gait::Walk(across(walk, self.up)), dt)
    }

    /// In place of [`update`](Self::update), to climb, swim or fly: moves it at `velocity`, in m/s in any direction,
    /// without gravity. When it walks again, it keeps the part along its up.
    pub fn update_free(&mut self, world: &mut World, velocity: impl Into<Vec3>, dt: Real) -> Result<(), Error> {
        let velocity = velocity.into();
        check::finite_vector("velocity", velocity, "m/s")?;
        self.advance(world, Gait::Free(velocity), dt)
    }

    /// Makes it leave the ground at this speed, in m/s, on top of the ground's own. It works in the air too, so ask
    /// [`is_grounded`](Self::is_grounded) first unless you allow that.
    pub fn jump(&mut self, speed: Real) -> Result<(), Error> {
        check::not_negative("jumping speed", speed, "m/s")?;
        let base = self.footing.take().map_or(across(self.flight, self.up), |footing| footing.velocity);
        self.flight = base + self.up * speed;
        Ok(())
    }

    /// Adds a velocity, in m/s, as a blow or a blast does. Its [traction](CharacterDef::traction) takes that away, but not
    /// while it falls.
    pub fn knock(&mut self, velocity: impl Into<Vec3>) -> Result<(), Error> {
        let velocity = velocity.into();
        check::finite_vector("velocity of a knock", self.pushes.knock + velocity, "m/s")?;
        self.pushes.knock += velocity;
        Ok(())
    }

    /// Puts its feet at a point, in m, at rest. It is moved out of anything that it then overlaps.
    pub fn set_position(&mut self, world: &mut World, position: impl Into<Vec3<f64>>) -> Result<(), Error> {
        let position = position.into();
        self.read_filter(world)?;
        world.set_pose(self.body, position, Quat::IDENTITY)?;
        let mut bumps = Vec::new();
        let mut mover = Mover::new(world, self, &mut bumps);
        mover.position = position;
        mover.jump_clear();
        let ground = mover.snap(2.0 * mover.skin, None);
        let position = mover.position;
        self.flight = Vec3::ZERO;
        self.velocity = Vec3::ZERO;
        self.pushes = Pushes::default();
        self.stand(world, position, ground);
        self.place_body(world, self.ground_velocity())
    }

    /// The kinematic body that stands in for it. Its origin is at the feet. Its gravity scale, group and exceptions
    /// count, and the character stays put while it is disabled. Each update sets its pose and velocity.
    pub fn body(&self) -> BodyId {
        self.body
    }

    /// That body's capsule, as events and hits name it. Its filter is the character's.
    pub fn collider(&self) -> ColliderId {
        self.collider
    }

    /// Its definition, as last [tuned](Self::tune).
    pub fn def(&self) -> &CharacterDef {
        &self.def
    }

    /// Its full height, in m.
    pub fn height(&self) -> Real {
        self.def.height
    }

    /// The unit direction from its feet to its head.
    pub fn up(&self) -> Vec3 {
        self.up
    }

    /// The position of its feet, in m. They stay about 3 % of its radius off the ground.
    pub fn position(&self) -> Vec3<f64> {
        self.position
    }

    /// Its mean velocity in the last update, in m/s.
    pub fn velocity(&self) -> Vec3 {
        self.velocity
    }

    /// What is left of its [knocks](Self::knock) and of the blows of bodies, in m/s.
    pub fn knock_velocity(&self) -> Vec3 {
        self.pushes.knock
    }

    /// Whether it stands on something.
    pub fn is_grounded(&self) -> bool {
        self.footing.is_some()
    }

    /// What it stands on.
    pub fn ground(&self) -> Option<Hit> {
        self.footing.map(|footing| footing.hit)
    }

    /// The velocity of the ground under its feet, in m/s, or zero in the air.
    pub fn ground_velocity(&self) -> Vec3 {
        self.footing.map_or(Vec3::ZERO, |footing| footing.velocity)
    }

    /// How far its ground turned about its up in the last update, in rad anticlockwise from above. Add it to the heading
    /// that you draw and steer with.
    pub fn ground_yaw(&self) -> Real {
        self.ground_yaw
    }

    /// The walls, ceilings and steep slopes that stopped or turned it in the last update, and the bodies that hit it.
    pub fn bumps(&self) -> &[Hit] {
        &self.bumps
    }

    /// What crushed it in the last update. While a kinematic or fixed body is in it by over half its radius, it cannot move.
    pub fn crush(&self) -> Option<Crush> {
        self.pushes.crush
    }

    /// Follows `World::set_filter`.
    fn read_filter(&mut self, world: &World) -> Result<(), Error> {
        self.body.find(&world.model.bodies)?;
        self.def.filter = world.collider(self.collider)?.filter();
        Ok(())
    }

    /// Towards its feet, in m/s².
    fn gravity(&self, world: &World) -> Real {
        let strength = self.def.gravity.unwrap_or_else(|| world.settings().gravity().length());
        strength * world.model.bodies[self.body.slot].gravity_scale
    }

    fn stand(&mut self, world: &World, position: Vec3<f64>, ground: Option<Hit>) {
        self.position = position;
        self.footing = ground.map(|hit| {
            let body = world.rigid(hit.body.slot);
            let velocity = body.state.velocity_at(position) + world.belt_velocity(&hit);
            // A rotation in `f32` is not of unit length, so turning there and back would creep.
            let pose = body.pose();
            let rough = pose.untransform(position);
            let anchor = rough + pose.rotation.unrotate(position - pose.transform(rough));
            Footing { hit, anchor, velocity, rotation: Some(pose.rotation.to_real()) }
        });
    }

    /// The body keeps pace with the ground, so that it does not bump into whatever else rides there.
    fn place_body(&self, world: &mut World, pace: Vec3) -> Result<(), Error> {
        if world.rigid(self.body.slot).pose().position != self.position {
            world.set_pose(self.body, self.position, Quat::IDENTITY)?;
        }
        world.set_velocity(self.body, pace, Vec3::ZERO)
    }
}
