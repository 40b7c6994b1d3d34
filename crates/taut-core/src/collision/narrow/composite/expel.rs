//! Pushing out what is inside a solid mesh.

use super::{Candidate, Lists, Pair};
use crate::collision::narrow::pair::{Nearest, Touch};
use crate::collision::narrow::{Moving, Patch, Scratch, continuous, inside};
use crate::{Real, Vec3};

impl Pair<'_> {
    /// Gives each piece whose centre is inside the other side one patch, towards the way out, in place of its candidates.
    pub(super) fn expel_pieces(&self, lists: &mut Lists, scratch: &mut Scratch) {
        for solid in (0..2).filter(|&side| self.shapes[side].has_solid_mesh()) {
            let Lists { pieces: [suspects, _], candidates, patches, .. } = lists;
            let other = 1 - solid;
            // A piece that is inside is behind its nearest triangle, unless it is near none.
            let frame = self.frame(solid);
            let is_behind = |candidate: &&Candidate| {
                let normal = frame.axes.transposed_times(candidate.touch.patch.normal);
                self.shapes[solid].is_behind(candidate.pieces[solid], if solid == 0 { normal } else { -normal })
            };
            suspects.clear();
            suspects.extend(candidates.iter().filter(is_behind).map(|candidate| candidate.pieces[other]));
            suspects.extend((self.whole_b.is_some() && candidates.is_empty()).then_some(0));
            suspects.sort_unstable();
            suspects.dedup();
            suspects.retain(|&index| {
                let piece = if other == 0 { self.piece_a(index) } else { self.piece_b(index) };
                // A piece that is larger than the mesh pushes the triangles out instead.
                if piece.is_flat() || piece.core.reach() > self.shapes[solid].extent().reach {
                    return false;
                }
                let patch = self.way_out(solid, piece.centre(), piece.thickness(), index, scratch);
                patches.extend(patch);
                patch.is_some()
            });
            if !suspects.is_empty() {
                candidates.retain(|candidate| suspects.binary_search(&candidate.pieces[other]).is_err());
            }
        }
    }

    /// The same for the whole of a B of many pieces, none of which need be near A's surface.
    pub(super) fn expel_whole(&self, b: &Moving, patches: &mut Vec<Patch>, scratch: &mut Scratch) {
        if b.shape.is_open() || !self.shapes[0].has_solid_mesh() {
            return;
        }
        if let Some(patch) = self.way_out(0, self.frame_b.transform(b.extent.centre), b.extent.thickness, 0, scratch) {
            patches.clear();
            patches.push(patch);
        }
    }

    /// The patch for a ball within one side's piece, if its centre is inside the side `solid`.
    ///
    /// The whole piece may reach far behind the plane of the exit, where the mesh is not.
    fn way_out(&self, solid: usize, centre: Vec3, radius: Real, piece: u32, scratch: &mut Scratch) -> Option<Patch> {
        let frame = self.frame(solid);
        let exit = inside::exit(self.shapes[solid], frame.untransform(centre), scratch)?;
        let on_a = frame.transform(exit.point);
        let normal = frame.axes * exit.normal;
        let mut touch = Touch::default();
        touch.single(Nearest { normal, on_a, gap: (centre - on_a).dot(normal) - radius }, false);
        let mut pieces = [piece; 2];
        pieces[solid] = exit.piece;
        let mut patch = Patch { part: Patch::part_of(pieces), ..touch.patch };
        patch.flip_if(solid == 1);
        continuous::anchor(&mut patch, self.motions[0].pivot, self.motions[1].pivot);
        Some(patch)
    }
}
