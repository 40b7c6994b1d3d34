//! The rod model: rigid segments, joined by elastic ball joints that are preloaded against gravity.
//!
//! A step is one Gauss-Newton step on the implicit Euler objective, in the small turn t of each segment e:
//!
//! ```text
//! Σ ½ dxᵀ W dx − f·dx  +  Σ ½ K |t − t_parent|² − g·(t − t_parent) + ½ γ |t|²,     dx_next = dx + t × e
//! ```
//!
//! W and f hold a point's inertia, drag and contacts; K and g a joint's stiffness and torque; γ is tension times
//! length. It is solved exactly by one sweep to the root and one back, as in Featherstone's articulated-body method.
//! Forces are times h², and the mean point of a strand has a mass of 1.

pub mod contact;
mod prepare;
pub mod snag;
pub mod solve;

pub use prepare::prepare;
use taut::internal::{Lanes, Num, Sym3};
use taut::{Quat, Vec3};

use crate::batch::Batch;
use crate::collider::Obstacle;
use crate::pack::{Pack, length_bound};
use crate::part::Part;
use crate::step::{Roots, Scratch};

/// The stiffness of a contact or a tie, for each point of the strand. At 60 Hz a whole strand's weight then sinks in
/// by 0.05 mm.
pub const PENALTY: f32 = 50.0;

/// A rigid segment, the joint at its start and the point at its end.
#[derive(Clone, Copy, Default)]
pub struct Segment {
    /// As it was authored.
    along: Vec3<Lanes>,
    pub mass: Lanes,
    pub stiffness: Lanes,
    /// The torque with which the joint holds up the authored style.
    pub preload: Vec3<Lanes>,
    /// Its rotation since then.
    pub turn: Quat<Lanes>,
    /// The magnitude of its tension times its length, in the last step.
    pub tension: Lanes,
}

impl Segment {
    pub fn reset(&mut self) {
        self.turn = Quat::default();
        self.tension = Lanes::ZERO;
    }
}

/// What a step keeps about one point and the segment before it.
#[derive(Clone, Copy, Default)]
pub struct Row {
    /// W.
    weight: Sym3<Lanes>,
    /// f. After the solve it is what is left of f for the strand to carry.
    force: Vec3<Lanes>,
    /// If the segment touches between its ends: what that adds to the weight of its turn.
    pivot: Option<Sym3<Lanes>>,
    /// The move that would keep its velocity.
    coast: Vec3<Lanes>,
    /// The solution is t = turn + follow · t_parent − Σ yielding[k] dx[k], where dx is the joint's move.
    turn: Vec3<Lanes>,
    follow: Sym3<Lanes>,
    yielding: [Vec3<Lanes>; 3],
}

#[inline(always)]
pub fn step<P: Pack>(
    p: P,
    batch: &mut Batch,
    part: &Part,
    roots: &Roots<P::N>,
    obstacles: &[Obstacle],
    scratch: &mut Scratch,
) {
    let travel = load_points(p, batch, part, roots, scratch);
    if part.tuning.wind != Vec3::ZERO {
        blow(p, batch, part, roots, &mut scratch.rows);
    }
    if batch.tied {
        tie(p, batch, &mut scratch.rows);
    }
    scratch.snags.clear();
    for obstacle in obstacles {
        contact::collide(p, batch, part, roots, obstacle, travel, scratch);
    }
    (0..batch.pins).for_each(|row| roots.prefetch(row));
    scratch.snags.eliminate(p, batch, part, roots, &mut scratch.rows);
    solve::apply(p, batch, &mut scratch.rows);
}

fn penalty(batch: &Batch) -> f32 {
    PENALTY * batch.points.len() as f32
}

/// m (dx − coast − g) + damping m dx + drag m (dx − lag) = 0 for a point on its own, where staying still in the
/// world is a move of `lag`. Returns a bound on how far any point coasts.
#[inline(always)]
fn load_points<P: Pack>(p: P, batch: &mut Batch, part: &Part, roots: &Roots<P::N>, scratch: &mut Scratch) -> P::N {
    let drag = part.settings.air_drag as f32 * part.tuning.h;
    let inertia = p.splat(1.0 / part.tuning.decay + drag);
    let drag = p.splat(drag);
    let gravity = roots.local(p, part.tuning.gravity);
    let mut travel = p.splat(0.0);
    for i in batch.pins..batch.points.len() {
        let point = &mut batch.points[i];
        let row = &mut scratch.rows[i];
        let mass = p.load(&batch.segments[i].mass);
        let now = p.load3(&point.now);
        let (start, motion) = roots.carried(p, point);
        let lag = start - now;
        let coast = lag + motion;
        let mut pull = coast + gravity + lag * drag;
        if let Some(push) = scratch.pushes.get(i) {
            pull += roots.poses[0].rotation.unrotate(p.load3(push));
        }
        travel = travel.at_least(length_bound(coast));
        p.store3(&mut point.before, now);
        p.store3(&mut point.motion, -lag);
        row.pivot = None;
        p.store3(&mut row.coast, coast);
        p.store3(&mut row.force, pull * mass);
        p.store_sym(&mut row.weight, Sym3::from_diagonal(Vec3::splat(mass * inertia)));
    }
    travel
}

/// Wind pushes only across a segment.
#[inline(always)]
fn blow<P: Pack>(p: P, batch: &Batch, part: &Part, roots: &Roots<P::N>, rows: &mut [Row]) {
    let [with_cos, with_sin] = part.tuning.gust;
    let [cos, sin] = &batch.gust_lag;
    let gust = p.splat(1.0) + p.splat(with_cos) * p.load(cos) + p.splat(with_sin) * p.load(sin);
    let wind = roots.local(p, part.tuning.wind) * gust;
    for (i, row) in rows[..batch.points.len()].iter_mut().enumerate().skip(batch.pins) {
        let along = p.load3(&batch.points[i].now) - p.load3(&batch.points[i - 1].now);
        let across = wind - along * (wind.dot(along) * along.length_squared().reciprocal_or_zero());
        let force = p.load3(&row.force) + across * p.load(&batch.segments[i].mass);
        p.store3(&mut row.force, force);
    }
}

/// Pinned points beyond the root are held by firm springs.
#[inline(always)]
fn tie<P: Pack>(p: P, batch: &Batch, rows: &mut [Row]) {
    for (i, row) in rows[..batch.points.len()].iter_mut().enumerate().skip(batch.pins) {
        let firm = (p.splat(1.0) - p.load(&batch.rest[i].free)) * p.splat(penalty(batch));
        let force = p.load3(&row.force) + (p.load3(&batch.rest[i].place) - p.load3(&batch.points[i].now)) * firm;
        let diagonal = p.load3(&row.weight.diagonal) + Vec3::splat(firm);
        p.store3(&mut row.force, force);
        p.store3(&mut row.weight.diagonal, diagonal);
    }
}
