//! The awake constraints, and their colours.
//!
//! No two constraints of one colour share a dynamic body, so they can be solved in lanes and on threads in any order.
//! A constraint keeps its colour for life. The order of colours is then the whole order of the solve, and it depends
//! neither on the thread count nor on other islands.

use crate::arena::NONE;
use crate::model::{Joint, Layout, Slides};
use crate::rewind::{Tracked, rewind};

/// Colours that a body's mask can hold. A constraint that finds none free gets this one, which is solved serially.
pub const OVERFLOW: u8 = 64;

/// Which kernel solves a constraint.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Class {
    /// A ball joint with nothing on its axes.
    #[default]
    Ball,
    Joint,
    Relation,
    Contact,
    /// A contact of one point.
    Point,
    /// A contact that bounces, resists rolling, has a moving surface or has its own stiffness.
    RichContact,
}

impl Class {
    pub const COUNT: usize = 6;

    #[inline]
    pub fn of_joint(joint: &Joint) -> Self {
        match joint.layout {
            _ if joint.relation.is_some() => Self::Relation,
            Layout { slides: Slides::World, locked: 0b111, driven: 0, .. } => Self::Ball,
            _ => Self::Joint,
        }
    }

    #[inline]
    pub fn is_contact(self) -> bool {
        self >= Self::Contact
    }
}

/// An awake constraint.
#[derive(Clone, Copy, Debug, Default)]
pub struct Constraint {
    /// The slot of the manifold or the joint.
    pub slot: u32,
    /// A relation's other bodies are in its joint.
    pub bodies: [u32; 2],
    pub colour: u8,
    pub class: Class,
}

impl Constraint {
    /// The slots of all its bodies, given all the joints.
    #[inline]
    pub fn all_bodies(&self, joints: &[Joint]) -> impl Iterator<Item = u32> + Clone + use<> {
        let [a, b] = self.bodies;
        let all = if self.class == Class::Relation { joints[self.slot as usize].bodies } else { [a, b, NONE, NONE] };
        all.into_iter().take_while(|&body| body != NONE)
    }
}

#[derive(Clone, Default)]
pub struct Graph {
    pub constraints: Vec<Constraint>,
    /// For each body, the colours of its constraints, awake or not. Always zero unless it is dynamic.
    pub colours: Tracked<u64>,
    /// Whether constraints or awake bodies have changed since the islands were found.
    pub changed: bool,
}

rewind!(Graph => SavedGraph {
    tracked { colours: Tracked<u64> }
    copied { constraints: Vec<Constraint>, changed: bool }
});

impl Graph {
    /// Takes a colour that is free on all of a constraint's dynamic bodies. Constraints against immovable bodies take
    /// the last colours, since what is solved last holds best, and nothing should be pushed through the ground.
    pub fn take_colour(&mut self, dynamic: impl Iterator<Item = u32> + Clone) -> u8 {
        let free = !dynamic.clone().fold(0, |used, body| used | self.colours[body as usize]);
        if free == 0 {
            return OVERFLOW;
        }
        let colour = if dynamic.clone().count() == 1 { free.ilog2() } else { free.trailing_zeros() };
        dynamic.for_each(|body| self.colours[body as usize] |= 1 << colour);
        colour as u8
    }

    pub fn free_colour(&mut self, colour: u8, bodies: impl IntoIterator<Item = u32>) {
        if colour < OVERFLOW {
            for body in bodies.into_iter().map(|body| body as usize) {
                // One that is not dynamic has none, and is not written.
                if self.colours[body] != 0 {
                    self.colours[body] &= !(1 << colour);
                }
            }
        }
    }

    #[inline]
    pub fn add(&mut self, constraint: Constraint) -> u32 {
        self.changed = true;
        self.constraints.push(constraint);
        self.constraints.len() as u32 - 1
    }

    /// Returns the constraint that has moved into the freed place, whose owner must be told.
    #[inline]
    pub fn remove(&mut self, place: u32) -> Option<Constraint> {
        self.changed = true;
        self.constraints.swap_remove(place as usize);
        self.constraints.get(place as usize).copied()
    }
}
