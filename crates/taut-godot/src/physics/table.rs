//! Records that are named by RIDs.

use godot::prelude::*;

use crate::Result;

/// An RID's low half is its slot. Its high half comes from Godot's own counter, so it names nothing in any other table or
/// server, and nothing once it is freed.
pub struct Table<T> {
    noun: &'static str,
    slots: Vec<Option<(Rid, T)>>,
    free: Vec<u32>,
}

pub fn slot_of(rid: Rid) -> u32 {
    rid.to_u64() as u32
}

impl<T> Table<T> {
    pub const fn new(noun: &'static str) -> Self {
        Self { noun, slots: Vec::new(), free: Vec::new() }
    }

    pub fn insert(&mut self, make: impl FnOnce(Rid) -> T) -> Rid {
        let slot = self.free.pop().unwrap_or_else(|| {
            self.slots.push(None);
            self.slots.len() as u32 - 1
        });
        let serial = godot::global::rid_allocate_id() as u64 % i32::MAX as u64 + 1;
        let rid = Rid::new(serial << 32 | u64::from(slot));
        self.slots[slot as usize] = Some((rid, make(rid)));
        rid
    }

    pub fn remove(&mut self, rid: Rid) -> Option<T> {
        let (_, item) = self.slots.get_mut(slot_of(rid) as usize)?.take_if(|entry| entry.0 == rid)?;
        self.free.push(slot_of(rid));
        Some(item)
    }

    pub fn find(&self, rid: Rid) -> Option<&T> {
        let (owner, item) = self.slots.get(slot_of(rid) as usize)?.as_ref()?;
        (*owner == rid).then_some(item)
    }

    pub fn find_mut(&mut self, rid: Rid) -> Option<&mut T> {
        let (owner, item) = self.slots.get_mut(slot_of(rid) as usize)?.as_mut()?;
        (*owner == rid).then_some(item)
    }

    pub fn get(&self, rid: Rid) -> Result<&T> {
        self.find(rid).ok_or_else(|| unknown(rid, self.noun))
    }

    pub fn get_mut(&mut self, rid: Rid) -> Result<&mut T> {
        let noun = self.noun;
        self.find_mut(rid).ok_or_else(|| unknown(rid, noun))
    }

    pub fn at(&self, slot: u32) -> Option<&T> {
        self.slots.get(slot as usize)?.as_ref().map(|(_, item)| item)
    }

    pub fn at_mut(&mut self, slot: u32) -> Option<&mut T> {
        self.slots.get_mut(slot as usize)?.as_mut().map(|(_, item)| item)
    }

    pub fn rids(&self) -> Vec<Rid> {
        self.slots.iter().flatten().map(|(rid, _)| *rid).collect()
    }

    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.slots.iter().flatten().map(|(_, item)| item)
    }
}

#[cold]
pub fn unknown(rid: Rid, noun: &str) -> Box<dyn std::error::Error> {
    format!("RID {} names no {noun}; give one that this server created and has not freed", rid.to_u64()).into()
}
