//! Ends a step: makes its momentum exact, and measures its errors.

use std::ops::Range;

use super::JointSpaceIsland;
use super::linkage::{Link, V};
use crate::Real;
use crate::cache::{ErrorEstimate, Signal};
use crate::math::{Num, Sym3};
use crate::solve::block;
use crate::solve::tolerance::Tolerances;
use crate::solve::{Problem, Solution};

/// A link under a tension T at a lever l wobbles at about ω² = 8 T l / I. A substep follows that up to this (ω h)².
const FASTEST_WOBBLE: f64 = 2.0;

/// An island at the start of a step. Energies are in J.
pub(super) struct Start {
    pub mass: f64,
    kinetic: f64,
    /// With the work of a fall by each body's reach.
    pub in_play: f64,
    /// What its contacts have lately taken.
    pub lost: f64,
    /// Its deepest overlap, over the half width of the thinner collider.
    overlap: f64,
}

impl JointSpaceIsland {
    pub(super) fn starting_state(&mut self, problem: &Problem, solution: &Solution) -> Start {
        let links = &self.linkage.links[1..];
        let fall = |link: &Link| {
            link.force.length() * problem.context.bodies.get(link.slot).model.reach as f64 + link.torque.length()
        };
        let kinetic = self.linkage.kinetic_energy();
        let mass = links.iter().map(|link| link.mass).sum();
        // With no weight and no motion there is still the energy of moving by a body's width in a second.
        let width = 2.0 * problem.islands[0].mean_thickness as f64;
        Start {
            mass,
            kinetic,
            in_play: kinetic + links.iter().map(fall).sum::<f64>().at_least(0.5 * mass * width * width),
            lost: solution.records[0].history.lost as f64,
            overlap: self.deepest_overlap().0,
        }
    }

    /// Over the half width of the thinner collider, and one of its links.
    fn deepest_overlap(&mut self) -> (f64, usize) {
        let mut deepest = (0.0, 1);
        for contact in &mut self.contacts {
            contact.follow(&self.linkage);
            let depth = contact.gaps.iter().fold(0.0, |depth, gap| (-gap).at_least(depth)) / contact.thickness;
            deepest = if depth > deepest.0 { (depth, contact.links[0].max(contact.links[1])) } else { deepest };
        }
        deepest
    }

    /// Leaves in each ledger the impulse that the link's joint has given to all that hangs from it.
    pub(super) fn finish(&mut self, problem: &Problem, start: &Start, substeps: u32) -> ErrorEstimate {
        let tolerances = Tolerances::new(problem, 0);
        let dt = problem.timing.dt as f64;
        let mut error = ErrorEstimate::NONE;
        for tree in 0..self.linkage.floating.len() {
            let links = self.linkage.floating[tree].clone();
            if !self.ledgers[links.clone()].iter().any(|ledger| ledger.was_touched) {
                self.keep_centre_of_mass(links.clone(), dt);
            }
            self.keep_momentum(links);
        }
        let mut gain = self.linkage.kinetic_energy() - start.kinetic - self.work_done;
        for (index, (link, ledger)) in self.linkage.links.iter().zip(&mut self.ledgers).enumerate().skip(1) {
            gain -= link.force.dot(link.centre - ledger.centre);
            ledger.momentum = block::difference(&link.momentum(self.linkage.velocities_of(index)), &ledger.momentum);
        }
        let h = dt / f64::from(substeps);
        for (index, link) in self.linkage.links.iter().enumerate().skip(1).rev() {
            let impulse = self.ledgers[index].momentum;
            block::add_scaled(&mut self.ledgers[link.parent].momentum, &impulse, 1.0);
            let tension = block::split(impulse).0.dot(link.pivot - link.centre) / dt;
            for freedom in link.freedoms.clone().filter(|&freedom| self.linkage.freedoms[freedom].turns) {
                let wobble = 8.0 * tension * self.articulated.pivots[freedom].inverse * h * h;
                error.note(Signal::JointMotion, (wobble / FASTEST_WOBBLE) as Real, link.slot);
            }
        }
        let allowed = tolerances.energy(start.in_play, self.dissipated).at_least(f64::MIN_POSITIVE);
        error.note(Signal::Energy, (gain.abs() / allowed) as Real, problem.islands[0].key);
        let (overlap, link) = self.deepest_overlap();
        let overlap = overlap - if start.overlap > tolerances.overlap(1.0) as f64 { start.overlap } else { 0.0 };
        error.note(Signal::Overlap, overlap as Real / tolerances.overlap(1.0), self.linkage.links[link].slot);
        for coupling in &self.couplings {
            let [slip, _] = coupling.measure(&self.linkage.freedoms);
            error.note(
                Signal::JointAngle,
                (slip.abs() - coupling.play) as Real / tolerances.angle(),
                problem.islands[0].key,
            );
        }
        error
    }

    /// Puts a tree that flew freely where its parabola ends: Σ m Δx = P₁ dt − Σ f dt² / 2.
    fn keep_centre_of_mass(&mut self, tree: Range<usize>, dt: f64) {
        let mut lack = V::default();
        let mut mass = 0.0;
        for (link, ledger) in self.linkage.links[tree.clone()].iter().zip(&self.ledgers[tree.clone()]) {
            lack += (block::split(ledger.momentum).0 - link.force * (0.5 * dt)) * dt
                - (link.centre - ledger.centre) * link.mass;
            mass += link.mass;
        }
        let shift = lack / mass;
        for link in &mut self.linkage.links[tree] {
            link.centre += shift;
            link.pivot += shift;
            for freedom in &mut self.linkage.freedoms[link.freedoms.clone()] {
                let (linear, angular) = block::split(freedom.twist);
                freedom.twist = block::join(linear - angular.cross(shift), angular);
            }
        }
    }

    /// Gives a floating tree, as one rigid body, the momentum that it lacks.
    fn keep_momentum(&mut self, tree: Range<usize>) {
        let links = &self.linkage.links[tree.clone()];
        let mass: f64 = links.iter().map(|link| link.mass).sum();
        let centre = links.iter().fold(V::default(), |sum, link| sum + link.centre * link.mass) / mass;
        let mut lack = [0.0; 6];
        let mut inertia = Sym3::default();
        for (index, link) in tree.clone().zip(links) {
            block::add_scaled(&mut lack, &self.ledgers[index].momentum, 1.0);
            block::add_scaled(&mut lack, &link.momentum(self.linkage.velocities_of(index)), -1.0);
            let arm = link.centre - centre;
            let square = arm.scaled(arm);
            let diagonal = V::new(square.y + square.z, square.x + square.z, square.x + square.y);
            let offset = Sym3 { diagonal, xy: -arm.x * arm.y, xz: -arm.x * arm.z, yz: -arm.y * arm.z };
            inertia = inertia + link.inertia + offset.scaled(link.mass);
        }
        let (linear, angular) = block::split(lack);
        let spin = inertia.inverse() * (angular - centre.cross(linear));
        let change = block::join(linear / mass - spin.cross(centre), spin);
        for link in links {
            for freedom in &mut self.linkage.freedoms[link.freedoms.clone()] {
                block::add_scaled(&mut freedom.twist, &change, 1.0);
            }
        }
    }
}
