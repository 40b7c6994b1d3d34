//! What time changes and the user can see: poses, velocities, counted turns, forces and sleep.

use crate::aligned::AlignedVec;
use crate::arena::{Arena, NONE};
use crate::model::Joint;
use crate::{Pose, Quat, Real, Vec3};

#[derive(Clone, Default)]
pub struct State {
    /// One for each body slot.
    pub bodies: AlignedVec<BodyState>,
    /// One for each joint slot.
    pub joints: Vec<JointState>,
    /// The bodies of each sleeping island.
    pub sleeping_islands: Arena<Vec<u32>>,
    pub last_step: Option<LastStep>,
}

#[derive(Clone, Copy, Debug)]
pub struct LastStep {
    /// In s.
    pub dt: Real,
    /// The substep length, in s, that the default stiffness has eased to.
    pub eased_substep: Real,
}

/// The motion of a body's inertial frame: its centre of mass and its principal axes.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
pub struct BodyState {
    pub position: Vec3<f64>,
    pub rotation: Quat,
    pub linear: Vec3,
    pub angular: Vec3,
    /// Applied for the next step.
    pub force: Vec3,
    pub torque: Vec3,
    /// How long it has been slow, with no steady motion in its island.
    pub rest_time: Real,
    /// `NONE` unless it is asleep.
    pub sleeping_island: u32,
    /// Whether it turned non-finite, and was taken out of the simulation.
    pub diverged: bool,
    /// Whether the user took it out of the simulation.
    pub disabled: bool,
}

impl Default for BodyState {
    fn default() -> Self {
        Self {
            position: Vec3::default(),
            rotation: Quat::IDENTITY,
            linear: Vec3::ZERO,
            angular: Vec3::ZERO,
            force: Vec3::ZERO,
            torque: Vec3::ZERO,
            rest_time: 0.0,
            sleeping_island: NONE,
            diverged: false,
            disabled: false,
        }
    }
}

impl BodyState {
    /// The inertial frame in the world.
    #[inline]
    pub fn inertial_pose(&self) -> Pose<f64> {
        Pose { position: self.position, rotation: self.rotation.to_f64() }
    }

    /// Moves it so that `frame`, which is within the inertial frame, has this pose in the world.
    pub fn place(&mut self, frame: Pose, pose: Pose<f64>) {
        self.rotation = if frame.rotation == Quat::IDENTITY {
            pose.rotation.to_real()
        } else {
            (pose.rotation * frame.rotation.to_f64().inverse()).normalized().to_real()
        };
        self.position = pose.position - self.rotation.to_f64().rotate(frame.position.to_f64());
    }

    #[inline]
    pub fn velocity_at(&self, point: Vec3<f64>) -> Vec3 {
        self.linear + self.angular.cross((point - self.position).to_real())
    }

    /// Whether it takes part in the simulation, awake or not.
    #[inline]
    pub fn is_simulated(&self) -> bool {
        !(self.diverged || self.disabled)
    }

    pub fn is_asleep(&self) -> bool {
        self.sleeping_island != NONE
    }

    #[inline]
    pub fn is_moving(&self) -> bool {
        self.linear != Vec3::ZERO || self.angular != Vec3::ZERO
    }

    pub fn stop(&mut self) {
        self.linear = Vec3::ZERO;
        self.angular = Vec3::ZERO;
    }

    pub fn add_force_at(&mut self, force: Vec3, point: Vec3<f64>) {
        self.force += force;
        self.torque += (point - self.position).to_real().cross(force);
    }

    #[inline]
    pub fn clear_forces(&mut self) {
        self.force = Vec3::ZERO;
        self.torque = Vec3::ZERO;
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct JointState {
    /// Each coordinate's mean force on the second body over the last step. A relation has one coordinate.
    pub loads: [Real; 6],
    /// The three angles when last measured, which tell how many whole turns they have made.
    pub turns: [Real; 3],
    /// For the same purpose, the positions of a coupling's leader and follower.
    pub coupled: [Real; 2],
}

impl JointState {
    /// Puts each locked turn where its lock holds it.
    pub fn follow_locks(&mut self, joint: &Joint) {
        for axis in (3..6).filter(|axis| joint.layout.locked & 1 << axis != 0) {
            self.turns[axis - 3] = joint.rest(axis);
        }
    }

    #[inline]
    pub fn turns_f64(&self) -> [f64; 3] {
        self.turns.map(|turn| turn as f64)
    }
}
