//! Contacts as users see them: listed, offered for editing, and watched for events.

use taut_core::cache::{ABSENT, Arms, ContactFrame, Extras, FrictionForces, Manifold, Points};
use taut_core::check;
use taut_core::collision::narrow::{self, Search};
use taut_core::contact::{Draft, Side};
use taut_core::dynamics::Bodies;
use taut_core::lanes::{Four, Lanes};
use taut_core::math::Num;
use taut_core::solve::Happening;

use super::World;
use crate::{BodyId, ColliderId, Contact, ContactPoint, Error, Event, Real, Vec3};

/// A contact lasts until its gap is this share of the thinner collider's half width, so that one at rest cannot flicker.
const PARTING: Real = 0.01;

/// A contact that is about to be solved, offered by [`World::step_with`]. Changes last for that step.
pub struct ContactEdit<'a> {
    world: &'a World,
    contact: Contact,
    manifold: Manifold,
    extras: Extras,
}

impl ContactEdit<'_> {
    /// The contact. Its forces are zero, since it has yet to be solved.
    pub fn contact(&self) -> &Contact {
        &self.contact
    }

    /// The world, as the step starts.
    pub fn world(&self) -> &World {
        self.world
    }

    /// Lets the two colliders pass through each other.
    pub fn veto(&mut self) {
        self.manifold.points = Lanes::pack(Points { separation: Four([ABSENT; 4]), force: Four([0.0; 4]) });
        self.manifold.friction = Lanes::ZERO;
        self.manifold.count = 0;
    }

    /// Sets the coefficient of friction.
    pub fn set_friction(&mut self, friction: Real) -> Result<(), Error> {
        check::not_negative("friction", friction, "")?;
        let frame: ContactFrame<Real> = self.manifold.frame.unpack();
        let arms: Arms<Real> = self.manifold.arms.unpack();
        let twist = arms.twist * friction * (0.5 * (frame.along + frame.across)).reciprocal_or_zero();
        self.manifold.frame = Lanes::pack(ContactFrame { along: friction, across: friction, ..frame });
        self.manifold.arms = Lanes::pack(Arms { twist, ..arms });
        Ok(())
    }

    /// Sets the share of the approach speed that a bounce returns, from 0 to 1.
    pub fn set_restitution(&mut self, restitution: Real) -> Result<(), Error> {
        self.extras.restitution = crate::Material::default().with_restitution(restitution).checked()?.restitution;
        Ok(())
    }

    /// Makes the second collider's surface move, as a conveyor's does, in m/s along the world's axes.
    pub fn set_surface_velocity(&mut self, velocity: impl Into<Vec3>) -> Result<(), Error> {
        let velocity = velocity.into();
        let [_, tangent, third] = self.manifold.axes();
        check::finite_vector("surface velocity", velocity, "m/s")?;
        self.extras.slip = [velocity.dot(tangent), velocity.dot(third), 0.0];
        Ok(())
    }
}

