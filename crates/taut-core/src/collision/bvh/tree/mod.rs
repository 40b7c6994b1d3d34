//! A tree whose boxes come, go and move.
//!
//! Moves refit it, single edits repair it as an R-tree does (Guttman, 1984), and it is rebuilt once the searches lost to
//! its decay would have paid for that.

mod bulk;

use super::build::{self, Leaf};
use super::{Aabb, Bits, Boxes, Bvh, MOST_DEPTH, Node};
use crate::collision::filter::LayerMask;
use crate::lanes::LANES;
use crate::math::Num;
use crate::rewind::{Tracked, rewind};

/// The place of an absent item, and the parent of the root.
const NOWHERE: u32 = u32::MAX;
/// A node whose area has grown by this factor gives up the items that moved.
const OVERGROWN: f32 = 1.5;
/// With fewer than one node in this many touched, moving items between nodes is cheaper than rebuilding.
const FEW: usize = 8;
/// A rebuild costs about as much as this many searches from every item.
const REBUILD_COST: f32 = 3.0;
/// The share of a search that is taken as lost for any move, as nodes can come to overlap without growing.
const WEAR: f32 = 0.04;

/// What is kept about a node besides its lanes.
#[derive(Clone, Copy, Default)]
struct Note {
    /// The place of the lane that holds this node.
    parent: u32,
    /// Lets through at least what the mask of any item below does.
    mask: LayerMask,
    /// The area when its items were last chosen.
    rest_area: f32,
    /// The lanes that changed since the last refit.
    touched: u8,
}

#[derive(Clone, Copy)]
struct Slot {
    /// Eight times the node, plus the lane.
    place: u32,
    mask: LayerMask,
    /// Holds the remembered box while the item moves to another lane.
    before: Aabb,
}

/// A [`Bvh`] that can be edited.
#[derive(Clone, Default)]
pub struct Tree {
    bvh: Bvh,
    notes: Tracked<Note>,
    /// For each node, its items' remembered boxes.
    before: Tracked<Boxes>,
    slots: Tracked<Slot>,
    free: Vec<u32>,
    /// The nodes with touched lanes.
    stale: Vec<u32>,
    count: usize,
    /// No less than the true depth.
    depth: usize,
    /// Insertions and removals since the last build.
    edits: usize,
    /// The searches lost to refitting since the last build.
    debt: f32,
    leaves: Vec<Leaf>,
    displaced: Vec<u32>,
    changes: Vec<bulk::Change>,
}

rewind!(Tree => SavedTree {
    tracked { bvh: Bvh, notes: Tracked<Note>, before: Tracked<Boxes>, slots: Tracked<Slot> }
    copied { free: Vec<u32>, stale: Vec<u32>, count: usize, depth: usize, edits: usize, debt: f32 }
    scratch { leaves, displaced, changes }
});

fn split_place(place: u32) -> (usize, usize) {
    (place as usize / LANES, place as usize % LANES)
}

/// The searches lost when the items in these lanes have moved, and their node's area has grown by this factor.
fn wear(lanes: u8, growth: f32) -> f32 {
    // `max` drops the NaN of a node without area.
    lanes.count_ones() as f32 * (growth.max(1.0).at_most(100.0) - 1.0 + WEAR)
}

impl Tree {
    pub fn bvh(&self) -> &Bvh {
        &self.bvh
    }

    #[inline(always)]
    pub fn nodes(&self) -> &[Node] {
        &self.bvh.nodes
    }

    /// How many nodes there can be before the tree allocates.
    pub fn capacity(&self) -> usize {
        self.bvh.nodes.capacity()
    }

    /// The node and lane of an item that is present.
    #[inline(always)]
    pub fn place(&self, item: u32) -> (usize, usize) {
        split_place(self.slots[item as usize].place)
    }

    #[inline(always)]
    pub fn item_mask(&self, item: u32) -> LayerMask {
        self.slots[item as usize].mask
    }

