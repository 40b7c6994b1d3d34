//! Merging the patches of many pieces into a few, since the solver's cost is per patch.

use super::continuous::{GRAZING, Motion, TOUCHING, way_of};
use super::{Patch, PatchPoint, reduce};
use crate::math::Num;
use crate::{Real, Vec3};

/// Patches whose normals are within this cosine (3 degrees) become one.
const ALIKE: Real = 0.9986;
/// The most patches for one pair. Only shapes that mesh like gears or threads come near it.
const MOST_PATCHES: usize = 32;
/// So many are taken for their nearness alone. More might all be on one side of a shaft, and let it sink in on the other.
const NEAREST_PATCHES: usize = 8;

#[derive(Clone, Debug, Default)]
pub(super) struct Clusters {
    points: Vec<PatchPoint>,
    /// The patches that are not yet merged, nearest first.
    waiting: Vec<Waiting>,
}

#[derive(Clone, Copy, Debug)]
struct Waiting {
    index: u32,
    normal: Vec3,
    gap: Real,
    /// How far it slides in the step, over the change of gap that another normal may make of that.
    way: Vec3,
    /// The greatest cosine between its normal and one that has been taken.
    likeness: Real,
}

impl Waiting {
    /// Whether another's normal would serve for its own.
    fn may_join(&self, first: &Self) -> bool {
        self.normal.dot(first.normal) > ALIKE && (self.normal - first.normal).dot(self.way).abs() <= 1.0
    }
}

impl Clusters {
    /// Merges `patches`, which are sorted nearest first, into `out`. Gaps within `tolerance` count as equal.
    ///
    /// Those that `are_exact` keep their slopes along the way that they slide, as a thread's must.
    pub fn merge(
        &mut self,
        patches: &[Patch],
        tolerance: Real,
        motions: &[Motion; 2],
        are_exact: bool,
        out: &mut Vec<Patch>,
    ) {
        if patches.len() <= 1 {
            return out.extend(patches);
        }
        let b_is_faster = motions[1].travel.length_squared() >= motions[0].travel.length_squared();
        let wait = |(patch, index): (&Patch, u32)| {
            let way =
                if are_exact { way_of(patch, 0, motions) * (TOUCHING / (GRAZING * tolerance)) } else { Vec3::ZERO };
            Waiting { index, normal: patch.normal, gap: patch.least(), way, likeness: -1.0 }
        };
        self.waiting.clear();
        self.waiting.extend(patches.iter().zip(0..).map(wait));
        let least = self.waiting[0].gap;
        while !self.waiting.is_empty() && out.len() < MOST_PATCHES {
            // Later ones are chosen for facing a new way as well as for being near.
            let worth = |patch: &Waiting| (1.0 - patch.likeness) / (tolerance + (patch.gap - least).at_least(0.0));
            let rivals = if out.len() < NEAREST_PATCHES { &[] } else { &self.waiting[1..] };
            let first =
                *rivals.iter().fold(&self.waiting[0], |best, next| if worth(next) > worth(best) { next } else { best });
            out.push(self.gather(patches, first, tolerance, b_is_faster));
            self.waiting.retain_mut(|patch| {
                patch.likeness = patch.likeness.at_least(patch.normal.dot(first.normal));
                !patch.may_join(&first) && patch.index != first.index
            });
        }
    }

    /// One patch for all that face as `first` does.
    fn gather(&mut self, patches: &[Patch], first: Waiting, tolerance: Real, b_is_faster: bool) -> Patch {
        let mut merged = patches[first.index as usize];
        let alike = self.waiting.iter().filter(|patch| patch.may_join(&first));
        if alike.clone().nth(1).is_none() {
            return merged;
        }
        let mut lean = Vec3::ZERO;
        let mut total = 0.0;
        self.points.clear();
        for &Waiting { index, gap, .. } in alike {
            let patch = &patches[index as usize];
            // The normal is that of the patches which bear the load.
            let nearness = tolerance / (tolerance + 10.0 * (gap - first.gap).at_least(0.0));
            lean += (patch.normal - first.normal) * (nearness * nearness);
            total += nearness * nearness;
            merged.part = merged.part.min(patch.part);
            // Patches that are met at different times cannot keep both arms exact. The faster body's matter more.
            let offset = if b_is_faster { patch.shift - merged.shift } else { Vec3::ZERO };
            let moved = |point: &PatchPoint| PatchPoint { arm: point.arm + offset, ..*point };
            self.points.extend(patch.points().iter().map(moved));
        }
        merged.normal = (first.normal + lean / total).normalized();
        reduce::choose(&self.points, tolerance, &mut merged);
        merged
    }
}
