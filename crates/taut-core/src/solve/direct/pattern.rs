//! The symbolic half of the factorisation: an order of elimination, and where it fills the matrix in.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

/// How many patterns a thread remembers. Copies of one mechanism share a pattern.
const REMEMBERED: usize = 8;

/// Which blocks of the factor can be other than zero. It depends on the graph alone.
#[derive(Clone, Default)]
pub struct Pattern {
    edges: Vec<(u32, u32)>,
    /// Each node's place in the order of elimination.
    pub place: Vec<u32>,
    /// Where each place's blocks start in `later`, and then the total.
    starts: Vec<u32>,
    /// For each place in turn, the later places that it is coupled to, ascending.
    pub later: Vec<u32>,
    /// The block products that one factorisation takes.
    pub work: u64,
}

impl Pattern {
    /// The slots of the blocks to the right of the diagonal at `place`.
    #[inline(always)]
    pub fn slots(&self, place: usize) -> Range<usize> {
        self.starts[place] as usize..self.starts[place + 1] as usize
    }

    /// The slot of the block that couples two places, `first < second`, whose nodes share an edge.
    pub fn slot(&self, first: u32, second: u32) -> usize {
        let slots = self.slots(first as usize);
        slots.start + self.later[slots].partition_point(|&place| place < second)
    }
}

/// The block products that eliminating a node with this many neighbours takes.
fn elimination_work(degree: usize) -> u64 {
    ((degree + 1) * (degree + 2) / 2) as u64
}

/// Finds patterns, and remembers the latest few.
#[derive(Clone, Default)]
pub struct SymbolicAnalysis {
    /// Most recently used first.
    known: Vec<Pattern>,
    /// For each node, ascending. They may include leaves that have been eliminated.
    neighbours: Vec<Vec<u32>>,
    degrees: Vec<u32>,
    queue: BinaryHeap<Reverse<(u32, u32)>>,
    merged: Vec<u32>,
}

impl SymbolicAnalysis {
    /// The pattern that the last successful [`Self::analyse`] found.
    pub fn pattern(&self) -> &Pattern {
        &self.known[0]
    }

    /// Finds the pattern of a graph. Gives up, and returns false, if a factorisation would take over `most_work`.
    pub fn analyse(&mut self, nodes: usize, edges: &[(u32, u32)], most_work: u64) -> bool {
        if let Some(found) = self.known.iter().position(|known| known.place.len() == nodes && known.edges == edges) {
            self.known[..=found].rotate_right(1);
            return self.known[0].work <= most_work;
        }
        let mut pattern = if self.known.len() == REMEMBERED { self.known.pop() } else { None }.unwrap_or_default();
        self.connect(nodes, edges);
        let affordable = self.eliminate(nodes, &mut pattern, most_work);
        pattern.edges.clear();
        if affordable {
            pattern.edges.extend_from_slice(edges);
            self.known.insert(0, pattern);
        } else {
            pattern.place.clear();
            self.known.push(pattern);
        }
        affordable
    }

    fn connect(&mut self, nodes: usize, edges: &[(u32, u32)]) {
        if self.neighbours.len() < nodes {
            self.neighbours.resize_with(nodes, Vec::new);
        }
        self.neighbours[..nodes].iter_mut().for_each(Vec::clear);
        for &(a, b) in edges {
            self.neighbours[a as usize].push(b);
            self.neighbours[b as usize].push(a);
        }
        self.queue.clear();
        self.degrees.clear();
        for (node, list) in self.neighbours[..nodes].iter_mut().enumerate() {
            list.sort_unstable();
            list.dedup();
            self.degrees.push(list.len() as u32);
            self.queue.push(Reverse((list.len() as u32, node as u32)));
        }
    }

    /// Minimum degree (Tinney and Walker, 1967), ties to the lowest node. Chains and trees get no fill at all.
    fn eliminate(&mut self, nodes: usize, pattern: &mut Pattern, most_work: u64) -> bool {
        const WAITING: u32 = u32::MAX;
        pattern.place.clear();
        pattern.place.resize(nodes, WAITING);
        pattern.starts.clear();
        pattern.later.clear();
        pattern.work = 0;
        while let Some(Reverse((degree, node))) = self.queue.pop() {
            let index = node as usize;
            if pattern.place[index] != WAITING || self.degrees[index] != degree {
                continue;
            }
            pattern.work += elimination_work(degree as usize);
            if pattern.work > most_work {
                return false;
            }
            let start = pattern.later.len();
            pattern.place[index] = pattern.starts.len() as u32;
            pattern.starts.push(start as u32);
            let is_waiting = |node: &u32| pattern.place[*node as usize] == WAITING;
            pattern.later.extend(self.neighbours[index].iter().copied().filter(is_waiting));
            for &other in &pattern.later[start..] {
                // A leaf fills nothing in. Going through a hub's list for each would take quadratic time.
                if degree == 1 {
                    self.degrees[other as usize] -= 1;
                } else {
                    let list = &mut self.neighbours[other as usize];
                    let keep = |node: &u32| *node != other && is_waiting(node);
                    union(list, &pattern.later[start..], keep, &mut self.merged);
                    list.clone_from(&self.merged);
                    self.degrees[other as usize] = list.len() as u32;
                }
                self.queue.push(Reverse((self.degrees[other as usize], other)));
            }
        }
        pattern.starts.push(pattern.later.len() as u32);
        for node in &mut pattern.later {
            *node = pattern.place[*node as usize];
        }
        for place in 0..nodes {
            let slots = pattern.slots(place);
            pattern.later[slots].sort_unstable();
        }
        true
    }
}

/// Merges two ascending lists, with only the values to `keep`.
fn union(a: &[u32], b: &[u32], keep: impl Fn(&u32) -> bool, out: &mut Vec<u32>) {
    out.clear();
    let mut i = 0;
    let mut j = 0;
    while i < a.len() || j < b.len() {
        let x = a.get(i).copied().unwrap_or(u32::MAX);
        let y = b.get(j).copied().unwrap_or(u32::MAX);
        i += usize::from(x <= y);
        j += usize::from(y <= x);
        if keep(&x.min(y)) {
            out.push(x.min(y));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn grid(side: u32) -> Vec<(u32, u32)> {
        let along = (0..side * side).filter(|node| node % side > 0).map(|node| (node - 1, node));
        along.chain((side..side * side).map(|node| (node - side, node))).collect()
    }

    #[test]
    fn a_tree_fills_in_nothing() {
        let mut analysis = SymbolicAnalysis::default();
        let edges = (1..500).map(|node| (node / 3, node)).collect::<Vec<_>>();
        assert!(analysis.analyse(500, &edges, u64::MAX));
        assert_eq!(analysis.pattern().later.len(), edges.len());
    }

    #[test]
    fn a_grid_fills_in_less_than_its_band() {
        let mut analysis = SymbolicAnalysis::default();
        assert!(analysis.analyse(900, &grid(30), u64::MAX));
        assert!(analysis.pattern().later.len() < 900 * 30 / 2);
    }

    #[test]
    fn remembering_and_giving_up_never_change_a_pattern() {
        let mut used = SymbolicAnalysis::default();
        for side in (2..14).chain((2..14).rev()).chain(2..14) {
            let mut fresh = SymbolicAnalysis::default();
            let nodes = (side * side) as usize;
            let affordable = fresh.analyse(nodes, &grid(side), 2000);
            assert_eq!(used.analyse(nodes, &grid(side), 2000), affordable);
            assert!(!affordable || (used.pattern().place == fresh.pattern().place));
            assert!(!affordable || (used.pattern().later == fresh.pattern().later));
        }
    }
}
