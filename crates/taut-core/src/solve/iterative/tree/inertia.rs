//! The articulated inverse inertia W: how a body answers an impulse while the joints eliminated so far hold.

use crate::Vec3;
use crate::dynamics::{InverseMass, Twist};
use crate::lanes::load_and_store;
use crate::math::{Mat3, Num, Sym3};

/// A symmetric 6 × 6 matrix, about the centre of mass and along the world's axes.
#[derive(Clone, Copy, Default)]
pub(super) struct Articulated<T> {
    linear: Sym3<T>,
    /// The linear velocity for an angular impulse.
    coupling: Mat3<T>,
    angular: Sym3<T>,
}

load_and_store!(Articulated: linear, coupling, angular);

impl<T: Num> Articulated<T> {
    /// That of a free body.
    #[inline(always)]
    pub fn new(body: InverseMass<T>) -> Self {
        let zero = Vec3::splat(body.mass.zero());
        Self {
            linear: Sym3::from_diagonal(Vec3::splat(body.mass)),
            coupling: Mat3 { x: zero, y: zero, z: zero },
            angular: body.inertia,
        }
    }

    #[inline(always)]
    pub fn response(self, linear: Vec3<T>, angular: Vec3<T>) -> Twist<T> {
        let pushed = Twist { linear: self.linear * linear, angular: self.coupling.transposed_times(linear) };
        pushed.plus(self.angular_response(angular))
    }

    #[inline(always)]
    pub fn angular_response(self, angular: Vec3<T>) -> Twist<T> {
        Twist { linear: self.coupling * angular, angular: self.angular * angular }
    }

    /// The responses to unit impulses along the world's axes at `arm`, with the zeros left out.
    #[inline(always)]
    pub fn point_responses(self, arm: Vec3<T>) -> [Twist<T>; 3] {
        let Mat3 { x, y, z } = self.coupling;
        let linear = columns(self.linear);
        let angular = columns(self.angular);
        let along_x = Twist { linear: linear[0], angular: Vec3::new(x.x, y.x, z.x) };
        let along_y = Twist { linear: linear[1], angular: Vec3::new(x.y, y.y, z.y) };
        let along_z = Twist { linear: linear[2], angular: Vec3::new(x.z, y.z, z.z) };
        let about_x = Twist { linear: x, angular: angular[0] };
        let about_y = Twist { linear: y, angular: angular[1] };
        let about_z = Twist { linear: z, angular: angular[2] };
        [
            along_x.plus(about_y.times(arm.z).minus(about_z.times(arm.y))),
            along_y.plus(about_z.times(arm.x).minus(about_x.times(arm.z))),
            along_z.plus(about_x.times(arm.y).minus(about_y.times(arm.x))),
        ]
    }

    /// W − m u uᵀ: once a row with the response u and the effective mass m holds as well.
    #[inline(always)]
    pub fn held(self, response: Twist<T>, mass: T) -> Self {
        let scaled = response.times(mass);
        Self {
            linear: minus_outer(self.linear, scaled.linear, response.linear),
            coupling: Mat3 {
                x: self.coupling.x - scaled.linear * response.angular.x,
                y: self.coupling.y - scaled.linear * response.angular.y,
                z: self.coupling.z - scaled.linear * response.angular.z,
            },
            angular: minus_outer(self.angular, scaled.angular, response.angular),
        }
    }
}

#[inline(always)]
fn columns<T: Num>(Sym3 { diagonal, xy, xz, yz }: Sym3<T>) -> [Vec3<T>; 3] {
    [Vec3::new(diagonal.x, xy, xz), Vec3::new(xy, diagonal.y, yz), Vec3::new(xz, yz, diagonal.z)]
}

/// M − a bᵀ, for parallel a and b.
#[inline(always)]
fn minus_outer<T: Num>(matrix: Sym3<T>, a: Vec3<T>, b: Vec3<T>) -> Sym3<T> {
    Sym3 {
        diagonal: matrix.diagonal - a.scaled(b),
        xy: matrix.xy - a.x * b.y,
        xz: matrix.xz - a.x * b.z,
        yz: matrix.yz - a.y * b.z,
    }
}
