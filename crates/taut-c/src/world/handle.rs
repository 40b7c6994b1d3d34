//! A world as C holds it. Rust's rule of one writer or many readers is checked at each call, and never waited for.

use std::sync::{RwLock, RwLockReadGuard, RwLockWriteGuard, TryLockError};

use taut::{Error, World};

use crate::pointers::{borrow, required};
use crate::scene::LoadedScene;
use crate::status::{Failure, TautStatus, guard};

/// Bodies, their colliders and the joints between them. Any number of threads may read one at once, through the
/// functions that take it as const. A change that overlaps any other call makes the later of the two TAUT_STATUS_BUSY.
pub struct TautWorld(Access);

enum Access {
    Owned(RwLock<Contents>),
    /// Lent to a callback for reading, by the step that holds the lock.
    Lent(*const World),
}

#[derive(Clone)]
pub(crate) enum Contents {
    Built(Box<World>),
    Loaded(Box<LoadedScene>),
}

impl Contents {
    pub fn world(&self) -> &World {
        match self {
            Self::Built(world) => world,
            Self::Loaded(scene) => scene.simulation.world(),
        }
    }

    pub fn world_mut(&mut self) -> &mut World {
        match self {
            Self::Built(world) => world,
            Self::Loaded(scene) => scene.simulation.world_mut(),
        }
    }
}

fn busy() -> Failure {
    let message =
        "the world is in use by another thread, or by the call that this is a callback of; call after that ends";
    Failure::new(TautStatus::Busy, message)
}

impl<T> From<TryLockError<T>> for Failure {
    fn from(error: TryLockError<T>) -> Self {
        match error {
            TryLockError::WouldBlock => busy(),
            TryLockError::Poisoned(_) => {
                Self::new(TautStatus::Internal, "an earlier bug in taut left this world half changed; destroy it")
            }
        }
    }
}

impl TautWorld {
    pub(crate) fn new(contents: Contents) -> Self {
        Self(Access::Owned(RwLock::new(contents)))
    }

    /// It must not outlive `world`.
    pub(crate) unsafe fn lent(world: &World) -> Self {
        Self(Access::Lent(world))
    }

    unsafe fn lock<'a>(world: *const Self) -> Result<&'a RwLock<Contents>, Failure> {
        match &borrow("world", world)?.0 {
            Access::Owned(lock) => Ok(lock),
            Access::Lent(_) => Err(busy()),
        }
    }

    pub(crate) unsafe fn contents<'a>(world: *const Self) -> Result<RwLockReadGuard<'a, Contents>, Failure> {
        Ok(Self::lock(world)?.try_read()?)
    }

    pub(crate) unsafe fn contents_mut<'a>(world: *mut Self) -> Result<RwLockWriteGuard<'a, Contents>, Failure> {
        Ok(Self::lock(world)?.try_write()?)
    }

    pub(crate) unsafe fn with<T>(world: *const Self, visit: impl FnOnce(&World) -> T) -> Result<T, Failure> {
        Ok(match &borrow("world", world)?.0 {
            Access::Owned(lock) => visit(lock.try_read()?.world()),
            Access::Lent(world) => visit(&**world),
        })
    }
}

/// Runs an export that changes a world.
pub(crate) unsafe fn edit<F: FnOnce(&mut World) -> Result<(), Error>>(world: *mut TautWorld, body: F) -> TautStatus {
    guard::<F>(|| Ok(body(TautWorld::contents_mut(world)?.world_mut())?))
}

/// Runs an export that reads one result from a world.
pub(crate) unsafe fn read<T, F: FnOnce(&World) -> Result<T, Error>>(
    world: *const TautWorld,
    result: *mut T,
    body: F,
) -> TautStatus {
    guard::<F>(|| {
        required("the place for the result", result)?.write(TautWorld::with(world, body)??);
        Ok(())
    })
}

#[cfg(test)]
mod tests {
    use std::ffi::CStr;

    use super::*;
    use crate::status::taut_last_error;
    use crate::world::taut_world_step;

    unsafe fn taut_with_a_bug(world: *mut TautWorld) -> TautStatus {
        edit(world, |_| panic!("out of step"))
    }

    #[test]
    fn a_panic_is_a_status_and_retires_its_world() {
        let mut world = TautWorld::new(Contents::Built(Box::default()));
        unsafe {
            assert_eq!(taut_world_step(&mut world, 0.01), TautStatus::Ok);
            assert_eq!(taut_with_a_bug(&mut world), TautStatus::Internal);
            let message = CStr::from_ptr(taut_last_error());
            assert_eq!(message, c"taut_with_a_bug: taut has a bug (out of step); please report it");
            assert_eq!(taut_world_step(&mut world, 0.01), TautStatus::Internal);
        }
    }
}
