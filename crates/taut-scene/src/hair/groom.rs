//! Strands as they were authored.

use std::ops::Range;

use crate::{SimError, Vec3};

/// Which bones move each strand of a groom, or each vertex of a mesh.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Skin {
    /// The bones' names.
    pub bones: Vec<String>,
    /// Four indices into `bones`, each with its weight. The weights need not sum to 1.
    pub weights: Vec<[(u32, f32); 4]>,
}

impl Skin {
    /// Named bones, and four weighted ones for each strand or vertex.
    pub const fn new(bones: Vec<String>, weights: Vec<[(u32, f32); 4]>) -> Self {
        Self { bones, weights }
    }

    /// Checks that there are `count` sets of weights, and that each names bones that exist.
    #[doc(hidden)]
    pub fn check(&self, count: usize) -> Result<(), SimError> {
        if self.weights.len() != count {
            let found = self.weights.len();
            return Err(SimError::new(format!(
                "there are {found} sets of bone weights for {count} strands or vertices; export them together"
            )));
        }
        let sound = |&(bone, weight): &(u32, f32)| {
            weight == 0.0 || (weight.is_finite() && weight > 0.0 && (bone as usize) < self.bones.len())
        };
        match self.weights.iter().position(|set| !set.iter().all(sound)) {
            None => Ok(()),
            Some(index) => Err(SimError::new(format!(
                "bone weights {index} are {:?}; give bones below {} and finite weights, zero or more",
                self.weights[index],
                self.bones.len()
            ))),
        }
    }
}

/// Guide strands, each a run of points from its root to its tip, in m. Strands may differ in their number of points.
///
/// ```
/// let mut groom = taut_scene::Groom::default();
/// groom.add_strand((0..16).map(|i| [0.01 * i as f32, 0.0, 0.0]), 2)?;
/// assert_eq!(groom.strand(0).len(), 16);
/// # Ok::<(), taut_scene::SimError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Groom {
    points: Vec<[f32; 3]>,
    pinned: Vec<bool>,
    ends: Vec<u32>,
    /// Each root's texture coordinates; empty if there are none.
    pub uvs: Vec<[f32; 2]>,
    /// The bones that carry each root.
    pub skin: Option<Skin>,
}

impl Groom {
    /// The most points in one groom, which take some 6 GB to simulate.
    pub const MAX_POINTS: usize = 50_000_000;
    /// The most points in one strand.
    pub const MAX_STRAND_POINTS: usize = 4096;
    /// The greatest coordinate, in m. Beyond it the step's products leave the range of `f32`.
    pub const MAX_COORDINATE: f32 = 1e6;

    /// Adds a strand whose first `pins` points are fixed to the scalp. The root always is.
    pub fn add_strand(&mut self, points: impl IntoIterator<Item = [f32; 3]>, pins: usize) -> Result<(), SimError> {
        let start = self.points.len();
        self.points.extend(points.into_iter().take(Self::MAX_STRAND_POINTS + 1));
        if let Err(problem) = self.check_from(start) {
            self.points.truncate(start);
            return Err(SimError::new(format!("strand {} {problem}", self.ends.len())));
        }
        self.pinned.extend((0..self.points.len() - start).map(|index| index < pins.max(1)));
        self.ends.push(self.points.len() as u32);
        Ok(())
    }

    fn check_from(&self, start: usize) -> Result<(), String> {
        let points = &self.points[start..];
        if !(1..=Self::MAX_STRAND_POINTS).contains(&points.len()) {
            return Err(format!("has no points, or too many; give 1 to {}", Self::MAX_STRAND_POINTS));
        }
        if self.points.len() > Self::MAX_POINTS {
            return Err(format!("takes the groom past its limit of {} points; split the groom", Self::MAX_POINTS));
        }
        match points.iter().find(|point| !point.iter().all(|part| part.abs() <= Self::MAX_COORDINATE)) {
            Some(point) => Err(format!("has the point {point:?}; give finite coordinates within a million metres")),
            None => Ok(()),
        }
    }

