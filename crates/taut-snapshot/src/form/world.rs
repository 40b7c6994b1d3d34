//! A whole world.

use minicbor::{Decode, Encode};

use super::{Body, BrokenJoint, Collider, Contact, Event, Joint, Number, Shape, Softness, Vector};

/// A world between two steps. Its objects name each other by slot.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct World {
    /// How it steps.
    #[n(0)]
    pub settings: Settings,
    /// The ids of bodies.
    #[n(1)]
    pub body_slots: Slots,
    /// One for each slot in use, in order. The first is the world's own.
    #[n(2)]
    pub bodies: Vec<Body>,
    /// The ids of colliders.
    #[n(3)]
    pub collider_slots: Slots,
    /// One for each slot in use, in order.
    #[n(4)]
    pub colliders: Vec<Collider>,
    /// The colliders' shapes. One that is shared is here once.
    #[n(5)]
    pub shapes: Vec<Shape>,
    /// The ids of joints.
    #[n(6)]
    pub joint_slots: Slots,
    /// One for each slot in use, in order.
    #[n(7)]
    pub joints: Vec<Joint>,
    /// The bodies that sleep, in the groups that wake together.
    #[n(8)]
    pub sleeping_islands: Vec<Vec<u32>>,
    /// Every contact, those of sleepers too. The contacts of one pair of colliders are adjacent.
    #[n(9)]
    pub contacts: Vec<Contact>,
    /// The pairs of colliders whose last event was that they began to touch or to overlap.
    #[n(10)]
    pub touching: Vec<[u32; 2]>,
    /// What the last step reported.
    #[n(11)]
    pub events: Vec<Event>,
    /// What edits since then have left for the next step to report.
    #[n(12)]
    pub pending_events: Vec<Event>,
    /// None before the first step.
    #[n(13)]
    pub last_step: Option<LastStep>,
    /// The pairs of bodies that pass through each other, each with the lower slot first.
    #[n(14)]
    #[cbor(default)]
    pub exceptions: Vec<[u32; 2]>,
    /// Those that broke in the last step.
    #[n(15)]
    #[cbor(default)]
    pub broken_joints: Vec<BrokenJoint>,
    /// What it leaves out, if it is not whole.
    #[n(16)]
    pub level: Option<Level>,
}

/// What a world leaves to be taken from another, its level. All of the level's shapes come before its own.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Level {
    /// Tells that level from others.
    #[n(0)]
    pub checksum: u64,
    /// The first and the last slot of each run of bodies that is left out, in order.
    #[n(1)]
    pub bodies: Vec<[u32; 2]>,
    /// The same for colliders.
    #[n(2)]
    pub colliders: Vec<[u32; 2]>,
}

/// One kind of id. An id is a slot and that slot's generation.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Slots {
    /// For each slot. It is odd while the slot is in use.
    #[n(0)]
    pub generations: Vec<u32>,
    /// The slots that are not in use. The last is the next to be handed out.
    #[n(1)]
    pub free: Vec<u32>,
}

/// How a world steps. Threads and the vector level belong to the machine, and are not stored.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Settings {
    /// In m/s².
    #[n(0)]
    pub gravity: Vector,
    /// In each step.
    #[n(1)]
    pub substeps: u32,
    /// The passes in each substep. The last entry serves all later substeps.
    #[n(2)]
    pub iterations: Vec<u32>,
    /// The choice of solver.
    #[n(3)]
    pub solver: Solver,
    /// Whether resting bodies sleep.
    #[n(4)]
    pub sleep: bool,
    /// Of contacts whose materials give none.
    #[n(5)]
    pub contact_softness: Option<Softness>,
    /// Of joints that give none.
    #[n(6)]
    pub joint_softness: Option<Softness>,
    /// The error that an island may have, as a share of its size and energy. None means the engine's default.
    #[n(7)]
    pub tolerance: Option<Number>,
    /// The operations that error control may spend on an island in a step. None means the engine's default.
    #[n(8)]
    pub work_budget: Option<u32>,
    /// The upper half of a new slot's generation.
    #[n(9)]
    #[cbor(default)]
    pub id_tag: u16,
}

/// The choice of solver.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
#[cbor(index_only)]
pub enum Solver {
    /// Island by island.
    #[n(0)]
    Auto,
    /// Substepped soft constraints.
    #[n(1)]
    Iterative,
    /// A factorisation.
    #[n(2)]
    Direct,
}

/// The timing of the last step.
#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
pub struct LastStep {
    /// Its length, in s.
    #[n(0)]
    pub dt: Number,
    /// The substep length, in s, that the default stiffness was that of.
    #[n(1)]
    pub eased_substep: Number,
}
