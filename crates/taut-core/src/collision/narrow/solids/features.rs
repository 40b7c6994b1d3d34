//! The contacts of two triangles: a vertex over a face, or an edge across an edge.

use super::{Contact, Solid, SolidPair};
use crate::collision::bvh::Bits;
use crate::collision::narrow::round::Line;
use crate::collision::shape::{Features, HalfEdge};
use crate::math::Num;
use crate::{Real, Vec3};

/// Edges within this squared sine of parallel have no normal to speak of. Their ends touch instead.
const PARALLEL: Real = 1e-6;

/// A triangle in place.
pub(super) struct Facet {
    index: u32,
    pub corners: [Vec3; 3],
    /// Outward.
    pub normal: Vec3,
    features: Features,
}

/// A convex edge, and the two faces that meet there.
struct Ridge {
    line: Line,
    /// The unit vectors that lead away from the edge along each face.
    slopes: [Vec3; 2],
    /// The unit vector midway between the faces' normals.
    outward: Vec3,
}

impl Facet {
    #[inline]
    pub fn new(solid: &Solid, index: u32) -> Self {
        let [a, b, c] = solid.mesh.triangle(index);
        Self {
            index,
            corners: [a, b, c].map(|corner| solid.frame.transform(corner)),
            normal: solid.frame.axes * (b - a).cross(c - a).normalized(),
            features: solid.topology.features[index as usize],
        }
    }

    /// Whether a point is over the triangle, or beyond each side by no more than `slack(side)`.
    #[inline]
    fn is_under(&self, point: Vec3, slack: impl Fn(usize) -> Real) -> bool {
        (0..3).all(|side| {
            let along = self.corners[(side + 1) % 3] - self.corners[side];
            let beyond = (point - self.corners[side]).dot(along.cross(self.normal));
            beyond <= 0.0 || beyond <= slack(side) * along.length()
        })
    }

    /// Whether a segment that starts more than `clear` in front of the triangle goes in through it, or within `slack` of it.
    pub fn is_entered(&self, [from, to]: [Vec3; 2], clear: Real, slack: Real) -> bool {
        let [before, after] = [from, to].map(|end| self.height(end));
        before > clear && after < 0.0 && self.is_under(from + (to - from) * (before / (before - after)), |_| slack)
    }

    /// Whether a segment starts `within` this distance of the triangle, and sinks behind it by more than `descent`.
    pub fn is_left_behind(&self, [from, to]: [Vec3; 2], within: Real, descent: Real) -> bool {
        let [before, after] = [from, to].map(|end| self.height(end));
        before.abs() <= within && after < before - descent && self.is_under(from, |_| within)
    }

    fn height(&self, point: Vec3) -> Real {
        (point - self.corners[0]).dot(self.normal)
    }

    pub fn side(&self, side: usize) -> [Vec3; 2] {
        [self.corners[side], self.corners[(side + 1) % 3]]
    }

    fn ridge(&self, solid: &Solid, side: usize) -> Ridge {
        let [from, to] = self.side(side);
        let line = Line::between(from, to);
        let other = Facet::new(solid, solid.topology.twin(HalfEdge::new(self.index, side)).triangle()).normal;
        let slopes = [self.normal.cross(line.axis), line.axis.cross(other)];
        Ridge { line, slopes, outward: (self.normal + other - slopes[0] - slopes[1]).normalized() }
    }
}

impl Ridge {
    /// Whether the edge is the farthest part of its faces along `direction`, to within the angle `lean`.
    fn leads(&self, direction: Vec3, lean: Real) -> bool {
        self.slopes.iter().all(|slope| slope.dot(direction) <= lean) && self.outward.dot(direction) >= -lean
    }
}

