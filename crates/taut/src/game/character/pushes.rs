//! What a character and dynamic bodies do to each other.
//!
//! To the solver its body is immovable, and would stop a truck dead. So a blow that is coming is resolved before the step,
//! as an inelastic impact between the two masses, and the body then moves off at their common velocity. What the step's
//! contacts still push it with is shared out afterwards in the same way.

use taut_core::collision::bvh::Aabb;
use taut_core::math::Num;

use super::mover::{Mover, Sight};
use super::train::{HEAD_ON, Train};
use super::{Character, Crush, SKIN};
use crate::game::across;
use crate::{BodyId, BodyKind, Error, Hit, QueryFilter, Ray, Real, Vec3, World};

/// It braces itself against a blow whose impulse its feet can take in this long, in s. Forces on it are averaged likewise.
const BRACING_TIME: Real = 0.2;
/// A push moves it only if it gains at least this share of the way.
const LEAST_GAIN: Real = 0.25;
/// A mechanism that is fixed to the level has no mass to go by, and speeds it up by at most this, in m/s².
const MOST_ACCELERATION: Real = 50.0;

/// What other bodies do to a character.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Pushes {
    /// The velocity that blows have given it.
    pub knock: Vec3,
    /// The recent mean of the force along the ways that it can move.
    pub pressure: Vec3,
    /// The recent mean of the force that it could not give way to.
    pub squeeze: Real,
    pub crush: Option<Crush>,
}

/// What is right in a character's way when it is pushed.
enum Ahead {
    Clear,
    /// Bodies that must be moved with it.
    Loose(Train),
    Blocked,
}

impl Ahead {
    fn mass(&self) -> Real {
        if let Self::Loose(train) = self { train.mass } else { 0.0 }
    }
}

impl Character {
    /// Pushes what it walked into towards its own velocity over the ground.
    pub(super) fn push_bodies(&self, world: &mut World, own: Vec3, dt: Real) -> Result<(), Error> {
        let velocity = own + self.ground_velocity();
        for (index, bump) in self.bumps.iter().enumerate() {
            let body = world.rigid(bump.body.slot);
            let into = -across(bump.normal, self.up).normalized();
            let closing = (velocity - body.state.velocity_at(bump.point)).dot(into);
            let is_first = || self.bumps[..index].iter().all(|earlier| earlier.body != bump.body);
            if body.model.is_dynamic() && own.dot(into) > 0.0 && closing > 0.0 && is_first() {
                let force = closing / (body.inverse_effective_mass(bump.point, into) * dt);
                world.apply_force_at(bump.body, into * force.at_most(self.def.push_force), bump.point)?;
            }
        }
        Ok(())
    }

    pub(super) fn weigh_on_ground(&self, world: &mut World, dt: Real) -> Result<(), Error> {
        let Some(hit) = self.ground().filter(|hit| world.model.bodies[hit.body.slot].is_dynamic()) else {
            return Ok(());
        };
        if self.velocity.length() * dt > 0.1 * SKIN * self.def.radius {
            world.wake(hit.body)?;
        }
        if !world.body(hit.body)?.is_asleep() {
            let weight = self.up * (-self.gravity(world) * self.def.mass);
            world.bear_load(hit.body.slot, weight, hit.point, self.def.mass);
        }
        Ok(())
    }

    /// Brings its knock up to date. Returns the velocity that its body should have in the next step.
    pub(super) fn take_pushes(
        &mut self,
        world: &mut World,
        own: Vec3,
        has_traction: bool,
        dt: Real,
    ) -> Result<Vec3, Error> {
        self.stop_at_bumps(world);
        let traction = if has_traction { self.def.traction } else { 0.0 };
        let knock = self.pushes.knock;
        self.pushes.knock = knock.normalized() * (knock.length() - traction * dt).at_least(0.0);

        let firmness = self.def.mass * traction;
        self.feel_contacts(world, firmness, dt)?;
        let retreat = self.meet_blows(world, own, firmness, dt)?;
        Ok(self.ground_velocity() + self.possible_velocity(world, self.pushes.knock + retreat, dt))
    }

    /// Takes from its knock what the bumps stopped.
    fn stop_at_bumps(&mut self, world: &World) {
        for bump in &self.bumps {
            let body = world.rigid(bump.body.slot);
            let normal = self.movable_part(bump.normal).normalized();
            let carried = self.footing.map_or(self.flight, |footing| footing.velocity);
            let receding = (body.state.velocity_at(bump.point) - carried).dot(normal).at_most(0.0);
            let stopped = (receding - self.pushes.knock.dot(normal)).at_least(0.0);
            self.pushes.knock += normal * stopped;
        }
    }

