//! Joints of any layout, eight of one layout at a time.
//!
//! The locked coordinates are solved together, by an LDLᵀ factorisation of K = J M⁻¹ Jᵀ. The driven ones are solved in what
//! that leaves, its Schur complement, so a motor or a limit feels the whole inertia of the body about the joint.

use super::anchors::Anchors;
use super::axis::AxisBatch;
use super::bodies::Displacement;
use super::locks::FreeAxes;
use super::view::BatchView;
use crate::constraint::coordinates::{Coordinate, JointFrame, coordinates, inverse_inertia_about_joint, measure};
use crate::constraint::softness::Spring;
use crate::dynamics::Twist;
use crate::lanes::{LANES, Lanes, Simd, Wide};
use crate::math::Num;
use crate::model::{LEAST_MOBILITY, Layout};
use crate::solve::Timing;
use crate::{Quat, Real, Vec3};

/// One locked or driven coordinate.
#[derive(Clone, Default)]
pub(super) struct Row {
    pub coordinate: Coordinate<Lanes>,
    /// In this substep. For a driven row, the total of its parts.
    pub impulse: Lanes,
    sum: Lanes,
    pub rest: Lanes,
    pub compliance: Lanes,
    /// The inverse of a locked row's pivot.
    mass: Lanes,
    /// Its row of L in locked columns, and of the Schur complement in driven ones.
    factor: [Lanes; 6],
}

#[derive(Clone, Default)]
pub(super) struct JointBatch {
    pub layout: Layout,
    /// The axis of each row: the locked ones, then the driven ones.
    pub axes: [u8; 6],
    pub locked: usize,
    pub used: usize,
    pub anchors: Anchors,
    pub attitudes: [Quat<Lanes>; 2],
    turns: [Lanes; 3],
    parameter: Lanes,
    /// At the end of the step.
    pub angle_error: Lanes,
    pub rows: [Row; 6],
}

/// An impulse on B, and the angular impulses on A (negated) and on B.
pub(super) type Wrench<S> = [Vec3<Wide<S>>; 3];

impl JointBatch {
    /// Takes in the joints. Those with no softness of their own get the `default` spring.
    #[inline(never)]
    pub fn load(&mut self, view: &mut BatchView, driven: &mut [AxisBatch], default: Spring<Real>, h: Real) {
        self.layout = view.joint(0).layout;
        let with = |bits: u8| (0..6).filter(move |axis| bits & 1 << axis != 0);
        let order = with(self.layout.locked).chain(with(self.layout.driven));
        self.axes.iter_mut().zip(order).for_each(|(place, axis)| *place = axis);
        self.locked = self.layout.locked.count_ones() as usize;
        self.used = self.locked + driven.len();
        for axis in driven.iter_mut() {
            axis.present = 0;
            axis.has_armature = false;
        }
        for lane in 0..LANES {
            let joint = view.joint(lane);
            self.anchors.load(view, lane, default, h);
            for (side, attitude) in joint.attitudes.into_iter().enumerate() {
                let turned = || view.problem().context.bodies.get(joint.bodies[side]).state.rotation * attitude;
                self.attitudes[side].set_lane(lane, if view.is_fixed(side, lane) { turned() } else { attitude });
            }
            let (state, cache) = view.joint_records(lane);
            self.turns.iter_mut().zip(state.turns).for_each(|(turns, turn)| turns.0[lane] = turn);
            self.parameter.0[lane] = joint.parameter();
            for (index, row) in self.rows[..self.used].iter_mut().enumerate() {
                let axis = self.axes[index] as usize;
                row.rest.0[lane] = joint.rest(axis);
                row.sum.0[lane] = 0.0;
                row.impulse.0[lane] = match (index.checked_sub(self.locked), &cache.drive_forces) {
                    (Some(index), Some(forces)) => driven[index].load(lane, joint.drive(axis), forces[axis], h),
                    _ => cache.forces[axis] * h,
                };
            }
        }
    }

