//! Shares among bodies, or among colliders, the values that are mostly the same in many of them.

use std::sync::Arc;

/// The last few distinct values: enough for the parts of a ragdoll.
pub struct Interner<T> {
    ring: [Option<Arc<T>>; 16],
    added: usize,
}

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Self { ring: Default::default(), added: 0 }
    }
}

impl<T: PartialEq> Interner<T> {
    /// The two zeros are equal, so a value in which a zero's sign matters must have only the one.
    pub fn intern(&mut self, value: T) -> Arc<T> {
        if let Some(known) = self.ring.iter().flatten().find(|known| ***known == value) {
            return Arc::clone(known);
        }
        let oldest = self.added % self.ring.len();
        self.added += 1;
        Arc::clone(self.ring[oldest].insert(Arc::new(value)))
    }
}
