//! What contacts and joints demand, each stated once under its equation. Both solvers build their rows from these.
//!
//! A row has a Jacobian J, so that its rate is J v, and an impulse λ, which changes the velocities by M⁻¹ Jᵀ λ. Its
//! effective mass is 1 / (J M⁻¹ Jᵀ). `h` is the length of a substep.

pub mod breaking;
pub mod coordinates;
pub mod drive;
pub mod friction;
pub mod limit;
pub mod relation;
pub mod restitution;
pub mod softness;
pub mod tension;
