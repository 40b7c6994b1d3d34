//! Bodies with locked axes.
//!
//! A body's inverse inertia has its angular locks in it already, but its inverse mass is one number. So constraints push it as
//! if it were free, the view takes back what fell on locked axes, and effective masses are corrected for that:
//! K = K_free − Σ dᵀ (1 − P) d / m. For a body with no locks each correction is zero, so it gets the same bits in any group, and
//! a group with no locks skips them all.

use crate::dynamics::{InverseMass, Twist};
use crate::lanes::{Four, record};
use crate::math::{Mat3, Num, Sym3};
use crate::model::Body;
use crate::{Real, Vec3};

/// The share of the locked inverse mass that a contact's rows keep. It is well above the rounding of the difference.
const KEPT: f64 = 1e-5;

/// m r² / I at the corner of a cube, about one axis.
const CORNER_TILT: f64 = 1.5;
/// Points on a line count as spread across it by this share of their square along it.
const LEAST_SPREAD: f64 = 1e-2;

record! {
    /// The diagonal of one body's P: 1 for a free axis, and 0 for a locked one.
    Freedoms<T> {
        linear: Vec3<T>,
        angular: Vec3<T>,
        /// 0 for a body that no torque turns, although it keeps any spin that it was given. Else 1.
        turns: T,
    }
}

impl Freedoms<Real> {
    pub const ALL: Self = Self { linear: Vec3::splat(1.0), angular: Vec3::splat(1.0), turns: 1.0 };

    pub fn of(body: &Body) -> Self {
        Self {
            linear: body.locks.project_linear(Self::ALL.linear),
            angular: body.locks.project_angular(Self::ALL.angular),
            turns: Real::from(u8::from(!body.properties.locked_rotation)),
        }
    }
}

/// Those of the bodies A and B.
pub(super) struct FreeAxes<T>(pub [Freedoms<T>; 2]);

impl<T: Num> FreeAxes<T> {
    /// Σ (1 − P) / m: the inverse mass that the locks take along each of the world's axes.
    #[inline(always)]
    pub fn locked_linear(&self, bodies: [InverseMass<T>; 2]) -> Vec3<T> {
        locked(self.0[0].linear, bodies[0].mass) + locked(self.0[1].linear, bodies[1].mass)
    }

    /// The same about the axes, were each body as easy to turn there as about its free ones.
    #[inline(always)]
    pub fn locked_angular(&self, bodies: [InverseMass<T>; 2]) -> Vec3<T> {
        locked(self.0[0].angular, bodies[0].inertia.trace()) + locked(self.0[1].angular, bodies[1].inertia.trace())
    }

    /// What to add to K for pushes along a contact's axes.
    #[inline(always)]
    pub fn correction(&self, axes: Mat3<T>, bodies: [InverseMass<T>; 2]) -> Sym3<T> {
        let locked = self.locked_linear(bodies);
        let taken = [-axes.x.scaled(locked), -axes.y.scaled(locked), -axes.z.scaled(locked)];
        let mut correction = Sym3::products(axes.columns(), taken);
        correction.diagonal += Vec3::splat(locked.max_part().times(KEPT));
        correction
    }

    /// An inverse inertia about one of a manifold's tangents, for sweeps over its points to assume where the bodies cannot tilt.
    /// The points have these `levers` about it, and the `others` about the other tangent.
    ///
    /// Each point is a spring that is tuned to its own effective mass. Points that a lock ties together would each take the whole
    /// of it, and so be too stiff for a substep. With this they share it as a free box's corners do. A sweep only falls short by
    /// it, so the solution is the same.
    #[inline(always)]
    pub fn virtual_tilt(&self, tangent: Vec3<T>, levers: Four<T>, others: Four<T>, bodies: [InverseMass<T>; 2]) -> T {
        let [a, b] = self.0;
        let locked = locked(a.angular * a.turns, bodies[0].mass) + locked(b.angular * b.turns, bodies[1].mass);
        let spread = mean_square(levers) + mean_square(others).times(LEAST_SPREAD);
        tangent.scaled(tangent).dot(locked).times(CORNER_TILT) * spread.reciprocal_or_zero()
    }

    /// P v, for one of the bodies.
    #[inline(always)]
    pub fn project(&self, side: usize, velocity: Twist<T>) -> Twist<T> {
        Twist { linear: velocity.linear.scaled(self.0[side].linear), ..velocity }
    }
}

#[inline(always)]
fn locked<T: Num>(free: Vec3<T>, inverse_mass: T) -> Vec3<T> {
    (Vec3::splat(inverse_mass.constant(1.0)) - free) * inverse_mass
}

#[inline(always)]
fn mean_square<T: Num>(Four([a, b, c, d]): Four<T>) -> T {
    (a * a + b * b + c * c + d * d).times(0.25)
}
