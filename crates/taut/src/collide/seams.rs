//! Removing the seams between pieces.
//!
//! A piece that is tested alone can offer a normal that the whole does not have: the buried side of the next floor
//! tile, or the edge between two triangles. But a convex piece that a nearer patch holds above a plane cannot meet
//! anything under that plane. So a patch whose points are all under it is hidden. If its piece rises above the plane
//! farther on, as a ramp does, the patch is turned to the face that rises; if not, it is dropped. This needs no table
//! of neighbours, so it serves meshes, compounds and separate bodies alike.

use super::pair::Touch;
use super::{Patch, Scratch, clip, distance};
use crate::math::Num;
use crate::shape::Convex;
use crate::{Real, Vec3};

/// Surfaces within this part of the moving piece's thickness of one plane are flush.
pub(super) const FLUSH: Real = 4e-3;
/// Normals within this squared distance (0.1 degrees) are the same.
const SAME: Real = 3e-6;
/// The rising face is sought from this part of the moving piece's thickness above the seam.
const PROBE: Real = 0.1;

/// The plane of a patch, on A's surface.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cover {
    pub normal: Vec3,
    pub height: Real,
    pub gap: Real,
}

/// What became of a patch.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Fate {
    Kept,
    Turned,
    Dropped,
}

impl Cover {
    /// The patch's points are from the origin.
    #[inline]
    pub fn of(patch: &Patch, gap: Real) -> Self {
        let height = patch.points().iter().fold(Real::MIN, |most, point| most.at_least(point.arm.dot(patch.normal)));
        Self { normal: patch.normal, height, gap }
    }

    #[inline]
    pub fn covers(&self, piece: &Convex, thickness: Real) -> bool {
        let top = piece.support(self.normal).dot(self.normal) + piece.radius;
        top <= self.height + FLUSH * thickness && !piece.is_plane()
    }

    /// Whether the patch has another normal, and all its points under the cover.
    #[inline]
    pub fn hides(&self, patch: &Patch, thickness: Real) -> bool {
        (patch.normal - self.normal).length_squared() > SAME
            && patch.points().iter().all(|point| point.arm.dot(self.normal) <= self.height + FLUSH * thickness)
    }

    /// Drops or turns a hidden patch between `a` and the piece `b` that the cover holds off.
    pub fn mend(
        &self,
        a: &Convex,
        b: &Convex,
        thickness: Real,
        margin: Real,
        scratch: &mut Scratch,
        touch: &mut Touch,
    ) -> Fate {
        if self.covers(a, thickness) {
            return Fate::Dropped;
        }
        let seam = touch.patch.centre();
        let probe = seam + self.normal * (self.height - seam.dot(self.normal) + PROBE * thickness);
        let Ok(rise) = distance::nearest(a, &Convex::ball(probe, 0.0), Real::MAX, scratch) else { return Fate::Kept };
        if rise.gap <= 0.0 || (rise.normal - touch.patch.normal).length_squared() <= SAME {
            return Fate::Kept;
        }
        let mut turned = Touch::default();
        clip::on_half_space(rise.on_a, rise.normal, b, margin.at_least(touch.gap), &mut scratch.outlines, &mut turned);
        // A piece that is beside the face, not before it, would be found deep behind its plane.
        let least = touch.gap.at_most(self.gap);
        if turned.gap < least.at_most(0.0) - PROBE * thickness {
            return Fate::Kept;
        }
        let excess = (least - turned.gap).at_least(0.0);
        turned.gap += excess;
        turned.patch.points_mut().iter_mut().for_each(|point| point.separation += excess);
        *touch = turned;
        if turned.patch.count > 0 { Fate::Turned } else { Fate::Dropped }
    }
}
