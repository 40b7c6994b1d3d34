//! The C API. cbindgen makes `include/taut.h` from this crate, so the comments on its exports are written for C.
//!
//! Programs that are already built must go on working:
//!
//! - No struct changes its size or moves a field. A new field goes just before `reserved`, which shrinks by as much.
//! - An enum gains values only at its end.
//! - C may store any number in an enum, so one that comes from C is a `MaybeUninit`, which cbindgen sees through.
//!
//! # Safety
//!
//! Every unsafe function here has one contract: each pointer is null, or is valid for its type and its count.
#![allow(unsafe_code, unsafe_op_in_unsafe_fn, reason = "every export takes pointers from C, under one contract")]

mod enums;
mod pointers;
mod reserved;

// The header lists the functions in this order.
mod status;

mod math;

mod ids;

mod world;

mod body;

mod shape;

mod collider;
mod material;

mod joint;

mod query;

mod contact;
mod event;

mod character;

mod vehicle;

mod scene;

mod hair;
