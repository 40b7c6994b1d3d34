//! The narrow phase: where two shapes touch, or will within a step.

mod boxes;
mod clip;
mod continuous;
mod epa;
mod gjk;
mod pair;
mod reduce;
mod round;
#[cfg(test)]
mod tests;

use continuous::Motion;

use crate::shape::{Convex, Extent, Frame, Shape};
use crate::{Pose, Real, Vec3};

/// One collider during a step. The axes are the world's, and the origin is near the smaller collider.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Moving<'a> {
    pub shape: &'a Shape,
    pub extent: &'a Extent,
    pub pose: Pose,
    /// The centre of mass, which moves at `linear` and about which the collider turns at `angular`.
    pub pivot: Vec3,
    pub linear: Vec3,
    pub angular: Vec3,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Search {
    pub dt: Real,
    /// Points with a gap under this are kept. It includes the step's travel.
    pub margin: Real,
    /// Whether a fast pair is followed through the step.
    pub sweep: bool,
}

/// Up to four points of contact that share a normal.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Patch {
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
pub(crate) struct PatchPoint {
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

    /// Exchanges A and B.
    #[inline(always)]
    fn flip(&mut self) {
        for point in &mut self.points[..self.count] {
            point.arm += self.shift + self.normal * point.separation;
        }
        (self.normal, self.shift) = (-self.normal, -self.shift);
    }
}

/// Room to work in, kept between calls so that a step allocates nothing.
#[derive(Clone, Debug, Default)]
pub(crate) struct Scratch {
    outlines: clip::Outlines,
    polytope: epa::Polytope,
}

/// Fills `out` with the pair's patches. If there are none, returns a lower bound on the present gap.
///
/// `cache` remembers where the last search ended. It starts at zero, and must be saved with the pair.
pub(crate) fn find_patches(
    a: &Moving,
    b: &Moving,
    search: Search,
    cache: &mut u32,
    scratch: &mut Scratch,
    out: &mut Vec<Patch>,
) -> Real {
    out.clear();
    let motions = [Motion::new(a, search.dt), Motion::new(b, search.dt)];
    let thickness = a.extent.thickness.min(b.extent.thickness);
    let (Some(a), Some(b)) = (a.shape.convex(Frame::new(a.pose)), b.shape.convex(Frame::new(b.pose))) else {
        return 0.0;
    };
    let mut touch = pair::Touch::default();
    continuous::find([&a, &b], &motions, search, thickness, cache, scratch, &mut touch);
    if touch.patch.count > 0 {
        out.push(touch.patch);
    }
    touch.gap.max(0.0)
}

/// The first time in `0..=1` at which a ball that moves along `path` touches the shape, in the shape's frame.
/// None if it starts in touch.
pub(crate) fn sweep_ball(shape: &Shape, start: Vec3, path: Vec3, radius: Real, scratch: &mut Scratch) -> Option<Real> {
    let piece = shape.convex(Frame::IDENTITY)?;
    let mut time = 0.0;
    for _ in 0..32 {
        let mut touch = pair::Touch::default();
        pair::touch(&piece, &Convex::ball(start + path * time, radius), Real::MAX, &mut 0, scratch, &mut touch);
        if touch.gap <= 1e-3 * radius {
            return (time > 0.0).then_some(time);
        }
        let closing = -path.dot(touch.patch.normal);
        if closing * (1.0 - time) < touch.gap {
            return None;
        }
        time += touch.gap / closing;
    }
    Some(time)
}
