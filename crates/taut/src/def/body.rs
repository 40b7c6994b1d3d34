//! Describes a body before it is added.

use std::sync::Arc;

use taut_core::check;
use taut_core::model::{Body, BodyProperties, Interner};
use taut_core::state::BodyState;

use crate::{Axis, BodyKind, Ccd, Error, Mass, Quat, Real, Vec3};

/// Describes a body for [`World::add_body`](crate::World::add_body), which checks it.
#[derive(Clone, Debug)]
pub struct BodyDef {
    body: Body,
    state: BodyState,
}

impl BodyDef {
    /// A body of this kind, at rest at the origin.
    pub fn new(kind: BodyKind) -> Self {
        Self { body: Body::new(kind), state: BodyState::default() }
    }

    /// A body that forces move. Until a collider or [`mass`](Self::mass) gives it a mass, it has that of
    /// `Mass::new(1.0, [0.1; 3])`.
    pub fn dynamic() -> Self {
        Self::new(BodyKind::Dynamic)
    }

    /// A body that keeps the velocity that you give it, whatever it meets.
    pub fn kinematic() -> Self {
        Self::new(BodyKind::Kinematic)
    }

    /// A body that never moves.
    pub fn fixed() -> Self {
        Self::new(BodyKind::Fixed)
    }

    fn with(mut self, edit: impl FnOnce(&mut Body)) -> Self {
        edit(&mut self.body);
        self
    }

    fn with_state(mut self, edit: impl FnOnce(&mut BodyState)) -> Self {
        edit(&mut self.state);
        self
    }

    fn with_properties(self, edit: impl FnOnce(&mut BodyProperties)) -> Self {
        self.with(|body| edit(Arc::make_mut(&mut body.properties)))
    }

    /// Sets the position of its frame in the world, in m.
    pub fn at(self, position: impl Into<Vec3<f64>>) -> Self {
        self.with_state(|state| state.position = position.into())
    }

    /// Sets its attitude.
    pub fn rotation(self, rotation: impl Into<Quat>) -> Self {
        self.with_state(|state| state.rotation = rotation.into())
    }

    /// Sets the velocity of its centre of mass, in m/s.
    pub fn linear_velocity(self, velocity: impl Into<Vec3>) -> Self {
        self.with_state(|state| state.linear = velocity.into())
    }

    /// Sets its spin, in rad/s along the world's axes.
    pub fn angular_velocity(self, velocity: impl Into<Vec3>) -> Self {
        self.with_state(|state| state.angular = velocity.into())
    }

    /// Gives its mass outright, in place of that from its colliders' density. To give only the kilograms, use
    /// [`ColliderDef::mass`](crate::ColliderDef::mass).
    pub fn mass(self, mass: Mass) -> Self {
        self.with_properties(|properties| properties.given_mass = Some(mass))
    }

    /// Sets the rates at which its linear and angular velocities decay, in 1/s.
    pub fn damping(self, linear: Real, angular: Real) -> Self {
        self.with_properties(|properties| {
            properties.linear_damping = linear;
            properties.angular_damping = angular;
        })
    }

    /// Multiplies the gravity that it feels.
    pub fn gravity_scale(self, scale: Real) -> Self {
        self.with(|body| body.gravity_scale = scale)
    }

    /// Keeps torques, contacts and joints from turning it. A spin that you set stays as it is.
    pub fn lock_rotation(self) -> Self {
        self.with_properties(|properties| properties.locked_rotation = true)
    }

    /// Keeps its centre of mass from moving along one of the world's axes, or the body from turning about one, while it is
    /// dynamic. Any velocity there is dropped.
    pub fn lock(self, axis: Axis) -> Self {
        self.with_properties(|properties| properties.locks = properties.locks.with(axis, true))
    }

    /// Keeps it in a plane, for a game in two dimensions. It [locks](Self::lock) the slide along `normal`, which is one of
    /// the world's axes, and the turns about the other two.
    pub fn planar(self, normal: Axis) -> Self {
        let [normal, first, second] = [0, 1, 2].map(|offset| (normal as usize + offset) % 3);
        self.lock(Axis::ALL[normal]).lock(Axis::ALL[3 + first]).lock(Axis::ALL[3 + second])
    }

    /// Sets whether it takes part in the simulation. See [`World::set_body_enabled`](crate::World::set_body_enabled).
    pub fn enabled(self, enabled: bool) -> Self {
        self.with_state(|state| state.disabled = !enabled)
    }

    /// Lets it sleep once all its points have been slower than this for half a second, in m/s, even if it would have moved on.
    /// The default, 0, leaves it to sleep only when it has come to rest.
    pub fn sleep_threshold(self, speed: Real) -> Self {
        self.with(|body| body.sleep_threshold = speed)
    }

    /// Sets whether it may fall asleep. By default it may.
    pub fn can_sleep(self, can_sleep: bool) -> Self {
        self.with(|body| body.can_sleep = can_sleep)
    }

    /// Sets how it is kept from tunnelling.
    pub fn ccd(self, ccd: Ccd) -> Self {
        self.with(|body| body.ccd = ccd)
    }

    /// Bounds its speculative margin, in m: how far ahead contacts are sought on account of its speed.
    /// By default the bounds are zero and infinity.
    pub fn speculative_margin(self, least: Real, greatest: Real) -> Self {
        self.with_properties(|properties| {
            properties.min_margin = least;
            properties.max_margin = greatest;
        })
    }

    /// Puts it in a group whose bodies never touch each other: the links of a robot, say.
    pub fn group(self, group: u32) -> Self {
        self.with_properties(|properties| properties.group = Some(group))
    }

    /// Gives it a [tolerance](crate::Settings::with_tolerance) in place of the world's. An island takes the least of its
    /// bodies'.
    pub fn tolerance(self, tolerance: impl Into<Option<Real>>) -> Self {
        self.with_properties(|properties| properties.tolerance = tolerance.into())
    }

    /// Gives it a [work budget](crate::Settings::with_work_budget) in place of the world's. An island takes the greatest
    /// of its bodies'.
    pub fn work_budget(self, work_budget: impl Into<Option<u32>>) -> Self {
        self.with_properties(|properties| properties.work_budget = work_budget.into())
    }

    /// Attaches a number of your own.
    pub fn user_data(self, user_data: u64) -> Self {
        self.with(|body| body.user_data = user_data)
    }

    pub(crate) fn build(self, interner: &mut Interner<BodyProperties>) -> Result<(Body, BodyState), Error> {
        let Self { mut body, mut state } = self;
        check::position(state.position)?;
        state.rotation = check::rotation("rotation", state.rotation)?;
        body.check_velocity(state.linear, state.angular)?;
        body.check()?;
        body.properties = interner.intern(*body.properties);
        Ok((body, state))
    }
}
