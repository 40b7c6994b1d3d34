//! Predicts each body's path, and keeps its colliders' fat boxes around that path.

use crate::body::{Body, Motion, Travel};
use crate::collider::Collider;
use crate::collision::broad::BroadPhase;
use crate::collision::bvh::Aabb;
use crate::contact::RESTING_MARGIN;
use crate::id::{Arena, chain};
use crate::math::Num;
use crate::{BodyKind, Ccd, Real, Vec3};

/// The padding of a fat box, as a share of the collider's reach. More means fewer searches and more idle pairs.
const PADDING: Real = 0.08;

#[derive(Clone, Copy)]
pub struct Fitter<'a> {
    pub colliders: &'a Arena<Collider>,
    pub broad: &'a BroadPhase,
    pub gravity: Vec3,
    pub dt: Real,
}

impl Fitter<'_> {
    /// Sets `motion.ahead`, and adds to `boxes` any new ones that it calls for.
    #[inline(always)]
    pub fn fit(&self, body: &mut Body, motion: &mut Motion, boxes: &mut Vec<(u32, Aabb)>) {
        // Whatever holds a body up also cancels its weight.
        let acceleration = body.acceleration(if body.flying { self.gravity } else { Vec3::ZERO });
        let shift = (body.linear + acceleration * (0.5 * self.dt)) * self.dt;
        motion.ahead = Travel { shift, swing: (body.angular.length() * self.dt).at_most(2.0) * body.swing };
        if body.room <= motion.ahead.length() {
            self.refit(body, motion, boxes);
        }
    }

    #[inline(never)]
    fn refit(&self, body: &mut Body, motion: &mut Motion, boxes: &mut Vec<(u32, Aabb)>) {
        let (mut ahead, length) = (motion.ahead, motion.ahead.length());
        if body.ccd == Ccd::Discrete && length > body.traits.max_margin {
            ahead = Travel {
                shift: ahead.shift * (body.traits.max_margin / length),
                swing: ahead.swing * (body.traits.max_margin / length),
            };
        }
        let fall = body.acceleration(self.gravity).length() * self.dt * self.dt + body.traits.min_margin;
        body.room = Real::INFINITY;
        for slot in chain(body.first_collider, |slot| self.colliders[slot].next) {
            let collider = &self.colliders[slot];
            let (margin, padding) =
                (Vec3::splat(fall + RESTING_MARGIN * collider.extent.thickness), padding(body, collider));
            let (low, high) = bounds(body, collider);
            let (swing, reach) = (Vec3::splat(ahead.swing), Vec3::splat(body.reach));
            let needed_low = (low - swing).max(-reach).min(low) + ahead.shift.min(Vec3::ZERO) - margin;
            let needed_high = (high + swing).min(reach).max(high) + ahead.shift.max(Vec3::ZERO) + margin;

            let fat = self.broad.fat(slot);
            let relative = |corner: [f32; 3]| (Vec3::from(corner.map(f64::from)) - body.position).to_real();
            let (mut fat_low, mut fat_high) = (relative(fat.low), relative(fat.high));
            let (below, above) = (needed_low - fat_low, fat_high - needed_high);
            // Far from the origin, rounding a box outwards widens it too.
            let grain = (body.position.abs().max_part() * 4.0 * f64::from(f32::EPSILON)) as Real;
            let baggy = (below + above).max_part() > 4.0 * padding + 2.0 * length + grain;
            if below.min(above).min_part() < 0.0 || baggy {
                // Room for one more step's travel, but not a bullet's.
                let lead = ahead.shift.min(reach).max(-reach);
                fat_low = needed_low + lead.min(Vec3::ZERO) - Vec3::splat(padding);
                fat_high = needed_high + lead.max(Vec3::ZERO) + Vec3::splat(padding);
                boxes.push((slot, placed(body, fat_low, fat_high)));
                motion.refitted = true;
            }
            body.room = body.room.at_most(((low - fat_low).min(fat_high - high) - margin).min_part()).at_most(padding);
        }
    }
}

fn padding(body: &Body, collider: &Collider) -> Real {
    if body.kind == BodyKind::Fixed { 0.0 } else { PADDING * collider.extent.reach }
}

/// Around the collider, from its body's centre of mass.
#[inline(always)]
fn bounds(body: &Body, collider: &Collider) -> (Vec3, Vec3) {
    let pose = collider.turned(body.rotation);
    let (low, high) = collider.shape.bounds(pose.rotation);
    (pose.position + low, pose.position + high)
}

fn placed(body: &Body, low: Vec3, high: Vec3) -> Aabb {
    Aabb::outward(body.position + low.to_f64(), body.position + high.to_f64())
}

/// The box of a collider that has just been added or moved. A step then fits it to the body's path.
pub fn first_box(body: &Body, collider: &Collider) -> Aabb {
    let ((low, high), padding) = (bounds(body, collider), Vec3::splat(padding(body, collider)));
    placed(body, low - padding, high + padding)
}
