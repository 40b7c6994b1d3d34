//! Predicts each body's path, and keeps its colliders' fat boxes around that path.

use super::BodyView;
use crate::cache::Travel;
use crate::collision::broad::BroadPhase;
use crate::collision::bvh::Aabb;
use crate::contact::RESTING_MARGIN;
use crate::dynamics::RigidBody;
use crate::math::Num;
use crate::model::{BodyKind, Ccd, Collider, Model};
use crate::{Real, Vec3};

/// The padding of a fat box, as a share of the collider's reach. More means fewer searches and more idle pairs.
const PADDING: Real = 0.08;

pub(super) struct Predictor<'a> {
    model: &'a Model,
    broad: &'a BroadPhase,
    pub gravity: Vec3,
    pub dt: Real,
}

impl<'a> Predictor<'a> {
    pub fn new(model: &'a Model, broad: &'a BroadPhase, dt: Real) -> Self {
        Self { model, broad, gravity: model.settings.gravity, dt }
    }

    /// Sets the body's travel ahead, and adds to `boxes` any new ones that it calls for.
    #[inline(always)]
    pub fn predict(&self, body: &mut BodyView, boxes: &mut Vec<(u32, Aabb)>) {
        // Whatever holds a body up also cancels its weight.
        let acceleration = body.rigid().acceleration(if body.cache.flying { self.gravity } else { Vec3::ZERO });
        let shift = (body.state.linear + acceleration * (0.5 * self.dt)) * self.dt;
        let swing = body.model.swing_in(body.state.angular.length() * self.dt);
        body.motion.ahead = Travel { shift, swing };
        if body.cache.clearance <= body.motion.ahead.length() {
            self.refit(body, boxes);
        }
    }

    #[inline(never)]
    fn refit(&self, view: &mut BodyView, boxes: &mut Vec<(u32, Aabb)>) {
        let body = RigidBody { model: view.model, state: view.state };
        let properties = &body.model.properties;
        let mut ahead = view.motion.ahead;
        let length = ahead.length();
        if body.model.ccd == Ccd::Discrete && length > properties.max_margin {
            let share = properties.max_margin / length;
            ahead = Travel { shift: ahead.shift * share, swing: ahead.swing * share };
        }
        let fall = body.acceleration(self.gravity).length() * self.dt * self.dt + properties.min_margin;
        let swing = Vec3::splat(ahead.swing);
        let reach = Vec3::splat(body.model.reach);
        let mut clearance = Real::INFINITY;
        for slot in self.model.colliders_of(view.slot) {
            let collider = &self.model.colliders[slot];
            let margin = Vec3::splat(fall + RESTING_MARGIN * collider.extent.thickness);
            let padding = padding(body, collider);
            // Idle pairs cost little in an island that finds its own contacts.
            let (low, high) = bounds(body, collider, view.motion.searcher != 0);
            let needed_low = (low - swing).max(-reach).min(low) + ahead.shift.min(Vec3::ZERO) - margin;
            let needed_high = (high + swing).min(reach).max(high) + ahead.shift.max(Vec3::ZERO) + margin;

            let relative = |corner: [f32; 3]| (Vec3::from(corner.map(f64::from)) - body.state.position).to_real();
            let mut fat_low = relative(self.broad.fat(slot).low);
            let mut fat_high = relative(self.broad.fat(slot).high);
            let below = needed_low - fat_low;
            let above = fat_high - needed_high;
            // Far from the origin, rounding a box outwards widens it too.
            let rounding = (body.state.position.abs().max_part() * 4.0 * f64::from(f32::EPSILON)) as Real;
            let too_large = (below + above).max_part() > 4.0 * padding + 2.0 * length + rounding;
            if below.min(above).min_part() < 0.0 || too_large {
                // Room for one more step's travel, but not a bullet's.
                let lead = ahead.shift.min(reach).max(-reach);
                fat_low = needed_low + lead.min(Vec3::ZERO) - Vec3::splat(padding);
                fat_high = needed_high + lead.max(Vec3::ZERO) + Vec3::splat(padding);
                boxes.push((slot, placed(body, fat_low, fat_high)));
                view.motion.refitted = true;
            }
            clearance = clearance.at_most(((low - fat_low).min(fat_high - high) - margin).min_part()).at_most(padding);
        }
        view.cache.clearance = clearance;
    }
}

fn padding(body: RigidBody, collider: &Collider) -> Real {
    if body.model.kind == BodyKind::Fixed { 0.0 } else { PADDING * collider.extent.reach }
}

/// Around the collider, from its body's centre of mass.
#[inline(always)]
fn bounds(body: RigidBody, collider: &Collider, is_rough: bool) -> (Vec3, Vec3) {
    let pose = collider.turned(body.state.rotation);
    let (low, high) =
        if is_rough { collider.shape.rough_bounds(pose.rotation) } else { collider.shape.bounds(pose.rotation) };
    (pose.position + low, pose.position + high)
}

fn placed(body: RigidBody, low: Vec3, high: Vec3) -> Aabb {
    Aabb::outward(body.state.position + low.to_f64(), body.state.position + high.to_f64())
}

/// The box of a collider that has just been added or moved. A step then fits it to the body's path.
pub fn first_box(body: RigidBody, collider: &Collider) -> Aabb {
    let (low, high) = bounds(body, collider, false);
    let padding = Vec3::splat(padding(body, collider));
    placed(body, low - padding, high + padding)
}
