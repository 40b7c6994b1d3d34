//! A tree of boxes over a surface's triangles, which can follow the surface as it bends.

use std::ops::Range;

use taut::Vec3;

use super::surface::Surface;
use crate::pack::Triple;

/// The most triangles in a leaf.
const LEAF: usize = 4;

/// A complete binary tree: node n has the children 2n and 2n + 1, and each halves its parent's run of triangles.
#[derive(Clone)]
pub struct Tree {
    boxes: Vec<(Vec3, Vec3)>,
}

fn halves(run: Range<usize>) -> [Range<usize>; 2] {
    let middle = run.start + run.len() / 2;
    [run.start..middle, middle..run.end]
}

fn box_about(points: impl Iterator<Item = Vec3>) -> (Vec3, Vec3) {
    points.fold((Vec3::splat(f32::MAX), Vec3::splat(f32::MIN)), |(low, high), point| (low.min(point), high.max(point)))
}

impl Tree {
    /// Puts the triangles in the tree's order.
    pub fn new(surface: &mut Surface) -> Self {
        sort_for_tree(&mut surface.triangles, &surface.vertices);
        let leaves = surface.triangles.len().div_ceil(LEAF).next_power_of_two();
        let mut tree = Self { boxes: vec![Default::default(); 2 * leaves] };
        tree.refit(surface);
        tree
    }

    pub fn bounds(&self) -> (Vec3, Vec3) {
        self.boxes[1]
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.boxes)
    }

    pub fn refit(&mut self, surface: &Surface) {
        self.fit(surface, 1, 0..surface.triangles.len());
    }

    fn fit(&mut self, surface: &Surface, node: usize, run: Range<usize>) -> (Vec3, Vec3) {
        self.boxes[node] = if run.len() <= LEAF {
            box_about(surface.triangles[run].as_flattened().iter().map(|&index| surface.vertices[index as usize]))
        } else {
            let [left, right] = halves(run);
            let left = self.fit(surface, 2 * node, left);
            let right = self.fit(surface, 2 * node + 1, right);
            (left.0.min(right.0), left.1.max(right.1))
        };
        self.boxes[node]
    }

    pub fn distance(&self, surface: &Surface, point: Vec3) -> f32 {
        self.nearest(surface, point, 1, 0..surface.triangles.len(), f32::MAX).sqrt()
    }

    /// Distances are squared.
    fn nearest(&self, surface: &Surface, point: Vec3, node: usize, run: Range<usize>, mut best: f32) -> f32 {
        if run.len() <= LEAF {
            let triangles = surface.triangles[run].iter();
            return triangles.fold(best, |best, &t| best.min(squared_distance(surface.corners(t).each(|v| v - point))));
        }
        let runs = halves(run);
        let gap = |side: usize| {
            let (low, high) = self.boxes[2 * node + side];
            (point - point.max(low).min(high)).length_squared()
        };
        let gaps = [gap(0), gap(1)];
        let nearer = usize::from(gaps[1] < gaps[0]);
        for side in [nearer, 1 - nearer] {
            if gaps[side] < best {
                best = self.nearest(surface, point, 2 * node + side, runs[side].clone(), best);
            }
        }
        best
    }

    /// How many times the surface wraps a point, by the signed crossings of a ray along +x. Where a body's limbs
    /// pass into each other this still tells the inside, which the nearest normal does not.
    pub fn winding(&self, surface: &Surface, point: Vec3) -> i32 {
        self.crossings(surface, point, 1, 0..surface.triangles.len())
    }

    fn crossings(&self, surface: &Surface, point: Vec3, node: usize, run: Range<usize>) -> i32 {
        let (low, high) = self.boxes[node];
        if point.x > high.x || !(low.y..=high.y).contains(&point.y) || !(low.z..=high.z).contains(&point.z) {
            return 0;
        }
        if run.len() <= LEAF {
            let about_point = |&triangle: &[u32; 3]| surface.corners(triangle).each(|v| v.to_f64() - point.to_f64());
            return surface.triangles[run].iter().map(about_point).map(crossing).sum();
        }
        let [left, right] = halves(run);
        self.crossings(surface, point, 2 * node, left) + self.crossings(surface, point, 2 * node + 1, right)
    }
}

/// Orders triangles so that each half of the list, and each half of those, is compact.
pub fn sort_for_tree(triangles: &mut [[u32; 3]], vertices: &[Vec3]) {
    if triangles.len() > LEAF {
        let middle = |triangle: &[u32; 3]| triangle.iter().fold(Vec3::ZERO, |sum, &v| sum + vertices[v as usize]);
        let (low, high) = box_about(triangles.iter().map(middle));
        let axis = (0..3).find(|&axis| (high - low)[axis] == (high - low).max_part()).unwrap_or(0);
        let half = triangles.len() / 2;
        triangles.select_nth_unstable_by(half, |a, b| middle(a)[axis].total_cmp(&middle(b)[axis]).then(a.cmp(b)));
        let (left, right) = triangles.split_at_mut(half);
        sort_for_tree(left, vertices);
        sort_for_tree(right, vertices);
    }
}

/// The squared distance from the origin to a triangle.
fn squared_distance([a, b, c]: [Vec3; 3]) -> f32 {
    let edges = [(a, b - a), (b, c - b), (c, a - c)];
    let normal = (b - a).cross(c - a).normalized();
    if edges.iter().all(|&(start, along)| start.cross(along).dot(normal) > 0.0) {
        return a.dot(normal) * a.dot(normal);
    }
    let to_edge = |(start, along): (Vec3, Vec3)| {
        let share = -start.dot(along) / along.length_squared().max(f32::MIN_POSITIVE);
        (start + along * share.clamp(0.0, 1.0)).length_squared()
    };
    edges.each(to_edge).into_iter().fold(f32::MAX, f32::min)
}

/// 1 if the ray from the origin along +x leaves through the triangle, -1 if it enters, else 0.
fn crossing([a, b, c]: [Vec3<f64>; 3]) -> i32 {
    // Swapping an edge's ends negates all three tests exactly, so a ray through an edge meets just one of its triangles.
    let side = |from: Vec3<f64>, to: Vec3<f64>| {
        let tests = [from.y * to.z - from.z * to.y, from.z - to.z, to.y - from.y];
        tests.into_iter().find(|&test| test != 0.0).map_or(0, |test| test.signum() as i32)
    };
    let facing = side(a, b);
    let ahead = a.dot(b.cross(c)) * f64::from(facing) > 0.0;
    if ahead && side(b, c) == facing && side(c, a) == facing { facing } else { 0 }
}
