//! Blows in an island that bounces: u' = −e u at each point that lands, one instant after another.
//!
//! A drift ends where a blow lands. The blow is an impulse, in which elastic contacts that bear no load take no part. Any that
//! it sets closing are the next blows, as in Smith et al., "Reflections on Simultaneous Impact" (2012). So a row of balls
//! passes a blow on, whether or not they touch.

use super::contact_rows::Blow;
use super::island::DirectIsland;
use crate::constraint::breaking;
use crate::math::Num;
use crate::solve::Problem;
use crate::solve::block;

/// Joints may break together if their overloads are within this share of the worst. Much less breaks too many.
const NEARLY: f64 = 0.7;

/// Which blows are struck at once.
#[derive(Clone, Copy)]
pub(super) struct Window {
    /// A blow with this much energy, in J, is worth a drift of its own.
    pub least_energy: f64,
    /// Such a one is struck if it would land within this time, in s.
    pub great: f64,
    /// Any other is, if it would bounce within this time.
    pub slight: f64,
}

impl Window {
    fn is_great(&self, blow: &Blow) -> bool {
        blow.energy > self.least_energy
    }

    fn holds(&self, blow: &Blow) -> bool {
        blow.time
            <= if self.is_great(blow) {
                self.great
            } else if blow.bounces {
                self.slight
            } else {
                -1.0
            }
    }
}

impl DirectIsland {
    pub(super) fn is_elastic(&self) -> bool {
        self.patches.iter().any(|patch| patch.is_elastic())
    }

    /// The time until the first great blow, or zero if any is to be struck now. The velocities are `age` seconds old.
    pub(super) fn time_to_blow(&mut self, window: Window, age: f64) -> f64 {
        self.take_velocities();
        self.system.jacobians.iter_mut().for_each(|jacobian| jacobian.arc = [0.0; 6]);
        self.system.measure();
        let patches = self.patches.iter().zip(&self.system.jacobians[self.joints.len()..]);
        let blows =
            patches.flat_map(|(patch, jacobian)| patch.blows(&jacobian.speeds, age, self.tuning.usual_h)).flatten();
        blows.fold(f64::INFINITY, |first, blow| match window.holds(&blow) {
            true => 0.0,
            false if window.is_great(&blow) => first.at_most(blow.time),
            false => first,
        })
    }

    /// Strikes the blows that [`time_to_blow`](Self::time_to_blow) found, in about `most` iterations. Returns the energy taken.
    pub(super) fn strike(&mut self, problem: &Problem, window: Window, most: u64) -> f64 {
        for (patch, jacobian) in self.patches.iter_mut().zip(&self.system.jacobians[self.joints.len()..]) {
            patch.choose_blows(&jacobian.speeds, self.tuning.usual_h, |blow| window.holds(blow));
        }
        self.tuning.set_impact(self.mass);
        self.save_forces();
        let mut convergence = self.solve_kick(problem, most);
        while self.break_joints(problem) > 0 {
            convergence = self.solve_kick(problem, most);
        }
        self.withhold_gain();
        let dissipated = self.finish_kick(problem.context.joints, convergence, 0.0);
        self.restore_forces();
        dissipated
    }

    /// With friction, Newton's law can give energy (Kane, 1984). The impulses are then cut to the share that gives none:
    /// s = −2 λ · u / (λ · (u' − u)).
    fn withhold_gain(&mut self) {
        let mut before = 0.0;
        let mut after = 0.0;
        for (patch, jacobian) in self.patches.iter().zip(&self.system.jacobians[self.joints.len()..]) {
            let applied = patch.applied();
            before += block::dot(&applied, &patch.with_surface_slip(jacobian.starting_speeds));
            after += block::dot(&applied, &patch.with_surface_slip(jacobian.speeds));
        }
        if before < 0.0 && before + after > 0.0 {
            let share = -2.0 * before / (after - before);
            for (velocity, body) in self.system.velocities.iter_mut().zip(&self.bodies) {
                block::add_scaled(velocity, &block::difference(&body.velocity(), velocity), 1.0 - share);
            }
            self.system.measure();
            self.patches.iter_mut().for_each(|patch| patch.scale_impulses(share));
            self.joint_rows.iter_mut().for_each(|row| row.applied *= share);
        }
    }

    /// Keeps the rows' forces, which an impulse or a joint that then breaks would leave far too great to go on from.
    pub(super) fn save_forces(&mut self) {
        self.saved_patches.clone_from(&self.patches);
        self.saved_forces.clear();
        self.saved_forces.extend(self.joint_rows.iter().map(|row| row.force));
    }

    pub(super) fn restore_forces(&mut self) {
        self.patches.iter_mut().zip(&self.saved_patches).for_each(|(patch, saved)| patch.take_forces(saved));
        self.joint_rows.iter_mut().zip(&self.saved_forces).for_each(|(row, &force)| row.force = force);
    }

    /// Breaks the joint that the latest solution overloads most, since that may relieve the others, and goes back to the saved
    /// forces. Once the budget is spent, those nearly as overloaded go too, up to as many as have gone. Returns their number.
    pub(super) fn break_joints(&mut self, problem: &Problem) -> u32 {
        self.overloads.clear();
        for (index, solved) in self.joints.iter().enumerate().filter(|(_, solved)| solved.may_break) {
            let mut impulses = solved.total;
            self.joint_rows[solved.rows.clone()].iter().for_each(|row| impulses[row.coordinate] += row.applied);
            let poses = [0, 1].map(|side| self.bodies[solved.places[side] as usize].pose);
            let loads = block::scaled(&impulses, 1.0 / problem.timing.dt as f64);
            let ratio = breaking::load_ratio(&problem.context.joints[solved.slot], poses, solved.now.turns, loads);
            self.overloads.extend((ratio > 1.0).then_some((ratio, index)));
        }
        self.overloads.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        let Some(&(worst, _)) = self.overloads.first() else { return 0 };
        let gone = self.joints.iter().filter(|joint| joint.is_broken).count();
        self.overloads.truncate(if self.work < self.budget { 1 } else { 1 + gone });
        self.overloads.retain(|&(ratio, _)| ratio >= NEARLY * worst);
        self.overloads.iter().for_each(|&(_, index)| self.joints[index].give_way());
        self.restore_forces();
        self.overloads.len() as u32
    }
}