    /// Reads the last step's contacts: it reports them, gives way to their force, or is squeezed by it.
    fn feel_contacts(&mut self, world: &mut World, firmness: Real, dt: Real) -> Result<(), Error> {
        let mut total = Vec3::ZERO;
        let mut strongest: Option<(Real, Hit)> = None;
        for contact in world.contacts_of(self.body)? {
            let (other, sign) = if contact.bodies[0] == self.body { (1, 1.0) } else { (0, -1.0) };
            let force = contact.force() * sign;
            let hit = Hit {
                collider: contact.colliders[other],
                body: contact.bodies[other],
                piece: 0,
                distance: contact.points()[0].separation,
                point: contact.points()[0].position,
                normal: contact.normal * sign,
            };
            if force != Vec3::ZERO && self.ground().is_none_or(|ground| ground.body != hit.body) {
                total += force;
                strongest = strongest.filter(|&(most, _)| most >= force.length()).or(Some((force.length(), hit)));
                self.report(hit);
            }
        }
        let push = self.movable_part(total);
        let way = push.normalized();
        let ahead = self.ahead(world, way);
        let is_free = !matches!(ahead, Ahead::Blocked);
        let squeeze =
            strongest.map_or(0.0, |(force, _)| (force - if is_free { push.length() } else { 0.0 }).at_least(0.0));
        let blend = dt / (BRACING_TIME + dt);
        self.pushes.pressure = (self.pushes.pressure + (push - self.pushes.pressure) * blend).flushed();
        self.pushes.squeeze = (self.pushes.squeeze + (squeeze - self.pushes.squeeze) * blend).flushed();

        let Some((_, hit)) = strongest else { return Ok(()) };
        if self.pushes.squeeze > self.def.crush_force && self.pushes.crush.is_none() {
            self.pushes.crush = Some(Crush { by: hit, depth: 0.0, force: self.pushes.squeeze });
        }
        if is_free && self.is_off_balance(firmness) {
            // The pusher paid this impulse to an immovable body, so it gets back its share: Δv = J / (m + M).
            let train = Train::behind(world, self.centred(world, hit), way);
            let gain = push.length() * dt / (self.def.mass + ahead.mass() + train.mass);
            if train.is_anchored {
                return self.speed_up(world, &ahead, way, gain.at_most(MOST_ACCELERATION * dt));
            }
            self.speed_up(world, &ahead, way, gain)?;
            train.speed_up(world, gain)?;
        }
        Ok(())
    }

    /// Resolves the blows that the next step would bring, if they are more than it can brace against:
    /// Δv = M u / (m + M) for the closing speed u. Returns how much of its own velocity takes it away from them.
    fn meet_blows(&mut self, world: &mut World, own: Vec3, firmness: Real, dt: Real) -> Result<Vec3, Error> {
        let mut retreat = Vec3::ZERO;
        for body in self.bodies_in_reach(world, dt) {
            let pace = self.ground_velocity() + self.pushes.knock + retreat;
            let Some(hit) = self.coming_hit(world, body, pace, dt) else { continue };
            let way = self.movable_part(hit.normal).normalized();
            let gain = way.dot(hit.normal);
            let approach = (world.rigid(body.slot).state.velocity_at(hit.point) - pace).dot(hit.normal);
            if gain < LEAST_GAIN || approach <= 0.0 {
                continue;
            }
            // Slowing down needs no room.
            let ahead =
                if self.pushes.knock.dot(way) < -0.5 * approach { Ahead::Clear } else { self.ahead(world, way) };
            if matches!(ahead, Ahead::Blocked) {
                continue;
            }
            let fleeing = (own - retreat).dot(way).at_least(0.0).at_most(approach / gain);
            retreat += way * fleeing;
            let train = Train::behind(world, hit, way);
            let speed = approach / gain - fleeing;
            let momentum = train.momentum(world, pace.dot(way) + fleeing, speed);
            if momentum > firmness * BRACING_TIME || (momentum > 0.0 && self.is_off_balance(firmness)) {
                let mass = self.def.mass + ahead.mass();
                let gain = momentum / (mass + train.mass);
                self.speed_up(world, &ahead, way, gain)?;
                train.speed_up(world, -gain * mass / train.mass)?;
                self.report(hit);
            }
        }
        Ok(retreat)
    }

    fn speed_up(&mut self, world: &mut World, ahead: &Ahead, way: Vec3, gain: Real) -> Result<(), Error> {
        self.pushes.knock += way * gain;
        if let Ahead::Loose(train) = ahead { train.speed_up(world, -gain) } else { Ok(()) }
    }

