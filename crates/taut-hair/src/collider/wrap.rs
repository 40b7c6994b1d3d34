//! Continuous collision of segments with thin edges, after a model has taken its step.
//!
//! Both models resolve contact linearly, which fails when a strand whips round an edge within one step. Seen along the
//! edge, a segment that goes from AB to A′B′ has passed through it if the loop A B B′ A′ winds about it. The sum of those
//! winding numbers from the root says how often the strand so far has. Where that is not zero, or the segment ends in
//! the edge, the segment is turned about its start until it just clears the edge on the side that it came from. The
//! rest of a rod follows the leader (Müller, Kim and Chentanez, 2012), so no length changes.

use taut::internal::Num;
use taut::{Quat, Vec3};
use taut_scene::HairModel;

use super::edge::EDGE_SKIN;
use super::{Edge, End, Obstacle, Passage, Walk};
use crate::batch::Batch;
use crate::pack::{Mask, Pack, length_bound};
use crate::part::Part;
use crate::step::Roots;

/// The share of an edge's skin that is left to the models' own contact, so that hair at rest is never turned here.
pub const SOFT_SKIN: f64 = 7.0 / 8.0;

/// Wraps the strands in `lanes` round whatever thin part of a collider they have passed through.
#[inline(always)]
pub fn wrap<P: Pack>(p: P, batch: &mut Batch, part: &Part, roots: &Roots<P::N>, obstacle: &Obstacle, lanes: Mask<P>) {
    let lanes = lanes & p.load(&batch.longest_segment).above(p.splat(obstacle.shortest_segment()));
    let first = part.first_colliding(batch);
    if !p.any(lanes) || first >= batch.points.len() {
        return;
    }
    let Some(Passage { old, new, range, longest, .. }) = Passage::new(p, batch, roots, obstacle) else { return };
    // Wrapping may itself drag a segment farther than the step did.
    let range = range + longest;
    let zero = p.splat(0.0);
    let nothing = Vec3::splat(zero);
    let keeps_lengths = part.settings.model == HairModel::Rod;
    let mut walk = Walk::new(p, obstacle);
    let mut last: Option<End<P>> = None;
    let edge = Edge { centre: nothing, axis: nothing, radius: zero, motion: nothing };
    let mut best = Estimate { edge, fit: zero, turn: zero };
    // The winding number so far, times the edge's axis.
    let mut owed = nothing;
    // Where the model left the last point, and whether it has been moved from there.
    let mut solved = nothing;
    let mut is_led = zero.above(zero);
    for i in first..batch.points.len() {
        let place = old.transform(p.load3(&batch.points[i].before));
        let mut end = None;
        if walk.may_touch(longest, range + longest)
            && let Some((seen, probe)) = walk.probe(place, range + longest)
        {
            let allowance = p.load(&batch.points[i].allowance);
            end = Some(End { seen: seen & lanes, place, probe, allowance, is_tip: false });
        }
        // A strand that is being wrapped keeps the last edge, even where it began far from that.
        let mut has_edge = is_led;
        if let (Some(start), Some(end)) = (&last, &end) {
            has_edge = has_edge | best.revise(p, obstacle, [start, end], range);
        }
        last = end;
        let now = p.load3(&batch.points[i].now);
        let along = now - std::mem::replace(&mut solved, now);
        if !p.any(has_edge) {
            continue;
        }
        let start = p.load3(&batch.points[i - 1].now);
        let length = p.load(&batch.rest[i].length);
        let led =
            if keeps_lengths { Vec3::select(is_led, start + (now - start).normalized() * length, now) } else { now };
        let before = [old.transform(p.load3(&batch.points[i - 1].before)), place];
        let turned = clear_edge(&best.edge, before, [new.transform(start), new.transform(led)], length, owed);
        owed = Vec3::select(has_edge, turned.owed, nothing);
        let is_turned = has_edge & turned.is_turned;
        let wrapped = Vec3::select(is_turned, start + new.axes.transposed_times(turned.along), led);
        let is_changed = is_led | is_turned;
        is_led = is_changed & p.load(&batch.rest[i].free).above(zero);
        let wrapped = Vec3::select(is_led, wrapped, now);
        move_point(p, batch, i, is_changed, wrapped, [along, wrapped - start]);
    }
}

