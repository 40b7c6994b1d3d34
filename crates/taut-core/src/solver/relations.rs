//! Couplings, areas and volumes: one soft row over four bodies, Δλ = −(C' + speed × C + γ λ) / (k + γ) with γ = leak × k.

use super::arrange::{Ends, Seats};
use super::rows::{Place, Rows, Twist};
use super::timing::{Firmness, Timing};
use crate::body::Body;
use crate::joint::Joint;
use crate::lanes::{Lanes, Simd, Wide};
use crate::math::Num;
use crate::threads::Shared;
use crate::{Pose, Quat, Real};

#[derive(Clone, Default)]
pub(super) struct RelationBatch {
    ends: [Ends; 4],
    row: [Twist<Lanes>; 4],
    /// The change in each body's velocity for a unit impulse.
    response: [Twist<Lanes>; 4],
    bias: Lanes,
    leak: Lanes,
    mass: Lanes,
    impulse: Lanes,
    sum: Lanes,
    positions: [Lanes; 2],
}

impl RelationBatch {
    pub fn admit(&mut self, seats: &Seats, more_ends: &[Ends; 2], joints: Shared<Joint>, h: Real) {
        *self = Self { ends: [seats.ends[0], seats.ends[1], more_ends[0], more_ends[1]], ..Self::default() };
        for (lane, &item) in seats.taken().iter().enumerate() {
            let joint = joints.read(item as usize);
            self.impulse.0[lane] = joint.forces[0] * h;
            (self.positions[0].0[lane], self.positions[1].0[lane]) = (joint.angles[0], joint.angles[1]);
        }
    }

    /// Relations of every kind share a batch, so their rows are found one at a time.
    #[inline(never)]
    pub fn measure(
        &mut self,
        seats: &Seats,
        rows: &Rows,
        joints: Shared<Joint>,
        bodies: Shared<Body>,
        timing: &Timing,
    ) {
        for (lane, &item) in seats.taken().iter().enumerate() {
            let joint = joints.read(item as usize);
            let mut poses = [Pose::IDENTITY.to_f64(); 4];
            for ((pose, body), ends) in poses.iter_mut().zip(joint.body_slots()).zip(&self.ends) {
                *pose = bodies.read(body as usize).inner_pose();
                if ends[lane] != rows.dynamic {
                    let place: Place<Real> = rows.posed.read(ends[lane] as usize).place.unpack();
                    *pose = Pose::new(pose.position + place.shift.to_f64(), Quat::to_f64(place.rotation));
                }
            }
            let near = self.positions.map(|positions| positions.0[lane] as f64);
            let found = joint.relate(&poses, near, |slot| joints.read(slot as usize));
            for (body, row) in self.row.iter_mut().enumerate() {
                row.linear.set_lane(lane, found.linear[body].to_real());
                row.angular.set_lane(lane, found.angular[body].to_real());
            }
            let firmness = joint.softness.map_or(timing.joint, |softness| Firmness::new(softness, timing.h));
            (self.bias.0[lane], self.leak.0[lane]) = (found.value as Real * firmness.speed, firmness.leak);
            self.positions.iter_mut().zip(found.positions).for_each(|(kept, found)| kept.0[lane] = found as Real);
        }
    }

    /// Turns the impulse that the substep starts from to the rows just measured.
    #[inline(always)]
    pub fn aim<S: Simd>(&mut self, s: S, rows: &Rows, first: bool) {
        let (impulse, mut lightness) = (self.impulse.load(s), Wide::splat(s, 0.0));
        for ((ends, row), stored) in self.ends.iter().zip(&self.row).zip(&mut self.response) {
            let row = row.load(s);
            let response = rows.lightness(s, ends).kick(row.linear, row.angular);
            rows.add_velocity(s, ends, times(response.minus(stored.load(s)), impulse));
            lightness += dot(row, response);
            *stored = response.store();
        }
        self.mass = lightness.reciprocal_or_zero().store();
        if !first {
            super::rows::add(s, &mut self.sum, impulse);
        }
    }

    #[inline(always)]
    pub fn solve<S: Simd>(&mut self, s: S, rows: &Rows) {
        let (old, leak, mut rate) = (self.impulse.load(s), self.leak.load(s), self.bias.load(s));
        for (ends, row) in self.ends.iter().zip(&self.row) {
            rate += dot(row.load(s), rows.velocity(s, ends));
        }
        let change = -(rate * self.mass.load(s) + leak * old) / (leak + leak.constant(1.0));
        self.impulse = (old + change).store();
        for (ends, response) in self.ends.iter().zip(&self.response) {
            rows.add_velocity(s, ends, times(response.load(s), change));
        }
    }

    pub fn store(&self, seats: &Seats, joints: Shared<Joint>, timing: &Timing) {
        for (lane, &item) in seats.taken().iter().enumerate() {
            let (joint, impulse) = (joints.own(item as usize), self.impulse.0[lane]);
            (joint.forces[0], joint.loads[0]) =
                ((impulse / timing.h).flushed(), (self.sum.0[lane] + impulse) / timing.dt);
            (joint.angles[0], joint.angles[1]) = (self.positions[0].0[lane], self.positions[1].0[lane]);
        }
    }
}

#[inline(always)]
fn dot<T: Num>(a: Twist<T>, b: Twist<T>) -> T {
    a.linear.dot(b.linear) + a.angular.dot(b.angular)
}

#[inline(always)]
fn times<T: Num>(twist: Twist<T>, factor: T) -> Twist<T> {
    Twist { linear: twist.linear * factor, angular: twist.angular * factor }
}
