//! One level of the multigrid: rigid nodes, and springs between them.
//!
//! Every twist and wrench is taken about one origin. A spring is then one symmetric block K on the difference of two twists,
//! and the matrix is a graph's Laplacian with blocks for weights: (A x)ᵢ = Mᵢ xᵢ + Σ K (xᵢ − xⱼ).

use super::TASK_NODES;
use crate::solve::block::{self, Block, Six, ZERO_BLOCK};
use crate::threads::ThreadPool;
use crate::{lanes, with_lanes};

/// A pivot under this share of its diagonal entry has lost all its digits to cancellation.
const PIVOT_FLOOR: f64 = 1e-14;

/// One of a node's springs.
#[derive(Clone, Copy, Default)]
pub(super) struct Neighbour {
    pub node: u32,
    pub spring: u32,
}

/// The ten numbers that a block of mass holds.
#[derive(Clone, Copy, Default)]
pub(super) struct SpatialInertia([f64; 10]);

impl SpatialInertia {
    #[inline(always)]
    pub fn of(b: &Block) -> Self {
        Self([b[0][0], b[1][5], b[2][3], b[0][4], b[3][3], b[4][4], b[5][5], b[3][4], b[3][5], b[4][5]])
    }

    #[inline(always)]
    pub fn mass(&self) -> f64 {
        self.0[0]
    }

    #[inline(always)]
    pub fn add(&mut self, other: &Self) {
        self.0.iter_mut().zip(other.0).for_each(|(sum, more)| *sum += more);
    }

    #[inline(always)]
    fn block(&self) -> Block {
        let [m, x, y, z, xx, yy, zz, xy, xz, yz] = self.0;
        [
            [m, 0.0, 0.0, 0.0, z, -y],
            [0.0, m, 0.0, -z, 0.0, x],
            [0.0, 0.0, m, y, -x, 0.0],
            [0.0, -z, y, xx, xy, xz],
            [z, 0.0, -x, xy, yy, yz],
            [-y, x, 0.0, xz, yz, zz],
        ]
    }
}

#[derive(Default)]
pub(super) struct Level {
    /// For each node, its mass, and its springs to what cannot move.
    pub masses: Vec<SpatialInertia>,
    pub anchors: Vec<Block>,
    /// For each node, what holds its locked axes, or empty. Clusters are chosen without it, since it leaves the others free.
    pub locks: Vec<Block>,
    /// Those that `ends` does not name are idle.
    pub springs: Vec<Block>,
    /// Each spring that is in use, with its two nodes.
    pub ends: Vec<(u32, [u32; 2])>,
    /// For each node, where its earlier neighbours start in `neighbours`, and where its later ones do. Then the total.
    starts: Vec<[u32; 2]>,
    neighbours: Vec<Neighbour>,
    /// Of the diagonal blocks.
    inverses: Vec<Block>,
}

impl Level {
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.masses.len()
    }

    /// Lists each node's neighbours, once its springs are known.
    pub fn connect(&mut self) {
        self.starts.clear();
        self.starts.resize(self.len() + 1, [0; 2]);
        for &(_, [a, b]) in &self.ends {
            self.starts[a as usize][usize::from(b > a)] += 1;
            self.starts[b as usize][usize::from(a > b)] += 1;
        }
        let mut total = 0;
        for end in self.starts.as_flattened_mut() {
            total += *end;
            *end = total;
        }
        self.neighbours.resize(total as usize, Neighbour::default());
        for &(spring, [a, b]) in self.ends.iter().rev() {
            for (own, node) in [(a, b), (b, a)] {
                let start = &mut self.starts[own as usize][usize::from(node > own)];
                *start -= 1;
                self.neighbours[*start as usize] = Neighbour { node, spring };
            }
        }
    }

    #[inline(always)]
    pub fn neighbours(&self, node: usize) -> &[Neighbour] {
        &self.neighbours[self.starts[node][0] as usize..self.starts[node + 1][0] as usize]
    }

    /// A node's neighbours that come before it, and those that come after.
    #[inline(always)]
    fn halves(&self, node: usize) -> (&[Neighbour], &[Neighbour]) {
        self.neighbours(node).split_at((self.starts[node][1] - self.starts[node][0]) as usize)
    }

    pub fn invert_diagonal(&mut self, vectors: lanes::Level, pool: &mut ThreadPool) {
        let mut inverses = std::mem::take(&mut self.inverses);
        inverses.resize(self.len(), ZERO_BLOCK);
        pool.chunks(&mut inverses, TASK_NODES, |first, inverses| {
            with_lanes!(vectors, _s => for (node, inverse) in (first..).zip(inverses.iter_mut()) {
                let mut diagonal = self.masses[node].block();
                block::add_block(&mut diagonal, &self.anchors[node], 1.0);
                self.locks.get(node).into_iter().for_each(|locks| block::add_block(&mut diagonal, locks, 1.0));
                for neighbour in self.neighbours(node) {
                    block::add_block(&mut diagonal, &self.springs[neighbour.spring as usize], 1.0);
                }
                *inverse = block::inverse(diagonal, PIVOT_FLOOR);
            })
        });
        self.inverses = inverses;
    }

    /// `sum + Σ K x` over some neighbours.
    #[inline(always)]
    fn pull(&self, mut sum: Six, neighbours: &[Neighbour], x: &[Six]) -> Six {
        for neighbour in neighbours {
            let pull = block::times(&self.springs[neighbour.spring as usize], &x[neighbour.node as usize]);
            block::add_scaled(&mut sum, &pull, 1.0);
        }
        sum
    }

    /// Adds `K x` to the entry of each of some neighbours.
    #[inline(always)]
    fn spread(&self, x: &Six, neighbours: &[Neighbour], sums: &mut [Six]) {
        for neighbour in neighbours {
            let pull = block::times(&self.springs[neighbour.spring as usize], x);
            block::add_scaled(&mut sums[neighbour.node as usize], &pull, 1.0);
        }
    }

    /// A sweep of Gauss-Seidel on A x = b, from x = 0. It leaves b − A x in `residual`.
    #[inline(always)]
    pub fn sweep_forward(&self, b: &[Six], x: &mut [Six], residual: &mut [Six]) {
        for node in 0..self.len() {
            let (earlier, _) = self.halves(node);
            let own = block::times(&self.inverses[node], &self.pull(b[node], earlier, x));
            x[node] = own;
            residual[node] = [0.0; 6];
            self.spread(&own, earlier, residual);
        }
    }

    /// A sweep the other way, from any x. It leaves A x in `product`.
    #[inline(always)]
    pub fn sweep_back(&self, b: &[Six], x: &mut [Six], product: &mut [Six]) {
        for node in (0..self.len()).rev() {
            let (_, later) = self.halves(node);
            let own = block::times(&self.inverses[node], &self.pull(b[node], self.neighbours(node), x));
            let fall = block::difference(&x[node], &own);
            x[node] = own;
            product[node] = b[node];
            self.spread(&fall, later, product);
        }
    }
}
