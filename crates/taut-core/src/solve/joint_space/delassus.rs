//! The rows' own matrix, A = J H⁻¹ Jᵀ, in which each row feels the whole tree.
//!
//! With H's factor A = Y Yᵀ, and Y is found for eight rows at a time. Only changes of impulse are solved for, from speeds that
//! are known in `f64`, so the engine's precision is enough here.

use std::ops::{Index, IndexMut};

use super::articulated::{Articulated, Pivot};
use super::linkage::{Freedom, GROUND, MOST_FREEDOMS};
use crate::Real;
use crate::lanes::{LANES, Lanes, Simd, Wide, transpose};
use crate::solve::block::{self, Six};

pub(super) const MOST_ROWS: usize = 256;
/// A share of a mass that is still known to a hundredth.
const LEAST_LEFT: Real = 1e3 * Real::EPSILON;

/// One number for each row.
#[derive(Clone)]
#[repr(align(32))]
pub(super) struct Column([Real; MOST_ROWS]);

impl Column {
    #[inline(always)]
    pub fn load<S: Simd>(&self, s: S, batch: usize) -> Wide<S> {
        Lanes(self.0.as_chunks().0[batch % (MOST_ROWS / LANES)]).load(s)
    }

    #[inline(always)]
    pub fn store<S: Simd>(&mut self, batch: usize, value: Wide<S>) {
        self.0.as_chunks_mut().0[batch % (MOST_ROWS / LANES)] = value.store().0;
    }

    /// Adds Σ column × factor to its first batches.
    #[inline(always)]
    pub fn add<S: Simd, const N: usize>(&mut self, s: S, batches: usize, columns: &[Self], factors: [Real; N]) {
        let columns = &columns[..N];
        for batch in 0..batches {
            let mut sum = self.load(s, batch);
            for i in 0..N {
                sum += columns[i].load(s, batch) * factors[i];
            }
            self.store(batch, sum);
        }
    }
}

impl Default for Column {
    fn default() -> Self {
        Self([0.0; MOST_ROWS])
    }
}

impl Index<usize> for Column {
    type Output = Real;

    #[inline(always)]
    fn index(&self, row: usize) -> &Real {
        &self.0[row % MOST_ROWS]
    }
}

impl IndexMut<usize> for Column {
    #[inline(always)]
    fn index_mut(&mut self, row: usize) -> &mut Real {
        &mut self.0[row % MOST_ROWS]
    }
}

#[derive(Clone, Copy)]
pub(super) enum Jacobian {
    /// A wrench on what the second freedom carries, and its opposite on what the first does.
    Wrench([usize; 2], Six),
    Rate(usize),
    /// Freedoms, each with a factor.
    Rates([(usize, f64); 3]),
}

impl Jacobian {
    /// Adds an impulse along it to those that have yet to be applied.
    #[inline(always)]
    pub fn push(&self, articulated: &mut Articulated, impulse: f64) {
        match self {
            Self::Wrench([a, b], wrench) => {
                block::add_scaled(&mut articulated.wrenches[*a], wrench, -impulse);
                block::add_scaled(&mut articulated.wrenches[*b], wrench, impulse);
            }
            Self::Rate(freedom) => articulated.impulses[*freedom] += impulse,
            Self::Rates(terms) => terms.iter().for_each(|&(own, factor)| articulated.impulses[own] += factor * impulse),
        }
    }
}

/// One freedom's part of H's factor, in the engine's precision.
#[derive(Clone, Default)]
struct Stage {
    /// One batch's wrenches on what it carries.
    wrench: [Lanes; 6],
    motion: [Real; 6],
    gain: [Real; 6],
    /// 1 / √D.
    scale: Real,
    parent: usize,
}

#[derive(Default)]
pub(super) struct Delassus {
    /// Column i is what a unit of row i's impulse does to each row's speed.
    pub columns: Vec<Column>,
    stages: Vec<Stage>,
    /// Y, batch by batch, and within each by freedom.
    responses: Vec<Lanes>,
}

impl Delassus {
    /// Takes in a new factor.
    #[inline(always)]
    pub fn set_factor(&mut self, freedoms: &[Freedom], pivots: &[Pivot]) {
        self.stages.resize(freedoms.len(), Stage::default());
        for ((stage, freedom), pivot) in self.stages.iter_mut().zip(freedoms).zip(pivots) {
            for part in 0..6 {
                stage.motion[part] = freedom.motion[part] as Real;
                stage.gain[part] = pivot.gain[part] as Real;
            }
            stage.scale = (pivot.inverse as Real).sqrt();
            stage.parent = freedom.parent;
        }
    }

