//! Finds the trees among a group's joints, and sorts them by shape.
//!
//! A tree is a connected set of two-body joints with no loop, not even one through immovable bodies. Its root is a body that
//! is no joint's second, and each body's joints are taken in the order of their colours. So a tree's order of elimination
//! depends on that tree alone, and trees that were built alike get the same one.

use std::ops::Range;

use super::batch::row_of;
use crate::arena::NONE;
use crate::cache::Class;
use crate::lanes::LANES;
use crate::model::Layout;
use crate::solve::Problem;

/// One joint of a tree's shape. Node 0 is the root, and link `i` has node `i + 1` as its child, so parents come first.
/// An immovable body is always a leaf.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Link {
    pub parent: u32,
    child_side: u8,
    pub class: Class,
    pub layout: Layout,
}

impl Link {
    /// 0 if the child is the joint's body A, and 1 if it is B.
    #[inline(always)]
    pub fn child_side(&self) -> usize {
        usize::from(self.child_side & 1)
    }

    #[inline(always)]
    pub fn row_count(&self) -> usize {
        (self.layout.locked | self.layout.driven).count_ones() as usize
    }
}

pub(super) struct Edge {
    pub slot: u32,
    pub rows: [u32; 2],
    /// Its index in the problem.
    constraint: u32,
    /// For each of its bodies, that body's next edge.
    next: [u32; 2],
    class: Class,
    layout: Layout,
}

#[derive(Clone, Copy)]
struct Vertex {
    first_edge: u32,
    /// The root of the last walk that reached it.
    reached_from: u32,
    /// Whether it is the second body of a joint whose first is dynamic.
    is_second: bool,
    /// Whether it has a locked axis. That ties it to the world, and so counts as a loop.
    is_locked: bool,
}

/// In the forest's links.
pub(super) struct Tree(Range<usize>);

#[derive(Default)]
pub(super) struct Forest {
    edges: Vec<Edge>,
    /// One for each dynamic row.
    vertices: Vec<Vertex>,
    links: Vec<Link>,
    /// For each link, its edge.
    link_edges: Vec<u32>,
    trees: Vec<Tree>,
    /// For each constraint. It is up to date only if there are trees.
    is_in_tree: Vec<bool>,
}

impl Forest {
    /// `joints` are the indices of the problem's two-body joints, in the order of their colours.
    pub fn find(&mut self, problem: &Problem, joints: impl Iterator<Item = u32>) {
        self.edges.clear();
        self.links.clear();
        self.link_edges.clear();
        self.trees.clear();
        joints.for_each(|index| self.add_edge(problem, index));
        if self.edges.is_empty() {
            return;
        }
        self.connect(problem.slots.len());
        if problem.islands.iter().any(|island| island.has_locks) {
            for (vertex, &slot) in self.vertices.iter_mut().zip(problem.slots) {
                vertex.is_locked = problem.context.bodies.get(slot).model.locks.any();
            }
        }
        for row in 0..self.vertices.len() {
            let vertex = self.vertices[row];
            if vertex.first_edge != NONE && vertex.reached_from == NONE && !vertex.is_second {
                self.add_if_tree(problem, row as u32);
            }
        }
        let links = &self.links;
        self.trees.sort_unstable_by_key(|tree| (&links[tree.0.clone()], tree.0.start));
        self.is_in_tree.clear();
        self.is_in_tree.resize(problem.constraints.len(), false);
        for &edge in &self.link_edges {
            self.is_in_tree[self.edges[edge as usize].constraint as usize] = true;
        }
    }

    fn add_edge(&mut self, problem: &Problem, index: u32) {
        let constraint = &problem.constraints[index as usize];
        let layout = match constraint.class {
            Class::Ball => Layout { locked: 0b111, ..Layout::default() },
            _ => problem.context.joints[constraint.slot as usize].layout,
        };
        // A joint that holds nothing closes no loop.
        if layout.locked | layout.driven != 0 {
            let rows = constraint.bodies.map(|body| row_of(problem, body));
            let class = constraint.class;
            self.edges.push(Edge { slot: constraint.slot, rows, constraint: index, next: [NONE; 2], class, layout });
        }
    }

