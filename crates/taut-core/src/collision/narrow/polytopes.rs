//! A small hull against a box or another, by separating axes.
//!
//! The feature that won last time is tried first. Faces and edges that cannot beat the best axis, even against a ball
//! inside the other piece, are skipped, and pairs of edges are paired on the Gauss map (Gregorius, "The Separating Axis
//! Test between Convex Polyhedra", 2013).

use super::clip::{self, Outlines, SHALLOW};
use super::pair::Touch;
use super::round::{Line, clamped};
use crate::collision::shape::{Convex, Core, Edge, Face, Facing, Frame};
use crate::math::Num;
use crate::{Real, Vec3};

/// Larger hulls take the general search, whose cost hardly grows with them.
pub(super) const MOST_FACES: usize = 64;
/// More edges than this are in the running only in deep overlap, which also takes the general search.
const MOST_CANDIDATES: usize = 32;
/// Another axis must beat A's face by this part of the thinner piece, so that a resting pair keeps its own.
const PREFERENCE: Real = 5e-4;

/// The winning axis, which fits a pair's cache.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Feature {
    /// The side, 0 for A, and its face.
    Face(usize, usize),
    Edges(usize, usize),
}

impl Feature {
    fn pack(self) -> u32 {
        let (kind, first, second) = match self {
            Self::Face(side, face) => (1, side, face),
            Self::Edges(a, b) => (2, a, b),
        };
        kind << 16 | (first as u32) << 8 | second as u32
    }

    fn unpack(cache: u32, sides: &[Side; 2]) -> Option<Self> {
        let first = (cache >> 8 & 0xff) as usize;
        let second = (cache & 0xff) as usize;
        match cache >> 16 {
            1 if second < sides.get(first)?.faces.len() => Some(Self::Face(first, second)),
            2 if first < sides[0].edges.len() && second < sides[1].edges.len() => Some(Self::Edges(first, second)),
            _ => None,
        }
    }
}

/// A box's edges. Bit k of a corner is set at the low end of axis k, and face 2k + 1 is at that end.
const BOX_EDGES: [Edge; 12] = {
    let mut edges = [Edge { ends: [0; 2], faces: [0; 2], cosine: 0.0 }; 12];
    let mut k = 0;
    while k < 12 {
        let along = k / 4;
        let first = k & 1;
        let second = k >> 1 & 1;
        let next = (along + 1) % 3;
        let last = (along + 2) % 3;
        let corner = first << next | second << last;
        edges[k as usize].ends = [corner, corner | 1 << along];
        edges[k as usize].faces = [2 * next + first, 2 * last + second];
        k += 1;
    }
    edges
};

/// A box's corners and faces, in the form that a hull keeps them.
struct BoxTables([Vec3; 8], [Face; 6]);

impl BoxTables {
    #[inline(always)]
    fn new(half: Vec3) -> Self {
        let Vec3 { x, y, z } = half;
        let at = Vec3::new;
        let face = |normal, offset| Face { normal, offset };
        Self(
            [
                at(x, y, z),
                at(-x, y, z),
                at(x, -y, z),
                at(-x, -y, z),
                at(x, y, -z),
                at(-x, y, -z),
                at(x, -y, -z),
                at(-x, -y, -z),
            ],
            [
                face(Vec3::X, x),
                face(-Vec3::X, x),
                face(Vec3::Y, y),
                face(-Vec3::Y, y),
                face(Vec3::Z, z),
                face(-Vec3::Z, z),
            ],
        )
    }
}

/// One of the pair.
struct Side<'a> {
    piece: &'a Convex<'a>,
    vertices: &'a [Vec3],
    faces: &'a [Face],
    edges: &'a [Edge],
    /// The other piece's frame, within this one's.
    other: Frame,
}

/// An edge in A's frame, with the outward normals of its faces.
#[derive(Clone, Copy, Default)]
struct Ridge {
    from: Vec3,
    along: Vec3,
    normals: [Vec3; 2],
}

impl<'a> Side<'a> {
    #[inline(always)]
    fn new(piece: &'a Convex, other: &Convex, tables: &'a BoxTables) -> Self {
        let (vertices, faces, edges): (&[_], &[_], &[_]) = match piece.core {
            Core::Hull(hull) => (&hull.vertices, &hull.faces, &hull.edges),
            _ => (&tables.0, &tables.1, &BOX_EDGES),
        };
        Self { piece, vertices, faces, edges, other: other.frame.relative_to(&piece.frame) }
    }

