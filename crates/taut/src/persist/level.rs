//! Leaves a level out of a stored world, and puts it back.

use taut_core::collision::shape::outline::is_same_shape;
use taut_snapshot as form;

use super::inconsistent;
use super::shapes::ShapeTable;
use super::world;
use crate::{BodyKind, Error, World};

pub(super) fn store_without(world: &World, level: &World) -> form::World {
    let mut table = ShapeTable::default();
    let mut known = world::store(level, &mut table);
    // The level's shapes come first, so a collider that shares one names it there.
    let shapes = known.shapes.len();
    table.shapes = std::mem::take(&mut known.shapes);
    let known_bodies = table_of(level.model.bodies.slots(), &known.bodies);
    let known_colliders = table_of(level.model.colliders.slots(), &known.colliders);
    let is_known = |slot: u32| {
        let Some(known) = known_colliders.get(slot as usize).copied().flatten() else { return false };
        let collider = &world.model.colliders[slot];
        world.model.bodies[collider.body].kind == BodyKind::Fixed
            && is_same_shape(&collider.shape, &level.model.colliders[slot].shape)
            && super::colliders::store(world, slot, known.shape) == form::Collider { new: false, ..known.clone() }
    };
    let colliders: Vec<_> = world.model.colliders.slots().filter(|&slot| is_known(slot)).collect();
    let mut stored = world::store_some(world, &mut table, |slot| colliders.binary_search(&slot).is_err());
    stored.shapes.drain(..shapes);

    let mut bodies = Vec::new();
    let mut slots = world.model.bodies.slots();
    stored.bodies.retain(|body| {
        let slot = slots.next().filter(|&slot| known_bodies.get(slot as usize) == Some(&Some(body)));
        let left_out = slot.filter(|_| body.kind == form::BodyKind::Fixed);
        bodies.extend(left_out);
        left_out.is_none()
    });
    let checksum = checksum(level, shapes);
    stored.level = Some(form::Level { checksum, bodies: runs(&bodies), colliders: runs(&colliders) });
    stored
}

/// Makes it whole, if it is not.
pub(super) fn put_back(stored: &mut form::World, level: &World) -> Result<(), Error> {
    let Some(left_out) = stored.level.take() else { return Ok(()) };
    let mut known = world::store(level, &mut ShapeTable::default());
    if checksum(level, known.shapes.len()) != left_out.checksum {
        return Err(Error::invalid(
            "the level",
            "not the one that the snapshot left out",
            "give one that was built as that was",
        ));
    }
    known.colliders.iter_mut().for_each(|collider| collider.new = false);
    stored.bodies = merged(
        &stored.body_slots,
        &stored.bodies,
        &left_out.bodies,
        &table_of(level.model.bodies.slots(), &known.bodies),
    )?;
    let colliders = table_of(level.model.colliders.slots(), &known.colliders);
    stored.colliders = merged(&stored.collider_slots, &stored.colliders, &left_out.colliders, &colliders)?;
    stored.shapes.splice(..0, known.shapes);
    Ok(())
}

/// For each slot, its item.
fn table_of<T>(slots: impl Iterator<Item = u32>, items: &[T]) -> Vec<Option<&T>> {
    let mut table = Vec::new();
    for (slot, item) in slots.zip(items) {
        table.resize(slot as usize, None);
        table.push(Some(item));
    }
    table
}

/// The first and the last of each run of consecutive slots.
fn runs(slots: &[u32]) -> Vec<[u32; 2]> {
    slots.chunk_by(|a, b| a + 1 == *b).map(|run| [run[0], run[run.len() - 1]]).collect()
}

/// An item for each slot in use: the level's if it was left out, and else the next of its own.
fn merged<T: Clone>(
    slots: &form::Slots,
    own: &[T],
    left_out: &[[u32; 2]],
    known: &[Option<&T>],
) -> Result<Vec<T>, Error> {
    let mut own = own.iter();
    let in_use = (0..).zip(&slots.generations).filter(|(_, generation)| *generation % 2 == 1);
    let items = in_use.map(|(slot, _)| {
        let run = left_out.get(left_out.partition_point(|&[_, last]| last < slot));
        if run.is_some_and(|&[first, _]| first <= slot) {
            known.get(slot as usize).copied().flatten()
        } else {
            own.next()
        }
        .cloned()
    });
    let items = items.collect::<Option<Vec<_>>>().filter(|_| own.next().is_none());
    items.ok_or_else(|| inconsistent("what it left out does not match the level"))
}

/// FNV-1a over where the fixed colliders are, and the number of shapes. Later releases must get the same, so it takes only
/// numbers that the user gave.
fn checksum(level: &World, shapes: usize) -> u64 {
    let fixed = level.model.colliders.slots().filter_map(|slot| {
        let collider = &level.model.colliders[slot];
        let body = level.rigid(collider.body);
        (body.model.kind == BodyKind::Fixed)
            .then(|| (slot, [body.state.position, collider.properties.pose.position.to_f64()]))
    });
    let words = fixed.flat_map(|(slot, places)| {
        places.into_iter().flat_map(|place| place.to_array().map(f64::to_bits)).chain([u64::from(slot)])
    });
    let bytes = words.chain([shapes as u64]).flat_map(u64::to_le_bytes);
    bytes.fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3))
}
