//! Bodies with locked axes.
//!
//! A body's inverse inertia has its angular locks in it already, but its inverse mass is one number. So constraints push it as
//! if it were free, the view takes back what fell on locked axes, and effective masses are corrected for that:
//! K = K_free − Σ dᵀ (1 − P) d / m. For a body with no locks each correction is zero, so it gets the same bits in any group, and
//! a group with no locks skips them all.

use crate::Vec3;
use crate::dynamics::{InverseMass, Twist};
use crate::lanes::{Lanes, Simd, Wide};
use crate::math::{Mat3, Num, Sym3};

/// The share of the locked inverse mass that a contact's rows keep. It is well above the rounding of the difference.
const KEPT: f64 = 1e-5;

/// The diagonal of P for the bodies A and B: 1 for a free axis, and 0 for a locked one.
pub(super) struct FreeAxes(pub [Twist<Lanes>; 2]);

impl FreeAxes {
    /// Σ (1 − P) / m: the inverse mass that the locks take along each of the world's axes.
    #[inline(always)]
    pub fn locked_linear<S: Simd>(&self, s: S, bodies: [InverseMass<Wide<S>>; 2]) -> Vec3<Wide<S>> {
        locked(self.0[0].linear.load(s), bodies[0].mass) + locked(self.0[1].linear.load(s), bodies[1].mass)
    }

    /// The same about the axes, were each body as easy to turn there as about its free ones.
    #[inline(always)]
    pub fn locked_angular<S: Simd>(&self, s: S, bodies: [InverseMass<Wide<S>>; 2]) -> Vec3<Wide<S>> {
        locked(self.0[0].angular.load(s), bodies[0].inertia.trace())
            + locked(self.0[1].angular.load(s), bodies[1].inertia.trace())
    }

    /// What to add to K for pushes along a contact's axes.
    #[inline(always)]
    pub fn correction<S: Simd>(&self, s: S, axes: Mat3<Wide<S>>, bodies: [InverseMass<Wide<S>>; 2]) -> Sym3<Wide<S>> {
        let locked = self.locked_linear(s, bodies);
        let taken = [-axes.x.scaled(locked), -axes.y.scaled(locked), -axes.z.scaled(locked)];
        let mut correction = Sym3::products(axes.columns(), taken);
        correction.diagonal += Vec3::splat(locked.max_part().times(KEPT));
        correction
    }

    /// P v, for one of the bodies.
    #[inline(always)]
    pub fn project<S: Simd>(&self, s: S, side: usize, velocity: Twist<Wide<S>>) -> Twist<Wide<S>> {
        Twist { linear: velocity.linear.scaled(self.0[side].linear.load(s)), ..velocity }
    }
}

#[inline(always)]
fn locked<T: Num>(free: Vec3<T>, inverse_mass: T) -> Vec3<T> {
    (Vec3::splat(inverse_mass.constant(1.0)) - free) * inverse_mass
}
