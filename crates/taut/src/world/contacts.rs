//! Contacts as users see them: listed, offered for editing, and watched for events.

use super::World;
use crate::collision::narrow::{self, Search};
use crate::contact::{ABSENT, Arms, Extras, Face, Grip, Manifold, Points, Side};
use crate::id::{NONE, chain};
use crate::lanes::{Four, Lanes};
use crate::math::Num;
use crate::{BodyId, ColliderId, Contact, ContactPoint, Error, Event, Real, Vec3, check};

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
        (self.manifold.grip, self.manifold.count) = (Lanes::ZERO, 0);
    }

    /// Sets the coefficient of friction.
    pub fn set_friction(&mut self, friction: Real) -> Result<(), Error> {
        check::not_negative("friction", friction, "")?;
        let (face, arms): (Face<Real>, Arms<Real>) = (self.manifold.face.unpack(), self.manifold.arms.unpack());
        let twist = arms.twist * friction * (0.5 * (face.along + face.across)).reciprocal_or_zero();
        self.manifold.face = Lanes::pack(Face { along: friction, across: friction, ..face });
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
        let (velocity, [_, tangent, third]) = (velocity.into(), self.manifold.axes());
        check::finite_vector("surface velocity", velocity, "m/s")?;
        self.extras.slip = [velocity.dot(tangent), velocity.dot(third)];
        Ok(())
    }
}

