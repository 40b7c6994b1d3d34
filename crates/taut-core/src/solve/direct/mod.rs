//! The direct solver.
//!
//! One sparse `f64` factorisation covers an island's joints and contacts together, so a light body can bear any load.
//! `docs/stability.md` explains the method. From the bottom up:
//!
//! - `block`, `pattern`, `factor` and `system` are the linear algebra.
//! - `joint_row`, `friction`, `contact_rows`, `tension` and `sway` are the physics. `newton` solves a substep and `step` a
//!   step. They work on an `island`, which is plain numbers.
//! - `subset`, `solver`, `joints` and `contacts` carry a problem's bodies and constraints there and back.

mod block;
mod contact_rows;
mod contacts;
mod factor;
mod friction;
mod inertia;
mod island;
mod joint_row;
mod joints;
mod limbs;
mod newton;
mod pattern;
mod solver;
mod step;
mod subset;
mod sway;
mod system;
mod tension;
mod tree;
mod tuning;

pub(super) use solver::DirectSolver;
pub(super) use subset::Subset;
pub(super) use tree::{GROUND, SpanningTree};
