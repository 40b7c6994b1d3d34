//! Tests of the doctor.

mod laws;
mod live;
mod reports;
mod scenes;
mod study;
mod support;
mod symptoms;
