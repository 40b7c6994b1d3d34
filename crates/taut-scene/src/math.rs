//! Vectors, rotations and poses.

use std::ops::{Add, AddAssign, Div, Mul, Neg, Sub, SubAssign};

/// A vector or a point.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Vec3 {
    /// The first component.
    pub x: f64,
    /// The second component.
    pub y: f64,
    /// The third component.
    pub z: f64,
}

impl Vec3 {
    /// The origin.
    pub const ZERO: Self = Self::new(0.0, 0.0, 0.0);
    /// The unit vector along x.
    pub const X: Self = Self::new(1.0, 0.0, 0.0);
    /// The unit vector along y.
    pub const Y: Self = Self::new(0.0, 1.0, 0.0);
    /// The unit vector along z.
    pub const Z: Self = Self::new(0.0, 0.0, 1.0);

    /// A vector from its components.
    pub const fn new(x: f64, y: f64, z: f64) -> Self {
        Self { x, y, z }
    }

    /// A vector with three equal components.
    pub const fn splat(value: f64) -> Self {
        Self::new(value, value, value)
    }

    /// The components, x first.
    pub const fn to_array(self) -> [f64; 3] {
        [self.x, self.y, self.z]
    }

    /// The scalar product.
    pub fn dot(self, other: Self) -> f64 {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    /// The vector product.
    pub fn cross(self, o: Self) -> Self {
        Self::new(self.y * o.z - self.z * o.y, self.z * o.x - self.x * o.z, self.x * o.y - self.y * o.x)
    }

    /// The Euclidean length.
    pub fn length(self) -> f64 {
        self.dot(self).sqrt()
    }

    /// The unit vector of the same direction, if there is one.
    #[inline]
    pub fn normalized(self) -> Option<Self> {
        let length = self.length();
        (length > 0.0 && length.is_finite()).then(|| self / length)
    }

    /// Combines two vectors component by component, as in `a.zip(b, f64::min)`.
    #[inline]
    pub fn zip(self, other: Self, combine: impl Fn(f64, f64) -> f64) -> Self {
        Self::new(combine(self.x, other.x), combine(self.y, other.y), combine(self.z, other.z))
    }

    /// Whether no component is NaN or infinite.
    pub fn is_finite(self) -> bool {
        self.to_array().iter().all(|c| c.is_finite())
    }
}

impl From<[f64; 3]> for Vec3 {
    fn from([x, y, z]: [f64; 3]) -> Self {
        Self { x, y, z }
    }
}

impl From<Vec3> for [f64; 3] {
    fn from(v: Vec3) -> Self {
        v.to_array()
    }
}

impl Add for Vec3 {
    type Output = Self;
    #[inline]
    fn add(self, other: Self) -> Self {
        self.zip(other, |a, b| a + b)
    }
}

impl Sub for Vec3 {
    type Output = Self;
    #[inline]
    fn sub(self, other: Self) -> Self {
        self.zip(other, |a, b| a - b)
    }
}

impl AddAssign for Vec3 {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl SubAssign for Vec3 {
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

impl Neg for Vec3 {
    type Output = Self;
    fn neg(self) -> Self {
        Self::new(-self.x, -self.y, -self.z)
    }
}

impl Mul<f64> for Vec3 {
    type Output = Self;
    fn mul(self, factor: f64) -> Self {
        Self::new(self.x * factor, self.y * factor, self.z * factor)
    }
}

impl Div<f64> for Vec3 {
    type Output = Self;
    fn div(self, divisor: f64) -> Self {
        Self::new(self.x / divisor, self.y / divisor, self.z / divisor)
    }
}

/// A rotation, as a unit quaternion. `a * b` turns by `b`, then by `a`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quat {
    /// The scalar part.
    pub w: f64,
    /// The vector part's x.
    pub x: f64,
    /// The vector part's y.
    pub y: f64,
    /// The vector part's z.
    pub z: f64,
}

impl Quat {
    /// No rotation.
    pub const IDENTITY: Self = Self::new(1.0, 0.0, 0.0, 0.0);

    /// A quaternion from its components, taken as they are.
    pub const fn new(w: f64, x: f64, y: f64, z: f64) -> Self {
        Self { w, x, y, z }
    }

    /// A right-handed turn of `angle` radians about a unit axis.
    pub fn from_axis_angle(axis: Vec3, angle: f64) -> Self {
        let (sin, cos) = libm::sincos(angle / 2.0);
        Self::new(cos, axis.x * sin, axis.y * sin, axis.z * sin)
    }

