//! Collisions, as corrections of position.
//!
//! TressFX looks only at where points end a step. Segments, and points on a mesh that bends, are here probed where they
//! began it, and kept on their side of the edge or the plane that they saw.

use taut::Vec3;
use taut::internal::{Lanes, Num};

use crate::batch::{Batch, Point};
use crate::collider::edge::Crossing;
use crate::collider::{Edge, End, Face, Obstacle, Passage, Probe, Walk};
use crate::pack::{Mask, Pack, Placement};
use crate::part::Part;
use crate::step::Roots;

/// Pushing one segment off an edge may push the one before onto it, so the two take turns this many times.
pub const EDGE_ROUNDS: usize = 6;

/// Pushes points out, and leaves them with the collider's velocity.
#[inline(always)]
pub fn collide<P: Pack>(
    p: P,
    batch: &mut Batch,
    part: &Part,
    roots: &Roots<P::N>,
    obstacle: &Obstacle,
    reach: P::N,
    spans: &mut [Lanes],
) {
    let range = p.splat(obstacle.margin);
    let zero = p.splat(0.0);
    let new = p.splat_pose(obstacle.seen[1]) * roots.poses[1];
    if !obstacle.is_within(p, new.position, reach + range) {
        return;
    }
    let back = Placement::new(new.relative_to(p.splat_pose(obstacle.seen[0]) * roots.poses[0]));
    let mut walk = Walk::new(p, obstacle);
    let new = Placement::new(new);
    for i in part.first_colliding(batch)..batch.points.len() {
        if !walk.may_touch(p.load(&spans[i]), range) {
            continue;
        }
        let point = &mut batch.points[i];
        let now = p.load3(&point.now);
        let previous = p.load3(&point.motion);
        let Some((near, probe)) = walk.probe(new.transform(now), range) else { continue };
        let depth = -obstacle.gap(p, probe.distance, p.load(&point.allowance));
        let inside = near & depth.above(zero) & p.load(&batch.rest[i].free).above(zero);
        let push = Num::select(inside, depth.at_most(p.splat(obstacle.push_limit)), zero);
        let out = now + new.axes.transposed_times(probe.normal) * push;
        p.store3(&mut point.now, Vec3::select(inside, out, now));
        p.store3(&mut point.motion, Vec3::select(inside, roots.carry.transform(back.transform(out)), previous));
        // The next collider's walk must allow for the move.
        for span in spans.iter_mut().skip(i).take(2) {
            let longer = p.load(span) + push;
            p.store(span, longer);
        }
    }
}

/// Keeps segments on their side of anything sharp, and points on their side of a mesh that bends.
#[inline(always)]
pub fn sweep<P: Pack>(
    p: P,
    batch: &mut Batch,
    part: &Part,
    roots: &Roots<P::N>,
    obstacle: &Obstacle,
    near_edge: &mut Lanes,
) {
    let zero = p.splat(0.0);
    let is_bending = obstacle.bending().is_some();
    let is_long = p.load(&batch.longest_segment).above(p.splat(obstacle.shortest_segment()));
    if !is_bending && !p.any(is_long) {
        return;
    }
    let Some(frames) = Passage::new(p, batch, roots, obstacle) else { return };
    let Passage { range, longest, .. } = frames;
    let sight = range + Num::select(is_long, longest, zero);
    let mut walk = Walk::new(p, obstacle);
    let mut last: Option<End<P>> = None;
    let mut last_edge = None;
    for i in part.first_colliding(batch)..batch.points.len() {
        if !walk.may_touch(longest, sight) {
            last = None;
            continue;
        }
        let place = frames.old.transform(p.load3(&batch.points[i].before));
        let Some((seen, probe)) = walk.probe(place, sight) else {
            last = None;
            continue;
        };
        let free = p.load(&batch.rest[i].free);
        let allowance = p.load(&batch.points[i].allowance);
        let end = End { seen: seen & is_long, place, probe, allowance, is_tip: i + 1 == batch.points.len() };
        let mut edge = None;
        let mut over_face = end.seen & probe.distance.below(range) & free.above(zero);
        if let Some(start) = &last
            && p.any(is_long)
            && let Some((found, covers)) = Edge::find(p, obstacle, [start, &end], range, obstacle.push_limit)
        {
            found.mark(p, near_edge);
            over_face = over_face & !covers;
            let found = found.seen_from(&frames.new);
            for _ in 0..EDGE_ROUNDS {
                let pushed = push_segment(p, &found, end.seen, batch, i);
                if !p.any(pushed) {
                    break;
                }
                if let Some(edge) = &last_edge {
                    push_segment(p, edge, pushed, batch, i - 1);
                }
            }
            edge = Some(found);
        }
        last = Some(end);
        last_edge = edge;
        if is_bending {
            frames.push_point(p, obstacle, roots, seen & free.above(zero), probe, &mut batch.points[i]);
        } else if p.any(over_face) {
            let face = Face::under(p, obstacle, &end, over_face, p.load(&batch.rest[i].length), &frames.new);
            let now = p.load3(&batch.points[i].now);
            let Crossing { touching, normal, depth, .. } = face.crossing(now);
            p.store3_where(touching, &mut batch.points[i].now, now + normal * depth);
        }
    }
}

impl<P: Pack> Passage<P> {
    /// Keeps gap + n·(move − surface's move) ≥ 0, and leaves a point that it pushes with the surface's velocity.
    #[inline(always)]
    fn push_point(
        &self,
        p: P,
        obstacle: &Obstacle,
        roots: &Roots<P::N>,
        near: Mask<P>,
        probe: Probe<P::N>,
        point: &mut Point,
    ) {
        let now = p.load3(&point.now);
        let moved = self.new.transform(now) - self.old.transform(p.load3(&point.before));
        let gap = obstacle.gap(p, probe.distance, p.load(&point.allowance));
        let depth = -(gap + probe.normal.dot(moved - probe.motion));
        let inside = near & depth.above(depth.zero());
        let out = now + self.new.axes.transposed_times(probe.normal) * depth.at_most(p.splat(obstacle.push_limit));
        let start = roots.carry.transform(self.back.transform(out) - self.old.axes.transposed_times(probe.motion));
        let previous = Vec3::select(inside, start, p.load3(&point.motion));
        p.store3(&mut point.now, Vec3::select(inside, out, now));
        p.store3(&mut point.motion, previous);
    }
}

/// Moves the free ends of the segment before point `i` by the least that takes it out of an edge. Returns which
/// of the `lanes` were in that.
#[inline(always)]
fn push_segment<P: Pack>(p: P, edge: &Edge<P::N>, lanes: Mask<P>, batch: &mut Batch, i: usize) -> Mask<P> {
    let ends = [p.load3(&batch.points[i - 1].now), p.load3(&batch.points[i].now)];
    let Crossing { touching, share, normal, depth } = edge.crossing(ends);
    let touching = touching & lanes;
    let start = (p.splat(1.0) - share) * p.load(&batch.rest[i - 1].free);
    let end = share * p.load(&batch.rest[i].free);
    // Two free ends give at least a half. Beside a pin, the exact push would fling the other end.
    let push = normal * (depth / (start * start + end * end).at_least(p.splat(0.5)));
    p.store3_where(touching, &mut batch.points[i - 1].now, ends[0] + push * start);
    p.store3_where(touching, &mut batch.points[i].now, ends[1] + push * end);
    touching
}
