//! The world: everything that is simulated, and the calls that edit and step it.

mod audit;
mod bodies;
mod body_settings;
mod buoyancy;
mod ccd;
mod colliders;
mod contacts;
mod forces;
mod graph;
mod joint_settings;
mod joints;
mod manifolds;
mod mass;
mod motion;
mod pairs;
mod sleep;
mod step;
mod touches;
#[cfg(feature = "scene")]
mod transmission;
mod trend;
mod views;
mod work;

use std::sync::Arc;

pub use buoyancy::Fluid;
pub use contacts::ContactEdit;
use taut_core::arena::NONE;
use taut_core::cache::Cache;
use taut_core::dynamics::{Bodies, RigidBody};
use taut_core::model::Model;
use taut_core::state::State;
use taut_core::threads::{Executor, ThreadPool};
pub use views::{BodyRef, ColliderRef, JointRef, JointType};
pub(crate) use work::Work;

use crate::{BodyDef, BodyId, BrokenJoint, Error, Event, IslandReport, Settings, StepReport, Vec3};

/// Bodies, their colliders and the joints between them.
///
/// The same calls in the same order give the same bits on any CPU and any number of threads. A clone goes on exactly as the
/// original does.
#[derive(Clone)]
pub struct World {
    pub(crate) model: Model,
    pub(crate) state: State,
    pub(crate) cache: Cache,
    /// The events of edits since the last step, and then of the step in hand.
    pub(crate) pending: Vec<Event>,
    pub(crate) events: Vec<Event>,
    pub(crate) broken_joints: Vec<BrokenJoint>,
    pub(crate) report: StepReport,
    pub(crate) work: Work,
}

impl Default for World {
    fn default() -> Self {
        Self::new()
    }
}

impl std::fmt::Debug for World {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut fields = f.debug_struct("World");
        fields.field("bodies", &self.body_count()).field("colliders", &self.model.colliders.len());
        fields.field("joints", &self.model.joints.len()).field("settings", &self.model.settings).finish_non_exhaustive()
    }
}

impl World {
    /// An empty world with the default settings: z is up, and gravity is 9.81 m/s².
    pub fn new() -> Self {
        Self::empty(Settings::default())
    }

    /// An empty world with these settings.
    pub fn with_settings(settings: Settings) -> Result<Self, Error> {
        settings.check()?;
        Ok(Self::empty(settings))
    }

    fn empty(settings: Settings) -> Self {
        let untagged = settings.clone().with_id_tag(0);
        let mut world = Self::of(Model { settings: untagged, ..Model::default() }, State::default(), Cache::default());
        let ground = world.add_body(BodyDef::fixed());
        debug_assert_eq!(ground, Ok(BodyId::WORLD));
        world.model.settings = settings;
        world
    }

    pub(crate) fn of(model: Model, state: State, cache: Cache) -> Self {
        let work = Work::new(ThreadPool::new(model.settings.threads));
        Self {
            model,
            state,
            cache,
            pending: Vec::new(),
            events: Vec::new(),
            broken_joints: Vec::new(),
            report: StepReport::default(),
            work,
        }
    }

    #[inline]
    pub(crate) fn rigid(&self, slot: u32) -> RigidBody<'_> {
        Bodies::new(&self.model, &self.state).get(slot)
    }

    #[inline]
    pub(crate) fn find_rigid(&self, id: BodyId) -> Result<RigidBody<'_>, Error> {
        Ok(self.rigid(id.find(&self.model.bodies)?))
    }

    #[inline]
    pub(crate) fn body_id(&self, slot: u32) -> BodyId {
        BodyId::at(&self.model.bodies, slot)
    }

    /// The body in a slot, unless that is `NONE` or has been emptied.
    fn present_body(&self, slot: u32) -> Option<BodyId> {
        (slot != NONE && self.model.bodies.holds(slot)).then(|| self.body_id(slot))
    }

    /// The settings in force.
    pub fn settings(&self) -> &Settings {
        &self.model.settings
    }

    /// Changes the settings. Any change that could move a resting body wakes them all. The tag on its ids stays.
    pub fn set_settings(&mut self, settings: Settings) -> Result<(), Error> {
        settings.check()?;
        let id_tag = self.model.settings.id_tag;
        let old = std::mem::replace(&mut self.model.settings, Settings { id_tag, ..settings });
        if old.threads != self.model.settings.threads && !self.work.pool.is_lent() {
            self.work = Work::new(ThreadPool::new(self.model.settings.threads));
        }
        if !old.has_same_physics(&self.model.settings) || !self.model.settings.sleep {
            self.wake_all();
        }
        if old.gravity != self.model.settings.gravity {
            self.forget_all_paths();
        }
        // Islands are summed up with these only when the graph has changed.
        let summed_up = |settings: &Settings| (settings.solver, settings.tolerance, settings.work_budget);
        self.cache.graph.changed |= summed_up(&old) != summed_up(&self.model.settings);
        Ok(())
    }

    /// Has this world and its clones work on threads that you lend, in place of those that the settings ask for, or with `None`
    /// go back to taut's own. It never changes a result.
    pub fn set_executor(&mut self, executor: Option<Arc<dyn Executor>>) {
        self.work = Work::new(executor.map_or_else(|| ThreadPool::new(self.model.settings.threads), ThreadPool::lent));
    }

    /// Changes gravity, in m/s², and wakes every body.
    pub fn set_gravity(&mut self, gravity: impl Into<Vec3>) -> Result<(), Error> {
        self.set_settings(self.model.settings.clone().with_gravity(gravity))
    }

    /// How the last step went.
    pub fn report(&self) -> &StepReport {
        &self.report
    }

    /// What happened in the last step, and in the edits just before it.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// The joints that broke in the last step, in the order of their events.
    pub fn broken_joints(&self) -> &[BrokenJoint] {
        &self.broken_joints
    }

    /// The islands that were awake in the last step.
    pub fn islands(&self) -> impl Iterator<Item = IslandReport> + '_ {
        let partition = self.work.islands.partition();
        partition.islands().iter().zip(&self.work.islands.records).map(|(island, record)| {
            let present =
                partition.bodies()[island.bodies.clone()].iter().filter(|&&slot| self.model.bodies.holds(slot));
            let bodies = present.map(|&slot| self.body_id(slot)).collect();
            IslandReport::new(bodies, self.present_body(record.outcome.worst_body), &record.outcome)
        })
    }

    /// A hash of every bit of every body's pose and velocity, and of which are disabled, for checking that two runs agree.
    /// A body at rest in the world's own frame adds nothing. After the first call, it reads only the bodies that have changed.
    pub fn state_hash(&self) -> u64 {
        self.state.hash()
    }
}