impl World {
    /// Every patch where two colliders touch or pushed each other in the last step, sleeping ones too, in a repeatable order.
    pub fn contacts(&self) -> impl Iterator<Item = Contact> + '_ {
        self.touching(self.pairs.slots())
    }

    /// Those of [`contacts`](Self::contacts) that a body takes part in.
    pub fn contacts_of(&self, body: BodyId) -> Result<impl Iterator<Item = Contact> + '_, Error> {
        let body = body.find(&self.bodies)?;
        Ok(self.touching(chain(self.bodies[body].first_pair, move |pair| {
            self.pairs[pair].next[self.pairs[pair].side(body)]
        })))
    }

    fn touching(&self, pairs: impl Iterator<Item = u32>) -> impl Iterator<Item = Contact> {
        pairs
            .flat_map(|pair| self.manifolds_of(pair))
            .filter(|manifold| touches(manifold, 0.0))
            .map(|manifold| self.contact(manifold))
    }

    /// Friction is shared among the points as the load is, and so is the torque about the normal.
    fn contact(&self, manifold: &Manifold) -> Contact {
        let (pair, [normal, tangent, third]) = (&self.pairs[manifold.pair], manifold.axes());
        let (arms, centre) = (manifold.point_arms(), manifold.arms.unpack::<Arms<Real>>().a);
        let (gaps, grip): (Points<Real>, Grip<Real>) = (manifold.points.unpack(), manifold.grip.unpack());
        let (weights, offsets) = (manifold.loads, arms.map(|arm| arm - centre));
        let total: Real = weights.iter().sum();
        let middle = (0..4).fold(Vec3::ZERO, |sum, i| sum + offsets[i] * weights[i]) * total.reciprocal_or_zero();
        let spread: Real = (0..4).map(|i| weights[i] * (offsets[i] - middle).length_squared()).sum();
        let slide = (tangent * grip.mean_friction.x + third * grip.mean_friction.y) * total.reciprocal_or_zero();
        let twist = if spread > 1e-6 * total * centre.length_squared() { grip.mean_friction.z / spread } else { 0.0 };
        let points = std::array::from_fn(|i| ContactPoint {
            position: self.bodies[pair.bodies[0]].position + arms[i].to_f64(),
            separation: gaps.separation.0[i],
            force: -(normal + slide + normal.cross(offsets[i] - middle) * twist) * weights[i],
        });
        let bodies = pair.bodies.map(|slot| BodyId::at(&self.bodies, slot));
        Contact {
            colliders: self.collider_ids(manifold.pair),
            bodies,
            normal: -normal,
            points,
            count: manifold.count as usize,
        }
    }

    /// With the sensor first, if there is one.
    fn collider_ids(&self, pair: u32) -> [ColliderId; 2] {
        let [a, b] = self.pairs[pair].colliders;
        if self.colliders[b].traits.role.sensor { [b, a] } else { [a, b] }
            .map(|slot| ColliderId::at(&self.colliders, slot))
    }

    pub(super) fn offer_contacts(&mut self, edit: &mut dyn FnMut(&mut ContactEdit)) {
        for index in 0..self.work.watched.len() {
            let pair = self.work.watched[index];
            if self.pairs[pair].role.editable {
                self.for_manifolds_of(pair, |world, slot| {
                    let manifold = world.manifolds[slot];
                    let extras = manifold.extras(slot, &world.extras);
                    let mut offer = ContactEdit { world, contact: world.contact(&manifold), manifold, extras };
                    edit(&mut offer);
                    let ContactEdit { manifold, extras, .. } = offer;
                    world.manifolds[slot] = Manifold { rich: extras != Extras::default(), ..manifold };
                    world.set_extras(slot, &extras);
                    world.reclass_manifold(slot);
                });
            }
        }
    }

    pub(super) fn watch_contacts(&mut self, dt: Real) {
        for index in 0..self.work.watched.len() {
            let slot = self.work.watched[index];
            let pair = &self.pairs[slot];
            let (was_touching, role) = (pair.touching, pair.role);
            if pair.muted || !(role.sensor || role.reports) {
                continue;
            }
            if !if role.sensor { self.senses(slot, dt) } else { self.is_touching(slot) } {
                self.end_touch(slot);
            } else if !was_touching {
                self.pairs[slot].touching = true;
                let strongest =
                    |a: &Contact, b: &Contact| a.force().length_squared().total_cmp(&b.force().length_squared());
                let event = self.touching([slot].into_iter()).max_by(strongest).map(Event::ContactBegan);
                self.pending.push(event.unwrap_or(Event::SensorEntered(self.collider_ids(slot))));
            }
        }
    }

    fn is_touching(&self, slot: u32) -> bool {
        let pair = &self.pairs[slot];
        let [a, b] = pair.colliders.map(|collider| self.colliders[collider].extent.thickness);
        let allowed = if pair.touching { PARTING * a.at_most(b) } else { 0.0 };
        pair.first_manifold != NONE && self.manifolds_of(slot).any(|manifold| touches(manifold, allowed))
    }

    /// Whether a sensor's pair overlaps now, or, if it is not known to have, did so anywhere along the step just taken.
    fn senses(&mut self, slot: u32, dt: Real) -> bool {
        let pair = &mut self.pairs[slot];
        let sides = Side::both(pair, &self.bodies.items, &self.colliders.items);
        let pasts =
            pair.bodies.map(|body| if pair.touching { Default::default() } else { self.motions[body as usize].past });
        let [a, b] = [0, 1].map(|i| sides[i].moving(sides[0].body.position, -pasts[i].shift / dt, Vec3::ZERO));
        let back = b.linear - a.linear;
        let scratch = &mut self.work.narrow[0];
        scratch.patches.clear();
        let search = Search { dt, margin: back.length() * dt, sweep: true };
        narrow::find_patches(&a, &b, search, &mut pair.cache, &mut scratch.collide, &mut scratch.patches);
        scratch.patches.iter().any(|patch| {
            let closing = (-back.dot(patch.normal) * dt).at_least(0.0);
            patch.points[..patch.count].iter().any(|point| point.separation < closing)
        })
    }

    pub(super) fn end_touch(&mut self, slot: u32) {
        if std::mem::take(&mut self.pairs[slot].touching) {
            let ids = self.collider_ids(slot);
            self.pending.push(if self.pairs[slot].role.sensor {
                Event::SensorExited(ids)
            } else {
                Event::ContactEnded(ids)
            });
        }
    }
}

fn touches(manifold: &Manifold, allowed_gap: Real) -> bool {
    let points: Points<Real> = manifold.points.unpack();
    (0..manifold.count as usize).any(|i| manifold.loads[i] > 0.0 || points.separation.0[i] <= allowed_gap)
}
