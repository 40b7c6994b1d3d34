//! Convex hulls: polygons merged from a hull's triangles, and the tables that make them quick to search.

use std::collections::BTreeMap;
use std::fmt;

use super::mass::MassProperties;
use super::measure::Extent;
use super::quickhull::{self, Facet, NOISE};
use crate::lanes::{LANES, Lanes, Level, Wide};
use crate::math::{Mat3, Num};
use crate::{Error, Real, Vec3, with_lanes};

/// Triangles merge if they are within this part of the hull's thickness of one plane...
const MERGE_HEIGHT: f64 = 2e-3;
/// ...and within this cosine (one degree) of its normal.
const MERGE_COSINE: f64 = 0.999_85;
/// Up to this many vertices, trying them all is quicker than climbing from one to the next.
const FEW_VERTICES: usize = 128;
/// A hull of more points than this keeps those that stand out most. On a sphere that loses 0.2 % of the radius.
const MOST_VERTICES: usize = 4096;

/// The plane `normal · x = offset`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Face {
    pub normal: Vec3,
    pub offset: Real,
}

/// The line where two faces meet. It runs anticlockwise about the first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Edge {
    pub ends: [u16; 2],
    pub faces: [u16; 2],
    /// Between the faces' normals.
    pub cosine: Real,
}

/// A list of indices for each item.
#[derive(Clone, Debug, PartialEq)]
pub struct Lists {
    starts: Vec<u32>,
    entries: Vec<u16>,
}

impl Lists {
    fn new(lists: Vec<Vec<usize>>) -> Self {
        let mut all = Self { starts: vec![0], entries: Vec::new() };
        for list in lists {
            all.entries.extend(list.into_iter().map(|entry| entry as u16));
            all.starts.push(all.entries.len() as u32);
        }
        all
    }

    #[inline(always)]
    pub fn of(&self, item: usize) -> &[u16] {
        &self.entries[self.starts[item] as usize..self.starts[item + 1] as usize]
    }
}

#[derive(Clone, PartialEq)]
pub struct Hull {
    pub vertices: Vec<Vec3>,
    pub faces: Vec<Face>,
    pub edges: Vec<Edge>,
    /// Each face's corners, anticlockwise from outside.
    pub rings: Lists,
    /// The surface before merging, from which everything else follows.
    pub triangles: Vec<[u16; 3]>,
    /// The vertices in lanes. Spare lanes repeat the first of their eight.
    columns: Vec<Vec3<Lanes>>,
    neighbours: Lists,
    faces_at: Lists,
    /// The farthest vertex along the middle of each octant, from which to climb.
    octants: [u16; 8],
    pub extent: Extent,
    /// The corners of a box about it, along its own axes.
    pub span: (Vec3, Vec3),
    /// The radius of the largest ball about `extent.centre` that fits inside.
    pub inradius: Real,
    pub(super) mass: MassProperties,
}

impl fmt::Debug for Hull {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} vertices, {} faces", self.vertices.len(), self.faces.len())
    }
}

impl Hull {
    pub(super) fn new(points: &[Vec3], most_faces: usize) -> Result<Self, Error> {
        if most_faces < 4 {
            return Err(Error::invalid("hull face budget", most_faces, "allow four faces or more"));
        }
        let full = Self::with_vertices(points, MOST_VERTICES)?;
        if full.faces.len() <= most_faces {
            return Ok(full);
        }
        // V vertices make at most 2V - 4 faces. Merging may leave room for more.
        let mut fits = most_faces / 2 + 2;
        let mut too_many = full.vertices.len();
        while fits + 1 < too_many {
            let middle = fits.midpoint(too_many);
            let within = Self::with_vertices(&full.vertices, middle)?.faces.len() <= most_faces;
            *(if within { &mut fits } else { &mut too_many }) = middle;
        }
        Self::with_vertices(&full.vertices, fits)
    }

    /// Builds twice if some vertices turn out to lie within a face or along an edge.
    fn with_vertices(points: &[Vec3], most: usize) -> Result<Self, Error> {
        let hull = Self::around(points, most)?;
        let mut corners = hull.rings.entries.clone();
        corners.sort_unstable();
        corners.dedup();
        if corners.len() == hull.vertices.len() {
            return Ok(hull);
        }
        let corners: Vec<Vec3> = corners.into_iter().map(|corner| hull.vertices[corner as usize]).collect();
        Ok(Self::around(&corners, most).unwrap_or(hull))
    }

