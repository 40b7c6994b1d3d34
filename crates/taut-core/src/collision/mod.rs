//! Geometry alone: shapes, trees of boxes, and the broad and narrow phases. Nothing here knows of bodies.

pub mod broad;
pub mod bvh;
pub mod filter;
mod interior;
pub mod narrow;
pub mod probe;
pub mod shape;
