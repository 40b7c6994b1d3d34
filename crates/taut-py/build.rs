//! Lets a plain `cargo build` link on macOS, where the interpreter's symbols are found only at load time.

fn main() {
    pyo3_build_config::add_extension_module_link_args();
    println!("cargo::rerun-if-changed=build.rs");
}
