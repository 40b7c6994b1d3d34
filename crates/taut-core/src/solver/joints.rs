//! Joints of any layout, eight of one layout at a time.
//!
//! The locked coordinates are solved together, by an LDLᵀ factorisation of K = J M⁻¹ Jᵀ. The driven ones are solved in what
//! that leaves, its Schur complement, so a motor or a limit feels the whole inertia of the body about the joint.

use super::arrange::Seats;
use super::mount::Mount;
use super::rows::{Rows, Twist, add};
use super::timing::Timing;
use crate::body::Body;
use crate::joint::{
    Coordinate, FIRST_LIMIT, Frame, Hold, Joint, LAWS, Law, Layout, TERMS, Terms, coordinates, lightness_about_joint,
};
use crate::lanes::{LANES, Lanes, Simd, Wide};
use crate::math::Num;
use crate::threads::Shared;
use crate::{Quat, Real, Vec3};

/// One driven coordinate of a batch.
#[derive(Clone, Default)]
pub(super) struct AxisBatch {
    terms: Terms<Lanes>,
    laws: [Law<Lanes>; LAWS],
    impulses: [Lanes; LAWS],
    /// One bit for each law that any lane has.
    present: u8,
}

/// One locked or driven coordinate.
#[derive(Clone, Default)]
struct Row {
    coordinate: Coordinate<Lanes>,
    /// In this substep. For a driven row, the total of its laws.
    impulse: Lanes,
    sum: Lanes,
    rest: Lanes,
    compliance: Lanes,
    /// The inverse of a locked row's pivot.
    mass: Lanes,
    /// Its row of L in locked columns, and of the Schur complement in driven ones.
    factor: [Lanes; 6],
}

#[derive(Clone, Default)]
pub(super) struct JointBatch {
    layout: Layout,
    /// The axis of each row: the locked ones, then the driven ones.
    axes: [u8; 6],
    locked: usize,
    used: usize,
    mount: Mount,
    attitudes: [Quat<Lanes>; 2],
    angles: [Lanes; 3],
    pitch: Lanes,
    pub gap: Lanes,
    rows: [Row; 6],
}

/// An impulse on B, and the angular impulses on A (negated) and on B.
type Wrench<S> = [Vec3<Wide<S>>; 3];

impl JointBatch {
    pub fn driven_axes(&self) -> usize {
        self.used - self.locked
    }

    /// Takes in the joints, and hands out their driven axes from the start of `pool`.
    #[inline(never)]
    pub fn admit(
        &mut self,
        seats: &Seats,
        rows: &Rows,
        joints: Shared<Joint>,
        bodies: Shared<Body>,
        pool: Shared<AxisBatch>,
        timing: &Timing,
    ) {
        self.layout = joints.read(seats.items[0] as usize).layout;
        let with = |bits: u8| (0..6).filter(move |axis| bits & 1 << axis != 0);
        let order = with(self.layout.locked).chain(with(self.layout.driven));
        self.axes.iter_mut().zip(order).for_each(|(place, axis)| *place = axis);
        self.locked = self.layout.locked.count_ones() as usize;
        self.used = self.locked + self.layout.driven.count_ones() as usize;
        let driven = pool.run(seats.extra as usize..seats.extra as usize + self.driven_axes());
        driven.iter_mut().for_each(|axis| axis.present = 0);
        for lane in 0..LANES {
            let (joint, still) = (joints.read(seats.items[lane] as usize), rows.still(seats, lane));
            self.mount.admit(lane, joint, still, bodies, timing.joint, timing.h);
            for (side, attitude) in joint.attitudes.into_iter().enumerate() {
                let turned = || bodies.read(joint.bodies[side] as usize).rotation * attitude;
                self.attitudes[side].set_lane(lane, if still[side] { turned() } else { attitude });
            }
            self.angles.iter_mut().zip(joint.angles).for_each(|(angles, angle)| angles.0[lane] = angle);
            self.pitch.0[lane] = joint.pitch;
            for (index, row) in self.rows[..self.used].iter_mut().enumerate() {
                let axis = self.axes[index] as usize;
                (row.rest.0[lane], row.sum.0[lane]) = (joint.rest(axis), 0.0);
                row.impulse.0[lane] = match index.checked_sub(self.locked) {
                    None => joint.forces[axis] * timing.h,
                    Some(index) => driven[index].admit(lane, joint, axis, timing.h),
                };
            }
        }
    }

    #[inline(always)]
    pub fn weigh<S: Simd>(&mut self, s: S, seats: &Seats, rows: &Rows) {
        self.mount.weigh(s, seats, rows);
    }

