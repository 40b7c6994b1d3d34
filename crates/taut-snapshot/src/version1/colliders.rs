//! Colliders.

use super::bodies::StoredBody;
use super::shapes::Shapes;
use super::{Arena, Cursor, NONE, Recent, inconsistent};
use crate::{Collider, Combine, Error, Material};

pub(super) struct StoredCollider {
    /// `new` is filled in later.
    pub collider: Collider,
    /// Its body's next collider, until it is attached.
    next: Option<u32>,
}

pub(super) fn read(from: &mut Cursor) -> Result<(Arena<StoredCollider>, Shapes), Error> {
    let mut shapes = Shapes::default();
    let mut recent = Recent::new();
    let colliders = Arena::read(from, |from| {
        let shape = shapes.read(from)?;
        // The shape's sizes, its pose in the inertial frame, and its body.
        from.skip_reals(13)?;
        from.skip(4)?;
        let next = from.u32()?;
        let traits = recent.read(from, traits)?;
        Ok(StoredCollider { collider: Collider { shape, user_data: from.u64()?, ..traits }, next: Some(next) })
    })?;
    Ok((colliders, shapes))
}

/// What colliders shared.
fn traits(from: &mut Cursor) -> Result<Collider, Error> {
    Ok(Collider {
        filter: from.filter()?,
        sensor: from.bool()?,
        reports_contacts: from.bool()?,
        editable_contacts: from.bool()?,
        material: material(from)?,
        pose: from.pose()?,
        density: from.real()?,
        shape: 0,
        user_data: 0,
        new: false,
        disabled: false,
        detects_sensors: false,
        detects_fixed: false,
        given_mass: None,
        palette: None,
    })
}

fn material(from: &mut Cursor) -> Result<Material, Error> {
    let rules = [Combine::Average, Combine::GeometricMean, Combine::Min, Combine::Multiply, Combine::Max];
    Ok(Material {
        friction: from.real()?,
        restitution: from.real()?,
        restitution_threshold: from.option(Cursor::real)?,
        friction_combine: from.choice("rule for combining", rules)?,
        restitution_combine: from.choice("rule for combining", rules)?,
        rolling_resistance: from.real()?,
        spinning_resistance: from.real()?,
        friction_along: from.option(|from| Ok((from.reals()?, from.real()?)))?,
        surface_velocity: from.reals()?,
        softness: from.option(Cursor::softness)?,
        friction_priority: 0,
        slippery: false,
        surface_spin: Default::default(),
    })
}

/// Reads a collider's record in the broad phase. A new one had an empty box at the last search.
pub(super) fn is_new(from: &mut Cursor) -> Result<bool, Error> {
    let record = from.option(|from| {
        // Its present box.
        from.skip(24)?;
        let last_box = from.option(|from| from.array::<_, 6>(Cursor::single))?;
        // Whether it is fixed, and its layers.
        from.skip(9)?;
        Ok(last_box.is_some_and(|[low, _, _, high, _, _]| low.0 > high.0))
    })?;
    Ok(record == Some(true))
}

/// Gives each body its list of colliders, and returns those in use.
pub(super) fn attach(mut all: Arena<StoredCollider>, bodies: &mut Arena<StoredBody>) -> Result<Vec<Collider>, Error> {
    for StoredBody { body, first_collider } in bodies.items.iter_mut().flatten() {
        let mut slot = *first_collider;
        while slot != NONE {
            body.colliders.push(slot);
            // Taking each link ends a list that loops.
            let next = all.items.get_mut(slot as usize).and_then(|stored| stored.as_mut()?.next.take());
            slot = next.ok_or_else(|| inconsistent("a body's list of colliders is broken"))?;
        }
    }
    Ok(all.items.into_iter().flatten().map(|stored| stored.collider).collect())
}
