//! The bodies that are awake. A step's cost follows these lists, never the whole world.

use crate::id::NONE;

/// Marks a place in the list of kinematic bodies.
const KINEMATIC: u32 = 1 << 31;

/// How a body takes part in the step.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    /// Awake and dynamic, at this place in the list.
    Dynamic(u32),
    /// A kinematic body in motion.
    Kinematic,
    /// Fixed, asleep or isolated.
    Still,
}

#[derive(Clone, Default)]
pub struct Roster {
    pub dynamic: Vec<u32>,
    pub kinematic: Vec<u32>,
    /// For each body, its place in one of the lists. Those of dynamic bodies are the lowest numbers.
    pub places: Vec<u32>,
}

impl Roster {
    #[inline(always)]
    pub fn part(&self, body: u32) -> Part {
        match self.places[body as usize] {
            place @ ..KINEMATIC => Part::Dynamic(place),
            NONE => Part::Still,
            _ => Part::Kinematic,
        }
    }

    pub fn add(&mut self, body: u32, dynamic: bool) {
        let (list, mark) = if dynamic { (&mut self.dynamic, 0) } else { (&mut self.kinematic, KINEMATIC) };
        self.places[body as usize] = list.len() as u32 | mark;
        list.push(body);
    }

    pub fn remove(&mut self, body: u32) {
        let place = std::mem::replace(&mut self.places[body as usize], NONE);
        let list = if place < KINEMATIC { &mut self.dynamic } else { &mut self.kinematic };
        let index = (place & !KINEMATIC) as usize;
        list.swap_remove(index);
        if let Some(&moved) = list.get(index) {
            self.places[moved as usize] = place;
        }
    }
}
