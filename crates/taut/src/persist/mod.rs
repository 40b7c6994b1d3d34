//! A world's whole state, to go back to or to store.
//!
//! Stored bytes hold the durable form of `taut-snapshot`, which every later release reads, and a dump of the cache,
//! which only this revision of the engine does. Without the dump, the cache is rebuilt.

mod bodies;
mod cache;
mod colliders;
mod contacts;
mod convert;
mod joints;
mod level;
mod rebuild;
mod shapes;
mod warm_start;
mod world;

pub(crate) use convert::{Durable, check_unit, mirror};
use shapes::ShapeTable;
use taut_core::cache::SavedCache;
use taut_core::model::{Model, SavedModel};
use taut_core::rewind::Rewind;
use taut_core::state::SavedState;
use taut_core::threads::ThreadPool;
use taut_snapshot::{self as form, Precision};

use crate::world::Work;
use crate::{BrokenJoint, Error, Event, Real, Settings, StepReport, World};

pub(crate) const PRECISION: Precision = if size_of::<Real>() == 4 { Precision::Single } else { Precision::Double };

/// A world at one moment. From it, the same calls give the same bits as they did, or would have, the first time.
///
/// A world's snapshots share whatever has not changed between them, so taking and restoring one is quick enough to do in every
/// step for rollback. The first copies the whole world.
/// [`to_bytes`](Self::to_bytes) is for files and the network.
///
/// ```
/// # use taut::{BodyDef, Snapshot, World};
/// # let mut world = World::new();
/// # world.add_body(BodyDef::dynamic())?;
/// let (saved, hash) = (world.snapshot(), world.state_hash());
/// world.step(1.0 / 60.0)?;
/// world.restore(&saved);
/// assert_eq!(world.state_hash(), hash);
///
/// let bytes = saved.to_bytes();
/// let elsewhere = Snapshot::from_bytes(&bytes)?.into_world();
/// assert_eq!(elsewhere.state_hash(), hash);
/// # Ok::<(), taut::Error>(())
/// ```
#[derive(Clone)]
pub struct Snapshot(Box<Saved>);

#[derive(Clone)]
struct Saved {
    model: SavedModel,
    state: SavedState,
    cache: SavedCache,
    pending: Vec<Event>,
    events: Vec<Event>,
    broken_joints: Vec<BrokenJoint>,
    report: StepReport,
}

impl World {
    /// A copy of everything that the next step depends on.
    pub fn snapshot(&self) -> Snapshot {
        let Self { model, state, cache, pending, events, broken_joints, report, work: _ } = self;
        Snapshot(Box::new(Saved {
            model: model.save(),
            state: state.save(),
            cache: cache.save(),
            pending: pending.clone(),
            events: events.clone(),
            broken_joints: broken_joints.clone(),
            report: report.clone(),
        }))
    }

    /// Goes back to a snapshot. Ids mean what they meant then, so forget any that were handed out since: they may be handed
    /// out again. The world keeps its own threads and vector level.
    pub fn restore(&mut self, snapshot: &Snapshot) {
        let Settings { threads, baseline_vectors, .. } = self.model.settings;
        self.restore_records(&snapshot.0);
        self.model.settings.threads = threads;
        self.model.settings.baseline_vectors = baseline_vectors;
        self.work.islands.clear();
    }

    fn restore_records(&mut self, saved: &Saved) {
        self.model.restore(&saved.model);
        self.state.restore(&saved.state);
        self.cache.restore(&saved.cache);
        self.pending.clone_from(&saved.pending);
        self.events.clone_from(&saved.events);
        self.broken_joints.clone_from(&saved.broken_joints);
        self.report.clone_from(&saved.report);
    }

    /// What `snapshot().to_bytes()` gives, without the copy.
    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        let cache = form::Cache { revision: cache::REVISION, bytes: &cache::write(self) };
        world::store(self, &mut ShapeTable::default()).to_bytes(PRECISION, Some(cache))
    }
}

impl Snapshot {
    /// A world that goes on from this moment. One that came from bytes has the default number of threads.
    pub fn into_world(self) -> World {
        let mut world = self.records();
        world.work = Work::new(ThreadPool::new(world.model.settings.threads));
        world
    }

    /// A world that is not to be stepped.
    fn records(&self) -> World {
        let model = Model { settings: Settings::default().with_threads(1), ..Model::default() };
        let mut world = World::of(model, Default::default(), Default::default());
        world.restore_records(&self.0);
        world
    }

    /// The snapshot in a form that is the same on every machine, and that every later release reads. Equal states give
    /// equal bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.records().to_bytes()
    }

    /// Reads what [`to_bytes`](Self::to_bytes) gave. Bytes from this release go on to the bit. Those from an earlier one
    /// load whole, with their ids, and go on as this release's solvers take them. Bytes that are damaged, cut short, of a
    /// later version of the format or of the other precision are an error.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let (stored, cache) = form::World::from_bytes(bytes, PRECISION).map_err(refused)?;
        Self::load(&stored, cache)
    }

    /// As [`to_bytes`](Self::to_bytes), but leaves out the fixed bodies, their colliders and the shapes that are just as in
    /// `level`: a snapshot from when the level had been built, say.
    ///
    /// It leaves out the solvers' cache too. So it loads whole but does not go on to the bit, like the bytes of an earlier release.
    pub fn to_bytes_without_level(&self, level: &Self) -> Vec<u8> {
        level::store_without(&self.records(), &level.records()).to_bytes(PRECISION, None)
    }

    /// Reads what [`to_bytes_without_level`](Self::to_bytes_without_level) gave. `level` must have been built as it was then.
    pub fn from_bytes_with_level(bytes: &[u8], level: &Self) -> Result<Self, Error> {
        let (mut stored, cache) = form::World::from_bytes(bytes, PRECISION).map_err(refused)?;
        level::put_back(&mut stored, &level.records())?;
        Self::load(&stored, cache)
    }

    fn load(stored: &form::World, cache: Option<form::Cache>) -> Result<Self, Error> {
        if stored.level.is_some() {
            return Err(Error::invalid(
                "the snapshot",
                "without its level",
                "load it with Snapshot::from_bytes_with_level",
            ));
        }
        let mut world = world::load(stored)?;
        match cache.filter(|cache| cache.revision == cache::REVISION) {
            Some(cache) => cache::read(&mut world, cache.bytes)?,
            None => world.rebuild_cache(stored)?,
        }
        world.audit().map_err(inconsistent)?;
        Ok(world.snapshot())
    }
}

impl std::fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Snapshot").field(&self.records()).finish()
    }
}

pub(crate) fn refused(error: form::Error) -> Error {
    Error::invalid("the snapshot", error.fault, error.cure)
}

fn damaged(how: impl std::fmt::Display) -> Error {
    refused(form::Error::damaged(how))
}

fn inconsistent(flaw: impl std::fmt::Display) -> Error {
    damaged(format_args!("inconsistent: {flaw}"))
}

/// Names the stored object that has a refused value.
fn of_stored(noun: &str, slot: u32) -> impl Fn(Error) -> Error {
    move |error| error.of(format_args!("the snapshot's {noun} {slot}"))
}
