//! [`taut_hair`] on a GPU, through wgpu: the same models, settings and methods.
//!
//! The strands stay on the device. An update sends poses and returns without waiting, and
//! [`draw_buffers`](wgpu31::Hair::draw_buffers) gives buffers that a renderer on the same device can draw from.
//!
//! Devices and buffers cannot pass between versions of wgpu, so all that touches them is in a module that is named for
//! its version. [`wgpu31`] stays on wgpu 31, and a later wgpu will get a module and a feature of its own.
//!
//! ```no_run
//! use taut_hair::{HairColliderDef, Growth, HairSettings, Scalp};
//! use taut_hair_gpu::wgpu31::{Gpu, Hair};
//!
//! let mut hair = Hair::new(&Gpu::new()?)?;
//! let fur = hair.add_groom(&Growth::new(Scalp::Sphere(0.1), 40_000, 0.05).grow()?, HairSettings::default())?;
//! hair.add_collider(HairColliderDef::shape(taut::Shape::sphere(0.1)?).worn())?;
//! hair.update(1.0 / 60.0)?;
//! let buffers = hair.draw_buffers(fur, [0.0; 3])?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#[doc(hidden)]
mod device;
#[cfg(feature = "wgpu31")]
mod drawing;
mod fields;
#[cfg(feature = "wgpu31")]
mod gpu;
#[cfg(feature = "wgpu31")]
mod hair;
#[doc(hidden)]
mod kernel;
mod records;
mod shapes;
#[doc(hidden)]
mod step;
mod strands;
#[doc(hidden)]
mod texels;
mod tree;

pub use taut_hair::Error;

/// What the Godot addon needs to run the same kernels on another device. It is no part of the API, and changes without
/// notice.
#[doc(hidden)]
pub mod host {
    pub use crate::device::{Device, Dispatch, Pass, Usage};
    pub use crate::kernel::{KERNELS, Kernel};
    pub use crate::step::OnDevice;
    pub use crate::texels::{TexelFrame, TexelStrand, Texels};
}

/// Hair on a device of wgpu 31. It needs the feature of the same name, which is on by default.
#[cfg(feature = "wgpu31")]
pub mod wgpu31 {
    pub use wgpu;

    pub use crate::drawing::DrawBuffers;
    pub use crate::gpu::Gpu;
    pub use crate::hair::Hair;
}
