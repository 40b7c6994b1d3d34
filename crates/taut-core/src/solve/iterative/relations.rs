//! Couplings, areas and volumes: one soft row over four bodies, Δλ = −(C' + β C + γ λ) / (k + γ), with k = J M⁻¹ Jᵀ.

use super::view::BatchView;
use crate::constraint::relation::{self, RelationRow};
use crate::constraint::softness::Spring;
use crate::dynamics::Twist;
use crate::lanes::{Lanes, Simd, Wide};
use crate::math::Num;
use crate::solve::Timing;
use crate::{Pose, Real};

#[derive(Clone, Default)]
pub(super) struct RelationBatch {
    jacobian: [Twist<Lanes>; 4],
    /// The change in each body's velocity for a unit impulse.
    response: [Twist<Lanes>; 4],
    /// −β C at each end of its play.
    targets: [Lanes; 2],
    /// γ / k.
    compliance: Lanes,
    effective_mass: Lanes,
    impulse: Lanes,
    sum: Lanes,
    positions: [Lanes; 2],
}

impl RelationBatch {
    pub fn load(&mut self, view: &mut BatchView, h: Real) {
        *self = Self::default();
        for lane in view.lanes() {
            let (state, cache) = view.joint_records(lane);
            self.impulse.0[lane] = cache.forces[0] * h;
            self.positions[0].0[lane] = state.coupled[0];
            self.positions[1].0[lane] = state.coupled[1];
        }
    }

    /// Relations of every kind share a batch, so their rows are found one at a time.
    #[inline(never)]
    pub fn measure(&mut self, view: &BatchView, timing: &Timing) {
        let context = &view.problem().context;
        for lane in view.lanes() {
            let joint = view.joint(lane);
            let mut poses = [Pose::IDENTITY.to_f64(); 4];
            for (side, (pose, body)) in poses.iter_mut().zip(joint.body_slots()).enumerate() {
                *pose = context.bodies.get(body).state.inertial_pose();
                if !view.is_fixed(side, lane) {
                    let moved = view.displacement_of(side, lane);
                    *pose = Pose::new(pose.position + moved.shift.to_f64(), moved.rotation.to_f64());
                }
            }
            let near = self.positions.map(|positions| positions.0[lane] as f64);
            let found = RelationRow::new(joint, &poses, near, context.joints);
            for (side, jacobian) in self.jacobian.iter_mut().enumerate() {
                jacobian.linear.set_lane(lane, found.linear[side].to_real());
                jacobian.angular.set_lane(lane, found.angular[side].to_real());
            }
            let spring = joint.softness.map_or(timing.joint, |softness| Spring::on_unit_mass(softness, timing.h));
            let play = joint.relation.as_ref().map_or(0.0, |relation| relation.play());
            let rates = relation::allowed_rates(found.value, play as f64, spring.bias_rate as f64, timing.h as f64);
            self.targets.iter_mut().zip(rates).for_each(|(target, rate)| target.0[lane] = rate as Real);
            self.compliance.0[lane] = spring.compliance;
            self.positions.iter_mut().zip(found.positions).for_each(|(kept, found)| kept.0[lane] = found as Real);
        }
    }

    /// Turns the impulse that the substep starts from to the Jacobian just measured.
    #[inline(always)]
    pub fn update<S: Simd>(&mut self, s: S, view: &mut BatchView, first: bool) {
        let impulse = self.impulse.load(s);
        let mut k = Wide::splat(s, 0.0);
        for (side, (jacobian, stored)) in self.jacobian.iter().zip(&mut self.response).enumerate() {
            let jacobian = jacobian.load(s);
            let mut response = view.inverse_mass(s, side).response(jacobian.linear, jacobian.angular);
            if view.has_locks() {
                response.linear = response.linear.scaled(view.free_axes_of(s, side).linear);
            }
            view.add_velocity(s, side, response.minus(stored.load(s)).times(impulse));
            k += jacobian.dot(response);
            *stored = response.store();
        }
        self.effective_mass = k.reciprocal_or_zero().store();
        if !first {
            self.sum.add(s, impulse);
        }
    }

    #[inline(always)]
    pub fn solve<S: Simd>(&mut self, s: S, view: &mut BatchView) {
        let old = self.impulse.load(s);
        let compliance = self.compliance.load(s);
        let mut rate = old.zero();
        for (side, jacobian) in self.jacobian.iter().enumerate() {
            rate += jacobian.load(s).dot(view.velocity(s, side));
        }
        let mass = self.effective_mass.load(s);
        let lower = (old + (self.targets[0].load(s) - rate) * mass).at_least(old.zero());
        let upper = (old + (self.targets[1].load(s) - rate) * mass).at_most(old.zero());
        let change = (lower + upper) / (compliance + old.constant(1.0)) - old;
        self.impulse = (old + change).store();
        for (side, response) in self.response.iter().enumerate() {
            view.add_velocity(s, side, response.load(s).times(change));
        }
    }

    pub fn store(&self, view: &mut BatchView, timing: &Timing) {
        for lane in view.lanes() {
            let (state, cache) = view.joint_records(lane);
            cache.forces[0] = (self.impulse.0[lane] / timing.h).flushed();
            state.loads[0] = (self.sum.0[lane] + self.impulse.0[lane]) / timing.dt;
            state.coupled = self.positions.map(|positions| positions.0[lane]);
        }
    }
}
