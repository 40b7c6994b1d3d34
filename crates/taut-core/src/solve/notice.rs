//! What happens within a step that no body's or constraint's record can show.

use crate::cache::Manifold;

#[derive(Clone, Copy, Debug)]
pub struct Notice {
    /// The slot of a body of the island in which it happened.
    pub body: u32,
    pub happening: Happening,
}

#[derive(Clone, Copy, Debug)]
#[allow(clippy::large_enum_variant)]
pub enum Happening {
    /// The island met the body in this slot, which is another island's, and stopped there.
    Met(u32),
    /// The joint in this slot broke.
    Broke(u32),
    /// Two colliders that report their contacts pushed each other at a patch which the step did not start with.
    Touched([u32; 2], Manifold),
}
