//! Holds joints to their speed limits.
//!
//! A world caps only its motors. So an axis that has passed its limit gets, for one step at a time, a motor that runs
//! at the limit, for as long as that motor has to brake.

use taut_scene as plain;

use super::joints;
use crate::joint::Motor;
use crate::{Axis, Drive, Error, JointId, JointRef, Real, Stiffness, World};

/// A speed within this share of the limit is at it.
const TOLERANCE: Real = 1e-3;

/// The brake is this many times as strong as it last had to be, which bounds its push if the load goes away.
const HEADROOM: Real = 2.0;

#[derive(Clone, Default)]
pub(super) struct SpeedLimits(Vec<SpeedLimit>);

#[derive(Clone)]
struct SpeedLimit {
    joint: JointId,
    axis: Axis,
    limit: Real,
    /// The force that the brake needed in the last step, if the axis still needs braking.
    braking_force: Option<Real>,
    /// During a step with the brake on: the axis's own drive, and the sign of its velocity.
    replaced: Option<(Drive, Real)>,
}

impl SpeedLimits {
    pub fn add(&mut self, joint: JointId, source: &plain::Joint) {
        let axes = joints::axes(source.kind).iter().zip(&source.axes);
        for (&axis, given) in axes.filter(|(_, given)| given.speed_limit.is_finite()) {
            let limit = given.speed_limit as Real;
            self.0.push(SpeedLimit { joint, axis, limit, braking_force: None, replaced: None });
        }
    }

    /// Steps the world with the brakes on, and leaves every drive as it was.
    pub fn step(&mut self, world: &mut World, dt: Real) -> Result<(), Error> {
        self.0.iter_mut().try_for_each(|limit| limit.engage(world))?;
        let stepped = world.step(dt).map(drop);
        self.0.iter_mut().try_for_each(|limit| limit.release(world))?;
        stepped
    }
}

impl SpeedLimit {
    fn engage(&mut self, world: &mut World) -> Result<(), Error> {
        let braking_force = self.braking_force.take();
        let Ok(joint) = world.joint(self.joint) else { return Ok(()) };
        let velocity = joint.velocity(self.axis);
        let excess = velocity.abs() - self.limit;
        let max_force = match braking_force {
            _ if excess > TOLERANCE * self.limit => Real::INFINITY,
            Some(force) if excess > -TOLERANCE * self.limit => HEADROOM * force,
            _ => return Ok(()),
        };
        let own = joint.drive(self.axis);
        self.replaced = Some((own, velocity.signum()));
        let brake = own.with_velocity(self.limit.copysign(velocity)).with_max_speed(self.limit);
        world.set_drive(self.joint, self.axis, brake.with_max_force(max_force))
    }

    fn release(&mut self, world: &mut World) -> Result<(), Error> {
        let Some((own, sign)) = self.replaced.take() else { return Ok(()) };
        let Ok(joint) = world.joint(self.joint) else { return Ok(()) };
        // Both are counted along the motion. The axis's own motor takes over once it pushes no harder than the brake.
        let own_force = match own.motor {
            Motor::Off => 0.0,
            Motor::Force(force) => (force * sign).clamp(-own.max_force, own.max_force),
            Motor::Position(_) | Motor::Velocity(_) => -own.max_force,
        };
        let brake_force = passive_force(&joint, self.axis).map(|passive| (joint.effort(self.axis) - passive) * sign);
        self.braking_force = brake_force.filter(|&force| force < own_force).map(|force| force.abs() + own_force.abs());
        world.set_drive(self.joint, self.axis, own)
    }
}

/// The force of an axis's spring, damper and friction. That of a spring given by its frequency is not known.
fn passive_force(joint: &JointRef, axis: Axis) -> Option<Real> {
    let drive = joint.drive(axis);
    let velocity = joint.velocity(axis);
    let spring = match drive.spring {
        None => 0.0,
        Some((rest, Stiffness::Physical { stiffness, damping })) => {
            stiffness * (rest - joint.position(axis) as Real) - damping * velocity
        }
        Some((_, Stiffness::Tuned(_))) => return None,
    };
    Some(spring - drive.damping * velocity - drive.friction.copysign(velocity))
}
