//! `taut`'s example `random_scenes`, in double precision.

extern crate taut_f64 as taut;

#[path = "../../taut/examples/random_scenes/main.rs"]
mod command;

fn main() -> std::process::ExitCode {
    command::main()
}
