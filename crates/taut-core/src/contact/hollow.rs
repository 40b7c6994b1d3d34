//! Contacts on the inside of a body that turns, such as a drum.
//!
//! A contact keeps its direction for a step. On such a wall that would send a rider off along the tangent, and so deeper
//! in with every step. With the direction of the middle of the step, it goes along the chord.

use super::Side;
use crate::collision::narrow::Patch;
use crate::{Quat, Real, Vec3};

/// A wall must outweigh its rider this many times for its spin to last the step.
const OUTWEIGHS: Real = 10.0;
/// And face its axis by this cosine, so that rounding makes no wall of a turntable.
const LEAST_FACING: Real = 0.05;

/// Turns the touching patches on a hollow wall by half of the wall's turn in the coming step.
#[inline(always)]
pub(super) fn follow_hollow_wall(sides: [Side; 2], dt: Real, patches: &mut [Patch]) {
    let wall = usize::from(sides[1].body.model.inverse_mass < sides[0].body.model.inverse_mass);
    let spin = sides[wall].body.state.angular;
    let rider = sides[1 - wall];
    if spin == Vec3::ZERO || OUTWEIGHS * sides[wall].body.model.inverse_mass > rider.body.model.inverse_mass {
        return;
    }
    for patch in patches {
        let arm = patch.points[0].arm;
        let (arm, outward) = if wall == 0 { (arm, patch.normal) } else { (arm + patch.shift, -patch.normal) };
        let is_hollow = outward.dot(spin.cross(spin.cross(arm))) > LEAST_FACING * spin.length_squared() * arm.length();
        if is_hollow && patch.points().iter().any(|point| point.separation < rider.collider.extent.thickness) {
            let turn = Quat::from_rotation_vector((spin * (0.5 * dt)).to_f64()).to_real();
            patch.normal = turn.rotate(patch.normal);
            patch.shift = turn.rotate(patch.shift);
            patch.points.iter_mut().for_each(|point| point.arm = turn.rotate(point.arm));
        }
    }
}
