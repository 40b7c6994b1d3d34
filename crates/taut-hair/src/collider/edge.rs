//! The part of a collider that is thin or sharp enough to slip between a segment's ends, as a rounded edge.
//!
//! Along a segment e the distance is f(s), with the slope g = n·e. If the surface is a ball, a rod or an edge of
//! radius ρ, then (f + ρ)² is a parabola in s, and the two ends give both ρ and the parabola's lowest point:
//!
//! ```text
//! (f₀ + ρ) + (f₁ + ρ) = (g₁ − g₀) / (1 − n₀·n₁),        s = −(f₀ + ρ) g₀ / ((f₁ + ρ) g₁ − (f₀ + ρ) g₀)
//! ```
//!
//! At a corner the two ends disagree about ρ, and the lesser holds:
//! ρ₀ − ρ₁ = ((f₁ − f₀)(1 + n₀·n₁) − g₀ − g₁) / (1 − n₀·n₁).
//! Its lowest point is sought where the tangents at the two ends meet.
//!
//! The edge is found where the step begins. It knows the segment's side, so the segment's distance from it has a sign
//! wherever the step takes them, and however fast.

use taut::Vec3;
use taut::internal::{Lanes, Num};

use super::{Obstacle, Probe};
use crate::pack::{Mask, One, Pack, Placement};

/// The points alone keep a segment out of a surface whose radius is this many times its length, to within a sixteenth
/// of that length. So hair on a head costs no more than its points.
pub const BLUNT: f64 = 2.0;
/// Normals that are this far apart tell a corner from a curve. Closer ones may differ only by a field's errors.
pub const CLEAR_TURN: f64 = 0.25;
/// A segment keeps this share of its length from an edge, so that a load does not press it in.
pub const EDGE_SKIN: f64 = 1.0 / 64.0;
/// The most probes between a segment's ends.
pub const EDGE_PROBES: usize = 6;
/// The search on a round surface ends where the cosine between the segment and the normal is less than this.
pub const LEVEL_SLOPE: f64 = 0.02;
/// An edge is a point's nearest surface if the cosine between their normals is over this.
pub const SAME_WAY: f64 = 0.95;
/// An edge that has passed through a bent strand may be abreast of neither segment at the bend. So behind a segment,
/// what counts as abreast widens by this much for each unit of depth.
pub const WIDENING: f64 = 0.5;

/// A probed end of a segment, in the collider's frame.
#[derive(Clone, Copy)]
pub struct End<P: Pack> {
    /// The lanes in which the probe is good.
    pub seen: Mask<P>,
    pub place: Vec3<P::N>,
    pub probe: Probe<P::N>,
    /// How deep it may stay.
    pub allowance: P::N,
    /// Whether the strand stops here, so that an edge may go round it.
    pub is_tip: bool,
}

/// An endless cylinder. A segment e is on its right side while it lies towards e × `axis`.
#[derive(Clone, Copy, Default)]
pub struct Edge<T> {
    pub centre: Vec3<T>,
    /// Zero in a lane that has no edge.
    pub axis: Vec3<T>,
    pub radius: T,
    /// How far bending moves it in the present step.
    pub motion: Vec3<T>,
}

/// Where a segment meets an edge.
pub struct Crossing<T: Num> {
    pub touching: T::Mask,
    /// The share of the way along the segment.
    pub share: T,
    pub normal: Vec3<T>,
    pub depth: T,
}

