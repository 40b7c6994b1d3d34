//! One kick: its rows, its solution, and what that did to the island's energy.

use super::contacts;
use super::island::DirectIsland;
use super::joints::DirectJoint;
use super::newton::Convergence;
use super::row_builder::RowBuilder;
use super::system::Jacobian;
use crate::math::{Num, Vec3};
use crate::model::Joint;
use crate::solve::Problem;
use crate::solve::block::{self, Six};
use crate::with_lanes;

/// How many times more an error counts if nothing makes up for it.
const LASTING: f64 = 10.0;

impl DirectIsland {
    /// Finds the velocities after the kick that it is tuned for, in about `most` iterations. Only the forces change, so the
    /// kick can be solved again.
    pub(super) fn solve_kick(&mut self, problem: &Problem, most: u64) -> Convergence {
        let context = &problem.context;
        with_lanes!(context.level, _s => {
            self.start_kick(problem);
            self.find_velocities(context.joints, most)
        })
    }

    /// Σ |impulse · arc|: the energy that a method of first order would get wrong in the coming drift.
    pub(super) fn work_along_arcs(&self) -> f64 {
        let works = self.joints.iter().zip(&self.system.jacobians).map(|(joint, jacobian)| {
            let rows = self.joint_rows[joint.rows.clone()].iter();
            rows.map(|row| row.applied * jacobian.arc[row.coordinate]).sum::<f64>().abs()
        });
        works.sum()
    }

    /// The same for a kick that was damped, and so does get it wrong. Where the other's error is made up for, this adds up.
    pub(super) fn work_along_dropped_arcs(&mut self, joints: &[Joint]) -> f64 {
        if self.tuning.kick.closes() {
            return 0.0;
        }
        self.follow_arcs(joints, self.tuning.kick.after);
        let work = self.work_along_arcs();
        (0..self.joints.len()).for_each(|index| self.system.set_arc(index, [0.0; 6]));
        LASTING * work
    }

    /// The share of the island's angular momentum that extra inertia takes in each second, at the rate of this kick.
    pub(super) fn borrowed_momentum(&self) -> f64 {
        let movable = &self.bodies[..self.system.masses.len()];
        if self.tuning.kick.closes() || !movable.iter().any(|body| body.has_extra_inertia()) {
            return 0.0;
        }
        let frame = self.frame_velocity();
        let mut own = 0.0;
        let mut borrowed = 0.0;
        for (body, &velocity) in movable.iter().zip(&self.system.velocities) {
            let (linear, angular) = block::split(velocity);
            let [spin, extra] = body.angular_momenta(angular);
            let fall = (body.acceleration.length() * body.size + body.torque.length() / body.mass).sqrt();
            own += spin + body.mass * ((linear - frame).length() * self.tuning.extent + fall * body.size);
            borrowed += extra;
        }
        borrowed * (own * self.tuning.kick.duration()).reciprocal_or_zero()
    }

    /// The velocity from which its motion is seen: that of its centre of mass if nothing holds it.
    pub(super) fn frame_velocity(&self) -> Vec3<f64> {
        let floats = self.bodies.len() == self.system.masses.len();
        let bodies = self.bodies.iter().filter(|_| floats);
        bodies.fold(Vec3::default(), |sum, body| sum + body.linear * (body.mass / self.mass))
    }

    /// The energy that contacts and limits take in this kick.
    pub(super) fn dissipation(&self) -> f64 {
        let mut taken = 0.0;
        for (joint, jacobian) in self.joints.iter().zip(&self.system.jacobians) {
            for row in self.joint_rows[joint.rows.clone()].iter().filter(|row| row.holds) {
                taken -= row.applied * (jacobian.starting_speeds[row.coordinate] + jacobian.speeds[row.coordinate]);
            }
        }
        for (patch, jacobian) in self.patches.iter().zip(&self.system.jacobians[self.joints.len()..]) {
            let applied = patch.applied();
            taken -= block::dot(&applied, &jacobian.starting_speeds) + block::dot(&applied, &jacobian.speeds);
        }
        0.5 * taken
    }

