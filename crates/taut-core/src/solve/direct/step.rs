//! One island through one step: its budget, its substeps, its bounces and the guard on its energy.

use super::block::{self, Six};
use super::island::{DirectIsland, Joints};
use super::tuning::Tuning;
use crate::dynamics::integrate::turned;
use crate::math::{Num, Vec3};

type V = Vec3<f64>;

/// The iterations that an island may average in each substep. A steady one takes one, so no step costs much over this
/// many steady ones.
const ITERATIONS_PER_SUBSTEP: u32 = 6;
/// Up to this much work, in block products, a small island may iterate as it likes,
const FREE_WORK: u64 = 12_000;
/// but one substep gains nothing from more iterations than this.
const MOST_ITERATIONS: u32 = 16;
/// The iterations that are held back for each substep still to come.
const RESERVE: u32 = 3;
/// An island of contacts whose full allowance would pass this much work takes fewer, longer substeps.
const HEAVY_WORK: u64 = 300_000;
/// The fastest that an error is corrected, in m/s for each √m of the bodies' size.
const FASTEST_CORRECTION: f64 = 6.0;
/// Correcting a stack's shallow overlaps lifts its top no faster than this, in m/s.
pub(super) const GENTLE_CORRECTION: f64 = 0.02;
/// How much stiffer than a substep's springs a bounce's are, so that they absorb next to none of it.
const BOUNCE_STIFFENING: f64 = 30.0;

/// How a step went.
#[derive(Clone, Copy, Debug, Default)]
pub struct Convergence {
    pub iterations: u32,
    /// Whether the budget ended a substep before its solution was reached.
    pub cut_short: bool,
}

impl DirectIsland {
    /// Plans the factorisation. Returns false if one iteration would take over `most_work`.
    pub fn plan(&mut self, most_work: u64) -> bool {
        self.system.plan(most_work).map(|cost| self.cost = cost).is_some()
    }

    /// Moves an island that has a plan on by `dt`.
    pub fn step(&mut self, joints: &mut impl Joints, dt: f64, substeps: u32) -> Convergence {
        let cost = self.cost;
        let affordable = (HEAVY_WORK / (cost * u64::from(ITERATIONS_PER_SUBSTEP))).max(1) as u32;
        let substeps = if self.patches.len() > self.joints.len() { substeps.min(affordable) } else { substeps };
        let allowance = (ITERATIONS_PER_SUBSTEP * substeps.max(2)).max((FREE_WORK / cost) as u32);
        self.tune(dt, dt / f64::from(substeps));
        self.convergence = Convergence::default();
        let mut solved = true;
        for left in (0..substeps).rev() {
            let most = |island: &Self| {
                allowance.saturating_sub(island.convergence.iterations + RESERVE * left).clamp(RESERVE, MOST_ITERATIONS)
            };
            self.tuning.pace_servos(substeps - 1 - left, substeps);
            self.start_substep(joints);
            solved = self.find_velocities(most(self), !solved, true);
            self.finish_substep(solved);
            if self.patches.iter().any(|patch| patch.bounces()) {
                solved &= self.bounce(most(self));
            }
            self.keep_velocities();
            self.convergence.cut_short |= !solved;
        }
        self.convergence
    }

    /// Finds the island's mass and sizes, and from them its stiffness.
    fn tune(&mut self, dt: f64, h: f64) {
        let movable = &self.bodies[..self.system.masses.len()];
        let mut low = V::splat(f64::INFINITY);
        let mut high = V::splat(f64::NEG_INFINITY);
        let mut sizes = 0.0;
        self.mass = 0.0;
        self.smallest = f64::INFINITY;
        for body in movable {
            low = low.min(body.position - V::splat(body.size));
            high = high.max(body.position + V::splat(body.size));
            self.mass += body.mass;
            self.smallest = self.smallest.at_most(body.size);
            sizes += body.size;
        }
        let [joint, contact] = Tuning::springs(self.mass, dt, h);
        let count = movable.len() as f64;
        let layers = count.at_most(0.5 * (high - low).length() * count / sizes);
        let fastest_correction = FASTEST_CORRECTION * (sizes / count).sqrt();
        let gentle_correction = GENTLE_CORRECTION / layers;
        let extent = (0.5 * (high - low).length()).at_least(self.longest_lever());
        self.tuning = Tuning { h, joint, contact, extent, fastest_correction, gentle_correction, servo_share: 1.0 };
    }

