//! Reads version 1, which was a dump of the first release's own records. That layout can never change, so this module
//! changes only to fill a field that the durable form gains.
//!
//! Values are little-endian, with no padding. A struct expression is evaluated in the order in which it is written, so
//! the fields here are in the order of the bytes. What only that release's solvers used is skipped.

mod bodies;
mod colliders;
mod contacts;
mod cursor;
mod game;
mod joints;
mod shapes;

pub(crate) use cursor::Cursor;
pub(crate) use game::{character, vehicle};

use crate::{BodyKind, Error, LastStep, Settings, Slots, Solver, World};

/// Stands for no slot.
const NONE: u32 = u32::MAX;

pub(crate) fn world(from: &mut Cursor) -> Result<World, Error> {
    let settings = settings(from)?;
    let mut bodies = bodies::read(from)?;
    let awake = from.list(bodies::is_awake)?;
    let (mut colliders, shapes) = colliders::read(from)?;
    let joints = Arena::read(from, joints::joint)?;
    let pairs = Arena::read(from, contacts::pair)?;
    let manifolds = Arena::read(from, contacts::manifold)?;
    from.list(contacts::skip_extras)?;
    let islands = Arena::read(from, |from| from.list(Cursor::u32))?;
    skip_solver_lists(from)?;
    let new = from.list(colliders::is_new)?;
    let _edited_bodies = from.list(Cursor::u32)?;
    let pending_events = from.list(contacts::event)?;
    let events = from.list(contacts::event)?;
    let last_step = from.option(|from| Ok(LastStep { dt: from.real()?, eased_substep: from.real()? }))?;
    let _breakable_joints = from.u32()?;

    for (stored, awake) in bodies.items.iter_mut().zip(awake) {
        let Some(stored) = stored else { continue };
        stored.body.moving = awake && stored.body.kind == BodyKind::Kinematic;
    }
    for (stored, new) in colliders.items.iter_mut().zip(new) {
        let Some(stored) = stored else { continue };
        stored.collider.new = new;
    }
    let (contacts, touching) = contacts::gather(pairs, manifolds)?;
    let collider_slots = colliders.slots.clone();
    let colliders = colliders::attach(colliders, &mut bodies)?;
    let (colliders, shapes) = shapes.in_use(colliders);
    Ok(World {
        settings,
        body_slots: bodies.slots,
        bodies: bodies.items.into_iter().flatten().map(|stored| stored.body).collect(),
        collider_slots,
        colliders,
        shapes,
        joint_slots: joints.slots,
        joints: joints.items.into_iter().flatten().collect(),
        sleeping_islands: islands.items.into_iter().flatten().collect(),
        contacts,
        touching,
        events,
        pending_events,
        last_step,
        exceptions: Vec::new(),
        broken_joints: Vec::new(),
        level: None,
    })
}

fn settings(from: &mut Cursor) -> Result<Settings, Error> {
    Ok(Settings {
        gravity: from.reals()?,
        substeps: from.u32()?,
        iterations: from.list(Cursor::u32)?,
        solver: from.choice("solver", [Solver::Auto, Solver::Iterative, Solver::Direct])?,
        sleep: from.bool()?,
        contact_softness: from.option(Cursor::softness)?,
        joint_softness: from.option(Cursor::softness)?,
        tolerance: None,
        work_budget: None,
        id_tag: 0,
    })
}

fn skip_solver_lists(from: &mut Cursor) -> Result<(), Error> {
    // The awake dynamic and kinematic bodies, each body's place among them, and the awake pairs.
    for _ in 0..4 {
        from.list(|from| from.skip(4))?;
    }
    // The constraint graph's edges, and each body's colours.
    from.list(|from| from.skip(14))?;
    from.list(|from| from.skip(8))?;
    Ok(())
}

/// Items by slot. The bytes hold the removed ones too, which are `None` here.
struct Arena<T> {
    items: Vec<Option<T>>,
    slots: Slots,
}

impl<T> Arena<T> {
    fn read(from: &mut Cursor, item: impl FnMut(&mut Cursor) -> Result<T, Error>) -> Result<Self, Error> {
        let items = from.list(item)?;
        let slots = Slots { generations: from.list(Cursor::u32)?, free: from.list(Cursor::u32)? };
        if items.len() != slots.generations.len() {
            return Err(inconsistent("a list and its generations differ in length"));
        }
        let in_use = |(item, generation): (T, &u32)| (generation % 2 == 1).then_some(item);
        Ok(Self { items: items.into_iter().zip(&slots.generations).map(in_use).collect(), slots })
    }
}

/// The last 16 distinct values of a kind. A value that was among them was stored as its place.
struct Recent<T> {
    ring: [Option<T>; 16],
    added: usize,
}

impl<T: Clone> Recent<T> {
    fn new() -> Self {
        Self { ring: Default::default(), added: 0 }
    }

    fn read(&mut self, from: &mut Cursor, value: fn(&mut Cursor) -> Result<T, Error>) -> Result<T, Error> {
        if let Some(place) = from.option(Cursor::u8)? {
            let known = self.ring.get(usize::from(place)).cloned().flatten();
            return known.ok_or_else(|| inconsistent("it repeats what it lacks"));
        }
        let value = value(from)?;
        self.ring[self.added % self.ring.len()] = Some(value.clone());
        self.added += 1;
        Ok(value)
    }
}

fn inconsistent(how: &str) -> Error {
    Error::damaged(format_args!("inconsistent: {how}"))
}
