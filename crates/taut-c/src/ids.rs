//! The ids of bodies, colliders and joints.

use taut::{BodyId, ColliderId, Error, JointId};

/// Names a body of one world. Zero names none. The low 32 bits are a small index, which a later body may reuse.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct TautBodyId {
    pub bits: u64,
}

/// Names a collider, as a TautBodyId names a body.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct TautColliderId {
    pub bits: u64,
}

/// Names a joint, as a TautBodyId names a body.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct TautJointId {
    pub bits: u64,
}

macro_rules! id {
    ($ours:ident, $theirs:ident, $noun:literal) => {
        impl From<$theirs> for $ours {
            fn from(id: $theirs) -> Self {
                Self { bits: id.to_bits() }
            }
        }

        impl $ours {
            pub(crate) fn get(self) -> Result<$theirs, Error> {
                match self.bits {
                    0 => Err(Error::invalid(concat!("the ", $noun, "'s id"), "zero", "give one that taut gave you")),
                    bits => Ok($theirs::from_bits(bits)),
                }
            }
        }
    };
}

id!(TautBodyId, BodyId, "body");
id!(TautColliderId, ColliderId, "collider");
id!(TautJointId, JointId, "joint");

/// The fixed body at the origin that every world has. Give it the level's colliders, or join a body to it.
#[unsafe(no_mangle)]
pub extern "C" fn taut_world_body() -> TautBodyId {
    BodyId::WORLD.into()
}