    /// A turn about a vector, by its length in radians.
    pub fn from_rotation_vector(vector: Vec3) -> Self {
        vector.normalized().map_or(Self::IDENTITY, |axis| Self::from_axis_angle(axis, vector.length()))
    }

    /// Roll about x, then pitch about y, then yaw about z, all fixed axes and radians, as in URDF and SDFormat.
    pub fn from_rpy(roll: f64, pitch: f64, yaw: f64) -> Self {
        Self::from_axis_angle(Vec3::Z, yaw)
            * Self::from_axis_angle(Vec3::Y, pitch)
            * Self::from_axis_angle(Vec3::X, roll)
    }

    /// The shortest turn that takes one unit vector to another.
    pub fn between(from: Vec3, to: Vec3) -> Self {
        // Past a right angle the half-way vector loses digits, so go by the opposite of `from`.
        let axis = from.cross(to);
        if from.dot(to) < 0.0 {
            let across = if from.x.abs() < 0.9 { Vec3::X } else { Vec3::Y };
            let pivot = if axis.length() > 1e-8 { axis } else { across };
            let pivot = (pivot - from * pivot.dot(from)).normalized().unwrap_or(across);
            return Self::between(-from, to) * Self::new(0.0, pivot.x, pivot.y, pivot.z);
        }
        Self::new(1.0 + from.dot(to), axis.x, axis.y, axis.z).normalized().unwrap_or(Self::IDENTITY)
    }

    /// The rotation that takes the coordinate axes to three right-handed orthonormal vectors.
    pub fn from_axes(x: Vec3, y: Vec3, z: Vec3) -> Self {
        // Each candidate is the quaternion times four times one of its components: take the best conditioned.
        let candidates = [
            (1.0 + x.x + y.y + z.z, Self::new(1.0 + x.x + y.y + z.z, y.z - z.y, z.x - x.z, x.y - y.x)),
            (1.0 + x.x - y.y - z.z, Self::new(y.z - z.y, 1.0 + x.x - y.y - z.z, x.y + y.x, z.x + x.z)),
            (1.0 - x.x + y.y - z.z, Self::new(z.x - x.z, x.y + y.x, 1.0 - x.x + y.y - z.z, y.z + z.y)),
            (1.0 - x.x - y.y + z.z, Self::new(x.y - y.x, z.x + x.z, y.z + z.y, 1.0 - x.x - y.y + z.z)),
        ];
        let best = candidates.into_iter().max_by(|a, b| a.0.total_cmp(&b.0));
        best.and_then(|(_, q)| q.normalized()).unwrap_or(Self::IDENTITY)
    }

    /// The components, w first.
    pub const fn to_array(self) -> [f64; 4] {
        [self.w, self.x, self.y, self.z]
    }

    /// The vector part.
    pub const fn vector(self) -> Vec3 {
        Vec3::new(self.x, self.y, self.z)
    }

    /// The length, which is 1 for a rotation.
    pub fn length(self) -> f64 {
        (self.w * self.w + self.vector().dot(self.vector())).sqrt()
    }

    /// The unit quaternion of the same direction, if there is one.
    pub fn normalized(self) -> Option<Self> {
        let length = self.length();
        (length > 0.0 && length.is_finite()).then(|| self.to_array().map(|c| c / length).into())
    }

    /// The opposite rotation.
    pub fn inverse(self) -> Self {
        Self::new(self.w, -self.x, -self.y, -self.z)
    }

    /// Turns a vector.
    pub fn rotate(self, v: Vec3) -> Vec3 {
        let twice = self.vector().cross(v) * 2.0;
        v + twice * self.w + self.vector().cross(twice)
    }

    /// The axis times the angle, which is at most π radians.
    pub fn to_rotation_vector(self) -> Vec3 {
        let angle = 2.0 * libm::atan2(self.vector().length(), self.w.abs());
        self.vector().normalized().map_or(Vec3::ZERO, |axis| axis * angle.copysign(self.w))
    }
}

impl Default for Quat {
    fn default() -> Self {
        Self::IDENTITY
    }
}

impl From<[f64; 4]> for Quat {
    fn from([w, x, y, z]: [f64; 4]) -> Self {
        Self { w, x, y, z }
    }
}

impl Mul for Quat {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        let a = self.vector();
        let b = other.vector();
        let v = b * self.w + a * other.w + a.cross(b);
        Self::new(self.w * other.w - a.dot(b), v.x, v.y, v.z)
    }
}

/// Where a frame is within another. `parent * child` gives the child in the parent's own surroundings.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pose {
    /// The frame's origin, in m.
    pub position: Vec3,
    /// The frame's orientation.
    pub rotation: Quat,
}

