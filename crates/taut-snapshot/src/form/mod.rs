//! The durable form.

mod body;
mod character;
mod collider;
mod contact;
mod drivetrain;
mod joint;
mod simulation;
mod values;
mod vehicle;
mod world;

pub use body::*;
pub use character::*;
pub use collider::*;
pub use contact::*;
pub use drivetrain::*;
pub use joint::*;
pub use simulation::*;
pub use values::*;
pub use vehicle::*;
pub use world::*;
