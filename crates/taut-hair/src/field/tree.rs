//! A tree of boxes over a surface's triangles, which can follow the surface as it bends.
//!
//! A node has eight children and a leaf eight triangles, so that each is tested in lanes.

use std::ops::Range;
use std::sync::OnceLock;

use taut::internal::fearless_simd::{f32x8, prelude::*, u32x8};
use taut::internal::{LANES, Lanes, Level, Num, Wide};
use taut::{Vec3, with_lanes};

use super::leaf::Leaf;
use super::surface::Surface;
use crate::pack::{Eight, Triple};

/// Runs of triangles are sorted down to this length.
const LEAST_SORTED: usize = 4;
/// Enough for any number of triangles that a `u32` can count.
const MOST_LEVELS: usize = 11;
/// No search goes farther, in m. A spare child's box lies beyond it, and its square is finite.
pub const FAR: f32 = 1e18;

type Bounds = (Vec3, Vec3);

/// The boxes of a node's children.
#[derive(Clone, Copy)]
struct Boxes {
    low: Vec3<Lanes>,
    high: Vec3<Lanes>,
}

#[derive(Clone)]
pub struct Tree {
    /// From the leaves up. Child k of node n is number 8n + k on the level below.
    levels: Vec<Vec<Boxes>>,
    /// Each leaf's triangles in the surface, and its vertices in `vertices`.
    runs: Vec<(Range<u32>, Range<u32>)>,
    vertices: Vec<u32>,
    /// Each is made when a search first reaches it.
    leaves: Vec<OnceLock<Box<Leaf>>>,
}

/// The result of a search.
#[derive(Clone, Copy)]
pub struct Nearest {
    pub distance: f32,
    /// The triangle's leaf and lane, if any was in range.
    found: Option<(usize, usize)>,
}

fn box_about(points: impl Iterator<Item = Vec3>) -> Bounds {
    points.fold((Vec3::splat(FAR), Vec3::splat(-FAR)), |(low, high), point| (low.min(point), high.max(point)))
}

fn indices(run: &Range<u32>) -> Range<usize> {
    run.start as usize..run.end as usize
}

impl Tree {
    /// Puts the triangles in the tree's order.
    pub fn new(surface: &mut Surface) -> Self {
        sort_for_tree(&mut surface.triangles, &surface.vertices);
        let count = surface.triangles.len().div_ceil(LANES).next_power_of_two();
        let mut halves: Vec<_> = std::iter::once(0..surface.triangles.len() as u32).collect();
        while halves.len() < count {
            let middle = |run: &Range<u32>| run.start + (run.end - run.start) / 2;
            halves = halves.iter().flat_map(|run| [run.start..middle(run), middle(run)..run.end]).collect();
        }
        let mut vertices = Vec::new();
        let mut runs = Vec::new();
        for run in halves {
            let mut own = surface.triangles[indices(&run)].as_flattened().to_vec();
            own.sort_unstable();
            own.dedup();
            runs.push((run, vertices.len() as u32..(vertices.len() + own.len()) as u32));
            vertices.extend(own);
        }
        let sizes =
            std::iter::successors(Some(count.div_ceil(LANES)), |&size| (size > 1).then(|| size.div_ceil(LANES)));
        let levels = sizes.map(|size| vec![Boxes::EMPTY; size]).collect();
        let mut tree = Self { levels, runs, vertices, leaves: vec![OnceLock::new(); count] };
        tree.refit(surface);
        tree
    }

    pub fn bounds(&self) -> Bounds {
        self.levels[self.levels.len() - 1][0].union()
    }

    pub fn bytes(&self) -> usize {
        let boxes: usize = self.levels.iter().map(|level| size_of_val(&**level)).sum();
        let made = self.leaves.iter().filter(|leaf| leaf.get().is_some()).count();
        let lists = size_of_val(&*self.runs) + size_of_val(&*self.vertices) + size_of_val(&*self.leaves);
        boxes + lists + made * size_of::<Leaf>()
    }

    pub fn refit(&mut self, surface: &Surface) {
        for (leaf, (_, vertices)) in self.runs.iter().enumerate() {
            let corners = self.vertices[indices(vertices)].iter().map(|&vertex| surface.vertices[vertex as usize]);
            self.levels[0][leaf / LANES].set(leaf % LANES, box_about(corners));
            self.leaves[leaf].take();
        }
        for level in 1..self.levels.len() {
            for node in 0..self.levels[level - 1].len() {
                let bounds = self.levels[level - 1][node].union();
                self.levels[level][node / LANES].set(node % LANES, bounds);
            }
        }
    }

    /// The nearest triangle. The distance is `FAR` if there is none.
    pub fn nearest(&self, surface: &Surface, point: Vec3) -> Nearest {
        self.search(surface, point, FAR, false)
    }

    pub fn is_within(&self, surface: &Surface, point: Vec3, range: f32) -> bool {
        self.search(surface, point, range.min(FAR), true).found.is_some()
    }

    /// A value that is given at the vertices, at the nearest point that a search from `point` found.
    pub fn interpolate(&self, surface: &Surface, point: Vec3, nearest: Nearest, values: &[Vec3]) -> Vec3 {
        let Some((leaf, lane)) = nearest.found else { return Vec3::ZERO };
        let triangles = &surface.triangles[indices(&self.runs[leaf].0)];
        let [a, b, c] = triangles[lane.min(triangles.len() - 1)].each(|vertex| values[vertex as usize]);
        let [_, to_b, to_c] = self.leaf(surface, leaf).corner_weights(lane, point);
        a + (b - a) * to_b + (c - a) * to_c
    }

