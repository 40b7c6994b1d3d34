//! The direct solver, and the choice of solver for each island.
//!
//! One sparse `f64` factorisation covers an island's joints and contacts together, so a light body can bear any load.
//! `docs/stability.md` explains the method. From the bottom up:
//!
//! - `block`, `pattern`, `factor` and `system` are the linear algebra.
//! - `law`, `friction`, `patch`, `tension` and `sway` are the physics, `newton` solves a substep and `step` a step. They work on an
//!   `island`, which is plain numbers.
//! - `subject`, `transfer`, `joints` and `contacts` carry the world's bodies and constraints there and back.
//! - `policy` and `survey` choose the islands, and `excerpt` the part of one that is too large.
//! - `director` runs it all, and `handover` returns an island to the iterative solver.

mod block;
mod contacts;
mod director;
mod excerpt;
mod factor;
mod friction;
mod handover;
mod inertia;
mod island;
mod joints;
mod law;
mod limbs;
mod newton;
mod patch;
mod pattern;
mod policy;
mod step;
mod subject;
mod survey;
mod sway;
mod system;
mod tension;
mod transfer;
mod tree;
mod tuning;

pub use director::Director;
pub use policy::Memory;
