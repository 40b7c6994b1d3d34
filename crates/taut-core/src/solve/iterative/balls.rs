//! Ball joints with nothing on their axes: most of the joints in ropes, cloth and chains.
//!
//! C = (xB + rB) − (xA + rA). One pass solves (K + γ) Δλ = −(C' + β C + γ λ), with K = Σ 1/m − [r]× I⁻¹ [r]× and
//! γ in proportion to Σ 1/m. These are the first three rows of the general joint, with the zeros of their directions left out.

use super::anchors::Anchors;
use super::view::BatchView;
use crate::constraint::softness::Spring;
use crate::dynamics::{InverseMass, Twist};
use crate::lanes::{LANES, Lanes, Simd, Wide};
use crate::math::{Num, Sym3};
use crate::model::LEAST_MOBILITY;
use crate::solve::Timing;
use crate::{Real, Vec3};

#[derive(Clone, Default)]
#[repr(C, align(64))]
pub(super) struct BallBatch {
    pub arms: [Vec3<Lanes>; 2],
    bias: Vec3<Lanes>,
    effective_mass: Sym3<Lanes>,
    pub impulse: Vec3<Lanes>,
    pub anchors: Anchors,
    pub sum: Vec3<Lanes>,
}

impl BallBatch {
    /// The 64-byte lines that `solve` uses.
    pub const SOLVED_LINES: usize = std::mem::offset_of!(Self, anchors.bias_rate).div_ceil(64);

    /// Takes in the joints. Those with no softness of their own get the `default` spring.
    #[inline(always)]
    pub fn load(&mut self, view: &mut BatchView, default: Spring<Real>, h: Real) {
        for lane in 0..LANES {
            self.anchors.load(view, lane, default, h);
            let [x, y, z, ..] = view.joint_records(lane).1.forces;
            self.impulse.set_lane(lane, Vec3::new(x, y, z) * h);
        }
        self.sum = Vec3::default();
    }

    /// Takes in the joints, and applies their last forces.
    #[inline(always)]
    pub fn prepare<S: Simd>(&mut self, s: S, view: &mut BatchView, timing: &Timing) {
        self.load(view, timing.ball, timing.h);
        self.anchors.gather_masses(s, view);
        let [arm_a, arm_b] = self.update_jacobian(s, view);
        let impulse = self.impulse.load(s);
        view.add_velocity(s, 0, self.anchors.inverse_masses[0].load(s).response(-impulse, impulse.cross(arm_a)));
        view.add_velocity(s, 1, self.anchors.inverse_masses[1].load(s).response(impulse, arm_b.cross(impulse)));
    }

    /// Opens a substep. The bodies have been given the impulse that it starts from, but at the old arms.
    #[inline(always)]
    pub fn update_and_solve<S: Simd>(&mut self, s: S, view: &mut BatchView) {
        let old = [self.arms[0].load(s), self.arms[1].load(s)];
        let impulse = self.impulse.load(s);
        self.sum = (self.sum.load(s) + impulse).store();
        let new = self.update_jacobian(s, view);
        let mut a = view.velocity(s, 0);
        let mut b = view.velocity(s, 1);
        a.angular += self.anchors.inverse_masses[0].inertia.load(s) * impulse.cross(new[0] - old[0]);
        b.angular += self.anchors.inverse_masses[1].inertia.load(s) * (new[1] - old[1]).cross(impulse);
        self.solve_from(s, view, a, b);
    }

    /// Follows the bodies' present attitudes. Returns the arms.
    #[inline(always)]
    fn update_jacobian<S: Simd>(&mut self, s: S, view: &mut BatchView) -> [Vec3<Wide<S>>; 2] {
        let (arms, gap) = self.anchors.locate(s, [view.displacement(s, 0), view.displacement(s, 1)]);
        let a = self.anchors.inverse_masses[0].load(s);
        let b = self.anchors.inverse_masses[1].load(s);
        let bias = gap * self.anchors.bias_rate.load(s);
        let mut k = angular_term(a, arms[0]) + angular_term(b, arms[1]);
        k.diagonal += Vec3::splat((a.mass + b.mass) * (self.anchors.compliance.load(s) + gap.x.constant(1.0)));
        if let Some(free) = view.free_axes(s) {
            k.diagonal -= free.locked_linear([a, b]) * Wide::splat(s, 1.0 - LEAST_MOBILITY);
        }
        self.arms = [arms[0].store(), arms[1].store()];
        self.bias = bias.store();
        self.effective_mass = k.inverse().store();
        arms
    }

    #[inline(always)]
    pub fn solve<S: Simd>(&mut self, s: S, view: &mut BatchView) {
        let a = view.velocity(s, 0);
        let b = view.velocity(s, 1);
        self.solve_from(s, view, a, b);
    }

    #[inline(always)]
    fn solve_from<S: Simd>(&mut self, s: S, view: &mut BatchView, a: Twist<Wide<S>>, b: Twist<Wide<S>>) {
        let inverse_a = self.anchors.inverse_masses[0].load(s);
        let inverse_b = self.anchors.inverse_masses[1].load(s);
        let arm_a = self.arms[0].load(s);
        let arm_b = self.arms[1].load(s);
        let old = self.impulse.load(s);
        let give = old * ((inverse_a.mass + inverse_b.mass) * self.anchors.compliance.load(s));
        let pull = self.effective_mass.load(s) * ((b.at(arm_b) - a.at(arm_a)) + (self.bias.load(s) + give));
        self.impulse = (old - pull).store();
        view.set_velocity(s, 0, a.plus(inverse_a.response(pull, arm_a.cross(pull))));
        view.set_velocity(s, 1, b.minus(inverse_b.response(pull, arm_b.cross(pull))));
    }

    #[inline(always)]
    pub fn gap<S: Simd>(&self, s: S, view: &BatchView) -> Wide<S> {
        self.anchors.locate(s, [view.displacement(s, 0), view.displacement(s, 1)]).1.length()
    }

    #[inline(always)]
    pub fn store<S: Simd>(&self, s: S, view: &mut BatchView, timing: &Timing) {
        let impulse = self.impulse.load(s);
        let forces = (impulse * Wide::splat(s, 1.0 / timing.h)).flushed().store();
        let loads = ((self.sum.load(s) + impulse) * Wide::splat(s, 1.0 / timing.dt)).store();
        for lane in view.lanes() {
            let (state, cache) = view.joint_records(lane);
            cache.forces[..3].copy_from_slice(&forces.lane(lane).to_array());
            state.loads[..3].copy_from_slice(&loads.lane(lane).to_array());
        }
    }
}

/// −[r]× I⁻¹ [r]×: how a push at the arm moves that point by turning the body.
#[inline(always)]
fn angular_term<T: Num>(body: InverseMass<T>, r: Vec3<T>) -> Sym3<T> {
    let Sym3 { diagonal: d, xy, xz, yz } = body.inertia;
    let columns = [Vec3::new(d.x, xy, xz), Vec3::new(xy, d.y, yz), Vec3::new(xz, yz, d.z)];
    let x = (columns[1] * r.z - columns[2] * r.y).cross(r);
    let y = (columns[2] * r.x - columns[0] * r.z).cross(r);
    let z = (columns[0] * r.y - columns[1] * r.x).cross(r);
    Sym3 { diagonal: Vec3::new(x.x, y.y, z.z), xy: x.y, xz: x.z, yz: y.z }
}
