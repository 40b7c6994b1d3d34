//! How the triangles of a closed mesh join, and which of their edges and vertices can touch anything first.

use crate::collision::bvh::{Bits, Bvh, Node};
use crate::lanes::LANES;
use crate::math::{Num, atan2};
use crate::{Real, Vec3};

/// An edge that bends by less than this, in radians, is flat. Rounding the vertices bends one by about as much.
const FLAT: Real = 1e-4;

/// The side of a triangle that runs from its corner `side` to the next.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct HalfEdge(u32);

impl HalfEdge {
    #[inline(always)]
    pub fn new(triangle: u32, side: usize) -> Self {
        Self(3 * triangle + side as u32)
    }

    #[inline(always)]
    pub fn triangle(self) -> u32 {
        self.0 / 3
    }

    #[inline(always)]
    pub fn side(self) -> usize {
        self.0 as usize % 3
    }

    #[inline(always)]
    pub fn next(self) -> Self {
        Self::new(self.triangle(), (self.side() + 1) % 3)
    }
}

/// One bit for each corner or side of a triangle. A vertex or a convex edge is listed by only one of its triangles.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Features {
    /// The vertices that stand out, so that a plane can rest on one alone.
    pub tips: u8,
    pub convex: u8,
    pub concave: u8,
}

/// Bounds the outward normals of a part of a surface.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct NormalCone {
    pub axis: Vec3,
    /// No normal is farther than this from the axis, both being unit vectors.
    pub spread: Real,
    /// Whether the part has a tip or a convex edge.
    pub sharp: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Topology {
    twins: Vec<HalfEdge>,
    pub features: Vec<Features>,
    /// For each lane of each node of the mesh's tree.
    pub cones: Vec<[NormalCone; LANES]>,
}

impl Topology {
    /// `tree` is over `usable`, which are some of `count` triangles. None unless each edge joins exactly two of them, and
    /// each connected surface faces out.
    pub fn new(count: usize, usable: &[u32], corners: impl Fn(u32) -> [Vec3; 3], tree: &Bvh) -> Option<Self> {
        let mut topology = Self {
            twins: find_twins(count, usable, &corners)?,
            features: vec![Features::default(); count],
            cones: vec![Default::default(); tree.nodes().len()],
        };
        if !topology.faces_out(usable, &corners) {
            return None;
        }
        let normal = |triangle: u32| {
            let [a, b, c] = corners(triangle).map(Vec3::to_f64);
            (b - a).cross(c - a).normalized().to_real()
        };
        let normals: Vec<Vec3> = (0..count as u32).map(normal).collect();
        let mut bends = vec![0.0; 3 * count];
        for edge in half_edges(usable) {
            let ends = corners(edge.triangle());
            let along = (ends[edge.next().side()] - ends[edge.side()]).normalized();
            let [own, other] = [edge, topology.twin(edge)].map(|edge| normals[edge.triangle() as usize]);
            bends[edge.0 as usize] = atan2(own.cross(other).dot(along), own.dot(other));
        }
        topology.find_features(usable, &bends);
        topology.bound_normals(tree.nodes(), usable, &normals);
        Some(topology)
    }

    /// The same edge in the neighbouring triangle, which runs it the other way.
    #[inline(always)]
    pub fn twin(&self, edge: HalfEdge) -> HalfEdge {
        self.twins[edge.0 as usize]
    }

    /// All the half-edges that start where this one does.
    #[inline]
    pub fn fan(&self, first: HalfEdge) -> impl Iterator<Item = HalfEdge> + Clone {
        std::iter::successors(Some(first), move |&edge| Some(self.twin(edge).next()).filter(|&next| next != first))
    }

    /// Whether each connected surface encloses a positive volume.
    fn faces_out(&self, usable: &[u32], corners: impl Fn(u32) -> [Vec3; 3]) -> bool {
        let mut seen = vec![false; self.features.len()];
        let mut waiting = Vec::new();
        usable.iter().all(|&first| {
            let origin = corners(first)[0].to_f64();
            let mut volume = 0.0;
            waiting.push(first);
            while let Some(triangle) = waiting.pop() {
                if !std::mem::replace(&mut seen[triangle as usize], true) {
                    let [a, b, c] = corners(triangle).map(|corner| corner.to_f64() - origin);
                    volume += a.dot(b.cross(c));
                    waiting.extend(half_edges(&[triangle]).map(|edge| self.twin(edge).triangle()));
                }
            }
            volume >= 0.0
        })
    }

