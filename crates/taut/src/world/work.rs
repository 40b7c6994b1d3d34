//! What a step works with. None of it affects a result, so a copy starts afresh.

use taut_core::cache::Islands;
use taut_core::contact::ContactScratch;
use taut_core::model::{BodyProperties, ColliderProperties, Interner};
use taut_core::motion::MotionScratch;
use taut_core::solve::Solvers;
use taut_core::threads::ThreadPool;

pub(crate) struct Work {
    pub pool: ThreadPool,
    pub islands: Islands,
    pub solvers: Solvers,
    /// One for each thread.
    pub contacts: Vec<ContactScratch>,
    /// One for each thread.
    pub motion: Vec<MotionScratch>,
    pub new_pairs: Vec<(u32, u32)>,
    /// Each change's key for sorting, thread and place in that thread's list.
    pub changes: Vec<([u32; 2], u32, u32)>,
    /// The pairs that events or edits concern, in order.
    pub watched: Vec<u32>,
    pub slots: Vec<u32>,
    pub body_properties: Interner<BodyProperties>,
    pub collider_properties: Interner<ColliderProperties>,
}

impl Work {
    pub fn new(pool: ThreadPool) -> Self {
        Self {
            contacts: (0..pool.threads()).map(|_| ContactScratch::default()).collect(),
            motion: (0..pool.threads()).map(|_| MotionScratch::default()).collect(),
            pool,
            islands: Islands::default(),
            solvers: Solvers::default(),
            new_pairs: Vec::new(),
            changes: Vec::new(),
            watched: Vec::new(),
            slots: Vec::new(),
            body_properties: Interner::default(),
            collider_properties: Interner::default(),
        }
    }
}

impl Clone for Work {
    fn clone(&self) -> Self {
        Self::new(self.pool.clone())
    }
}
