//! Builds a tree from the top down, by the binned surface-area heuristic (Wald, "On fast Construction of SAH-based
//! Bounding Volume Hierarchies", 2007).

use super::{Aabb, Node};
use crate::lanes::LANES;
use crate::math::Num;

/// More bins give no better trees on the speed scenes.
const BINS: usize = 16;
/// Below this depth groups are halved, so that no input makes a tree too deep to walk.
const FREE_DEPTH: usize = 10;

/// An item to build over.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Leaf {
    pub bounds: Aabb,
    pub item: u32,
}

/// A run of leaves that will share a lane.
#[derive(Clone, Copy, Default)]
struct Group {
    start: usize,
    count: usize,
    bounds: Aabb,
}

impl Group {
    fn around(leaves: &[Leaf], start: usize, count: usize) -> Self {
        let bounds = leaves[start..start + count].iter().fold(Aabb::EMPTY, |all, leaf| all.union(&leaf.bounds));
        Self { start, count, bounds }
    }
}

/// Replaces `nodes` with a tree whose root is first and whose parents precede their children. Returns its depth.
pub(crate) fn build(leaves: &mut [Leaf], nodes: &mut Vec<Node>) -> usize {
    nodes.clear();
    if leaves.is_empty() { 0 } else { add_node(leaves, Group::around(leaves, 0, leaves.len()), 1, nodes) }
}

fn add_node(leaves: &mut [Leaf], all: Group, depth: usize, nodes: &mut Vec<Node>) -> usize {
    let (mut groups, count) = divide(leaves, all, depth > FREE_DEPTH);
    // Spare lanes take the items of the smallest groups, which then need no node.
    groups[..count].sort_unstable_by_key(|group| (group.count, group.start));
    let (index, mut lane, mut spare, mut deepest) = (nodes.len(), 0, LANES - count, depth);
    nodes.push(Node::EMPTY);
    for group in &groups[..count] {
        if group.count <= spare + 1 {
            spare -= group.count - 1;
            for leaf in &leaves[group.start..group.start + group.count] {
                nodes[index].fill(lane, leaf.item, true, &leaf.bounds);
                lane += 1;
            }
        } else {
            let child = nodes.len() as u32;
            nodes[index].fill(lane, child, false, &group.bounds);
            lane += 1;
            deepest = deepest.max(add_node(leaves, *group, depth + 1, nodes));
        }
    }
    deepest
}

/// Splits the largest group until there are eight, or each fits in a node.
fn divide(leaves: &mut [Leaf], all: Group, halve: bool) -> ([Group; LANES], usize) {
    let (mut groups, mut count) = ([all; LANES], 1);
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
    let first = if halve {
        None
    } else if spread.largest_area > 0.5 * group.bounds.area() && spread.largest_area > 8.0 * spread.mean_area {
        // A floor among pebbles would inflate every node above it.
        run.iter().position(|leaf| leaf.bounds.area() == spread.largest_area).map(|giant| {
            run.swap(0, giant);
            1
        })
    } else if let Some((first, bounds)) = split_by_area(run, &spread) {
        return (
            Group { start: group.start, count: first, bounds: bounds[0] },
            Group { start: group.start + first, count: group.count - first, bounds: bounds[1] },
        );
    } else {
        None
    };
    let first = first.unwrap_or_else(|| {
        let middle = |leaf: &Leaf| leaf.bounds.middle(spread.axis);
        run.select_nth_unstable_by(group.count / 2, |a, b| middle(a).total_cmp(&middle(b)).then(a.item.cmp(&b.item)));
        group.count / 2
    });
    (Group::around(leaves, group.start, first), Group::around(leaves, group.start + first, group.count - first))
}

/// How the centres lie along the axis on which they spread most.
struct Spread {
    axis: usize,
    low: f32,
    length: f32,
    largest_area: f32,
    mean_area: f32,
}

impl Spread {
    fn of(run: &[Leaf]) -> Self {
        let (mut centres, mut largest_area, mut total) = (Aabb::EMPTY, 0.0, 0.0);
        for Leaf { bounds, .. } in run {
            let centre = [bounds.middle(0), bounds.middle(1), bounds.middle(2)];
            centres = centres.union(&Aabb { low: centre, high: centre });
            largest_area = largest_area.at_least(bounds.area());
            total += bounds.area();
        }
        let length = |axis: usize| centres.high[axis] - centres.low[axis];
        let axis = (1..3).fold(0, |best, axis| if length(axis) > length(best) { axis } else { best });
        Self { axis, low: centres.low[axis], length: length(axis), largest_area, mean_area: total / run.len() as f32 }
    }
}

/// Orders `run` about its cheapest cut. Returns the size of the first part, and the boxes of both.
fn split_by_area(run: &mut [Leaf], spread: &Spread) -> Option<(usize, [Aabb; 2])> {
    let scale = BINS as f32 / spread.length;
    let bin_of = |leaf: &Leaf| (((leaf.bounds.middle(spread.axis) - spread.low) * scale) as u32 as usize).min(BINS - 1);
    let mut bins = [(0, Aabb::EMPTY); BINS];
    for leaf in run.iter() {
        let bin = &mut bins[bin_of(leaf)];
        *bin = (bin.0 + 1, bin.1.union(&leaf.bounds));
    }
    let join = |a: (usize, Aabb), b: (usize, Aabb)| (a.0 + b.0, a.1.union(&b.1));
    let mut after = bins;
    for bin in (0..BINS - 1).rev() {
        after[bin] = join(after[bin], after[bin + 1]);
    }
    // Counting whole nodes as well as items favours cuts that fill their lanes.
    let cost = |(count, bounds): (usize, Aabb)| bounds.area() * (count + count.next_multiple_of(LANES)) as f32;
    let (mut before, mut least, mut best) = (bins[0], f32::INFINITY, None);
    for cut in 1..BINS {
        let total = cost(before) + cost(after[cut]);
        if total < least && before.0 > 0 && after[cut].0 > 0 {
            (least, best) = (total, Some((cut, [before.1, after[cut].1])));
        }
        before = join(before, bins[cut]);
    }
    let (cut, bounds) = best?;
    let mut first = 0;
    for index in 0..run.len() {
        let goes_first = bin_of(&run[index]) < cut;
        run.swap(first, index);
        first += usize::from(goes_first);
    }
    Some((first, bounds))
}
