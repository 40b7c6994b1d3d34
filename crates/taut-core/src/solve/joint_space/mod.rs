//! The direct solver's fast way with trees of joints, such as robots: it moves them in their joints' own coordinates.
//!
//! Joints then cannot open, and only contacts, couplings and the kinks of drives are left to iterate on. It gives up on what it
//! cannot do within the tolerance. `docs/stability.md` explains the method. From the bottom up:
//!
//! - `linkage` is the kinematics, which `assembly` finds from the bodies, and `articulated` the dynamics.
//! - `axis` and `contact` are the laws of drives and of contact, and `rows` solves those together on their `delassus` matrix.
//!   Where they are redundant it takes out their `self_stress`.
//! - `proximity` and `detection` keep the contacts up to date, and `kick` changes the velocities.
//! - `step` takes a step, `finish` checks it, and `store` gives it back.

mod articulated;
mod assembly;
mod axis;
mod contact;
mod delassus;
mod detection;
mod finish;
mod kick;
mod linkage;
mod proximity;
mod rows;
mod self_stress;
mod step;
mod store;

pub(super) use step::Failure;

use super::Notice;
use super::block::Six;
use super::collisions::Collisions;
use crate::Vec3;
use articulated::Articulated;
use assembly::{Assembler, Coupling};
use axis::DrivenAxis;
use contact::Contact;
use detection::PairMotion;
use linkage::Linkage;
use proximity::Proximity;
use rows::Rows;

/// An island, and the memory to solve it in.
#[derive(Default)]
pub(super) struct JointSpaceIsland {
    /// Of the last step that it took.
    pub notices: Vec<Notice>,
    assembler: Assembler,
    linkage: Linkage,
    articulated: Articulated,
    /// In the order of their coordinates.
    axes: Vec<DrivenAxis>,
    couplings: Vec<Coupling>,
    collisions: Collisions,
    proximity: Proximity,
    /// One for each pair.
    pair_motions: Vec<PairMotion>,
    contacts: Vec<Contact>,
    /// As they were before the last collision.
    old_contacts: Vec<Contact>,
    rows: Rows,
    /// One for each link.
    ledgers: Vec<Ledger>,
    /// For each freedom, its rate and its twist before the kick.
    before: Vec<(f64, Six)>,
    /// What contacts, drives and applied torques have done in this step, and what the first two took, in J.
    work_done: f64,
    dissipated: f64,
    /// The contacts' part of that.
    pub lost: f64,
    /// In the operations that the work budget counts.
    work: u64,
}

/// What has happened to a link in this step.
#[derive(Clone, Copy, Default)]
struct Ledger {
    /// Its momentum at the start, plus every impulse but those of its joints.
    momentum: Six,
    /// Where its centre of mass and its joint started.
    centre: Vec3<f64>,
    pivot: Vec3<f64>,
    /// In rad.
    turned: f64,
    was_touched: bool,
}