impl<T: Num> Edge<T> {
    /// The edge that a segment may meet within `range`, if there is one in any lane. It is made thinner if the
    /// segment would start deeper in it than `push_limit`.
    ///
    /// The mask says where it is round, and is the surface nearest to the last end. That end then needs no contact of
    /// its own, whose plane would stand in the way of a strand that slides over the edge.
    #[inline(always)]
    pub fn find<P: Pack<N = T>>(
        p: P,
        obstacle: &Obstacle,
        [first, last]: [&End<P>; 2],
        range: T,
        push_limit: f32,
    ) -> Option<(Self, T::Mask)> {
        let zero = p.splat(0.0);
        let along = last.place - first.place;
        let length = along.length();
        let slopes = [first.probe.normal.dot(along), last.probe.normal.dot(along)];
        let curve = slopes[1] - slopes[0];
        let turn = last.probe.normal - first.probe.normal;
        let mean = (first.probe.distance + last.probe.distance).times(0.5);
        let square_turn = turn.length_squared();
        let rise = last.probe.distance - first.probe.distance;
        // (ρ₀ − ρ₁) / 2, times the square of the turn.
        let skew = rise * (p.splat(2.0) - square_turn.times(0.5)) - slopes[0] - slopes[1];
        let skew = T::select(square_turn.above(p.splat((CLEAR_TURN * CLEAR_TURN) as f32)), skew, zero);
        let mut sharp = first.seen
            & last.seen
            & length.above(p.splat(obstacle.shortest_segment()))
            & (mean - length.times(0.5)).below(range)
            & curve.above(zero)
            & (curve - skew.abs()).below(square_turn * (mean + length.times(BLUNT)));
        if !p.any(sharp) {
            return None;
        }
        let radius = ((curve - skew.abs()) * square_turn.reciprocal_or_zero() - mean).at_least(zero);
        let radius = radius.at_most(length.times(BLUNT));
        let is_round = skew.abs().below(square_turn * length.times(EDGE_SKIN));
        let straddles = sharp & slopes[0].below(zero) & slopes[1].above(zero);
        let Station { share, probe } = lowest(p, obstacle, [first, last], straddles, is_round, range + length);
        if last.is_tip {
            // How far the edge lies beyond the tip, against its radius.
            sharp = sharp & (-slopes[1] * (last.probe.distance + radius)).below(radius * length);
        }
        // As the surface becomes blunt, the segment may cut as deep as its points would let it.
        let cut = (radius - length).at_least(zero).times((1.0 / (8.0 * BLUNT) + EDGE_SKIN) / (BLUNT - 1.0));
        let gap = obstacle.gap(p, probe.distance, first.allowance.at_least(last.allowance));
        let gap = (gap + cut - length.times(EDGE_SKIN)).at_least(-p.splat(push_limit));
        let centre = first.place + along * share - probe.normal * (probe.distance + radius);
        let axis = Vec3::select(sharp, probe.normal.cross(turn).normalized(), Vec3::splat(zero));
        let offset = last.place - centre;
        let radial = offset - axis * axis.dot(offset);
        let covers = sharp & is_round & radial.dot(last.probe.normal).above(radial.length().times(SAME_WAY));
        Some((Self { centre, axis, radius: radius + probe.distance - gap, motion: probe.motion }, covers))
    }

    #[inline(always)]
    pub fn select(mask: T::Mask, yes: Self, no: Self) -> Self {
        Self {
            centre: Vec3::select(mask, yes.centre, no.centre),
            axis: Vec3::select(mask, yes.axis, no.axis),
            radius: T::select(mask, yes.radius, no.radius),
            motion: Vec3::select(mask, yes.motion, no.motion),
        }
    }

    /// Raises `marks` above zero in the lanes that have an edge.
    #[inline(always)]
    pub fn mark<P: Pack<N = T>>(&self, p: P, marks: &mut Lanes) {
        let marked = p.load(marks) + self.axis.length_squared();
        p.store(marks, marked);
    }

    /// Where it is at the step's end, in a frame that then has this place in the collider's.
    #[inline(always)]
    pub fn seen_from(&self, frame: &Placement<T>) -> Self {
        Self {
            centre: frame.axes.transposed_times(self.centre + self.motion - frame.origin),
            axis: frame.axes.transposed_times(self.axis),
            radius: self.radius,
            motion: frame.axes.transposed_times(self.motion),
        }
    }

    /// depth = radius − n·(start − centre), for n along e × axis. Past the segment's ends the edge's radius falls away
    /// as a circle's does.
    #[inline(always)]
    pub fn crossing(&self, [start, end]: [Vec3<T>; 2]) -> Crossing<T> {
        let zero = self.radius.zero();
        let across = (end - start).cross(self.axis);
        let width = across.length();
        let per_width = width.reciprocal_or_zero();
        let normal = across * per_width;
        let height = normal.dot(start - self.centre);
        let abreast = self.axis.cross(normal).dot(self.centre - start);
        let within = abreast.at_least(zero).at_most(width);
        let past = (abreast - within).abs();
        let rounded = self.radius.at_least(zero);
        let depth = (rounded * rounded - past * past).at_least(zero).sqrt() + self.radius.at_most(zero) - height;
        let is_abreast = !past.above(rounded - height.at_most(zero).times(WIDENING));
        Crossing {
            touching: width.above(zero) & is_abreast & depth.above(zero),
            share: within * per_width,
            normal,
            depth,
        }
    }
}

