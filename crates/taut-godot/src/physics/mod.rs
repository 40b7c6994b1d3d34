//! taut as Godot's 3D physics engine. `docs/godot.md` is its manual.
//!
//! The [`server::Server`] keeps what Godot has said of each object, and answers Godot's getters from that. Edits mark an
//! object stale, and the next step or query commits it to its space's [`taut::World`], so their order never matters.
//!
//! One lock guards it all. No script runs while it is held, since scripts call back in: see [`later`].

mod api;
mod area;
mod body;
mod callbacks;
mod commit;
mod contacts;
mod convert;
#[expect(unsafe_code, reason = "Godot's C interface")]
mod ffi;
mod field;
mod geometry;
mod joint;
mod joint_plan;
mod later;
mod mass;
mod motion;
mod object;
mod one_sided;
mod probe;
mod queries;
mod server;
mod settings;
mod shape;
mod space;
mod step;
mod table;

use std::sync::{Mutex, PoisonError};

use godot::classes::Engine;
use godot::init::InitStage;
use godot::prelude::*;

use crate::engine::call;

/// The engine's name in the project settings.
const NAME: &str = "Taut";

static FACTORY: Mutex<Option<InstanceId>> = Mutex::new(None);

/// Makes the server if the project has chosen it. Godot keeps the callable for good, and one that names an object's method
/// stays harmless after the addon is unloaded.
#[derive(GodotClass)]
#[class(init, tool, internal, base = Object)]
struct TautPhysicsFactory {}

#[godot_api]
impl TautPhysicsFactory {
    #[func]
    fn create_server(&self) -> Variant {
        ffi::create_server()
    }
}

pub fn start(stage: InitStage) {
    match stage {
        InitStage::Servers => register(),
        InitStage::Scene => settings::declare(),
        _ => {}
    }
}

pub fn stop(stage: InitStage) {
    if stage == InitStage::Servers
        && let Some(factory) = FACTORY.lock().unwrap_or_else(PoisonError::into_inner).take()
    {
        Gd::<Object>::try_from_instance_id(factory).map(Gd::free).ok();
        ffi::unregister_classes();
    }
}

fn register() {
    // A build of Godot may leave out 3D physics, and still have hair.
    let engine = Engine::singleton();
    if !engine.has_singleton("PhysicsServer3DManager") {
        return;
    }
    ffi::register_classes(api::methods());
    let factory = TautPhysicsFactory::new_alloc();
    let create = Callable::from_object_method(&factory, "create_server");
    call!(engine.get_singleton("PhysicsServer3DManager"), "register_server", NAME, create);
    *FACTORY.lock().unwrap_or_else(PoisonError::into_inner) = Some(factory.instance_id());
}
