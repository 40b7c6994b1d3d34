//! Distance and depth by brute force, sharing no code with the narrow phase.
//!
//! The signed distance of two convex sets is the widest gap between their shadows on any line.

use super::Dice;
use crate::collision::shape::Shape;
use crate::{Pose, Real, Vec3};

type Direction = Vec3<f64>;

pub const KINDS: usize = 9;

/// A shape, and how far it reaches along a unit direction.
pub struct Solid {
    pub shape: Shape,
    reach: Box<dyn Fn(Direction) -> f64>,
}

impl Solid {
    fn new(shape: Result<Shape, crate::Error>, reach: impl Fn(Direction) -> f64 + 'static) -> Self {
        Self { shape: shape.unwrap(), reach: Box::new(reach) }
    }

    fn of_points(shape: Result<Shape, crate::Error>, points: Vec<Vec3>) -> Self {
        Self::new(shape, move |n| points.iter().map(|point| point.to_f64().dot(n)).fold(f64::MIN, f64::max))
    }

    pub fn random(kind: usize, scale: Real, dice: &mut Dice) -> Self {
        let size = dice.vector(0.2, 1.0) * scale;
        let r = size.x as f64;
        let h = size.y as f64;
        let across = |n: Direction| (n.x * n.x + n.y * n.y).sqrt();
        let mut cloud = |count: usize| (0..count).map(|_| dice.direction().scaled(size)).collect::<Vec<_>>();
        match kind {
            0 => Self::new(Shape::sphere(size.x), move |_| r),
            1 => Self::new(Shape::capsule(size.x, 2.0 * size.y), move |n| r + h * n.z.abs()),
            2 => Self::of_points(Shape::cuboid(size * 2.0), super::corners(size)),
            3 | 4 => {
                let points = cloud(if kind == 3 { 12 } else { 60 });
                Self::of_points(Shape::hull(points.clone()), points)
            }
            5 => {
                let points = cloud(3);
                Self::of_points(Shape::triangle(points[0], points[1], points[2]), points)
            }
            6 => Self::new(Shape::cylinder(size.x, 2.0 * size.y), move |n| r * across(n) + h * n.z.abs()),
            7 => Self::new(Shape::cone(size.x, 2.0 * size.y), move |n| (h * n.z).max(r * across(n) - h * n.z)),
            _ => Self::new(Shape::ellipsoid(size), move |n| n.scaled(size.to_f64()).length()),
        }
    }

    pub fn reach(&self, pose: Pose, n: Direction) -> f64 {
        pose.position.to_f64().dot(n) + (self.reach)(pose.rotation.to_f64().normalized().unrotate(n))
    }

    /// The signed distance to a point, or a little less.
    pub fn distance(&self, pose: Pose, point: Vec3, hint: Vec3) -> f64 {
        widest(hint, |n| point.to_f64().dot(n) - self.reach(pose, n))
    }
}

/// The greatest value of a function of direction: the best of many, then ever smaller random steps uphill.
pub fn widest(hint: Vec3, gap: impl Fn(Direction) -> f64) -> f64 {
    let mut dice = Dice(7);
    let mut best = (hint.to_f64().normalized(), gap(hint.to_f64().normalized()));
    let mut step = 8.0;
    for _ in 0..500 {
        let n = (best.0 + dice.direction().to_f64() * step).normalized();
        if gap(n) > best.1 {
            best = (n, gap(n));
        } else {
            step *= 0.98;
        }
    }
    best.1
}
