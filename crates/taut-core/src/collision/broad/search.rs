//! The search for new pairs. The moved items of one node walk a tree together.
//!
//! When much has moved, every item of the moving tree takes part, and each looks only at the branches after its own.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::{BroadPhase, FIXED, LayerMask, MOVING};
use crate::collision::bvh::{Aabb, Bits, STACK};
use crate::lanes::{LANES, Level, Simd};
use crate::threads::ThreadPool;
use crate::with_lanes;

/// Enough work, at about half a microsecond a packet, to be worth handing to another thread.
const PACKETS_PER_TASK: usize = 64;

#[derive(Clone, Default)]
pub(super) struct Scratch {
    /// For each tree and node, the lanes whose items moved. All zero between searches.
    moved_lanes: [Vec<u8>; 2],
    /// The trees and nodes that have such lanes.
    packets: Vec<(u32, u32)>,
    found: Vec<Found>,
}

/// One thread's pairs, on cache lines of their own.
#[derive(Clone, Default)]
#[repr(align(128))]
struct Found(Vec<(u32, u32)>);

#[derive(Clone, Copy, Default)]
struct Member {
    now: Aabb,
    before: Aabb,
    item: u32,
    mask: LayerMask,
    /// The lanes of its own node whose pairs with it are not its to report.
    reported: u8,
}

/// The moved items of one node.
#[derive(Default)]
struct Packet {
    members: [Member; LANES],
    count: usize,
    tree: usize,
    node: usize,
    bounds: Aabb,
    mask: LayerMask,
}

impl BroadPhase {
    pub(super) fn search(
        &mut self,
        pool: &mut ThreadPool,
        level: Level,
        accept: &(dyn Fn(u32, u32) -> bool + Sync),
        most: usize,
        out: &mut Vec<(u32, u32)>,
    ) -> bool {
        self.form_packets();
        let mut found = std::mem::take(&mut self.scratch.found);
        found.resize_with(pool.threads(), Found::default);
        let count = AtomicUsize::new(0);
        pool.ranges_with(self.scratch.packets.len(), PACKETS_PER_TASK, &mut found, |range, Found(found)| {
            let Some(room) = most.checked_sub(count.load(Relaxed)) else { return };
            let start = found.len();
            let mut report = |a: u32, b: u32| {
                if found.len() - start <= room && accept(a.min(b), a.max(b)) {
                    found.push((a.min(b), a.max(b)));
                }
            };
            with_lanes!(level, s => self.search_from(s, &self.scratch.packets[range], &mut report));
            count.fetch_add(found.len() - start, Relaxed);
        });
        let fits = count.into_inner() <= most;
        if !fits {
            found.clear();
        }
        out.clear();
        found.iter_mut().for_each(|Found(found)| out.append(found));
        out.sort_unstable_by_key(|&(low, high)| u64::from(low) << 32 | u64::from(high));
        // Any thread may find all of the next step's pairs.
        found.iter_mut().for_each(|Found(found)| found.reserve(out.len().min(4096)));
        self.scratch.found = found;
        for (tree, node) in self.scratch.packets.drain(..) {
            self.scratch.moved_lanes[tree as usize][node as usize] = 0;
        }
        fits
    }

    fn form_packets(&mut self) {
        let Scratch { moved_lanes, packets, .. } = &mut self.scratch;
        for (lanes, tree) in moved_lanes.iter_mut().zip(&self.trees) {
            lanes.resize(tree.capacity(), 0);
        }
        packets.reserve(moved_lanes[MOVING].len());
        if self.in_bulk {
            packets.extend((0..self.trees[MOVING].nodes().len() as u32).map(|node| (MOVING as u32, node)));
        }
        for &item in &self.moved {
            let entry = &self.entries[item as usize];
            if entry.present && (entry.fixed || !self.in_bulk) {
                let tree = usize::from(entry.fixed);
                let (node, lane) = self.trees[tree].place(item);
                if moved_lanes[tree][node] == 0 {
                    packets.push((tree as u32, node as u32));
                }
                moved_lanes[tree][node] |= 1 << lane;
            }
        }
    }

    #[inline(always)]
    fn moved_lanes(&self, tree: usize, node: usize) -> u8 {
        if self.in_bulk && tree == MOVING {
            self.trees[tree].nodes()[node].items
        } else {
            self.scratch.moved_lanes[tree][node]
        }
    }

