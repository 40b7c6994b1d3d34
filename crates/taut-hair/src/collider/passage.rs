//! How strands that have taken their step moved past one collider.

use taut::internal::Num;

use super::Obstacle;
use crate::batch::Batch;
use crate::pack::{Pack, Placement, length_bound};
use crate::step::Roots;

pub struct Passage<P: Pack> {
    /// The root frame in the collider's, at the start and the end of the step.
    pub old: Placement<P::N>,
    pub new: Placement<P::N>,
    /// The second in the first.
    pub back: Placement<P::N>,
    /// A point that began farther than this from the surface has not met it.
    pub range: P::N,
    /// The longest segment as the step began.
    pub longest: P::N,
}

impl<P: Pack> Passage<P> {
    /// `None` if no strand came near.
    #[inline(always)]
    pub fn new(p: P, batch: &Batch, roots: &Roots<P::N>, obstacle: &Obstacle) -> Option<Self> {
        let mut travel = p.splat(0.0);
        let mut longest = p.splat(0.0);
        let mut reach = p.splat(0.0);
        for ends in batch.points.windows(2) {
            let before = p.load3(&ends[1].before);
            travel = travel.at_least(length_bound(p.load3(&ends[1].now) - before));
            longest = longest.at_least((before - p.load3(&ends[0].before)).length_squared());
            reach = reach.at_least(before.length_squared());
        }
        let old = p.splat_pose(obstacle.seen[0]) * roots.poses[0];
        let new = p.splat_pose(obstacle.seen[1]) * roots.poses[1];
        let range = p.splat(obstacle.margin) + travel;
        let reach = reach.sqrt();
        let [root_slip, slip_rate] = obstacle.slip_bound(p, [old, new], reach, range, 1.0);
        let range = range + root_slip + slip_rate * reach;
        if !obstacle.is_within(p, old.position, reach + range) {
            return None;
        }
        let back = Placement::new(new.relative_to(old));
        Some(Self { old: Placement::new(old), new: Placement::new(new), back, range, longest: longest.sqrt() })
    }
}
