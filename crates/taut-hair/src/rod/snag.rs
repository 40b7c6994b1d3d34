//! Segments against edges, and points against plates, as terms in a rod's step.
//!
//! A segment that misses its support for one step falls by 2.7 mm, which is through a thin rod. So where an edge is
//! near, the step is solved again with a firm spring wherever the last solution ended in one: an active set.
//! A spring that pulls is let go, but not in the last passes, which must leave no segment without its support.
//!
//! A touch at a share s along a segment e sees the move (1 − s) dx₀ + s dx₁, where dx₁ − dx₀ = t × e. Its cost is that
//! of the same touch shared between the two ends, less ½ s (1 − s) (t × e)ᵀ W (t × e), which lets the segment pivot.

use taut::Vec3;
use taut::internal::{Lanes, Num, Sym3};

use super::contact::{Touch, between, outer};
use super::solve::{Layout, eliminate};
use super::{Row, penalty};
use crate::batch::Batch;
use crate::collider::edge::Crossing;
use crate::collider::{Edge, Face};
use crate::pack::Pack;
use crate::part::Part;
use crate::step::Roots;

/// The most solves after the first.
pub const EDGE_PASSES: usize = 8;
/// Those of them that may let go.
pub const RELEASE_PASSES: usize = 5;
/// A touch is moved once a segment is deeper in an edge than its spring knows of, by this share of its length.
pub const EDGE_TOLERANCE: f64 = 1.0 / 256.0;

/// Something that a segment must not pass through, in the root frame at the step's end.
#[derive(Clone)]
enum Barrier {
    Edge(Edge<Lanes>),
    Face(Face<Lanes>),
}

#[derive(Clone)]
struct Snag {
    /// The point at the segment's end.
    point: usize,
    barrier: Barrier,
    /// The move that would keep a point still on it.
    drift: Vec3<Lanes>,
    /// Friction, as a damper.
    grip: Lanes,
}

/// A firm spring that wants n·dx = `wanted` at `share` of the way along a segment.
#[derive(Clone, Copy, Default)]
struct Hold {
    /// Zero if there is none.
    normal: Vec3<Lanes>,
    share: Lanes,
    wanted: Lanes,
    drift: Vec3<Lanes>,
    grip: Lanes,
    /// How far the last solution fell short of that, or of a deeper touch that has been found since.
    shortfall: Lanes,
}

/// Where a solution leaves a point, and its move in the linear model.
#[derive(Clone, Copy, Default)]
struct Outcome {
    place: Vec3<Lanes>,
    moved: Vec3<Lanes>,
}

#[derive(Clone, Default)]
pub struct Snags {
    list: Vec<Snag>,
    /// The points at the ends of their segments, each once.
    points: Vec<usize>,
    /// These have an item for each point. A segment has one hold for edges and one for faces, so that it can lie along
    /// a plate and over its rim. `loads` are W and f without the holds.
    holds: Vec<[Hold; 2]>,
    loads: Vec<(Sym3<Lanes>, Vec3<Lanes>)>,
    outcomes: Vec<Outcome>,
}

impl Snags {
    pub fn clear(&mut self) {
        self.list.clear();
    }

    #[inline(always)]
    pub fn add_edge<P: Pack>(&mut self, p: P, point: usize, edge: Edge<P::N>, drift: Vec3<P::N>, grip: P::N) {
        let mut stored = Edge::default();
        p.store3(&mut stored.centre, edge.centre);
        p.store3(&mut stored.axis, edge.axis);
        p.store(&mut stored.radius, edge.radius);
        let mut snag = Snag { point, barrier: Barrier::Edge(stored), drift: Vec3::default(), grip: Lanes::ZERO };
        p.store3(&mut snag.drift, drift);
        p.store(&mut snag.grip, grip);
        self.list.push(snag);
    }

    /// A face has no friction, since its point's own contact has.
    #[inline(always)]
    pub fn add_face<P: Pack>(&mut self, p: P, point: usize, face: Face<P::N>) {
        let mut stored = Face::default();
        p.store3(&mut stored.origin, face.origin);
        p.store3(&mut stored.normal, face.normal);
        self.list.push(Snag { point, barrier: Barrier::Face(stored), drift: Vec3::default(), grip: Lanes::ZERO });
    }

    /// Eliminates the step, with the touches that it turns out to have.
    #[inline(always)]
    pub fn eliminate<P: Pack>(&mut self, p: P, batch: &Batch, part: &Part, roots: &Roots<P::N>, rows: &mut [Row]) {
        for pass in 0..=EDGE_PASSES {
            let is_snagged = !self.list.is_empty();
            if is_snagged && pass == 0 {
                self.start(batch, rows);
                self.take_hold(p, batch, true);
            } else if pass > 0 && !(is_snagged && self.revise(p, batch, rows, pass <= RELEASE_PASSES)) {
                break;
            }
            if is_snagged {
                self.press(p, batch, rows);
            }
            eliminate(p, batch, part, roots, rows);
        }
    }

    fn start(&mut self, batch: &Batch, rows: &[Row]) {
        let count = batch.points.len();
        self.points.clear();
        self.points.extend(self.list.iter().map(|snag| snag.point));
        self.points.sort_unstable();
        self.points.dedup();
        self.holds.resize(count, Default::default());
        self.loads.resize(count, Default::default());
        self.outcomes.resize(count, Outcome::default());
        for &i in &self.points {
            self.holds[i] = Default::default();
            self.loads[i - 1] = (rows[i - 1].weight, rows[i - 1].force);
            self.loads[i] = (rows[i].weight, rows[i].force);
        }
    }

