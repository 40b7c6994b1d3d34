//! What happens within a step that no body's or constraint's record can show.

use crate::contact::Draft;

#[derive(Clone, Copy)]
pub struct Notice {
    /// The slot of a body of the island in which it happened.
    pub body: u32,
    pub happening: Happening,
}

#[derive(Clone, Copy)]
#[allow(clippy::large_enum_variant)]
pub enum Happening {
    /// The island met the body in this slot, which is another island's, and stopped there.
    Met(u32),
    /// The two bodies in these slots hang from one immovable body, as fingers do, and are to stay in one island.
    Siblings([u32; 2]),
    /// The joint in this slot broke.
    Broke(u32),
    /// Two colliders pushed each other at a patch which the step did not start with.
    Touched([u32; 2], Draft),
}
