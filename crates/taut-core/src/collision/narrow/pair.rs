//! Two convex pieces at one instant.

use super::{Patch, Scratch, boxes, clip, cylinder, faces, gjk, polytopes, round};
use crate::collision::shape::{Convex, Core};
use crate::{Real, Vec3};

/// What a pair's test found.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Touch {
    /// It has no points if the pair is farther apart than the margin.
    pub patch: Patch,
    /// The least separation, or a lower bound on it.
    pub gap: Real,
    /// Whether the normal is that of a face, or of two crossed edges, and so holds for a while as the pair slides.
    pub flat: bool,
    /// Given, not found: B's travel in the step, relative to A's.
    pub heading: Vec3,
}

impl Touch {
    #[inline(always)]
    pub fn apart(&mut self, gap: Real) {
        self.patch.count = 0;
        self.gap = gap;
    }

    /// Starts a patch that has no points yet.
    #[inline(always)]
    pub fn start(&mut self, normal: Vec3, gap: Real, flat: bool) {
        self.patch.count = 0;
        self.patch.normal = normal;
        self.gap = gap;
        self.flat = flat;
    }

    #[inline(always)]
    pub fn single(&mut self, nearest: Nearest, flat: bool) {
        self.start(nearest.normal, nearest.gap, flat);
        self.patch.push(nearest.on_a, nearest.gap);
    }
}

/// The nearest, or deepest, points of two pieces. B's is `on_a + normal * gap`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Nearest {
    /// From A to B.
    pub normal: Vec3,
    pub on_a: Vec3,
    /// Negative is overlap.
    pub gap: Real,
}

impl Nearest {
    /// The same for the pieces, from their cores.
    #[inline(always)]
    pub(super) fn rounded(self, a: Real, b: Real) -> Self {
        Self { normal: self.normal, on_a: self.on_a + self.normal * a, gap: self.gap - (a + b) }
    }

    #[inline(always)]
    pub(super) fn flipped(self) -> Self {
        Self { normal: -self.normal, on_a: self.on_a + self.normal * self.gap, gap: self.gap }
    }
}

/// Of two cores, the one with the higher rank is taken first, so each pair is written once.
#[inline(always)]
fn rank(core: &Core) -> u8 {
    match core {
        Core::Point => 0,
        Core::Segment { .. } => 1,
        Core::Cylinder { .. } | Core::Cone { .. } | Core::Ellipsoid { .. } => 2,
        Core::Hull(_) => 3,
        Core::Cuboid { .. } => 4,
        Core::Triangle(_) => 5,
        Core::Plane => 6,
    }
}

#[inline(always)]
fn is_small(piece: &Convex) -> bool {
    match piece.core {
        Core::Hull(hull) => hull.faces.len() <= polytopes::MOST_FACES,
        core => matches!(core, Core::Cuboid { .. }),
    }
}

/// The normal along which the general search last ended, and whether the pieces overlapped.
#[derive(Clone, Copy)]
struct Heading {
    normal: Vec3,
    overlaps: bool,
}

impl Heading {
    /// Ten bits an axis, under a bit that no other use of the cache sets.
    fn pack(self) -> u32 {
        let parts = self.normal.to_array().into_iter();
        parts.fold(2 | u32::from(!self.overlaps), |bits, part| bits << 10 | (part * 511.0 + 512.5) as u32)
    }

    fn unpack(cache: u32) -> Option<Self> {
        let part = |shift: u32| (cache >> shift & 1023) as Real - 512.0;
        let normal = || Vec3::new(part(20), part(10), part(0)).normalized();
        (cache >> 31 == 1).then(|| Self { normal: normal(), overlaps: cache >> 30 & 1 == 0 })
    }
}

/// Finds the points of contact with a gap under `margin`.
#[inline]
pub(super) fn touch(a: &Convex, b: &Convex, margin: Real, cache: &mut u32, scratch: &mut Scratch, out: &mut Touch) {
    scratch.tests = scratch.tests.wrapping_add(1);
    let swap = rank(&a.core) < rank(&b.core);
    let (a, b) = if swap { (b, a) } else { (a, b) };
    out.patch.shift = Vec3::ZERO;

    let settled = match (a.core, b.core) {
        (Core::Point, Core::Point) => round::balls(a, b, margin, out),
        (Core::Segment { half }, Core::Point) => round::capsule_ball(a, half, b, margin, out),
        (Core::Segment { half }, Core::Segment { half: other }) => round::capsules(a, half, b, other, margin, out),
        (Core::Cuboid { half }, Core::Point) => round::box_ball(a, half, b, margin, out),
        (Core::Cuboid { half }, Core::Cuboid { half: other }) => boxes::touch(a, half, b, other, margin, scratch, out),
        (Core::Plane, _) => {
            clip::on_half_space(a.frame.origin, a.frame.axes.z, b, margin, &mut scratch.outlines, out);
            true
        }
        (Core::Cylinder { radius, half }, Core::Point | Core::Segment { .. }) => {
            let found = cylinder::nearest_to_round(a, [radius, half], b, b.core.reach());
            match found {
                Some(nearest) if nearest.gap > margin => out.apart(nearest.gap),
                Some(nearest) => clip::spread(a, b, nearest, margin, &mut scratch.outlines, out),
                None => {}
            }
            found.is_some()
        }
        (_, Core::Point) => faces::touch(a, b, 0.0, margin, out),
        (_, Core::Segment { half }) => faces::touch(a, b, half, margin, out),
        (Core::Cuboid { .. } | Core::Hull(_), Core::Hull(_)) if is_small(a) && is_small(b) => {
            polytopes::touch(a, b, margin, cache, &mut scratch.outlines, out)
        }
        (Core::Triangle(_) | Core::Cuboid { .. }, _) if !b.is_flat() => {
            clip::on_likely_face(a, b, margin, &mut scratch.outlines, out)
        }
        _ => false,
    };
    if !settled {
        // A pair with a test of its own keeps its cache for that.
        let general = b.radius == 0.0 && !(is_small(a) && is_small(b));
        let last = Heading::unpack(*cache).filter(|_| general);
        let polytope = &mut scratch.polytope;
        let found = last.filter(|last| last.overlaps).and_then(|last| gjk::nearest_again(a, b, last.normal, polytope));
        let found = found.map_or_else(|| gjk::nearest_from(a, b, last.map(|last| last.normal), margin, polytope), Ok);
        if general {
            *cache = match found {
                Ok(Nearest { normal, gap, .. }) => Heading { normal, overlaps: gap <= 0.0 },
                Err((_, normal)) => Heading { normal, overlaps: false },
            }
            .pack();
        }
        let found = found.map_err(|(gap, _)| gap);
        match found.and_then(|nearest| if nearest.gap > margin { Err(nearest.gap) } else { Ok(nearest) }) {
            Ok(nearest) => clip::spread(a, b, nearest, margin, &mut scratch.outlines, out),
            Err(gap) => out.apart(gap),
        }
    }
    out.patch.flip_if(swap);
}
