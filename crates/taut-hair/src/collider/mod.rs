//! What hair collides with.

pub mod edge;
mod face;
#[doc(hidden)]
mod flesh;
#[doc(hidden)]
mod obstacle;
mod passage;
pub mod walk;
pub mod wrap;

pub(crate) use edge::{Edge, End};
pub(crate) use face::Face;
pub use flesh::Flesh;
pub use obstacle::{Anchor, Obstacle, Solid};
pub(crate) use passage::Passage;
use taut::{Pose, Shape};
use taut_scene::{HairSettings, Mesh, Skin};
pub(crate) use walk::{Probe, Walk};

/// Names a collider of one [`Hair`](crate::Hair). It is never reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct HairColliderId(pub(crate) u64);

#[derive(Clone, Debug)]
pub(crate) enum Source {
    Shape(Shape),
    Mesh(Mesh, Option<Skin>),
}

/// Describes a collider for [`Hair::add_collider`](crate::Hair::add_collider), which checks it.
/// It stands in the world unless it is [`worn`](Self::worn).
///
/// ```
/// # use taut_hair::HairColliderDef;
/// let skull = HairColliderDef::shape(taut::Shape::sphere(0.1)?).at([0.0, 1.6, 0.0]).worn();
/// # Ok::<(), taut::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct HairColliderDef {
    pub(crate) source: Source,
    pub(crate) pose: Pose<f64>,
    pub(crate) worn: bool,
    pub(crate) bone: Option<String>,
    /// Only `num_cells_x`, `collision_margin` and `push_limit` are read.
    pub(crate) settings: HairSettings,
}

impl HairColliderDef {
    fn new(source: Source) -> Self {
        Self { source, pose: Pose::IDENTITY.to_f64(), worn: false, bone: None, settings: HairSettings::default() }
    }

    /// Any of the engine's shapes, exactly. Spheres, capsules, boxes, cylinders and planes are much the fastest.
    pub fn shape(shape: Shape) -> Self {
        Self::new(Source::Shape(shape))
    }

    /// The solid inside a mesh, through a distance field. The mesh may have holes, and be wound either way.
    pub fn mesh(mesh: Mesh) -> Self {
        Self::new(Source::Mesh(mesh, None))
    }

    /// A worn mesh that the head's bones bend.
    pub fn skinned_mesh(mesh: Mesh, skin: Skin) -> Self {
        Self::new(Source::Mesh(mesh, Some(skin).filter(|skin| !skin.bones.is_empty()))).worn()
    }

    /// Its position, in m.
    pub fn at(mut self, position: impl Into<taut::Vec3<f64>>) -> Self {
        self.pose.position = position.into();
        self
    }

    /// Its position and rotation.
    pub fn pose(self, pose: Pose<f64>) -> Self {
        Self { pose, ..self }
    }

    /// Makes it part of the wearer: its pose is in the head's frame, and hair that was authored inside it may stay there.
    pub fn worn(self) -> Self {
        Self { worn: true, ..self }
    }

    /// Makes a bone carry it. A skinned mesh takes its heaviest bone by default.
    pub fn follow_bone(self, name: impl Into<String>) -> Self {
        Self { bone: Some(name.into()), ..self.worn() }
    }

    /// Cells across its bounding sphere, 4 to 512: a mesh's resolution, and the unit of the next two. The default is 50.
    pub fn num_cells_x(mut self, cells: u32) -> Self {
        self.settings.num_cells_x = cells;
        self
    }

    /// The distance that hair keeps from it, in cells. The default is 0.
    pub fn collision_margin(mut self, cells: f64) -> Self {
        self.settings.collision_margin = cells;
        self
    }

    /// The farthest that it pushes in one step, in cells. The default is 1.
    pub fn push_limit(mut self, cells: f64) -> Self {
        self.settings.push_limit = cells;
        self
    }

    /// Takes those three from a groom's settings.
    pub fn settings(self, settings: &HairSettings) -> Self {
        self.num_cells_x(settings.num_cells_x)
            .collision_margin(settings.collision_margin)
            .push_limit(settings.push_limit)
    }
}