    /// Gives each armature the rate with which its coordinate starts the step.
    #[inline(never)]
    pub fn start_armatures(&self, view: &BatchView, driven: &mut [AxisBatch]) {
        let bodies = view.problem().context.bodies;
        for (axis, &index) in driven.iter_mut().zip(&self.axes[self.locked..]).filter(|(axis, _)| axis.has_armature) {
            for lane in 0..LANES {
                let joint = view.joint(lane);
                let [a, b] = [0, 1].map(|side| bodies.get(joint.bodies[side]).state);
                let found = measure(joint, [a.inertial_pose(), b.inertial_pose()], [0.0; 3]);
                axis.last_rate.0[lane] = found[index as usize].rate(a, b) as Real;
            }
        }
    }

    #[inline(always)]
    pub fn gather_masses<S: Simd>(&mut self, s: S, view: &BatchView) {
        self.anchors.gather_masses(s, view);
    }

    /// Measures the coordinates at the bodies' present poses. With `last`, that is all. Otherwise it also turns the impulse
    /// that the substep starts from, which after the `first` the bodies have been given already, but along the old rows.
    #[inline(always)]
    pub fn update<S: Simd>(
        &mut self,
        s: S,
        view: &mut BatchView,
        driven: &mut [AxisBatch],
        [first, last]: [bool; 2],
        h: Real,
    ) {
        let old = if first {
            [Vec3::ZERO.in_every_lane(s); 3]
        } else {
            self.wrench(
                s,
                #[inline(always)]
                |i| self.rows[i].impulse.load(s),
            )
        };
        let (arms, _) = self.measure(s, [view.displacement(s, 0), view.displacement(s, 1)]);
        if !first {
            self.close_substep(s);
        }
        if last {
            return;
        }
        let new = self.wrench(
            s,
            #[inline(always)]
            |i| self.rows[i].impulse.load(s),
        );
        let [change_a, change_b] = self.responses(s, [new[0] - old[0], new[1] - old[1], new[2] - old[2]]);
        view.add_velocity(s, 0, change_a);
        view.add_velocity(s, 1, change_b);
        self.factorise(s, arms, view.free_axes(s));
        for (axis, index) in driven.iter_mut().zip(self.locked..) {
            let row = &self.rows[index];
            let k = self.inverse_effective_mass(s, index);
            let rigid =
                Spring { bias_rate: self.anchors.bias_rate.load(s), compliance: self.anchors.compliance.load(s) * k };
            axis.update_rows(s, row.coordinate.value.load(s), k.reciprocal_or_zero(), rigid, h);
        }
    }

    /// Adds this substep's impulses to the step's.
    #[inline(always)]
    pub fn close_substep<S: Simd>(&mut self, s: S) {
        for row in &mut self.rows[..self.used] {
            row.sum.add(s, row.impulse.load(s));
        }
    }

    /// A driven row's, for the two bodies alone with the locked rows held, as of the last factorisation.
    #[inline(always)]
    pub fn inverse_effective_mass<S: Simd>(&self, s: S, row: usize) -> Wide<S> {
        self.rows[row].factor[row].load(s)
    }

    /// Returns the two arms, and the gap from A's anchor to B's.
    #[inline(always)]
    pub fn measure<S: Simd>(
        &mut self,
        s: S,
        displacements: [Displacement<Wide<S>>; 2],
    ) -> ([Vec3<Wide<S>>; 2], Vec3<Wide<S>>) {
        let (arms, gap) = self.anchors.locate(s, displacements);
        let a = JointFrame { arm: arms[0], attitude: displacements[0].rotation * self.attitudes[0].load(s) };
        let b = JointFrame { arm: arms[1], attitude: displacements[1].rotation * self.attitudes[1].load(s) };
        let near = [self.turns[0].load(s), self.turns[1].load(s), self.turns[2].load(s)];
        let all = coordinates(self.layout, a, b, gap, self.parameter.load(s), near);
        for turn in (0..3).filter(|turn| self.layout.locked & 8 << turn == 0) {
            self.turns[turn] = all[3 + turn].value.store();
        }
        for (row, &axis) in self.rows[..self.used].iter_mut().zip(&self.axes) {
            row.coordinate = all[axis as usize].store();
        }
        (arms, gap)
    }