    #[inline(always)]
    pub fn node_mask(&self, node: usize) -> LayerMask {
        self.notes[node].mask
    }

    /// The node and lane that hold a node other than the root.
    #[inline(always)]
    pub fn parent(&self, node: usize) -> (usize, usize) {
        split_place(self.notes[node].parent)
    }

    /// The boxes of a node's items as last remembered. That of a new item is empty.
    #[inline(always)]
    pub fn before(&self, node: usize) -> &Boxes {
        &self.before[node]
    }

    #[inline]
    pub fn remember(&mut self, item: u32, bounds: &Aabb) {
        let (node, lane) = self.place(item);
        self.before[node].set_lane(lane, bounds);
    }

    /// Copies the remembered boxes of a node's items to their slots, before the items change places.
    fn stash(&mut self, index: usize) {
        let node = &self.bvh.nodes[index];
        for lane in Bits(node.items) {
            self.slots[node.children[lane] as usize].before = self.before[index].lane(lane);
        }
    }

    #[allow(clippy::len_without_is_empty)]
    pub fn len(&self) -> usize {
        self.count
    }

    /// Replaces all the items.
    pub fn fill(&mut self, items: impl Iterator<Item = (u32, Aabb, LayerMask)>) {
        self.slots = Tracked::default();
        self.leaves.clear();
        for (item, bounds, mask) in items {
            self.reset_slot(item, mask);
            self.leaves.push(Leaf::new(item, bounds));
        }
        self.build();
    }

    pub fn insert(&mut self, item: u32, bounds: Aabb, mask: LayerMask) {
        self.refit();
        self.reset_slot(item, mask);
        self.attach(item, bounds);
        // Rebuilding each time the count has grown by half keeps the whole cost at n log n.
        if self.edits > LANES + self.count / 3 {
            self.rebuild();
        }
    }

    pub fn remove(&mut self, item: u32) {
        self.refit();
        self.detach(item);
        self.edits += 1;
    }

    /// Searches miss the change until the next [`repair`](Self::repair) or [`settle`](Self::settle).
    #[inline]
    pub fn update(&mut self, item: u32, bounds: &Aabb) {
        self.touch(self.slots[item as usize].place, bounds);
    }

    /// Makes searches exact, at a cost that follows what moved.
    pub fn repair(&mut self) {
        let few = self.stale.len() * FEW <= self.notes.len();
        let mut displaced = std::mem::take(&mut self.displaced);
        for &index in &self.stale {
            let node = &self.bvh.nodes[index as usize];
            let note = &self.notes[index as usize];
            let growth = node.boxes.bounds().area() / note.rest_area;
            if few && growth > OVERGROWN {
                displaced.extend(Bits(note.touched).map(|lane| node.children[lane]));
            } else {
                self.debt += wear(note.touched, growth);
            }
        }
        self.refit();
        for item in displaced.drain(..) {
            let bounds = self.detach(item);
            self.attach(item, bounds);
        }
        self.displaced = displaced;
        if self.debt > REBUILD_COST * self.count as f32 || self.edits > LANES + self.count / 3 {
            self.rebuild();
        }
    }

    /// As [`repair`](Self::repair), and also tidies a tree that was mostly made by single edits.
    pub fn settle(&mut self) {
        self.repair();
        if self.edits > LANES + self.count / 16 {
            self.rebuild();
        }
    }

    fn reset_slot(&mut self, item: u32, mask: LayerMask) {
        let slot = Slot { place: NOWHERE, mask, before: Aabb::EMPTY };
        self.slots.grow_to(item as usize + 1, slot);
        self.slots[item as usize] = slot;
    }

    #[inline]
    fn touch(&mut self, place: u32, bounds: &Aabb) {
        let (node, lane) = split_place(place);
        self.bvh.nodes[node].boxes.set_lane(lane, bounds);
        self.mark(node, 1 << lane);
    }

