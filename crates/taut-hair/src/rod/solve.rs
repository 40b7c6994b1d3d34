//! The two sweeps that solve a rod's step.

use taut::internal::{Mat3, Num, Sym3};
use taut::{Quat, Vec3};

use super::{Row, Segment};
use crate::batch::{Batch, Point};
use crate::pack::{Pack, length_bound};
use crate::part::Part;
use crate::step::Roots;

/// A jerk brings tension that the last step knew nothing of. This share of the pull that a segment would feel if its
/// end were held stands in for it.
pub const SUDDEN_TENSION: f64 = 0.1;
/// Added to a block's diagonal, as a share of its trace, so that rounding cannot make it indefinite.
pub const ROUNDING_GUARD: f64 = 1e-6;

/// L D Lᵀ of a positive-definite matrix. An explicit inverse would lose every digit beside a firm contact.
struct Factors<T> {
    yx: T,
    zx: T,
    zy: T,
    /// 1 / D.
    pivots: Vec3<T>,
}

impl<T: Num> Factors<T> {
    #[inline(always)]
    fn new(m: Sym3<T>, floor: T) -> Self {
        let one = floor.constant(1.0);
        let x = one / m.diagonal.x.at_least(floor);
        let yx = m.xy * x;
        let zx = m.xz * x;
        let y = one / (m.diagonal.y - yx * m.xy).at_least(floor);
        let coupling = m.yz - zx * m.xy;
        let zy = coupling * y;
        let z = one / (m.diagonal.z - zx * m.xz - zy * coupling).at_least(floor);
        Self { yx, zx, zy, pivots: Vec3::new(x, y, z) }
    }

    #[inline(always)]
    fn solve(&self, v: Vec3<T>) -> Vec3<T> {
        let y = v.y - self.yx * v.x;
        let z = (v.z - self.zx * v.x - self.zy * y) * self.pivots.z;
        let y = y * self.pivots.y - self.zy * z;
        Vec3::new(v.x * self.pivots.x - self.zx * z - self.yx * y, y, z)
    }

    /// `factor` times the inverse.
    #[inline(always)]
    fn inverse_times(&self, factor: T) -> Sym3<T> {
        let d = self.pivots * factor;
        let corner = self.yx * self.zy - self.zx;
        let xz = corner * d.z;
        let yz = -self.zy * d.z;
        let lean = self.yx * d.y;
        let diagonal = Vec3::new(d.x + self.yx * lean + corner * xz, d.y - self.zy * yz, d.z);
        Sym3 { diagonal, xy: corner * yz - lean, xz, yz }
    }
}

/// The least cost of all that lies beyond a point, for its move dx and the turn t of the segment before it:
/// ½ dxᵀ A dx + dxᵀ B t + ½ tᵀ C t − force·dx − torque·t.
struct Beyond<T> {
    a: Sym3<T>,
    /// By rows.
    b: [Vec3<T>; 3],
    c: Sym3<T>,
    force: Vec3<T>,
    torque: Vec3<T>,
}

impl<T: Num> Beyond<T> {
    /// Moves the point of reference back along the segment: dx becomes dx + t × e.
    #[inline(always)]
    fn cross_segment(&mut self, e: Vec3<T>) {
        let Sym3 { diagonal: d, xy, xz, yz } = self.a;
        let old = self.b;
        let new = [
            old[0] + e.cross(Vec3::new(d.x, xy, xz)),
            old[1] + e.cross(Vec3::new(xy, d.y, yz)),
            old[2] + e.cross(Vec3::new(xz, yz, d.z)),
        ];
        // C += [e]× B_new + ([e]× B_old)ᵀ. These are the rows of the two products.
        let n = crossed(e, new);
        let o = crossed(e, old);
        let diagonal = Vec3::new(n[0].x + o[0].x, n[1].y + o[1].y, n[2].z + o[2].z);
        self.c = self.c + Sym3 { diagonal, xy: n[0].y + o[1].x, xz: n[0].z + o[2].x, yz: n[1].z + o[2].y };
        self.b = new;
        self.torque += e.cross(self.force);
    }
}

/// The rows of [e]× M, from those of M.
#[inline(always)]
fn crossed<T: Num>(e: Vec3<T>, m: [Vec3<T>; 3]) -> [Vec3<T>; 3] {
    [m[2] * e.y - m[1] * e.z, m[0] * e.z - m[2] * e.x, m[1] * e.x - m[0] * e.y]
}

/// The torque on a segment from its joint, whose energy is 4 k (1 − w) − 2 P·v for a relative rotation (w, v).
#[inline(always)]
fn joint_torque<T: Num>(parent: Quat<T>, own: Quat<T>, stiffness: T, preload: Vec3<T>) -> Vec3<T> {
    let bend = own * parent.inverse();
    let preload = parent.rotate(preload);
    let torque = preload * bend.w + bend.vector().cross(preload) - bend.vector() * (stiffness + stiffness);
    Vec3::select(bend.w.below(stiffness.zero()), -torque, torque)
}

