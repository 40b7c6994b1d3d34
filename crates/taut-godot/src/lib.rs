//! taut's hair as an addon for Godot 4.4 and later: the nodes `TautHair` and `TautHairCollider`, and the resource
//! `TautGrowth`. `docs/godot.md` is its manual.
//!
//! Properties have no setters. In each frame a node compares them with what it was built from, so the order in which a
//! scene or a script sets them never matters.

mod collider;
mod engine;
mod export;
mod files;
mod growth;
mod hair;
mod material;
mod meshes;
mod mount;
mod outline;
mod ribbons;
mod rig;
mod simulation;
mod source;
mod space;
mod tuning;

#[expect(unsafe_code, reason = "the entry point that Godot calls")]
mod entry {
    use godot::prelude::*;

    struct Taut;

    #[gdextension(entry_symbol = taut_init)]
    unsafe impl ExtensionLibrary for Taut {}
}

/// A warning for the user, or what was asked for.
type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;
