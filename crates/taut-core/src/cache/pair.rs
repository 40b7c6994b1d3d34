//! Two colliders that are near each other.

use crate::Real;
use crate::arena::NONE;
use crate::model::{Model, Role};

/// Two colliders whose fat boxes overlap. The first is the one whose position gives the most precise origin.
#[derive(Clone, Debug)]
pub struct Pair {
    pub colliders: [u32; 2],
    pub bodies: [u32; 2],
    /// How much farther the two may move, relative to each other, before the narrow phase must look again.
    pub slack: Real,
    pub first_manifold: u32,
    /// Where the narrow phase's last search ended.
    pub hint: u32,
    /// Its place in the list of awake pairs.
    pub awake_index: u32,
    /// Its neighbours in each body's list of pairs.
    pub next: [u32; 2],
    pub previous: [u32; 2],
    /// Both colliders' roles together.
    pub role: Role,
    /// A joint or an exception keeps the two bodies from touching.
    pub muted: bool,
    /// The narrow phase has not seen it yet.
    pub new: bool,
    /// Its patches wait for their neighbours', and its manifolds are out of date. Never so between steps.
    pub deferred: bool,
    /// What events last said of it. A stored world keeps this even without its cache.
    pub touching: bool,
}

impl Pair {
    /// A new pair of two colliders in this order, which is in no list.
    #[inline]
    pub fn new(model: &Model, colliders: [u32; 2]) -> Self {
        let [a, b] = colliders.map(|slot| model.colliders[slot].properties.role);
        let bodies = colliders.map(|slot| model.colliders[slot].body);
        Self {
            colliders,
            bodies,
            slack: 0.0,
            first_manifold: NONE,
            hint: 0,
            awake_index: NONE,
            next: [NONE; 2],
            previous: [NONE; 2],
            role: Role {
                sensor: a.sensor | b.sensor,
                reports: a.reports | b.reports,
                editable: a.editable | b.editable,
            },
            muted: model.keeps_apart(bodies),
            new: true,
            deferred: false,
            touching: false,
        }
    }

    /// Which of the two this body is.
    #[inline(always)]
    pub fn side(&self, body: u32) -> usize {
        usize::from(self.bodies[1] == body)
    }

    /// The next pair in this body's list.
    #[inline(always)]
    pub fn next_of(&self, body: u32) -> u32 {
        self.next[self.side(body)]
    }
}
