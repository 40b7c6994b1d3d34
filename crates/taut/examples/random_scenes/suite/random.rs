//! Seeded choices.

use taut::{Quat, Vec3};

/// SplitMix64 (Steele, Lea and Flood, 2014).
pub struct Random(u64);

impl Random {
    /// The name keeps families with one seed from making the same choices.
    pub fn new(name: &str, seed: u64) -> Self {
        let mut random = Self(seed);
        name.bytes().for_each(|byte| random.0 = random.bits() ^ u64::from(byte));
        random
    }

    fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * (self.bits() >> 11) as f64 / (1u64 << 53) as f64
    }

    /// Spread evenly over the orders of magnitude.
    pub fn scale(&mut self, low: f64, high: f64) -> f64 {
        low * (high / low).powf(self.between(0.0, 1.0))
    }

    /// From `low` to `high`, both included.
    pub fn count(&mut self, low: usize, high: usize) -> usize {
        low + (self.bits() % (high - low + 1) as u64) as usize
    }

    pub fn coin(&mut self) -> bool {
        self.count(0, 1) == 1
    }

    pub fn sign(&mut self) -> f64 {
        self.pick(&[-1.0, 1.0])
    }

    pub fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.count(0, options.len() - 1)]
    }

    /// Of unit length, spread evenly over the sphere.
    pub fn direction(&mut self) -> Vec3<f64> {
        let height = self.between(-1.0, 1.0);
        let (sine, cosine) = self.between(0.0, std::f64::consts::TAU).sin_cos();
        let radius = (1.0 - height * height).sqrt();
        Vec3::new(radius * cosine, radius * sine, height)
    }

    /// In any direction, and at most this long.
    pub fn vector(&mut self, longest: f64) -> Vec3<f64> {
        self.direction() * self.between(0.0, longest)
    }

    pub fn attitude(&mut self) -> Quat<f64> {
        let axis = self.direction();
        self.attitude_along(axis)
    }

    /// Any attitude whose z is along this direction.
    pub fn attitude_along(&mut self, direction: Vec3<f64>) -> Quat<f64> {
        let twist = Quat::from_rotation_vector(Vec3::new(0.0, 0.0, self.between(0.0, std::f64::consts::TAU)));
        Quat::from_arc(Vec3::Z, direction.to_real()).to_f64().normalized() * twist
    }
}