/// From the tip to the root: finds each segment's best turn, for any move of its joint and any turn of its parent.
#[inline(always)]
pub fn eliminate<P: Pack>(p: P, batch: &Batch, part: &Part, roots: &Roots<P::N>, rows: &mut [Row]) {
    let zero = p.splat3(Vec3::ZERO);
    let damped = p.splat(1.0 + part.settings.bend_damping as f32 / part.tuning.h);
    let nothing = Sym3::from_diagonal(zero);
    let mut beyond = Beyond { a: nothing, b: [zero; 3], c: nothing, force: zero, torque: zero };
    for i in (batch.pins..batch.points.len()).rev() {
        roots.prefetch(batch.pins + batch.points.len() - 1 - i);
        let segment = &batch.segments[i];
        let row = &mut rows[i];
        let e = p.load3(&batch.points[i].now) - p.load3(&batch.points[i - 1].now);
        let parent = p.load_quat(&batch.segments[i - 1].turn);
        let own = p.load_quat(&segment.turn);
        let stiffness = p.load(&segment.stiffness);
        let spring = joint_torque(parent, own, stiffness, p.load3(&segment.preload));
        let k = stiffness * damped;

        beyond.a = beyond.a + p.load_sym(&row.weight);
        beyond.force += p.load3(&row.force);
        beyond.cross_segment(e);
        if let Some(pivot) = &row.pivot {
            beyond.c = beyond.c + p.load_sym(pivot);
        }
        let tension = p.load(&segment.tension).at_least(beyond.force.dot(e).abs().times(SUDDEN_TENSION));
        let Beyond { a, b, c, force, torque } = beyond;
        let own_weight = k + tension + c.trace().abs().times(ROUNDING_GUARD);
        let block = Factors::new(Sym3 { diagonal: c.diagonal + Vec3::splat(own_weight), ..c }, k);

        let turn = block.solve(torque + spring);
        let follow = block.inverse_times(k);
        let yielding = [block.solve(b[0]), block.solve(b[1]), block.solve(b[2])];
        let given = Sym3::products(b, yielding);
        let held = follow.scaled(-k);
        beyond = Beyond {
            a: Sym3 {
                diagonal: a.diagonal - given.diagonal,
                xy: a.xy - given.xy,
                xz: a.xz - given.xz,
                yz: a.yz - given.yz,
            },
            b: [yielding[0] * k, yielding[1] * k, yielding[2] * k],
            c: Sym3 { diagonal: held.diagonal + Vec3::splat(k), ..held },
            force: force - Vec3::new(b[0].dot(turn), b[1].dot(turn), b[2].dot(turn)),
            torque: turn * k - spring,
        };
        p.store3(&mut row.turn, turn);
        p.store_sym(&mut row.follow, follow);
        p.store3(&mut row.yielding[0], yielding[0]);
        p.store3(&mut row.yielding[1], yielding[1]);
        p.store3(&mut row.yielding[2], yielding[2]);
    }
}

/// From the root to the tip: turns the segments and lays them end to end, which keeps every length exact.
pub struct Layout<T> {
    /// Where the last point lands, and its move in the linear model.
    pub place: Vec3<T>,
    pub moved: Vec3<T>,
    /// Where it was, and the turn of the segment before it.
    before: Vec3<T>,
    turn: Vec3<T>,
}

impl<T: Num> Layout<T> {
    #[inline(always)]
    pub fn new<P: Pack<N = T>>(p: P, batch: &Batch) -> Self {
        let zero = p.splat3(Vec3::ZERO);
        let place = p.load3(&batch.points[batch.pins - 1].now);
        Self { place, moved: zero, before: place, turn: zero }
    }

    /// Lays the next segment, and returns its new rotation.
    #[inline(always)]
    pub fn extend<P: Pack<N = T>>(&mut self, p: P, point: &Point, segment: &Segment, row: &Row) -> Quat<T> {
        let [x, y, z] = &row.yielding;
        let yielding = Mat3 { x: p.load3(x), y: p.load3(y), z: p.load3(z) };
        self.turn = (p.load3(&row.turn) + p.load_sym(&row.follow) * self.turn - yielding * self.moved).flushed();
        let before = p.load3(&point.before);
        self.moved += self.turn.cross(before - std::mem::replace(&mut self.before, before));

        let old = p.load_quat(&segment.turn);
        let half = self.turn * p.splat(0.5);
        let vector = old.vector() + half * old.w + half.cross(old.vector());
        let rotation = Quat::from_parts(old.w - half.dot(old.vector()), vector).normalized();
        self.place += rotation.rotate(p.load3(&segment.along));
        rotation
    }
}

/// Takes the step that was solved.
#[inline(always)]
pub fn apply<P: Pack>(p: P, batch: &mut Batch, rows: &mut [Row]) {
    let zero = p.splat3(Vec3::ZERO);
    let free = batch.pins..batch.points.len();
    let mut stir = zero.x;
    let mut layout = Layout::new(p, batch);
    for i in free.clone() {
        let point = &mut batch.points[i];
        let segment = &mut batch.segments[i];
        let row = &mut rows[i];
        let rotation = layout.extend(p, point, segment, row);
        let Layout { place, moved, before, .. } = layout;
        let motion = p.load3(&point.motion);
        let carried = p.load3(&row.force) - p.load_sym(&row.weight) * moved;
        p.store_quat(&mut segment.turn, rotation);
        p.store3(&mut point.now, place);
        p.store3(&mut point.motion, motion + (place - before));
        p.store3(&mut row.force, carried);
        stir = length_bound(place - before).at_least(stir);
    }
    p.store(&mut batch.stir, stir);

    let mut pull = zero;
    for i in free.rev() {
        pull += p.load3(&rows[i].force);
        let e = p.load3(&batch.points[i].now) - p.load3(&batch.points[i - 1].now);
        p.store(&mut batch.segments[i].tension, pull.dot(e).abs());
    }
}
