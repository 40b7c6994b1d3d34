//! Removing the internal edges between pieces.
//!
//! A piece that is tested alone can offer a normal that the whole does not have: the buried side of the next floor
//! tile, or the edge between two triangles. But a convex piece that a nearer patch holds above a plane cannot meet
//! anything under that plane. So a patch whose points are all under it is hidden. If its piece rises above the plane
//! farther on, as a ramp does, the patch is turned to the face that rises; if not, it is dropped. This needs no table
//! of neighbours, so it serves meshes, compounds and separate bodies alike.

use super::pair::Touch;
use super::{Moving, Patch, Scratch, clip, continuous, distance};
use crate::collision::shape::{Convex, Core, Frame, Kind, box_about};
use crate::math::Num;
use crate::{Real, Vec3};

/// Surfaces within this part of the moving piece's thickness of one plane are flush.
pub(super) const FLUSH: Real = 4e-3;
/// An edge that is met within this part of that thickness, along the path, before a face is taken as met after it.
pub const FACES_FIRST: Real = 0.1;
/// Normals within this squared distance (0.1 degrees) are the same.
pub(super) const SAME: Real = 3e-6;
/// The rising face is sought from this part of the moving piece's thickness above the edge.
const PROBE: Real = 0.1;
/// A patch whose middle is within this part of that thickness of its face's edge is on the rim.
const RIM: Real = 0.05;
/// A piece may lean through a cover by this part of that thickness, and still be held by it.
const LEAN: Real = 0.05;

/// The plane of a patch, on A's surface.
#[derive(Clone, Copy, Debug)]
pub struct Cover {
    pub normal: Vec3,
    pub height: Real,
    pub gap: Real,
    /// Whether a patch holds B above it. If not, it can only turn the patches that it hides.
    bears: bool,
}

/// What became of a patch.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Fate {
    Kept,
    Turned,
    Dropped,
}

impl Cover {
    pub fn new(normal: Vec3, on_a: Vec3, gap: Real) -> Self {
        Self { normal, height: on_a.dot(normal), gap, bears: true }
    }

    /// The patch's points are from the origin.
    #[inline]
    pub fn of(patch: &Patch) -> Self {
        let height = patch.points().iter().fold(Real::MIN, |most, point| most.at_least(point.arm.dot(patch.normal)));
        Self { normal: patch.normal, height, gap: patch.least(), bears: true }
    }

    /// The face of a neighbouring piece that runs up to `edge`, on the side that `towards` points to, if it
    /// rules out a patch with this `normal`.
    /// It serves a body that is in the air as the step starts, and so has no patch to hide the edge.
    pub(super) fn beside(
        neighbour: &Convex,
        edge: Vec3,
        [normal, towards]: [Vec3; 2],
        thickness: Real,
        scratch: &mut Scratch,
    ) -> Option<Self> {
        distance::nearest(neighbour, &Convex::ball(edge, 0.0), FLUSH * thickness, scratch).ok()?;
        // A normal that leans over the neighbour is not one that the whole has.
        let step = 4.0 * PROBE * thickness;
        distance::nearest(neighbour, &Convex::ball(edge + normal * step, 0.0), 0.9999 * step, scratch).ok()?;
        let probe = Convex::ball(edge + towards.normalized() * step, 0.0);
        let found = distance::nearest(neighbour, &probe, Real::MAX, scratch).ok()?;
        let face = neighbour
            .facing(found.normal)
            .filter(|face| found.gap > 0.0 && (face.normal - found.normal).length_squared() <= SAME)?;
        Some(Self { bears: false, ..Self::new(face.normal, found.on_a, 0.0) })
    }

    /// The same for a collider that neighbours A, whose pivot is at `pivot`. The patch's arms are from the pivots.
    pub fn adjoining(
        neighbour: &Moving,
        pivot: Vec3,
        patch: &Patch,
        thickness: Real,
        scratch: &mut Scratch,
    ) -> Option<Self> {
        let (edge, towards) = patch.nearest_arms();
        let piece = piece_at(neighbour, pivot + edge, thickness, scratch)?;
        Self::beside(&piece, pivot + edge, [patch.normal, towards], thickness, scratch)
    }

    /// A piece that has sunk in also tilts, so this widens every tolerance.
    #[inline(always)]
    fn depth(&self) -> Real {
        (-self.gap).at_least(0.0)
    }

    #[inline]
    fn holds(&self, piece: &Convex, thickness: Real) -> bool {
        let bottom = piece.support(-self.normal).dot(self.normal) - piece.radius;
        bottom >= self.height - 3.0 * self.depth() - LEAN * thickness && !piece.is_plane()
    }

