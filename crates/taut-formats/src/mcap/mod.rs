//! MCAP logs: a general one for Foxglove and other viewers, and the two layouts of Gazebo's accuracy benchmark.

mod benchmark;
mod benchmark_messages;
mod container;
mod foxglove;
mod foxglove_messages;
mod protobuf;

pub use benchmark::{BenchmarkLog, BoxesLog, Foot, TriballLog, TriballModel, TriballSample};
pub use container::is_mcap;
pub use foxglove::FoxgloveLog;
