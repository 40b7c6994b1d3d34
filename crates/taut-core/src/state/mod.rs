//! What time changes and the user can see: poses, velocities, counted turns, forces and sleep.

use crate::arena::{Arena, NONE};
use crate::model::Joint;
use crate::rewind::{Tracked, rewind};
use crate::{Pose, Quat, Real, Vec3};

#[derive(Clone, Default)]
pub struct State {
    /// One for each body slot.
    pub bodies: Tracked<BodyState>,
    /// One for each joint slot.
    pub joints: Tracked<JointState>,
    /// The bodies of each sleeping island.
    pub sleeping_islands: Arena<Vec<u32>>,
    pub last_step: Option<LastStep>,
}

rewind!(State => SavedState {
    tracked { bodies: Tracked<BodyState>, joints: Tracked<JointState>, sleeping_islands: Arena<Vec<u32>> }
    copied { last_step: Option<LastStep> }
});

impl State {
    /// A hash of every bit of every body's pose and velocity, and of which are disabled. It is a sum over the bodies, so only
    /// those that changed are read.
    pub fn hash(&self) -> u64 {
        self.bodies.sum(|slot, body| body.hash(slot))
    }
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
    /// Zero for the default, which an empty slot holds.
    #[inline]
    fn hash(&self, slot: usize) -> u64 {
        const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
        if self.position == Vec3::default() && self.rotation == Quat::IDENTITY && !self.is_moving() && !self.disabled {
            return 0;
        }
        // Each round is one-to-one, so a change in one number always shows. Adding zero makes the two zeros one.
        let mix = |hash: u64, number: f64| (hash ^ (number + 0.0).to_bits()).rotate_left(29).wrapping_mul(ODD);
        let mut hash = (2 * slot as u64 + u64::from(self.disabled) + 1).wrapping_mul(ODD);
        for vector in [self.position, self.linear.to_f64(), self.angular.to_f64()] {
            hash = vector.to_array().into_iter().fold(hash, mix);
        }
        hash = self.rotation.to_f64().to_array().into_iter().fold(hash, mix);
        (hash ^ hash >> 32).wrapping_mul(ODD)
    }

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