    fn around(points: &[Vec3], most: usize) -> Result<Self, Error> {
        let mut facets = quickhull::facets(points, most)?;
        let mut used: Vec<usize> = facets.iter().flat_map(|facet| facet.corners).collect();
        used.sort_unstable();
        used.dedup();
        for facet in &mut facets {
            facet.corners = facet.corners.map(|corner| used.partition_point(|&other| other < corner));
        }
        Ok(Self::from_facets(used.iter().map(|&index| points[index]).collect(), &facets))
    }

    /// The hull that had these vertices and triangles, unless they are not a closed convex surface.
    pub(super) fn from_triangles(vertices: Vec<Vec3>, triangles: &[[u32; 3]]) -> Option<Self> {
        let mut used = vec![false; vertices.len()];
        let mut owners = BTreeMap::new();
        for (index, &[a, b, c]) in triangles.iter().enumerate() {
            for (from, to) in [(a, b), (b, c), (c, a)] {
                *used.get_mut(from as usize)? = true;
                (from != to && owners.insert((from, to), index).is_none()).then_some(())?;
            }
        }
        let counts = (4..=MOST_VERTICES).contains(&vertices.len()) && triangles.len() == 2 * vertices.len() - 4;
        (counts && !used.contains(&false)).then_some(())?;
        let facet = |&[a, b, c]: &[u32; 3]| {
            let beyond = [*owners.get(&(b, a))?, *owners.get(&(c, b))?, *owners.get(&(a, c))?];
            Some(Facet { corners: [a, b, c].map(|corner| corner as usize), beyond })
        };
        let hull = Self::from_facets(vertices, &triangles.iter().map(facet).collect::<Option<Vec<_>>>()?);
        let tight = |face: usize| {
            let Face { normal, offset } = hull.faces[face];
            let on_plane = |corner: Vec3| offset - corner.dot(normal) < 0.02 * hull.extent.reach;
            hull.rings.of(face).len() >= 2 && hull.corners(face).all(on_plane)
        };
        (hull.mass.volume > 0.0 && hull.inradius > 0.0 && (0..hull.faces.len()).all(tight)).then_some(hull)
    }

    /// Builds the tables for a closed surface that uses every vertex.
    fn from_facets(vertices: Vec<Vec3>, facets: &[Facet]) -> Self {
        let (mass, _) = MassProperties::enclosed(vertices[0], facets.iter().map(|f| f.corners.map(|c| vertices[c])));
        let points: Vec<Vec3<f64>> = vertices.iter().map(|vertex| vertex.to_f64() - mass.centre).collect();
        let (face_of, normals) = merge(&points, facets);
        let mut members = vec![Vec::new(); normals.len()];
        let mut neighbours = vec![Vec::new(); points.len()];
        let mut faces_at = vec![Vec::new(); points.len()];
        let mut edges = Vec::new();
        for (facet, &face) in facets.iter().zip(&face_of) {
            for k in 0..3 {
                let from = facet.corners[k];
                let to = facet.corners[(k + 1) % 3];
                let other = face_of[facet.beyond[k]];
                neighbours[from].push(to);
                if !faces_at[from].contains(&face) {
                    faces_at[from].push(face);
                    members[face].push(from);
                }
                if face < other {
                    let cosine = normals[face].dot(normals[other]) as Real;
                    edges.push(Edge { ends: [from as u16, to as u16], faces: [face as u16, other as u16], cosine });
                }
            }
        }
        let height = |normal: Vec3<f64>| points.iter().map(|point| point.dot(normal)).fold(0.0, f64::max);
        let face = |&n: &Vec3<f64>| Face { normal: n.to_real(), offset: (height(n) + n.dot(mass.centre)) as Real };
        let least =
            |measure: &dyn Fn(Vec3<f64>) -> f64| normals.iter().map(|&n| measure(n)).fold(f64::MAX, f64::min) as Real;
        let reach = vertices.iter().map(|vertex| vertex.length()).fold(0.0, Real::max);
        let thickness = least(&|normal| 0.5 * (height(normal) + height(-normal)));
        let diagonal = |octant: usize| Vec3::from([1, 2, 4].map(|bit| if octant & bit == 0 { 1.0 } else { -1.0 }));
        Self {
            span: super::span(vertices.iter().copied()),
            faces: normals.iter().map(face).collect(),
            edges,
            rings: Lists::new(members.into_iter().zip(&normals).map(|(all, &n)| ring(&points, all, n)).collect()),
            triangles: facets.iter().map(|facet| facet.corners.map(|corner| corner as u16)).collect(),
            columns: vertices.chunks(LANES).map(in_lanes).collect(),
            neighbours: Lists::new(neighbours),
            faces_at: Lists::new(faces_at),
            octants: std::array::from_fn(|octant| farthest(&vertices, diagonal(octant)) as u16),
            extent: Extent { reach, swing: reach, thickness, centre: mass.centre.to_real() },
            inradius: least(&height),
            mass,
            vertices,
        }
    }

