//! Choosing among the features that meet. Near a corner, several offer a way out of one overlap.

use super::features::Facet;
use super::{Contact, Contacts, SolidPair};
use crate::collision::narrow::Patch;
use crate::collision::shape::box_about;
use crate::math::Num;
use crate::{Real, Vec3};

/// Contacts whose normals are within this cosine (18 degrees) push the same way, and neither hides the other.
const SAME_WAY: Real = 0.95;
/// A feature that rises through a plane at less than this slope is only tilted, and still lies behind it.
const TILT: Real = 0.1;
/// Features that pass a contact's planes by under this part of their own overlap are best parted along its normal.
const SHORTER: Real = 0.25;

impl Contact {
    /// How far a point is in front of one side's plane, towards the other side.
    #[inline(always)]
    fn height(&self, side: usize, point: Vec3) -> Real {
        let height = (point - self.points[side]).dot(self.normal);
        if side == 0 { height } else { -height }
    }

    /// Whether this contact's planes all but separate the other's features, and so are the shorter way out.
    fn hides(&self, other: &Self, flush: Real) -> bool {
        let slack = flush + SHORTER * (-other.gap).at_least(0.0);
        let is_behind =
            |side: usize, point: Vec3| self.height(side, point) <= slack + TILT * (point - other.points[side]).length();
        self.normal.dot(other.normal) < SAME_WAY
            && (0..2).all(|side| self.height(side, other.points[side]) <= slack)
            && (0..2).all(|side| other.corners[side].iter().all(|&corner| is_behind(side, corner)))
    }

    /// Whether the other's planes are within `slack` of this one's, over `reach`.
    fn is_level_with(&self, other: &Self, slack: Real, reach: Real) -> bool {
        (self.normal - other.normal).length_squared() * reach * reach <= slack * slack
            && (0..2).all(|side| self.height(side, other.points[side]).abs() <= slack)
    }
}

impl SolidPair<'_> {
    /// Makes a patch of each contact that is real, nearest first.
    pub(super) fn sift(&self, Contacts { found, covers, bearing, .. }: &mut Contacts, out: &mut Vec<Patch>) {
        // As with separating axes, the least overlap is the one to undo.
        let least = |contact: &Contact| contact.gap.at_most(contact.end);
        found.sort_unstable_by(|x, y| least(y).total_cmp(&least(x)).then(x.pieces.cmp(&y.pieces)));
        covers.clear();
        bearing.clear();
        out.clear();
        let reach = self.solids[1].mesh.extent.reach;
        for contact in found.iter() {
            let pushes = least(contact) < 0.0;
            if pushes && covers.iter().any(|cover| cover.hides(contact, self.flush)) {
                continue;
            }
            if contact.gap < -self.flush && !self.is_overlap(contact) {
                continue;
            }
            let touches = contact.gap <= self.shallow || !contact.bears;
            if touches && !covers.iter().any(|cover| cover.is_level_with(contact, 0.5 * self.flush, reach)) {
                covers.push(*contact);
            }
            bearing.extend(contact.bears.then_some(*contact));
        }
        let level = bearing.iter().fold(0.0, |least, contact| contact.gap.at_most(least));
        out.extend(
            bearing.iter().map(|contact| self.tangent_patch(contact, level).unwrap_or_else(|| self.patch(contact))),
        );
        out.sort_unstable_by(|x, y| x.least().total_cmp(&y.least()).then(x.part.cmp(&y.part)));
    }

    /// Whether each point is inside the other solid. The far sides of two thin walls are behind each other too, but the
    /// way from one to the other starts outside, or just under the surface that it leaves behind.
    fn is_overlap(&self, contact: &Contact) -> bool {
        let slack = self.flush + (-contact.gap).at_most(self.shallow);
        let is_deep = -SHORTER * contact.gap > self.shallow;
        (0..2).all(|side| {
            let solid = &self.solids[side];
            let segment = [contact.points[1 - side], contact.points[side]];
            let [from, to] = segment.map(|end| solid.frame.untransform(end));
            let area = box_about((from + to) * 0.5, (to - from).abs() * 0.5 + Vec3::splat(slack));
            let mut enters = false;
            solid.mesh.tree.overlaps(&area, |item| {
                enters = enters || {
                    let facet = Facet::new(solid, solid.mesh.usable(item));
                    facet.is_entered(segment, self.flush, slack)
                        || (is_deep && facet.is_left_behind(segment, self.shallow, -TILT * contact.gap))
                };
            });
            !enters
        })
    }

    fn patch(&self, contact: &Contact) -> Patch {
        let &Contact { normal, points: [on_a, on_b], gap, pieces, .. } = contact;
        let [pivot_a, pivot_b] = [self.motions[0].pivot, self.motions[1].pivot];
        let shift = pivot_a - pivot_b + (on_b - on_a - normal * gap);
        let mut patch = Patch { normal, part: Patch::part_of(pieces), shift, ..Patch::default() };
        patch.push(on_a - pivot_a, gap);
        patch
    }
}
