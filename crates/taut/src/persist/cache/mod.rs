//! The cache as a plain dump of its records, with which a world goes on to the bit.

mod codec;
mod layout;

use codec::{Dump, digest};
use taut_core::arena::Arena;
use taut_core::cache::Cache;
use taut_snapshot::Slots;

use super::damaged;
use super::world::{by_slot, mark_sleepers, set_slots, slots_of};
use crate::{Error, World};

/// Follows from the release's number, and from the name, type and order of every field that is dumped. So nobody has to
/// remember to raise it.
pub(super) const REVISION: u64 = digest(env!("CARGO_PKG_VERSION"), &[Cache::LAYOUT, Slots::LAYOUT]);

/// The slots of the sleeping islands go with the cache, since they decide the order in which islands wake.
pub(super) fn write(world: &World) -> Vec<u8> {
    let mut bytes = Vec::new();
    world.cache.put(&mut bytes);
    slots_of(&world.state.sleeping_islands).put(&mut bytes);
    bytes
}

/// What it reads is left for the audit to check.
pub(super) fn read(world: &mut World, mut bytes: &[u8]) -> Result<(), Error> {
    world.cache = Cache::take(&mut bytes)?;
    let island_slots = Slots::take(&mut bytes)?;
    if !bytes.is_empty() {
        return Err(damaged("longer than its contents"));
    }

    let mut islands = Arena::default();
    for (_, bodies) in by_slot("sleeping islands", &island_slots, &world.state.sleeping_islands.items)? {
        islands.insert(bodies.cloned().unwrap_or_default());
    }
    set_slots(&mut islands, &island_slots);
    world.state.sleeping_islands = islands;
    mark_sleepers(&mut world.state);

    // A joint keeps room for drives that it no longer has, which the durable form does not tell.
    for (joint, cached) in world.model.joints.items.untracked().iter_mut().zip(world.cache.joints.iter()) {
        if cached.drive_forces.is_some() {
            joint.drives.get_or_insert_default();
        }
    }
    Ok(())
}
