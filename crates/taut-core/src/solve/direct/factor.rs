//! A sparse symmetric positive-definite matrix of blocks, factored in place as `Uᵀ D U`.

use super::pattern::Pattern;
use crate::solve::block::{self, Block, Six, ZERO_BLOCK};

/// A pivot under this share of its diagonal entry has lost all its digits to cancellation.
const PIVOT_FLOOR: f64 = 1e-14;

/// The matrix, and then its factor. Everything is indexed by place in the pattern's order.
#[derive(Clone, Default)]
pub struct Factor {
    diagonal: Vec<Block>,
    upper: Vec<Block>,
    /// Which of `upper` hold anything. Open contacts leave many empty, and those cost nothing.
    filled: Vec<bool>,
    floors: Vec<Six>,
}

impl Factor {
    /// Starts a matrix with these blocks on its diagonal, one for each node.
    #[inline(always)]
    pub fn start(&mut self, pattern: &Pattern, diagonal: impl Iterator<Item = Block>) {
        self.diagonal.resize(pattern.place.len(), ZERO_BLOCK);
        for (&place, block) in pattern.place.iter().zip(diagonal) {
            self.diagonal[place as usize] = block;
        }
        if self.upper.len() < pattern.later.len() {
            self.upper.resize(pattern.later.len(), ZERO_BLOCK);
        }
        self.filled.clear();
        self.filled.resize(pattern.later.len(), false);
    }

    #[inline(always)]
    pub fn diagonal_mut(&mut self, place: u32) -> &mut Block {
        &mut self.diagonal[place as usize]
    }

    /// The block in a slot of the pattern. Its rows belong to the earlier place.
    #[inline(always)]
    pub fn upper_mut(&mut self, slot: usize) -> &mut Block {
        if !std::mem::replace(&mut self.filled[slot], true) {
            self.upper[slot] = ZERO_BLOCK;
        }
        &mut self.upper[slot]
    }

    /// Factors the matrix.
    #[inline(always)]
    pub fn decompose(&mut self, pattern: &Pattern) {
        self.floors.clear();
        self.floors.extend(self.diagonal.iter().map(|block| std::array::from_fn(|i| PIVOT_FLOOR * block[i][i])));
        for place in 0..self.diagonal.len() {
            self.eliminate(pattern, place);
        }
    }

    #[inline(always)]
    fn eliminate(&mut self, pattern: &Pattern, place: usize) {
        block::decompose(&mut self.diagonal[place], &self.floors[place]);
        let slots = pattern.slots(place);
        // From the right, so that the blocks a row needs are already in their final form.
        for slot in slots.clone().rev() {
            if !self.filled[slot] {
                continue;
            }
            let pivot = &self.diagonal[place];
            let reduced = block::forward_block(pivot, &self.upper[slot]);
            self.upper[slot] = std::array::from_fn(|k| block::scaled(&reduced[k], -pivot[k][k]));
            let row = pattern.later[slot] as usize;
            block::add_product(&mut self.diagonal[row], &reduced, &self.upper[slot]);
            let mut target = pattern.slots(row).start;
            for other in slot + 1..slots.end {
                if self.filled[other] {
                    while pattern.later[target] != pattern.later[other] {
                        target += 1;
                    }
                    self.upper_mut(target);
                    let (done, rest) = self.upper.split_at_mut(target);
                    block::add_product(&mut rest[0], &reduced, &done[other]);
                }
            }
        }
    }

    /// Replaces a right-hand side by the solution. The factor's upper blocks are kept negated.
    #[inline(always)]
    pub fn solve(&self, pattern: &Pattern, x: &mut [Six]) {
        for (place, pivot) in self.diagonal.iter().enumerate() {
            let reduced = block::forward(pivot, x[place]);
            for slot in pattern.slots(place).filter(|&slot| self.filled[slot]) {
                block::add_transposed(&mut x[pattern.later[slot] as usize], &self.upper[slot], &reduced);
            }
            x[place] = std::array::from_fn(|k| reduced[k] * pivot[k][k]);
        }
        for (place, pivot) in self.diagonal.iter().enumerate().rev() {
            let mut sum = x[place];
            for slot in pattern.slots(place).filter(|&slot| self.filled[slot]) {
                let known = &x[pattern.later[slot] as usize];
                for (part, row) in sum.iter_mut().zip(&self.upper[slot]) {
                    *part += block::dot(row, known);
                }
            }
            x[place] = block::backward(pivot, sum);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::pattern::SymbolicAnalysis;
    use super::*;

    fn numbers(mut seed: u32) -> impl FnMut() -> f64 {
        move || {
            seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            f64::from(seed >> 8) / f64::from(1 << 23) - 1.0
        }
    }

    #[test]
    fn solves_random_graphs_with_loops_repeated_edges_and_empty_blocks() {
        let mut analysis = SymbolicAnalysis::default();
        let mut factor = Factor::default();
        let mut next = numbers(1);
        for nodes in 2..30 {
            let mut node = || ((next() + 1.0) / 2.0 * nodes as f64) as u32;
            let edges: Vec<_> = (0..2 * nodes).map(|_| (node(), node())).filter(|(a, b)| a != b).collect();
            assert!(analysis.analyse(nodes, &edges, u64::MAX));
            let pattern = analysis.pattern();
            let identity: Block = std::array::from_fn(|i| std::array::from_fn(|j| f64::from(u8::from(i == j))));
            factor.start(pattern, std::iter::repeat(identity));
            let answer: Vec<Six> = (0..nodes).map(|_| std::array::from_fn(|_| next())).collect();
            let mut x = answer.clone();
            for &(a, b) in edges.iter().skip(nodes / 2) {
                let mut places = [a, b].map(|node| pattern.place[node as usize]);
                places.sort_unstable();
                let rows = [0; 2].map(|_| [0; 4].map(|_| [0; 6].map(|_| 30.0 * next())));
                let speed = |k: usize| (0..2).map(|i| block::dot(&rows[i][k], &answer[places[i] as usize])).sum();
                let speeds = [speed(0), speed(1), speed(2), speed(3), 0.0, 0.0];
                for (place, rows) in places.into_iter().zip(&rows) {
                    block::add_product(factor.diagonal_mut(place), rows, rows);
                    block::add_transposed(&mut x[place as usize], rows, &speeds);
                }
                block::add_product(factor.upper_mut(pattern.slot(places[0], places[1])), &rows[0], &rows[1]);
            }
            factor.decompose(pattern);
            factor.solve(pattern, &mut x);
            assert!(x.iter().flatten().zip(answer.iter().flatten()).all(|(x, y)| (x - y).abs() < 1e-9), "{nodes}");
        }
    }
}
