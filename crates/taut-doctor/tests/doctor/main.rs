//! Tests of the doctor.

mod live;
mod reports;
mod scenes;
mod study;
mod support;
mod symptoms;
