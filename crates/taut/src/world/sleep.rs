//! Puts resting islands to sleep, and wakes them.

use super::World;
use crate::body::Motion;
use crate::graph::{Class, Link};
use crate::id::NONE;
use crate::island::Island;
use crate::{BodyId, BodyKind, Drive, Error, Event, Real, Vec3};

/// How long, in s, all of an island must be slow before it sleeps.
const TIME_TO_SLEEP: Real = 0.5;

impl World {
    /// Wakes a body and all that it touches or is joined to.
    pub fn wake(&mut self, body: BodyId) -> Result<(), Error> {
        self.disturb(body.find(&self.bodies)?);
        Ok(())
    }

    pub(super) fn wake_all(&mut self) {
        for bed in 0..self.beds.items.len() as u32 {
            if self.beds.holds(bed) {
                self.wake_bed(bed);
            }
        }
    }

    /// Wakes those of these bodies that are asleep.
    pub(super) fn wake_dynamic(&mut self, bodies: impl IntoIterator<Item = u32>) {
        for slot in bodies {
            if !self.motions[slot as usize].awake && self.bodies[slot].bed != NONE {
                self.wake_bed(self.bodies[slot].bed);
            }
        }
    }

    pub(super) fn wake_body(&mut self, slot: u32) {
        let body = &self.bodies[slot];
        if self.motions[slot as usize].awake || body.isolated || body.kind == BodyKind::Fixed {
            return;
        }
        if body.bed != NONE {
            return self.wake_bed(body.bed);
        }
        self.rouse(slot);
        self.wake_neighbours(slot);
    }

    /// Wakes whatever touches a body or is joined to it.
    pub(super) fn wake_neighbours(&mut self, slot: u32) {
        self.for_pairs_of(slot, |world, pair| {
            if world.pairs[pair].first_manifold != NONE {
                world.wake_dynamic(world.pairs[pair].bodies);
            }
        });
        for index in 0..self.bodies[slot].joints.len() {
            self.wake_dynamic(self.joints[self.bodies[slot].joints[index]].body_slots());
        }
    }

    fn wake_bed(&mut self, bed: u32) {
        for index in 0..self.beds[bed].len() {
            let slot = self.beds[bed][index];
            self.rouse(slot);
            self.for_pairs_of(slot, |world, pair| world.for_manifolds_of(pair, Self::link_manifold));
            for index in 0..self.bodies[slot].joints.len() {
                self.link_joint(self.bodies[slot].joints[index]);
            }
            self.pending.push(Event::Woke(BodyId::at(&self.bodies, slot)));
        }
        self.beds[bed].clear();
        self.beds.remove(bed);
    }

    fn rouse(&mut self, slot: u32) {
        let body = &mut self.bodies[slot];
        (body.bed, body.rest_time) = (NONE, 0.0);
        self.roster.add(slot, body.is_dynamic());
        self.motions[slot as usize].awake = true;
        self.graph.changed = true;
        self.for_pairs_of(slot, Self::enlist_pair);
    }

    /// Takes a body off the roster. Its pairs notice in the next step.
    pub(super) fn still(&mut self, slot: u32) {
        if std::mem::take(&mut self.motions[slot as usize]).awake {
            self.roster.remove(slot);
            self.graph.changed = true;
        }
    }

    pub(super) fn put_to_sleep(&mut self) {
        for place in (0..self.roster.kinematic.len()).rev() {
            let slot = self.roster.kinematic[place];
            let (body, motion) = (&self.bodies[slot], &self.motions[slot as usize]);
            if body.linear == Vec3::ZERO && body.angular == Vec3::ZERO && !motion.refitted {
                self.still(slot);
            }
        }
        if !self.settings.sleep {
            return;
        }
        let plan = std::mem::take(&mut self.work.plan);
        for island in &plan.islands {
            let (bodies, links) = (&plan.bodies[island.bodies.clone()], &plan.links[island.links.clone()]);
            if self.is_resting(island, bodies) && !links.iter().any(|link| self.runs(link)) {
                for link in links {
                    if link.class.is_contact() { self.unlink_manifold(link.item) } else { self.unlink_joint(link.item) }
                }
                self.put_to_bed(bodies);
            }
        }
        self.work.plan = plan;
    }

    /// A body whose box has just changed stays up for a step, so that its pairs can follow.
    fn is_resting(&self, island: &Island, bodies: &[u32]) -> bool {
        let resting = |slot: u32, motion: &Motion| self.bodies[slot].rest_time >= TIME_TO_SLEEP && !motion.refitted;
        !island.driven && bodies.iter().all(|&slot| resting(slot, &self.motions[slot as usize]))
    }

    /// For a dynamic body that forces alone hold still. One with contacts or joints is left to its island.
    pub(crate) fn put_lone_body_to_sleep(&mut self, slot: u32) {
        let (body, motion) = (&self.bodies[slot], &self.motions[slot as usize]);
        let alone = self.graph.colours[slot as usize] == 0 && body.is_dynamic();
        let unloaded = (body.force, body.torque) == (Vec3::ZERO, Vec3::ZERO);
        if self.settings.sleep && body.can_sleep && alone && unloaded && motion.awake && !motion.refitted {
            self.put_to_bed(&[slot]);
        }
    }

    /// Whether a constraint is a running motor or belt, however slow.
    fn runs(&self, link: &Link) -> bool {
        match link.class {
            Class::Joint => self.joints[link.item].drives.iter().flat_map(|drives| &drives.axes).any(Drive::runs),
            Class::RichContact => self.extras[link.item as usize].slip != [0.0; 2],
            _ => false,
        }
    }

    fn put_to_bed(&mut self, bodies: &[u32]) {
        // A bed that was used before still has its room.
        let mut list = self.beds.free.last().copied().map_or(Vec::new(), |bed| std::mem::take(&mut self.beds[bed]));
        list.extend(bodies);
        let bed = self.beds.insert(list);
        for &slot in bodies {
            self.still(slot);
            let body = &mut self.bodies[slot];
            (body.bed, body.linear, body.angular) = (bed, Vec3::ZERO, Vec3::ZERO);
            self.pending.push(Event::FellAsleep(BodyId::at(&self.bodies, slot)));
        }
    }
}
