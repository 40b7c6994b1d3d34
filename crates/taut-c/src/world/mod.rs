//! Making, stepping and reading a whole world.

mod handle;
pub(crate) mod settings;

mod lines;
mod lists;
mod report;
pub(crate) mod snapshot;
mod threads;

use taut::World;
use taut_scene::Simulator;

pub use self::handle::TautWorld;
pub(crate) use self::handle::{Contents, edit, read};
use self::settings::TautSettings;
use crate::math::TautVec3;
use crate::pointers::borrow;
use crate::status::{TautStatus, call, create, destroy};

/// Makes an empty world. `settings` may be null, for the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_world_create(settings: *const TautSettings, world: *mut *mut TautWorld) -> TautStatus {
    create(world, || {
        let settings = settings.as_ref().map(|settings| settings.build()).transpose()?;
        Ok(TautWorld::new(Contents::Built(Box::new(World::with_settings(settings.unwrap_or_default())?))))
    })
}

/// Makes a world that goes on exactly as this one would, with the same ids.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_world_clone(world: *const TautWorld, copy: *mut *mut TautWorld) -> TautStatus {
    create(copy, || Ok(TautWorld::new(TautWorld::contents(world)?.clone())))
}

/// Frees a world and all that is in it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_world_destroy(world: *mut TautWorld) {
    destroy(world);
}

/// Advances by `dt` seconds. Forces that were applied since the last step act for this one and are then cleared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_world_step(world: *mut TautWorld, dt: f64) -> TautStatus {
    call(|| match &mut *TautWorld::contents_mut(world)? {
        Contents::Built(world) => Ok(world.step(dt as f32).map(drop)?),
        Contents::Loaded(scene) => Ok(scene.simulation.step(dt)?),
    })
}

/// Gives a hash of every bit of every body's pose and velocity, for checking that two runs agree.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_world_get_hash(world: *const TautWorld, hash: *mut u64) -> TautStatus {
    read(world, hash, |world| Ok(world.state_hash()))
}

/// Reads the settings in force.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_world_get_settings(world: *const TautWorld, settings: *mut TautSettings) -> TautStatus {
    read(world, settings, |world| Ok(world.settings().into()))
}

/// Changes all the settings but `id_tag`. A change that could move a resting body wakes them all.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_world_set_settings(world: *mut TautWorld, settings: *const TautSettings) -> TautStatus {
    edit(world, |world| world.set_settings(borrow("settings", settings)?.build()?))
}

/// Changes gravity, in m/s^2, and wakes every body.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_world_set_gravity(world: *mut TautWorld, gravity: TautVec3) -> TautStatus {
    edit(world, |world| world.set_gravity(gravity))
}
