//! Pairs in which A, and perhaps B, is made of many pieces.
//!
//! The work is done along A's axes, about B's origin.

use super::clip::{self, SHALLOW};
use super::cluster::Clusters;
use super::continuous::{self, Motion, TOUCHING};
use super::faces::Round;
use super::internal_edges::{Cover, FACES_FIRST, Fate};
use super::pair::{self, Touch};
use super::{Moving, Patch, Scratch, Search};
use crate::collision::shape::{Convex, Core, Frame, Kind, Shape, box_about, turned_half};
use crate::math::Num;
use crate::{Pose, Real, Vec3};

/// Pieces within this part of the thinner shape are found whichever way the pair is heading.
const NEARBY: Real = 0.05;
/// Two open surfaces are kept this part of the thinner one apart, since neither has an inside to tell overlap by.
const SKIN: Real = 0.02;
/// A piece that moves this part of its thickness in a step may reach an internal edge from the air.
const FAST: Real = 0.25;
/// A patch is checked against at most this many nearer ones, which keeps a dense pair's cost linear.
const MOST_COVERS: usize = 48;

#[derive(Clone, Copy, Debug)]
struct Candidate {
    /// Its points are from the origin, with A where it starts.
    touch: Touch,
    pieces: [u32; 2],
    time: Real,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Lists {
    pieces: [Vec<u32>; 2],
    triangles: Vec<[Vec3; 3]>,
    candidates: Vec<Candidate>,
    order: Vec<(Real, u32)>,
    /// The kept patches' pieces, and their planes on A and on B.
    covers: Vec<([u32; 2], [Cover; 2])>,
    patches: Vec<Patch>,
    clusters: Clusters,
}

struct Pair<'a> {
    shapes: [&'a Shape; 2],
    /// B's origin in A's frame, which is the origin of the work.
    origin: Vec3,
    frame_b: Frame,
    /// B, if it is one piece.
    whole_b: Option<Convex<'a>>,
    motions: [Motion; 2],
    search: Search,
    /// The margin without the pair's straight travel.
    nearby: Real,
    thickness: Real,
    /// What stands in for the thickness of each shape's triangles.
    flat_scales: [Real; 2],
    skin: Real,
    /// As `Mesh::outward`, for B, if both shapes are surfaces.
    outward_b: Real,
}

pub(super) fn find(a: &Moving, b: &Moving, search: Search, scratch: &mut Scratch, out: &mut Vec<Patch>) -> Real {
    let frame_a = Frame::new(a.pose);
    let pair = Pair::new(a, &frame_a, b, search);
    let mut lists = scratch.lists.take().unwrap_or_default();
    let gap = pair.gather(&mut lists, scratch);
    if !lists.candidates.is_empty() {
        pair.sift(&mut lists, scratch);
        let [moves_a, moves_b] = [0, 1].map(|side| pair.motions[side].travel.length_squared());
        lists.clusters.merge(&mut lists.patches, TOUCHING * pair.thickness, moves_b >= moves_a, out);
    }
    scratch.lists = Some(lists);
    for patch in out {
        patch.normal = frame_a.axes * patch.normal;
        patch.shift = frame_a.axes * patch.shift;
        patch.points_mut().iter_mut().for_each(|point| point.arm = frame_a.axes * point.arm);
    }
    gap
}

impl<'a> Pair<'a> {
    fn new(a: &Moving<'a>, frame_a: &Frame, b: &Moving<'a>, search: Search) -> Self {
        let seen = |v: Vec3| frame_a.axes.transposed_times(v);
        let motion = |collider: &Moving| {
            let Motion { pivot, travel, turn, arc } = Motion::new(collider, search.dt);
            Motion { pivot: seen(pivot - b.pose.position), travel: seen(travel), turn: seen(turn), arc }
        };
        let motions = [motion(a), motion(b)];
        let flat_scale = |side: &Moving| if side.shape.is_open() { side.extent.reach } else { side.extent.thickness };
        let frame_b = Frame::new(Pose::new(Vec3::ZERO, a.pose.rotation.inverse() * b.pose.rotation));
        let thickness = a.extent.thickness.at_most(b.extent.thickness);
        let travel = (motions[1].travel - motions[0].travel).length();
        let surfaces = a.shape.is_surface() && b.shape.is_surface();
        let outward_b = if let (Kind::Mesh(mesh), true) = (&b.shape.0, surfaces) { mesh.outward } else { 0.0 };
        Self {
            shapes: [a.shape, b.shape],
            origin: frame_a.untransform(b.pose.position),
            frame_b,
            whole_b: b.shape.convex(frame_b),
            motions,
            search,
            nearby: (search.margin - travel).at_least(search.margin.at_most(NEARBY * thickness)),
            thickness,
            flat_scales: [flat_scale(a), flat_scale(b)],
            skin: if surfaces && outward_b == 0.0 { SKIN * thickness } else { 0.0 },
            outward_b,
        }
    }

