//! The mass behind a blow.

use taut_core::math::Num;

use crate::{BodyId, BodyKind, Error, Hit, QueryFilter, Ray, Real, Vec3, World};

/// The most bodies whose masses are added up.
const MOST_BODIES: usize = 64;
/// A surface that faces a push by more than this cosine passes it on. One that is more aslant slides by.
pub(super) const HEAD_ON: Real = 0.5;

/// A body that pushes a character, with the dynamic bodies that are joined to it or push it from behind.
pub(super) struct Train {
    hit: Hit,
    /// The unit direction of the push.
    pub way: Vec3,
    bodies: Vec<BodyId>,
    /// A lone body's effective mass at the hit, or else the sum of their masses.
    pub mass: Real,
    /// Whether it is joined to a body that is not dynamic, or pushed by one.
    pub is_anchored: bool,
}

impl Train {
    pub fn behind(world: &World, hit: Hit, way: Vec3) -> Self {
        let mut train = Self { hit, way, bodies: vec![hit.body], mass: 0.0, is_anchored: false };
        let mut next = 0;
        while let Some(body) = train.bodies.get(next).and_then(|&body| world.body(body).ok()) {
            next += 1;
            train.mass += 1.0 / world.model.bodies[body.id().slot].inverse_mass;
            let pushers = world.contacts_of(body.id()).into_iter().flatten().filter_map(|contact| {
                let (other, sign) = if contact.bodies[0] == body.id() { (1, 1.0) } else { (0, -1.0) };
                (sign * contact.normal.dot(way) > HEAD_ON).then_some(contact.bodies[other])
            });
            for other in body.joints().flat_map(|joint| joint.bodies()).chain(pushers) {
                if !world.model.bodies[other.slot].is_dynamic() {
                    train.is_anchored = true;
                } else if train.bodies.len() < MOST_BODIES && !train.bodies.contains(&other) {
                    train.bodies.push(other);
                }
            }
        }
        if train.bodies.len() == 1 {
            train.mass = 1.0 / world.rigid(hit.body.slot).inverse_effective_mass(hit.point, way);
        }
        train
    }

    /// Its momentum towards a character that moves its way at `pace`, when the hit closes at `speed`. A flailing arm does
    /// not have its whole body behind it.
    pub fn momentum(&self, world: &World, pace: Real, speed: Real) -> Real {
        let own = speed / world.rigid(self.hit.body.slot).inverse_effective_mass(self.hit.point, self.way);
        let parts = self.bodies.iter().map(|body| world.rigid(body.slot));
        let whole: Real = parts.map(|body| (body.state.linear.dot(self.way) - pace) / body.model.inverse_mass).sum();
        whole.at_most(self.mass * speed).at_least(own)
    }

    /// How far, up to `most`, it can be pushed back before the level stops it.
    pub fn room(&self, world: &World, most: Real) -> Real {
        let bodies = self.bodies.iter().filter_map(|&body| world.body(body).ok());
        let colliders = bodies.flat_map(|body| body.colliders()).filter(|collider| !collider.is_sensor());
        let stops = colliders.filter_map(|collider| {
            let pose = collider.pose();
            let path = Ray::new(pose.position, -self.way, most).ok()?;
            let level = QueryFilter::SOLID.with_filter(collider.filter()).without_kind(BodyKind::Dynamic);
            let opposes =
                |hit: &Hit| hit.normal.dot(self.way) > HEAD_ON && !world.keeps_apart(collider.body(), hit.body);
            world.cast_shape_where(collider.shape(), pose.rotation.to_real(), &path, level, opposes)
        });
        stops.fold(most, |least, hit| least.at_most(hit.distance))
    }

    /// Adds this speed along its way.
    pub fn speed_up(&self, world: &mut World, gain: Real) -> Result<(), Error> {
        if self.bodies.len() == 1 {
            return world.apply_impulse_at(self.hit.body, self.way * (gain * self.mass), self.hit.point);
        }
        for &body in &self.bodies {
            world.set_linear_velocity(body, world.rigid(body.slot).state.linear + self.way * gain)?;
        }
        Ok(())
    }
}
