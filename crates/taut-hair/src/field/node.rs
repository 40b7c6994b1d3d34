//! A field's memory. Each value is worked out when it is first needed, and threads that race to do so store the
//! same bits.

use std::sync::OnceLock;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU8, AtomicU32};

use taut::Vec3;

use super::BRICK;

const BRICK_NODES: usize = (BRICK + 1) * (BRICK + 1) * (BRICK + 1);

/// What is measured at a node.
pub struct Reading {
    pub distance: f32,
    /// How far the nearest point of the surface moves in the present step.
    pub motion: Vec3,
}

/// The bits of a [`Reading`].
pub struct Node {
    distance: AtomicU32,
    motion: [AtomicU32; 3],
}

impl Node {
    const UNKNOWN: u32 = u32::MAX;

    /// Makes sure that it has been measured.
    #[inline(always)]
    pub fn fill(&self, measure: impl FnOnce() -> Reading) {
        if self.known().is_none() {
            let Reading { distance, motion } = measure();
            for (bits, part) in self.motion.iter().zip(motion.to_array()) {
                bits.store(part.to_bits(), Relaxed);
            }
            self.distance.store(distance.to_bits(), Release);
        }
    }

    /// Its distance, if it has been measured.
    #[inline(always)]
    pub fn known(&self) -> Option<f32> {
        Some(self.distance.load(Acquire)).filter(|&bits| bits != Self::UNKNOWN).map(f32::from_bits)
    }

    #[inline(always)]
    pub fn distance(&self) -> f32 {
        f32::from_bits(self.distance.load(Relaxed))
    }

    #[inline(always)]
    pub fn motion(&self) -> Vec3 {
        let part = |axis: usize| f32::from_bits(self.motion[axis].load(Relaxed));
        Vec3::new(part(0), part(1), part(2))
    }
}

impl Default for Node {
    fn default() -> Self {
        Self { distance: AtomicU32::new(Self::UNKNOWN), motion: Default::default() }
    }
}

impl Clone for Node {
    fn clone(&self) -> Self {
        let copy = Self::default();
        if let Some(distance) = self.known() {
            copy.fill(|| Reading { distance, motion: self.motion() });
        }
        copy
    }
}

#[derive(Default)]
pub struct Brick {
    /// The node at its low corner. These make up the coarse grid.
    pub corner: Node,
    grain: AtomicU8,
    fine: OnceLock<Box<[Node; BRICK_NODES]>>,
}

impl Brick {
    const UNKNOWN: u8 = 0;
    const COARSE: u8 = 1;
    const FINE: u8 = 2;

    /// The place in [`fine`](Self::fine) of the node at these cells from the low corner.
    #[inline(always)]
    pub fn slot([x, y, z]: [usize; 3]) -> usize {
        x + (BRICK + 1) * (y + (BRICK + 1) * z)
    }

    #[inline(always)]
    pub fn is_fine(&self, decide: impl FnOnce() -> bool) -> bool {
        let mut grain = self.grain.load(Relaxed);
        if grain == Self::UNKNOWN {
            grain = if decide() { Self::FINE } else { Self::COARSE };
            self.grain.store(grain, Relaxed);
        }
        grain == Self::FINE
    }

    #[inline(always)]
    pub fn fine(&self) -> &[Node; BRICK_NODES] {
        self.fine.get_or_init(|| Box::new(std::array::from_fn(|_| Node::default())))
    }

    /// The distance at a fine node, if it has been measured.
    pub fn known(&self, cells: [usize; 3]) -> Option<f32> {
        self.fine.get()?[Self::slot(cells)].known()
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>() + self.fine.get().map_or(0, |nodes| size_of_val(&**nodes))
    }

    /// Fine nodes that went unused since the last time are freed. The others keep their memory.
    pub fn forget(&mut self) {
        self.corner = Node::default();
        *self.grain.get_mut() = Self::UNKNOWN;
        let Some(nodes) = self.fine.get_mut() else { return };
        let mut was_used = false;
        for node in nodes.iter_mut() {
            was_used |= std::mem::replace(node.distance.get_mut(), Node::UNKNOWN) != Node::UNKNOWN;
        }
        if !was_used {
            self.fine.take();
        }
    }
}

impl Clone for Brick {
    fn clone(&self) -> Self {
        Self { corner: self.corner.clone(), grain: AtomicU8::new(self.grain.load(Relaxed)), fine: self.fine.clone() }
    }
}