    /// The farthest vertex along `direction`.
    #[inline]
    pub fn support(&self, direction: Vec3) -> usize {
        if self.vertices.len() > FEW_VERTICES {
            return self.climb(direction);
        }
        with_lanes!(Level::detect(), s => {
            let direction = direction.in_every_lane(s);
            let mut first = Wide::splat(s, 0.0);
            let mut highest = Wide::splat(s, Real::MIN);
            let mut best = first;
            for column in &self.columns {
                let height = column.load(s).dot(direction);
                best = Wide::select(height.above(highest), first, best);
                highest = highest.at_least(height);
                first += Wide::splat(s, LANES as Real);
            }
            let lane = (!highest.below(Wide::splat(s, greatest(highest.store())))).bits().trailing_zeros() as usize;
            best.store().0[lane % LANES] as u32 as usize + lane
        })
    }

    /// How far the hull reaches along `direction`.
    #[inline]
    pub fn height(&self, direction: Vec3) -> Real {
        if self.vertices.len() > FEW_VERTICES {
            return self.vertices[self.climb(direction)].dot(direction);
        }
        // The compiler turns this into vector code, and it is too short to be worth a call.
        let mut highest = Lanes([Real::MIN; LANES]);
        for column in &self.columns {
            for k in 0..LANES {
                highest.0[k] = column.lane(k).dot(direction).at_least(highest.0[k]);
            }
        }
        greatest(highest)
    }

    fn climb(&self, direction: Vec3) -> usize {
        let [x, y, z] = direction.to_array().map(|part| usize::from(part < 0.0));
        // In f64, since rounding would make false summits on a fine hull.
        let height = |vertex: u16| self.vertices[vertex as usize].to_f64().dot(direction.to_f64());
        let mut best = self.octants[x + 2 * y + 4 * z];
        let mut highest = height(best);
        loop {
            let from = best;
            for &next in self.neighbours.of(from as usize) {
                if height(next) > highest {
                    best = next;
                    highest = height(next);
                }
            }
            if best == from {
                return best as usize;
            }
        }
    }

    /// Of the faces at the farthest vertex along `direction`, the one that best looks along it.
    #[inline]
    pub fn facing(&self, direction: Vec3) -> usize {
        let mut best = 0;
        let mut cosine = Real::MIN;
        for &face in self.faces_at.of(self.support(direction)) {
            let found = self.faces[face as usize].normal.dot(direction);
            if found > cosine {
                best = face as usize;
                cosine = found;
            }
        }
        best
    }

    #[inline(always)]
    pub fn corners(&self, face: usize) -> impl Iterator<Item = Vec3> {
        self.rings.of(face).iter().map(|&corner| self.vertices[corner as usize])
    }

    pub(super) fn bounds(&self, axes: &Mat3) -> (Vec3, Vec3) {
        let rows = [Vec3::X, Vec3::Y, Vec3::Z].map(|axis| axes.transposed_times(axis));
        (rows.map(|row| -self.height(-row)).into(), rows.map(|row| self.height(row)).into())
    }
}