/// The edge that the segments so far have seen best. One that points at an edge sees it badly, or not at all.
struct Estimate<T> {
    /// Less its soft skin.
    edge: Edge<T>,
    /// A point's distance from its axis, less that from the surface. That is the same for all points that see it.
    fit: T,
    /// The squared difference between the two normals that it was found from.
    turn: T,
}

impl<T: Num> Estimate<T> {
    /// Takes a segment's own edge if that is another one, or a better view. Says where the segment then has a thin edge.
    #[inline(always)]
    fn revise<P: Pack<N = T>>(&mut self, p: P, obstacle: &Obstacle, [start, end]: [&End<P>; 2], range: T) -> T::Mask {
        let zero = p.splat(0.0);
        let length = (end.place - start.place).length();
        let misfit = (fit(&self.edge, end) - self.fit).abs();
        let is_same = start.seen & end.seen & self.turn.above(zero) & misfit.below(length.times(EDGE_SKIN));
        let Some((found, _)) = Edge::find(p, obstacle, [start, end], range, obstacle.push_limit) else {
            return is_same;
        };
        let radius = found.radius - length.times(EDGE_SKIN * SOFT_SKIN);
        let is_thin = found.axis.length_squared().above(zero) & radius.above(zero) & found.radius.below(length);
        // A segment that begins on the wrong side must be free to come back.
        let crossing = found.crossing([start.place, end.place]);
        let is_free = crossing.touching & crossing.depth.above(found.radius);
        let turn = (end.probe.normal - start.probe.normal).length_squared();
        let is_better = is_thin & !is_free & (turn.above(self.turn) | !is_same);
        self.edge = Edge::select(is_better, Edge { radius, ..found }, self.edge);
        self.fit = T::select(is_better, fit(&found, end), self.fit);
        self.turn = T::select(is_better, turn, self.turn);
        is_better | (is_same & !is_free)
    }
}

#[inline(always)]
fn fit<P: Pack>(edge: &Edge<P::N>, end: &End<P>) -> P::N {
    across(edge, end.place - edge.centre).length() - end.probe.distance
}

struct Turned<T: Num> {
    is_turned: T::Mask,
    /// The segment, if it is turned.
    along: Vec3<T>,
    owed: Vec3<T>,
}

/// Turns a segment that has gone from `before` to `after`, both in the collider's frame, clear of an edge. One
/// that is stretched also goes back to its `length`, or it would be flung.
#[inline(always)]
fn clear_edge<T: Num>(
    edge: &Edge<T>,
    before: [Vec3<T>; 2],
    after: [Vec3<T>; 2],
    length: T,
    owed: Vec3<T>,
) -> Turned<T> {
    let zero = edge.radius.zero();
    let one = zero.constant(1.0);
    let old = [across(edge, before[0] - edge.centre), across(edge, before[1] - edge.centre)];
    let start = across(edge, after[0] - edge.centre - edge.motion);
    let flat = across(edge, after[1] - after[0]);
    // It is kept from going deeper, and not pushed out.
    let radius = edge.radius.at_most(clearance(old));
    let owed = sign(edge.axis.dot(owed));
    let crossed = owed + winding(edge.axis, old, [start, start + flat]);
    let has_crossed = crossed.abs().above(zero);
    let is_turned = has_crossed | clearance([start, start + flat]).below(radius);
    let side = sign(T::select(has_crossed, crossed, edge.axis.dot(start.cross(flat))));

    // The angle from the edge's centre: that of the tangent, or the law of cosines' if the segment ends before that.
    let distance = start.length();
    let along = after[1] - after[0];
    let shrink = (length * along.length().reciprocal_or_zero()).at_most(one);
    let width = flat.length() * shrink;
    let square_tangent = (distance * distance - radius * radius).at_least(zero);
    let touch = width.at_most(square_tangent.sqrt());
    let cos = ((square_tangent + touch * touch) * (distance * touch).times(2.0).reciprocal_or_zero()).at_most(one);
    let inwards = -start.normalized();
    let direction = inwards * cos + inwards.cross(edge.axis) * (side * (one - cos * cos).sqrt());
    let cleared = direction * width;
    Turned {
        is_turned: is_turned & direction.length_squared().above(one.times(0.5)),
        along: (along - flat) * shrink + cleared,
        owed: edge.axis * T::select(is_turned, owed + winding(edge.axis, old, [start, start + cleared]), zero),
    }
}

