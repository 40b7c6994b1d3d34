//! Builds a tree from the top down, by the binned surface-area heuristic (Wald, "On fast Construction of SAH-based
//! Bounding Volume Hierarchies", 2007).

use super::{Aabb, Node};
use crate::aligned::AlignedVec;
use crate::lanes::LANES;
use crate::math::Num;

/// More bins give no better trees on the speed scenes.
const BINS: usize = 16;
/// Below this depth groups are halved, so that no input makes a tree too deep to walk.
const FREE_DEPTH: usize = 10;
/// How many of a group's leaves are looked at to choose its axis and range.
const SAMPLES: usize = 24;

/// A box as its low corner and its high corner negated, padded so that a union is one `min` of whole vectors.
#[derive(Clone, Copy)]
#[repr(align(16))]
struct Span([[f32; 4]; 2]);

impl Span {
    const EMPTY: Self = Self([[f32::INFINITY; 4]; 2]);

    #[inline(always)]
    fn union(mut self, other: &Self) -> Self {
        for (mine, theirs) in self.0.as_flattened_mut().iter_mut().zip(other.0.as_flattened()) {
            *mine = mine.at_most(*theirs);
        }
        self
    }

    #[inline(always)]
    fn to_aabb(self) -> Aabb {
        let [low, high] = self.0;
        Aabb { low: [low[0], low[1], low[2]], high: [-high[0], -high[1], -high[2]] }
    }

    #[inline(always)]
    fn area(&self) -> f32 {
        self.to_aabb().area()
    }

    /// Twice the centre's coordinate.
    #[inline(always)]
    fn middle(&self, axis: usize) -> f32 {
        self.0[0][axis % 4] - self.0[1][axis % 4]
    }
}

/// An item to build over. Its number rides in the padding of its box.
#[derive(Clone, Copy)]
pub struct Leaf {
    bounds: Span,
}

impl Leaf {
    #[inline]
    pub fn new(item: u32, Aabb { low, high }: Aabb) -> Self {
        Self { bounds: Span([[low[0], low[1], low[2], f32::from_bits(item)], [-high[0], -high[1], -high[2], 0.0]]) }
    }

    fn item(&self) -> u32 {
        self.bounds.0[0][3].to_bits()
    }
}

/// A run of leaves that will share a lane.
#[derive(Clone, Copy)]
struct Group {
    start: usize,
    count: usize,
    bounds: Span,
}

impl Group {
    fn around(leaves: &[Leaf], start: usize, count: usize) -> Self {
        let bounds = leaves[start..start + count].iter().fold(Span::EMPTY, |all, leaf| all.union(&leaf.bounds));
        Self { start, count, bounds }
    }
}

/// Replaces `nodes` with a tree whose root is first and whose parents precede their children. Returns its depth.
pub fn build(leaves: &mut [Leaf], nodes: &mut AlignedVec<Node>) -> usize {
    nodes.clear();
    if leaves.is_empty() { 0 } else { add_node(leaves, Group::around(leaves, 0, leaves.len()), 1, nodes) }
}

fn add_node(leaves: &mut [Leaf], all: Group, depth: usize, nodes: &mut AlignedVec<Node>) -> usize {
    let (mut groups, count) = divide(leaves, all, depth > FREE_DEPTH);
    // Spare lanes take the items of the smallest groups, which then need no node.
    groups[..count].sort_unstable_by_key(|group| (group.count, group.start));
    let index = nodes.len();
    let mut lane = 0;
    let mut spare = LANES - count;
    let mut deepest = depth;
    nodes.push(Node::EMPTY);
    for group in &groups[..count] {
        if group.count <= spare + 1 {
            spare -= group.count - 1;
            for leaf in &leaves[group.start..group.start + group.count] {
                nodes[index].fill(lane, leaf.item(), true, &leaf.bounds.to_aabb());
                lane += 1;
            }
        } else {
            let child = nodes.len() as u32;
            nodes[index].fill(lane, child, false, &group.bounds.to_aabb());
            lane += 1;
            deepest = deepest.max(add_node(leaves, *group, depth + 1, nodes));
        }
    }
    deepest
}

/// Splits the largest group until there are eight, or each fits in a node.
fn divide(leaves: &mut [Leaf], all: Group, halve: bool) -> ([Group; LANES], usize) {
    let mut groups = [all; LANES];
    let mut count = 1;
    let size = |group: &Group| if halve { group.count as f32 } else { group.bounds.area() };
    while count < LANES {
        let too_many = (0..count).filter(|&index| groups[index].count > LANES);
        let Some(largest) = too_many.max_by(|&a, &b| size(&groups[a]).total_cmp(&size(&groups[b]))) else { break };
        (groups[largest], groups[count]) = split(leaves, groups[largest], halve);
        count += 1;
    }
    (groups, count)
}

