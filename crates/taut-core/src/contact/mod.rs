//! Keeps the manifolds of the awake pairs up to date, from the narrow phase's patches.

mod deferred;
mod draft;
mod hollow;
mod internal_edges;
mod side;
mod surroundings;
mod update;
mod view;

pub use deferred::DeferredPatch;
pub use draft::{Draft, Surfaces, draft_all};
pub use internal_edges::resolve_deferred;
pub use side::Side;
pub use surroundings::{Query, RESTING_MARGIN, Surroundings, USUAL_STEP};
pub use update::{Change, ContactScratch, update_pairs};
