//! Disjoint sets of indices.

/// A union-find structure in which a set is known by its least index.
#[derive(Clone)]
pub struct UnionFind(Vec<usize>);

impl UnionFind {
    /// Each index below `count` in a set of its own.
    pub fn new(count: usize) -> Self {
        Self((0..count).collect())
    }

    /// The least index in the same set.
    pub fn find(&mut self, mut index: usize) -> usize {
        while self.0[index] != index {
            self.0[index] = self.0[self.0[index]];
            index = self.0[index];
        }
        index
    }

    /// Unites the sets of two indices.
    pub fn unite(&mut self, a: usize, b: usize) {
        let [a, b] = [a, b].map(|index| self.find(index));
        self.0[a.max(b)] = a.min(b);
    }

    /// Every index that is in a set with one of these.
    pub fn around(&mut self, indices: &[usize]) -> Vec<usize> {
        let mut wanted = vec![false; self.0.len()];
        indices.iter().for_each(|&index| wanted[self.find(index)] = true);
        (0..wanted.len()).filter(|&index| wanted[self.find(index)]).collect()
    }
}