    /// Threads each body's edges into a list.
    fn connect(&mut self, dynamic_rows: usize) {
        self.vertices.clear();
        self.vertices
            .resize(dynamic_rows, Vertex { first_edge: NONE, reached_from: NONE, is_second: false, is_locked: false });
        for (index, edge) in self.edges.iter_mut().enumerate().rev() {
            for side in 0..2 {
                if let Some(vertex) = self.vertices.get_mut(edge.rows[side] as usize) {
                    edge.next[side] = std::mem::replace(&mut vertex.first_edge, index as u32);
                    vertex.is_second |= side == 1 && (edge.rows[0] as usize) < dynamic_rows;
                }
            }
        }
    }

    /// Looks at the joints that are connected to this row.
    fn add_if_tree(&mut self, problem: &Problem, row: u32) {
        let start = self.links.len();
        if !self.walk(row) {
            return self.truncate(start);
        }
        // The order of rows depends on other islands, so where there is a choice of roots, slots decide.
        let children = (start..self.links.len()).map(|link| self.child_row(link));
        let roots = children.filter(|&row| self.vertices.get(row as usize).is_some_and(|vertex| !vertex.is_second));
        let root = roots.chain([row]).min_by_key(|&row| problem.slots[row as usize]).unwrap_or(row);
        if root != row {
            self.truncate(start);
            self.walk(root);
        }
        self.trees.push(Tree(start..self.links.len()));
    }

    /// Adds links breadth first, until all that is connected to the root is reached. Returns whether there was no loop.
    fn walk(&mut self, root: u32) -> bool {
        let start = self.links.len();
        let mut has_loop = false;
        let mut immovable = 0;
        let mut node = 0;
        self.vertices[root as usize].reached_from = root;
        while start + node <= self.links.len() {
            let row = if node == 0 { root } else { self.child_row(start + node - 1) };
            let way_in = if node == 0 { NONE } else { self.link_edges[start + node - 1] };
            has_loop |= self.vertices.get(row as usize).is_some_and(|vertex| vertex.is_locked);
            let mut next = self.vertices.get(row as usize).map_or(NONE, |vertex| vertex.first_edge);
            while let Some(edge) = self.edges.get(next as usize) {
                let child_side = usize::from(edge.rows[0] == row);
                let index = std::mem::replace(&mut next, edge.next[1 - child_side]);
                match self.vertices.get_mut(edge.rows[child_side] as usize) {
                    _ if index == way_in => continue,
                    Some(child) if child.reached_from == root => {
                        has_loop = true;
                        continue;
                    }
                    Some(child) => child.reached_from = root,
                    None => immovable += 1,
                }
                let Edge { class, layout, .. } = *edge;
                self.links.push(Link { parent: node as u32, child_side: child_side as u8, class, layout });
                self.link_edges.push(index);
            }
            node += 1;
        }
        !has_loop && immovable <= 1
    }

    fn child_row(&self, link: usize) -> u32 {
        self.edges[self.link_edges[link] as usize].rows[self.links[link].child_side()]
    }

    fn truncate(&mut self, links: usize) {
        self.links.truncate(links);
        self.link_edges.truncate(links);
    }

    /// Moves the joints that are in no tree to the front, in order, and returns them.
    pub fn leave_out_trees<'a>(&self, joints: &'a mut [u32]) -> &'a mut [u32] {
        if self.trees.is_empty() {
            return joints;
        }
        let mut kept = 0;
        for index in 0..joints.len() {
            joints[kept] = joints[index];
            kept += usize::from(!self.is_in_tree[joints[index] as usize]);
        }
        &mut joints[..kept]
    }

    /// The trees, up to eight of one shape at a time.
    pub fn batches(&self) -> impl Iterator<Item = &[Tree]> {
        self.trees.chunk_by(|a, b| self.links(a) == self.links(b)).flat_map(|alike| alike.chunks(LANES))
    }

    pub fn links(&self, tree: &Tree) -> &[Link] {
        &self.links[tree.0.clone()]
    }

    /// The joint of one of a tree's links.
    pub fn joint(&self, tree: &Tree, link: usize) -> &Edge {
        &self.edges[self.link_edges[tree.0.start + link] as usize]
    }
}
