//! One driven coordinate of eight joints: its spring, armature, friction, motor and limits.

use crate::Real;
use crate::constraint::drive::{DriveRow, DriveTerms};
use crate::constraint::softness::Spring;
use crate::lanes::{Lanes, Simd, Wide};
use crate::math::Num;
use crate::model::{Drive, DrivePart};

#[derive(Clone, Default)]
pub(super) struct AxisBatch {
    terms: DriveTerms<Lanes>,
    limits: [Lanes; 2],
    pub rows: [DriveRow<Lanes>; DrivePart::COUNT],
    pub impulses: [Lanes; DrivePart::COUNT],
    /// One bit for each part that any lane has.
    pub present: u8,
    /// Whether any lane has armature.
    pub has_armature: bool,
    /// The coordinate's rate when it was last solved, which the armature tries to keep.
    pub last_rate: Lanes,
}

impl AxisBatch {
    /// Returns the lane's total impulse.
    #[inline]
    pub fn load(&mut self, lane: usize, drive: &Drive, forces: [Real; DrivePart::COUNT], h: Real) -> Real {
        self.present |= drive.parts();
        self.has_armature |= drive.armature > 0.0;
        self.terms.set_lane(lane, DriveTerms::new(drive));
        self.limits[0].0[lane] = drive.lower;
        self.limits[1].0[lane] = drive.upper;
        self.impulses.iter_mut().zip(forces).for_each(|(impulses, force)| impulses.0[lane] = force * h);
        forces.iter().map(|force| force * h).sum()
    }

    #[inline(always)]
    pub fn has(&self, part: DrivePart) -> bool {
        self.present & part.bit() != 0
    }

    #[inline(always)]
    pub fn update_rows<S: Simd>(&mut self, s: S, position: Wide<S>, mass: Wide<S>, rigid: Spring<Wide<S>>, h: Real) {
        // As stiff as a lock at rest, but so damped that running into a limit does not bounce.
        let damped = Spring { bias_rate: rigid.bias_rate * 0.25, compliance: rigid.compliance * 0.25 };
        let mass = self.terms.load(s).total_mass(mass);
        for part in DrivePart::ALL.into_iter().filter(|part| self.present & part.bit() != 0) {
            let rigid = if matches!(part, DrivePart::LowerLimit | DrivePart::UpperLimit) { damped } else { rigid };
            self.rows[part as usize] = self.terms.load(s).row(part, position, mass, rigid, Wide::splat(s, h)).store();
        }
        if self.has_armature {
            let spring = &mut self.rows[DrivePart::Spring as usize];
            *spring = self.terms.load(s).with_armature(spring.load(s), self.last_rate.load(s)).store();
        }
    }

    /// λ' = clamp(λ − (rate − target + γ λ) / (k + γ)), part by part. Returns the total change.
    #[inline(always)]
    pub fn solve<S: Simd>(&mut self, s: S, rate: Wide<S>, k: Wide<S>) -> Wide<S> {
        let mut total = Wide::splat(s, 0.0);
        for part in (0..DrivePart::COUNT).filter(|part| self.present & 1 << part != 0) {
            let row = self.rows[part].load(s);
            let old = self.impulses[part].load(s);
            let rate = rate + k * total;
            let mut wanted =
                old - (rate - row.target + row.compliance * old) * (k + row.compliance).reciprocal_or_zero();
            if part == DrivePart::Motor as usize {
                let at_cap = old - (rate - row.speed_cap) * k.reciprocal_or_zero();
                wanted = Wide::select(is_capped(row, wanted, at_cap), at_cap, wanted);
            }
            let new = wanted.at_least(row.low).at_most(row.high);
            self.impulses[part] = new.store();
            total += new - old;
        }
        self.last_rate = (rate + k * total).store();
        total
    }

    /// How far a coordinate at `position` is past its limits.
    #[inline(always)]
    pub fn overshoot<S: Simd>(&self, s: S, position: Wide<S>) -> Wide<S> {
        (self.limits[0].load(s) - position).at_least(position - self.limits[1].load(s)).at_least(position.zero())
    }
}

/// Where the `wanted` impulse pushes towards the goal harder than `at_cap`, the one that holds the row's speed cap.
#[inline(always)]
pub(super) fn is_capped<T: Num>(row: DriveRow<T>, wanted: T, at_cap: T) -> T::Mask {
    // A servo's target has the sign of its error too, which tells the way when the cap is zero.
    let is_behind = (row.speed_cap + row.target).below(wanted.zero());
    (is_behind & wanted.below(at_cap)) | (!is_behind & wanted.above(at_cap))
}