    /// How far the coordinates just measured are from their locks, or past their limits. Keeps the worst turn's error, and
    /// returns the length of the slides' errors.
    #[inline(always)]
    pub fn measure_errors<S: Simd>(&mut self, s: S, driven: &[AxisBatch]) -> Wide<S> {
        let mut gap_squared = Wide::splat(s, 0.0);
        let mut angle = Wide::splat(s, 0.0);
        for (index, row) in self.rows[..self.used].iter().enumerate() {
            let value = row.coordinate.value.load(s);
            let error = match index.checked_sub(self.locked) {
                Some(index) => driven[index].overshoot(s, value),
                None => (value - row.rest.load(s)).abs(),
            };
            if self.axes[index] < 3 {
                gap_squared += error * error;
            } else {
                angle = worse(angle, error);
            }
        }
        self.angle_error = angle.store();
        gap_squared.sqrt()
    }

    /// A row that only repeats its bodies' locks is left with its compliance, which is that for free bodies.
    #[inline(always)]
    pub fn factorise<S: Simd>(&mut self, s: S, arms: [Vec3<Wide<S>>; 2], free: Option<FreeAxes<Wide<S>>>) {
        let a = self.anchors.inverse_masses[0].load(s);
        let b = self.anchors.inverse_masses[1].load(s);
        for i in 0..self.used {
            let own = self.rows[i].coordinate.load(s);
            let mut response = [own.linear * (a.mass + b.mass), a.inertia * own.on_a, b.inertia * own.on_b];
            // What the locks take from its inverse effective mass.
            let mut taken = own.value.zero();
            if let Some(free) = &free {
                let sliding = own.linear.scaled(free.locked_linear([a, b]));
                let turning = own.on_b.scaled(free.locked_angular([a, b]));
                response[0] -= sliding;
                taken = if self.axes[i] < 3 { own.linear.dot(sliding) } else { own.on_b.dot(turning) };
            }
            // The row of L D, from which that of L follows.
            let mut scaled = [own.value; 6];
            for j in 0..=i {
                let other = self.rows[j].coordinate.load(s);
                let whole = other.linear.dot(response[0]) + other.on_a.dot(response[1]) + other.on_b.dot(response[2]);
                let mut entry = whole;
                for (scaled, factor) in scaled.iter().zip(&self.rows[j].factor).take(j.min(self.locked)) {
                    entry -= *scaled * factor.load(s);
                }
                scaled[j] = entry;
                if j == i {
                    // Slides are as stiff as the two masses allow, however long their levers.
                    let sliding = a.mass + b.mass;
                    let k = if self.axes[i] < 3 {
                        sliding
                    } else if i < self.locked && self.layout.has_pivot() {
                        inverse_inertia_about_joint(own.on_a.dot(response[1]), sliding, arms[0], own.on_a)
                            + inverse_inertia_about_joint(own.on_b.dot(response[2]), sliding, arms[1], own.on_b)
                            + taken
                    } else {
                        whole + taken
                    };
                    let compliance = self.anchors.compliance.load(s) * k;
                    entry = entry.at_least(whole.times(1e-6) + taken * LEAST_MOBILITY);
                    self.rows[i].compliance = compliance.store();
                    self.rows[i].mass = (entry + compliance).reciprocal_or_zero().store();
                } else if j < self.locked {
                    entry = entry * self.rows[j].mass.load(s);
                }
                self.rows[i].factor[j] = entry.store();
            }
        }
    }

