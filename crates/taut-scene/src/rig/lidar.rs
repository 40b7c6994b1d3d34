//! Scanning rangefinders.

use super::Mount;
use crate::validate::{Check, at_least_zero, finite, require};
use crate::{Engine, Ray, SimError, Vec3};

/// Evenly spaced angles, of which the first and the last are at the two ends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fan {
    /// How many there are. A lone one lies half way.
    pub count: u32,
    /// The first and the last, in rad.
    pub angles: [f64; 2],
}

impl Fan {
    /// One angle of zero.
    pub const STRAIGHT: Self = Self { count: 1, angles: [0.0; 2] };

    /// The sine and the cosine of each angle.
    fn directions(self) -> impl Iterator<Item = (f64, f64)> {
        let [first, last] = self.angles;
        let share = move |index: u32| if self.count > 1 { f64::from(index) / f64::from(self.count - 1) } else { 0.5 };
        (0..self.count).map(move |index| libm::sincos(first + (last - first) * share(index)))
    }
}

/// The rays of a lidar. They fan out about its frame's x, with z up.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Scan {
    /// The angles about z, from x towards y.
    pub horizontal: Fan,
    /// The angles above the plane of x and y. Each has a whole horizontal fan.
    pub vertical: Fan,
    /// Where each ray starts and ends, in m from the frame's origin. The end may be infinite.
    pub range: [f64; 2],
}

impl Scan {
    /// The most rays of one lidar: four times those of the densest real ones.
    pub const MAX_RAYS: u32 = 1 << 20;

    /// A level scan with no bound on its range.
    pub const fn new(horizontal: Fan) -> Self {
        Self { horizontal, vertical: Fan::STRAIGHT, range: [0.0, f64::INFINITY] }
    }

    /// The number of rays.
    pub fn ray_count(&self) -> usize {
        (self.horizontal.count as usize).saturating_mul(self.vertical.count as usize)
    }

    /// Checks that its numbers are in range.
    pub fn validate(&self) -> Result<(), SimError> {
        self.check().map_err(SimError::new)
    }

    pub(super) fn check(&self) -> Check {
        let count = self.ray_count();
        let is_bounded = (1..=Self::MAX_RAYS as usize).contains(&count);
        require(is_bounded, "the count of rays", count, &format!("1 to {}", Self::MAX_RAYS))?;
        for [first, last] in [self.horizontal.angles, self.vertical.angles] {
            finite("the spread of the angles", last - first)?;
        }
        at_least_zero("the least range", self.range[0])?;
        require(self.range[1] > self.range[0], "the range", self.range, "a far end that is beyond the near one")
    }

    /// Each ray's distance to a collider of another body than the mount's; +∞ if it meets none.
    pub(super) fn read(&self, mount: Mount, engine: &mut dyn Engine) -> Result<Vec<f64>, SimError> {
        let pose = engine.body_state(mount.body).pose * mount.pose;
        let [near, far] = self.range;
        let turns: Vec<(f64, f64)> = self.horizontal.directions().collect();
        let mut rays = Vec::with_capacity(self.ray_count());
        for (rise, level) in self.vertical.directions() {
            rays.extend(turns.iter().map(|&(sin, cos)| {
                let direction = pose.rotation.rotate(Vec3::new(level * cos, level * sin, rise));
                Ray { origin: pose.position + direction * near, direction, length: far - near }
            }));
        }
        let hits = engine.cast_rays(&rays, &[mount.body])?;
        Ok(hits.into_iter().map(|hit| hit.map_or(f64::INFINITY, |hit| near + hit.distance)).collect())
    }
}