/// A vector as seen along an edge.
#[inline(always)]
fn across<T: Num>(edge: &Edge<T>, vector: Vec3<T>) -> Vec3<T> {
    vector - edge.axis * edge.axis.dot(vector)
}

/// A segment's distance from the origin.
#[inline(always)]
fn clearance<T: Num>([start, end]: [Vec3<T>; 2]) -> T {
    let along = end - start;
    let share = -start.dot(along) * along.length_squared().reciprocal_or_zero();
    (start + along * share.at_least(share.zero()).at_most(share.constant(1.0))).length()
}

#[inline(always)]
fn sign<T: Num>(value: T) -> T {
    let one = value.constant(1.0);
    T::select(value.above(value.zero()), one, T::select(value.below(value.zero()), -one, value.zero()))
}

/// How often the loop about a segment's path winds round an axis through the origin, as the sum over two triangles.
#[inline(always)]
fn winding<T: Num>(axis: Vec3<T>, old: [Vec3<T>; 2], new: [Vec3<T>; 2]) -> T {
    let diagonal = side(axis, new[1], old[0]);
    let first = side(axis, old[0], old[1]) + side(axis, old[1], new[1]) + diagonal;
    let second = side(axis, new[1], new[0]) + side(axis, new[0], old[0]) - diagonal;
    // A triangle holds the origin if all three of its sides agree.
    let limit = diagonal.constant(2.5);
    sign(first - first.within(limit)) + sign(second - second.within(limit))
}

#[inline(always)]
fn side<T: Num>(axis: Vec3<T>, from: Vec3<T>, to: Vec3<T>) -> T {
    sign(axis.dot(from.cross(to)))
}

/// Puts a point somewhere else, with the velocity that takes it there. The segment before it turns from `from` to `to`.
#[inline(always)]
fn move_point<P: Pack>(
    p: P,
    batch: &mut Batch,
    i: usize,
    lanes: Mask<P>,
    place: Vec3<P::N>,
    [from, to]: [Vec3<P::N>; 2],
) {
    if !p.any(lanes) {
        return;
    }
    let point = &mut batch.points[i];
    let motion = p.load3(&point.motion) + (place - p.load3(&point.now));
    let stir = p.load(&batch.stir).at_least(length_bound(place - p.load3(&point.before)));
    p.store3_where(lanes, &mut point.now, place);
    p.store3_where(lanes, &mut point.motion, motion);
    p.store_where(lanes, &mut batch.stir, stir);
    if let Some(segment) = batch.segments.get_mut(i) {
        let from = from.normalized();
        let to = to.normalized();
        let arc = Quat::from_parts((p.splat(1.0) + from.dot(to)).at_least(p.splat(1e-6)), from.cross(to));
        let old = p.load_quat(&segment.turn);
        let new = (arc * old).normalized();
        let turn = Quat::from_parts(Num::select(lanes, new.w, old.w), Vec3::select(lanes, new.vector(), old.vector()));
        p.store_quat(&mut segment.turn, turn);
    }
}
