//! Boxes along the axes.

use taut_scene::{Pose, Vec3};

/// A box along the axes.
#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    pub min: Vec3,
    pub max: Vec3,
}

impl Bounds {
    pub const EMPTY: Self = Self { min: Vec3::splat(f64::INFINITY), max: Vec3::splat(f64::NEG_INFINITY) };

    /// The box round the finite points.
    pub fn of(points: impl IntoIterator<Item = Vec3>) -> Self {
        let finite = points.into_iter().filter(|point| point.is_finite());
        finite.fold(Self::EMPTY, |bounds, point| bounds.union(Self { min: point, max: point }))
    }

    pub fn is_empty(self) -> bool {
        self.min.x > self.max.x || self.min.y > self.max.y || self.min.z > self.max.z
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.zip(other.min, f64::min), max: self.max.zip(other.max, f64::max) }
    }

    pub fn intersection(self, other: Self) -> Self {
        Self { min: self.min.zip(other.min, f64::max), max: self.max.zip(other.max, f64::min) }
    }

    pub fn grown(self, margin: f64) -> Self {
        Self { min: self.min - Vec3::splat(margin), max: self.max + Vec3::splat(margin) }
    }

    pub fn contains(self, point: Vec3) -> bool {
        point.is_finite() && !self.intersection(Self { min: point, max: point }).is_empty()
    }

    pub fn center(self) -> Vec3 {
        if self.is_empty() { Vec3::ZERO } else { (self.min + self.max) / 2.0 }
    }

    pub fn size(self) -> Vec3 {
        if self.is_empty() { Vec3::ZERO } else { self.max - self.min }
    }

    /// Half the diagonal.
    pub fn radius(self) -> f64 {
        self.size().length() / 2.0
    }

    /// The corners, of which an empty box has none.
    pub fn corners(self) -> impl Iterator<Item = Vec3> {
        (0..if self.is_empty() { 0 } else { 8 }).map(move |corner| {
            let pick = |bit: u8| if corner & bit == 0 { self.min } else { self.max };
            Vec3::new(pick(1).x, pick(2).y, pick(4).z)
        })
    }

    /// The box round this one once it is moved.
    pub fn moved(self, pose: Pose) -> Self {
        Self::of(self.corners().map(|corner| pose.transform_point(corner)))
    }
}
