//! The small values that everything else is made of.

use minicbor::encode::Write;
use minicbor::{Decode, Decoder, Encode, Encoder, decode, encode};

/// A real number. It is written as an `f32` when that loses nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Number(pub f64);

impl<C> Encode<C> for Number {
    fn encode<W: Write>(&self, encoder: &mut Encoder<W>, _: &mut C) -> Result<(), encode::Error<W::Error>> {
        let single = self.0 as f32;
        if self.0.is_nan() {
            // The bits of a NaN depend on the processor that made it.
            encoder.f32(f32::from_bits(0x7fc0_0000))?.ok()
        } else if f64::from(single) == self.0 {
            encoder.f32(single)?.ok()
        } else {
            encoder.f64(self.0)?.ok()
        }
    }
}

impl<C> Decode<'_, C> for Number {
    fn decode(decoder: &mut Decoder<'_>, _: &mut C) -> Result<Self, decode::Error> {
        decoder.f64().map(Self)
    }
}

/// x, y and z.
pub type Vector = [Number; 3];

/// A unit quaternion: w, x, y and z.
pub type Rotation = [Number; 4];

/// One frame within another.
#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
pub struct Pose {
    /// In m.
    #[n(0)]
    pub position: Vector,
    /// The attitude.
    #[n(1)]
    pub rotation: Rotation,
}

/// Stiffness that does not depend on the masses involved.
#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
pub struct Softness {
    /// In Hz.
    #[n(0)]
    pub frequency: Number,
    /// 1 is critical damping.
    #[n(1)]
    pub damping_ratio: Number,
}

/// Names a body, a collider or a joint, which may be gone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
pub struct Id {
    /// Its slot.
    #[n(0)]
    pub slot: u32,
    /// The slot's generation while it held the object.
    #[n(1)]
    pub generation: u32,
}
