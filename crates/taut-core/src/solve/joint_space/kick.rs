//! One change of the rates: H Δv = h (f − c) + Λ + Jᵀ λ, where c is the velocity products and Λ the drives' impulses.

use super::JointSpaceIsland;
use super::contact::Contact;
use super::delassus::{Jacobian, MOST_ROWS};
use super::linkage::{Linkage, V};
use super::rows::Law;
use crate::Real;
use crate::constraint::relation;
use crate::lanes::Simd;
use crate::math::Num;
use crate::solve::block::{self, Six};
use crate::solve::collisions::PatchRows;

/// It gives up if it has to add rows this often.
const MOST_ROUNDS: usize = 8;
/// Rows that are still off by this many times their aim after all their sweeps have failed.
const LENIENCE: Real = 10.0;
/// A row's speed is swept for a twentieth of an operation.
const SWEEPS_PER_OPERATION: u64 = 20;

/// What a step's kicks have in common.
#[derive(Clone, Copy)]
pub(super) struct Tuning {
    pub h: f64,
    /// The rate at which overlap is pushed out, in 1/s.
    pub recovery: f64,
    /// The overlap that is left alone, for each metre of a collider's half width.
    pub slop: f64,
    /// Rows are solved to this share of their first error, but to within the bounds, in m/s.
    pub share: Real,
    pub bounds: [Real; 2],
    /// The inverse mass below which a contact can move nothing.
    pub least_give: Real,
}

impl Tuning {
    /// The speed below which a point pushes. It may close its gap by the next kick.
    ///
    /// Within the slop all points have one target, since redundant ones with different targets would load friction to its limit.
    /// Overlap is aimed at zero, so that it gets there soon.
    #[inline(always)]
    fn target(&self, contact: &Contact, point: usize) -> f64 {
        let gap = contact.gaps[point];
        match gap {
            _ if gap.abs() <= self.slop * contact.thickness => 0.0,
            _ if gap > 0.0 => -gap * (1.0 / self.h),
            _ => (-gap * self.recovery).at_most(contact.push_speed),
        }
    }
}

fn carriers(linkage: &Linkage, contact: &Contact) -> [usize; 2] {
    contact.links.map(|link| linkage.links[link].carrier)
}

impl JointSpaceIsland {
    /// Factors the links where they are, with the drives' likely pieces.
    #[inline(always)]
    pub(super) fn prepare_kick(&mut self, tuning: &Tuning) {
        let Self { linkage, articulated, axes, .. } = self;
        let mut unprepared = axes.iter_mut().rev().peekable();
        articulated.factor(
            linkage,
            #[inline(always)]
            |freedom, mass| match unprepared.next_if(|axis| axis.freedom == freedom) {
                Some(axis) => axis.prepare(&linkage.freedoms[freedom], mass, tuning.h, tuning.recovery),
                None => 0.0,
            },
        );
        self.before.clear();
        self.before.extend(linkage.freedoms.iter().map(|freedom| (freedom.rate, freedom.twist)));
    }

    /// Goes back to the rates before [`start_warm`](Self::start_warm), and expects the kick to change them as that did.
    #[inline(always)]
    pub(super) fn end_trial(&mut self) {
        for (freedom, &(rate, twist)) in self.linkage.freedoms.iter_mut().zip(&self.before) {
            freedom.change = std::mem::replace(&mut freedom.rate, rate) - rate;
            freedom.twist = twist;
        }
    }

    /// After [`start_warm`](Self::start_warm). It `evens_out` redundant forces if asked. Returns how far its rows are from solved, over what is allowed.
    #[inline(always)]
    pub(super) fn finish_kick<S: Simd>(&mut self, s: S, tuning: &Tuning, evens_out: bool) -> Real {
        let error = self.solve_rows(s, tuning, evens_out);
        self.account(tuning.h);
        error
    }

