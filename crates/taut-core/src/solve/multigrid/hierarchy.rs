//! Solves A x = b by conjugate gradients, with a cycle over ever coarser levels as the preconditioner.
//!
//! Each coarse problem gets up to two such iterations of its own: the K-cycle of Notay and Vassilevski, "Recursive
//! Krylov-based Multigrid Cycles" (2008).

use super::clusters::Clusters;
use super::level::Level;
use crate::arena::NONE;
use crate::lanes;
use crate::math::Num;
use crate::solve::block::{self, Six};
use crate::threads::ThreadPool;
use crate::with_lanes;

/// When to stop.
#[derive(Clone, Copy)]
pub(super) struct Goal {
    /// The energy of the error, rᵀ A⁻¹ r, is to be under this, and under `share` of what it was.
    pub energy: f64,
    pub share: f64,
    pub most_iterations: u32,
}

#[derive(Default)]
struct Stage {
    level: Level,
    /// Its nodes' clusters, unless it is the last.
    clusters: Clusters,
    /// The right-hand side, and then the residual.
    residual: Vec<Six>,
    solution: Vec<Six>,
    /// The cycle's result, and the matrix times that.
    estimate: [Vec<Six>; 2],
    /// Likewise, the direction of search.
    direction: [Vec<Six>; 2],
}

#[derive(Default)]
pub(super) struct Hierarchy {
    /// Those past `depth` are kept for their memory.
    stages: Vec<Stage>,
    depth: usize,
}

impl Hierarchy {
    /// The finest level and its right-hand side, to be filled in.
    pub fn problem(&mut self) -> (&mut Level, &mut Vec<Six>) {
        if self.stages.is_empty() {
            self.stages.push(Stage::default());
        }
        let Stage { level, residual, .. } = &mut self.stages[0];
        (level, residual)
    }

    /// Makes the coarser levels.
    pub fn build(&mut self, vectors: lanes::Level, pool: &mut ThreadPool) {
        self.stages[0].level.connect();
        self.depth = 1;
        with_lanes!(vectors, _s => loop {
            if self.stages.len() == self.depth {
                self.stages.push(Stage::default());
            }
            let [fine, coarse, ..] = &mut self.stages[self.depth - 1..] else { return };
            fine.fit();
            fine.level.invert_diagonal(vectors, pool);
            if !fine.clusters.find(&fine.level) {
                return;
            }
            fine.clusters.coarsen(&fine.level, &mut coarse.level);
            self.depth += 1;
        })
    }

    /// Returns the solution, and the iterations that it took.
    pub fn solve(&mut self, vectors: lanes::Level, goal: Goal) -> (&[Six], u32) {
        let iterations = iterate(vectors, &mut self.stages[..self.depth], goal);
        (&self.stages[0].solution, iterations)
    }
}

impl Stage {
    fn fit(&mut self) {
        let lists = [&mut self.residual, &mut self.solution].into_iter();
        lists
            .chain(&mut self.estimate)
            .chain(&mut self.direction)
            .for_each(|list| list.resize(self.level.len(), [0.0; 6]));
    }
}

/// Flexible conjugate gradients on the first stage. Returns the iterations that it took.
fn iterate(vectors: lanes::Level, stages: &mut [Stage], goal: Goal) -> u32 {
    let mut first_energy = 0.0;
    let mut curvature = 0.0;
    stages[0].solution.fill([0.0; 6]);
    for iteration in 1..=goal.most_iterations {
        cycle(vectors, stages);
        let Stage { residual, solution, estimate, direction, .. } = &mut stages[0];
        let gain = with_lanes!(vectors, _s => {
            if iteration == 1 {
                std::mem::swap(direction, estimate);
            } else {
                let kept = -dot(&estimate[0], &direction[1]) * curvature.reciprocal_or_zero();
                add_scaled(&mut estimate[0], &direction[0], kept);
                add_scaled(&mut estimate[1], &direction[1], kept);
                std::mem::swap(direction, estimate);
            }
            curvature = dot(&direction[0], &direction[1]);
            let slope = dot(&direction[0], residual);
            let length = slope * curvature.reciprocal_or_zero();
            add_scaled(solution, &direction[0], length);
            add_scaled(residual, &direction[1], -length);
            slope * length
        });
        first_energy += gain;
        // What an iteration takes out of the error is about what the one before left. Written so that a NaN ends it.
        let goes_on = gain > goal.energy.at_most(goal.share * first_energy);
        if !goes_on {
            return iteration;
        }
    }
    goal.most_iterations
}

