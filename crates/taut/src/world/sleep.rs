//! Puts resting islands to sleep, and wakes them.

use std::collections::BTreeSet;

use taut_core::arena::NONE;
use taut_core::cache::{Class, Constraint};
use taut_core::contact::USUAL_STEP;
use taut_core::motion::Trend;

use super::World;
use crate::{BodyId, BodyKind, Drive, Error, Event, Real, Vec3};

/// How long, in s, all of an island must be slow before it sleeps. It is about a window more than the three that give the
/// trend, so that the jolt of a landing is over before those begin.
const TIME_TO_SLEEP: Real = 0.5;

impl World {
    /// Wakes a body and all that it touches or is joined to.
    pub fn wake(&mut self, body: BodyId) -> Result<(), Error> {
        self.disturb(body.find(&self.model.bodies)?);
        Ok(())
    }

    /// Stops a dynamic body and all that it touches or is joined to, and puts them to sleep until something wakes them. Bodies
    /// that were just added find their contacts first, so a level can start asleep.
    ///
    /// Returns whether the body now sleeps. It cannot while a moving kinematic body drives any of them, or while it is out of
    /// the simulation.
    pub fn put_to_sleep(&mut self, body: BodyId) -> Result<bool, Error> {
        let slot = body.find(&self.model.bodies)?;
        if !self.model.bodies[slot].is_dynamic() {
            return Err(
                Error::invalid("the kind", "not dynamic", "name a dynamic body, since no other sleeps").of(body)
            );
        }
        if !self.cache.is_awake(slot) {
            return Ok(self.state.bodies[slot as usize].is_asleep());
        }
        self.find_pairs()?;
        // Pairs whose boxes have parted are still there, and the next search may find them again.
        self.cache.has_kept_pairs = true;
        let Some(island) = self.find_island(slot) else { return Ok(false) };
        for &slot in &island {
            self.for_pairs_of(slot, |world, pair| world.for_manifolds_of(pair, Self::unlink_manifold));
            self.for_joints_of(slot, Self::unlink_joint);
            self.state.bodies[slot as usize].clear_forces();
            self.cache.bodies[slot as usize].compensation = Default::default();
        }
        self.fall_asleep(&island);
        Ok(true)
    }

    /// The dynamic bodies that an awake one is tied to, with their contacts brought up to date. `None` if any is driven.
    fn find_island(&mut self, first: u32) -> Option<Vec<u32>> {
        let dt = self.state.last_step.map_or(USUAL_STEP, |last| last.dt);
        let mut island = BTreeSet::from([first]);
        let mut waiting = vec![first];
        while let Some(slot) = waiting.pop() {
            self.cache.motions[slot as usize].searcher = 0;
            self.update_contacts(Some(&self.cache.pairs_of(slot).collect::<Vec<_>>()), dt);
            // Until a step has solved them, contacts have no forces to report.
            self.work.watched.retain(|&pair| self.cache.pairs[pair].role.sensor);
            self.watch_contacts(dt);
            let pairs = self.cache.pairs_of(slot).map(|pair| &self.cache.pairs[pair]);
            let touched = pairs.filter(|pair| pair.first_manifold != NONE).flat_map(|pair| pair.bodies);
            let joints = self.model.joints_of[slot as usize]
                .iter()
                .filter(|&&joint| self.cache.joints[joint as usize].colour.is_some());
            for other in touched.chain(joints.flat_map(|&joint| self.model.joints[joint].body_slots())) {
                let body = self.rigid(other);
                if !body.model.is_dynamic() && body.state.is_moving() {
                    return None;
                }
                if body.model.is_dynamic() && island.insert(other) {
                    waiting.push(other);
                }
            }
        }
        Some(island.into_iter().collect())
    }

    pub(super) fn wake_all(&mut self) {
        for island in 0..self.state.sleeping_islands.items.len() as u32 {
            if self.state.sleeping_islands.holds(island) {
                self.wake_island(island);
            }
        }
    }

    /// Wakes those of these bodies that are asleep.
    pub(super) fn wake_sleepers(&mut self, bodies: impl IntoIterator<Item = u32>) {
        for slot in bodies {
            if !self.cache.is_awake(slot) && self.state.bodies[slot as usize].is_asleep() {
                self.wake_island(self.state.bodies[slot as usize].sleeping_island);
            }
        }
    }

    pub(super) fn wake_body(&mut self, slot: u32) {
        let state = &self.state.bodies[slot as usize];
        let kind = self.model.bodies[slot].kind;
        if !state.is_simulated() || kind == BodyKind::Fixed {
            return;
        }
        if self.cache.is_awake(slot) {
            // What is on a kinematic body that stands still may have been put to sleep.
            if kind == BodyKind::Kinematic && !state.is_moving() {
                self.wake_neighbours(slot);
            }
            return;
        }
        if state.is_asleep() {
            return self.wake_island(state.sleeping_island);
        }
        self.activate(slot);
        self.wake_neighbours(slot);
    }

    /// Wakes whatever touches a body or is joined to it.
    fn wake_neighbours(&mut self, slot: u32) {
        self.for_pairs_of(slot, |world, pair| {
            if world.cache.pairs[pair].first_manifold != NONE {
                world.wake_sleepers(world.cache.pairs[pair].bodies);
            }
        });
        self.for_joints_of(slot, |world, joint| world.wake_sleepers(world.model.joints[joint].body_slots()));
    }

