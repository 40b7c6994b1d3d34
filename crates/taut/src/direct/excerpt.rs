//! The hard part of an island that is too large to factor: its mechanisms, and the bodies near them.
//!
//! The iterative solver takes the whole island, but leaves the excerpt's bodies where they were. The direct solver then
//! moves those, under the forces that the iterative one found on the excerpt's rim. Momentum is kept, and a rope holds its
//! wrecking ball while that ploughs through a pile of any size.

use super::contacts::mean_wrenches;
use super::subject::{ends, rank};
use super::transfer::Transfer;
use crate::graph::Link;
use crate::island::{Island, Outcome};
use crate::roster::Part;
use crate::solver::{Outbox, Step};

/// The most bodies in an excerpt.
pub(super) const MOST_BODIES: usize = 256;
/// The most rings of neighbours. They keep the rim, whose forces do not answer to the direct solver, away from the load.
const RINGS: u8 = 2;
const OUTSIDE: u8 = u8::MAX;

#[derive(Default)]
pub(super) struct Excerpt {
    pub island: usize,
    transfer: Transfer,
    /// The contacts between its bodies and the rest of the island.
    rim: Vec<Link>,
    /// For each of the island's bodies, how many contacts it is from a mechanism.
    rings: Vec<u8>,
    pub loaded: bool,
}

impl Excerpt {
    /// Chooses the bodies and copies their state, before the iterative solver changes it.
    pub fn load(&mut self, step: &Step, most_work: u64) {
        let island = &step.plan.islands[self.island];
        self.loaded = self.mark(step, island).is_some_and(|outermost| {
            (0..=outermost).rev().any(|ring| {
                self.cut(step, island, ring);
                self.transfer.load(step, most_work)
            })
        });
        if !self.loaded {
            return;
        }
        let (subject, h) = (&self.transfer.subject, step.timing.h as f64);
        subject.bodies.iter().for_each(|&slot| step.bodies.own(slot as usize).direct.apart = true);
        // Started from such forces, the iterative solver would spin the links wildly, and they would strike the pile.
        if self.transfer.island.bodies.iter().any(|body| body.is_steadied(h)) {
            subject.split().0.iter().for_each(|link| step.joints.own(link.item as usize).forces = [0.0; 6]);
        }
    }

    /// Numbers the rings. Returns the outermost that leaves few enough bodies.
    fn mark(&mut self, step: &Step, island: &Island) -> Option<u8> {
        let links = &step.plan.links[island.links.clone()];
        self.rings.clear();
        self.rings.resize(island.bodies.len(), OUTSIDE);
        for link in links.iter().filter(|link| !link.class.is_contact()) {
            seats(step, island, link).for_each(|seat| self.rings[seat] = 0);
        }
        for ring in 0..=RINGS {
            if self.rings.iter().filter(|&&own| own <= ring).count() > MOST_BODIES {
                return ring.checked_sub(1);
            }
            for link in links.iter().filter(|_| ring < RINGS) {
                if seats(step, island, link).any(|seat| self.rings[seat] == ring) {
                    seats(step, island, link).for_each(|seat| self.rings[seat] = self.rings[seat].min(ring + 1));
                }
            }
        }
        Some(RINGS)
    }

    fn cut(&mut self, step: &Step, island: &Island, ring: u8) {
        let subject = &mut self.transfer.subject;
        let bodies = step.plan.bodies[island.bodies.clone()].iter().zip(&self.rings);
        subject.bodies.clear();
        subject.bodies.extend(bodies.filter(|&(_, &own)| own <= ring).map(|(&slot, _)| slot));
        subject.links.clear();
        self.rim.clear();
        for link in &step.plan.links[island.links.clone()] {
            let inside = seats(step, island, link).map(|seat| self.rings[seat] <= ring);
            if inside.clone().all(|inside| inside) {
                subject.links.push(*link);
            } else if inside.clone().any(|inside| inside) {
                self.rim.push(*link);
            }
        }
        subject.sort();
        self.rim.sort_unstable_by_key(rank);
    }

    /// Moves the bodies, after the iterative solver has moved the rest.
    pub fn solve(&mut self, step: &Step, outbox: &mut Outbox) -> Outcome {
        let Transfer { subject, island, .. } = &mut self.transfer;
        for link in &self.rim {
            for (slot, (force, torque)) in
                link.bodies.into_iter().zip(mean_wrenches(step.manifolds.read(link.item as usize)))
            {
                if let Some(body) = island.bodies.get_mut(subject.place(slot) as usize) {
                    body.acceleration += force.to_f64() / body.mass;
                    body.torque += torque.to_f64();
                }
            }
        }
        subject.bodies.iter().for_each(|&slot| step.bodies.own(slot as usize).direct.apart = false);
        self.transfer.solve(step, true, outbox)
    }
}

/// The places of a link's dynamic bodies among its island's.
fn seats<'a>(step: &'a Step, island: &'a Island, link: &Link) -> impl Iterator<Item = usize> + Clone + use<'a> {
    let (roster, plan) = (step.roster, step.plan);
    ends(step, link).filter_map(move |slot| match roster.part(slot) {
        Part::Dynamic(place) => Some(plan.seats[place as usize] as usize - island.bodies.start),
        _ => None,
    })
}
