//! Reads a body.

use taut_core::arena::NONE;
use taut_core::dynamics::RigidBody;
use taut_core::state::BodyState;

use super::{BodyRef, ColliderRef, JointRef};
use crate::{Axis, BodyId, BodyKind, Ccd, Mass, Pose, Quat, Real, Vec3};

impl<'a> BodyRef<'a> {
    fn rigid(&self) -> RigidBody<'a> {
        self.world.rigid(self.slot)
    }

    fn state(&self) -> &'a BodyState {
        &self.world.state.bodies[self.slot as usize]
    }

    /// What moves it.
    pub fn kind(&self) -> BodyKind {
        self.rigid().model.kind
    }

    /// Its own [tolerance](crate::BodyDef::tolerance), if it has one.
    pub fn tolerance(&self) -> Option<Real> {
        self.rigid().model.properties.tolerance
    }

    /// Its own [work budget](crate::BodyDef::work_budget), if it has one.
    pub fn work_budget(&self) -> Option<u32> {
        self.rigid().model.properties.work_budget
    }

    /// Its frame in the world.
    pub fn pose(&self) -> Pose<f64> {
        self.rigid().pose()
    }

    /// The origin of its frame in the world, in m.
    pub fn position(&self) -> Vec3<f64> {
        self.pose().position
    }

    /// Its attitude.
    pub fn rotation(&self) -> Quat {
        self.pose().rotation.to_real()
    }

    /// Its centre of mass in the world, in m. For a body that is not dynamic, its origin.
    pub fn center_of_mass(&self) -> Vec3<f64> {
        self.state().position
    }

    /// The velocity of its centre of mass, in m/s.
    pub fn linear_velocity(&self) -> Vec3 {
        self.state().linear
    }

    /// Its spin, in rad/s along the world's axes.
    pub fn angular_velocity(&self) -> Vec3 {
        self.state().angular
    }

    /// The velocity, in m/s, of its material at a point of the world.
    pub fn velocity_at(&self, point: impl Into<Vec3<f64>>) -> Vec3 {
        self.state().velocity_at(point.into())
    }

    /// The mass that it has while it is dynamic.
    pub fn mass(&self) -> Mass {
        self.world.mass_of(self.slot)
    }

    /// About its centre of mass, in kg·m²/s along the world's axes. Zero unless it is dynamic.
    pub fn angular_momentum(&self) -> Vec3 {
        let RigidBody { model, state } = self.rigid();
        state.rotation.rotate(state.rotation.unrotate(state.angular).scaled(model.inertia()))
    }

    /// In J. Zero unless it is dynamic.
    pub fn kinetic_energy(&self) -> Real {
        let RigidBody { model, state } = self.rigid();
        let moving = if model.is_dynamic() { state.linear.length_squared() / model.inverse_mass } else { 0.0 };
        0.5 * (moving + self.angular_momentum().dot(state.angular))
    }

    /// Whether it is a dynamic body that is asleep.
    pub fn is_asleep(&self) -> bool {
        self.state().is_asleep()
    }

    /// Whether it has [diverged](crate::Event::Diverged), and takes no part in the simulation.
    pub fn has_diverged(&self) -> bool {
        self.state().diverged
    }

    /// Its colliders, the newest first.
    pub fn colliders(&self) -> impl Iterator<Item = ColliderRef<'a>> + use<'a> {
        let world = self.world;
        world.model.colliders_of(self.slot).map(move |slot| ColliderRef { world, slot })
    }

    /// Its joints.
    pub fn joints(&self) -> impl Iterator<Item = JointRef<'a>> + use<'a> {
        let world = self.world;
        world.model.joints_of[self.slot as usize].iter().map(move |&slot| JointRef { world, slot })
    }

    /// Whether it is [enabled](crate::World::set_body_enabled).
    pub fn is_enabled(&self) -> bool {
        !self.state().disabled
    }

    /// The rates at which its linear and angular velocities decay, in 1/s.
    pub fn damping(&self) -> (Real, Real) {
        (self.rigid().model.properties.linear_damping, self.rigid().model.properties.angular_damping)
    }

    /// What multiplies the gravity that it feels.
    pub fn gravity_scale(&self) -> Real {
        self.rigid().model.gravity_scale
    }

    /// How it is kept from tunnelling.
    pub fn ccd(&self) -> Ccd {
        self.rigid().model.ccd
    }

    /// The least and the greatest speculative margin, in m.
    pub fn speculative_margin(&self) -> (Real, Real) {
        (self.rigid().model.properties.min_margin, self.rigid().model.properties.max_margin)
    }

    /// Its [group](crate::BodyDef::group), if it is in one.
    pub fn group(&self) -> Option<u32> {
        self.rigid().model.properties.group
    }

    /// Whether it is [locked](crate::BodyDef::lock) along or about one of the world's axes.
    pub fn is_locked(&self, axis: Axis) -> bool {
        self.rigid().model.properties.locks.has(axis as usize)
    }

    /// Whether it is [kept from turning](crate::BodyDef::lock_rotation).
    pub fn is_rotation_locked(&self) -> bool {
        self.rigid().model.properties.locked_rotation
    }

    /// Whether it may fall asleep.
    pub fn can_sleep(&self) -> bool {
        self.rigid().model.can_sleep
    }

    /// Its [sleep threshold](crate::BodyDef::sleep_threshold), in m/s.
    pub fn sleep_threshold(&self) -> Real {
        self.rigid().model.sleep_threshold
    }

    /// The mass that it was given outright, if any.
    pub fn given_mass(&self) -> Option<Mass> {
        self.rigid().model.properties.given_mass
    }

    /// Its inverse inertia along the world's axes, in 1/(kg·m²), less what its locks take. Zero unless it is dynamic.
    pub fn inverse_inertia(&self) -> [[Real; 3]; 3] {
        let inverse = self.rigid().world_inverse_inertia();
        [Vec3::X, Vec3::Y, Vec3::Z].map(|axis| (inverse * axis).to_array())
    }

    /// The force applied for the next step, in N.
    pub fn applied_force(&self) -> Vec3 {
        self.state().force
    }

    /// The torque applied for the next step, in N·m about its centre of mass.
    pub fn applied_torque(&self) -> Vec3 {
        self.state().torque
    }

    /// The bodies with which it has a [collision exception](crate::World::set_collision_exception).
    pub fn collision_exceptions(&self) -> impl Iterator<Item = BodyId> + use<'a> {
        let world = self.world;
        world.model.exceptions.range([self.slot, 0]..=[self.slot, NONE]).map(move |&[_, other]| world.body_id(other))
    }

    /// The low and high corners of the box around its colliders, in m in the world. `None` if it has none.
    pub fn bounds(&self) -> Option<(Vec3<f64>, Vec3<f64>)> {
        self.colliders().map(|collider| collider.bounds()).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
    }
}