    #[inline(always)]
    fn leaf(&self, surface: &Surface, leaf: usize) -> &Leaf {
        self.leaves[leaf].get_or_init(|| {
            let triangles = &surface.triangles[indices(&self.runs[leaf].0)];
            Box::new(with_lanes!(Level::detect(), s => Leaf::new(Eight(s), surface, triangles)))
        })
    }

    /// Goes down to the leaf whose boxes are nearest, and then through all others that may beat the best so far.
    /// Sorting those would save few tests, and make each wait for the last.
    fn search(&self, surface: &Surface, point: Vec3, range: f32, any_will_do: bool) -> Nearest {
        with_lanes!(Level::detect(), s => {
            let point = point.in_every_lane(s);
            let top = self.levels.len() - 1;
            let mut gaps = [Wide::splat(s, 0.0); MOST_LEVELS];
            let mut first = [0; MOST_LEVELS];
            let mut leaf = 0;
            let mut best = range * range;
            let mut found = None;
            for level in (0..=top).rev() {
                gaps[level] = self.levels[level][leaf].squared_gaps(s, point);
                first[level] = LANES * leaf + least(s, gaps[level]).1;
                // Only a point that is not a number is nearest to a spare child.
                leaf = first[level].min(self.levels.get(level.wrapping_sub(1)).map_or(self.leaves.len(), Vec::len) - 1);
            }
            let mut waiting = [(0u8, 0u32); LANES * MOST_LEVELS];
            let mut count = 0;
            // The leaves to test are these children of this node.
            let mut node = leaf / LANES;
            let mut children: u8 = 1 << (leaf % LANES);
            let mut climbed = 0;
            'search: loop {
                while children != 0 {
                    let leaf = LANES * node + children.trailing_zeros() as usize;
                    children &= children - 1;
                    let (square, lane) = least(s, self.leaf(surface, leaf).squared_distances(Eight(s), point));
                    found = if square < best { Some((leaf, lane)) } else { found };
                    best = best.at_most(square);
                }
                if any_will_do && found.is_some() {
                    break;
                }
                let bound = Wide::splat(s, best);
                loop {
                    let level;
                    if count > 0 {
                        count -= 1;
                        level = usize::from(waiting[count].0);
                        node = waiting[count].1 as usize;
                        children = self.levels[level][node].squared_gaps(s, point).below(bound).bits();
                    } else if climbed <= top {
                        level = climbed;
                        climbed += 1;
                        node = first[level] / LANES;
                        children = gaps[level].below(bound).bits() & !(1 << (first[level] % LANES));
                    } else {
                        break 'search;
                    }
                    if level == 0 {
                        break;
                    }
                    while children != 0 {
                        waiting[count] = (level as u8 - 1, (LANES * node) as u32 + children.trailing_zeros());
                        count += 1;
                        children &= children - 1;
                    }
                }
            }
            Nearest { distance: best.sqrt(), found }
        })
    }

    /// How many times the surface wraps a point, by the signed crossings of a ray along +x. Where a body's limbs
    /// pass into each other this still tells the inside, which the nearest normal does not.
    pub fn winding(&self, surface: &Surface, point: Vec3) -> i32 {
        self.crossings(surface, point, self.levels.len() - 1, 0)
    }

    fn crossings(&self, surface: &Surface, point: Vec3, level: usize, node: usize) -> i32 {
        let Boxes { low, high } = &self.levels[level][node];
        let mut met = with_lanes!(Level::detect(), s => {
            let point = point.in_every_lane(s);
            let low = low.load(s);
            let high = high.load(s);
            let past = point.x.above(high.x) | point.y.above(high.y) | point.z.above(high.z);
            (!(past | point.y.below(low.y) | point.z.below(low.z) | high.x.below(low.x))).bits()
        });
        let mut sum = 0;
        while met != 0 {
            let child = LANES * node + met.trailing_zeros() as usize;
            met &= met - 1;
            if level > 0 {
                sum += self.crossings(surface, point, level - 1, child);
                continue;
            }
            for &triangle in &surface.triangles[indices(&self.runs[child].0)] {
                sum += crossing(surface.corners(triangle).each(|corner| corner.to_f64() - point.to_f64()));
            }
        }
        sum
    }
}

impl Boxes {
    const EMPTY: Self = Self { low: Vec3::splat(Lanes([FAR; LANES])), high: Vec3::splat(Lanes([-FAR; LANES])) };

    fn set(&mut self, child: usize, (low, high): Bounds) {
        self.low.set_lane(child, low);
        self.high.set_lane(child, high);
    }

    fn union(&self) -> Bounds {
        let widen = |(low, high): Bounds, child| (low.min(self.low.lane(child)), high.max(self.high.lane(child)));
        (0..LANES).fold(box_about(std::iter::empty()), widen)
    }

    #[inline(always)]
    fn squared_gaps<S: Simd>(&self, s: S, point: Vec3<Wide<S>>) -> Wide<S> {
        (self.low.load(s) - point).max(point - self.high.load(s)).max(Vec3::ZERO.in_every_lane(s)).length_squared()
    }
}

/// The least of some squares, and its lane. They are compared as whole numbers, with the lane in their last bits.
#[inline(always)]
fn least<S: Simd>(s: S, squares: Wide<S>) -> (f32, usize) {
    const LANE_BITS: u32 = LANES as u32 - 1;
    let bits = f32x8::load_array(s, squares.store().0).bitcast::<u32x8<S>>();
    let key = ((bits & !LANE_BITS) | u32x8::load_array(s, [0, 1, 2, 3, 4, 5, 6, 7])).reduce_min();
    (f32::from_bits(key & !LANE_BITS), (key & LANE_BITS) as usize)
}

/// Orders triangles so that each half of the list, and each half of those, is compact.
pub fn sort_for_tree(triangles: &mut [[u32; 3]], vertices: &[Vec3]) {
    if triangles.len() > LEAST_SORTED {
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
