//! The awake constraints, and their colours.
//!
//! No two constraints of one colour share a dynamic body, so they can be solved in lanes and on threads in any order.
//! A constraint keeps its colour for life. The order of colours is then the whole order of the solve, and it depends
//! neither on the thread count nor on other islands.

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

    pub fn is_contact(self) -> bool {
        self >= Self::Contact
    }
}

/// An awake constraint.
#[derive(Clone, Copy, Debug, Default)]
pub struct Link {
    /// The slot of the manifold or the joint.
    pub item: u32,
    /// A relation's other bodies are in its joint.
    pub bodies: [u32; 2],
    pub colour: u8,
    pub class: Class,
}

#[derive(Clone, Default)]
pub struct Graph {
    pub links: Vec<Link>,
    /// For each body, the colours of its constraints, awake or not. Always zero unless it is dynamic.
    pub colours: Vec<u64>,
    /// Whether links or awake bodies have changed since the plan was made.
    pub changed: bool,
}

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
            bodies.into_iter().for_each(|body| self.colours[body as usize] &= !(1 << colour));
        }
    }

    pub fn add(&mut self, link: Link) -> u32 {
        self.changed = true;
        self.links.push(link);
        self.links.len() as u32 - 1
    }

    /// Returns the link that has moved into the freed place, whose owner must be told.
    pub fn remove(&mut self, place: u32) -> Option<Link> {
        self.changed = true;
        self.links.swap_remove(place as usize);
        self.links.get(place as usize).copied()
    }
}
