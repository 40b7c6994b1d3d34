//! Dense matrices, of the size of a robot's.

use std::ops::{Index, IndexMut};

/// A dense matrix, stored by rows. `matrix[row][column]` is an entry.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Matrix {
    rows: usize,
    columns: usize,
    entries: Vec<f64>,
}

pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

impl Matrix {
    /// A matrix of zeros.
    pub fn zeros(rows: usize, columns: usize) -> Self {
        Self { rows, columns, entries: vec![0.0; rows * columns] }
    }

    /// The numbers of rows and of columns.
    pub fn shape(&self) -> [usize; 2] {
        [self.rows, self.columns]
    }

    /// The entries, row after row.
    pub fn into_vec(self) -> Vec<f64> {
        self.entries
    }

    /// The product with a vector.
    ///
    /// # Panics
    /// If the vector does not have a number for each column.
    pub fn times(&self, vector: &[f64]) -> Vec<f64> {
        assert_eq!(vector.len(), self.columns, "the vector needs a number for each column");
        (0..self.rows).map(|row| dot(&self[row], vector)).collect()
    }

    /// The factor of a symmetric matrix, from its lower triangle; `None` unless it is positive definite.
    #[doc(hidden)]
    pub fn cholesky(mut self) -> Option<Cholesky> {
        for i in 0..self.rows {
            for j in 0..=i {
                let left = self[i][j] - dot(&self[i][..j], &self[j][..j]);
                self[i][j] = if j < i { left / self[j][j] } else { Some(left).filter(|&left| left > 0.0)?.sqrt() };
            }
        }
        Some(Cholesky(self))
    }
}

impl Index<usize> for Matrix {
    type Output = [f64];

    fn index(&self, row: usize) -> &[f64] {
        &self.entries[row * self.columns..][..self.columns]
    }
}

impl IndexMut<usize> for Matrix {
    fn index_mut(&mut self, row: usize) -> &mut [f64] {
        &mut self.entries[row * self.columns..][..self.columns]
    }
}

/// The lower triangle L of a matrix A = L Lᵀ.
pub struct Cholesky(Matrix);

impl Cholesky {
    /// Applies L⁻¹ to the end of a vector whose earlier numbers are zero.
    fn substitute_forward(&self, tail: &mut [f64]) {
        let first = self.0.rows - tail.len();
        for i in 0..tail.len() {
            let row = &self.0[first + i][first..];
            tail[i] = (tail[i] - dot(&row[..i], &tail[..i])) / row[i];
        }
    }

    /// A⁻¹ b.
    pub fn solve(&self, mut b: Vec<f64>) -> Vec<f64> {
        self.substitute_forward(&mut b);
        for i in (0..b.len()).rev() {
            b[i] /= self.0[i][i];
            for j in 0..i {
                b[j] -= self.0[i][j] * b[i];
            }
        }
        b
    }

    /// The diagonal of A⁻¹. Entry i is the squared length of L⁻¹ eᵢ.
    pub fn inverse_diagonal(&self) -> Vec<f64> {
        let entry = |i: usize| {
            let mut tail = vec![0.0; self.0.rows - i];
            tail[0] = 1.0;
            self.substitute_forward(&mut tail);
            dot(&tail, &tail)
        };
        (0..self.0.rows).map(entry).collect()
    }
}
