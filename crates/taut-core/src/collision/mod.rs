//! Geometry alone: shapes, trees of boxes, and the broad and narrow phases. Nothing here knows of bodies.

pub mod filter;

pub mod bvh;

pub mod broad;
pub mod shape;

pub mod narrow;

mod interior;
pub mod probe;
mod scale;
