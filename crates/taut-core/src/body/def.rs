//! Describes a body before it is added.

use std::sync::Arc;

use super::{Body, BodyKind, BodyTraits, Ccd, Mass};
use crate::id::NONE;
use crate::recent::RecentTraits;
use crate::{Error, Pose, Quat, Real, Vec3, check};

/// Describes a body for [`World::add_body`](crate::World::add_body), which checks it.
#[derive(Clone, Debug)]
pub struct BodyDef(Body);

impl BodyDef {
    /// A body of this kind, at rest at the origin.
    pub fn new(kind: BodyKind) -> Self {
        Self(Body {
            position: Vec3::default(),
            rotation: Quat::IDENTITY,
            linear: Vec3::ZERO,
            angular: Vec3::ZERO,
            inverse_mass: 0.0,
            inverse_inertia: Vec3::ZERO,
            force: Vec3::ZERO,
            torque: Vec3::ZERO,
            gravity_scale: 1.0,
            reach: 0.0,
            swing: 0.0,
            thickness: 0.0,
            room: 0.0,
            rest_time: 0.0,
            first_collider: NONE,
            kind,
            ccd: Ccd::Continuous,
            can_sleep: true,
            flying: false,
            residue: [Vec3::ZERO; 2],
            momentum: Vec3::default(),
            first_pair: NONE,
            bed: NONE,
            direct: Default::default(),
            edited: false,
            isolated: false,
            traits: Arc::new(BodyTraits {
                frame: Pose::IDENTITY,
                linear_damping: 0.0,
                angular_damping: 0.0,
                min_margin: 0.0,
                max_margin: Real::INFINITY,
                group: None,
                locked_rotation: false,
                given_mass: None,
            }),
            joints: Vec::new(),
            user_data: 0,
        })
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
        edit(&mut self.0);
        self
    }

    fn with_traits(self, edit: impl FnOnce(&mut BodyTraits)) -> Self {
        self.with(|body| edit(Arc::make_mut(&mut body.traits)))
    }

    /// Sets the position of its frame in the world, in m.
    pub fn at(self, position: impl Into<Vec3<f64>>) -> Self {
        self.with(|body| body.position = position.into())
    }

    /// Sets its attitude.
    pub fn rotation(self, rotation: impl Into<Quat>) -> Self {
        self.with(|body| body.rotation = rotation.into())
    }

    /// Sets the velocity of its centre of mass, in m/s.
    pub fn linear_velocity(self, velocity: impl Into<Vec3>) -> Self {
        self.with(|body| body.linear = velocity.into())
    }

    /// Sets its spin, in rad/s along the world's axes.
    pub fn angular_velocity(self, velocity: impl Into<Vec3>) -> Self {
        self.with(|body| body.angular = velocity.into())
    }

    /// Gives its mass outright, in place of that from its colliders' density. To give only the kilograms, use
    /// [`ColliderDef::mass`](crate::ColliderDef::mass).
    pub fn mass(self, mass: Mass) -> Self {
        self.with_traits(|traits| traits.given_mass = Some(mass))
    }

    /// Sets the rates at which its linear and angular velocities decay, in 1/s.
    pub fn damping(self, linear: Real, angular: Real) -> Self {
        self.with_traits(|traits| (traits.linear_damping, traits.angular_damping) = (linear, angular))
    }

    /// Multiplies the gravity that it feels.
    pub fn gravity_scale(self, scale: Real) -> Self {
        self.with(|body| body.gravity_scale = scale)
    }

    /// Keeps torques, contacts and joints from turning it.
    pub fn lock_rotation(self) -> Self {
        self.with_traits(|traits| traits.locked_rotation = true)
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
        self.with_traits(|traits| (traits.min_margin, traits.max_margin) = (least, greatest))
    }

    /// Puts it in a group whose bodies never touch each other: the links of a robot, say.
    pub fn group(self, group: u32) -> Self {
        self.with_traits(|traits| traits.group = Some(group))
    }

    /// Attaches a number of your own.
    pub fn user_data(self, user_data: u64) -> Self {
        self.with(|body| body.user_data = user_data)
    }

    pub fn build(self, recent: &mut RecentTraits) -> Result<Body, Error> {
        let mut body = self.0;
        check::position(body.position)?;
        body.rotation = check::rotation("rotation", body.rotation)?;
        check::finite_vector("linear velocity", body.linear, "m/s")?;
        check::finite_vector("angular velocity", body.angular, "rad/s")?;
        check::not_negative("linear damping", body.traits.linear_damping, "1/s")?;
        check::not_negative("angular damping", body.traits.angular_damping, "1/s")?;
        check::finite("gravity scale", body.gravity_scale, "")?;
        check::not_negative("least speculative margin", body.traits.min_margin, "m")?;
        check::cap("greatest speculative margin", body.traits.max_margin, "m")?;
        if body.traits.max_margin < body.traits.min_margin {
            let cure = format!("give at least the least margin, {} m", body.traits.min_margin);
            return Err(Error::invalid(
                "greatest speculative margin",
                format_args!("{} m", body.traits.max_margin),
                cure,
            ));
        }
        if body.kind == BodyKind::Fixed && (body.linear != Vec3::ZERO || body.angular != Vec3::ZERO) {
            return Err(Error::invalid("velocity", "not zero, but the body is fixed", "make the body kinematic"));
        }
        body.traits.given_mass.as_ref().map_or(Ok(()), Mass::check)?;
        body.traits = recent.bodies.share(*body.traits);
        Ok(body)
    }
}