fn in_lanes(vertices: &[Vec3]) -> Vec3<Lanes> {
    let mut column = Vec3::<Lanes>::default();
    (0..LANES).for_each(|lane| column.set_lane(lane, *vertices.get(lane).unwrap_or(&vertices[0])));
    column
}

#[inline(always)]
fn greatest(Lanes([a, b, c, d, e, f, g, h]): Lanes) -> Real {
    a.at_least(e).at_least(c.at_least(g)).at_least(b.at_least(f).at_least(d.at_least(h)))
}

fn farthest(vertices: &[Vec3], direction: Vec3) -> usize {
    let mut best = 0;
    let mut highest = Real::MIN;
    for (index, vertex) in vertices.iter().enumerate() {
        let height = vertex.dot(direction);
        if height > highest {
            best = index;
            highest = height;
        }
    }
    best
}

/// Floods outwards from the largest triangles. Returns each triangle's face, and each face's normal.
fn merge(points: &[Vec3<f64>], facets: &[Facet]) -> (Vec<usize>, Vec<Vec3<f64>>) {
    let corners = |facet: usize| facets[facet].corners.map(|corner| points[corner]);
    let areas: Vec<_> = (0..facets.len()).map(corners).map(|[a, b, c]| (b - a).cross(c - a)).collect();
    let mut seeds: Vec<usize> = (0..facets.len()).collect();
    seeds.sort_by(|&a, &b| areas[b].length_squared().total_cmp(&areas[a].length_squared()));
    let depth = |facet: usize| areas[facet].normalized().dot(corners(facet)[0]);
    let tolerance = MERGE_HEIGHT * (0..facets.len()).map(depth).filter(|&d| d > 0.0).fold(f64::MAX, f64::min);
    let mut face_of = vec![usize::MAX; facets.len()];
    let mut normals = Vec::new();
    for seed in seeds {
        if face_of[seed] != usize::MAX {
            continue;
        }
        let normal = areas[seed].normalized();
        let offset = depth(seed);
        let joins = |facet: usize| {
            // A sliver's own normal is mostly rounding.
            let [a, b, c] = corners(facet);
            let sliver = areas[facet].length() < 1e-4 * (b - a).length_squared().max((c - a).length_squared());
            (sliver || areas[facet].normalized().dot(normal) > MERGE_COSINE)
                && [a, b, c].iter().all(|corner| (corner.dot(normal) - offset).abs() <= tolerance)
        };
        let mut open = vec![seed];
        let mut area = Vec3::default();
        face_of[seed] = normals.len();
        while let Some(facet) = open.pop() {
            area += areas[facet];
            for next in facets[facet].beyond {
                if face_of[next] == usize::MAX && joins(next) {
                    face_of[next] = normals.len();
                    open.push(next);
                }
            }
        }
        normals.push(area.normalized());
    }
    (face_of, normals)
}

/// The outline of a face's vertices, by Andrew's monotone chain.
fn ring(points: &[Vec3<f64>], mut members: Vec<usize>, normal: Vec3<f64>) -> Vec<usize> {
    // Askew, so that the sides of regular faces do not tie.
    let across = normal.perpendicular() + normal.cross(normal.perpendicular()) * 0.311;
    members.sort_by(|&a, &b| points[a].dot(across).total_cmp(&points[b].dot(across)));
    let mut ring: Vec<usize> = Vec::new();
    for _ in 0..2 {
        let mut chain: Vec<usize> = Vec::new();
        for &next in &members {
            while let [.., a, b] = chain[..]
                && (points[b] - points[a]).cross(points[next] - points[b]).dot(normal) <= 0.0
            {
                chain.pop();
            }
            chain.push(next);
        }
        ring.extend(&chain[..chain.len() - 1]);
        members.reverse();
    }
    let noise = NOISE * ring.iter().map(|&corner| points[corner].length()).fold(0.0, f64::max);
    for k in (0..ring.len()).rev() {
        let [a, b, c] = [k + ring.len() - 1, k, k + 1].map(|at| points[ring[at % ring.len()]]);
        let straight = (b - a).dot(c - b) >= 0.0 && (b - a).cross(c - b).dot(normal) <= noise * (c - a).length();
        if straight && ring.len() > 3 {
            ring.remove(k);
        }
    }
    ring
}