    /// The farthest that a movable body is from one of its joints.
    fn longest_lever(&self) -> f64 {
        let system = &self.system;
        let joints = self.joints.iter().zip(&system.jacobians);
        let sides = joints.flat_map(|(joint, jacobian)| joint.levers.iter().zip(&system.ends[jacobian.ends.clone()]));
        let movable = sides.filter(|(_, end)| (end.body as usize) < system.masses.len());
        movable.fold(0.0, |longest, (levers, _)| levers.max_part().at_least(longest))
    }

    fn start_substep(&mut self, joints: &mut impl Joints) {
        self.set_masses();
        self.find_loads();
        let system = &mut self.system;
        system.velocities.clear();
        system.velocities.extend(self.bodies.iter().map(|body| block::join(body.linear, body.angular)));
        for (index, (joint, jacobian)) in self.joints.iter().zip(&system.jacobians).enumerate() {
            let ends = &mut system.ends[jacobian.ends.clone()];
            let rows = &mut self.joint_rows[joint.rows.clone()];
            joints.build(index, &self.bodies, &self.tuning, ends, rows);
        }
        system.measure();
        for (joint, jacobian) in self.joints.iter_mut().zip(&system.jacobians) {
            self.joint_rows[joint.rows.clone()]
                .iter_mut()
                .for_each(|row| row.guess(jacobian.speeds[row.coordinate], self.tuning.h));
            joint.sway.iter_mut().for_each(|sway| sway.start(&jacobian.speeds, self.tuning.h));
        }
        for (jacobian, patch) in system.jacobians[self.joints.len()..].iter().zip(&mut self.patches) {
            patch.start(
                &self.tuning,
                &jacobian.speeds,
                system.movable_ends(jacobian).any(|body| self.loads[body] == 0.0),
            );
        }
    }

    fn finish_substep(&mut self, solved: bool) {
        let h = self.tuning.h;
        self.remember_tension();
        for joint in &mut self.joints {
            self.joint_rows[joint.rows.clone()].iter().for_each(|row| joint.total[row.coordinate] += h * row.force);
        }
        for (jacobian, patch) in self.system.jacobians[self.joints.len()..].iter().zip(&mut self.patches) {
            patch.advance(&jacobian.speeds, h);
        }
        for (body, &velocity) in self.bodies.iter_mut().zip(&self.system.velocities) {
            let (linear, angular) = block::split(velocity);
            body.position += linear * h;
            if angular != V::default() {
                body.rotation = turned(body.rotation, angular * h);
                body.turned += angular.length() * h;
            }
        }
        self.apply_split_impulses();
        self.patches.iter_mut().for_each(|patch| patch.count_in(patch.applied()));
        if !solved {
            self.shed_gained_energy();
        }
    }

    fn keep_velocities(&mut self) {
        for (body, &velocity) in self.bodies.iter_mut().zip(&self.system.velocities) {
            (body.linear, body.angular) = block::split(velocity);
        }
    }

    /// Takes what only corrected errors back out of the velocities, with the last factor.
    fn apply_split_impulses(&mut self) {
        let joints = self.joints.iter().map(|joint| {
            let mut impulses: Six = [0.0; 6];
            self.joint_rows[joint.rows.clone()].iter().for_each(|row| impulses[row.coordinate] += row.split_impulse);
            (impulses != [0.0; 6]).then_some(impulses)
        });
        let mut any = false;
        for (jacobian, impulses) in joints.chain(self.patches.iter().map(|patch| patch.split_impulse())).enumerate() {
            if let Some(impulses) = impulses {
                self.system.push(jacobian, &impulses);
                any = true;
            }
        }
        if !any {
            return;
        }
        self.system.advance();
        for (jacobian, patch) in self.system.jacobians[self.joints.len()..].iter().zip(&mut self.patches) {
            let mut change = self.system.speeds_of(jacobian);
            block::add_scaled(&mut change, &jacobian.speeds, -1.0);
            patch.note_split_impulse(&change);
        }
    }

