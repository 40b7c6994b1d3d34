//! Tests of hair through its public API.

// Expected values may come from the platform's own mathematics.
#![allow(clippy::disallowed_methods)]

mod checks;
mod colliders;
mod corpus;
mod fields;
mod motion;
mod rods;
mod support;
mod tressfx;
