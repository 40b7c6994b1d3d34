//! Features that turn as they close.
//!
//! The solver takes a gap to close at a steady rate. Between features that turn it follows a curve, g(t) = g + s t + c t², and
//! the straight line would lift one solid over bumps that are not there. So a contact is taken at the time when it is met, or
//! is nearest, where the line is that curve's tangent.

use super::{Contact, SolidPair};
use crate::collision::narrow::Patch;
use crate::collision::narrow::continuous::{self, GRAZING};
use crate::collision::narrow::round::Line;
use crate::math::Num;
use crate::{Quat, Real, Vec3};

/// Two features at some time in the step.
struct Approach {
    normal: Vec3,
    /// A's nearest point.
    on_a: Vec3,
    gap: Real,
}

impl SolidPair<'_> {
    /// The patch of a contact whose gap is curved. The solids are in touch at the gap `level`.
    pub(super) fn tangent_patch(&self, contact: &Contact, level: Real) -> Option<Patch> {
        let slope = contact.end - contact.gap;
        let turn = self.motions[0].turn.length() + self.motions[1].turn.length();
        let least = GRAZING * self.thickness;
        if slope >= 0.0 || turn * self.way_at(contact.points[0]).length() <= least {
            return None;
        }
        let curve = self.approach(contact, 1.0)?.gap - contact.end;
        if curve <= 0.0 {
            return None;
        }
        let room = contact.gap - level;
        let square = slope * slope - 4.0 * curve * room;
        let time = ((-slope - square.at_least(0.0).sqrt()) / (2.0 * curve)).at_most(1.0);
        let Approach { normal, on_a, gap } = self.approach(contact, time)?;
        let mut patch = Patch { normal, part: Patch::part_of(contact.pieces), ..Patch::default() };
        patch.push(on_a, gap);
        let [pivot_a, pivot_b] = self.motions.map(|motion| motion.pivot + motion.travel * time);
        continuous::anchor(&mut patch, pivot_a, pivot_b);
        continuous::carry_back(&mut patch, &self.motions, time);
        Some(patch)
    }

    /// None if two edges have become parallel.
    fn approach(&self, contact: &Contact, time: Real) -> Option<Approach> {
        let [a, b] = [0, 1].map(|side| {
            let motion = &self.motions[side];
            let turn = Quat::from_rotation_vector((motion.turn * time).to_f64()).to_real();
            contact.corners[side].map(|corner| motion.pivot + motion.travel * time + turn.rotate(corner - motion.pivot))
        });
        let across = match contact.tip {
            Some(0) => (b[1] - b[0]).cross(b[2] - b[0]),
            Some(_) => (a[1] - a[0]).cross(a[2] - a[0]),
            None => (a[1] - a[0]).cross(b[1] - b[0]),
        };
        let facing = across.dot(contact.normal);
        if facing * facing <= 0.5 * across.length_squared() {
            return None;
        }
        let normal = (across / facing).normalized();
        let gap = (b[0] - a[0]).dot(normal);
        let on_a = match contact.tip {
            Some(0) => a[0],
            Some(_) => b[0] - normal * gap,
            None => Line::between(a[0], a[1]).nearest_pair(&Line::between(b[0], b[1])).0,
        };
        Some(Approach { normal, on_a, gap })
    }
}
