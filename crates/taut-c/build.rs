//! Gives the shared library the name that install.sh installs it under.

fn main() {
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|system| system == "linux") {
        // The number rises only with a change that breaks programs that are already built.
        println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,libtaut.so.0");
        // Worker threads may outlive a `dlclose`, so their code must too.
        println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
