//! What every batch of two-body joints holds: where the joints sit on their bodies, and how firm they are.

use super::arrange::Seats;
use super::rows::{Lightness, Place, Rows};
use super::timing::Firmness;
use crate::body::Body;
use crate::joint::Joint;
use crate::lanes::{Lanes, Simd, Wide};
use crate::threads::Shared;
use crate::{Real, Vec3};

#[derive(Clone, Default)]
#[repr(C)]
pub(super) struct Mount {
    pub lightness: [Lightness<Lanes>; 2],
    pub leak: Lanes,
    pub speed: Lanes,
    /// In each body's inner frame. For a still body it is zero, and `offset` reaches the anchor itself.
    anchors: [Vec3<Lanes>; 2],
    /// From A to B at the start of the step.
    offset: Vec3<Lanes>,
}

impl Mount {
    #[inline(always)]
    pub fn admit(
        &mut self,
        lane: usize,
        joint: &Joint,
        still: [bool; 2],
        bodies: Shared<Body>,
        usual: Firmness,
        h: Real,
    ) {
        let mut origins = [Vec3::default(); 2];
        for side in 0..2 {
            let (body, anchor) = (bodies.read(joint.bodies[side] as usize), joint.anchors[side]);
            origins[side] = if still[side] { body.inner_pose().transform(anchor) } else { body.position };
            self.anchors[side].set_lane(lane, if still[side] { Vec3::ZERO } else { anchor.to_real() });
        }
        self.offset.set_lane(lane, (origins[1] - origins[0]).to_real());
        let firmness = joint.softness.map_or(usual, |softness| Firmness::new(softness, h));
        (self.speed.0[lane], self.leak.0[lane]) = (firmness.speed, firmness.leak);
    }

    #[inline(always)]
    pub fn weigh<S: Simd>(&mut self, s: S, seats: &Seats, rows: &Rows) {
        self.lightness = [rows.lightness(s, &seats.ends[0]).store(), rows.lightness(s, &seats.ends[1]).store()];
    }

    /// The two arms, and the gap from A's anchor to B's.
    #[inline(always)]
    pub fn locate<S: Simd>(&self, s: S, [a, b]: [Place<Wide<S>>; 2]) -> ([Vec3<Wide<S>>; 2], Vec3<Wide<S>>) {
        let arms = [a.rotation.rotate(self.anchors[0].load(s)), b.rotation.rotate(self.anchors[1].load(s))];
        (arms, (self.offset.load(s) + (arms[1] - arms[0])) + (b.shift - a.shift))
    }
}

impl Rows<'_> {
    #[inline(always)]
    pub fn places<S: Simd>(&self, s: S, seats: &Seats) -> [Place<Wide<S>>; 2] {
        [self.place(s, &seats.ends[0]), self.place(s, &seats.ends[1])]
    }

    #[inline(always)]
    pub fn still(&self, seats: &Seats, lane: usize) -> [bool; 2] {
        [seats.ends[0][lane] == self.dynamic, seats.ends[1][lane] == self.dynamic]
    }
}
