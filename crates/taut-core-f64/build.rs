//! Selects double precision. A Cargo feature would not do, since a dependent could switch it off.

fn main() {
    println!("cargo::rustc-cfg=double");
    println!("cargo::rerun-if-changed=build.rs");
}
