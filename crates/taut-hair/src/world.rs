//! Hair on a body of a taut world.

use taut::internal::bounding_ball;
use taut::{BodyId, Pose, QueryFilter, Shape, World};

use crate::collider::Solid;
use crate::{Error, Hair, HairColliderDef, HairColliderId};

/// Colliders are taken in while they are within this many times the hair's own reach, so before they can touch it.
const NOTICE: f64 = 2.0;

impl Hair {
    /// Makes a body the head, and the world's colliders the hair's, for the next [`update`](Self::update).
    ///
    /// Call it once before adding grooms, and then after each step of the world. The hair takes the world's direction
    /// of gravity, and collides with everything near it that passes `filter`. It pushes nothing back.
    ///
    /// ```
    /// # use taut::{BodyDef, ColliderDef, QueryFilter, World};
    /// # use taut_hair::{Growth, Hair, HairSettings, Scalp};
    /// let mut world = World::new();
    /// let ball = world.add_body(BodyDef::dynamic().at([0.0, 0.0, 1.0]))?;
    /// world.add_collider(ball, ColliderDef::sphere(0.1))?;
    ///
    /// let mut hair = Hair::new();
    /// hair.follow(&world, ball, QueryFilter::SOLID)?;
    /// let fur = hair.add_groom(&Growth::new(Scalp::Sphere(0.1), 500, 0.05).grow()?, HairSettings::default())?;
    /// for _ in 0..30 {
    ///     world.step(1.0 / 60.0)?;
    ///     hair.follow(&world, ball, QueryFilter::SOLID)?;
    ///     hair.update(1.0 / 60.0)?;
    /// }
    /// assert!(hair.guides(fur)[0][2] < 0.0);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn follow(&mut self, world: &World, head: BodyId, filter: QueryFilter) -> Result<(), Error> {
        let pose = world.body(head)?.pose();
        if self.parts.is_empty() { self.teleport(pose) } else { self.set_pose(pose) }?;
        let gravity = world.settings().gravity().to_f64();
        if gravity.length() > 0.0 {
            self.set_down(gravity)?;
        }
        let Ok(region) = Shape::sphere(self.notice() as f32) else { return Ok(()) };
        let near = world.overlaps(&region, pose, filter)?;
        let colliders = near.iter().filter_map(|hit| world.collider(hit.collider).ok());
        self.mirror(colliders.map(|collider| {
            let worn = collider.body() == head;
            let pose = if worn { collider.local_pose().to_f64() } else { collider.pose() };
            Neighbour { key: collider.id().to_bits(), shape: collider.shape(), pose, worn }
        }))
    }

    /// The distance from the head's origin within which colliders are taken in, in m.
    pub(crate) fn notice(&self) -> f64 {
        NOTICE * self.parts.iter().map(|part| part.roots.0.length() + part.roots.1 + part.reach).fold(0.0, f64::max)
    }

    /// Adds, moves and removes colliders to match those that are near now.
    pub(crate) fn mirror<'a>(&mut self, near: impl Iterator<Item = Neighbour<'a>>) -> Result<(), Error> {
        let mut unseen = std::mem::take(&mut self.mirrored);
        for Neighbour { key, shape, pose, worn } in near {
            let known = unseen.get(&key).and_then(|&id| self.find(id).ok()).map(|index| &mut self.obstacles[index]);
            let id = match known.filter(|known| known.bounds == bounding_ball(shape)) {
                Some(known) => {
                    known.solid = Solid::of(shape.clone());
                    known.track.asked = pose;
                    unseen.remove(&key);
                    known.id
                }
                None if self.mirrored.contains_key(&key) => continue,
                None => self.add_tuned(HairColliderDef { worn, ..HairColliderDef::shape(shape.clone()).pose(pose) })?,
            };
            self.mirrored.insert(key, id);
        }
        unseen.into_values().try_for_each(|gone| self.remove_collider(gone))
    }

    /// Adds a collider with the first groom's cells, margin and push limit.
    pub(crate) fn add_tuned(&mut self, collider: HairColliderDef) -> Result<HairColliderId, Error> {
        self.add_collider(
            self.parts.first().into_iter().fold(collider, |collider, part| collider.settings(&part.settings)),
        )
    }
}

/// One of a world's colliders. A worn one's pose is in the head's frame.
pub struct Neighbour<'a> {
    pub key: u64,
    pub shape: &'a Shape,
    pub pose: Pose<f64>,
    pub worn: bool,
}
