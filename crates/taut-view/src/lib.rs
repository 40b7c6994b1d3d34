//! Shows physics: replay pages, a live sandbox, PNG pictures and glTF animations.
//!
//! It knows no engine. [`Page`], [`Picture`] and [`gltf`] take a [`Recording`](taut_scene::Recording), and
//! [`Sandbox`] drives any [`Simulator`](taut_scene::Simulator), or as a [`Monitor`] watches one that you step.
//! [`Renderer`] draws what a scene's own cameras see.
//!
//! ```
//! use taut_scene::{Body, Frame, Geometry, Recording, Scene};
//! use taut_view::{Page, Picture, Run};
//!
//! let mut scene = Scene::default();
//! scene.add_body(Body::dynamic("ball").with_collider(Geometry::Sphere { radius: 0.5 }));
//! let mut recording = Recording::new(scene);
//! recording.push(Frame::at(0.0));
//!
//! let page = Page::new("A ball").with_run(Run::new(&recording)).html()?;
//! assert!(page.content.starts_with("<!doctype html>"));
//! let png = Picture::new(&recording).with_size(32, 18).png()?;
//! assert!(png.starts_with(b"\x89PNG"));
//! # Ok::<(), taut_view::Error>(())
//! ```

mod camera;
mod gltf;
mod live;
mod look;
mod page;
mod picture;
mod sensor;
mod stage;

pub use camera::Viewpoint;
pub use gltf::gltf;
pub use live::{Choice, Monitor, Sandbox, Source};
pub use page::{Page, Report, Run};
pub use picture::Picture;
pub use sensor::{Image, Renderer};

/// Why something could not be shown.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A request or a recording that makes no sense. The message names the value and the cure.
    #[error("{0}")]
    Invalid(String),
    /// The sandbox could not open its port.
    #[error("cannot listen on 127.0.0.1:{port}: {cause}; choose another port")]
    #[non_exhaustive]
    Listen {
        /// The port that was asked for.
        port: u16,
        /// What the system said.
        cause: std::io::Error,
    },
}

/// The contents of a file, and what was left out to keep it small.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Output<T> {
    /// What to write.
    pub content: T,
    /// Messages for the user; empty if nothing was left out.
    pub notes: Vec<String>,
}
