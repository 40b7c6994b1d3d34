//! A tree of boxes with eight children to a node, all tested at once.

mod aabb;
mod build;
mod node;
#[cfg(test)]
pub mod tests;
mod tree;
mod walk;

pub use aabb::Aabb;
use build::Leaf;
pub use node::{Bits, Boxes, Node};
pub use tree::Tree;
pub use walk::{STACK, Sweep};

use crate::aligned::AlignedVec;
use crate::rewind::{Tracked, rewind};
use crate::{Real, Vec3};

/// No tree is deeper, so searches keep their stacks in fixed arrays.
const MOST_DEPTH: usize = 22;

/// A tree over numbered boxes, of which there are fewer than 2³¹.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Bvh {
    /// The root is first.
    nodes: Tracked<Node>,
}

rewind!(Bvh => SavedBvh {
    tracked { nodes: Tracked<Node> }
    copied {}
});

impl Bvh {
    /// A tree whose items are places among `boxes`.
    pub fn build(boxes: impl IntoIterator<Item = Aabb>) -> Self {
        let mut leaves: Vec<_> = boxes.into_iter().zip(0..).map(|(bounds, item)| Leaf::new(item, bounds)).collect();
        let mut nodes = AlignedVec::default();
        build::build(&mut leaves, &mut nodes);
        nodes.shrink_to_fit();
        Self { nodes: nodes.into() }
    }

    /// The box around all items.
    pub fn bounds(&self) -> Aabb {
        self.nodes.first().map_or(Aabb::EMPTY, |root| root.boxes.bounds())
    }

    /// The root is first, and parents come before their children.
    #[inline(always)]
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// Visits each item if `wanted` holds for every box above its own.
    pub fn select(&self, wanted: &mut dyn FnMut(&Aabb) -> bool, visit: &mut dyn FnMut(u32)) {
        if !self.nodes.is_empty() {
            self.select_under(0, wanted, visit);
        }
    }

    fn select_under(&self, node: u32, wanted: &mut dyn FnMut(&Aabb) -> bool, visit: &mut dyn FnMut(u32)) {
        let node = &self.nodes[node as usize];
        Bits(node.items).for_each(|lane| visit(node.children[lane]));
        for lane in Bits(node.branches) {
            if wanted(&node.boxes.lane(lane)) {
                self.select_under(node.children[lane], wanted, visit);
            }
        }
    }

    /// Visits each item whose box overlaps `area`.
    pub fn overlaps(&self, area: &Aabb, mut visit: impl FnMut(u32)) {
        walk::overlaps(&self.nodes, area, &mut visit);
    }

    /// Visits the items that a box with half extents `padding` may meet as it moves from `origin` along `path`, roughly
    /// nearest first. `visit(item, best)` returns the fraction of the path still of interest, which starts at 1; a
    /// negative one ends the search. Returns the last such fraction.
    pub fn cast(&self, origin: Vec3<f64>, path: Vec3, padding: Vec3, mut visit: impl FnMut(u32, Real) -> Real) -> Real {
        self.sweep(&Sweep::new(origin, path, padding), 1.0, &mut visit)
    }

    /// As [`cast`](Self::cast), over the first `best` of the path.
    #[inline]
    pub fn sweep(&self, sweep: &Sweep, best: Real, visit: &mut dyn FnMut(u32, Real) -> Real) -> Real {
        if self.nodes.is_empty() { best } else { walk::cast(&self.nodes, sweep, best, visit) }
    }

    /// Visits the items whose boxes may be `within` this distance of `point`, roughly nearest first. `visit(item, best)`
    /// returns the distance still of interest. Returns the last such distance.
    pub fn nearest(&self, point: Vec3<f64>, within: Real, mut visit: impl FnMut(u32, Real) -> Real) -> Real {
        walk::nearest(&self.nodes, &Aabb::outward(point, point), within, &mut visit)
    }
}
