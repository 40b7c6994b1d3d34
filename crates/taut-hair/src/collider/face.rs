//! The plane that keeps a point from passing through a plate in one step.

use taut::Vec3;
use taut::internal::Num;

use super::edge::{Crossing, EDGE_SKIN};
use super::{End, Obstacle};
use crate::pack::{Mask, Pack, Placement};

/// It lies a little under the surface, or under a point that is already inside, so ordinary contact never meets it.
#[derive(Clone, Copy, Default)]
pub struct Face<T> {
    pub origin: Vec3<T>,
    /// Zero in a lane that has no face.
    pub normal: Vec3<T>,
}

impl<T: Num> Face<T> {
    /// The face under the end of a segment of this length, as it is at the step's end in a frame that then has the
    /// place `frame` in the collider's.
    #[inline(always)]
    pub fn under<P: Pack<N = T>>(
        p: P,
        obstacle: &Obstacle,
        end: &End<P>,
        lanes: Mask<P>,
        length: T,
        frame: &Placement<T>,
    ) -> Self {
        let gap = obstacle.gap(p, end.probe.distance, end.allowance).at_least(length.zero());
        let origin = end.place + end.probe.motion - end.probe.normal * (gap + length.times(EDGE_SKIN));
        Self {
            origin: frame.axes.transposed_times(origin - frame.origin),
            normal: Vec3::select(lanes, frame.axes.transposed_times(end.probe.normal), p.splat3(Vec3::ZERO)),
        }
    }

    #[inline(always)]
    pub fn crossing(&self, end: Vec3<T>) -> Crossing<T> {
        let depth = self.normal.dot(self.origin - end);
        Crossing { touching: depth.above(depth.zero()), share: depth.constant(1.0), normal: self.normal, depth }
    }
}