    /// Solves an instant in which the points that just landed leave again. Returns whether it reached the solution.
    fn bounce(&mut self, most: u32) -> bool {
        let system = &mut self.system;
        let first_patch = self.joints.len();
        system.measure();
        for (mass, &velocity) in system.masses.iter_mut().zip(&system.velocities) {
            mass.free = velocity;
            mass.proximal = 0.0;
        }
        let (rows, patches) = &mut self.set_aside;
        rows.clear();
        for (joint, jacobian) in self.joints.iter_mut().zip(&system.jacobians) {
            joint.sway.iter_mut().for_each(|sway| sway.start(&jacobian.speeds, self.tuning.h));
            let own = &self.joint_rows[joint.rows.clone()];
            rows.extend(own.iter().map(|row| row.during_bounce(jacobian.speeds[row.coordinate], BOUNCE_STIFFENING)));
        }
        patches.clear();
        let own = self.patches.iter().zip(&system.jacobians[first_patch..]);
        patches.extend(
            own.map(|(patch, jacobian)| patch.during_bounce(&self.tuning, &jacobian.speeds, BOUNCE_STIFFENING)),
        );

        self.swap_aside();
        self.find_loads();
        let solved = self.find_velocities(most, false, false);
        self.swap_aside();

        let h = self.tuning.h;
        for joint in &mut self.joints {
            self.set_aside.0[joint.rows.clone()].iter().for_each(|row| joint.total[row.coordinate] += h * row.force);
        }
        for (patch, bounced) in self.patches.iter_mut().zip(&self.set_aside.1) {
            patch.count_in(bounced.applied());
        }
        solved
    }

    fn swap_aside(&mut self) {
        std::mem::swap(&mut self.joint_rows, &mut self.set_aside.0);
        std::mem::swap(&mut self.patches, &mut self.set_aside.1);
    }

    /// Slows an unfinished solution to the kinetic energy that it would have had with no constraints, plus the work of
    /// motors, springs and driven bodies. Motion about the centre of mass goes first, which keeps the momentum.
    fn shed_gained_energy(&mut self) {
        let system = &self.system;
        let mut gained = -2.0 * self.tuning.h * self.power_put_in();
        let mut whole = 0.0;
        let mut momentum = V::default();
        for (mass, &velocity) in system.masses.iter().zip(&system.velocities) {
            let own = mass.momentum(velocity);
            whole += block::dot(&own, &velocity);
            gained += block::dot(&own, &velocity) - block::dot(&mass.momentum(mass.free), &mass.free);
            momentum += block::split(own).0;
        }
        if gained <= 0.0 {
            return;
        }
        let common = momentum.length_squared() / self.mass;
        let kept =
            |energy: f64, lost: f64| (1.0 - lost * energy.reciprocal_or_zero()).at_least(0.0).at_most(1.0).sqrt();
        let inner = kept(whole - common, gained);
        let outer = kept(common, gained - (whole - common));
        let drift = block::join(momentum * ((outer - inner) / self.mass), V::default());
        for velocity in &mut self.system.velocities[..self.system.masses.len()] {
            *velocity = std::array::from_fn(|i| velocity[i] * inner + drift[i]);
        }
    }

    /// What motors, springs, moving surfaces and bodies that keep their velocity may rightly put in, in W.
    fn power_put_in(&self) -> f64 {
        let system = &self.system;
        let driving = |jacobian: &super::system::Jacobian, forces: &Six| {
            let driven =
                system.ends[jacobian.ends.clone()].iter().filter(|end| end.body as usize >= system.masses.len());
            let power = driven.map(|end| {
                let mut wrench = [0.0; 6];
                block::add_transposed(&mut wrench, &end.rows[..jacobian.rows], forces);
                block::dot(&wrench, &system.velocities[end.body as usize]).abs()
            });
            power.sum::<f64>()
        };
        let mut power = 0.0;
        for (joint, jacobian) in self.joints.iter().zip(&system.jacobians) {
            let mut forces = [0.0; 6];
            for row in &self.joint_rows[joint.rows.clone()] {
                forces[row.coordinate] += row.force;
                power += row.power(jacobian.speeds[row.coordinate]);
            }
            power += driving(jacobian, &forces);
        }
        for (patch, jacobian) in self.patches.iter().zip(&system.jacobians[self.joints.len()..]) {
            let forces = block::join(V::new(patch.load(), 0.0, 0.0), patch.friction);
            power += patch.power(&jacobian.speeds) + driving(jacobian, &forces);
        }
        power
    }
}