    /// The centre and radius of a ball inside the piece, as near the other piece as is cheap to find.
    #[inline(always)]
    fn ball(&self) -> (Vec3, Real) {
        match self.piece.core {
            Core::Hull(hull) => (hull.extent.centre, hull.inradius),
            _ => {
                let half = self.vertices[0];
                let radius = self.vertices[0].min_part();
                (clamped(self.other.origin, half - Vec3::splat(radius)), radius)
            }
        }
    }

    #[inline(always)]
    fn face_gap(&self, face: usize, other: &Self) -> Real {
        let Face { normal, offset } = self.faces[face];
        self.other.origin.dot(normal) - offset - other.piece.core.height(-self.other.axes.transposed_times(normal))
    }

    /// The face with the widest gap above `to_beat`. `heights` receives the other piece's ball's height over each face.
    #[inline(always)]
    fn best_face(
        &self,
        other: &Self,
        mut to_beat: Real,
        margin: Real,
        heights: &mut [Real; MOST_FACES],
    ) -> Option<(usize, Real)> {
        let (centre, radius) = other.ball();
        let centre = self.other.transform(centre);
        let mut first = 0;
        let mut highest = Real::MIN;
        let mut best = None;
        for (index, (face, height)) in self.faces.iter().zip(&mut *heights).enumerate() {
            *height = face.normal.dot(centre) - face.offset;
            if *height > highest {
                first = index;
                highest = *height;
            }
        }
        let mut rivals = 1_u64 << first;
        for round in 0..2 {
            while rivals != 0 && to_beat <= margin {
                let face = rivals.trailing_zeros() as usize;
                rivals &= rivals - 1;
                let gap = self.face_gap(face, other);
                if gap > to_beat {
                    to_beat = gap;
                    best = Some((face, gap));
                }
            }
            if round == 0 {
                let high = heights[..self.faces.len()].iter().enumerate();
                rivals = high.fold(0, |set, (face, &height)| set | u64::from(height - radius > to_beat) << face)
                    & !(1 << first);
            }
        }
        best
    }

    /// Lists the edges from which the ball's centre is farther than `least`. None if there are too many.
    #[inline(always)]
    fn candidates<'l>(
        &self,
        heights: &[Real; MOST_FACES],
        least: Real,
        list: &'l mut [u8; MOST_CANDIDATES],
    ) -> Option<&'l [u8]> {
        let mut count = 0;
        for (index, &Edge { faces, cosine, .. }) in self.edges.iter().enumerate() {
            let p = heights[faces[0] as usize % MOST_FACES];
            let q = heights[faces[1] as usize % MOST_FACES];
            // Between the faces' normals, the distance² to the edge is (p² + q² - 2 p q cos) / (1 - cos²).
            let between = (p > cosine * q) & (q > cosine * p);
            let far = p * p + q * q - 2.0 * cosine * p * q > least * least.abs() * (1.0 - cosine * cosine);
            list[count % MOST_CANDIDATES] = index as u8;
            count += usize::from((p.at_least(q) > least) | (between & far));
        }
        list.get(..count).filter(|_| count < MOST_CANDIDATES)
    }

    #[inline(always)]
    fn ridge(&self, edge: usize) -> Ridge {
        let Edge { ends: [from, to], faces: [left, right], .. } = self.edges[edge];
        let from = self.vertices[from as usize];
        let to = self.vertices[to as usize];
        Ridge { from, along: to - from, normals: [self.faces[left as usize].normal, self.faces[right as usize].normal] }
    }
}

impl Ridge {
    #[inline(always)]
    fn within(&self, frame: &Frame) -> Self {
        let normals = [frame.axes * self.normals[0], frame.axes * self.normals[1]];
        Self { from: frame.transform(self.from), along: frame.axes * self.along, normals }
    }

    /// The normal to both edges and the gap along it, if it points out of this piece and into the other.
    #[inline(always)]
    fn axis(&self, other: &Self) -> Option<(Vec3, Real)> {
        let p = self.normals[0].dot(other.along);
        let q = self.normals[1].dot(other.along);
        if (p * q >= 0.0) | (other.normals[0].dot(self.along) * other.normals[1].dot(self.along) >= 0.0) {
            return None;
        }
        let normal = self.normals[0] * q.abs() + self.normals[1] * p.abs();
        // Between edges that are all but parallel, the normal is rounding.
        if normal.dot(other.normals[0] + other.normals[1]) >= 0.0
            || normal.length_squared() < 1e-7 * other.along.length_squared()
        {
            return None;
        }
        let normal = normal.normalized();
        Some((normal, normal.dot(other.from - self.from)))
    }
}

