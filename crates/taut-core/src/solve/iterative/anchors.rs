//! What every batch of two-body joints holds: where the joints sit on their bodies, and how stiff they are.

use super::bodies::Displacement;
use super::view::BatchView;
use crate::constraint::softness::Spring;
use crate::dynamics::InverseMass;
use crate::lanes::{Lanes, Simd, Wide};
use crate::{Real, Vec3};

#[derive(Clone, Default)]
#[repr(C)]
pub(super) struct Anchors {
    pub inverse_masses: [InverseMass<Lanes>; 2],
    /// On a unit mass.
    pub compliance: Lanes,
    pub bias_rate: Lanes,
    /// In each body's inertial frame. For a fixed body it is zero, and `offset` reaches the anchor itself.
    local: [Vec3<Lanes>; 2],
    /// From A to B at the start of the step.
    offset: Vec3<Lanes>,
}

impl Anchors {
    #[inline(always)]
    pub fn load(&mut self, view: &BatchView, lane: usize, default: Spring<Real>, h: Real) {
        let joint = view.joint(lane);
        let mut origins = [Vec3::default(); 2];
        for (side, origin) in origins.iter_mut().enumerate() {
            let body = &view.problem().context.bodies.states[joint.bodies[side] as usize];
            let anchor = joint.anchors[side];
            let is_fixed = view.is_fixed(side, lane);
            *origin = if is_fixed { body.inertial_pose().transform(anchor) } else { body.position };
            self.local[side].set_lane(lane, if is_fixed { Vec3::ZERO } else { anchor.to_real() });
        }
        self.offset.set_lane(lane, (origins[1] - origins[0]).to_real());
        let spring = joint.softness.map_or(default, |softness| Spring::on_unit_mass(softness, h));
        self.bias_rate.0[lane] = spring.bias_rate;
        self.compliance.0[lane] = spring.compliance;
    }

    #[inline(always)]
    pub fn gather_masses<S: Simd>(&mut self, s: S, view: &BatchView) {
        self.inverse_masses = [view.inverse_mass(s, 0).store(), view.inverse_mass(s, 1).store()];
    }

    /// The two arms, and the gap from A's anchor to B's.
    #[inline(always)]
    pub fn locate<S: Simd>(&self, s: S, [a, b]: [Displacement<Wide<S>>; 2]) -> ([Vec3<Wide<S>>; 2], Vec3<Wide<S>>) {
        let arms = [a.rotation.rotate(self.local[0].load(s)), b.rotation.rotate(self.local[1].load(s))];
        (arms, (self.offset.load(s) + (arms[1] - arms[0])) + (b.shift - a.shift))
    }
}
