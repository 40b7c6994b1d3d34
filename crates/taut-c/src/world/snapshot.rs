//! Rollback, and saving as bytes.

use taut::{Error, Snapshot};
use taut_scene::Engine;

use super::{Contents, TautWorld};
use crate::pointers::{borrow, slice};
use crate::status::{Failure, TautStatus, call, create, destroy, give};

/// A world at one moment, for rollback. A world's snapshots share whatever has not changed between them.
pub struct TautSnapshot(Moment);

enum Moment {
    World(Snapshot),
    /// A scene's controls and activations can be stored only as bytes.
    Scene(Vec<u8>),
}

/// Bytes that taut made. Free them with taut_bytes_destroy.
#[derive(Default)]
#[repr(C)]
pub struct TautBytes {
    pub data: *mut u8,
    pub size: usize,
}

impl From<Vec<u8>> for TautBytes {
    fn from(bytes: Vec<u8>) -> Self {
        let bytes = Box::into_raw(bytes.into_boxed_slice());
        Self { data: bytes.cast(), size: bytes.len() }
    }
}

unsafe fn level_for<'a>(contents: &Contents, level: *const TautSnapshot) -> Result<Option<&'a Snapshot>, Error> {
    match (level.as_ref(), contents) {
        (None, _) => Ok(None),
        (Some(TautSnapshot(Moment::World(level))), Contents::Built(_)) => Ok(Some(level)),
        _ => Err(Error::invalid("level", "given with a scene", "give null, as a scene is saved whole")),
    }
}

fn load(contents: &mut Contents, bytes: &[u8], level: Option<&Snapshot>) -> Result<(), Failure> {
    match (contents, level) {
        (Contents::Built(world), None) => world.restore(&Snapshot::from_bytes(bytes)?),
        (Contents::Built(world), Some(level)) => world.restore(&Snapshot::from_bytes_with_level(bytes, level)?),
        (Contents::Loaded(scene), _) => scene.simulation.restore(bytes)?,
    }
    Ok(())
}

/// Copies all that the next step depends on. Characters, vehicles and hair are not in it, so clone them too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_snapshot_create(world: *const TautWorld, snapshot: *mut *mut TautSnapshot) -> TautStatus {
    create(snapshot, || {
        Ok(TautSnapshot(match &*TautWorld::contents(world)? {
            Contents::Built(world) => Moment::World(world.snapshot()),
            Contents::Loaded(scene) => Moment::Scene(scene.simulation.snapshot()),
        }))
    })
}

/// Frees a snapshot.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_snapshot_destroy(snapshot: *mut TautSnapshot) {
    destroy(snapshot);
}

/// Goes back to a snapshot, from which the same calls give the same bits. Forget any ids that were handed out since.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_world_restore(world: *mut TautWorld, snapshot: *const TautSnapshot) -> TautStatus {
    call(|| {
        match (&borrow("snapshot", snapshot)?.0, &mut *TautWorld::contents_mut(world)?) {
            (Moment::World(snapshot), Contents::Built(world)) => world.restore(snapshot),
            (Moment::Scene(bytes), Contents::Loaded(scene)) => scene.simulation.restore(bytes)?,
            _ => {
                let cure = "restore a scene's into that scene, and any other into a world from taut_world_create";
                return Err(Error::invalid("the snapshot", "of another kind of world", cure).into());
            }
        }
        Ok(())
    })
}

/// Saves a world in a form that every machine and every later release reads. `level` may be null. If it is not, the
/// fixed things that are just as in that snapshot are left out, and the save loads whole but does not go on to the bit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_world_to_bytes(
    world: *const TautWorld,
    level: *const TautSnapshot,
    bytes: *mut TautBytes,
) -> TautStatus {
    give(bytes, || {
        let contents = TautWorld::contents(world)?;
        let bytes = match (&*contents, level_for(&contents, level)?) {
            (Contents::Built(world), None) => world.snapshot().to_bytes(),
            (Contents::Built(world), Some(level)) => world.snapshot().to_bytes_without_level(level),
            (Contents::Loaded(scene), _) => scene.simulation.snapshot(),
        };
        Ok(bytes.into())
    })
}

/// Replaces a world with what taut_world_to_bytes gave, ids included. `level` must have been built as it was then.
/// A scene's bytes go into a world that was loaded from the same scene.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_world_restore_bytes(
    world: *mut TautWorld,
    level: *const TautSnapshot,
    data: *const u8,
    size: usize,
) -> TautStatus {
    call(|| {
        let mut contents = TautWorld::contents_mut(world)?;
        let level = level_for(&contents, level)?;
        load(&mut contents, slice("data", data, size)?, level)
    })
}

/// Frees bytes, and leaves them empty.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_bytes_destroy(bytes: *mut TautBytes) {
    if let Some(bytes) = bytes.as_mut().filter(|bytes| !bytes.data.is_null()) {
        drop(Box::from_raw(std::ptr::slice_from_raw_parts_mut(bytes.data, bytes.size)));
        *bytes = TautBytes::default();
    }
}
