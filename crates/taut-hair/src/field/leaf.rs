//! Eight triangles in lanes, made ready for many distance queries.

use taut::Vec3;
use taut::internal::{LANES, Lanes, Num};

use super::surface::Surface;
use crate::pack::{Mask, One, Pack};

/// Each triangle has its own frame, in which its corners are a = (0, 0), b = (`base`, 0) and c = `apex`.
#[derive(Clone, Default)]
pub struct Leaf {
    origin: Vec3<Lanes>,
    axes: [Vec3<Lanes>; 3],
    base: Lanes,
    apex: [Lanes; 2],
    /// 1 / |c − a|² and 1 / |c − b|².
    per_square: [Lanes; 2],
}

/// The nearest point of an edge: its squared distance in the triangle's plane, and its share of the way along.
struct Foot<T> {
    square: T,
    share: T,
}

impl Leaf {
    /// Spare lanes repeat the last triangle.
    #[inline(always)]
    pub fn new<P: Pack>(p: P, surface: &Surface, triangles: &[[u32; 3]]) -> Self {
        let mut corners = [Vec3::<Lanes>::default(); 3];
        for lane in 0..LANES {
            for (stored, corner) in corners.iter_mut().zip(surface.corners(triangles[lane.min(triangles.len() - 1)])) {
                stored.set_lane(lane, corner);
            }
        }
        let to_b = p.load3(&corners[1]) - p.load3(&corners[0]);
        let to_c = p.load3(&corners[2]) - p.load3(&corners[0]);
        // A triangle with no area still needs a true frame.
        let x = unit_or(to_b, p.splat3(Vec3::X));
        let y = unit_or(x.cross(to_c).normalized().cross(x), x.perpendicular());
        let base = to_b.dot(x);
        let apex = [to_c.dot(x), to_c.dot(y)];
        let mut leaf = Self { origin: corners[0], ..Self::default() };
        p.store3(&mut leaf.axes[0], x);
        p.store3(&mut leaf.axes[1], y);
        p.store3(&mut leaf.axes[2], x.cross(y));
        p.store(&mut leaf.base, base);
        p.store(&mut leaf.apex[0], apex[0]);
        p.store(&mut leaf.apex[1], apex[1]);
        for (per_square, run) in leaf.per_square.iter_mut().zip([apex[0], apex[0] - base]) {
            p.store(per_square, (run * run + apex[1] * apex[1]).reciprocal_or_zero());
        }
        leaf
    }

    #[inline(always)]
    pub fn squared_distances<P: Pack>(&self, p: P, point: Vec3<P::N>) -> P::N {
        let local = self.local(p, point);
        let (inside, edges) = self.sides(p, local);
        let across = edges[0].square.at_most(edges[1].square).at_most(edges[2].square);
        Num::select(inside, across.zero(), across) + local.z * local.z
    }

    /// The weights of one triangle's corners in its nearest point.
    pub fn corner_weights(&self, lane: usize, point: Vec3) -> [f32; 3] {
        let p = One(lane);
        let local = self.local(p, point);
        match self.sides(p, local) {
            (true, _) => {
                let c = (local.y * p.load(&self.apex[1]).reciprocal_or_zero()).clamp(0.0, 1.0);
                let b = (local.x - c * p.load(&self.apex[0])) * p.load(&self.base).reciprocal_or_zero();
                let b = b.at_least(0.0).at_most(1.0 - c);
                [1.0 - b - c, b, c]
            }
            (_, [ab, ac, bc]) if ab.square <= ac.square.min(bc.square) => [1.0 - ab.share, ab.share, 0.0],
            (_, [_, ac, bc]) if ac.square <= bc.square => [1.0 - ac.share, 0.0, ac.share],
            (_, [_, _, bc]) => [0.0, 1.0 - bc.share, bc.share],
        }
    }

    #[inline(always)]
    fn local<P: Pack>(&self, p: P, point: Vec3<P::N>) -> Vec3<P::N> {
        let offset = point - p.load3(&self.origin);
        let [x, y, z] = &self.axes;
        Vec3::new(offset.dot(p.load3(x)), offset.dot(p.load3(y)), offset.dot(p.load3(z)))
    }

    /// Whether a point lies over the triangle. And its nearest points on ab, ac and bc.
    #[inline(always)]
    fn sides<P: Pack>(&self, p: P, Vec3 { x, y, .. }: Vec3<P::N>) -> (Mask<P>, [Foot<P::N>; 3]) {
        let zero = p.splat(0.0);
        let base = p.load(&self.base);
        let run = p.load(&self.apex[0]);
        let rise = p.load(&self.apex[1]);
        let inside = y.above(zero) & (x * rise).above(y * run) & ((x - base) * rise).below(y * (run - base));
        let on_base = x.at_least(zero).at_most(base);
        let ab = Foot { square: (x - on_base) * (x - on_base) + y * y, share: on_base * base.reciprocal_or_zero() };
        let ac = to_edge([x, y], [run, rise], p.load(&self.per_square[0]));
        let bc = to_edge([x - base, y], [run - base, rise], p.load(&self.per_square[1]));
        (inside & y.below(rise), [ab, ac, bc])
    }
}

#[inline(always)]
fn to_edge<T: Num>([x, y]: [T; 2], [run, rise]: [T; 2], per_square: T) -> Foot<T> {
    let share = ((x * run + y * rise) * per_square).at_least(x.zero()).at_most(x.constant(1.0));
    let off_x = x - run * share;
    let off_y = y - rise * share;
    Foot { square: off_x * off_x + off_y * off_y, share }
}

#[inline(always)]
fn unit_or<T: Num>(vector: Vec3<T>, otherwise: Vec3<T>) -> Vec3<T> {
    Vec3::select(vector.length_squared().above(vector.x.constant(1e-30)), vector.normalized(), otherwise)
}