    #[inline(always)]
    pub fn build<S: Simd>(&mut self, s: S, jacobians: &[Jacobian]) {
        let batches = jacobians.len().div_ceil(LANES);
        let count = self.stages.len();
        self.responses.clear();
        self.responses.resize(batches * count, Lanes::ZERO);
        let mut reaches = [0; MOST_ROWS / LANES];
        for (batch, jacobians) in jacobians.chunks(LANES).enumerate() {
            reaches[batch] = respond(s, &mut self.stages, jacobians, &mut self.responses[batch * count..][..count]);
        }
        self.columns.resize(self.columns.len().max(LANES * batches), Column::default());
        for (down, left) in self.responses.chunks_exact(count).enumerate() {
            for (along, right) in self.responses.chunks_exact(count).enumerate().take(down + 1) {
                let mut sums = [Wide::splat(s, 0.0); LANES];
                for (left, right) in left.iter().zip(right).take(reaches[down].min(reaches[along])).skip(1) {
                    let right = right.load(s);
                    for (sum, &factor) in sums.iter_mut().zip(&left.0) {
                        *sum += right * factor;
                    }
                }
                store_block(&mut self.columns, down, along, sums);
                if along < down {
                    store_block(&mut self.columns, along, down, transpose(s, sums));
                }
            }
        }
    }

    /// Takes a `weight` off H's diagonal, on the freedom that is this row: A += a aᵀ w / (1 − w A_ii), by Sherman and Morrison.
    /// Gives `None` if so little mass is left that rounding would hide it.
    #[inline(always)]
    pub fn remove_weight<S: Simd>(&mut self, s: S, rows: usize, row: usize, weight: Real) -> Option<()> {
        let batches = rows.div_ceil(LANES);
        let (earlier, [own, later @ ..]) = self.columns[..rows].split_at_mut(row) else { return None };
        let left = 1.0 - weight * own[row];
        (left > LEAST_LEFT).then_some(())?;
        for batch in 0..batches {
            own.store(batch, own.load(s, batch) * (1.0 / left));
        }
        for other in earlier.iter_mut().chain(later) {
            other.add(s, batches, std::slice::from_ref(own), [weight * other[row]]);
        }
        Some(())
    }
}

/// One batch of Y = D^−½ L⁻¹ Jᵀ. Returns the count of freedoms, past which it is zero.
#[inline(always)]
fn respond<S: Simd>(s: S, stages: &mut [Stage], jacobians: &[Jacobian], responses: &mut [Lanes]) -> usize {
    let mut is_reached = [false; MOST_FREEDOMS];
    let mut reach = 0;
    let mut note = |freedom: usize| {
        is_reached[freedom] = true;
        reach = reach.max(freedom + 1);
    };
    for (lane, jacobian) in (0..LANES).zip(jacobians) {
        match jacobian {
            Jacobian::Wrench(ends, wrench) => {
                for (&end, sign) in ends.iter().zip([-1.0, 1.0]) {
                    if end != GROUND {
                        let parts = &mut stages[end].wrench;
                        (0..6).for_each(|part| parts[part].0[lane] += (sign * wrench[part]) as Real);
                        note(end);
                    }
                }
            }
            &Jacobian::Rate(freedom) => {
                responses[freedom].0[lane] = 1.0;
                note(freedom);
            }
            Jacobian::Rates(terms) => {
                for &(freedom, factor) in terms {
                    responses[freedom].0[lane] += factor as Real;
                    note(freedom);
                }
            }
        }
    }
    for index in (1..reach).rev() {
        if !is_reached[index] {
            continue;
        }
        let (earlier, [stage, ..]) = stages.split_at_mut(index) else { continue };
        let [a, b, c, d, e, f] = &stage.wrench;
        let wrench = [a.load(s), b.load(s), c.load(s), d.load(s), e.load(s), f.load(s)];
        let mut impulse = responses[index].load(s);
        for part in [0, 2, 4] {
            impulse += wrench[part] * stage.motion[part] + wrench[part + 1] * stage.motion[part + 1];
        }
        responses[index] = (impulse * stage.scale).store();
        stage.wrench = [Lanes::ZERO; 6];
        if stage.parent != GROUND {
            is_reached[stage.parent] = true;
            let sums = &mut earlier[stage.parent].wrench;
            for part in 0..6 {
                sums[part].add(s, wrench[part] - impulse * stage.gain[part]);
            }
        }
    }
    reach
}

#[inline(always)]
fn store_block<S: Simd>(columns: &mut [Column], down: usize, along: usize, block: [Wide<S>; LANES]) {
    let columns = &mut columns[down * LANES..][..LANES];
    for lane in 0..LANES {
        columns[lane].store(along, block[lane]);
    }
}
