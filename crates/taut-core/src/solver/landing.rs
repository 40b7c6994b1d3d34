//! Writes a body's new state, and makes it ready for the next step.

use super::{Step, flight};
use crate::body::Travel;
use crate::check::FARTHEST;
use crate::collision::bvh::Aabb;
use crate::math::Num;
use crate::{Ccd, Quat, Real, Vec3};

/// A body may sleep below this speed, in m/s for each √m of its reach: the speed of a fall through 1e-5 of its size.
const SLEEP_SPEED: Real = 0.014;
/// Beyond this, in m/s or rad/s, a body has diverged. The solver's products would soon overflow.
pub const FASTEST: Real = 1e9;

/// Where a body ends a step.
#[derive(Clone, Copy)]
pub struct Landing {
    /// Of the centre of mass.
    pub shift: Vec3<f64>,
    /// How far it turned, in rad.
    pub angle: Real,
    pub rotation: Quat,
    pub linear: Vec3,
    pub angular: Vec3,
    /// Whether its manifolds' separations were left behind, and so must be rebuilt.
    pub stale: bool,
}

/// What one thread leaves for the world to do, on cache lines of its own.
#[derive(Default)]
#[repr(align(128))]
pub struct Outbox {
    /// Colliders' new fat boxes.
    pub boxes: Vec<(u32, Aabb)>,
    /// Bodies that went where their contacts were not sought.
    pub strays: Vec<u32>,
    /// Bodies that turned non-finite. They keep their last pose.
    pub lost: Vec<u32>,
}

impl AsMut<Vec<(u32, Aabb)>> for Outbox {
    fn as_mut(&mut self) -> &mut Vec<(u32, Aabb)> {
        &mut self.boxes
    }
}

impl Step<'_> {
    /// Ends the step of a body that constraints pushed.
    pub fn land(&self, slot: u32, landing: Landing, outbox: &mut Outbox) {
        let body = self.bodies.own(slot as usize);
        if std::mem::take(&mut body.flying) {
            (body.residue, body.momentum) = ([Vec3::ZERO; 2], Vec3::default());
        }
        self.settle(slot, landing, outbox);
    }

    /// Moves a body that nothing pushed.
    pub fn fly(&self, slot: u32, outbox: &mut Outbox) {
        let body = self.bodies.own(slot as usize);
        body.flying = true;
        let landing = flight::fly(body, self.settings.gravity, self.timing.dt);
        self.settle(slot, landing, outbox);
    }

    #[inline(always)]
    fn settle(&self, slot: u32, landing: Landing, outbox: &mut Outbox) {
        let (body, motion) = (self.bodies.own(slot as usize), self.motions.own(slot as usize));
        let (position, speed, spin) =
            (body.position + landing.shift, landing.linear.length(), landing.angular.length());
        (body.force, body.torque) = (Vec3::ZERO, Vec3::ZERO);
        // Written so that a NaN fails.
        let sound =
            speed + spin + landing.rotation.w.abs() < FASTEST && position.length_squared() < 4.0 * FARTHEST * FARTHEST;
        if !sound {
            body.rest_time = 0.0;
            return outbox.lost.push(slot);
        }
        (body.position, body.rotation) = (position, landing.rotation);
        (body.linear, body.angular) = (landing.linear.flushed(), landing.angular.flushed());

        let past = Travel { shift: landing.shift.to_real(), swing: landing.angle.at_most(2.0) * body.swing };
        // A contact that is off centre lets a fast body through by spinning it, with little change of path.
        let foreseen = if past.swing > 0.5 * body.thickness { Vec3::ZERO } else { motion.ahead.shift };
        let unforeseen =
            (past.shift - motion.ahead.shift).length_squared().at_least((past.shift - foreseen).length_squared());
        let strayed = unforeseen > body.thickness * body.thickness;
        if strayed && body.ccd == Ccd::Continuous && body.is_dynamic() {
            outbox.strays.push(slot);
        }
        (motion.past, motion.stale, motion.refitted) = (past, landing.stale, false);
        body.room -= past.length();
        self.fitter.fit(body, motion, &mut outbox.boxes);

        // With nothing to stop it, a body in flight is at rest only if it does not move at all.
        let fastest = speed + spin * body.reach;
        let resting = fastest * fastest <= if body.flying { 0.0 } else { SLEEP_SPEED * SLEEP_SPEED * body.reach };
        body.rest_time = if resting && body.can_sleep { body.rest_time + self.timing.dt } else { 0.0 };
    }
}