    /// The part of that which contacts take by stopping their bodies' approach.
    fn work_of_overlaps(&self) -> f64 {
        let patches = self.patches.iter().zip(&self.system.jacobians[self.joints.len()..]);
        patches
            .map(|(patch, jacobian)| {
                -0.5 * (patch.normal_power(&jacobian.starting_speeds) + patch.normal_power(&jacobian.speeds))
            })
            .sum::<f64>()
            .at_least(0.0)
    }

    /// Gives the bodies the velocities that were found, less an `excess` of energy from earlier kicks. Returns the energy
    /// that contacts and limits took.
    pub(super) fn finish_kick(&mut self, joints: &[Joint], convergence: Convergence, excess: f64) -> f64 {
        self.count_impulses();
        let dissipated = self.dissipation();
        let gained = if convergence.residual > 0.0 { self.kinetic_energy_gained().at_least(0.0) } else { 0.0 };
        self.bodies[0].false_work -= excess;
        let unpaid = if self.sinking > 0.0 { std::mem::take(&mut self.sinking) - self.work_of_overlaps() } else { 0.0 };
        let has_shed = self.shed(gained + excess) | self.shed_from(unpaid, Vec3::default());
        if has_shed {
            self.system.measure();
        }
        let Self { bodies, system, tuning, .. } = self;
        for ((body, mass), &velocity) in bodies.iter_mut().zip(&system.masses).zip(&system.velocities) {
            body.pushed |= velocity != mass.free;
            body.finish_kick(velocity, tuning.kick);
        }
        for (joint, jacobian) in self.joints.iter_mut().zip(&self.system.jacobians) {
            joint.last_rates = jacobian.speeds;
            joint.first_arc = jacobian.arc;
        }
        let after = self.tuning.kick.after;
        if after > 0.0 && (self.apply_split_impulses(convergence.negligible_speed) || has_shed) {
            self.aim(joints, after);
        }
        for (jacobian, patch) in self.system.jacobians[self.joints.len()..].iter().zip(&mut self.patches) {
            patch.advance(&jacobian.speeds, after);
        }
        dissipated
    }

    #[inline(always)]
    fn start_kick(&mut self, problem: &Problem) {
        let context = &problem.context;
        let kick = self.tuning.kick;
        let is_open = |joint: &DirectJoint| joint.gap(&context.joints[joint.slot]) > self.tuning.gross_error;
        self.tuning.is_strained = self.joints.iter().any(is_open) || self.patches.iter().any(|patch| patch.is_deep());
        self.measure_tension(context.joints);
        self.find_loads(|patch| patch.load());
        for ((body, mass), &tension) in self.bodies.iter_mut().zip(&mut self.system.masses).zip(&self.tensions) {
            body.tension = tension;
            *mass = body.start_kick(kick, kick.longest());
        }
        self.take_velocities();
        self.system.jacobians.iter_mut().for_each(|jacobian| jacobian.arc = [0.0; 6]);
        self.system.measure();
        for index in 0..self.joints.len() {
            self.foretell_arc(context.joints, index);
        }
        if kick.before == 0.0 && !self.joints.is_empty() {
            self.aim(context.joints, kick.after);
            self.follow_arcs(context.joints, kick.after);
        }
        for index in 0..self.joints.len() {
            self.build_rows(problem, index);
        }
        let system = &mut self.system;
        for (index, joint) in self.joints.iter().enumerate() {
            for row in &mut self.joint_rows[joint.rows.clone()] {
                let coordinate = row.coordinate;
                let speed = system.jacobians[index].speeds[coordinate];
                row.guess(speed, kick.duration(), || system.mass_along(index, coordinate));
            }
        }
        for (index, patch) in (self.joints.len()..).zip(&mut self.patches) {
            system.jacobians[index].starting_speeds = system.jacobians[index].speeds;
            let ends = &system.ends[system.jacobians[index].ends.clone()];
            if let Some(arc) = contacts::arc(&self.bodies, ends, &system.jacobians[index].speeds, kick) {
                system.set_arc(index, arc);
            }
            let jacobian = &system.jacobians[index];
            let unsupported = system.movable_ends(jacobian).any(|body| self.loads[body] == 0.0);
            patch.start(&self.tuning, &jacobian.speeds, unsupported);
        }
    }

