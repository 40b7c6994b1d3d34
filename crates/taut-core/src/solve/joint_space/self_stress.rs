//! Finds the combinations of redundant rows' impulses that move nothing: A z = 0.
//!
//! Any multiple of such a self-stress solves a kick as well as any other, and Gauss-Seidel keeps whichever it comes upon. Yet it
//! sets how hard a contact is pressed, and so its friction. They come from a Cholesky factorisation with pivoting.

use super::delassus::Column;
use crate::Real;
use crate::lanes::{LANES, Simd};
use crate::math::Num;

/// A row is redundant if the others leave it under this share of its give.
const REDUNDANT: Real = 2e-5;

/// A row whose impulse may change without its speed. It is charged `cost` (λ − `rest`)².
#[derive(Clone, Copy)]
pub(super) struct HeldRow {
    pub row: usize,
    pub cost: Real,
    pub rest: Real,
    /// How far its impulse is from its bounds, as a share. Rows with room make the best pivots.
    pub room: Real,
}

#[derive(Default)]
pub(super) struct SelfStresses {
    /// Once they are found, the independent ones come first.
    pub rows: Vec<HeldRow>,
    rank: usize,
    /// For each independent row, its column of the factor, and then its share in each redundant row.
    shares: Vec<Column>,
    /// The give that each row has while the independent ones are held.
    left: Column,
}

impl SelfStresses {
    /// Returns the places of the redundant rows, each of which has one self-stress.
    #[inline(always)]
    pub fn find<S: Simd>(
        &mut self,
        s: S,
        columns: &[Column],
        diagonal: &Column,
        count: usize,
    ) -> std::ops::Range<usize> {
        let batches = count.div_ceil(LANES);
        (0..batches).for_each(|batch| self.left.store(batch, diagonal.load(s, batch)));
        self.shares.resize(self.shares.len().max(self.rows.len()), Column::default());
        self.rank = 0;
        while let Some(place) = self.next_pivot(diagonal) {
            self.rows.swap(self.rank, place);
            let pivot = self.rows[self.rank].row;
            let (earlier, [own, ..]) = self.shares.split_at_mut(self.rank) else { break };
            let scale = 1.0 / self.left[pivot].sqrt();
            for batch in 0..batches {
                let mut sum = columns[pivot].load(s, batch);
                for other in &*earlier {
                    sum -= other.load(s, batch) * other[pivot];
                }
                sum = sum * scale;
                own.store(batch, sum);
                self.left.store(batch, self.left.load(s, batch) - sum * sum);
            }
            self.rank += 1;
        }
        if self.rank < self.rows.len() {
            self.substitute_back(s, batches);
        }
        self.rank..self.rows.len()
    }

    #[inline(always)]
    fn next_pivot(&self, diagonal: &Column) -> Option<usize> {
        let mut best = (0.0, None);
        for (place, held) in self.rows.iter().enumerate().skip(self.rank) {
            let left = self.left[held.row];
            let merit = left * held.room;
            if merit > best.0 && left > REDUNDANT * diagonal[held.row] {
                best = (merit, Some(place));
            }
        }
        best.1
    }

    #[inline(always)]
    fn substitute_back<S: Simd>(&mut self, s: S, batches: usize) {
        for place in (0..self.rank).rev() {
            let [own, later @ ..] = &mut self.shares[place..self.rank] else { break };
            let factor = own.clone();
            let scale = 1.0 / factor[self.rows[place].row];
            for batch in 0..batches {
                let mut sum = factor.load(s, batch);
                for (other, held) in later.iter().zip(&self.rows[place + 1..]) {
                    sum -= other.load(s, batch) * factor[held.row];
                }
                own.store(batch, sum * scale);
            }
        }
    }

    /// The multiple of a self-stress that makes the cost least, but changes no speed by more than `allowed`.
    #[inline(always)]
    pub fn best_multiple(&self, place: usize, impulses: &Column, allowed: Real) -> Real {
        let own = self.rows[place];
        let mut slope = own.cost * (impulses[own.row] - own.rest);
        let mut curvature = own.cost;
        for (held, shares) in self.rows[..self.rank].iter().zip(&self.shares) {
            let weighed = held.cost * shares[own.row];
            slope -= weighed * (impulses[held.row] - held.rest);
            curvature += weighed * shares[own.row];
        }
        (-slope * curvature.reciprocal_or_zero())
            .within(allowed / self.left[own.row].abs().at_least(Real::MIN_POSITIVE))
    }

    #[inline(always)]
    pub fn add(&self, place: usize, multiple: Real, impulses: &mut Column) {
        let own = self.rows[place].row;
        impulses[own] += multiple;
        for (held, shares) in self.rows[..self.rank].iter().zip(&self.shares) {
            impulses[held.row] -= multiple * shares[own];
        }
    }
}