    /// Looks at the last solution, and says whether that changes any hold.
    #[inline(always)]
    fn revise<P: Pack>(&mut self, p: P, batch: &Batch, rows: &[Row], may_release: bool) -> bool {
        let zero = p.splat(0.0);
        let mut layout = Layout::new(p, batch);
        let last = self.points[self.points.len() - 1];
        for (i, row) in rows[..=last].iter().enumerate().skip(batch.pins) {
            layout.extend(p, &batch.points[i], &batch.segments[i], row);
            p.store3(&mut self.outcomes[i].place, layout.place);
            p.store3(&mut self.outcomes[i].moved, layout.moved);
        }
        let mut released = false;
        for (i, kind) in self.points.iter().flat_map(|&i| [(i, 0), (i, 1)]) {
            let hold = &mut self.holds[i][kind];
            let normal = p.load3(&hold.normal);
            let is_held = normal.length_squared().above(zero);
            let moves = [p.load3(&self.outcomes[i - 1].moved), p.load3(&self.outcomes[i].moved)];
            let shortfall = p.load(&hold.wanted) - normal.dot(between(moves, p.load(&hold.share)));
            let known = shortfall.at_least(zero) + p.load(&batch.rest[i].length).times(EDGE_TOLERANCE);
            p.store(&mut hold.shortfall, Num::select(is_held, known, zero));
            if may_release {
                let pulls = is_held & shortfall.below(zero);
                released |= p.any(pulls);
                p.store3(&mut hold.normal, Vec3::select(pulls, Vec3::splat(zero), normal));
            }
        }
        self.take_hold(p, batch, false) || released
    }

    /// Gives each segment the deepest touch that is new in the last solution, or at first in a strand that keeps still
    /// on the edges. Returns whether there was any.
    #[inline(always)]
    fn take_hold<P: Pack>(&mut self, p: P, batch: &Batch, is_first: bool) -> bool {
        let mut any = false;
        for snag in &self.list {
            let i = snag.point;
            let drift = p.load3(&snag.drift);
            let (places, moves) = if is_first {
                ([p.load3(&batch.points[i - 1].now) + drift, p.load3(&batch.points[i].now) + drift], [drift; 2])
            } else {
                let [start, end] = [&self.outcomes[i - 1], &self.outcomes[i]];
                ([p.load3(&start.place), p.load3(&end.place)], [p.load3(&start.moved), p.load3(&end.moved)])
            };
            let Crossing { touching, share, normal, depth } = match &snag.barrier {
                Barrier::Edge(Edge { centre, axis, radius, .. }) => {
                    Edge { centre: p.load3(centre), axis: p.load3(axis), radius: p.load(radius), motion: drift }
                        .crossing(places)
                }
                Barrier::Face(_) if is_first => continue,
                Barrier::Face(Face { origin, normal }) => {
                    Face { origin: p.load3(origin), normal: p.load3(normal) }.crossing(places[1])
                }
            };
            let hold = &mut self.holds[i][usize::from(matches!(snag.barrier, Barrier::Face(_)))];
            let deeper = touching & depth.above(p.load(&hold.shortfall));
            if !p.any(deeper) {
                continue;
            }
            any = true;
            p.store3_where(deeper, &mut hold.normal, normal);
            p.store3_where(deeper, &mut hold.drift, drift);
            p.store_where(deeper, &mut hold.share, share);
            p.store_where(deeper, &mut hold.wanted, depth + normal.dot(between(moves, share)));
            p.store_where(deeper, &mut hold.grip, p.load(&snag.grip));
            p.store_where(deeper, &mut hold.shortfall, depth);
        }
        any
    }

    /// Loads the rows with the holds.
    #[inline(always)]
    fn press<P: Pack>(&self, p: P, batch: &Batch, rows: &mut [Row]) {
        for i in self.points.iter().flat_map(|&i| [i - 1, i]) {
            (rows[i].weight, rows[i].force) = self.loads[i];
            rows[i].pivot = None;
        }
        let zero = p.splat(0.0);
        let firm = p.splat(penalty(batch));
        for (i, kind) in self.points.iter().flat_map(|&i| [(i, 0), (i, 1)]) {
            let hold = &self.holds[i][kind];
            let normal = p.load3(&hold.normal);
            let is_held = normal.length_squared().above(zero);
            if !p.any(is_held) {
                continue;
            }
            let share = p.load(&hold.share);
            let rest = p.splat(1.0) - share;
            let drift = p.load3(&hold.drift);
            let grip = p.load(&hold.grip);
            let force = normal * (p.load(&hold.wanted) * firm) + (drift - normal * normal.dot(drift)) * grip;
            let touch = Touch { normal, hold: firm, grip, force }.only(is_held);
            touch.add_to(p, &mut rows[i - 1], rest);
            touch.add_to(p, &mut rows[i], share);

            let along = p.load3(&batch.points[i].now) - p.load3(&batch.points[i - 1].now);
            let about_normal = outer(along.cross(normal), touch.hold - touch.grip, touch.grip * along.length_squared());
            let freed = (about_normal + outer(along, -touch.grip, zero)).scaled(-(share * rest));
            let pivot = rows[i].pivot.get_or_insert(Sym3::default());
            let sum = p.load_sym(pivot) + freed;
            p.store_sym(pivot, sum);
        }
    }
}
