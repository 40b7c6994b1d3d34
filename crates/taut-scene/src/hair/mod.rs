//! Hair as plain data: grooms, ways to grow them, and the settings that they move by.

mod groom;
mod grow;
mod settings;

use std::sync::Arc;

pub use groom::{Groom, Skin};
pub use grow::{Growth, Scalp};
pub use settings::{HairModel, HairSettings};

use crate::{Color, Pose};

/// A groom in a scene. It collides with the scene's bodies, and does not push them.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct HairPatch {
    /// May be empty.
    pub name: String,
    /// The index of the body that wears it; `None` is the world.
    pub body: Option<usize>,
    /// Where the groom's frame lies in the body's.
    pub pose: Pose,
    /// The strands.
    pub groom: Arc<Groom>,
    /// How they move.
    pub settings: HairSettings,
    /// `None` leaves it to the viewer.
    pub color: Option<Color>,
}

impl HairPatch {
    /// A groom on a body, with the default settings.
    pub fn new(name: impl Into<String>, body: Option<usize>, groom: impl Into<Arc<Groom>>) -> Self {
        let settings = HairSettings::default();
        Self { name: name.into(), body, pose: Pose::IDENTITY, groom: groom.into(), settings, color: None }
    }
}
