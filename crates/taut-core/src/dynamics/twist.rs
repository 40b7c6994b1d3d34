//! A body's velocity, and how impulses change it.

use crate::Vec3;
use crate::lanes::record;
use crate::math::{Num, Sym3};

record! {
    /// A velocity, or its sum over time.
    Twist<T> { linear: Vec3<T>, angular: Vec3<T> }
}

record! {
    /// M⁻¹: the inverse mass, and the inverse inertia along the world's axes.
    InverseMass<T> { mass: T, inertia: Sym3<T> }
}

impl<T: Num> Twist<T> {
    /// The velocity of the point at `arm`.
    #[inline(always)]
    pub fn at(self, arm: Vec3<T>) -> Vec3<T> {
        self.linear + self.angular.cross(arm)
    }

    #[inline(always)]
    pub fn plus(self, other: Self) -> Self {
        Self { linear: self.linear + other.linear, angular: self.angular + other.angular }
    }

    #[inline(always)]
    pub fn minus(self, other: Self) -> Self {
        Self { linear: self.linear - other.linear, angular: self.angular - other.angular }
    }

    #[inline(always)]
    pub fn times(self, factor: T) -> Self {
        Self { linear: self.linear * factor, angular: self.angular * factor }
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> T {
        self.linear.dot(other.linear) + self.angular.dot(other.angular)
    }
}

impl<T: Num> InverseMass<T> {
    /// The change in velocity from an impulse and an angular impulse about the centre of mass.
    #[inline(always)]
    pub fn response(self, linear: Vec3<T>, angular: Vec3<T>) -> Twist<T> {
        Twist { linear: linear * self.mass, angular: self.inertia * angular }
    }
}
