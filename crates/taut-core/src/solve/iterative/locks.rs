//! Bodies with locked axes.
//!
//! A body's inverse inertia has its angular locks in it already, but its inverse mass is one number. So constraints push it as
//! if it were free, the view takes back what fell on locked axes, and effective masses are corrected for that:
//! K = K_free − Σ dᵀ (1 − P) d / m. For a body with no locks each correction is zero, so it gets the same bits in any group, and
//! a group with no locks skips them all.

use crate::dynamics::{InverseMass, Twist};
use crate::lanes::Lanes;
use crate::math::{Mat3, Num, Sym3};
use crate::model::Locks;
use crate::{Real, Vec3};

/// The share of the locked inverse mass that a contact's rows keep. It is well above the rounding of the difference.
const KEPT: f64 = 1e-5;

/// The diagonal of P for the bodies A and B: 1 for a free axis, and 0 for a locked one.
pub(super) struct FreeAxes<T>(pub [Twist<T>; 2]);

/// That diagonal for one body, as a row.
pub(super) fn free_axes_row(locks: Locks) -> Lanes {
    let ones = Vec3::<Real>::splat(1.0);
    Lanes::pack(Twist { linear: locks.project_linear(ones), angular: locks.project_angular(ones) })
}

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
