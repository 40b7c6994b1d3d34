//! Tests of the GPU back end, most of them against the CPU's. Each says that it skipped if there is no adapter, or
//! fails if `TAUT_REQUIRE_GPU` is set.

#[macro_use]
mod support;

#[path = "../../../taut-hair/tests/hair/blades.rs"]
mod blades;
mod colliders;
mod device;
mod drawing;
mod edits;
mod motion;
mod segments;
