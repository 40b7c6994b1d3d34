//! Pairs, their manifolds, and events.

use super::cursor::unknown;
use super::{Arena, Cursor, NONE, inconsistent};
use crate::{Contact, ContactPoint, Error, Event, Number, ReportedContact, ReportedPoint, Vector};

pub(super) struct Pair {
    colliders: [u32; 2],
    first_manifold: u32,
    touching: bool,
}

pub(super) struct Manifold {
    /// Its colliders are filled in later.
    contact: Contact,
    /// The pair's next manifold.
    next: u32,
}

pub(super) fn pair(from: &mut Cursor) -> Result<Pair, Error> {
    let colliders = from.array(Cursor::u32)?;
    // Its bodies, and how far they may move before the narrow phase looks again.
    from.skip(8)?;
    from.skip_reals(1)?;
    let first_manifold = from.u32()?;
    // The narrow phase's hint, its five places in lists, and five flags.
    from.skip(4 + 20 + 5)?;
    Ok(Pair { colliders, first_manifold, touching: from.bool()? })
}

/// A manifold was five rows of eight numbers, in which points and friction lay along two tangents.
pub(super) fn manifold(from: &mut Cursor) -> Result<Manifold, Error> {
    let normal: Vector = from.reals()?;
    let tangent: Vector = from.reals()?;
    // The two coefficients of friction.
    from.skip_reals(2)?;
    let centre = from.reals()?;
    // The arm from the second body, the limit on twist and the speed of pushing out.
    from.skip_reals(5)?;
    let along: [_; 4] = from.reals()?;
    let across: [_; 4] = from.reals()?;
    let separations: [_; 4] = from.reals()?;
    // The last substep's normal forces, friction and rolling torque.
    from.skip_reals(4 + 5)?;
    let [friction_along, friction_across, twist] = from.reals()?;
    let forces: [_; 4] = from.reals()?;
    let _pair = from.u32()?;
    let next = from.u32()?;
    // Its place in the constraint graph, and a digest of its part.
    from.skip(5)?;
    let count = from.choice("number of points", [0, 1, 2, 3, 4])?;
    // Its colour, and whether it has extras.
    from.skip(2)?;

    let third = cross(normal, tangent);
    let offset = |origin: Vector, x: Number, y: Number| {
        [0, 1, 2].map(|i| Number(origin[i].0 + tangent[i].0 * x.0 + third[i].0 * y.0))
    };
    let point = |i: usize| ContactPoint {
        arm: offset(centre, along[i], across[i]),
        separation: separations[i],
        force: forces[i],
    };
    let points = (0..count).map(point).collect();
    let friction = offset(Vector::default(), friction_along, friction_across);
    Ok(Manifold { contact: Contact { colliders: [NONE; 2], normal, points, friction, twist }, next })
}

fn cross(a: Vector, b: Vector) -> Vector {
    [(1, 2), (2, 0), (0, 1)].map(|(i, j)| Number(a[i].0 * b[j].0 - a[j].0 * b[i].0))
}

/// What a manifold took from its materials.
pub(super) fn skip_extras(from: &mut Cursor) -> Result<(), Error> {
    let _restitution = from.real()?;
    let _threshold = from.option(Cursor::real)?;
    // The limits on rolling and spinning, and the surfaces' slip.
    from.skip_reals(4)?;
    from.option(Cursor::softness).map(drop)
}

/// The contacts, and the pairs that events last called touching. A vetoed manifold had no points, and is left out.
pub(super) fn gather(pairs: Arena<Pair>, mut all: Arena<Manifold>) -> Result<(Vec<Contact>, Vec<[u32; 2]>), Error> {
    let mut contacts = Vec::new();
    let mut touching = Vec::new();
    for pair in pairs.items.into_iter().flatten() {
        touching.extend(pair.touching.then_some(pair.colliders));
        let mut slot = pair.first_manifold;
        while slot != NONE {
            // Taking each manifold ends a list that loops.
            let manifold = all.items.get_mut(slot as usize).and_then(Option::take);
            let Manifold { contact, next } = manifold.ok_or_else(|| inconsistent("a list of contacts is broken"))?;
            if !contact.points.is_empty() {
                contacts.push(Contact { colliders: pair.colliders, ..contact });
            }
            slot = next;
        }
    }
    Ok((contacts, touching))
}

pub(super) fn event(from: &mut Cursor) -> Result<Event, Error> {
    Ok(match from.u8()? {
        0 => Event::ContactBegan(reported_contact(from)?),
        1 => Event::ContactEnded(from.array(Cursor::id)?),
        2 => Event::SensorEntered(from.array(Cursor::id)?),
        3 => Event::SensorExited(from.array(Cursor::id)?),
        4 => Event::FellAsleep(from.id()?),
        5 => Event::Woke(from.id()?),
        6 => Event::JointBroke(from.id()?),
        7 => Event::Diverged(from.id()?),
        tag => return Err(unknown("kind of event", tag)),
    })
}

fn reported_contact(from: &mut Cursor) -> Result<ReportedContact, Error> {
    let colliders = from.array(Cursor::id)?;
    let bodies = from.array(Cursor::id)?;
    let normal = from.reals()?;
    let points: [_; 4] = from.array(reported_point)?;
    let points = points.get(..from.u32()? as usize).ok_or_else(|| inconsistent("a contact has over four points"))?;
    Ok(ReportedContact { colliders, bodies, normal, points: points.to_vec() })
}

fn reported_point(from: &mut Cursor) -> Result<ReportedPoint, Error> {
    Ok(ReportedPoint { position: from.doubles()?, separation: from.real()?, force: from.reals()? })
}
