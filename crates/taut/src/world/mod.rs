//! The world: everything that is simulated, and the calls that edit and step it.

mod bodies;
mod colliders;
mod contacts;
mod forces;
mod joints;
mod motion;
mod pairs;
mod seams;
mod sleep;
mod step;
mod sweep;
mod views;

pub use contacts::ContactEdit;
pub use views::{BodyRef, ColliderRef, JointRef};

use crate::body::{Body, Motion};
use crate::collider::Collider;
use crate::collision::broad::BroadPhase;
use crate::contact::{self, Extras, Manifold, Pair};
use crate::graph::Graph;
use crate::id::Arena;
use crate::island::{Outcome, Plan};
use crate::joint::Joint;
use crate::recent::RecentTraits;
use crate::roster::Roster;
use crate::solver::Workshop;
use crate::threads::ThreadPool;
use crate::{BodyDef, BodyId, Error, Event, IslandReport, Real, Settings, StepReport, Vec3};

/// Bodies, their colliders and the joints between them.
///
/// The same calls in the same order give the same bits on any CPU and any number of threads. A clone goes on exactly as the
/// original does.
#[derive(Clone)]
pub struct World {
    pub(crate) settings: Settings,
    pub(crate) bodies: Arena<Body>,
    /// One for each body slot.
    pub(crate) motions: Vec<Motion>,
    pub(crate) colliders: Arena<Collider>,
    pub(crate) joints: Arena<Joint>,
    pub(crate) pairs: Arena<Pair>,
    pub(crate) manifolds: Arena<Manifold>,
    /// One for each manifold slot, or none until a manifold is rich.
    pub(crate) extras: Vec<Extras>,
    /// The bodies of each sleeping island.
    pub(crate) beds: Arena<Vec<u32>>,
    pub(crate) roster: Roster,
    /// The pairs that have an awake body, and some that have just ceased to.
    pub(crate) awake_pairs: Vec<u32>,
    pub(crate) graph: Graph,
    pub(crate) broad: BroadPhase,
    /// Bodies whose path must be predicted again before the next step.
    pub(crate) edited: Vec<u32>,
    /// The events of edits since the last step, and then of the step in hand.
    pub(crate) pending: Vec<Event>,
    pub(crate) events: Vec<Event>,
    /// The last step's length and eased substep length.
    pub(crate) last_timing: Option<[Real; 2]>,
    pub(crate) breakable_joints: usize,
    pub(crate) report: StepReport,
    pub(crate) work: Work,
}

/// What a step works with. None of it affects a result, so a copy starts afresh.
pub(crate) struct Work {
    pub team: ThreadPool,
    pub plan: Plan,
    pub outcomes: Vec<Outcome>,
    pub workshop: Workshop,
    pub director: crate::direct::Director,
    /// One for each thread.
    pub narrow: Vec<contact::Scratch>,
    pub new_pairs: Vec<(u32, u32)>,
    /// Each change's key for sorting, thread and place in that thread's list.
    pub changes: Vec<([u32; 2], u32, u32)>,
    /// The pairs that events or edits concern, in order.
    pub watched: Vec<u32>,
    pub slots: Vec<u32>,
    pub traits: RecentTraits,
}

impl Work {
    pub fn new(threads: usize) -> Self {
        let (team, mut workshop) = (ThreadPool::new(threads), Workshop::default());
        workshop.staff(team.threads());
        let narrow = (0..team.threads()).map(|_| contact::Scratch::default()).collect();
        let (plan, outcomes, new_pairs, changes, watched, slots) = Default::default();
        Self {
            team,
            plan,
            outcomes,
            workshop,
            director: Default::default(),
            narrow,
            new_pairs,
            changes,
            watched,
            slots,
            traits: RecentTraits::default(),
        }
    }

    /// Drops what it knew of a world whose state has been replaced.
    pub fn forget_world(&mut self) {
        self.plan.made = false;
        self.outcomes.clear();
    }
}

impl Clone for Work {
    fn clone(&self) -> Self {
        Self::new(self.team.threads())
    }
}

impl Default for World {
    fn default() -> Self {
        Self::new()
    }
}

impl std::fmt::Debug for World {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut fields = f.debug_struct("World");
        fields.field("bodies", &self.body_count()).field("colliders", &self.colliders.len());
        fields.field("joints", &self.joints.len()).field("settings", &self.settings).finish_non_exhaustive()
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
        let (bodies, motions, colliders, joints, pairs, manifolds, beds, roster, awake_pairs, graph, broad) =
            Default::default();
        let (edited, pending, events, last_timing, breakable_joints, report) = Default::default();
        let work = Work::new(settings.threads);
        let mut world = Self {
            settings,
            bodies,
            motions,
            colliders,
            joints,
            pairs,
            manifolds,
            extras: Vec::new(),
            beds,
            roster,
            awake_pairs,
            graph,
            broad,
            edited,
            pending,
            events,
            last_timing,
            breakable_joints,
            report,
            work,
        };
        let ground = world.add_body(BodyDef::fixed());
        debug_assert_eq!(ground, Ok(BodyId::WORLD));
        world
    }

    /// The settings in force.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Changes the settings. Any change that could move a resting body wakes them all.
    pub fn set_settings(&mut self, settings: Settings) -> Result<(), Error> {
        settings.check()?;
        let old = std::mem::replace(&mut self.settings, settings);
        if old.threads != self.settings.threads {
            self.work = Work::new(self.settings.threads);
        }
        if !old.has_same_physics(&self.settings) || !self.settings.sleep {
            self.wake_all();
        }
        if old.gravity != self.settings.gravity {
            self.disturb_all();
        }
        self.graph.changed |= old.solver != self.settings.solver;
        Ok(())
    }

    /// Changes gravity, in m/s², and wakes every body.
    pub fn set_gravity(&mut self, gravity: impl Into<Vec3>) -> Result<(), Error> {
        self.set_settings(self.settings.clone().with_gravity(gravity))
    }

    /// How the last step went.
    pub fn report(&self) -> &StepReport {
        &self.report
    }

    /// What happened in the last step, and in the edits just before it.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// The islands that were awake in the last step.
    pub fn islands(&self) -> impl Iterator<Item = IslandReport> + '_ {
        let plan = &self.work.plan;
        plan.islands.iter().zip(&self.work.outcomes).map(|(island, outcome)| {
            let present = plan.bodies[island.bodies.clone()].iter().filter(|&&slot| self.bodies.holds(slot));
            IslandReport::new(present.map(|&slot| BodyId::at(&self.bodies, slot)).collect(), outcome)
        })
    }

    /// A hash (FNV-1a) of every bit of every body's pose and velocity, for checking that two runs agree.
    pub fn state_hash(&self) -> u64 {
        let numbers = self.bodies.slots().map(|slot| &self.bodies[slot]).flat_map(|body| {
            let vectors = [body.position, body.linear.to_f64(), body.angular.to_f64()];
            vectors.into_iter().flat_map(Vec3::to_array).chain(body.rotation.to_f64().to_array())
        });
        // Adding zero makes the two zeros one.
        let bytes = numbers.flat_map(|number| (number + 0.0).to_le_bytes());
        bytes.fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3))
    }
}