impl Pose {
    /// The surrounding frame itself.
    pub const IDENTITY: Self = Self { position: Vec3::ZERO, rotation: Quat::IDENTITY };

    /// A pose from its parts.
    pub fn new(position: impl Into<Vec3>, rotation: Quat) -> Self {
        Self { position: position.into(), rotation }
    }

    /// A shift, in m, with no turn.
    pub fn at(position: impl Into<Vec3>) -> Self {
        Self::new(position, Quat::IDENTITY)
    }

    /// The surrounding frame as seen from this one.
    pub fn inverse(self) -> Self {
        let rotation = self.rotation.inverse();
        Self { position: -rotation.rotate(self.position), rotation }
    }

    /// `self.inverse() * other`, keeping its digits when both are far from the origin.
    pub fn to_local(self, other: Self) -> Self {
        let back = self.rotation.inverse();
        Self { position: back.rotate(other.position - self.position), rotation: back * other.rotation }
    }

    /// Takes a point from this frame to the surrounding one.
    pub fn transform_point(self, point: Vec3) -> Vec3 {
        self.position + self.rotation.rotate(point)
    }
}

impl Mul for Pose {
    type Output = Self;
    fn mul(self, child: Self) -> Self {
        Self { position: self.transform_point(child.position), rotation: self.rotation * child.rotation }
    }
}

/// A 3 × 3 matrix, by rows.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Mat3(pub [[f64; 3]; 3]);

impl Mat3 {
    /// A diagonal matrix.
    pub fn diagonal(d: impl Into<Vec3>) -> Self {
        let d = d.into();
        Self::symmetric(d.x, d.y, d.z, 0.0, 0.0, 0.0)
    }

    /// A symmetric matrix from its six entries.
    pub const fn symmetric(xx: f64, yy: f64, zz: f64, xy: f64, xz: f64, yz: f64) -> Self {
        Self([[xx, xy, xz], [xy, yy, yz], [xz, yz, zz]])
    }

    /// The product a bᵀ.
    pub fn outer(a: Vec3, b: Vec3) -> Self {
        Self(a.to_array().map(|factor| (b * factor).to_array()))
    }

    /// The matrix with rows and columns exchanged.
    pub fn transposed(self) -> Self {
        Self([0, 1, 2].map(|column| self.0.map(|row| row[column])))
    }

    /// R M Rᵀ: a tensor given in a frame of orientation R, as seen from the surrounding frame.
    pub fn rotated(self, rotation: Quat) -> Self {
        let turn_rows = |m: Self| Self(m.0.map(|row| rotation.rotate(row.into()).to_array()));
        turn_rows(turn_rows(self).transposed()).transposed()
    }

    /// The sum of the diagonal.
    pub fn trace(self) -> f64 {
        self.0[0][0] + self.0[1][1] + self.0[2][2]
    }

    /// The determinant.
    pub fn determinant(self) -> f64 {
        let [a, b, c] = self.0.map(Vec3::from);
        a.dot(b.cross(c))
    }

    /// The x for which M x = `v`, if there is exactly one.
    pub fn solve(self, v: Vec3) -> Option<Vec3> {
        let [a, b, c] = self.0.map(Vec3::from);
        Some((b.cross(c) * v.x + c.cross(a) * v.y + a.cross(b) * v.z) / self.determinant()).filter(|x| x.is_finite())
    }
}

impl Add for Mat3 {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self([0, 1, 2].map(|row| (Vec3::from(self.0[row]) + Vec3::from(other.0[row])).to_array()))
    }
}

impl Mul<f64> for Mat3 {
    type Output = Self;
    fn mul(self, factor: f64) -> Self {
        Self(self.0.map(|row| row.map(|entry| entry * factor)))
    }
}

impl Mul<Vec3> for Mat3 {
    type Output = Vec3;
    fn mul(self, v: Vec3) -> Vec3 {
        self.0.map(|row| Vec3::from(row).dot(v)).into()
    }
}
