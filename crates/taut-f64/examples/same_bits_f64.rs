//! `taut`'s example `same_bits`, in double precision.

extern crate taut_f64 as taut;

#[path = "../../taut/examples/same_bits/main.rs"]
mod command;

use command::support;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    command::main()
}