    /// Measures the coordinates at the bodies' present places. With `last`, that is all. Otherwise it also turns the impulse
    /// that the substep starts from, which after the `first` the bodies have been given already, but along the old rows.
    #[inline(always)]
    pub fn aim<S: Simd>(
        &mut self,
        s: S,
        seats: &Seats,
        rows: &Rows,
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
        let arms = self.measure(s, seats, rows);
        if !first {
            self.rows[..self.used].iter_mut().for_each(
                #[inline(always)]
                |row| add(s, &mut row.sum, row.impulse.load(s)),
            );
        }
        if last {
            return;
        }
        let new = self.wrench(
            s,
            #[inline(always)]
            |i| self.rows[i].impulse.load(s),
        );
        let [kick_a, kick_b] = self.kicks(s, [new[0] - old[0], new[1] - old[1], new[2] - old[2]]);
        rows.add_velocity(s, &seats.ends[0], kick_a);
        rows.add_velocity(s, &seats.ends[1], kick_b);
        self.factorise(s, arms);
        for (axis, index) in driven.iter_mut().zip(self.locked..) {
            let (row, lightness) = (&self.rows[index], self.rows[index].factor[index].load(s));
            let hold = Hold { speed: self.mount.speed.load(s), compliance: self.mount.leak.load(s) * lightness };
            axis.state_laws(s, row.coordinate.value.load(s), lightness.reciprocal_or_zero(), hold, h);
        }
    }

    /// Returns the two arms.
    #[inline(always)]
    fn measure<S: Simd>(&mut self, s: S, seats: &Seats, rows: &Rows) -> [Vec3<Wide<S>>; 2] {
        let places = rows.places(s, seats);
        let (arms, gap) = self.mount.locate(s, places);
        let a = Frame { arm: arms[0], attitude: places[0].rotation * self.attitudes[0].load(s) };
        let b = Frame { arm: arms[1], attitude: places[1].rotation * self.attitudes[1].load(s) };
        let near = [self.angles[0].load(s), self.angles[1].load(s), self.angles[2].load(s)];
        let all = coordinates(self.layout, a, b, gap, self.pitch.load(s), near);
        for turn in (0..3).filter(|turn| self.layout.locked & 8 << turn == 0) {
            self.angles[turn] = all[3 + turn].value.store();
        }
        let mut gap_squared = Wide::splat(s, 0.0);
        for (index, row) in self.rows[..self.used].iter_mut().enumerate() {
            let axis = self.axes[index] as usize;
            row.coordinate = all[axis].store();
            if index < self.locked && axis < 3 {
                let error = all[axis].value - row.rest.load(s);
                gap_squared += error * error;
            }
        }
        self.gap = gap_squared.sqrt().store();
        arms
    }

