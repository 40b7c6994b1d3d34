//! Tests of hair through its public API.

// Expected values may come from the platform's own mathematics.
#![allow(clippy::disallowed_methods)]

mod blades;
mod checks;
mod colliders;
mod corpus;
mod fields;
mod motion;
mod rods;
mod segments;
mod support;
mod tressfx;
