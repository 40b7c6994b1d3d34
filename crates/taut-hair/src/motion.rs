//! The part of a head of hair that changes as it runs, as bytes. The rest is made again from its scene.

use taut::internal::Lanes;
use taut::{Pose, Quat, Vec3};

use crate::batch::{Batch, Point};
use crate::collider::Obstacle;
use crate::rod::Segment;
use crate::skeleton::Skeleton;
use crate::track::Track;
use crate::world::Neighbour;
use crate::{Error, Hair};

/// Stored hair starts with this. It rises when the fields below, or the sorting of strands into batches, change.
pub const LAYOUT: u32 = 1;

/// Bytes that are being written or read. One walk over the fields serves both, so the two cannot disagree.
pub enum Tape<'a> {
    Writing(&'a mut Vec<u8>),
    Reading(&'a [u8]),
}

pub fn misfit() -> Error {
    Error::new("the stored hair is damaged, or belongs to another scene; save it again")
}

pub trait Stored {
    /// Writes this to the tape, or overwrites it from there.
    fn exchange(&mut self, tape: &mut Tape) -> Result<(), Error>;
}

macro_rules! numbers {
    ($($type:ty),*) => {$(
        impl Stored for $type {
            fn exchange(&mut self, tape: &mut Tape) -> Result<(), Error> {
                match tape {
                    Tape::Writing(bytes) => bytes.extend(self.to_le_bytes()),
                    Tape::Reading(bytes) => {
                        let (first, rest) = bytes.split_first_chunk().ok_or_else(misfit)?;
                        *self = Self::from_le_bytes(*first);
                        *bytes = rest;
                    }
                }
                Ok(())
            }
        }
    )*};
}

numbers!(u8, u32, u64, f32, f64);

macro_rules! fields {
    ($($type:ident $(<$parameter:ident>)? { $($field:tt),* })*) => {$(
        impl $(<$parameter: Stored>)? Stored for $type $(<$parameter>)? {
            fn exchange(&mut self, tape: &mut Tape) -> Result<(), Error> {
                $(self.$field.exchange(tape)?;)*
                Ok(())
            }
        }
    )*};
}

fields! {
    Lanes { 0 }
    Vec3<T> { x, y, z }
    Quat<T> { w, x, y, z }
    Pose<T> { position, rotation }
    Point { now, before, motion, allowance }
    Segment { turn, tension }
    Batch { points, segments, last_carry, stir, calm, idle }
    Obstacle { track }
    Track { asked, shown, stepped, dt, rates, accelerations }
    Skeleton { tracks }
    Hair { batches, obstacles, head, skeleton, time, lead, disturbed, restart }
}

impl Stored for bool {
    fn exchange(&mut self, tape: &mut Tape) -> Result<(), Error> {
        let mut byte = u8::from(*self);
        byte.exchange(tape).map(|()| *self = byte != 0)
    }
}

impl<A: Stored, B: Stored> Stored for (A, B) {
    fn exchange(&mut self, tape: &mut Tape) -> Result<(), Error> {
        self.0.exchange(tape).and_then(|()| self.1.exchange(tape))
    }
}

/// The length is not stored, as the scene decides it.
impl<T: Stored> Stored for [T] {
    fn exchange(&mut self, tape: &mut Tape) -> Result<(), Error> {
        self.iter_mut().try_for_each(|item| item.exchange(tape))
    }
}

impl Hair {
    /// Exchanges all that moves. `neighbour` finds one of the world's colliders by its key.
    pub(crate) fn exchange_motion<'a>(
        &mut self,
        tape: &mut Tape,
        neighbour: impl Fn(u64) -> Option<Neighbour<'a>>,
    ) -> Result<(), Error> {
        // Colliders act in the order in which they came near.
        let mut keys: Vec<u64> = self.mirrored.keys().copied().collect();
        keys.sort_by_key(|key| self.mirrored[key]);
        let mut count = keys.len() as u32;
        count.exchange(tape)?;
        if let Tape::Reading(bytes) = tape {
            keys = vec![0; (count as usize).min(bytes.len())];
        }
        keys.exchange(tape)?;
        self.parts.iter_mut().try_for_each(|part| part.rest_down.exchange(tape))?;
        if let Tape::Reading(_) = tape {
            let near: Vec<_> = keys.into_iter().map(neighbour).collect::<Option<_>>().ok_or_else(misfit)?;
            self.mirror(std::iter::empty())?;
            self.mirror(near.into_iter())?;
            self.h = 0.0;
            self.prepare();
        }
        for obstacle in &mut self.obstacles {
            let mut known = obstacle.tolerant.is_some();
            let mut tolerant = obstacle.tolerant == Some(true);
            known.exchange(tape).and_then(|()| tolerant.exchange(tape))?;
            obstacle.tolerant = known.then_some(tolerant);
        }
        self.exchange(tape)?;
        self.skeleton.refresh();
        Ok(())
    }
}
