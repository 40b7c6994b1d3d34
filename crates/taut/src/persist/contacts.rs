//! Contacts and events to the durable form and back.

use taut_core::arena::NONE;
use taut_core::cache::{Cache, FrictionForces, Manifold, Points};
use taut_core::collision::narrow::{Patch, PatchPoint};
use taut_core::contact::{Draft, Side, Surfaces};
use taut_core::dynamics::Bodies;
use taut_core::lanes::{Four, Lanes};
use taut_snapshot as form;

use super::convert::check_unit;
use super::{Durable, inconsistent};
use crate::{Contact, Error, Event, Real, Vec3, World};

/// A manifold that was vetoed has no points, and is left out.
pub(super) fn store_contacts(cache: &Cache) -> Vec<form::Contact> {
    let manifolds = cache.pairs.slots().flat_map(|pair| cache.manifolds_of(pair)).map(|(_, manifold)| manifold);
    let store = |manifold: &Manifold| store_contact(cache.pairs[manifold.pair].colliders, manifold);
    manifolds.filter(|manifold| manifold.count > 0).map(store).collect()
}

fn store_contact(colliders: [u32; 2], manifold: &Manifold) -> form::Contact {
    let [normal, tangent, third] = manifold.axes();
    let arms = manifold.point_arms();
    let separations = manifold.points.unpack::<Points<Real>>().separation.0;
    let mean = manifold.friction.unpack::<FrictionForces<Real>>().mean;
    let point = |i: usize| form::ContactPoint {
        arm: arms[i].store(),
        separation: separations[i].store(),
        force: manifold.loads[i].store(),
    };
    form::Contact {
        colliders,
        normal: normal.store(),
        points: (0..usize::from(manifold.count)).map(point).collect(),
        friction: (tangent * mean.x + third * mean.y).store(),
        twist: mean.z.store(),
    }
}

/// The manifold of a pair's stored contact. Its mean forces are also those that the next step starts from.
pub(super) fn load_contact(world: &World, pair: u32, stored: &form::Contact) -> Result<Draft, Error> {
    let pair = &world.cache.pairs[pair];
    let sides = Side::both(pair, Bodies::new(&world.model, &world.state), &world.model.colliders.items);
    let [origin, other] = sides.map(|side| side.body.state.position);
    let [a, b] = sides.map(|side| side.moving(origin, Vec3::ZERO, Vec3::ZERO));
    let surfaces = Surfaces::of(sides, [&a, &b]);

    let count = count_of(&stored.points)?;
    let normal: Vec3 = Durable::load(&stored.normal);
    check_unit("the normal of a contact in the snapshot", normal.length_squared())?;
    let mut patch = Patch { normal, count, shift: (origin - other).to_real(), ..Patch::default() };
    let mut loads = [0.0; 4];
    for (i, point) in stored.points.iter().enumerate() {
        patch.points[i] = PatchPoint { arm: Durable::load(&point.arm), separation: Durable::load(&point.separation) };
        loads[i] = Durable::load(&point.force);
    }

    // A manifold is centred on its predecessor's forces, so the first one is made only to carry them.
    let mut carrier = Draft::new(&patch, &surfaces, None).manifold;
    carrier.points = Lanes::pack(Points { force: Four(loads), ..carrier.points.unpack::<Points<Real>>() });
    let mut draft = Draft::new(&patch, &surfaces, Some((NONE, &carrier)));
    let [_, tangent, third] = draft.manifold.axes();
    let friction: Vec3 = Durable::load(&stored.friction);
    let mean = Vec3::new(friction.dot(tangent), friction.dot(third), Durable::load(&stored.twist));
    draft.manifold.friction = Lanes::pack(FrictionForces { force: mean, roll_x: 0.0, roll_y: 0.0, mean });
    draft.manifold.loads = loads;
    Ok(draft)
}

fn count_of<T>(points: &[T]) -> Result<usize, Error> {
    let count = points.len();
    if (1..=4).contains(&count) { Ok(count) } else { Err(inconsistent(format_args!("a contact has {count} points"))) }
}

pub(super) fn store_event(event: &Event) -> form::Event {
    match event {
        Event::ContactBegan(contact) => form::Event::ContactBegan(form::ReportedContact {
            colliders: contact.colliders.store(),
            bodies: contact.bodies.store(),
            normal: contact.normal.store(),
            points: contact.points().iter().map(Durable::store).collect(),
        }),
        Event::ContactEnded(colliders) => form::Event::ContactEnded(colliders.store()),
        Event::SensorEntered(colliders) => form::Event::SensorEntered(colliders.store()),
        Event::SensorExited(colliders) => form::Event::SensorExited(colliders.store()),
        Event::FellAsleep(body) => form::Event::FellAsleep(body.store()),
        Event::Woke(body) => form::Event::Woke(body.store()),
        Event::JointBroke(joint) => form::Event::JointBroke(joint.store()),
        Event::Diverged(body) => form::Event::Diverged(body.store()),
        Event::Massless(body) => form::Event::Massless(body.store()),
    }
}

pub(super) fn load_event(stored: &form::Event) -> Result<Event, Error> {
    Ok(match stored {
        form::Event::ContactBegan(contact) => Event::ContactBegan(Contact {
            colliders: Durable::load(&contact.colliders),
            bodies: Durable::load(&contact.bodies),
            normal: Durable::load(&contact.normal),
            points: std::array::from_fn(|i| contact.points.get(i).map(Durable::load).unwrap_or_default()),
            count: count_of(&contact.points)?,
        }),
        form::Event::ContactEnded(colliders) => Event::ContactEnded(Durable::load(colliders)),
        form::Event::SensorEntered(colliders) => Event::SensorEntered(Durable::load(colliders)),
        form::Event::SensorExited(colliders) => Event::SensorExited(Durable::load(colliders)),
        form::Event::FellAsleep(body) => Event::FellAsleep(Durable::load(body)),
        form::Event::Woke(body) => Event::Woke(Durable::load(body)),
        form::Event::JointBroke(joint) => Event::JointBroke(Durable::load(joint)),
        form::Event::Massless(body) => Event::Massless(Durable::load(body)),
        form::Event::Diverged(body) => Event::Diverged(Durable::load(body)),
    })
}