    /// Applies the forces, the drives' modelled pieces, and the last kick's forces of contacts and couplings.
    #[inline(always)]
    pub(super) fn start_warm(&mut self, h: f64) {
        let Self { linkage, articulated, .. } = self;
        articulated.add_free_impulses(linkage, h);
        for axis in &self.axes {
            articulated.impulses[axis.freedom] += axis.modelled_impulse(linkage.freedoms[axis.freedom].rate);
        }
        for coupling in &self.couplings {
            Jacobian::Rates(coupling.terms).push(articulated, coupling.force * h);
        }
        for contact in self.contacts.iter().filter(|contact| contact.active != 0) {
            Jacobian::Wrench(carriers(linkage, contact), contact.wrench()).push(articulated, h);
        }
        articulated.apply(&mut linkage.freedoms);
        self.work += 2 * linkage.freedoms.len() as u64;
    }

    #[inline(always)]
    fn solve_rows<S: Simd>(&mut self, s: S, tuning: &Tuning, evens_out: bool) -> Real {
        let [finest, coarsest] = tuning.bounds;
        let mut aim = finest;
        let mut residual = 0.0;
        for round in 0..MOST_ROUNDS {
            // A point that only touches may be due a share of the load.
            let allowed = if evens_out && round == 0 { -LENIENCE * aim } else { aim };
            if !self.add_violated(tuning, allowed as f64) && round > 0 {
                return if residual <= LENIENCE * aim { 0.0 } else { residual / (LENIENCE * aim) };
            }
            self.make_rows(tuning);
            match self.rows.len() {
                0 => return 0.0,
                count if count > MOST_ROWS => break,
                _ => {}
            }
            let Self { rows, linkage, articulated, axes, .. } = self;
            if round == 0 {
                rows.matrix.set_factor(&linkage.freedoms, &articulated.pivots);
            }
            if rows.prepare(s, tuning.least_give).is_none() {
                break;
            }
            let sweeps;
            (residual, sweeps) = rows.solve(s, axes, evens_out, |first| {
                aim = aim.at_least(tuning.share * first).at_most(coarsest);
                aim
            });
            self.work += rows.len() as u64 * (SWEEPS_PER_OPERATION + sweeps) / SWEEPS_PER_OPERATION;
            rows.push_changes(articulated, axes);
            articulated.apply(&mut linkage.freedoms);
            self.take_impulses(tuning.h);
        }
        Real::MAX
    }

    /// Gives rows to the axes that are off their pieces, and to the points that sink in. Returns whether there were any.
    #[inline(always)]
    fn add_violated(&mut self, tuning: &Tuning, allowed: f64) -> bool {
        let linkage = &self.linkage;
        let mut any = false;
        for axis in &mut self.axes {
            any |= axis.review(linkage.freedoms[axis.freedom].rate);
        }
        for contact in &mut self.contacts {
            let (linear, angular) = block::split(contact.relative(linkage));
            for i in 0..contact.count {
                let speed = contact.axes.x.dot(linear + angular.cross(contact.points[i]));
                let sinks = contact.active & 1 << i == 0 && speed < tuning.target(contact, i) - allowed;
                contact.active |= u8::from(sinks) << i;
                any |= sinks;
            }
        }
        any
    }

