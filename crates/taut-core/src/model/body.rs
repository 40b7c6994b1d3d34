//! Rigid bodies.
//!
//! Inside the engine a body is placed by its inertial frame, which is its centre of mass and its principal axes, so that
//! its inertia is three numbers. The frame that the user gave it is kept as an offset from that.

use std::sync::Arc;

use super::{BodyKind, Ccd, Interner, Locks, Mass};
use crate::arena::NONE;
use crate::math::Num;
use crate::{Error, Pose, Real, Vec3, check};

#[derive(Clone, Debug)]
#[repr(C, align(64))]
pub struct Body {
    /// Zero unless dynamic.
    pub inverse_mass: Real,
    /// About the principal axes. Zero unless dynamic and free to turn.
    pub inverse_inertia: Vec3,
    pub gravity_scale: Real,
    /// The distance to its farthest point.
    pub reach: Real,
    /// How far its surface can move for each radian that it turns: zero for a centred sphere.
    pub swing: Real,
    /// Half the least width of its thinnest collider.
    pub thickness: Real,
    /// The speed, in m/s, under which it counts as at rest wherever it is heading.
    pub sleep_threshold: Real,
    pub first_collider: u32,
    pub kind: BodyKind,
    pub ccd: Ccd,
    pub can_sleep: bool,
    /// Those of its properties while it is dynamic, and else none.
    pub locks: Locks,
    pub properties: Arc<BodyProperties>,
    pub user_data: u64,
}

/// What is mostly the same in many bodies, which share it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BodyProperties {
    /// The user's frame within the inertial one.
    pub frame: Pose,
    pub linear_damping: Real,
    pub angular_damping: Real,
    pub min_margin: Real,
    pub max_margin: Real,
    pub group: Option<u32>,
    pub locked_rotation: bool,
    pub locks: Locks,
    pub given_mass: Option<Mass>,
    /// In place of the world's.
    pub tolerance: Option<Real>,
    /// In place of the world's.
    pub work_budget: Option<u32>,
}

impl Body {
    /// The most that a turn by this angle moves its surface, in m.
    #[inline(always)]
    pub fn swing_in(&self, angle: Real) -> Real {
        angle.at_most(2.0) * self.swing
    }

    /// A body with the default properties, and as yet no mass or size.
    pub fn new(kind: BodyKind) -> Self {
        let properties = BodyProperties {
            frame: Pose::IDENTITY,
            linear_damping: 0.0,
            angular_damping: 0.0,
            min_margin: 0.0,
            max_margin: Real::INFINITY,
            group: None,
            locked_rotation: false,
            locks: Locks::NONE,
            given_mass: None,
            tolerance: None,
            work_budget: None,
        };
        Self {
            inverse_mass: 0.0,
            inverse_inertia: Vec3::ZERO,
            gravity_scale: 1.0,
            reach: 0.0,
            swing: 0.0,
            thickness: 0.0,
            first_collider: NONE,
            kind,
            ccd: Ccd::Continuous,
            can_sleep: true,
            locks: Locks::NONE,
            sleep_threshold: 0.0,
            properties: Arc::new(properties),
            user_data: 0,
        }
    }

    /// Checks all that the user gave it.
    pub fn check(&self) -> Result<(), Error> {
        let BodyProperties { linear_damping, angular_damping, min_margin, max_margin, given_mass, .. } =
            *self.properties;
        check::not_negative("linear damping", linear_damping, "1/s")?;
        check::not_negative("angular damping", angular_damping, "1/s")?;
        check::finite("gravity scale", self.gravity_scale, "")?;
        check::not_negative("sleep threshold", self.sleep_threshold, "m/s")?;
        check::not_negative("least speculative margin", min_margin, "m")?;
        check::cap("greatest speculative margin", max_margin, "m")?;
        if max_margin < min_margin {
            let cure = format!("give at least the least margin, {min_margin} m");
            return Err(Error::invalid("greatest speculative margin", format_args!("{max_margin} m"), cure));
        }
        self.properties.tolerance.map_or(Ok(()), check::tolerance)?;
        self.properties.work_budget.map_or(Ok(()), check::work_budget)?;
        given_mass.as_ref().map_or(Ok(()), Mass::check)
    }

    /// Checks a velocity that it is to have.
    pub fn check_velocity(&self, linear: Vec3, angular: Vec3) -> Result<(), Error> {
        check::finite_vector("linear velocity", linear, "m/s")?;
        check::finite_vector("angular velocity", angular, "rad/s")?;
        if self.kind == BodyKind::Fixed && (linear != Vec3::ZERO || angular != Vec3::ZERO) {
            return Err(Error::invalid("velocity", "not zero, but the body is fixed", "make the body kinematic"));
        }
        Ok(())
    }

    pub fn edit(&mut self, interner: &mut Interner<BodyProperties>, edit: impl FnOnce(&mut BodyProperties)) {
        let mut properties = *self.properties;
        edit(&mut properties);
        self.properties = interner.intern(properties);
    }

    #[inline(always)]
    pub fn is_dynamic(&self) -> bool {
        self.kind == BodyKind::Dynamic
    }

    /// The principal moments, or zeros for a body that torque does not turn.
    #[inline]
    pub fn inertia(&self) -> Vec3 {
        let Vec3 { x, y, z } = self.inverse_inertia;
        Vec3::new(x.reciprocal_or_zero(), y.reciprocal_or_zero(), z.reciprocal_or_zero())
    }

    /// Whether the gyroscopic torque acts on it. About one free axis there is none, and about two it is left out, which keeps
    /// the energy.
    #[inline(always)]
    pub fn precesses(&self) -> bool {
        self.tumbles() && !self.locks.any_angular()
    }

    /// Whether its inertia along the world's axes changes as it turns, as it does unless all its moments are equal.
    #[inline(always)]
    pub fn tumbles(&self) -> bool {
        self.inverse_inertia.x != self.inverse_inertia.y || self.inverse_inertia.y != self.inverse_inertia.z
    }
}