/// A probe at a share of the way along a segment.
#[derive(Clone, Copy)]
struct Station<T> {
    share: T,
    probe: Probe<T>,
}

impl<T: Num> Station<T> {
    #[inline(always)]
    fn select(mask: T::Mask, yes: Self, no: Self) -> Self {
        let probe = Probe {
            distance: T::select(mask, yes.probe.distance, no.probe.distance),
            normal: Vec3::select(mask, yes.probe.normal, no.probe.normal),
            motion: Vec3::select(mask, yes.probe.motion, no.probe.motion),
        };
        Self { share: T::select(mask, yes.share, no.share), probe }
    }
}

/// A segment's nearest point. That is between its ends where it `straddles` the surface. Elsewhere the nearer end stands
/// for it, unless the farther one sees a corner that is abreast of the segment.
#[inline(always)]
fn lowest<P: Pack>(
    p: P,
    obstacle: &Obstacle,
    ends: [&End<P>; 2],
    straddles: Mask<P>,
    is_round: Mask<P>,
    range: P::N,
) -> Station<P::N> {
    let zero = p.splat(0.0);
    let along = ends[1].place - ends[0].place;
    let level = along.length().times(LEVEL_SLOPE);
    let mut low = Station { share: zero, probe: ends[0].probe };
    let mut high = Station { share: p.splat(1.0), probe: ends[1].probe };
    let square = along.length_squared();
    let first_is_nearer = low.probe.distance.below(high.probe.distance);
    let first_is_abreast = (-low.probe.normal.dot(along) * low.probe.distance).below(square);
    let last_is_abreast = (high.probe.normal.dot(along) * high.probe.distance).below(square);
    let by_first =
        (first_is_nearer & (straddles | !last_is_abreast)) | (!first_is_nearer & !straddles & first_is_abreast);
    let mut best = Station::select(by_first, low, high);
    let mut searching = straddles;
    for _ in 0..EDGE_PROBES {
        if !p.any(searching) {
            break;
        }
        let share = guess(low, high, along, is_round);
        let found = Station { share, probe: obstacle.probe(p, searching, ends[0].place + along * share, range) };
        let slope = found.probe.normal.dot(along);
        best = Station::select(searching & found.probe.distance.below(best.probe.distance), found, best);
        low = Station::select(searching & slope.below(zero), found, low);
        high = Station::select(searching & !slope.below(zero), found, high);
        searching = searching & (slope.abs().above(level) | !is_round);
    }
    // The blend of the normals on either side that is square to the segment. It is right at a crease too.
    let blend = low.probe.normal * high.probe.normal.dot(along) - high.probe.normal * low.probe.normal.dot(along);
    best.probe.normal = Vec3::select(straddles, blend.normalized(), best.probe.normal);
    best
}

/// Where the lowest point would be between two stations, if the surface were round, or else if it had flat faces.
#[inline(always)]
fn guess<T: Num>(low: Station<T>, high: Station<T>, along: Vec3<T>, is_round: T::Mask) -> T {
    let width = high.share - low.share;
    let fall = -low.probe.normal.dot(along) * width;
    let rise = high.probe.normal.dot(along) * width;
    let step = high.probe.distance - low.probe.distance;
    let skew = step * (high.probe.normal - low.probe.normal).length_squared().times(0.5);
    let part = T::select(is_round, (fall + rise - skew) * fall, rise - step);
    let whole = T::select(is_round, part + (fall + rise + skew) * rise, rise + fall);
    low.share + width * (part * whole.reciprocal_or_zero()).at_least(width.zero()).at_most(width.constant(1.0))
}

impl Obstacle {
    /// How deep a segment of its frame lies in an edge.
    pub fn segment_depth(&self, places: [Vec3; 2]) -> f32 {
        let length = (places[1] - places[0]).length();
        if length <= self.shortest_segment() {
            return 0.0;
        }
        let range = self.margin + length;
        let [first, last] = places.map(|place| End {
            seen: true,
            place,
            probe: self.probe_one(place, range),
            allowance: 0.0,
            is_tip: false,
        });
        let crossing =
            Edge::find(One(0), self, [&first, &last], range, f32::MAX).map(|(edge, _)| edge.crossing(places));
        crossing.filter(|crossing| crossing.touching).map_or(0.0, |crossing| crossing.depth)
    }
}
