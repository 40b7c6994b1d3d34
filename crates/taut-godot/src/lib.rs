//! taut as an addon for Godot 4.4 and later: a 3D physics engine, in `physics`, and hair, which is the nodes `TautHair` and
//! `TautHairCollider` and the resource `TautGrowth`. `docs/godot.md` and `docs/godot-hair.md` are its manuals.
//!
//! The hair's properties have no setters. In each frame a node compares them with what it was built from, so the order in which a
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
mod offload;
mod outline;
mod physics;
mod rendering_device;
mod ribbons;
mod rig;
mod simulation;
mod source;
mod space;
mod spirv;
mod stepper;
mod tuning;

#[expect(unsafe_code, reason = "the entry point that Godot calls")]
mod entry {
    use godot::prelude::*;

    struct Taut;

    #[gdextension(entry_symbol = taut_init)]
    unsafe impl ExtensionLibrary for Taut {
        fn on_stage_init(stage: InitStage) {
            crate::physics::start(stage);
        }

        fn on_stage_deinit(stage: InitStage) {
            crate::physics::stop(stage);
            if stage == InitStage::Scene {
                crate::rendering_device::release();
            }
        }
    }
}

/// A warning for the user, or what was asked for.
type Result<T, E = Box<dyn std::error::Error>> = std::result::Result<T, E>;