    #[inline]
    fn mark(&mut self, node: usize, lanes: u8) {
        let touched = &mut self.notes[node].touched;
        if *touched == 0 {
            self.stale.push(node as u32);
        }
        *touched |= lanes;
    }

    /// Carries the boxes of stale nodes upwards, as far as they change anything.
    fn refit(&mut self) {
        let mut next = 0;
        while let Some(&index) = self.stale.get(next) {
            next += 1;
            let note = &mut self.notes[index as usize];
            note.touched = 0;
            let parent = note.parent;
            if parent != NOWHERE {
                let bounds = self.bvh.nodes[index as usize].boxes.bounds();
                let (node, lane) = split_place(parent);
                if self.bvh.nodes[node].boxes.lane(lane) != bounds {
                    self.touch(parent, &bounds);
                }
            }
        }
        self.stale.clear();
    }

    fn rebuild(&mut self) {
        self.leaves.clear();
        (0..self.notes.len()).for_each(|index| self.stash(index));
        for node in self.bvh.nodes.iter() {
            self.leaves.extend(Bits(node.items).map(|lane| Leaf::new(node.children[lane], node.boxes.lane(lane))));
        }
        self.build();
    }

    fn build(&mut self) {
        self.count = self.leaves.len();
        self.edits = 0;
        self.debt = 0.0;
        self.free.clear();
        self.stale.clear();
        let nodes = self.bvh.nodes.untracked();
        let notes = self.notes.untracked();
        let before = self.before.untracked();
        notes.clear();
        before.clear();
        nodes.clear();
        // Room for a poorly filled tree, so that later builds and refits of these items allocate nothing.
        let room = self.count / 3 + 2;
        nodes.reserve(room);
        notes.reserve(room);
        before.reserve(room);
        self.stale.reserve(2 * room);
        self.depth = build::build(&mut self.leaves, nodes);
        notes.resize(nodes.len(), Note { parent: NOWHERE, ..Note::default() });
        before.resize(nodes.len(), Boxes::EMPTY);
        for index in (0..self.notes.len()).rev() {
            self.adopt_children(index);
        }
    }

    /// Tells a node's children where they are, and sums them up in its note.
    fn adopt_children(&mut self, index: usize) {
        let node = &self.bvh.nodes[index];
        let mut mask = LayerMask::default();
        for lane in Bits(node.used()) {
            let child = node.children[lane] as usize;
            let place = (index * LANES + lane) as u32;
            if node.holds_item(lane) {
                self.slots[child].place = place;
                self.before[index].set_lane(lane, &self.slots[child].before);
                mask = mask.union(self.slots[child].mask);
            } else {
                self.notes[child].parent = place;
                mask = mask.union(self.notes[child].mask);
            }
        }
        self.notes[index].mask = mask;
        self.notes[index].rest_area = node.boxes.bounds().area();
    }

    fn attach(&mut self, item: u32, bounds: Aabb) {
        if self.notes.is_empty() {
            self.new_node(Node::EMPTY);
            self.depth = 1;
        }
        let mask = self.item_mask(item);
        let mut index = 0;
        loop {
            self.notes[index].mask = self.notes[index].mask.union(mask);
            let node = &mut self.bvh.nodes[index];
            let Some(lane) = cheapest_branch(node, &bounds) else { break };
            node.boxes.set_lane(lane, &node.boxes.lane(lane).union(&bounds));
            index = node.children[lane] as usize;
        }
        self.add_child(index, Child { index: item, is_item: true, bounds });
        self.count += 1;
        self.edits += 1;
        if self.depth >= MOST_DEPTH {
            self.rebuild();
        }
    }

