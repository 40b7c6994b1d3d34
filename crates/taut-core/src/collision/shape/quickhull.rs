//! The triangles of a convex hull, by Quickhull (Barber, Dobkin and Huhdanpaa, 1996).
//!
//! The side of a plane is decided in whole numbers, so rounding cannot tangle the surface. The point that stands out
//! most is always added next, so stopping early gives a good simpler hull.

use std::collections::{BTreeMap, BinaryHeap};

use super::LEAST_SIZE;
use super::measure::span;
use crate::{Error, Vec3};

/// Grid steps across the points. Three differences multiply to well within an `i128`.
const STEPS: f64 = (1_u64 << 40) as f64;
/// A width under this part of the hull's size is only rounding.
pub(super) const NOISE: f64 = 8e-7;

/// A triangle of the surface. `beyond[k]` lies across the edge that starts at `corners[k]`.
#[derive(Clone, Debug)]
pub(super) struct Facet {
    pub corners: [usize; 3],
    pub beyond: [usize; 3],
}

struct Growing {
    facet: Facet,
    /// Twice the area, along the outward normal.
    area: [i128; 3],
    above: Vec<usize>,
    buried: bool,
}

struct Builder {
    grid: Vec<Vec3<f64>>,
    facets: Vec<Growing>,
    /// The height, as bits, of each facet's highest point; then the facet and the point.
    summits: BinaryHeap<(u64, usize, usize)>,
}

/// The surface about at most `most_vertices` of the points.
pub(super) fn facets(points: &[Vec3], most_vertices: usize) -> Result<Vec<Facet>, Error> {
    let refuse = |what: String| Error::invalid("hull", what, "give four or more points that enclose a volume");
    let (low, high) = span(points.iter().copied());
    let size = (high.to_f64() - low.to_f64()).max_part();
    if points.is_empty() || size == 0.0 {
        return Err(refuse(if points.is_empty() { "empty" } else { "a single point" }.into()));
    }
    if size < LEAST_SIZE as f64 {
        let cure = format!("give points that span at least {LEAST_SIZE:e} m");
        return Err(Error::invalid("hull", format!("too small, at {size:.1e} m across"), cure));
    }
    let snap = |point: &Vec3| ((point.to_f64() - low.to_f64()) * (STEPS / size)).to_array().map(f64::round).into();
    let mut builder = Builder { grid: points.iter().map(snap).collect(), facets: vec![], summits: BinaryHeap::new() };
    builder.seed().map_err(|what| refuse(what.into()))?;
    let mut vertices = 4;
    while let Some((_, facet, point)) = builder.summits.pop().filter(|_| vertices < most_vertices) {
        if !builder.facets[facet].buried {
            builder.raise(facet, point);
            vertices += 1;
        }
    }
    Ok(builder.finish())
}

impl Builder {
    fn seed(&mut self) -> Result<(), &'static str> {
        let grid = &self.grid;
        let farthest = |distance: &dyn Fn(Vec3<f64>) -> f64| {
            let best = (0..grid.len()).max_by(|&i, &j| distance(grid[i]).total_cmp(&distance(grid[j])));
            best.filter(|&i| distance(grid[i]) > NOISE * STEPS)
        };
        let a = farthest(&|p| (p - grid[0]).length()).ok_or("a single point")?;
        let b = farthest(&|p| (p - grid[a]).length()).ok_or("a single point")?;
        let along = (grid[b] - grid[a]).normalized();
        let c = farthest(&|p| along.cross(p - grid[a]).length()).ok_or("a line: its points are collinear")?;
        let up = along.cross(grid[c] - grid[a]).normalized();
        let d = farthest(&|p| up.dot(p - grid[a]).abs()).ok_or("flat: its points lie in one plane")?;
        let (a, b) = if up.dot(grid[d] - grid[a]) > 0.0 { (b, a) } else { (a, b) };
        for (corners, beyond) in
            [([a, b, c], [1, 2, 3]), ([b, a, d], [0, 3, 2]), ([c, b, d], [0, 1, 3]), ([a, c, d], [0, 2, 1])]
        {
            self.add(Facet { corners, beyond });
        }
        self.share_out(0, (0..self.grid.len()).collect());
        Ok(())
    }

    fn between(&self, from: usize, to: usize) -> [i128; 3] {
        (self.grid[to] - self.grid[from]).to_array().map(|part| i128::from(part as i64))
    }

    fn add(&mut self, facet: Facet) {
        let [u, v] = [1, 2].map(|k| self.between(facet.corners[0], facet.corners[k]));
        let area = [(1, 2), (2, 0), (0, 1)].map(|(i, j)| u[i] * v[j] - u[j] * v[i]);
        self.facets.push(Growing { facet, area, above: Vec::new(), buried: false });
    }

    fn sees(&self, facet: usize, point: usize) -> bool {
        let Growing { facet, area, .. } = &self.facets[facet];
        self.between(facet.corners[0], point).iter().zip(area).map(|(step, area)| step * area).sum::<i128>() > 0
    }

    /// Gives each point to a facet, from `first` on, that it is above.
    fn share_out(&mut self, first: usize, mut points: Vec<usize>) {
        for index in first..self.facets.len() {
            let above: Vec<usize> = points.extract_if(.., |point| self.sees(index, *point)).collect();
            let Growing { facet, area, .. } = &self.facets[index];
            let normal = Vec3::from(area.map(|part| part as f64)).normalized();
            let base = self.grid[facet.corners[0]];
            let height = |point: usize| normal.dot(self.grid[point] - base).abs();
            self.summits.extend(above.iter().map(|&point| (height(point).to_bits(), index, point)).max());
            self.facets[index].above = above;
        }
    }

    /// Buries the facets that `summit` sees, and joins the rim of the hole to it.
    fn raise(&mut self, start: usize, summit: usize) {
        let mut rim = BTreeMap::new();
        let mut loose = Vec::new();
        let mut open = vec![start];
        self.facets[start].buried = true;
        while let Some(index) = open.pop() {
            loose.extend(std::mem::take(&mut self.facets[index].above));
            let Facet { corners, beyond } = self.facets[index].facet;
            for (k, next) in beyond.into_iter().enumerate() {
                if !self.sees(next, summit) {
                    rim.insert(corners[k], (corners[(k + 1) % 3], next));
                } else if !std::mem::replace(&mut self.facets[next].buried, true) {
                    open.push(next);
                }
            }
        }
        let first = self.facets.len();
        let count = rim.len();
        let mut from = rim.keys().next().copied().unwrap_or_default();
        for k in 0..count {
            let (to, outer) = rim[&from];
            let kept = &mut self.facets[outer].facet;
            (0..3).filter(|&side| kept.corners[side] == to).for_each(|side| kept.beyond[side] = first + k);
            let beyond = [outer, first + (k + 1) % count, first + (k + count - 1) % count];
            self.add(Facet { corners: [from, to, summit], beyond });
            from = to;
        }
        self.share_out(first, loose);
    }

    fn finish(self) -> Vec<Facet> {
        let mut kept = 0;
        let mut renumber = |growing: &Growing| {
            kept += usize::from(!growing.buried);
            kept.wrapping_sub(1)
        };
        let numbers: Vec<usize> = self.facets.iter().map(&mut renumber).collect();
        let live = self.facets.into_iter().filter(|growing| !growing.buried);
        live.map(|Growing { facet, .. }| Facet { beyond: facet.beyond.map(|old| numbers[old]), ..facet }).collect()
    }
}
