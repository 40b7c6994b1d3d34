//! The search for new pairs. The moved items of one node walk a tree together.
//!
//! When much has moved, every item of the moving tree takes part, and each looks only at the branches after its own.

use super::{BroadPhase, FIXED, MOVING, Sieve};
use crate::collision::bvh::{Aabb, Bits, STACK};
use crate::lanes::{LANES, Level, Simd};
use crate::threads::ThreadPool;
use crate::with_lanes;

/// Enough work, at about half a microsecond a party, to be worth handing to another thread.
const PARTIES_PER_TASK: usize = 64;

#[derive(Clone, Default)]
pub(super) struct Scratch {
    /// For each tree and node, the lanes whose items moved. All zero between searches.
    moved_lanes: [Vec<u8>; 2],
    /// The trees and nodes that have such lanes.
    parties: Vec<(u32, u32)>,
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
    sieve: Sieve,
    /// The lanes of its own node whose pairs with it are not its to report.
    reported: u8,
}

/// The moved items of one node.
#[derive(Default)]
struct Party {
    members: [Member; LANES],
    count: usize,
    tree: usize,
    node: usize,
    bounds: Aabb,
    sieve: Sieve,
}

impl BroadPhase {
    pub(super) fn search(
        &mut self,
        team: &mut ThreadPool,
        level: Level,
        accept: &(dyn Fn(u32, u32) -> bool + Sync),
        out: &mut Vec<(u32, u32)>,
    ) {
        self.form_parties();
        let mut found = std::mem::take(&mut self.scratch.found);
        found.resize_with(team.threads(), Found::default);
        team.ranges_with(self.scratch.parties.len(), PARTIES_PER_TASK, &mut found, |range, Found(found)| {
            let mut report = |a: u32, b: u32| {
                if accept(a.min(b), a.max(b)) {
                    found.push((a.min(b), a.max(b)));
                }
            };
            with_lanes!(level, s => self.search_from(s, &self.scratch.parties[range], &mut report));
        });
        out.clear();
        found.iter_mut().for_each(|Found(found)| out.append(found));
        out.sort_unstable_by_key(|&(low, high)| u64::from(low) << 32 | u64::from(high));
        // Any thread may find all of the next step's pairs.
        found.iter_mut().for_each(|Found(found)| found.reserve(out.len().min(4096)));
        self.scratch.found = found;
        for (tree, node) in self.scratch.parties.drain(..) {
            self.scratch.moved_lanes[tree as usize][node as usize] = 0;
        }
    }

    fn form_parties(&mut self) {
        let Scratch { moved_lanes, parties, .. } = &mut self.scratch;
        for (lanes, tree) in moved_lanes.iter_mut().zip(&self.trees) {
            lanes.resize(tree.capacity(), 0);
        }
        parties.reserve(moved_lanes[MOVING].len());
        if self.in_bulk {
            parties.extend((0..self.trees[MOVING].nodes().len() as u32).map(|node| (MOVING as u32, node)));
        }
        for &item in &self.moved {
            let entry = &self.entries[item as usize];
            if entry.present && (entry.fixed || !self.in_bulk) {
                let tree = usize::from(entry.fixed);
                let (node, lane) = self.trees[tree].place(item);
                if moved_lanes[tree][node] == 0 {
                    parties.push((tree as u32, node as u32));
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
    fn search_from<S: Simd>(&self, s: S, parties: &[(u32, u32)], report: &mut dyn FnMut(u32, u32)) {
        let (mut party, mut stack) = (Party::default(), [0; 2 * STACK]);
        for &(tree, node) in parties {
            let sieve = self.trees[tree as usize].node_sieve(node as usize);
            if sieve.collides_with == 0 || self.moved_lanes(tree as usize, node as usize) == 0 {
                continue;
            }
            self.gather(tree as usize, node as usize, &mut party);
            for target in MOVING..FIXED + 1 - party.tree {
                stack[0] = 0;
                let waiting = if self.in_bulk && target == party.tree {
                    self.later_branches(s, &party, &mut stack)
                } else {
                    usize::from(self.trees[target].len() > 0)
                };
                self.walk(s, &party, target, &mut stack, waiting, report);
            }
        }
    }

    #[inline(always)]
    fn gather(&self, tree: usize, node: usize, party: &mut Party) {
        (party.count, party.tree, party.node) = (0, tree, node);
        (party.bounds, party.sieve) = (Aabb::EMPTY, Sieve::default());
        let (lanes, mut reported) = (&self.trees[tree].nodes()[node], 0);
        for lane in Bits(self.moved_lanes(tree, node)) {
            let (item, now) = (lanes.children[lane], lanes.boxes.lane(lane));
            let sieve = self.trees[tree].item_sieve(item);
            let before = self.trees[tree].before(node).lane(lane);
            reported |= 1 << lane;
            party.members[party.count] = Member { now, before, item, sieve, reported };
            (party.bounds, party.sieve) = (party.bounds.union(&now), party.sieve.union(sieve));
            party.count += 1;
        }
    }

    /// Stacks the party's own node and the branches that follow it in its ancestors. Returns how many there are.
    #[inline(always)]
    fn later_branches<S: Simd>(&self, s: S, party: &Party, stack: &mut [u32; 2 * STACK]) -> usize {
        let (tree, mut index, mut waiting) = (&self.trees[MOVING], party.node, 1);
        stack[0] = index as u32;
        while index != 0 && party.sieve.matches(tree.node_sieve(0)) {
            let (parent, own_lane) = tree.parent(index);
            let node = &tree.nodes()[parent];
            for lane in Bits(node.boxes.overlapping(s, &party.bounds) & node.branches & (0xfe << own_lane)) {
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
        party: &Party,
        target: usize,
        stack: &mut [u32; 2 * STACK],
        mut waiting: usize,
        report: &mut dyn FnMut(u32, u32),
    ) {
        let tree = &self.trees[target];
        let ordered = self.in_bulk && party.tree == MOVING;
        while waiting > 0 {
            waiting -= 1;
            let index = stack[waiting] as usize;
            if !party.sieve.matches(tree.node_sieve(index)) {
                continue;
            }
            let node = &tree.nodes()[index];
            let hits = node.boxes.overlapping(s, &party.bounds);
            for lane in Bits(hits & node.branches) {
                stack[waiting] = node.children[lane];
                waiting += 1;
            }
            // Of two items that both moved, the one in the earlier place reports the pair.
            let (here, home) = ((target, index), (party.tree, party.node));
            let open = hits & node.items & !(if !ordered && here < home { self.moved_lanes(target, index) } else { 0 });
            if open == 0 {
                continue;
            }
            let mut candidates = 0_u64;
            for (rank, member) in party.members[..party.count].iter().enumerate() {
                let open = if here == home { open & !member.reported } else { open };
                let new = node.boxes.overlapping(s, &member.now) & !tree.before(index).overlapping(s, &member.before);
                candidates |= u64::from(new & open) << (rank * LANES);
            }
            while candidates != 0 {
                let bit = candidates.trailing_zeros() as usize;
                candidates &= candidates - 1;
                let (member, other) = (&party.members[bit / LANES], node.children[bit % LANES]);
                if member.sieve.matches(tree.item_sieve(other)) {
                    report(member.item, other);
                }
            }
        }
    }
}