    /// The arcs at the last drift's two ends foretell that of the next, to third order.
    #[inline(always)]
    fn foretell_arc(&mut self, joints: &[Joint], index: usize) {
        let kick = self.tuning.kick;
        let speeds = self.system.jacobians[index].speeds;
        let solved = &mut self.joints[index];
        let mut last_arc = if kick.before > 0.0 { block::difference(&speeds, &solved.last_rates) } else { [0.0; 6] };
        solved.drop_unmeasured(&joints[solved.slot], &mut last_arc);
        solved.last_arc = last_arc;
        let mut arc = last_arc;
        block::add_scaled(&mut arc, &block::difference(&last_arc, &solved.first_arc), 2.0);
        self.system.jacobians[index].starting_speeds = block::difference(&speeds, &last_arc);
        self.system.set_arc(index, block::scaled(&arc, kick.after * kick.before.reciprocal_or_zero()));
    }

    #[inline(never)]
    fn build_rows(&mut self, Problem { context, .. }: &Problem, index: usize) {
        let jacobian = &self.system.jacobians[index];
        if let Some(mut sway) = self.joints[index].sway {
            sway.start_kick(
                self.sway_directions(index),
                &jacobian.speeds,
                self.joint_forces(index)[2],
                self.tuning.kick.longest(),
            );
            self.joints[index].sway = Some(sway);
        }
        let solved = &self.joints[index];
        let joint = &context.joints[solved.slot];
        let builder = RowBuilder {
            joint,
            solved,
            softness: joint.softness.or(context.settings.joint_softness),
            bodies: &self.bodies,
            ends: &self.system.ends[jacobian.ends.clone()],
            limb: self.limbs.beyond.get(index),
            tuning: &self.tuning,
        };
        builder.build(&mut self.joint_rows[solved.rows.clone()], &jacobian.starting_speeds, &jacobian.arc);
    }

    /// Adds to the system's velocities what corrects errors of position, with the last factor. Returns whether any does.
    fn apply_split_impulses(&mut self, least_speed: f64) -> bool {
        let joints = self.joints.iter().map(|joint| {
            let mut impulses: Six = [0.0; 6];
            let rows = self.joint_rows[joint.rows.clone()].iter();
            rows.for_each(|row| impulses[row.coordinate] += row.split_impulse(least_speed));
            (impulses != [0.0; 6]).then_some(impulses)
        });
        let mut any = false;
        for (index, impulses) in
            joints.chain(self.patches.iter().map(|patch| patch.split_impulse(least_speed))).enumerate()
        {
            if let Some(impulses) = impulses {
                self.system.push(index, &impulses);
                any = true;
            }
        }
        if any {
            self.system.take_step();
            self.bodies.iter_mut().for_each(|body| body.pushed = true);
        }
        any
    }

    /// Adds the kick's impulses to the step's, and the work that joints did by error to their bodies'.
    fn count_impulses(&mut self) {
        for (joint, jacobian) in self.joints.iter_mut().zip(&self.system.jacobians) {
            let Jacobian { speeds, starting_speeds, arc, .. } = jacobian;
            let mut false_work = joint.sway.as_mut().map_or(0.0, |sway| sway.finish_kick(speeds, self.tuning.kick));
            for row in &self.joint_rows[joint.rows.clone()] {
                let i = row.coordinate;
                joint.total[i] += row.applied;
                // The kinetic energy changes by the work at the rates J v, and only that along the arcs is real.
                false_work += 0.5 * row.applied * (joint.last_arc[i] - arc[i]);
                // A lock does none, unless it meets velocities that were set against it.
                if row.is_lock() && !self.tuning.is_impact {
                    false_work += 0.5
                        * row.applied
                        * (speeds[i] + if self.tuning.kick.before > 0.0 { starting_speeds[i] } else { 0.0 });
                } else if row.holds && !row.is_lock() {
                    self.work_of_stops += 0.5 * row.applied * (starting_speeds[i] + speeds[i]);
                }
            }
            let body = self.system.movable_ends(jacobian).next().unwrap_or(0);
            self.bodies[body].false_work += false_work;
        }
        self.patches.iter_mut().for_each(|patch| patch.count_in());
    }

