//! The bodies that are awake. A step's cost follows these lists, never the whole world.

use crate::arena::NONE;
use crate::rewind::{Tracked, rewind};

/// Marks an index in the list of kinematic bodies.
const KINEMATIC: u32 = 1 << 31;

/// How a body takes part in the step.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Activity {
    /// Awake and dynamic, at this index in the list.
    Dynamic(u32),
    /// A kinematic body in motion.
    Kinematic,
    /// Fixed, asleep or diverged.
    Inactive,
}

#[derive(Clone, Default)]
pub struct ActiveSet {
    pub dynamic: Vec<u32>,
    pub kinematic: Vec<u32>,
    /// For each body, its index in one of the lists. Those of dynamic bodies are the lowest numbers.
    pub indices: Tracked<u32>,
}

rewind!(ActiveSet => SavedActiveSet {
    tracked { indices: Tracked<u32> }
    copied { dynamic: Vec<u32>, kinematic: Vec<u32> }
});

impl ActiveSet {
    #[inline(always)]
    pub fn activity(&self, body: u32) -> Activity {
        match self.indices[body as usize] {
            index @ ..KINEMATIC => Activity::Dynamic(index),
            NONE => Activity::Inactive,
            _ => Activity::Kinematic,
        }
    }

    pub fn add(&mut self, body: u32, dynamic: bool) {
        let (list, mark) = if dynamic { (&mut self.dynamic, 0) } else { (&mut self.kinematic, KINEMATIC) };
        self.indices[body as usize] = list.len() as u32 | mark;
        list.push(body);
    }

    pub fn remove(&mut self, body: u32) {
        let index = std::mem::replace(&mut self.indices[body as usize], NONE);
        let list = if index < KINEMATIC { &mut self.dynamic } else { &mut self.kinematic };
        let freed = (index & !KINEMATIC) as usize;
        list.swap_remove(freed);
        if let Some(&moved) = list.get(freed) {
            self.indices[moved as usize] = index;
        }
    }
}