/// Leaves in the first stage's `estimate` an approximation of A⁻¹ r, and A times that.
fn cycle(vectors: lanes::Level, stages: &mut [Stage]) {
    let [fine, coarser @ ..] = stages else { return };
    let [estimate, product] = &mut fine.estimate;
    with_lanes!(vectors, _s => {
        fine.level.sweep_forward(&fine.residual, estimate, product);
        if let Some(coarse) = coarser.first_mut() {
            coarse.residual.fill([0.0; 6]);
            for (&label, left) in fine.clusters.labels.iter().zip(&*product).filter(|&(&label, _)| label != NONE) {
                block::add_scaled(&mut coarse.residual[label as usize], left, 1.0);
            }
        }
    });
    if let Some(coarse) = coarser.first() {
        // A second iteration keeps the cost linear only where the levels shrink fast enough.
        let is_small = 2 * (coarse.level.ends.len() + coarse.level.len()) < fine.level.ends.len() + fine.level.len();
        let most_iterations = 1 + u32::from(is_small && coarser.len() > 1);
        iterate(vectors, coarser, Goal { energy: 0.0, share: 0.0, most_iterations });
    }
    with_lanes!(vectors, _s => {
        if let Some(coarse) = coarser.first() {
            for (&label, own) in fine.clusters.labels.iter().zip(&mut *estimate).filter(|&(&label, _)| label != NONE) {
                block::add_scaled(own, &coarse.solution[label as usize], 1.0);
            }
        }
        fine.level.sweep_back(&fine.residual, estimate, product);
    });
}

#[inline(always)]
fn dot(a: &[Six], b: &[Six]) -> f64 {
    let mut sums = [0.0; 6];
    for (a, b) in a.iter().zip(b) {
        sums = std::array::from_fn(|i| sums[i] + a[i] * b[i]);
    }
    sums.iter().sum()
}

#[inline(always)]
fn add_scaled(sum: &mut [Six], more: &[Six], factor: f64) {
    sum.as_flattened_mut().iter_mut().zip(more.as_flattened()).for_each(|(sum, more)| *sum += more * factor);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::solve::block::{Block, ZERO_BLOCK};
    use crate::solve::multigrid::level::SpatialInertia;

    fn diagonal(value: f64) -> Block {
        let mut block = ZERO_BLOCK;
        (0..6).for_each(|i| block[i][i] = value);
        block
    }

    /// Pushes the free end of a row of nearly massless nodes. Returns how far it gives, and the iterations.
    fn push_a_row(count: u32) -> (f64, u32) {
        let mut hierarchy = Hierarchy::default();
        let (level, forces) = hierarchy.problem();
        level.masses = vec![SpatialInertia::of(&diagonal(1e-12)); count as usize];
        level.anchors = vec![ZERO_BLOCK; count as usize];
        level.anchors[0] = diagonal(1.0);
        level.springs = vec![diagonal(1.0); count as usize - 1];
        level.ends = (0..count - 1).map(|i| (i, [i, i + 1])).collect();
        *forces = vec![[0.0; 6]; count as usize];
        forces[count as usize - 1][0] = 1.0;
        let vectors = lanes::Level::detect();
        hierarchy.build(vectors, &mut ThreadPool::new(1));
        let (moves, iterations) = hierarchy.solve(vectors, Goal { energy: 1.0, share: 1e-8, most_iterations: 200 });
        (moves[count as usize - 1][0], iterations)
    }

    #[test]
    fn springs_in_series_give_by_their_number_in_far_fewer_iterations() {
        for count in [10, 200, 4000] {
            let (given, iterations) = push_a_row(count);
            assert!((given / f64::from(count) - 1.0).abs() < 1e-3, "{count}: {given}");
            assert!(iterations < 40, "{count}: {iterations}");
        }
    }
}