impl World {
    /// Every patch where two colliders touch or pushed each other in the last step, sleeping ones too, in a repeatable order.
    pub fn contacts(&self) -> impl Iterator<Item = Contact> + '_ {
        self.touching(self.cache.pairs.slots())
    }

    /// Those of [`contacts`](Self::contacts) that a body takes part in.
    pub fn contacts_of(&self, body: BodyId) -> Result<impl Iterator<Item = Contact> + '_, Error> {
        Ok(self.touching(self.cache.pairs_of(body.find(&self.model.bodies)?)))
    }

    fn touching(&self, pairs: impl Iterator<Item = u32>) -> impl Iterator<Item = Contact> {
        let manifolds = pairs.flat_map(|pair| self.cache.manifolds_of(pair)).map(|(_, manifold)| manifold);
        manifolds.filter(|manifold| touches(manifold, 0.0)).map(|manifold| self.contact(manifold))
    }

    fn contact(&self, manifold: &Manifold) -> Contact {
        self.contact_between(self.cache.pairs[manifold.pair].colliders, manifold)
    }

    /// Friction is shared among the points as the load is, and so is the torque about the normal.
    fn contact_between(&self, colliders: [u32; 2], manifold: &Manifold) -> Contact {
        let bodies = colliders.map(|slot| self.model.colliders[slot].body);
        let [normal, tangent, third] = manifold.axes();
        let arms = manifold.point_arms();
        let centre = manifold.arms.unpack::<Arms<Real>>().a;
        let gaps: Points<Real> = manifold.points.unpack();
        let friction: FrictionForces<Real> = manifold.friction.unpack();
        let offsets = arms.map(|arm| arm - centre);
        let total: Real = manifold.loads.iter().sum();
        // The reciprocal of a load that has all but died away would overflow.
        let weights = manifold.loads.map(|load| if total > 0.0 { load / total } else { 0.0 });
        let middle = (0..4).fold(Vec3::ZERO, |sum, i| sum + offsets[i] * weights[i]);
        let spread: Real = (0..4).map(|i| weights[i] * (offsets[i] - middle).length_squared()).sum();
        let slide = tangent * friction.mean.x + third * friction.mean.y;
        let twist = if spread > 1e-6 * centre.length_squared() { friction.mean.z / spread } else { 0.0 };
        let point = |i: usize| ContactPoint {
            position: self.state.bodies[bodies[0] as usize].position + arms[i].to_f64(),
            separation: gaps.separation.0[i],
            force: -(normal * total + slide + normal.cross(offsets[i] - middle) * twist) * weights[i],
        };
        let points = std::array::from_fn(|i| if i < manifold.count as usize { point(i) } else { Default::default() });
        Contact {
            colliders: colliders.map(|slot| ColliderId::at(&self.model.colliders, slot)),
            bodies: bodies.map(|slot| self.body_id(slot)),
            normal: -normal,
            points,
            count: manifold.count as usize,
        }
    }

    pub(super) fn offer_contacts(&mut self, edit: &mut dyn FnMut(&mut ContactEdit)) {
        for index in 0..self.work.watched.len() {
            let pair = self.work.watched[index];
            if self.cache.pairs[pair].role.editable {
                self.for_manifolds_of(pair, |world, slot| {
                    let manifold = world.cache.manifolds[slot];
                    let extras = manifold.extras(slot, &world.cache.extras);
                    let mut offer = ContactEdit { world, contact: world.contact(&manifold), manifold, extras };
                    edit(&mut offer);
                    let ContactEdit { manifold, extras, .. } = offer;
                    world.cache.manifolds[slot] = Manifold { rich: extras != Extras::default(), ..manifold };
                    world.set_extras(slot, &extras);
                    world.cache.reclass_manifold(slot);
                });
            }
        }
    }

    pub(super) fn watch_contacts(&mut self, dt: Real) {
        for index in 0..self.work.watched.len() {
            let slot = self.work.watched[index];
            let pair = &self.cache.pairs[slot];
            let was_touching = pair.touching;
            let role = pair.role;
            if pair.muted || !(role.sensor || role.reports) {
                continue;
            }
            let touching = if role.sensor { self.senses(slot, dt) } else { self.is_touching(slot) };
            if !touching {
                self.end_touch(slot);
            } else if !was_touching {
                self.cache.pairs[slot].touching = true;
                let strongest =
                    |a: &Contact, b: &Contact| a.force().length_squared().total_cmp(&b.force().length_squared());
                let event = self.touching([slot].into_iter()).max_by(strongest).map(Event::ContactBegan);
                let entries = self.detections(self.cache.pairs[slot].colliders).into_iter().flatten();
                self.pending.extend(event.into_iter().chain(entries.map(Event::SensorEntered)));
            }
        }
    }

    /// Reports the contacts that began within the step, where no manifold shows them.
    pub(super) fn watch_passing_contacts(&mut self) {
        let mut last = None;
        for notice in self.work.solvers.notices() {
            let Happening::Touched(colliders, Draft { manifold, .. }) = &notice.happening else { continue };
            if !colliders.iter().any(|&slot| self.model.colliders[slot].properties.role.reports) {
                continue;
            }
            let body = self.model.colliders[colliders[0]].body;
            let pair = self.cache.pairs_of(body).find(|&slot| self.cache.pairs[slot].colliders == *colliders);
            let is_known = match pair {
                Some(slot) => std::mem::replace(&mut self.cache.pairs[slot].touching, true),
                // If they still push, they make a pair in the next step, which reports them.
                None => last == Some(*colliders) || manifold.force() > 0.0,
            };
            last = Some(*colliders);
            if !is_known {
                let contact = self.contact_between(*colliders, manifold);
                let end = pair.is_none().then_some(Event::ContactEnded(contact.colliders));
                self.pending.push(Event::ContactBegan(contact));
                self.pending.extend(end);
            }
        }
    }

    fn is_touching(&self, slot: u32) -> bool {
        let pair = &self.cache.pairs[slot];
        let [a, b] = pair.colliders.map(|collider| self.model.colliders[collider].extent.thickness);
        let allowed = if pair.touching { PARTING * a.at_most(b) } else { 0.0 };
        self.cache.manifolds_of(slot).any(|(_, manifold)| touches(manifold, allowed))
    }

    /// Whether a sensor's pair overlaps now, or, if it is not known to have, did so anywhere along the step just taken.
    fn senses(&mut self, slot: u32, dt: Real) -> bool {
        let pair = &mut self.cache.pairs[slot];
        let sides = Side::both(pair, Bodies::new(&self.model, &self.state), &self.model.colliders.items);
        let pasts = pair
            .bodies
            .map(|body| if pair.touching { Default::default() } else { self.cache.motions[body as usize].past });
        let [a, b] = [0, 1].map(|i| sides[i].moving(sides[0].body.state.position, -pasts[i].shift / dt, Vec3::ZERO));
        let back = b.linear - a.linear;
        let scratch = &mut self.work.contacts[0];
        scratch.patches.clear();
        let search = Search { dt, margin: back.length() * dt, sweep: true };
        narrow::find_patches(&a, &b, search, &mut pair.hint, &mut scratch.narrow, &mut scratch.patches);
        scratch.patches.iter().any(|patch| {
            let closing = (-back.dot(patch.normal) * dt).at_least(0.0);
            patch.points[..patch.count].iter().any(|point| point.separation < closing)
        })
    }
}

fn touches(manifold: &Manifold, allowed_gap: Real) -> bool {
    let points: Points<Real> = manifold.points.unpack();
    (0..manifold.count as usize).any(|i| manifold.loads[i] > 0.0 || points.separation.0[i] <= allowed_gap)
}
