//! Gathers a level's nodes into clusters that move as rigid bodies, which are the nodes of the next.
//!
//! This is aggregation after Vaněk, Mandel and Brezina, "Algebraic Multigrid by Smoothed Aggregation" (1996), unsmoothed.

use super::level::Level;
use crate::arena::NONE;
use crate::math::Num;
use crate::solve::block::{self, Block, ZERO_BLOCK};

/// A spring binds a node if it has this share of the strength of the node's strongest, and that one this share of its mass's.
const STRONG: f64 = 0.25;
/// Rigid clusters leave out the give within them, so the springs between them are made softer by this factor.
const SOFTENING: f64 = 0.6;

#[derive(Default)]
pub(super) struct Clusters {
    /// Each node's cluster, or `NONE` if its springs hardly move it.
    pub labels: Vec<u32>,
    count: usize,
    /// For each spring.
    strengths: Vec<f64>,
    /// For each node, the least strength that binds it.
    thresholds: Vec<f64>,
    /// The nodes, cluster by cluster.
    members: Vec<u32>,
    starts: Vec<u32>,
    /// For each cluster, the last coarse spring that ended on it.
    latest: Vec<u32>,
}

/// Its resistance to sliding, summed over three directions.
#[inline(always)]
fn strength(block: &Block) -> f64 {
    block[0][0] + block[1][1] + block[2][2]
}

impl Clusters {
    /// Returns whether there are any.
    pub fn find(&mut self, level: &Level) -> bool {
        self.strengths.resize(level.springs.len(), 0.0);
        for &(spring, _) in &level.ends {
            self.strengths[spring as usize] = strength(&level.springs[spring as usize]);
        }
        self.thresholds.clear();
        self.thresholds.extend((0..level.len()).map(|node| {
            let springs = level.neighbours(node).iter().map(|other| self.strengths[other.spring as usize]);
            let strongest = springs.fold(0.0, Num::at_least);
            let own = 3.0 * level.masses[node].mass() + strength(&level.anchors[node]);
            if strongest > STRONG * own { STRONG * strongest } else { f64::INFINITY }
        }));
        self.labels.clear();
        self.labels.resize(level.len(), NONE);
        self.count = 0;
        (0..level.len()).for_each(|node| self.gather_about(level, node));
        (0..level.len()).for_each(|node| self.join_strongest(level, node));
        self.count > 0
    }

    /// Makes a cluster of a node and the neighbours that it binds, if none of them has one.
    fn gather_about(&mut self, level: &Level, node: usize) {
        let Self { labels, strengths, thresholds, .. } = self;
        if labels[node] != NONE {
            return;
        }
        let bound = level.neighbours(node).iter().filter(|other| {
            strengths[other.spring as usize] >= thresholds[node].at_least(thresholds[other.node as usize])
        });
        let bound = bound.map(|other| other.node as usize);
        if bound.clone().next().is_some() && bound.clone().all(|other| labels[other] == NONE) {
            bound.chain([node]).for_each(|member| labels[member] = self.count as u32);
            self.count += 1;
        }
    }

    /// Puts a node that was left over with the neighbour that holds it most firmly.
    fn join_strongest(&mut self, level: &Level, node: usize) {
        if self.labels[node] != NONE || self.thresholds[node] == f64::INFINITY {
            return;
        }
        let mut best = (0.0, node);
        for other in level.neighbours(node) {
            let strength = self.strengths[other.spring as usize];
            if strength > best.0 {
                best = (strength, other.node as usize);
            }
        }
        if self.labels[best.1] == NONE {
            self.labels[best.1] = self.count as u32;
            self.count += 1;
        }
        self.labels[node] = self.labels[best.1];
    }

    /// Sums the masses within each cluster, and the springs between each two.
    #[inline(always)]
    pub fn coarsen(&mut self, fine: &Level, coarse: &mut Level) {
        self.list_members();
        coarse.masses.clear();
        coarse.masses.resize(self.count, Default::default());
        coarse.anchors.clear();
        coarse.anchors.resize(self.count, ZERO_BLOCK);
        coarse.locks.clear();
        coarse.locks.resize(self.count.min(fine.locks.len()), ZERO_BLOCK);
        coarse.springs.clear();
        coarse.ends.clear();
        self.latest.clear();
        self.latest.resize(self.count, NONE);
        for &node in &self.members {
            let own = self.labels[node as usize];
            coarse.masses[own as usize].add(&fine.masses[node as usize]);
            block::add_block(&mut coarse.anchors[own as usize], &fine.anchors[node as usize], SOFTENING);
            if let Some(locks) = fine.locks.get(node as usize) {
                block::add_block(&mut coarse.locks[own as usize], locks, 1.0);
            }
            for neighbour in fine.neighbours(node as usize) {
                let other = self.labels[neighbour.node as usize];
                let sum = if other == NONE {
                    &mut coarse.anchors[own as usize]
                } else if other > own {
                    let latest = &mut self.latest[other as usize];
                    if coarse.ends.get(*latest as usize).is_none_or(|(_, ends)| ends[0] != own) {
                        *latest = coarse.springs.len() as u32;
                        coarse.springs.push(ZERO_BLOCK);
                        coarse.ends.push((*latest, [own, other]));
                    }
                    &mut coarse.springs[*latest as usize]
                } else {
                    continue;
                };
                block::add_block(sum, &fine.springs[neighbour.spring as usize], SOFTENING);
            }
        }
        coarse.connect();
    }

    fn list_members(&mut self) {
        let labelled = || self.labels.iter().enumerate().filter(|&(_, &label)| label != NONE);
        self.starts.clear();
        self.starts.resize(self.count + 1, 0);
        labelled().for_each(|(_, &label)| self.starts[label as usize + 1] += 1);
        (0..self.count).for_each(|label| self.starts[label + 1] += self.starts[label]);
        self.members.resize(self.starts[self.count] as usize, 0);
        for (node, &label) in labelled() {
            self.members[self.starts[label as usize] as usize] = node as u32;
            self.starts[label as usize] += 1;
        }
    }
}