    #[inline(always)]
    fn piece_a(&self, index: u32) -> Convex<'a> {
        if let Some([a, b, c]) = self.shapes[0].triangle_at(index) {
            return Convex::triangle([a - self.origin, b - self.origin, c - self.origin]);
        }
        let mut piece = self.shapes[0].piece(index);
        piece.frame.origin -= self.origin;
        piece
    }

    #[inline]
    fn piece_b(&self, index: u32) -> Convex<'a> {
        self.whole_b.unwrap_or_else(|| {
            let piece = self.shapes[1].piece(index);
            Convex { frame: self.frame_b.holding(&piece.frame), ..piece }
        })
    }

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
    fn gather(&self, lists: &mut Lists, scratch: &mut Scratch) -> Real {
        let path = self.motions[1].travel - self.motions[0].travel;
        let growth = Vec3::splat(self.nearby + self.skin);
        let [pieces_a, pieces_b] = &mut lists.pieces;
        if self.whole_b.is_some() {
            pieces_b.clear();
            pieces_b.push(0);
        } else {
            let (centre, half) = self.shapes[0].own_box();
            let a_in_b = Frame::IDENTITY.relative_to(&self.frame_b);
            let centre = a_in_b.axes * (centre - self.origin);
            let half = turned_half(&a_in_b.axes, half) + growth;
            Self::list(self.shapes[1], centre, half, a_in_b.axes * -path, pieces_b);
        }
        lists.candidates.clear();
        let terrain = matches!(self.shapes[0].0, Kind::HeightField(_));
        let mut gap = self.nearby;
        let mut touch = Touch { heading: path, ..Touch::default() };
        for &index_b in pieces_b.iter() {
            let b = self.piece_b(index_b);
            let Some((low, high)) = self.reach_of(&b, path) else { continue };
            Self::list(self.shapes[0], self.origin + (low + high) * 0.5, (high - low) * 0.5 + growth, path, pieces_a);
            let round =
                self.whole_b.and_then(|_| Round::new(&b, self.search.margin)).filter(|_| self.shapes[0].is_surface());
            // Fetched together, so that their waits for memory overlap.
            lists.triangles.clear();
            lists.triangles.extend(
                pieces_a.iter().filter(|_| round.is_some()).filter_map(|&index| self.shapes[0].triangle_at(index)),
            );
            for (k, &index_a) in pieces_a.iter().enumerate() {
                let quick = round.as_ref().zip(lists.triangles.get(k)).is_some_and(|(round, &[p, q, r])| {
                    round.on_triangle([p - self.origin, q - self.origin, r - self.origin], &mut touch)
                });
                if !quick || (touch.patch.count > 0 && touch.patch.normal.z < 0.0 && terrain) {
                    self.touch(&self.piece_a(index_a), &b, scratch, &mut touch);
                }
                gap = gap.at_most(touch.gap);
                if touch.patch.count > 0 {
                    lists.candidates.push(Candidate { touch, pieces: [index_a, index_b], time: 0.0 });
                }
            }
        }
        gap.at_least(0.0)
    }

    /// A box about as much of B's piece as can matter. Of a floor under a small shape, that is only what lies near it.
    fn reach_of(&self, b: &Convex, path: Vec3) -> Option<(Vec3, Vec3)> {
        let (mut low, mut high) = b.bounds();
        if matches!(b.core, Core::Plane | Core::Cuboid { .. }) {
            let (centre, half) = self.shapes[0].own_box();
            let centre = centre - self.origin;
            let half = half + path.abs() + Vec3::splat(self.nearby);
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
    fn touch(&self, a: &Convex, b: &Convex, scratch: &mut Scratch, out: &mut Touch) {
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

    /// Turns the candidates into `lists.patches`: nearest first, then those that are met later in the step.
    fn sift(&self, lists: &mut Lists, scratch: &mut Scratch) {
        let Lists { candidates, order, covers, patches, .. } = lists;
        covers.clear();
        patches.clear();
        for late in [false, true] {
            if late && candidates.iter().all(|candidate| candidate.time == 0.0) {
                break;
            }
            order.clear();
            let waiting = candidates.iter().zip(0..).filter(|(candidate, _)| (candidate.time > 0.0) == late);
            order.extend(waiting.map(|(candidate, index)| (self.rank(candidate), index)));
            order.sort_unstable_by(|x, y| {
                let pieces = |index: u32| candidates[index as usize].pieces;
                x.0.total_cmp(&y.0).then_with(|| pieces(x.1).cmp(&pieces(y.1)))
            });
            for &(_, index) in order.iter() {
                self.settle(&mut candidates[index as usize], covers, scratch, patches);
            }
        }
    }

    /// Between equals, a face comes before an edge.
    fn rank(&self, candidate: &Candidate) -> Real {
        let Candidate { touch, time, .. } = candidate;
        let edge = if touch.flat { 0.0 } else { self.thickness };
        if *time > 0.0 {
            *time + FACES_FIRST * edge / (touch.heading.length() + self.thickness)
        } else {
            touch.gap + 1e-4 * edge
        }
    }

    /// Keeps a candidate, drops it, or gives it a later time.
    fn settle(
        &self,
        candidate: &mut Candidate,
        covers: &mut Vec<([u32; 2], [Cover; 2])>,
        scratch: &mut Scratch,
        out: &mut Vec<Patch>,
    ) {
        let Candidate { touch, pieces, time } = candidate;
        let a = self.piece_a(pieces[0]);
        let b = self.piece_b(pieces[1]);
        let own =
            |piece: &Convex, side: usize| if piece.is_flat() { self.flat_scales[side] } else { piece.thickness() };
        let thickness = if a.is_flat() && b.is_flat() { self.thickness } else { own(&a, 0).at_most(own(&b, 1)) };

        let pivot_a = self.motions[0].pivot;
        let pivot_b = self.motions[1].pivot;
        let anchored = |mut patch: Patch| {
            continuous::anchor(&mut patch, pivot_a, pivot_b);
            patch
        };
        let touching = touch.gap <= TOUCHING * thickness;
        let sure = touching || *time > 0.0;
        let mut fate = self.correct([&a, &b], *pieces, thickness, sure, covers, scratch, touch);
        if !sure && fate == Fate::Kept && self.search.sweep {
            let mut followed = Touch { patch: anchored(touch.patch), ..*touch };
            *time =
                continuous::follow([&a, &b], &self.motions, self.search.margin, thickness, 0, scratch, &mut followed);
            if *time > 0.0 || followed.patch.count == 0 {
                *touch = followed;
                return touch.patch.points_mut().iter_mut().for_each(|point| point.arm += pivot_a);
            }
            if continuous::least_at_end(&followed.patch, &self.motions) < 0.0 {
                fate = self.correct([&a, &b], *pieces, thickness, true, covers, scratch, touch);
            }
        }
        let travel = self.motions[1].travel - self.motions[0].travel;
        let on_face = touch.flat && a.is_flat() && b.radius > 0.0;
        let is_fast = travel.length_squared() > thickness * thickness * FAST * FAST;
        if fate == Fate::Kept
            && !on_face
            && is_fast
            && (*time > 0.0 || touch.gap + travel.dot(touch.patch.normal) < 0.0)
        {
            let pivot = if *time > 0.0 { pivot_a } else { pivot_b };
            fate = self.correct_uncovered([&a, &b], pieces[0], pivot, thickness, scratch, touch);
        }
        if fate == Fate::Dropped {
            return;
        }
        if sure || !continuous::swings([&a, &b], &self.motions, touch.patch.normal, thickness) {
            let mut flipped = Patch { shift: Vec3::ZERO, ..touch.patch };
            if self.whole_b.is_none() {
                flipped.flip();
            }
            covers.push((*pieces, [Cover::of(&touch.patch), Cover::of(&flipped)]));
        }
        let mut patch = Patch { part: pieces[0] ^ pieces[1].reverse_bits(), ..anchored(touch.patch) };
        if *time > 0.0 && fate == Fate::Kept {
            patch.shift = touch.patch.shift;
        }
        patch.points_mut().iter_mut().for_each(|point| point.separation -= self.skin);
        // A piece that is neither near nor on the way is not worth the solver's time.
        if *time > 0.0 || patch.least() <= self.nearby || continuous::least_at_end(&patch, &self.motions) <= self.nearby
        {
            out.push(patch);
        }
    }

    /// Turns a closing patch if it is on an edge that a neighbour's face runs up to. The patch's points on B are offset
    /// from B's pivot by `pivot`.
    fn correct_uncovered(
        &self,
        [a, b]: [&Convex; 2],
        own: u32,
        pivot: Vec3,
        thickness: Real,
        scratch: &mut Scratch,
        touch: &mut Touch,
    ) -> Fate {
        let (edge, towards) = touch.patch.nearest_arms();
        let towards = towards + pivot;
        let mut fate = Fate::Kept;
        self.shapes[0].pieces_in(&box_about(self.origin + edge, Vec3::splat(NEARBY * thickness)), &mut |index| {
            if index != own
                && fate == Fate::Kept
                && let Some(cover) =
                    Cover::beside(&self.piece_a(index), edge, [touch.patch.normal, towards], thickness, scratch)
                && cover.hides(&touch.patch, thickness)
            {
                fate = cover.correct(a, b, thickness, Some(self.search.margin), |_, _| true, scratch, touch);
            }
        });
        fate
    }

    /// Removes an internal edge in A by the covers that hold the same piece of B, and one in B likewise.
    #[allow(clippy::too_many_arguments)]
    fn correct(
        &self,
        [a, b]: [&Convex; 2],
        pieces: [u32; 2],
        thickness: Real,
        meets: bool,
        covers: &[([u32; 2], [Cover; 2])],
        scratch: &mut Scratch,
        touch: &mut Touch,
    ) -> Fate {
        let mut fate = Fate::Kept;
        let related =
            covers.iter().filter(|(other, _)| other[0] == pieces[0] || other[1] == pieces[1]).take(MOST_COVERS);
        // A late patch's shift is already from pivot to pivot.
        let shift = std::mem::take(&mut touch.patch.shift);
        // Any cover that can drop the patch comes before one that would turn it.
        for margin in [None, Some(self.search.margin)].into_iter().take(1 + usize::from(meets)) {
            let mut hidden = false;
            for (other, [on_a, on_b]) in related.clone() {
                let in_b = other[0] == pieces[0];
                let (cover, surface, held) = if in_b { (on_b, b, a) } else { (on_a, a, b) };
                let adjoins = |scratch: &mut Scratch, point: Vec3| {
                    let piece = if in_b { self.piece_b(other[1]) } else { self.piece_a(other[0]) };
                    super::nearest(&piece, &Convex::ball(point, 0.0), NEARBY * thickness, scratch).is_ok()
                };
                touch.patch.flip_if(in_b);
                if fate == Fate::Kept && cover.hides(&touch.patch, thickness) {
                    hidden = true;
                    fate = cover.correct(surface, held, thickness, margin, adjoins, scratch, touch);
                }
                touch.patch.flip_if(in_b);
                if fate == Fate::Dropped {
                    return fate;
                }
            }
            if !hidden {
                break;
            }
        }
        touch.patch.shift = shift;
        fate
    }
}

/// The quickest way out of one triangle of many may be sideways. The triangle under B's centre pushes along its normal.
#[cold]
fn face_under(triangle: &Convex, b: &Convex, margin: Real, scratch: &mut Scratch, out: &mut Touch) {
    let centre = b.centre();
    let mut touch = *out;
    let Some(face) = triangle.facing(centre - triangle.centre()) else { return };
    let under = super::nearest(triangle, &Convex::ball(centre, 0.0), Real::MAX, scratch);
    if under.is_ok_and(|under| under.normal.dot(face.normal).abs() > 0.9999) {
        clip::on_face(triangle, face, b, out.gap, true, margin, &mut scratch.outlines, &mut touch);
        if touch.patch.count > 0 {
            *out = Touch { gap: touch.patch.least(), ..touch };
        }
    }
}
