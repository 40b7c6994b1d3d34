//! Scores any physics engine against exact answers.
//!
//! A [`Sweep`] runs [`World`]s in [`Engine`]s. Each engine is a program that gets a world and writes a log;
//! [`serve`] makes such a program from any [`taut_scene::Simulator`]. [`score`] turns a log into [`Row`]s of errors,
//! and a [`Report`] ranks and plots them. The worlds extend Gazebo's boxes and triball benchmarks, whose logs and
//! results are read too.
//!
//! ```
//! let pendulum = taut_bench::World::named("pendulum")?;
//! assert!(pendulum.exact_answer().contains("sin"));
//! # Ok::<(), taut_bench::Diagnostic>(())
//! ```

mod integrate;
mod job;
mod logs;
mod mechanics;
mod report;
mod row;
mod score;
mod serve;
mod sweep;
mod worlds;

pub use job::Setting;
pub use logs::convert;
pub use report::Report;
pub use row::{Row, to_csv, to_json};
pub use score::{SpinFrame, score};
pub use serve::{Started, serve};
pub use sweep::{Engine, Progress, Sweep};
pub use taut_formats::Diagnostic;
pub use worlds::{Size, World};
