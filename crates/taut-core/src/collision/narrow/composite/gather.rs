//! Finding the pairs of pieces that are near each other, and testing each alone.

use super::{Candidate, Lists, Pair};
use crate::collision::narrow::clip::{self, SHALLOW};
use crate::collision::narrow::faces::Round;
use crate::collision::narrow::pair::{self, Touch};
use crate::collision::narrow::{Scratch, nearest};
use crate::collision::shape::{Convex, Core, Kind, Shape, box_about, turned_half};
use crate::math::Num;
use crate::{Real, Vec3};

impl Pair<'_> {
    /// Lists the pieces of a shape that a box may meet as it moves along `path`.
    fn list(shape: &Shape, centre: Vec3, half: Vec3, path: Vec3, out: &mut Vec<u32>) {
        out.clear();
        if path.abs().max_part() < 4.0 * half.max_part() {
            shape.pieces_in(&box_about(centre + path * 0.5, half + path.abs() * 0.5), &mut |piece| out.push(piece));
        } else {
            shape.pieces_along(centre.to_f64(), path, half, &mut |piece, best| {
                out.push(piece);
                best
            });
        }
    }

    /// Tests every pair of pieces that may meet. Returns a lower bound on the gap.
    #[inline]
    pub(super) fn gather(&self, lists: &mut Lists, scratch: &mut Scratch) -> Real {
        lists.candidates.clear();
        if let (Some(b), Kind::Mesh(_) | Kind::HeightField(_)) = (&self.whole_b, &self.shapes[0].0)
            && let Some(round) = Round::new(b, self.search.margin)
        {
            let half = round.line.axis.abs() * round.line.half + Vec3::splat(round.radius + self.nearby + self.bend);
            Self::list(self.shapes[0], self.origin, half, self.path, &mut lists.pieces[0]);
            return self.gather_round(&round, b, lists, scratch).at_most(self.nearby).at_least(0.0);
        }
        let [pieces_a, pieces_b] = &mut lists.pieces;
        pieces_b.clear();
        if self.whole_b.is_some() {
            pieces_b.push(0);
        } else {
            let is_near_a = |centre: Vec3, half: Vec3| {
                let centre = self.frame_b.transform(centre);
                let (path, growth) = self.path_of(centre, half);
                let half = turned_half(&self.frame_b.axes, half) + growth;
                self.shapes[0].pieces_along((self.origin + centre).to_f64(), path, half, &mut |_, _| -1.0) < 0.0
            };
            self.shapes[1].pieces_where(&is_near_a, &mut |piece| pieces_b.push(piece));
        }
        let mut gap = self.nearby;
        let mut touch = Touch { heading: self.motions[1].travel - self.motions[0].travel, ..Touch::default() };
        for &index_b in pieces_b.iter() {
            let b = self.piece_b(index_b);
            let Some((low, high)) = self.reach_of(&b) else { continue };
            let centre = (low + high) * 0.5;
            let half = (high - low) * 0.5;
            let (path, growth) = self.path_of(centre, half);
            Self::list(self.shapes[0], self.origin + centre, half + growth, path, pieces_a);
            for &index_a in pieces_a.iter() {
                self.touch(&self.piece_a(index_a), &b, scratch, &mut touch);
                gap = gap.at_most(touch.gap);
                if touch.patch.count > 0 {
                    lists.candidates.push(Candidate { touch, pieces: [index_a, index_b], time: 0.0 });
                }
            }
        }
        gap.at_least(0.0)
    }

    /// A straight path for a box of B, as A sees it, and how much the box must grow to hold all that it may meet.
    ///
    /// A small part of a body that turns has a path of its own, which is short where the body rolls.
    #[inline]
    fn path_of(&self, centre: Vec3, half: Vec3) -> (Vec3, Vec3) {
        let growth = self.nearby + self.bend;
        if self.whole_b.is_none() {
            let [a, b] = &self.motions;
            let own = self.stray + (b.turn - a.turn).length() * half.length();
            if own < growth {
                return (b.way_at(centre) - a.way_at(centre), Vec3::splat(own + self.skin));
            }
        }
        (self.path, Vec3::splat(growth + self.skin))
    }

    /// A box about as much of B's piece as can matter. Of a floor under a small shape, that is only what lies near it.
    fn reach_of(&self, b: &Convex) -> Option<(Vec3, Vec3)> {
        let (mut low, mut high) = b.bounds();
        if matches!(b.core, Core::Plane | Core::Cuboid { .. }) {
            let (centre, half) = self.shapes[0].own_box();
            let centre = centre - self.origin;
            let half = half + self.path.abs() + Vec3::splat(self.nearby + self.bend);
            let face = b.face_towards(centre);
            // The part of A's box that is behind the face.
            let depth = (b.support(face) - centre).dot(face) + half.dot(face.abs());
            for k in 0..3 {
                let from = centre[k] - half[k];
                let to = centre[k] + half[k];
                let kept = (depth / (face[k].abs() + 1e-20)).at_most(to - from);
                let (from, to) = if face[k] > 0.0 { (from, from + kept) } else { (to - kept, to) };
                low[k] = low[k].at_least(from);
                high[k] = high[k].at_most(to);
            }
        }
        ((high - low).min_part() >= 0.0).then_some((low, high))
    }

    #[inline]
    pub(super) fn touch(&self, a: &Convex, b: &Convex, scratch: &mut Scratch, out: &mut Touch) {
        pair::touch(a, b, self.search.margin + self.skin, &mut 0, scratch, out);
        if let (Core::Triangle([p, q, r]), true) = (b.core, self.outward_b != 0.0 && out.patch.count > 0) {
            // A triangle of a solid that has sunk through a surface must not be held on the far side of it.
            let outward = b.frame.axes * (q - p).cross(r - p).normalized() * self.outward_b;
            out.patch.count *= usize::from(outward.dot(out.patch.normal) < 0.3);
        }
        if out.patch.count > 0 && !out.flat && a.is_flat() && out.gap < -SHALLOW * b.thickness() {
            face_under(a, b, self.search.margin, scratch, out);
        }
        if out.patch.count > 0 && out.patch.normal.z < 0.0 && matches!(self.shapes[0].0, Kind::HeightField(_)) {
            self.lift(a, b, scratch, out);
        }
    }

    /// Terrain is solid underneath: what has sunk more than halfway into it is still pushed up.
    #[cold]
    fn lift(&self, a: &Convex, b: &Convex, scratch: &mut Scratch, out: &mut Touch) {
        let Some(face) = a.facing(Vec3::Z).filter(|face| face.normal.dot(out.patch.normal) < -0.5) else { return };
        if out.gap < 0.0 {
            clip::on_half_space(a.centre(), face.normal, b, self.search.margin, &mut scratch.outlines, out);
        }
    }
}

/// The quickest way out of one triangle of many may be sideways. The triangle under B's centre pushes along its normal.
#[cold]
fn face_under(triangle: &Convex, b: &Convex, margin: Real, scratch: &mut Scratch, out: &mut Touch) {
    let centre = b.centre();
    let mut touch = *out;
    let Some(face) = triangle.facing(centre - triangle.centre()) else { return };
    let under = nearest(triangle, &Convex::ball(centre, 0.0), Real::MAX, scratch);
    if under.is_ok_and(|under| under.normal.dot(face.normal).abs() > 0.9999) {
        clip::on_face(triangle, face, b, out.gap, true, margin, &mut scratch.outlines, &mut touch);
        if touch.patch.count > 0 {
            *out = Touch { gap: touch.patch.least(), ..touch };
        }
    }
}