fn split(leaves: &mut [Leaf], group: Group, halve: bool) -> (Group, Group) {
    let run = &mut leaves[group.start..group.start + group.count];
    let spread = Spread::of(run);
    let cut = match run.len() {
        _ if halve => None,
        ..=32 => Bins::<{ BINS / 2 }>::of(run, spread).cheapest_cut(),
        _ => {
            let bins = Bins::<BINS>::of(run, spread);
            if let Some(giant) = bins.giant(run, group.bounds.area()) {
                run.swap(0, giant);
                return cut_at(leaves, group, 1);
            }
            bins.cheapest_cut()
        }
    };
    let Some(cut) = cut else {
        let middle = |leaf: &Leaf| leaf.bounds.middle(spread.axis);
        run.select_nth_unstable_by(group.count / 2, |a, b| {
            middle(a).total_cmp(&middle(b)).then(a.item().cmp(&b.item()))
        });
        return cut_at(leaves, group, group.count / 2);
    };
    let mut first = 0;
    for index in 0..run.len() {
        let goes_second = spread.share(&run[index]) * cut.bins >= cut.bin;
        run.swap(first, index);
        first += usize::from(!goes_second);
    }
    (
        Group { start: group.start, count: first, bounds: cut.bounds[0] },
        Group { start: group.start + first, count: group.count - first, bounds: cut.bounds[1] },
    )
}

fn cut_at(leaves: &[Leaf], group: Group, first: usize) -> (Group, Group) {
    (Group::around(leaves, group.start, first), Group::around(leaves, group.start + first, group.count - first))
}

/// The range of some of the centres, along the axis on which they spread most.
#[derive(Clone, Copy)]
struct Spread {
    axis: usize,
    low: f32,
    per_length: f32,
}

impl Spread {
    fn of(run: &[Leaf]) -> Self {
        let mut centres = Span::EMPTY;
        // An odd stride does not fall in step with the rows of most grids.
        for leaf in run.iter().step_by((run.len() / SAMPLES) | 1).chain(run.last()) {
            let centre: [f32; 4] = std::array::from_fn(|axis| leaf.bounds.middle(axis));
            centres = centres.union(&Span([centre, centre.map(|part| -part)]));
        }
        let Aabb { low, high } = centres.to_aabb();
        let length = |axis: usize| high[axis] - low[axis];
        let axis = (1..3).fold(0, |best, axis| if length(axis) > length(best) { axis } else { best });
        Self { axis, low: low[axis], per_length: 1.0 / length(axis) }
    }

    /// How far along the range a leaf lies: from 0 to 1 for those that were sampled.
    #[inline(always)]
    fn share(&self, leaf: &Leaf) -> f32 {
        (leaf.bounds.middle(self.axis) - self.low) * self.per_length
    }
}

/// The first of `bins` bins that goes to the second part, and the boxes of both parts.
struct Cut {
    bin: f32,
    bins: f32,
    bounds: [Span; 2],
}

struct Bins<const N: usize> {
    counts: [u32; N],
    bounds: [Span; N],
}

impl<const N: usize> Bins<N> {
    fn of(run: &[Leaf], spread: Spread) -> Self {
        let mut bins = Self { counts: [0; N], bounds: [Span::EMPTY; N] };
        for leaf in run {
            let bin = (spread.share(leaf) * N as f32).at_most(N as f32 - 1.0) as u8 as usize % N;
            bins.counts[bin] += 1;
            bins.bounds[bin] = bins.bounds[bin].union(&leaf.bounds);
        }
        bins
    }

    /// A leaf that would inflate every node above it, like a floor among pebbles.
    fn giant(&self, run: &[Leaf], whole_area: f32) -> Option<usize> {
        let is_large = |bounds: &Span| bounds.area() > 0.7 * whole_area;
        if !self.bounds.iter().any(is_large) {
            return None;
        }
        let few = run.iter().filter(|leaf| is_large(&leaf.bounds)).count() * LANES < run.len();
        run.iter().position(|leaf| few && is_large(&leaf.bounds))
    }

    fn cheapest_cut(&self) -> Option<Cut> {
        let mut after = self.bounds;
        for bin in (1..N - 1).rev() {
            after[bin] = after[bin].union(&after[bin + 1]);
        }
        // Counting whole nodes as well as items favours cuts that fill their lanes.
        let cost = |count: u32, bounds: &Span| bounds.area() * (count + count.next_multiple_of(LANES as u32)) as f32;
        let all: u32 = self.counts.iter().sum();
        let mut before = Span::EMPTY;
        let mut count = 0;
        let mut least = f32::INFINITY;
        let mut best = 0;
        for (bin, after) in after.iter().enumerate().skip(1) {
            before = before.union(&self.bounds[bin - 1]);
            count += self.counts[bin - 1];
            let total = cost(count, &before) + cost(all - count, after);
            (least, best) = if (total < least) & (count > 0) & (count < all) { (total, bin) } else { (least, best) };
        }
        let before = self.bounds[..best].iter().fold(Span::EMPTY, Span::union);
        (best > 0).then(|| Cut { bin: best as f32, bins: N as f32, bounds: [before, after[best]] })
    }
}