    /// Fixes a point to its authored place, as a hair tie does.
    ///
    /// # Panics
    /// If there is no such strand or point.
    pub fn pin(&mut self, strand: usize, point: usize) {
        let range = self.range(strand);
        self.pinned[range][point] = true;
    }

    /// Pins the last point of every strand.
    pub fn pin_tips(&mut self) {
        self.ends.iter().for_each(|&end| self.pinned[end as usize - 1] = true);
    }

    /// Multiplies every position, as from centimetres to metres by 0.01.
    pub fn scale(&mut self, factor: f64) -> Result<(), SimError> {
        let greatest = self.points.as_flattened().iter().fold(0.0, |greatest: f32, part| greatest.max(part.abs()));
        if !(factor > 0.0 && f64::from(greatest) * factor <= f64::from(Self::MAX_COORDINATE)) {
            return Err(SimError::new(format!(
                "the scale is {factor:?}; give a number above zero that keeps the groom within a million metres"
            )));
        }
        self.points.as_flattened_mut().iter_mut().for_each(|part| *part = (f64::from(*part) * factor) as f32);
        Ok(())
    }

    /// The number of strands.
    pub fn strand_count(&self) -> usize {
        self.ends.len()
    }

    /// All the points, strand by strand.
    pub fn points(&self) -> &[[f32; 3]] {
        &self.points
    }

    /// Whether each of the [`points`](Self::points) is pinned.
    pub fn pinned(&self) -> &[bool] {
        &self.pinned
    }

    /// Where a strand lies among the [`points`](Self::points).
    ///
    /// # Panics
    /// If there is no such strand, as do the other methods that take one.
    pub fn range(&self, strand: usize) -> Range<usize> {
        strand.checked_sub(1).map_or(0, |before| self.ends[before] as usize)..self.ends[strand] as usize
    }

    /// One strand's points.
    pub fn strand(&self, strand: usize) -> &[[f32; 3]] {
        &self.points[self.range(strand)]
    }

    /// The number of pinned points in a row at a strand's root.
    pub fn root_pins(&self, strand: usize) -> usize {
        self.pinned[self.range(strand)].iter().take_while(|&&pinned| pinned).count()
    }

    /// A strand's length, in m.
    pub fn strand_length(&self, strand: usize) -> f64 {
        self.strand(strand).windows(2).map(|ends| (widened(ends[1]) - widened(ends[0])).length()).sum()
    }

    /// The most points that any strand has.
    pub fn most_points(&self) -> usize {
        (0..self.strand_count()).map(|strand| self.range(strand).len()).max().unwrap_or(0)
    }

    /// A copy with `count` points (at least 2) evenly spaced along each strand. Pins at either end are kept.
    pub fn resampled(&self, count: usize) -> Result<Self, SimError> {
        let count = count.max(2);
        let mut even = Self { uvs: self.uvs.clone(), skin: self.skin.clone(), ..Self::default() };
        for strand in 0..self.strand_count() {
            let path: Vec<Vec3> = self.strand(strand).iter().copied().map(widened).collect();
            even.add_strand(evenly_along(&path, count).map(narrowed), self.root_pins(strand).min(2))?;
            if self.pinned[self.range(strand).end - 1] {
                even.pin(strand, count - 1);
            }
        }
        Ok(even)
    }
}

fn widened(point: [f32; 3]) -> Vec3 {
    point.map(f64::from).into()
}

pub(super) fn narrowed(point: Vec3) -> [f32; 3] {
    point.to_array().map(|part| part as f32)
}

pub(super) fn evenly_along(path: &[Vec3], count: usize) -> impl Iterator<Item = Vec3> {
    let leg_of = |index: usize| path[(index + 1).min(path.len() - 1)] - path[index];
    let total: f64 = (0..path.len()).map(|index| leg_of(index).length()).sum();
    let mut leg = 0;
    let mut passed = 0.0;
    (0..count).map(move |index| {
        let wanted = total * index as f64 / (count - 1) as f64;
        while leg + 2 < path.len() && passed + leg_of(leg).length() <= wanted {
            passed += leg_of(leg).length();
            leg += 1;
        }
        path[leg] + leg_of(leg).normalized().unwrap_or_default() * (wanted - passed)
    })
}
