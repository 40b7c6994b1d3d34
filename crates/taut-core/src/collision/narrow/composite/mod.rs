//! Pairs in which A, and perhaps B, is made of many pieces.
//!
//! The work is done along A's axes, about B's origin.

mod covers;
mod expel;
mod gather;
mod rounds;
mod sift;

use covers::Covers;

use super::cluster::Clusters;
use super::continuous::{self, Motion, NEARBY, PREDICTABLE, TOUCHING};
use super::pair::Touch;
use super::solids::{Contacts, SolidPair};
use super::{Moving, Patch, Scratch, Search};
use crate::collision::shape::{Convex, Frame, Kind, Shape};
use crate::math::Num;
use crate::{Pose, Real, Vec3};

/// Two open surfaces are kept this part of the thinner one apart, since neither has an inside to tell overlap by.
const SKIN: Real = 0.02;

#[derive(Clone, Copy, Debug)]
struct Candidate {
    /// Its points are from the origin, with A where it starts.
    touch: Touch,
    pieces: [u32; 2],
    time: Real,
}

#[derive(Clone, Default)]
pub(super) struct Lists {
    triangles: rounds::Triangles,
    pieces: [Vec<u32>; 2],
    candidates: Vec<Candidate>,
    order: Vec<(Real, u32)>,
    covers: Covers,
    contacts: Contacts,
    patches: Vec<Patch>,
    clusters: Clusters,
}

pub(super) struct Pair<'a> {
    pub shapes: [&'a Shape; 2],
    /// B's origin in A's frame, which is the origin of the work.
    origin: Vec3,
    frame_b: Frame,
    /// B, if it is one piece.
    whole_b: Option<Convex<'a>>,
    pub motions: [Motion; 2],
    pub search: Search,
    /// B keeps within `nearby + bend` of this straight path, as A sees it.
    path: Vec3,
    /// The margin without the pair's straight travel, and without any turning that both share.
    nearby: Real,
    bend: Real,
    /// How far a point of a B of many pieces may be from its own straight path, margin included.
    stray: Real,
    /// The margin without any of the pair's movement.
    pub still: Real,
    pub thickness: Real,
    /// What stands in for the thickness of each shape's triangles.
    flat_scales: [Real; 2],
    skin: Real,
    /// As `Mesh::outward`, for B, if both shapes are surfaces.
    outward_b: Real,
}

pub(super) fn find(
    a: &Moving,
    b: &Moving,
    search: Search,
    cache: &mut u32,
    scratch: &mut Scratch,
    out: &mut Vec<Patch>,
) -> Real {
    let frame_a = Frame::new(a.pose);
    let pair = Pair::new(a, &frame_a, b, search);
    let mut lists = scratch.lists.take().unwrap_or_default();
    let mut gap = 0.0;
    lists.patches.clear();
    let by_features = pair.whole_b.is_none()
        && SolidPair::new(&pair).is_some_and(|solids| solids.find(cache, &mut lists.contacts, &mut lists.patches));
    scratch.tests = scratch.tests.wrapping_add(std::mem::take(&mut lists.contacts.tests));
    if !by_features {
        lists.patches.clear();
        gap = pair.gather(&mut lists, scratch);
        pair.expel_pieces(&mut lists, scratch);
        if !lists.candidates.is_empty() {
            pair.sift(&mut lists, scratch);
        }
    }
    let overlap_is_known = by_features && lists.patches.first().is_some_and(|patch| patch.least() < 0.0);
    if pair.whole_b.is_none() && !overlap_is_known {
        pair.expel_whole(b, &mut lists.patches, scratch);
    }
    lists.clusters.merge(&lists.patches, TOUCHING * pair.thickness, &pair.motions, by_features, out);
    if by_features {
        out.retain(|patch| pair.is_worth_solving(patch));
    }
    scratch.lists = Some(lists);
    for patch in out {
        patch.normal = frame_a.axes * patch.normal;
        patch.shift = frame_a.axes * patch.shift;
        patch.points_mut().iter_mut().for_each(|point| point.arm = frame_a.axes * point.arm);
    }
    gap
}

/// The least gap of a convex B from any piece of A, or the margin if that is less.
pub(super) fn least_gap(a: &Moving, b: &Moving, search: Search, scratch: &mut Scratch) -> Real {
    let pair = Pair::new(a, &Frame::new(a.pose), b, search);
    let mut lists = scratch.lists.take().unwrap_or_default();
    pair.gather(&mut lists, scratch);
    let gap = lists.candidates.iter().fold(search.margin, |least, candidate| least.at_most(candidate.touch.gap));
    scratch.lists = Some(lists);
    gap
}

impl<'a> Pair<'a> {
    pub fn new(a: &Moving<'a>, frame_a: &Frame, b: &Moving<'a>, search: Search) -> Self {
        let seen = |v: Vec3| frame_a.axes.transposed_times(v);
        let motion = |collider: &Moving| {
            let own = Motion::new(collider, search.dt);
            Motion { pivot: seen(own.pivot - b.pose.position), travel: seen(own.travel), turn: seen(own.turn), ..own }
        };
        let motions = [motion(a), motion(b)];
        let flat_scale = |side: &Moving| if side.shape.is_open() { side.extent.reach } else { side.extent.thickness };
        let frame_b = Frame::new(Pose::new(Vec3::ZERO, a.pose.rotation.inverse() * b.pose.rotation));
        let thickness = a.extent.thickness.at_most(b.extent.thickness);
        let mut path = motions[1].travel - motions[0].travel;
        let least = search.margin.at_most(NEARBY * thickness);
        let mut nearby = (search.margin - path.length()).at_least(least);
        let still = (nearby - motions[0].arc - motions[1].arc).at_least(least);
        let mut bend = 0.0;
        if motions[1].turns_with(&motions[0]) {
            let relative = motions[1].seen_from(&motions[0], 0.0);
            if still + relative.arc < nearby {
                path = relative.travel;
                nearby = still + relative.arc;
                bend = relative.bend;
            }
        }
        let mut stray = 0.0;
        if !b.shape.is_convex() {
            let relative = motions[1].seen_from(&motions[0], 0.0);
            let curve = 0.5 * ((motions[1].turn - motions[0].turn).length() + motions[0].turn.length());
            stray = still + relative.bend + relative.arc * (curve + 1.0 - PREDICTABLE);
        }
        let surfaces = a.shape.is_surface() && b.shape.is_surface();
        let outward_b = if let (Kind::Mesh(mesh), true) = (&b.shape.0, surfaces) { mesh.outward } else { 0.0 };
        Self {
            shapes: [a.shape, b.shape],
            origin: frame_a.untransform(b.pose.position),
            frame_b,
            whole_b: b.shape.convex(frame_b),
            motions,
            search,
            path,
            nearby,
            bend,
            stray,
            still,
            thickness,
            flat_scales: [flat_scale(a), flat_scale(b)],
            skin: if surfaces && outward_b == 0.0 { SKIN * thickness } else { 0.0 },
            outward_b,
        }
    }

    /// Where a side's shape is.
    pub fn frame(&self, side: usize) -> Frame {
        if side == 0 { Frame { origin: -self.origin, ..Frame::IDENTITY } } else { self.frame_b }
    }

    /// A patch that is neither near nor on the way is not worth the solver's time. Its arms are from the pivots.
    fn is_worth_solving(&self, patch: &Patch) -> bool {
        patch.least() <= self.nearby || continuous::least_at_end(patch, &self.motions) <= self.nearby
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
}
