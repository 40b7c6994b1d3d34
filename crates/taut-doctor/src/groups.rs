//! Disjoint sets of bodies.

/// Each set is known by its lowest member.
#[derive(Clone)]
pub(crate) struct Groups(Vec<usize>);

impl Groups {
    pub fn new(count: usize) -> Self {
        Self((0..count).collect())
    }

    pub fn find(&mut self, mut item: usize) -> usize {
        while self.0[item] != item {
            self.0[item] = self.0[self.0[item]];
            item = self.0[item];
        }
        item
    }

    pub fn unite(&mut self, a: usize, b: usize) {
        let (a, b) = (self.find(a), self.find(b));
        self.0[a.max(b)] = a.min(b);
    }

    /// Everything that is in a set with one of these.
    pub fn around(&mut self, items: &[usize]) -> Vec<usize> {
        let mut wanted = vec![false; self.0.len()];
        items.iter().for_each(|&item| wanted[self.find(item)] = true);
        (0..wanted.len()).filter(|&item| wanted[self.find(item)]).collect()
    }
}