    #[inline(always)]
    fn search_from<S: Simd>(&self, s: S, packets: &[(u32, u32)], report: &mut dyn FnMut(u32, u32)) {
        let mut packet = Packet::default();
        let mut stack = [0; 2 * STACK];
        for &(tree, node) in packets {
            let mask = self.trees[tree as usize].node_mask(node as usize);
            if mask.collides_with == 0 || self.moved_lanes(tree as usize, node as usize) == 0 {
                continue;
            }
            self.gather(tree as usize, node as usize, &mut packet);
            for target in MOVING..FIXED + 1 - packet.tree {
                stack[0] = 0;
                let waiting = if self.in_bulk && target == packet.tree {
                    self.later_branches(s, &packet, &mut stack)
                } else {
                    usize::from(self.trees[target].len() > 0)
                };
                self.walk(s, &packet, target, &mut stack, waiting, report);
            }
        }
    }

    #[inline(always)]
    fn gather(&self, tree: usize, node: usize, packet: &mut Packet) {
        packet.count = 0;
        packet.tree = tree;
        packet.node = node;
        packet.bounds = Aabb::EMPTY;
        packet.mask = LayerMask::default();
        let lanes = &self.trees[tree].nodes()[node];
        let mut reported = 0;
        for lane in Bits(self.moved_lanes(tree, node)) {
            let item = lanes.children[lane];
            let now = lanes.boxes.lane(lane);
            let mask = self.trees[tree].item_mask(item);
            let before = self.trees[tree].before(node).lane(lane);
            reported |= 1 << lane;
            packet.members[packet.count] = Member { now, before, item, mask, reported };
            packet.bounds = packet.bounds.union(&now);
            packet.mask = packet.mask.union(mask);
            packet.count += 1;
        }
    }

    /// Stacks the packet's own node and the branches that follow it in its ancestors. Returns how many there are.
    #[inline(always)]
    fn later_branches<S: Simd>(&self, s: S, packet: &Packet, stack: &mut [u32; 2 * STACK]) -> usize {
        let tree = &self.trees[MOVING];
        let mut index = packet.node;
        let mut waiting = 1;
        stack[0] = index as u32;
        while index != 0 && packet.mask.matches(tree.node_mask(0)) {
            let (parent, own_lane) = tree.parent(index);
            let node = &tree.nodes()[parent];
            for lane in Bits(node.boxes.overlapping(s, &packet.bounds) & node.branches & (0xfe << own_lane)) {
                stack[waiting] = node.children[lane];
                waiting += 1;
            }
            index = parent;
        }
        waiting
    }

    #[inline(always)]
    fn walk<S: Simd>(
        &self,
        s: S,
        packet: &Packet,
        target: usize,
        stack: &mut [u32; 2 * STACK],
        mut waiting: usize,
        report: &mut dyn FnMut(u32, u32),
    ) {
        let tree = &self.trees[target];
        let ordered = self.in_bulk && packet.tree == MOVING;
        while waiting > 0 {
            waiting -= 1;
            let index = stack[waiting] as usize;
            if !packet.mask.matches(tree.node_mask(index)) {
                continue;
            }
            let node = &tree.nodes()[index];
            let hits = node.boxes.overlapping(s, &packet.bounds);
            for lane in Bits(hits & node.branches) {
                stack[waiting] = node.children[lane];
                waiting += 1;
            }
            // Of two items that both moved, the one in the earlier place reports the pair.
            let here = (target, index);
            let home = (packet.tree, packet.node);
            let open = hits & node.items & !(if !ordered && here < home { self.moved_lanes(target, index) } else { 0 });
            if open == 0 {
                continue;
            }
            let mut candidates = 0_u64;
            for (rank, member) in packet.members[..packet.count].iter().enumerate() {
                let open = if here == home { open & !member.reported } else { open };
                let new = node.boxes.overlapping(s, &member.now) & !tree.before(index).overlapping(s, &member.before);
                candidates |= u64::from(new & open) << (rank * LANES);
            }
            while candidates != 0 {
                let bit = candidates.trailing_zeros() as usize;
                candidates &= candidates - 1;
                let member = &packet.members[bit / LANES];
                let other = node.children[bit % LANES];
                if member.mask.matches(tree.item_mask(other)) {
                    report(member.item, other);
                }
            }
        }
    }
}
