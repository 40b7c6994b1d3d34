//! [`taut_hair`] on a GPU, through [`wgpu`]: the same models, settings and methods.
//!
//! The strands stay on the device. An update sends poses and returns without waiting, and
//! [`draw_buffers`](Hair::draw_buffers) gives buffers that a renderer on the same device can draw from.
//!
//! ```no_run
//! use taut_hair::{HairColliderDef, Growth, HairSettings, Scalp};
//! use taut_hair_gpu::{Gpu, Hair};
//!
//! let mut hair = Hair::new(&Gpu::new()?)?;
//! let fur = hair.add_groom(&Growth::new(Scalp::Sphere(0.1), 40_000, 0.05).grow()?, HairSettings::default())?;
//! hair.add_collider(HairColliderDef::shape(taut::Shape::sphere(0.1)?).worn())?;
//! hair.update(1.0 / 60.0)?;
//! let buffers = hair.draw_buffers(fur, [0.0; 3])?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod drawing;
mod fields;
mod gpu;
mod hair;
mod kernel;
mod records;
mod shapes;
mod step;
mod strands;
mod tree;

pub use drawing::DrawBuffers;
pub use gpu::Gpu;
pub use hair::Hair;
pub use taut_hair::Error;
pub use wgpu;