    #[inline]
    fn covers(&self, piece: &Convex, thickness: Real) -> bool {
        let top = piece.support(self.normal).dot(self.normal) + piece.radius;
        top <= self.height + FLUSH * thickness && !piece.is_plane()
    }

    #[inline(always)]
    pub(super) fn differs_from(&self, patch: &Patch) -> bool {
        (patch.normal - self.normal).length_squared() > SAME
    }

    /// Whether the patch has another normal, and all its points under the cover.
    #[inline]
    pub fn hides(&self, patch: &Patch, thickness: Real) -> bool {
        self.differs_from(patch)
            && patch
                .points()
                .iter()
                .all(|point| point.arm.dot(self.normal) <= self.height + FLUSH * thickness + self.depth())
    }

    /// Drops or turns a hidden patch between `a` and the piece `b` that the cover holds off.
    /// A turned patch is an endless plane, so a `margin` for one is given only if the pair is sure to meet.
    /// `adjoins` says whether the cover's own piece reaches a point.
    #[allow(clippy::too_many_arguments)]
    pub(super) fn correct(
        &self,
        a: &Convex,
        b: &Convex,
        thickness: Real,
        margin: Option<Real>,
        adjoins: impl FnOnce(&mut Scratch, Vec3) -> bool,
        scratch: &mut Scratch,
        touch: &mut Touch,
    ) -> Fate {
        let held = self.bears && self.holds(b, thickness);
        let covered = self.covers(a, thickness);
        if held && covered {
            return Fate::Dropped;
        }
        let Some(margin) = margin else { return Fate::Kept };
        // A piece that has tipped through the cover may be going over a real edge.
        if !held && !adjoins(scratch, touch.patch.centre()) {
            return Fate::Kept;
        }

        let mut edge = touch.patch.centre();
        // A search leaves a curved piece's point a hair beside the edge, from where the probe would miss a gentle rise.
        if b.radius == 0.0
            && let Ok(found) = distance::nearest(a, &Convex::ball(edge, 0.0), Real::MAX, scratch)
            && found.gap > 0.0
        {
            edge = found.on_a;
        }
        let probe = edge + self.normal * (self.height - edge.dot(self.normal) + PROBE * thickness + 2.0 * self.depth());
        let Ok(rise) = distance::nearest(a, &Convex::ball(probe, 0.0), Real::MAX, scratch) else { return Fate::Kept };
        if rise.gap <= 0.0 || (rise.normal - touch.patch.normal).length_squared() <= SAME {
            return Fate::Kept;
        }
        let mut turned = Touch::default();
        let margin = margin.at_least(touch.gap);
        clip::on_half_space(rise.on_a, rise.normal, b, margin, &mut scratch.outlines, &mut turned);
        // A piece that is beside the face, not before it, would be found deep behind its plane.
        let least = touch.gap.at_most(self.gap);
        if !(covered && self.bears) && turned.gap < least.at_most(0.0) - PROBE * thickness - 2.0 * self.depth() {
            return Fate::Kept;
        }
        if turned.patch.count > 0 {
            // The face matters wherever it lies under B during the step.
            let (low, high) = a.bounds();
            let slack = Vec3::splat(FLUSH * thickness);
            let region = [low.min(low - touch.heading) - slack, high.max(high - touch.heading) + slack];
            clip::confine(rise.on_a, b, region, margin, &mut scratch.outlines, &mut turned.patch);
        }
        let excess = (least - turned.gap).at_least(0.0);
        turned.gap += excess;
        turned.patch.points_mut().iter_mut().for_each(|point| point.separation += excess);
        *touch = Touch { heading: touch.heading, ..turned };
        if turned.patch.count > 0 { Fate::Turned } else { Fate::Dropped }
    }
}

/// Moves a patch's points sideways onto the line along which B touches, if B is a roller. They are from `origin`.
///
/// Those on an edge that runs nearly along it lie beside that line, where B's spin would pass for a closing speed.
#[inline]
pub(super) fn align_with_roller(b: &Convex, origin: Vec3, patch: &mut Patch) {
    let is_roller = matches!(b.core, Core::Segment { .. } | Core::Cylinder { .. } | Core::Cone { .. });
    if is_roller && patch.count > 1 && b.facing(-patch.normal).is_none() {
        let normal = patch.normal;
        patch.points_mut().iter_mut().for_each(|point| point.arm += b.towards_meridian(origin + point.arm, normal));
    }
}

/// The length from which the tolerances for A's internal edges are taken. A surface's own thickness is only a stand-in.
#[inline]
pub fn edge_scale(a: &Moving, b: &Moving) -> Real {
    b.extent.thickness.at_most(if a.shape.is_open() { a.extent.reach } else { a.extent.thickness })
}

