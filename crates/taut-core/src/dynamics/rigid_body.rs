//! A body's model and state, read together.

use crate::math::{Mat3, Sym3};
use crate::model::{Body, Model};
use crate::state::{BodyState, State};
use crate::threads::prefetch;
use crate::{Pose, Real, Vec3};

/// All the bodies, by slot.
#[derive(Clone, Copy)]
pub struct Bodies<'a> {
    pub models: &'a [Body],
    pub states: &'a [BodyState],
}

impl<'a> Bodies<'a> {
    #[inline(always)]
    pub fn new(model: &'a Model, state: &'a State) -> Self {
        Self { models: &model.bodies.items, states: &state.bodies }
    }

    #[inline(always)]
    pub fn get(&self, slot: u32) -> RigidBody<'a> {
        RigidBody { model: &self.models[slot as usize], state: &self.states[slot as usize] }
    }

    /// Hints that a body will soon be used.
    #[inline(always)]
    pub fn prefetch(&self, slot: u32) {
        prefetch(self.models.as_ptr().wrapping_add(slot as usize), 0..size_of::<Body>() / 64);
        prefetch(self.states.as_ptr().wrapping_add(slot as usize), 0..size_of::<BodyState>() / 64);
    }
}

#[derive(Clone, Copy)]
pub struct RigidBody<'a> {
    pub model: &'a Body,
    pub state: &'a BodyState,
}

impl RigidBody<'_> {
    /// The user's frame in the world.
    #[inline]
    pub fn pose(self) -> Pose<f64> {
        let frame = self.model.properties.frame;
        if frame == Pose::IDENTITY { self.state.inertial_pose() } else { self.state.inertial_pose() * frame.to_f64() }
    }

    /// R I⁻¹ Rᵀ, less what its locks take.
    #[inline]
    pub fn world_inverse_inertia(self) -> Sym3 {
        if self.model.locks.any_angular() {
            let axes = Mat3::from_rotation(self.state.rotation.to_f64());
            return self.model.locks.inverse_inertia(axes.spread(self.model.inverse_inertia.to_f64())).to_real();
        }
        Mat3::from_rotation(self.state.rotation).spread(self.model.inverse_inertia)
    }

    /// From gravity and applied forces.
    #[inline(always)]
    pub fn acceleration(self, gravity: Vec3) -> Vec3 {
        if !self.model.is_dynamic() {
            return Vec3::ZERO;
        }
        let free = gravity * self.model.gravity_scale + self.state.force * self.model.inverse_mass;
        if self.model.locks.any() { self.model.locks.project_linear(free) } else { free }
    }

    /// 1/m + (r × d)ᵀ I⁻¹ (r × d): the speed that a point gains along a unit direction for each N·s applied there.
    pub fn inverse_effective_mass(self, point: Vec3<f64>, direction: Vec3) -> Real {
        let lever = (point - self.state.position).to_real().cross(direction);
        if self.model.locks.any() {
            let sliding = self.model.inverse_mass * self.model.locks.project_linear(direction).length_squared();
            return sliding + lever.dot(self.world_inverse_inertia() * lever);
        }
        let lever = self.state.rotation.unrotate(lever);
        self.model.inverse_mass + lever.scaled(self.model.inverse_inertia).dot(lever)
    }
}