    /// The drives' come last.
    #[inline(always)]
    fn make_rows(&mut self, tuning: &Tuning) {
        let Self { rows, linkage, .. } = self;
        let h = tuning.h;
        rows.clear();
        for contact in self.contacts.iter().filter(|contact| contact.active != 0) {
            let ends = carriers(linkage, contact);
            let (linear, angular) = block::split(contact.relative(linkage));
            let first = rows.len();
            let [along, about] = contact.scales;
            for i in contact.active_points() {
                let point = contact.points[i];
                let mut speeds = contact.axes.transposed_times(linear + angular.cross(point)) + contact.slip_at(i);
                speeds.x -= tuning.target(contact, i);
                rows.begin(Law::Grip);
                for (part, axis) in contact.axes.columns().into_iter().enumerate() {
                    let wrench = block::join(axis * along[part], point.cross(axis) * along[part]);
                    let impulse = contact.forces[i][part] * h * along[part].reciprocal_or_zero();
                    rows.add(Jacobian::Wrench(ends, wrench), speeds[part] * along[part], impulse);
                }
            }
            if about != V::default() {
                rows.begin(Law::Resist(first..rows.len()));
                for (part, axis) in contact.axes.columns().into_iter().enumerate() {
                    let impulse = contact.torque[part] * h * about[part].reciprocal_or_zero();
                    let wrench = block::join(V::default(), axis * about[part]);
                    let speed = axis.dot(angular) + contact.turning_slip()[part];
                    rows.add(Jacobian::Wrench(ends, wrench), speed * about[part], impulse);
                }
            }
        }
        for coupling in &self.couplings {
            let [error, rate] = coupling.measure(&linkage.freedoms);
            let [least, most] = relation::allowed_rates(error, coupling.play, tuning.recovery, h);
            rows.begin(Law::Hold { slack: (most - least) as Real });
            rows.add(Jacobian::Rates(coupling.terms), rate - least, coupling.force * h);
        }
        for (place, axis) in self.axes.iter().enumerate().filter(|(_, axis)| axis.has_row) {
            let rate = linkage.freedoms[axis.freedom].rate;
            let [impulse, weight] = axis.kinked(rate);
            rows.begin(Law::Drive { axis: place, weight: weight as Real });
            rows.add(Jacobian::Rate(axis.freedom), rate, impulse);
        }
    }

    /// Reads the rows' impulses back, in the order in which they were made.
    #[inline(always)]
    fn take_impulses(&mut self, h: f64) {
        let mut impulses = self.rows.impulses();
        let mut next = || impulses.next().unwrap_or(0.0);
        for contact in self.contacts.iter_mut().filter(|contact| contact.active != 0) {
            let [along, about] = contact.scales;
            for i in contact.active_points() {
                contact.forces[i] = V::new(next(), next(), next()).scaled(along) * (1.0 / h);
            }
            if about != V::default() {
                contact.torque = V::new(next(), next(), next()).scaled(about) * (1.0 / h);
            }
        }
        self.couplings.iter_mut().for_each(|coupling| coupling.force = next() * (1.0 / h));
    }

    /// Adds a kick's impulses and their work to the step's.
    #[inline(always)]
    fn account(&mut self, h: f64) {
        let Self { linkage, ledgers, before, .. } = self;
        for (freedom, (rate, _)) in linkage.freedoms.iter_mut().zip(&*before) {
            freedom.change = freedom.rate - rate;
        }
        let mean_twist = |carrier: usize| -> Six {
            std::array::from_fn(|i| 0.5 * (before[carrier].1[i] + linkage.freedoms[carrier].twist[i]))
        };
        for (link, ledger) in linkage.links.iter().zip(ledgers.iter_mut()).skip(1) {
            let spin = block::split(mean_twist(link.carrier)).1;
            block::add_scaled(&mut ledger.momentum, &link.wrench(link.force, link.torque), h);
            ledger.turned += spin.length() * h;
            self.work_done += link.torque.dot(spin) * h;
        }
        for axis in &mut self.axes {
            let [work, exchanged] = axis.finish(&linkage.freedoms[axis.freedom], h);
            self.work_done += work;
            self.dissipated += exchanged;
        }
        for coupling in &mut self.couplings {
            coupling.total += coupling.force * h;
            if coupling.play > 0.0 {
                let terms = coupling.terms.iter().map(|&(own, factor)| (&linkage.freedoms[own], factor));
                let rate: f64 = terms.map(|(own, factor)| factor * (own.rate - 0.5 * own.change)).sum();
                self.work_done += coupling.force * rate * h;
                self.dissipated -= coupling.force * rate * h;
            }
        }
        for contact in self.contacts.iter_mut().filter(|contact| contact.active != 0) {
            let wrench = contact.wrench();
            let [a, b] = carriers(linkage, contact).map(mean_twist);
            let work = block::dot(&wrench, &block::difference(&b, &a)) * h;
            self.work_done += work;
            self.dissipated -= work;
            self.lost -= work;
            contact.add_kick(h);
            for (link, sign) in contact.links.into_iter().zip([-h, h]) {
                block::add_scaled(&mut ledgers[link].momentum, &wrench, sign);
                ledgers[link].was_touched |= contact.load() > 0.0;
            }
        }
    }
}
