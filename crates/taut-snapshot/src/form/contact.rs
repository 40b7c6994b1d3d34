//! Contacts and events.

use minicbor::{Decode, Encode};

use super::{Id, Number, Vector};

/// A flat patch where two colliders touch, or nearly do. Forces are means over the last step.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Contact {
    /// The two colliders.
    #[n(0)]
    pub colliders: [u32; 2],
    /// The unit direction from the first to the second.
    #[n(1)]
    pub normal: Vector,
    /// One to four.
    #[n(2)]
    pub points: Vec<ContactPoint>,
    /// On the second body, in N along the world's axes.
    #[n(3)]
    pub friction: Vector,
    /// Friction's torque about the normal on the second body, in N·m.
    #[n(4)]
    pub twist: Number,
}

/// One point of a [`Contact`].
#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
pub struct ContactPoint {
    /// From the first body's centre of mass, in m along the world's axes.
    #[n(0)]
    pub arm: Vector,
    /// In m; negative for overlap.
    #[n(1)]
    pub separation: Number,
    /// Along the normal, in N.
    #[n(2)]
    pub force: Number,
}

/// Something that happened. Its objects may be gone.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
#[cbor(flat)]
pub enum Event {
    /// Two colliders began to touch.
    #[n(0)]
    ContactBegan(#[n(0)] ReportedContact),
    /// They parted.
    #[n(1)]
    ContactEnded(#[n(0)] [Id; 2]),
    /// A sensor, and the collider that entered it.
    #[n(2)]
    SensorEntered(#[n(0)] [Id; 2]),
    /// A sensor, and the collider that left it.
    #[n(3)]
    SensorExited(#[n(0)] [Id; 2]),
    /// A body fell asleep.
    #[n(4)]
    FellAsleep(#[n(0)] Id),
    /// A body woke.
    #[n(5)]
    Woke(#[n(0)] Id),
    /// A joint broke.
    #[n(6)]
    JointBroke(#[n(0)] Id),
    /// A body diverged.
    #[n(7)]
    Diverged(#[n(0)] Id),
    /// A body's colliders give it no mass.
    #[n(8)]
    Massless(#[n(0)] Id),
}

/// A contact as an event tells of it.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct ReportedContact {
    /// The two colliders.
    #[n(0)]
    pub colliders: [Id; 2],
    /// Their bodies.
    #[n(1)]
    pub bodies: [Id; 2],
    /// The unit direction in which the first body is pushed.
    #[n(2)]
    pub normal: Vector,
    /// One to four.
    #[n(3)]
    pub points: Vec<ReportedPoint>,
}

/// One point of a [`ReportedContact`].
#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
pub struct ReportedPoint {
    /// In m in the world.
    #[n(0)]
    pub position: Vector,
    /// In m; negative for overlap.
    #[n(1)]
    pub separation: Number,
    /// On the first body, in N.
    #[n(2)]
    pub force: Vector,
}
