//! Hair on a body of a taut world.

use taut::internal::bounding_ball;
use taut::{BodyId, ColliderRef, World};

use crate::collider::Solid;
use crate::{Collider, Error, Hair};

/// Colliders are taken in while they are within this many times the hair's own reach, so before they can touch it.
const NOTICE: f64 = 2.0;

impl Hair {
    /// Makes a body the head, and the world's colliders the hair's, for the next [`update`](Self::update).
    ///
    /// Call it once before adding grooms, and then after each step of the world. The hair takes the world's direction
    /// of gravity, and collides with everything near it that is not a sensor and passes `accept`. It pushes nothing back.
    ///
    /// ```
    /// # use taut::{BodyDef, ColliderDef, World};
    /// # use taut_hair::{Growth, Hair, HairSettings, Scalp};
    /// let mut world = World::new();
    /// let ball = world.add_body(BodyDef::dynamic().at([0.0, 0.0, 1.0]))?;
    /// world.add_collider(ball, ColliderDef::sphere(0.1))?;
    ///
    /// let mut hair = Hair::new();
    /// hair.follow(&world, ball, |_| true)?;
    /// let fur = hair.add_groom(&Growth::new(Scalp::Sphere(0.1), 500, 0.05).grow()?, HairSettings::default())?;
    /// for _ in 0..30 {
    ///     world.step(1.0 / 60.0)?;
    ///     hair.follow(&world, ball, |_| true)?;
    ///     hair.update(1.0 / 60.0)?;
    /// }
    /// assert!(hair.guides(fur)[0][2] < 0.0);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn follow(&mut self, world: &World, head: BodyId, accept: impl Fn(&ColliderRef) -> bool) -> Result<(), Error> {
        let pose = world.body(head).map_err(|error| Error::new(error.to_string()))?.pose();
        if self.parts.is_empty() { self.teleport(pose) } else { self.set_pose(pose) }?;
        let gravity = world.settings().gravity().to_f64();
        if gravity.length() > 0.0 {
            self.set_down(gravity)?;
        }
        let reach = self.reach();
        let mut unseen = std::mem::take(&mut self.mirrored);
        for collider in world.colliders().filter(|collider| !collider.is_sensor()) {
            let (worn, (centre, radius)) = (collider.body() == head, bounding_ball(collider.shape()));
            let gap = (collider.pose().transform(centre.to_f64()) - pose.position).length() - f64::from(radius);
            if gap > NOTICE * reach || !accept(&collider) {
                continue;
            }
            let place = if worn { collider.local_pose().to_f64() } else { collider.pose() };
            let known = unseen.get(&collider.id()).and_then(|&id| self.find(id).ok());
            let id = match known.map(|index| &mut self.obstacles[index]).filter(|known| known.bounds == (centre, radius)) {
                Some(known) => {
                    (known.solid, known.track.asked) = (Solid::of(collider.shape().clone()), place);
                    unseen.remove(&collider.id());
                    known.id
                }
                None => self.add_collider(Collider { worn, ..self.tuned(Collider::shape(collider.shape().clone()).pose(place)) })?,
            };
            self.mirrored.insert(collider.id(), id);
        }
        unseen.into_values().try_for_each(|gone| self.remove_collider(gone))
    }

    /// How far from the head's origin its hair can be, in m.
    pub(crate) fn reach(&self) -> f64 {
        self.parts.iter().map(|part| part.roots.0.length() + part.roots.1 + part.reach).fold(0.0, f64::max)
    }

    /// Gives a collider the first groom's cells, margin and push limit.
    pub(crate) fn tuned(&self, collider: Collider) -> Collider {
        self.parts.first().into_iter().fold(collider, |collider, part| collider.tuned(&part.settings))
    }
}
