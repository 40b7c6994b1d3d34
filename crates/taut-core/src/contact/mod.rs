//! Pairs of colliders that are near each other, and their manifolds.

mod doubt;
mod hollow;
mod manifold;
mod refresh;

pub use doubt::{Doubt, IN_DOUBT};
pub use hollow::follow_hollow_wall;
pub use manifold::{ABSENT, Arms, Draft, Extras, Face, Grip, Manifold, Points, Spots, Surfaces};
pub use refresh::{Change, RESTING_MARGIN, Refresher, Scratch, Side, TASK_PAIRS, reuse_distance, succeed};

use crate::Real;
use crate::collider::Role;

/// Two colliders whose fat boxes overlap. The first is the one whose position gives the most precise origin.
#[derive(Clone, Debug)]
pub struct Pair {
    pub colliders: [u32; 2],
    pub bodies: [u32; 2],
    /// How much farther the two may move, relative to each other, before the narrow phase must look again.
    pub slack: Real,
    pub first_manifold: u32,
    /// The narrow phase's own hint.
    pub cache: u32,
    /// Its place in the list of awake pairs.
    pub place: u32,
    /// Its neighbours in each body's list of pairs.
    pub next: [u32; 2],
    pub previous: [u32; 2],
    /// Both colliders' roles together.
    pub role: Role,
    /// A joint keeps the two bodies from touching.
    pub muted: bool,
    /// The narrow phase has not seen it yet.
    pub new: bool,
    /// What events last said of it.
    pub touching: bool,
}

impl Pair {
    /// Which of the two this body is.
    pub fn side(&self, body: u32) -> usize {
        usize::from(self.bodies[1] == body)
    }
}