    /// The kinetic energy beyond what the island would have had with no constraints, and what motors, springs, moving
    /// surfaces and bodies that keep their velocity may rightly have put in.
    fn kinetic_energy_gained(&self) -> f64 {
        let system = &self.system;
        let energy =
            |mass: &super::system::MassMatrix, velocity: Six| 0.5 * block::dot(&mass.momentum(velocity), &velocity);
        let bodies = system.masses.iter().zip(&system.velocities);
        let mut gained = bodies.map(|(mass, &velocity)| energy(mass, velocity) - energy(mass, mass.free)).sum::<f64>();
        let driving = |jacobian: &Jacobian, impulses: &Six| {
            let driven =
                system.ends[jacobian.ends.clone()].iter().filter(|end| end.body as usize >= system.masses.len());
            let work = driven.map(|end| {
                let mut wrench = [0.0; 6];
                block::add_transposed(&mut wrench, &end.rows[..jacobian.rows], impulses);
                block::dot(&wrench, &system.velocities[end.body as usize]).abs()
            });
            work.sum::<f64>()
        };
        for (joint, jacobian) in self.joints.iter().zip(&system.jacobians) {
            let mut impulses = [0.0; 6];
            for row in &self.joint_rows[joint.rows.clone()] {
                let i = row.coordinate;
                impulses[i] += row.applied;
                gained -= (row.applied * if row.holds { -jacobian.arc[i] } else { jacobian.speeds[i] }).at_least(0.0);
            }
            gained -= driving(jacobian, &impulses);
        }
        for (patch, jacobian) in self.patches.iter().zip(&system.jacobians[self.joints.len()..]) {
            gained -= patch.power(&jacobian.speeds) * self.tuning.kick.duration() + driving(jacobian, &patch.applied());
        }
        gained
    }

    /// Slows the system's velocities by this much kinetic energy, and says whether that is positive. Unless a joint or a
    /// lock ties the island down, only motion about its centre of mass is slowed, which keeps the momentum.
    pub(super) fn shed(&mut self, energy: f64) -> bool {
        if energy <= 0.0 {
            return false;
        }
        let movable = self.system.masses.len();
        let is_tied = self.joints.iter().any(|joint| joint.places.iter().any(|&place| place as usize >= movable))
            || self.bodies.iter().any(|body| body.locks.any());
        let free = self.bodies.iter().zip(&self.system.velocities).filter(|_| !is_tied);
        let momentum = free.fold(Vec3::default(), |sum, (body, &velocity)| sum + block::split(velocity).0 * body.mass);
        self.shed_from(energy, momentum / self.mass)
    }

    /// The same, of the motion about a `common` velocity.
    fn shed_from(&mut self, energy: f64, common: Vec3<f64>) -> bool {
        if energy <= 0.0 {
            return false;
        }
        let system = &mut self.system;
        let movable = system.masses.len();
        let bodies = self.bodies[..movable].iter().zip(&system.velocities);
        let whole: f64 = bodies.map(|(body, &velocity)| body.kinetic_energy_at(velocity)).sum();
        let inner = whole - 0.5 * self.mass * common.length_squared();
        let kept = (1.0 - energy * inner.reciprocal_or_zero()).at_least(0.0).at_most(1.0).sqrt();
        let drift = block::join(common * (1.0 - kept), Vec3::default());
        for velocity in &mut system.velocities[..movable] {
            *velocity = std::array::from_fn(|i| velocity[i] * kept + drift[i]);
        }
        true
    }
}
