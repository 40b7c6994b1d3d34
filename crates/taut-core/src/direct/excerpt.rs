//! The mechanisms of an island that is too large to factor.
//!
//! The iterative solver takes the whole island, but leaves the jointed bodies where they were. The direct solver then moves
//! those, under the forces that the iterative one found between them and the loose bodies. Momentum is kept, and a rope
//! holds its wrecking ball while that ploughs through a pile of any size.

use super::contacts::mean_wrenches;
use super::handover;
use super::subject::{ends, rank};
use super::transfer::Transfer;
use super::tree::GROUND;
use crate::graph::Link;
use crate::island::Outcome;
use crate::roster::Part;
use crate::solver::{Outbox, Step};

#[derive(Default)]
pub(super) struct Excerpt {
    pub island: usize,
    transfer: Transfer,
    /// The contacts between its bodies and the rest of the island.
    rim: Vec<Link>,
}

impl Excerpt {
    /// Copies the jointed bodies' state, before the iterative solver changes it. Returns false if even they are too costly.
    pub fn load(&mut self, step: &Step, most_work: u64) -> bool {
        self.cut(step);
        if !self.transfer.load(step, most_work) {
            return false;
        }
        let subject = &self.transfer.subject;
        subject.bodies.iter().for_each(|&slot| step.bodies.own(slot as usize).direct.apart = true);
        subject.links.iter().chain(&self.rim).for_each(|link| handover::ease(step, link));
        true
    }

    fn cut(&mut self, step: &Step) {
        let (subject, links) = (&mut self.transfer.subject, step.plan.islands[self.island].links.clone());
        let movable = |link| ends(step, link).filter(|&slot| matches!(step.roster.part(slot), Part::Dynamic(_)));
        let joints = step.plan.links[links.clone()].iter().filter(|link| !link.class.is_contact());
        subject.bodies.clear();
        subject.bodies.extend(joints.flat_map(movable));
        subject.bodies.sort_unstable();
        subject.bodies.dedup();
        subject.links.clear();
        self.rim.clear();
        for link in &step.plan.links[links] {
            match movable(link).filter(|&slot| subject.place(slot) != GROUND).count() {
                0 => {}
                inside if inside == movable(link).count() => subject.links.push(*link),
                _ => self.rim.push(*link),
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
