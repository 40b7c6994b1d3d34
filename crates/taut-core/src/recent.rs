//! Shares among bodies, or among colliders, the values that are mostly the same in many of them.

use std::sync::Arc;

use crate::body::BodyTraits;
use crate::collider::ColliderTraits;

/// The last few distinct values: enough for the parts of a ragdoll. Snapshots' bytes depend on their number.
pub struct Recent<T> {
    ring: [Option<Arc<T>>; 16],
    added: usize,
}

#[derive(Default)]
pub struct RecentTraits {
    pub bodies: Recent<BodyTraits>,
    pub colliders: Recent<ColliderTraits>,
}

impl<T> Default for Recent<T> {
    fn default() -> Self {
        Self { ring: Default::default(), added: 0 }
    }
}

impl<T: PartialEq> Recent<T> {
    /// The two zeros are equal, so a value in which a zero's sign matters must have only the one.
    pub fn share(&mut self, value: T) -> Arc<T> {
        self.find(&value).and_then(|place| self.get(place)).unwrap_or_else(|| self.add(Arc::new(value)))
    }

    pub fn find(&self, value: &T) -> Option<u8> {
        self.ring.iter().position(|known| known.as_deref() == Some(value)).map(|place| place as u8)
    }

    pub fn get(&self, place: u8) -> Option<Arc<T>> {
        self.ring.get(usize::from(place))?.clone()
    }

    pub fn add(&mut self, value: Arc<T>) -> Arc<T> {
        self.added += 1;
        Arc::clone(self.ring[(self.added - 1) % self.ring.len()].insert(value))
    }
}
