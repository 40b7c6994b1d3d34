//! A world to the durable form and back.

use taut_core::arena::Arena;
use taut_core::cache::Cache;
use taut_core::model::Model;
use taut_core::state::State;
use taut_snapshot as form;

use super::shapes::{self, ShapeTable};
use super::{Durable, bodies, colliders, contacts, inconsistent, joints};
use crate::{Error, Settings, World};

pub(super) fn store(world: &World, table: &mut ShapeTable) -> form::World {
    store_some(world, table, |_| true)
}

/// With only the colliders that are `wanted`. Their shapes come after those that are in the table already.
pub(super) fn store_some(world: &World, table: &mut ShapeTable, wanted: impl Fn(u32) -> bool) -> form::World {
    let World { model, state, cache, .. } = world;
    let islands = &state.sleeping_islands;
    let pairs = cache.pairs.slots().map(|slot| &cache.pairs[slot]);
    form::World {
        settings: store_settings(&model.settings),
        body_slots: slots_of(&model.bodies),
        bodies: model.bodies.slots().map(|slot| bodies::store(world, slot)).collect(),
        collider_slots: slots_of(&model.colliders),
        colliders: model
            .colliders
            .slots()
            .filter(|&slot| wanted(slot))
            .map(|slot| colliders::store(world, slot, table.place_of(&model.colliders[slot].shape)))
            .collect(),
        shapes: std::mem::take(&mut table.shapes),
        level: None,
        joint_slots: slots_of(&model.joints),
        joints: model.joints.slots().map(|slot| joints::store(world, slot)).collect(),
        sleeping_islands: islands.slots().map(|slot| islands[slot].clone()).collect(),
        contacts: contacts::store_contacts(cache),
        touching: pairs.filter(|pair| pair.touching).map(|pair| pair.colliders).collect(),
        events: world.events.iter().map(contacts::store_event).collect(),
        pending_events: world.pending.iter().map(contacts::store_event).collect(),
        last_step: state.last_step.store(),
        exceptions: model.exceptions.iter().copied().filter(|[a, b]| a < b).collect(),
        broken_joints: world.broken_joints.store(),
    }
}

/// The model, the state and the events, all checked. The cache has its lists for bodies and joints, and nothing in them.
pub(super) fn load(stored: &form::World) -> Result<World, Error> {
    let settings = load_settings(&stored.settings);
    settings.check().map_err(|error| error.of("the snapshot"))?;
    let state = State { last_step: Durable::load(&stored.last_step), ..State::default() };
    let mut world = World::of(Model { settings, ..Model::default() }, state, Cache::default());

    for (slot, body) in by_slot("bodies", &stored.body_slots, &stored.bodies)? {
        bodies::load(&mut world, slot, body)?;
    }
    let shapes = shapes::load(&stored.shapes)?;
    for (slot, collider) in by_slot("colliders", &stored.collider_slots, &stored.colliders)? {
        colliders::load(&mut world, slot, collider, &shapes)?;
    }
    for (slot, joint) in by_slot("joints", &stored.joint_slots, &stored.joints)? {
        joints::load(&mut world, slot, joint)?;
    }
    set_slots(&mut world.model.bodies, &stored.body_slots);
    set_slots(&mut world.model.colliders, &stored.collider_slots);
    set_slots(&mut world.model.joints, &stored.joint_slots);
    colliders::attach(&mut world.model, &stored.bodies)?;
    for island in &stored.sleeping_islands {
        world.state.sleeping_islands.insert(island.clone());
    }
    mark_sleepers(&mut world.state);
    world.events = stored.events.iter().map(contacts::load_event).collect::<Result<_, _>>()?;
    world.pending = stored.pending_events.iter().map(contacts::load_event).collect::<Result<_, _>>()?;
    world.broken_joints = Durable::load(&stored.broken_joints);
    stored.exceptions.iter().for_each(|&bodies| world.model.set_exception(bodies, true));

    world.audit_durable().map_err(inconsistent)?;
    for slot in world.model.bodies.slots().collect::<Vec<_>>() {
        world.derive_mass(slot);
    }
    Ok(world)
}

/// Tells each sleeping body its island. A slot that holds no body is left for the audit.
pub(super) fn mark_sleepers(state: &mut State) {
    for island in state.sleeping_islands.slots() {
        for &slot in &state.sleeping_islands[island] {
            if let Some(body) = state.bodies.get_mut(slot as usize) {
                body.sleeping_island = island;
            }
        }
    }
}

pub(super) fn slots_of<T>(arena: &Arena<T>) -> form::Slots {
    form::Slots { generations: arena.generations.to_vec(), free: arena.free.clone() }
}

pub(super) fn set_slots<T>(arena: &mut Arena<T>, slots: &form::Slots) {
    arena.generations = Default::default();
    arena.generations.untracked().extend_from_slice(&slots.generations);
    arena.free.clone_from(&slots.free);
}

/// Every slot in order, with its item if it is in use.
pub(super) fn by_slot<'a, T>(
    nouns: &str,
    slots: &'a form::Slots,
    items: &'a [T],
) -> Result<impl Iterator<Item = (u32, Option<&'a T>)> + use<'a, T>, Error> {
    let in_use = |generation: &u32| generation % 2 == 1;
    let count = slots.generations.iter().filter(|generation| in_use(generation)).count();
    if count != items.len() || count + slots.free.len() != slots.generations.len() {
        return Err(inconsistent(format_args!("its {nouns} do not match their ids")));
    }
    let mut items = items.iter();
    Ok((0..).zip(slots.generations.iter().map(move |generation| if in_use(generation) { items.next() } else { None })))
}

fn store_settings(settings: &Settings) -> form::Settings {
    form::Settings {
        tolerance: Some(settings.tolerance.store()),
        work_budget: Some(settings.work_budget),
        gravity: settings.gravity.store(),
        substeps: settings.substeps,
        iterations: settings.iterations.clone(),
        solver: settings.solver.store(),
        sleep: settings.sleep,
        id_tag: settings.id_tag,
        contact_softness: settings.contact_softness.store(),
        joint_softness: settings.joint_softness.store(),
    }
}

fn load_settings(stored: &form::Settings) -> Settings {
    let defaults = Settings::default();
    Settings {
        tolerance: stored.tolerance.as_ref().map_or(defaults.tolerance, Durable::load),
        work_budget: stored.work_budget.unwrap_or(defaults.work_budget),
        gravity: Durable::load(&stored.gravity),
        substeps: stored.substeps,
        iterations: stored.iterations.clone(),
        solver: Durable::load(&stored.solver),
        sleep: stored.sleep,
        id_tag: stored.id_tag,
        contact_softness: Durable::load(&stored.contact_softness),
        joint_softness: Durable::load(&stored.joint_softness),
        threads: 0,
        baseline_vectors: false,
    }
}
