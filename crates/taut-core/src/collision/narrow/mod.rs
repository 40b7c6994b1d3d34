//! The narrow phase: where two shapes touch, or will within a step.

mod approach;
mod boxes;
mod clip;
mod cluster;
mod composite;
mod continuous;
mod cylinder;
mod distance;
mod epa;
mod faces;
mod gjk;
mod inside;
mod internal_edges;
mod pair;
mod polytopes;
mod reduce;
mod round;
mod solids;
#[cfg(test)]
mod tests;

use continuous::Motion;
pub use continuous::TOUCHING;
pub use distance::{cast, nearest, sweep_ball};
pub use internal_edges::{Cover, FACES_FIRST, correct_internal_edge, edge_scale, is_on_rim};
pub use pair::Nearest;

use crate::collision::shape::{Extent, Frame, Shape};
use crate::math::Num;
use crate::{Pose, Real, Vec3};

/// One collider during a step. The axes are the world's, and the origin is near the smaller collider.
#[derive(Clone, Copy, Debug)]
pub struct Moving<'a> {
    pub shape: &'a Shape,
    pub extent: &'a Extent,
    pub pose: Pose,
    /// The centre of mass, which moves at `linear` and about which the collider turns at `angular`.
    pub pivot: Vec3,
    pub linear: Vec3,
    pub angular: Vec3,
}

#[derive(Clone, Copy, Debug)]
pub struct Search {
    pub dt: Real,
    /// Points with a gap under this are kept. It includes the step's travel.
    pub margin: Real,
    /// Whether a fast pair is followed through the step.
    pub sweep: bool,
}

/// Up to four points of contact that share a normal.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Patch {
    /// From A to B.
    pub normal: Vec3,
    pub count: usize,
    pub points: [PatchPoint; 4],
    /// A stable tag for the child or cluster that the patch comes from.
    pub part: u32,
    /// A point's arm on B is `arm + shift + normal * separation`.
    pub shift: Vec3,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PatchPoint {
    /// A's surface point, from A's pivot. Until a patch is handed out, it is from the origin.
    pub arm: Vec3,
    /// The gap at the step's start. Negative is overlap.
    pub separation: Real,
}

impl Patch {
    #[inline(always)]
    pub fn points(&self) -> &[PatchPoint] {
        &self.points[..self.count]
    }

    #[inline(always)]
    fn points_mut(&mut self) -> &mut [PatchPoint] {
        &mut self.points[..self.count]
    }

    #[inline(always)]
    fn push(&mut self, arm: Vec3, separation: Real) {
        self.points[self.count] = PatchPoint { arm, separation };
        self.count += 1;
    }

    /// The tag for a piece of A and a piece of B.
    #[inline(always)]
    fn part_of(pieces: [u32; 2]) -> u32 {
        pieces[0] ^ pieces[1].reverse_bits()
    }

    /// The least separation.
    #[inline(always)]
    pub fn least(&self) -> Real {
        self.points().iter().fold(Real::MAX, |least, point| least.at_most(point.separation))
    }

    /// The nearest point's arm on A, and the way from its point on B to B's pivot.
    pub fn nearest_arms(&self) -> (Vec3, Vec3) {
        let nearest =
            self.points().iter().fold(&self.points[0], |p, q| if q.separation < p.separation { q } else { p });
        (nearest.arm, -(nearest.arm + self.shift + self.normal * nearest.separation))
    }

    /// The mean of the points.
    pub fn centre(&self) -> Vec3 {
        self.points().iter().fold(Vec3::ZERO, |sum, point| sum + point.arm) / self.count as Real
    }

    #[inline(always)]
    pub fn flip_if(&mut self, condition: bool) {
        if condition {
            self.flip();
        }
    }

    /// Exchanges A and B.
    #[inline(always)]
    pub fn flip(&mut self) {
        for point in &mut self.points[..self.count] {
            point.arm += self.shift + self.normal * point.separation;
        }
        self.normal = -self.normal;
        self.shift = -self.shift;
    }
}

/// Room to work in, kept between calls so that a step allocates nothing.
#[derive(Clone, Default)]
pub struct Scratch {
    /// The pairs of convex pieces that have been tested. It wraps round.
    pub tests: u32,
    outlines: clip::Outlines,
    polytope: epa::Polytope,
    /// Lent out while pieces are tested with the rest.
    lists: Option<Box<composite::Lists>>,
}

/// The least gap of one of a pair's patches, at the start of a time `dt` and at its end, by the solver's linear rule.
pub fn gaps_over(patch: &Patch, pair: [&Moving; 2], dt: Real) -> [Real; 2] {
    [patch.least(), continuous::least_at_end(patch, &pair.map(|collider| Motion::new(collider, dt)))]
}

/// The least gap of a pair at rest, or `margin` if that is less. `patches` is working space.
pub fn least_gap(a: &Moving, b: &Moving, margin: Real, scratch: &mut Scratch, patches: &mut Vec<Patch>) -> Real {
    let search = Search { dt: 1.0, margin, sweep: false };
    let (pieces, whole) = if a.shape.is_convex() { (b, a) } else { (a, b) };
    // Which patches are on internal edges matters only to a deep overlap.
    if whole.shape.is_convex() && pieces.shape.is_open() {
        let gap = composite::least_gap(pieces, whole, search, scratch);
        if gap > -clip::SHALLOW * whole.extent.thickness {
            return gap;
        }
    }
    find_patches(a, b, search, &mut 0, scratch, patches);
    patches.iter().fold(margin, |least, patch| least.at_most(patch.least()))
}

/// Fills `out` with the pair's patches. If there are none, returns a lower bound on the present gap.
///
/// `cache` remembers where the last search ended. It starts at zero, and must be saved with the pair.
pub fn find_patches(
    a: &Moving,
    b: &Moving,
    search: Search,
    cache: &mut u32,
    scratch: &mut Scratch,
    out: &mut Vec<Patch>,
) -> Real {
    out.clear();
    let between_balls = (b.pose.position - a.pose.position).length() - (a.extent.reach + b.extent.reach);
    if between_balls > search.margin {
        return between_balls;
    }
    let (Some(piece_a), Some(piece_b)) = (a.shape.convex(Frame::new(a.pose)), b.shape.convex(Frame::new(b.pose)))
    else {
        if b.shape.is_convex() || (!a.shape.is_convex() && a.extent.reach >= b.extent.reach) {
            return composite::find(a, b, search, cache, scratch, out);
        }
        let gap = composite::find(b, a, search, cache, scratch, out);
        out.iter_mut().for_each(Patch::flip);
        return gap;
    };
    let motions = [Motion::new(a, search.dt), Motion::new(b, search.dt)];
    let thickness = a.extent.thickness.at_most(b.extent.thickness);
    let mut touch = pair::Touch::default();
    continuous::find([&piece_a, &piece_b], &motions, search, thickness, cache, scratch, &mut touch);
    if touch.patch.count > 0 {
        out.push(touch.patch);
    }
    touch.gap.at_least(0.0)
}