    #[inline(always)]
    fn factorise<S: Simd>(&mut self, s: S, arms: [Vec3<Wide<S>>; 2]) {
        let (a, b) = (self.mount.lightness[0].load(s), self.mount.lightness[1].load(s));
        for i in 0..self.used {
            let own = self.rows[i].coordinate.load(s);
            let response = [own.linear * (a.mass + b.mass), a.inertia * own.on_a, b.inertia * own.on_b];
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
                    let lightness = if self.axes[i] < 3 {
                        sliding
                    } else if i < self.locked && self.layout.has_pivot() {
                        lightness_about_joint(own.on_a.dot(response[1]), sliding, arms[0], own.on_a)
                            + lightness_about_joint(own.on_b.dot(response[2]), sliding, arms[1], own.on_b)
                    } else {
                        whole
                    };
                    let compliance = self.mount.leak.load(s) * lightness;
                    entry = entry.at_least(whole.times(1e-6));
                    (self.rows[i].compliance, self.rows[i].mass) =
                        (compliance.store(), (entry + compliance).reciprocal_or_zero().store());
                } else if j < self.locked {
                    entry = entry * self.rows[j].mass.load(s);
                }
                self.rows[i].factor[j] = entry.store();
            }
        }
    }

    #[inline(always)]
    pub fn solve<S: Simd>(&mut self, s: S, seats: &Seats, rows: &Rows, driven: &mut [AxisBatch]) {
        let (a, b) = (rows.velocity(s, &seats.ends[0]), rows.velocity(s, &seats.ends[1]));
        let (mut rates, mut changes) = ([Wide::splat(s, 0.0); 6], [Wide::splat(s, 0.0); 6]);
        for (i, row) in self.rows[..self.used].iter().enumerate() {
            let own = row.coordinate.load(s);
            let mut rate = own.linear.dot(b.linear - a.linear) + own.on_b.dot(b.angular) - own.on_a.dot(a.angular);
            for j in 0..i {
                rate += row.factor[j].load(s) * if j < self.locked { -rates[j] } else { changes[j] };
            }
            if i < self.locked {
                let error = own.value - row.rest.load(s);
                rates[i] = rate + error * self.mount.speed.load(s) + row.compliance.load(s) * row.impulse.load(s);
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
            |(row, change)| add(s, &mut row.impulse, change),
        );
        let [kick_a, kick_b] = self.kicks(
            s,
            self.wrench(
                s,
                #[inline(always)]
                |i| changes[i],
            ),
        );
        rows.set_velocity(s, &seats.ends[0], a.plus(kick_a));
        rows.set_velocity(s, &seats.ends[1], b.plus(kick_b));
    }

    /// Jᵀ λ.
    #[inline(always)]
    fn wrench<S: Simd>(&self, s: S, impulse: impl Fn(usize) -> Wide<S>) -> Wrench<S> {
        let mut sum = [Vec3::ZERO.in_every_lane(s); 3];
        for (i, row) in self.rows[..self.used].iter().enumerate() {
            let (own, impulse) = (row.coordinate.load(s), impulse(i));
            sum = [sum[0] + own.linear * impulse, sum[1] + own.on_a * impulse, sum[2] + own.on_b * impulse];
        }
        sum
    }

    #[inline(always)]
    fn kicks<S: Simd>(&self, s: S, [push, on_a, on_b]: Wrench<S>) -> [Twist<Wide<S>>; 2] {
        [self.mount.lightness[0].load(s).kick(-push, -on_a), self.mount.lightness[1].load(s).kick(push, on_b)]
    }

    #[inline(never)]
    pub fn store(&self, seats: &Seats, joints: Shared<Joint>, driven: &[AxisBatch], timing: &Timing) {
        let (rate, mean) = (1.0 / timing.h, 1.0 / timing.dt);
        for (lane, &item) in seats.taken().iter().enumerate() {
            let joint = joints.own(item as usize);
            joint.angles = self.angles.map(|angles| angles.0[lane]);
            for (index, row) in self.rows[..self.used].iter().enumerate() {
                let axis = self.axes[index] as usize;
                joint.loads[axis] = row.sum.0[lane] * mean;
                match (index.checked_sub(self.locked), &mut joint.drives) {
                    (Some(index), Some(drives)) => {
                        drives.forces[axis] = driven[index].impulses.map(|impulse| (impulse.0[lane] * rate).flushed());
                    }
                    _ => joint.forces[axis] = (row.impulse.0[lane] * rate).flushed(),
                }
            }
        }
    }
}

impl AxisBatch {
    /// Returns the lane's total impulse.
    fn admit(&mut self, lane: usize, joint: &Joint, axis: usize, h: Real) -> Real {
        let Some(drives) = &joint.drives else { return 0.0 };
        self.present |= drives.axes[axis].laws();
        self.terms.0.iter_mut().zip(Terms::new(&drives.axes[axis]).0).for_each(|(terms, term)| terms.0[lane] = term);
        self.impulses.iter_mut().zip(drives.forces[axis]).for_each(|(impulses, force)| impulses.0[lane] = force * h);
        self.impulses.iter().map(|impulses| impulses.0[lane]).sum()
    }

    #[inline(always)]
    fn state_laws<S: Simd>(&mut self, s: S, position: Wide<S>, mass: Wide<S>, hold: Hold<Wide<S>>, h: Real) {
        // As stiff as a lock at rest, but so damped that running into a limit does not bounce.
        let damped = Hold { speed: hold.speed * 0.25, compliance: hold.compliance * 0.25 };
        let mut terms = Terms([position; TERMS]);
        for (term, stored) in terms.0.iter_mut().zip(&self.terms.0) {
            *term = stored.load(s);
        }
        for which in (0..LAWS).filter(|which| self.present & 1 << which != 0) {
            let hold = if which < FIRST_LIMIT { hold } else { damped };
            self.laws[which] = terms.law(which, position, mass, hold, Wide::splat(s, h)).store();
        }
    }

    /// λ' = clamp(λ − (rate − target + γ λ) / (k + γ)), law by law. Returns the total change.
    #[inline(always)]
    fn solve<S: Simd>(&mut self, s: S, rate: Wide<S>, lightness: Wide<S>) -> Wide<S> {
        let mut total = Wide::splat(s, 0.0);
        for which in (0..LAWS).filter(|which| self.present & 1 << which != 0) {
            let (law, old) = (self.laws[which].load(s), self.impulses[which].load(s));
            let excess = rate + lightness * total - law.target + law.compliance * old;
            let new =
                (old - excess * (lightness + law.compliance).reciprocal_or_zero()).at_least(law.low).at_most(law.high);
            self.impulses[which] = new.store();
            total += new - old;
        }
        total
    }
}
