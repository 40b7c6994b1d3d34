//! Ends a step: makes its momentum exact, measures its errors, and gives the bodies and constraints their results.

use std::ops::Range;

use super::JointSpaceIsland;
use super::assembly::free_axis;
use super::linkage::{GROUND, Link, V};
use crate::Real;
use crate::cache::{ErrorEstimate, Outcome, Signal};
use crate::dynamics::BodyStep;
use crate::math::{Mat3, Num, Sym3};
use crate::model::{Joint, Slides, Solver};
use crate::solve::block::{self, Six};
use crate::solve::notice::Notice;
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
    pub overlap: f64,
}

impl JointSpaceIsland {
    pub(super) fn starting_state(&mut self, problem: &Problem, solution: &Solution) -> Start {
        let links = &self.linkage.links[1..];
        let fall = |link: &Link| link.force.length() * problem.context.bodies.get(link.slot).model.reach as f64;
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
    pub(super) fn deepest_overlap(&mut self) -> (f64, usize) {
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
            error.note(Signal::JointAngle, slip.abs() as Real / tolerances.angle(), problem.islands[0].key);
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

    /// Fills in the solution.
    pub(super) fn store(&mut self, problem: &Problem, solution: &mut Solution, error: ErrorEstimate, substeps: u32) {
        let dt = problem.timing.dt as f64;
        let mut axes = self.axes.iter().peekable();
        for (index, (link, ledger)) in self.linkage.links.iter().zip(&self.ledgers).enumerate().skip(1) {
            let (linear, angular) = self.linkage.velocities_of(index);
            let step = BodyStep {
                shift: self.linkage.origin + link.centre - problem.context.bodies.get(link.slot).state.position,
                angle: ledger.turned as Real,
                rotation: link.rotation.to_real(),
                linear: linear.to_real(),
                angular: angular.to_real(),
                stale: self.collisions.has_changed,
            };
            solution.set_step(link.slot, Some(step));
            let Some(constraint) = link.joint else { continue };
            let joint = &problem.context.joints[problem.constraints[constraint].slot as usize];
            let loads = self.loads_of(problem, joint, index).map(|impulse| ((impulse / dt) as Real).flushed());
            let (state, cache) = solution.joint(constraint);
            state.loads =
                std::array::from_fn(|axis| if joint.layout.locked & 1 << axis != 0 { loads[axis] } else { 0.0 });
            cache.forces = state.loads;
            let Some(axis) = free_axis(joint).filter(|_| !link.freedoms.is_empty()) else { continue };
            let freedom = &self.linkage.freedoms[link.carrier];
            state.turns.get_mut(axis.wrapping_sub(3)).into_iter().for_each(|turn| *turn = freedom.position as Real);
            if let (Some(driven), Some(forces)) =
                (axes.next_if(|own| own.freedom == link.carrier), &mut cache.drive_forces)
            {
                state.loads[axis] = (driven.total / dt) as Real;
                forces[axis] =
                    driven.part_forces(freedom.rate, dt / f64::from(substeps)).map(|force| (force as Real).flushed());
            }
        }
        for coupling in &self.couplings {
            let (state, cache) = solution.joint(coupling.constraint);
            state.loads[0] = (coupling.total / dt) as Real;
            state.coupled = [0, 1].map(|term| self.linkage.freedoms[coupling.terms[term].0].position as Real);
            cache.forces[0] = (coupling.force as Real).flushed();
        }
        let penetration = self.collisions.store(solution, &self.contacts, problem.timing.dt);
        let body = problem.islands[0].key;
        self.notices.extend(self.collisions.passing_contacts().map(|happening| Notice { body, happening }));
        let record = &mut solution.records[0];
        record.collided_again = self.collisions.has_changed;
        record.outcome = Outcome {
            solver: Solver::Direct,
            over_budget: false,
            error: error.ratio,
            worst_body: error.body,
            signal: error.signal,
            substeps,
            work: self.work.min(u64::from(u32::MAX)) as u32,
            joint_error: 0.0,
            penetration,
        };
    }

    /// A joint's impulse on its second body, along each of its coordinates.
    fn loads_of(&self, problem: &Problem, joint: &Joint, index: usize) -> Six {
        let link = &self.linkage.links[index];
        let ledger = &self.ledgers[index];
        let is_second = joint.bodies[1] == link.slot;
        let (force, moment) = block::split(block::scaled(&ledger.momentum, if is_second { 1.0 } else { -1.0 }));
        let torque = moment - ((ledger.pivot + link.pivot) * 0.5).cross(force);
        let [a, b] = [0, 1].map(|side| {
            let rotation = match link.parent {
                _ if (side == 1) == is_second => link.rotation,
                GROUND => problem.context.bodies.get(joint.bodies[side]).state.rotation.to_f64(),
                parent => self.linkage.links[parent].rotation,
            };
            Mat3::from_rotation(rotation * joint.attitudes[side].to_f64())
        });
        // The rows of Cardan angles are the dual of these axes.
        let about = V::new(torque.dot(b.x), torque.dot(a.z.cross(b.x)), torque.dot(a.z));
        block::join(if joint.layout.slides == Slides::World { force } else { a.transposed_times(force) }, about)
    }

    /// The pairs of links that hang from one immovable body.
    pub fn siblings<'a>(&'a self, problem: &'a Problem) -> impl Iterator<Item = [u32; 2]> + 'a {
        let roots = self.linkage.links[1..].iter().take_while(|link| link.parent == GROUND && link.joint.is_some());
        let base_of = |link: &Link| {
            let bodies = problem.constraints[link.joint?].bodies;
            Some(bodies[usize::from(bodies[0] == link.slot)])
        };
        roots.clone().filter_map(move |link| {
            let first = roots.clone().find(|other| base_of(other) == base_of(link))?;
            (first.slot != link.slot).then_some([first.slot, link.slot])
        })
    }

    /// Each body's slot, with the greatest contact force on it in the last kick, in N.
    pub fn contact_loads(&self) -> impl Iterator<Item = (u32, f64)> {
        self.linkage.links.iter().zip(&self.ledgers).skip(1).map(|(link, ledger)| (link.slot, ledger.load))
    }
}
