//! The direct solver.
//!
//! One sparse `f64` factorisation covers an island's joints and contacts together, so a light body can bear any load.
//! `docs/stability.md` explains the method. From the bottom up:
//!
//! - `pattern`, `factor` and `system` are the linear algebra.
//! - `body`, `sway`, `joint_row`, `friction` and `contact_rows` are the physics.
//! - `island`, `joints`, `row_builder` and `contacts` carry a problem there and back.
//! - `newton` and `arcs` solve a kick, and `kick` sets it up and accounts for it.
//! - `detection` and `impacts` find and strike what the bodies meet on the way.
//! - `step` takes a step, as one `attempt` or more, judged by its `measures`.

mod arcs;
mod attempt;
mod body;
mod contact_rows;
mod contacts;
mod detection;
mod factor;
mod friction;
mod impacts;
mod inertia;
mod island;
mod joint_row;
mod joints;
mod kick;
mod limbs;
mod measures;
mod newton;
mod pattern;
mod row_builder;
mod step;
mod sway;
mod system;
mod tuning;

pub(super) use island::DirectIsland;
pub(super) use step::FEWEST_ITERATIONS;
