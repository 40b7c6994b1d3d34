//! MCAP logs: a general one for Foxglove and other viewers, and the two layouts of Gazebo's accuracy benchmark.

mod benchmark;
mod benchmark_messages;
mod container;
mod foxglove;
mod foxglove_messages;
mod protobuf;

// For taut-bench, which has the API to these logs.
#[doc(hidden)]
pub use benchmark::{BenchmarkLog, BoxesLog, Foot, TriballLog, TriballModel, TriballSample};
#[doc(hidden)]
pub use container::is_mcap;
pub use foxglove::FoxgloveLog;
