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
mod rebuild;
mod shapes;
mod warm_start;
mod world;

pub(crate) use convert::{Durable, mirror};
use taut_snapshot::{self as form, Precision};

use crate::{Error, Real, World};

pub(crate) const PRECISION: Precision = if size_of::<Real>() == 4 { Precision::Single } else { Precision::Double };

/// A world at one moment. From it, the same calls give the same bits as they did, or would have, the first time.
///
/// Taking and restoring one is a plain copy that shares the shapes, quick enough to do every step for rollback.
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
#[derive(Clone, Debug)]
pub struct Snapshot(Box<World>);

impl World {
    /// A copy of everything that the next step depends on.
    pub fn snapshot(&self) -> Snapshot {
        Snapshot(Box::new(self.clone()))
    }

    /// Goes back to a snapshot. Ids mean what they meant then, so forget any that were handed out since: they may be handed
    /// out again. The world keeps its own threads and vector level.
    pub fn restore(&mut self, snapshot: &Snapshot) {
        let old = std::mem::replace(self, World::clone(&snapshot.0));
        self.model.settings.threads = old.model.settings.threads;
        self.model.settings.baseline_vectors = old.model.settings.baseline_vectors;
        self.work = old.work;
        self.work.islands.clear();
    }
}

impl Snapshot {
    /// A world that goes on from this moment. One that came from bytes has the default number of threads.
    pub fn into_world(self) -> World {
        *self.0
    }

    /// The snapshot in a form that is the same on every machine, and that every later release reads. Equal states give
    /// equal bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        let cache = form::Cache { revision: cache::REVISION, bytes: &cache::write(&self.0) };
        world::store(&self.0).to_bytes(PRECISION, Some(cache))
    }

    /// Reads what [`to_bytes`](Self::to_bytes) gave. Bytes from this release go on to the bit. Those from an earlier one
    /// load whole, with their ids, and go on as this release's solvers take them. Bytes that are damaged, cut short, of a
    /// later version of the format or of the other precision are an error.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let (stored, cache) = form::World::from_bytes(bytes, PRECISION).map_err(refused)?;
        let mut world = world::load(&stored)?;
        match cache.filter(|cache| cache.revision == cache::REVISION) {
            Some(cache) => cache::read(&mut world, cache.bytes)?,
            None => world.rebuild_cache(&stored)?,
        }
        world.audit().map_err(inconsistent)?;
        Ok(Self(Box::new(world)))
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