    /// `bends` has each half-edge's exterior dihedral angle, which is positive if it is convex.
    fn find_features(&mut self, usable: &[u32], bends: &[Real]) {
        let bend = |edge: HalfEdge| bends[edge.0 as usize];
        let mut seen = vec![false; bends.len()];
        for edge in half_edges(usable) {
            let mut is_tip = false;
            if !seen[edge.0 as usize] {
                let fan = self.fan(edge);
                fan.clone().for_each(|edge| seen[edge.0 as usize] = true);
                // By Gauss-Bonnet, the bends sum to 2π less the solid angle of the material. That tells a tip from a pit.
                is_tip =
                    fan.clone().filter(|&edge| bend(edge) > FLAT).count() >= 3 && fan.map(bend).sum::<Real>() > 0.0;
            }
            let is_first = edge.0 < self.twin(edge).0;
            let features = &mut self.features[edge.triangle() as usize];
            features.tips |= u8::from(is_tip) << edge.side();
            features.convex |= u8::from(is_first && bend(edge) > FLAT) << edge.side();
            features.concave |= u8::from(bend(edge) < -FLAT) << edge.side();
        }
    }

    fn bound_normals(&mut self, nodes: &[Node], usable: &[u32], normals: &[Vec3]) {
        // Parents come before their children.
        for (index, node) in nodes.iter().enumerate().rev() {
            for lane in Bits(node.used()) {
                let child = node.children[lane] as usize;
                self.cones[index][lane] = if node.holds_item(lane) {
                    self.cone_of(usable[child], normals)
                } else {
                    let lanes: [_; LANES] = std::array::from_fn(|lane| lane);
                    let used = lanes.iter().filter(|&&lane| nodes[child].used() >> lane & 1 != 0);
                    NormalCone::around(used.map(|&lane| self.cones[child][lane]))
                };
            }
        }
    }

    /// The normals of a triangle and of the tips and edges that it lists.
    fn cone_of(&self, triangle: u32, normals: &[Vec3]) -> NormalCone {
        let Features { tips, convex, .. } = self.features[triangle as usize];
        let listed =
            |bits: u8| (0..3).filter(move |side| bits >> side & 1 != 0).map(|side| HalfEdge::new(triangle, side));
        let about_tips = listed(tips).flat_map(|edge| self.fan(edge));
        let across_edges = listed(convex).map(|edge| self.twin(edge));
        let triangles = about_tips.chain(across_edges).map(HalfEdge::triangle).chain([triangle]);
        let sharp = tips | convex != 0;
        let cone = NormalCone::around(triangles.map(|t| NormalCone { axis: normals[t as usize], spread: 0.0, sharp }));
        // Past a hemisphere, a cone need not hold the directions between two that it holds.
        NormalCone { spread: if cone.spread * cone.spread < 2.0 { cone.spread } else { 2.0 }, ..cone }
    }
}

impl NormalCone {
    fn around(cones: impl Iterator<Item = Self> + Clone) -> Self {
        let (low, high) = super::span(cones.clone().map(|cone| cone.axis));
        let axis = (low + high).normalized();
        cones.fold(Self { axis, spread: 0.0, sharp: false }, |all, cone| Self {
            axis,
            spread: all.spread.at_least((cone.axis - axis).length() + cone.spread),
            sharp: all.sharp | cone.sharp,
        })
    }
}

fn half_edges(triangles: &[u32]) -> impl Iterator<Item = HalfEdge> {
    triangles.iter().flat_map(|&triangle| [0, 1, 2].map(|side| HalfEdge::new(triangle, side)))
}

/// Vertices are told apart by where they are, so they need not be shared.
fn find_twins(count: usize, usable: &[u32], corners: impl Fn(u32) -> [Vec3; 3]) -> Option<Vec<HalfEdge>> {
    let place = |edge: HalfEdge| corners(edge.triangle())[edge.side()].to_array().map(|part| (part + 0.0).to_bits());
    let mut starts: Vec<_> = half_edges(usable).map(|edge| (place(edge), edge)).collect();
    starts.sort_unstable_by_key(|&(place, _)| place);
    let mut vertices = vec![0; 3 * count];
    for (same, vertex) in starts.chunk_by(|a, b| a.0 == b.0).zip(0_u32..) {
        same.iter().for_each(|(_, edge)| vertices[edge.0 as usize] = vertex);
    }
    drop(starts);

    let ends = |edge: HalfEdge| (vertices[edge.0 as usize], vertices[edge.next().0 as usize]);
    let key = |(from, to): (u32, u32)| (from.min(to), from.max(to));
    let mut edges: Vec<_> = half_edges(usable).map(|edge| (key(ends(edge)), edge)).collect();
    edges.sort_unstable_by_key(|&(key, _)| key);
    let mut twins = vec![HalfEdge::default(); 3 * count];
    for same in edges.chunk_by(|a, b| a.0 == b.0) {
        let &[(_, first), (_, second)] = same else { return None };
        if ends(first) == ends(second) {
            return None;
        }
        twins[first.0 as usize] = second;
        twins[second.0 as usize] = first;
    }
    Some(twins)
}
