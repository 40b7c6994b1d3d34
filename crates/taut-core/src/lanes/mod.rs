//! Eight numbers at a time, on whichever vector instructions the CPU has.
//!
//! [`Lanes`] is how they are stored and [`Wide`] is how they are computed with. Enter lane code through
//! [`with_lanes!`](crate::with_lanes), and mark all that it calls, closures too, `#[inline(always)]`: a function that
//! is not inlined loses the vector level and runs ten times slower.

mod level;
mod record;
mod stored;
mod transpose;
mod wide;

pub use fearless_simd::Simd;
pub use level::Level;
pub use record::{Four, Part, gather_record, rows_of};
pub(crate) use record::{parts, record};
pub use stored::Lanes;
pub(crate) use stored::load_and_store;
pub use transpose::{gather, transpose};
pub use wide::{Mask, Wide};

/// How many numbers are computed together, on every CPU.
pub const LANES: usize = 8;