    /// Adds to a node whose ancestors' boxes hold the child already. A full node splits in two.
    fn add_child(&mut self, index: usize, child: Child) {
        self.stash(index);
        let node = &mut self.bvh.nodes[index];
        if let Some(lane) = Bits(!node.used()).next() {
            node.fill(lane, child.index, child.is_item, &child.bounds);
            return self.adopt_children(index);
        }
        let [kept, given] = halves(node, child);
        let sibling = self.new_node(given);
        if index == 0 {
            let first = self.new_node(kept);
            self.bvh.nodes[0] = Node::EMPTY;
            self.depth += 1;
            self.add_child(0, first);
            self.add_child(0, sibling);
        } else {
            self.bvh.nodes[index] = kept;
            self.adopt_children(index);
            let (parent, lane) = split_place(self.notes[index].parent);
            self.bvh.nodes[parent].boxes.set_lane(lane, &kept.boxes.bounds());
            self.add_child(parent, sibling);
        }
    }

    fn new_node(&mut self, node: Node) -> Child {
        let index = self.free.pop().unwrap_or_else(|| {
            self.bvh.nodes.push(Node::EMPTY);
            self.before.push(Boxes::EMPTY);
            self.notes.push(Note { parent: NOWHERE, ..Note::default() });
            self.notes.len() as u32 - 1
        });
        self.bvh.nodes[index as usize] = node;
        self.adopt_children(index as usize);
        Child { index, is_item: false, bounds: node.boxes.bounds() }
    }

    /// Takes an item out, with any nodes that this empties, and returns its box.
    fn detach(&mut self, item: u32) -> Aabb {
        let mut place = std::mem::replace(&mut self.slots[item as usize].place, NOWHERE);
        let (node, lane) = split_place(place);
        let bounds = self.bvh.nodes[node].boxes.lane(lane);
        self.slots[item as usize].before = self.before[node].lane(lane);
        loop {
            let (node, lane) = split_place(place);
            self.bvh.nodes[node].clear(lane);
            if node == 0 || self.bvh.nodes[node].used() != 0 {
                break;
            }
            self.free.push(node as u32);
            place = self.notes[node].parent;
        }
        self.touch(place, &Aabb::EMPTY);
        self.refit();
        self.count -= 1;
        bounds
    }
}

#[derive(Clone, Copy)]
struct Child {
    index: u32,
    is_item: bool,
    bounds: Aabb,
}

/// The branch that `bounds` enlarges least, or none if it is best placed beside one of this node's own items.
fn cheapest_branch(node: &Node, bounds: &Aabb) -> Option<usize> {
    if node.branches == 0 {
        return None;
    }
    let mut least = f32::INFINITY;
    let mut best = None;
    for lane in Bits(node.used()) {
        let joined = node.boxes.lane(lane).union(bounds).area();
        // Just under the whole area is forgiven, so that the smaller of two branches that hold the box wins.
        let cost = if node.holds_item(lane) { joined } else { joined - 0.99 * node.boxes.lane(lane).area() };
        if cost < least {
            least = cost;
            best = Some(lane);
        }
    }
    best.filter(|&lane| !node.holds_item(lane))
}

/// Shares a full node's children and one more between two nodes, with the least area in all.
fn halves(node: &Node, extra: Child) -> [Node; 2] {
    let mut children = [extra; LANES + 1];
    for (lane, child) in children[..LANES].iter_mut().enumerate() {
        *child = Child { index: node.children[lane], is_item: node.holds_item(lane), bounds: node.boxes.lane(lane) };
    }
    let area = |part: &[Child]| part.iter().fold(Aabb::EMPTY, |all, child| all.union(&child.bounds)).area();
    let mut least = f32::INFINITY;
    let mut best = (children, LANES / 2);
    for axis in 0..3 {
        children.sort_unstable_by(|a, b| a.bounds.middle(axis).total_cmp(&b.bounds.middle(axis)));
        for cut in 3..=LANES - 2 {
            let cost = area(&children[..cut]) + area(&children[cut..]);
            if cost < least {
                least = cost;
                best = (children, cut);
            }
        }
    }
    <[_; 2]>::from(best.0.split_at(best.1)).map(|part| {
        let mut node = Node::EMPTY;
        for (lane, child) in part.iter().enumerate() {
            node.fill(lane, child.index, child.is_item, &child.bounds);
        }
        node
    })
}