/// Whether a patch lies on the rim of A's face, where another collider may adjoin it. Its arms are from the pivots.
#[inline]
pub fn is_on_rim(a: &Moving, patch: &Patch, travel: Vec3, thickness: Real) -> bool {
    // A patch that is met late in the step may be as far under a neighbour's surface as the pair has moved by then.
    let gap = patch.least();
    let width = RIM * thickness + if gap > 0.0 { travel.cross(patch.normal).length() } else { -gap };
    let centre = a.pose.untransform(a.pivot + patch.centre());
    let normal = a.pose.rotation.unrotate(patch.normal);
    match &a.shape.0 {
        Kind::Sphere { .. } | Kind::Ellipsoid { .. } | Kind::Plane => false,
        Kind::Capsule { half, .. } | Kind::Cylinder { half, .. } | Kind::Cone { half, .. } => {
            centre.z.abs() > half - width
        }
        Kind::Cuboid { half } => {
            (centre.abs() - *half).to_array().iter().filter(|&&beyond| beyond > -width).count() > 1
        }
        Kind::Hull(hull) => {
            let ring = hull.rings.of(hull.facing(normal));
            let up = normal;
            (0..ring.len()).any(|k| {
                let [from, to] = [k, (k + 1) % ring.len()].map(|k| hull.vertices[ring[k] as usize]);
                (centre - from).dot((to - from).cross(up)) > -width * (to - from).length()
            })
        }
        Kind::Mesh(_) | Kind::HeightField(_) if (patch.part as usize) < a.shape.piece_count() => {
            a.shape.triangle_at(patch.part).is_none_or(|[p, q, r]| {
                let up = (q - p).cross(r - p);
                up.cross(normal).length_squared() > SAME * up.length_squared()
            })
        }
        _ => true,
    }
}

/// Drops or turns a patch if it is on an internal edge between A and whatever gave B the covers. Velocities are for each step.
/// Returns whether it is kept.
pub fn correct_internal_edge<'a>(
    a: &Moving<'a>,
    b: &Moving<'a>,
    patch: &mut Patch,
    covers: &[Cover],
    margin: Option<Real>,
    scratch: &mut Scratch,
) -> bool {
    let mut touch = Touch { patch: *patch, gap: patch.least(), heading: b.linear - a.linear, ..Touch::default() };
    touch.patch.points_mut().iter_mut().for_each(|point| point.arm += a.pivot);
    let thickness = edge_scale(a, b);
    if !covers.iter().any(|cover| cover.differs_from(patch)) {
        // Only a patch that is in touch is sure to be from the step's start.
        if let Some(held) = b.shape.convex(Frame::new(b.pose)).filter(|_| patch.least() <= FLUSH * thickness) {
            align_with_roller(&held, a.pivot, patch);
        }
        return true;
    }
    let (arm, towards) = patch.nearest_arms();
    // Merging patches that are met at different times moves their points along the path.
    let mut piece_near = |collider, point| {
        piece_at(collider, point, thickness, scratch)
            .or_else(|| piece_at(collider, point, thickness + margin?, scratch))
    };
    let (Some(surface), Some(held)) = (piece_near(a, a.pivot + arm), piece_near(b, b.pivot - towards)) else {
        return true;
    };
    let mut fate = Fate::Kept;
    // Any cover that can drop the patch comes before one that would turn it.
    for margin in [None, margin] {
        for cover in covers {
            // Dropping rests on the piece alone, which is as well: the points of a merged patch are rough.
            let applies = margin.map_or(cover.differs_from(&touch.patch), |_| cover.hides(&touch.patch, thickness));
            if applies && fate == Fate::Kept {
                fate = cover.correct(&surface, &held, thickness, margin, |_, _| true, scratch, &mut touch);
            }
            if fate == Fate::Dropped {
                return false;
            }
        }
    }
    if fate == Fate::Turned {
        continuous::anchor(&mut touch.patch, a.pivot, b.pivot);
        *patch = Patch { part: patch.part, ..touch.patch };
    }
    true
}

/// The collider's piece that is nearest a point on its surface.
fn piece_at<'a>(collider: &Moving<'a>, point: Vec3, within: Real, scratch: &mut Scratch) -> Option<Convex<'a>> {
    let frame = Frame::new(collider.pose);
    let shape = collider.shape;
    shape.convex(frame).or_else(|| {
        let point = Convex::ball(frame.untransform(point), 0.0);
        let mut best = (within, None);
        shape.pieces_in(&box_about(point.frame.origin, Vec3::splat(within)), &mut |index| {
            let piece = shape.piece(index);
            if let Ok(found) = distance::nearest(&piece, &point, best.0, scratch) {
                best = (found.gap, Some(piece));
            }
        });
        best.1.map(|piece| Convex { frame: frame.holding(&piece.frame), ..piece })
    })
}
