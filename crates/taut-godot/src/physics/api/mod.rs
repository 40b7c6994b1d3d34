//! The virtual methods of Godot's three classes, each with the types that Godot declares for it.

mod areas;
mod bodies;
mod body_state;
mod joints;
mod objects;
mod queries;
mod soft_bodies;
mod spaces;

pub use soft_bodies::SoftBody;

use super::ffi::Methods;

pub fn methods() -> Methods {
    let mut methods = Methods::default();
    spaces::add(&mut methods);
    objects::add(&mut methods);
    areas::add(&mut methods);
    bodies::add(&mut methods);
    body_state::add(&mut methods);
    joints::add(&mut methods);
    queries::add(&mut methods);
    soft_bodies::add(&mut methods);
    methods
}
