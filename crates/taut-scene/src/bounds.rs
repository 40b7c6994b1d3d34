//! Axis-aligned bounding boxes.

use crate::{Body, Vec3};

/// A box along the axes of a frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The least corner, in m.
    pub min: Vec3,
    /// The greatest corner, in m.
    pub max: Vec3,
}

impl Bounds {
    /// The smallest box that holds both.
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.zip(other.min, f64::min), max: self.max.zip(other.max, f64::max) }
    }

    /// The smallest box that holds some points; `None` if there are none.
    pub fn around(points: impl IntoIterator<Item = Vec3>) -> Option<Self> {
        points.into_iter().map(|point| Self { min: point, max: point }).reduce(Self::union)
    }
}

impl Body {
    /// The bounds of its colliders in the world, planes aside.
    pub fn bounds(&self) -> Option<Bounds> {
        self.colliders.iter().filter_map(|c| c.geometry.bounds(self.pose * c.pose)).reduce(Bounds::union)
    }
}