impl SolidPair<'_> {
    /// Adds the contacts of the features that two triangles list.
    pub(super) fn touch(&self, pieces: [u32; 2], out: &mut Vec<Contact>) {
        let facets = [0, 1].map(|side| Facet::new(&self.solids[side], pieces[side]));
        for side in 0..2 {
            for corner in Bits(facets[side].features.tips) {
                out.extend(self.tip_on_face(&facets, side, corner));
            }
        }
        let [a, b] = &facets;
        if b.features.convex == 0 {
            return;
        }
        for side_a in Bits(a.features.convex) {
            let ridge_a = a.ridge(&self.solids[0], side_a);
            for side_b in Bits(b.features.convex) {
                out.extend(self.edge_on_edge(&ridge_a, b, side_b, pieces));
            }
        }
    }

    /// A corner of one side's triangle against the face of the other's.
    fn tip_on_face(&self, facets: &[Facet; 2], side: usize, corner: usize) -> Option<Contact> {
        let face = &facets[1 - side];
        let tip = facets[side].corners[corner];
        let gap = (tip - face.corners[0]).dot(face.normal);
        if !self.is_in_range(gap) {
            return None;
        }
        let sign = if side == 1 { 1.0 } else { -1.0 };
        let way = self.way_at(tip) * sign;
        let end = gap + way.dot(face.normal);
        // Past a concave edge, a face's plane runs on inside the solid, where a vertex that has sunk in must find it.
        let slack = |side: usize| if face.features.concave >> side & 1 != 0 { self.shallow } else { self.flush };
        let (time, bears) = self.meeting(gap, end, |time| face.is_under(tip + way * time, slack))?;
        if !self.solids[side].leads(HalfEdge::new(facets[side].index, corner), -face.normal, self.lean) {
            return None;
        }
        let mut points = [tip + way * time - face.normal * (gap + (end - gap) * time); 2];
        points[side] = tip;
        let mut corners = [face.corners; 2];
        corners[side] = [tip; 3];
        let pieces = [facets[0].index, facets[1].index];
        Some(Contact { normal: face.normal * sign, points, corners, tip: Some(side), gap, end, bears, pieces })
    }

    fn edge_on_edge(&self, ridge_a: &Ridge, facet_b: &Facet, side_b: usize, pieces: [u32; 2]) -> Option<Contact> {
        let a = &ridge_a.line;
        let [from, to] = facet_b.side(side_b);
        let b = Line::between(from, to);
        let across = a.axis.cross(b.axis);
        let sine_squared = across.length_squared();
        if sine_squared < PARALLEL {
            return None;
        }
        let axis = across / sine_squared.sqrt();
        if !(ridge_a.leads(axis, self.lean) || ridge_a.leads(-axis, self.lean)) {
            return None;
        }
        let ridge_b = facet_b.ridge(&self.solids[1], side_b);
        let normal = if axis.dot(ridge_a.outward - ridge_b.outward) < 0.0 { -axis } else { axis };
        let between = b.centre - a.centre;
        let gap = between.dot(normal);
        if !(self.is_in_range(gap) && ridge_a.leads(normal, self.lean) && ridge_b.leads(-normal, self.lean)) {
            return None;
        }
        let way = self.way_at(a.nearest_pair(&b).1);
        let end = gap + way.dot(normal);
        // How far along each edge they cross, as seen along the normal.
        let crossing =
            |time: Real| [b.axis, a.axis].map(|axis| (between + way * time).cross(axis).dot(across) / sine_squared);
        // Where a ridge has a dip, an edge that has sunk in crosses just beyond the end of each half.
        let slack = self.flush + (-gap).at_least(0.0).at_most(self.shallow);
        let (time, bears) = self.meeting(gap, end, |time| {
            let [on_a, on_b] = crossing(time);
            on_a.abs() <= a.half + slack && on_b.abs() <= b.half + slack
        })?;
        let [on_a, on_b] = crossing(time);
        let points = [a.at(on_a.within(a.half)), b.at(on_b.within(b.half))];
        let corners = [a, &b].map(|line| [line.at(-line.half), line.at(line.half), line.centre]);
        Some(Contact { normal, points, corners, tip: None, gap, end, bears, pieces })
    }

    #[inline(always)]
    fn is_in_range(&self, gap: Real) -> bool {
        gap <= self.margin && -gap <= self.range().at_least(2.0 * self.thickness)
    }

    /// The time at which two features count, given their gaps at the step's start and end and when they face each other.
    /// With it comes whether they bear a load. If not, they only skim.
    #[inline(always)]
    fn meeting(&self, gap: Real, end: Real, faces_at: impl Fn(Real) -> bool) -> Option<(Real, bool)> {
        let closes = gap > 0.0 && end < 0.0;
        if (!closes || gap <= self.flush) && faces_at(0.0) {
            return Some((0.0, true));
        }
        if closes && faces_at(gap / (gap - end)) {
            return Some((gap / (gap - end), true));
        }
        let least = gap.at_most(end);
        (least.abs() <= self.flush && faces_at(1.0)).then_some((0.0, false))
    }
}

impl Solid<'_> {
    /// Whether the vertex at which `edge` starts is farther along `direction` than its neighbours, to within the angle `lean`.
    fn leads(&self, edge: HalfEdge, direction: Vec3, lean: Real) -> bool {
        let direction = self.frame.axes.transposed_times(direction);
        let start = |edge: HalfEdge| self.mesh.corner(edge.triangle(), edge.side());
        let vertex = start(edge);
        self.topology.fan(edge).all(|edge| {
            let along = start(edge.next()) - vertex;
            along.dot(direction) <= lean * along.length()
        })
    }
}
