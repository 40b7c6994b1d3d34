//! Merging the patches of many pieces into a few, since the solver's cost is per patch.

use super::{Patch, PatchPoint, reduce};
use crate::math::Num;
use crate::{Real, Vec3};

/// Patches whose normals are within this cosine (3 degrees) become one.
const ALIKE: Real = 0.9986;
/// The most patches for one pair. Only shapes that mesh like gears come near it; the nearest are kept.
const MOST_PATCHES: usize = 32;

#[derive(Clone, Debug, Default)]
pub(super) struct Clusters {
    points: Vec<PatchPoint>,
}

impl Clusters {
    /// Moves `patches`, which are sorted nearest first, to `out`. Gaps within `tolerance` count as equal.
    pub fn merge(&mut self, patches: &mut Vec<Patch>, tolerance: Real, b_is_faster: bool, out: &mut Vec<Patch>) {
        while let Some(&first) = patches.first().filter(|_| out.len() < MOST_PATCHES) {
            let alike = |patch: &Patch| patch.normal.dot(first.normal) > ALIKE;
            if !patches[1..].iter().any(alike) {
                out.push(patches.remove(0));
                continue;
            }
            let mut merged = first;
            let mut lean = Vec3::ZERO;
            let mut total = 0.0;
            let least = first.least();
            self.points.clear();
            for patch in patches.iter().filter(|patch| alike(patch)) {
                // The normal is that of the patches which bear the load.
                let nearness = tolerance / (tolerance + 10.0 * (patch.least() - least).at_least(0.0));
                lean += (patch.normal - first.normal) * (nearness * nearness);
                total += nearness * nearness;
                merged.part = merged.part.min(patch.part);
                // Patches that are met at different times cannot keep both arms exact. The faster body's matter more.
                let offset = if b_is_faster { patch.shift - first.shift } else { Vec3::ZERO };
                let moved = |point: &PatchPoint| PatchPoint { arm: point.arm + offset, ..*point };
                self.points.extend(patch.points().iter().map(moved));
            }
            merged.normal = (first.normal + lean / total).normalized();
            reduce::choose(&self.points, tolerance, &mut merged);
            out.push(merged);
            patches.retain(|patch| !alike(patch));
        }
    }
}
