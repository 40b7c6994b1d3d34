//! Inertia from tension: I ≥ h² T l.
//!
//! A link of inertia I that is pulled with a force T at a lever l wobbles at √(T l / I), which under a heavy load is too fast
//! for a substep h. Both solvers then raise its inertia. This is the geometric stiffness of Tournier et al., "Stable
//! Constrained Dynamics" (2015), and Andrews et al., "Geometric Stiffness for Real-time Constrained Multibody Dynamics" (2017).

/// A substep follows a wobble until h² T l is four times the inertia. One that comes out beyond half of that is solved again.
pub const SHOCK: f64 = 2.0;
/// The most that a jointed body may turn or nutate in a substep, in rad. Each correction of a joint's arc leaves about half
/// this share of the error.
pub const GREATEST_TURN: f64 = 0.5;