    #[inline(always)]
    pub fn solve<S: Simd>(&mut self, s: S, view: &mut BatchView, driven: &mut [AxisBatch]) {
        let a = view.velocity(s, 0);
        let b = view.velocity(s, 1);
        let mut rates = [Wide::splat(s, 0.0); 6];
        let mut changes = [Wide::splat(s, 0.0); 6];
        for (i, row) in self.rows[..self.used].iter().enumerate() {
            let own = row.coordinate.load(s);
            let mut rate = own.linear.dot(b.linear - a.linear) + own.on_b.dot(b.angular) - own.on_a.dot(a.angular);
            for j in 0..i {
                rate += row.factor[j].load(s) * if j < self.locked { -rates[j] } else { changes[j] };
            }
            if i < self.locked {
                let error = own.value - row.rest.load(s);
                rates[i] = rate + error * self.anchors.bias_rate.load(s) + row.compliance.load(s) * row.impulse.load(s);
            } else {
                changes[i] = driven[i - self.locked].solve(s, rate, row.factor[i].load(s));
            }
        }
        for j in (0..self.locked).rev() {
            changes[j] = -rates[j] * self.rows[j].mass.load(s);
            for i in j + 1..self.used {
                changes[j] -= self.rows[i].factor[j].load(s) * changes[i];
            }
        }
        self.rows[..self.used].iter_mut().zip(changes).for_each(
            #[inline(always)]
            |(row, change)| row.impulse.add(s, change),
        );
        let [change_a, change_b] = self.responses(
            s,
            self.wrench(
                s,
                #[inline(always)]
                |i| changes[i],
            ),
        );
        view.set_velocity(s, 0, a.plus(change_a));
        view.set_velocity(s, 1, b.plus(change_b));
    }

    /// Jᵀ λ.
    #[inline(always)]
    pub fn wrench<S: Simd>(&self, s: S, impulse: impl Fn(usize) -> Wide<S>) -> Wrench<S> {
        let mut sum = [Vec3::ZERO.in_every_lane(s); 3];
        for (i, row) in self.rows[..self.used].iter().enumerate() {
            let own = row.coordinate.load(s);
            let impulse = impulse(i);
            sum = [sum[0] + own.linear * impulse, sum[1] + own.on_a * impulse, sum[2] + own.on_b * impulse];
        }
        sum
    }

    #[inline(always)]
    fn responses<S: Simd>(&self, s: S, [push, on_a, on_b]: Wrench<S>) -> [Twist<Wide<S>>; 2] {
        [
            self.anchors.inverse_masses[0].load(s).response(-push, -on_a),
            self.anchors.inverse_masses[1].load(s).response(push, on_b),
        ]
    }

    #[inline(never)]
    pub fn store(&self, view: &mut BatchView, driven: &[AxisBatch], timing: &Timing) {
        let rate = 1.0 / timing.h;
        let mean = 1.0 / timing.dt;
        for lane in view.lanes() {
            let (state, cache) = view.joint_records(lane);
            state.turns = self.turns.map(|turns| turns.0[lane]);
            for (index, row) in self.rows[..self.used].iter().enumerate() {
                let axis = self.axes[index] as usize;
                state.loads[axis] = row.sum.0[lane] * mean;
                match (index.checked_sub(self.locked), &mut cache.drive_forces) {
                    (Some(index), Some(forces)) => {
                        forces[axis] = driven[index].impulses.map(|impulse| (impulse.0[lane] * rate).flushed());
                    }
                    _ => cache.forces[axis] = (row.impulse.0[lane] * rate).flushed(),
                }
            }
        }
    }
}

/// The greater of two errors. Unlike `at_least`, it is not finite if either is not.
#[inline(always)]
pub(super) fn worse<T: Num>(worst: T, error: T) -> T {
    worst.at_least(error) + error.times(0.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_error_that_is_not_a_number_is_kept() {
        assert_eq!([0.5, 2.0, 1.0].into_iter().fold(0.0_f32, worse), 2.0);
        assert!([0.5, f32::NAN, 1.0].into_iter().fold(0.0, worse).is_nan());
    }
}