    /// The dynamic bodies, other than its ground, whose paths come near it, in the order of their ids.
    fn bodies_in_reach(&self, world: &World, dt: Real) -> Vec<BodyId> {
        let middle = self.middle();
        let pace = (self.ground_velocity() + self.pushes.knock).abs() * dt;
        let half = (self.up.abs() * (0.5 * self.def.height) + Vec3::splat(self.def.radius) + pace).to_f64();
        let mut bodies = Vec::new();
        world.cache.broad.overlaps(&Aabb::outward(middle - half, middle + half), false, |collider| {
            let slot = world.model.colliders[collider].body;
            let body = world.rigid(slot);
            let is_ground = self.ground().is_some_and(|ground| ground.body.slot == slot);
            if body.model.is_dynamic() && !is_ground {
                bodies.push(world.body_id(slot));
            }
        });
        bodies.sort_unstable();
        bodies.dedup();
        bodies
    }

    /// Where a body would hit it in the next step, other than from below.
    fn coming_hit(&self, world: &World, body: BodyId, pace: Vec3, dt: Real) -> Option<Hit> {
        let mut bumps = Vec::new();
        let mut mover = Mover::new(world, self, &mut bumps);
        mover.sight = Sight::Only(body);
        let path = (pace - world.rigid(body.slot).state.velocity_at(self.middle())) * dt;
        mover.advance(path).filter(|hit| !mover.is_floor(hit.normal)).map(|hit| self.centred(world, hit))
    }

    /// A flat face meets the capsule's side along a line, of which a sweep gives any point. A blow acts at the one that
    /// turns the body least, which is level with its centre of mass if the face reaches there.
    fn centred(&self, world: &World, hit: Hit) -> Hit {
        let height = |point: Vec3<f64>| (point - self.middle()).to_real().dot(self.up);
        let level = height(world.rigid(hit.body.slot).state.position).within(0.5 * self.def.height - self.def.radius);
        let skin = SKIN * self.def.radius;
        let outside = hit.point + (self.up * (level - height(hit.point)) + hit.normal * skin).to_f64();
        let filter = QueryFilter::SOLID.without_kind(BodyKind::Kinematic);
        let face = Ray::new(outside, -hit.normal, 2.0 * skin).ok().and_then(|ray| world.cast_ray(ray, filter));
        face.filter(|face| face.collider == hit.collider && face.distance > 0.0)
            .map_or(hit, |face| Hit { point: face.point, ..hit })
    }

    /// How much of a path it could cover, sliding along what it meets.
    fn room(&self, world: &World, sight: Sight, path: Vec3) -> Vec3 {
        if path == Vec3::ZERO {
            return path;
        }
        Mover::new(world, self, &mut Vec::new()).seeing(sight, |mover| mover.drift(path))
    }

    fn ahead(&self, world: &World, way: Vec3) -> Ahead {
        let trial = SKIN * self.def.radius;
        if self.room(world, Sight::Firm { except: None }, way * trial).length() <= LEAST_GAIN * trial {
            return Ahead::Blocked;
        }
        match self.loose_ahead(world, way, trial) {
            None => Ahead::Clear,
            Some((_, train)) if train.is_anchored || train.room(world, trial) < trial => Ahead::Blocked,
            Some((_, train)) => Ahead::Loose(train),
        }
    }

    /// The dynamic bodies that it would meet head on within `reach`, and the gap to them.
    fn loose_ahead(&self, world: &World, way: Vec3, reach: Real) -> Option<(Real, Train)> {
        let hit = Mover::new(world, self, &mut Vec::new()).advance(way * reach)?;
        let is_loose = world.model.bodies[hit.body.slot].is_dynamic() && hit.normal.dot(way) < -HEAD_ON;
        is_loose.then(|| (hit.distance, Train::behind(world, self.centred(world, hit), -way)))
    }

    /// As much of a velocity over the ground as its body may have. Being immovable, it would otherwise force its way
    /// into the level, or force a loose body into it.
    fn possible_velocity(&self, world: &World, velocity: Vec3, dt: Real) -> Vec3 {
        let sight = Sight::Carried { velocity: self.ground_velocity() + velocity, ground: None };
        let path = self.room(world, sight, velocity * dt);
        let length = path.length();
        let ahead = self.loose_ahead(world, path.normalized(), length);
        path.normalized() * (ahead.map_or(length, |(gap, train)| gap + train.room(world, length - gap)) / dt)
    }

    /// Whether it is already giving way, or has been leant on with more force than its feet can take.
    fn is_off_balance(&self, firmness: Real) -> bool {
        self.pushes.knock != Vec3::ZERO || self.pushes.pressure.length() > firmness
    }

    /// The ground takes the rest.
    fn movable_part(&self, vector: Vec3) -> Vec3 {
        if self.footing.is_some() { across(vector, self.up) } else { vector }
    }

    fn middle(&self) -> Vec3<f64> {
        self.position + (self.up * (0.5 * self.def.height)).to_f64()
    }

    fn report(&mut self, hit: Hit) {
        if self.bumps.iter().all(|bump| bump.collider != hit.collider) {
            self.bumps.push(hit);
        }
    }
}