    fn wake_island(&mut self, island: u32) {
        for index in 0..self.state.sleeping_islands[island].len() {
            let slot = self.state.sleeping_islands[island][index];
            self.activate(slot);
            self.for_pairs_of(slot, |world, pair| world.for_manifolds_of(pair, Self::link_manifold));
            self.for_joints_of(slot, Self::link_joint);
            self.pending.push(Event::Woke(self.body_id(slot)));
        }
        self.state.sleeping_islands[island].clear();
        self.state.sleeping_islands.remove(island);
    }

    /// Puts a body and its pairs in the active set.
    pub(crate) fn activate(&mut self, slot: u32) {
        let state = &mut self.state.bodies[slot as usize];
        state.sleeping_island = NONE;
        state.rest_time = 0.0;
        self.cache.active.add(slot, self.model.bodies[slot].is_dynamic());
        self.cache.motions[slot as usize].awake = true;
        self.cache.graph.changed = true;
        self.for_pairs_of(slot, Self::activate_pair);
    }

    /// Takes a body out of the active set. Its pairs notice in the next step.
    pub(crate) fn deactivate(&mut self, slot: u32) {
        if std::mem::take(&mut self.cache.motions[slot as usize]).awake {
            self.cache.active.remove(slot);
            self.cache.graph.changed = true;
        }
    }

    pub(super) fn update_sleep(&mut self) {
        for index in (0..self.cache.active.kinematic.len()).rev() {
            let slot = self.cache.active.kinematic[index];
            let state = &self.state.bodies[slot as usize];
            if !state.is_moving() && !self.cache.motions[slot as usize].refitted {
                self.deactivate(slot);
            }
        }
        if !self.model.settings.sleep || !self.cache.window_clock.has_just_closed() {
            return;
        }
        let islands = std::mem::take(&mut self.work.islands);
        let partition = islands.partition();
        for island in partition.islands().iter().filter(|island| !island.driven) {
            let bodies = &partition.bodies()[island.bodies.clone()];
            let constraints = &partition.constraints()[island.constraints.clone()];
            if self.judge_rest(bodies, constraints) && !constraints.iter().any(|each| self.runs(each)) {
                for &Constraint { slot, class, .. } in constraints {
                    if class.is_contact() { self.unlink_manifold(slot) } else { self.unlink_joint(slot) }
                }
                self.fall_asleep(bodies);
            }
        }
        self.work.islands = islands;
    }

    /// Whether an island is at rest, now that a window has closed. Steady motion starts its wait again, so that it cannot
    /// fall asleep in the moment of a bump.
    fn judge_rest(&mut self, bodies: &[u32], constraints: &[Constraint]) -> bool {
        let clock = &self.cache.window_clock;
        let slow_for = |time: Real| bodies.iter().all(|&slot| self.state.bodies[slot as usize].rest_time >= time);
        if !slow_for(Real::MIN_POSITIVE) {
            return false;
        }
        match self.trend(bodies, constraints) {
            Trend::Steady => {
                bodies.iter().for_each(|&slot| self.state.bodies[slot as usize].rest_time = 0.0);
                false
            }
            Trend::Persistent => false,
            Trend::Settled => {
                // The pairs of a body whose box has just changed need a step to follow.
                let refitted = || bodies.iter().any(|&slot| self.cache.motions[slot as usize].refitted);
                slow_for(TIME_TO_SLEEP.max(clock.lengths.iter().sum())) && !refitted()
            }
        }
    }

    /// For a dynamic body that forces alone hold still. One with contacts or joints is left to its island.
    pub(crate) fn put_lone_body_to_sleep(&mut self, slot: u32) {
        let body = self.rigid(slot);
        let motion = &self.cache.motions[slot as usize];
        let alone = self.cache.graph.colours[slot as usize] == 0 && body.model.is_dynamic();
        let unloaded = body.state.force == Vec3::ZERO && body.state.torque == Vec3::ZERO;
        if self.model.settings.sleep && body.model.can_sleep && alone && unloaded && motion.awake && !motion.refitted {
            self.fall_asleep(&[slot]);
        }
    }

    /// Whether a constraint is a running motor or belt, however slow.
    fn runs(&self, constraint: &Constraint) -> bool {
        match constraint.class {
            Class::Joint => self.model.joints[constraint.slot].any_drive(Drive::runs),
            Class::RichContact => self.cache.extras[constraint.slot as usize].slip != [0.0; 3],
            Class::Ball | Class::Relation | Class::Contact | Class::Point => false,
        }
    }

    fn fall_asleep(&mut self, bodies: &[u32]) {
        let islands = &mut self.state.sleeping_islands;
        // A list that was used before still has its room.
        let mut list = islands.free.last().copied().map_or(Vec::new(), |free| std::mem::take(&mut islands[free]));
        list.extend(bodies);
        let island = islands.insert(list);
        for &slot in bodies {
            self.deactivate(slot);
            let state = &mut self.state.bodies[slot as usize];
            state.sleeping_island = island;
            state.stop();
            self.pending.push(Event::FellAsleep(self.body_id(slot)));
        }
    }
}
