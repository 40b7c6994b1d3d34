//! Runs one job in taut. The driver builds this with default compiler flags and starts it.
//!
//! There is no adapter yet. It goes in `adapter.rs`, as an implementation of [`harness::Engine`], and is listed below
//! as `Runner::of::<adapter::Taut>("taut")`. The driver sends every engine name that starts with `taut` here, so
//! variants such as `taut-iterative` and `taut-f64` need only a line each.

fn main() -> std::process::ExitCode {
    harness::serve(&[])
}
