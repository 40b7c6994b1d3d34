//! Work on all of a tree's items at once, shared among threads by nodes.

use super::{NOWHERE, Tree, wear};
use crate::collision::bvh::{Aabb, Bits};
use crate::threads::ThreadPool;

/// The nodes in one task: some microseconds' work.
const TASK_NODES: usize = 128;

/// What became of one node, for the single thread that then tells its parent.
#[derive(Clone, Copy, Default)]
pub(super) struct Change {
    bounds: Aabb,
    /// The lanes whose items moved.
    moved: u8,
    /// If so, `bounds` may yet change.
    has_branches: bool,
}

impl Tree {
    /// Gives every item its box, and makes searches exact.
    pub fn update_all(&mut self, pool: &mut ThreadPool, box_of: impl Fn(u32) -> Aabb + Sync) {
        self.refit();
        let mut changes = std::mem::take(&mut self.changes);
        changes.clear();
        changes.reserve(self.capacity());
        changes.resize(self.notes.len(), Change::default());
        pool.zipped_chunks(&mut changes, self.bvh.nodes.untracked(), TASK_NODES, |changes, nodes| {
            for (node, change) in nodes.iter_mut().zip(changes) {
                for lane in Bits(node.items) {
                    let bounds = box_of(node.children[lane]);
                    change.moved |= u8::from(node.boxes.lane(lane) != bounds) << lane;
                    node.boxes.set_lane(lane, &bounds);
                }
                change.bounds = node.boxes.bounds();
                change.has_branches = node.branches != 0;
            }
        });
        for (index, change) in changes.iter().enumerate().filter(|(_, change)| change.moved != 0) {
            let note = self.notes[index];
            self.debt += wear(change.moved, change.bounds.area() / note.rest_area);
            if change.has_branches {
                self.mark(index, change.moved);
            } else if note.parent != NOWHERE {
                self.touch(note.parent, &change.bounds);
            }
        }
        self.changes = changes;
        self.refit();
    }

    /// Remembers every item's present box.
    pub fn remember_all(&mut self, pool: &mut ThreadPool) {
        pool.chunks(self.before.untracked(), TASK_NODES, |first, boxes| {
            boxes.iter_mut().zip(&self.bvh.nodes()[first..]).for_each(|(before, node)| *before = node.boxes);
        });
    }
}