/// A is a box or a hull, and B a hull. Returns whether it settled the pair.
pub(super) fn touch(
    a: &Convex,
    b: &Convex,
    margin: Real,
    cache: &mut u32,
    outlines: &mut Outlines,
    out: &mut Touch,
) -> bool {
    let tables = BoxTables::new(if let Core::Cuboid { half } = a.core { half } else { Vec3::ZERO });
    let sides = [Side::new(a, b, &tables), Side::new(b, a, &tables)];
    let thickness = a.thickness().at_most(b.thickness());
    let last = Feature::unpack(*cache, &sides);
    if last.is_some_and(|feature| build(&sides, feature, false, margin, thickness, outlines, out)) {
        return true;
    }
    let Some((feature, gap)) = search(&sides, margin, PREFERENCE * thickness) else { return false };
    *cache = feature.pack();
    if gap > margin {
        out.apart(gap);
        return true;
    }
    build(&sides, feature, true, margin, thickness, outlines, out)
}

/// The axis with the widest gap, or any whose gap is over the margin.
fn search([a, b]: &[Side; 2], margin: Real, preference: Real) -> Option<(Feature, Real)> {
    let mut heights_a = [0.0; MOST_FACES];
    let mut heights_b = [0.0; MOST_FACES];
    let (face, gap) = a.best_face(b, Real::MIN, margin, &mut heights_a)?;
    let mut best = (Feature::Face(0, face), gap);
    if gap > margin {
        return Some(best);
    }
    if let Some((face, gap)) = b.best_face(a, gap + preference, margin, &mut heights_b) {
        best = (Feature::Face(1, face), gap);
    }
    if best.1 > margin {
        return Some(best);
    }
    let mut to_beat = best.1 + preference;
    let mut list_a = [0; MOST_CANDIDATES];
    let mut list_b = [0; MOST_CANDIDATES];
    let edges_a = a.candidates(&heights_a, to_beat + b.ball().1, &mut list_a)?;
    let edges_b = b.candidates(&heights_b, to_beat + a.ball().1, &mut list_b)?;
    for &edge_b in edges_b {
        let ridge_b = b.ridge(edge_b as usize).within(&a.other);
        for &edge_a in edges_a {
            if let Some((_, gap)) = a.ridge(edge_a as usize).axis(&ridge_b).filter(|axis| axis.1 > to_beat) {
                to_beat = gap;
                best = (Feature::Edges(edge_a as usize, edge_b as usize), gap);
            }
        }
    }
    Some(best)
}

/// Builds the patch on a feature. Returns false if the nearest points are elsewhere, or may be when it is not `proven`.
fn build(
    sides: &[Side; 2],
    feature: Feature,
    proven: bool,
    margin: Real,
    thickness: Real,
    outlines: &mut Outlines,
    out: &mut Touch,
) -> bool {
    let [a, b] = sides;
    match feature {
        Feature::Face(side, index) => {
            let own = &sides[side];
            let other = &sides[1 - side];
            let gap = own.face_gap(index, other);
            let normal = own.piece.frame.axes * own.faces[index].normal;
            let index = if matches!(own.piece.core, Core::Hull(_)) { index } else { index / 2 };
            let settled =
                clip::on_face(own.piece, Facing { normal, index }, other.piece, gap, proven, margin, outlines, out);
            out.patch.flip_if(side == 1);
            settled
        }
        Feature::Edges(edge_a, edge_b) => {
            let ridges = [a.ridge(edge_a), b.ridge(edge_b).within(&a.other)];
            let Some((normal, gap)) = ridges[0].axis(&ridges[1]) else { return false };
            if gap > margin {
                out.apart(gap);
                return true;
            }
            // Edges that cross almost flat against a face are treated as that face.
            for (side, edge) in [(0, edge_a), (1, edge_b)] {
                for (face, up) in sides[side].edges[edge].faces.into_iter().zip(ridges[side].normals) {
                    if up.dot(normal).abs() > clip::TOGETHER && gap.abs() < SHALLOW * thickness {
                        build(sides, Feature::Face(side, face as usize), true, margin, thickness, outlines, out);
                        if out.patch.least() < gap + 0.1 * SHALLOW * thickness {
                            out.gap = gap;
                            return true;
                        }
                    }
                }
            }
            let frame = &a.piece.frame;
            let line =
                |ridge: &Ridge| Line::between(frame.transform(ridge.from), frame.transform(ridge.from + ridge.along));
            let lean = |ridge: &Ridge| ridge.normals[0].dot(normal).abs().at_least(ridge.normals[1].dot(normal).abs());
            let lines = [line(&ridges[0]), line(&ridges[1])];
            let cosine = lean(&ridges[0]).at_least(lean(&ridges[1]));
            (proven || gap > -SHALLOW * thickness)
                && clip::on_edges([a.piece, b.piece], &lines, frame.axes * normal, gap, cosine, margin, outlines, out)
        }
    }
}
