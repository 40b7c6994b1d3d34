//! The paths of tendons that bend at points and wrap around spheres and cylinders.

use std::f64::consts::TAU;

use libm::{acos, atan2, cos, hypot, sin};

use super::{Mount, check_body};
use crate::validate::{Check, finite, pose, positive, require};
use crate::{Pose, Scene, Vec3};

/// A sphere, or an endless cylinder along z, that a path does not pass through.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Obstacle {
    /// Its centre.
    pub mount: Mount,
    /// In m.
    pub radius: f64,
    /// Whether it is a cylinder.
    pub is_cylinder: bool,
    /// A point outside it, on the side that the path keeps to. With none, the path takes the shorter way.
    pub side: Option<Mount>,
}

impl Obstacle {
    /// A sphere with no preferred side.
    pub const fn new(mount: Mount, radius: f64) -> Self {
        Self { mount, radius, is_cylinder: false, side: None }
    }
}

/// The shortest way between two points. A path is a list of these, and its length the weighted sum of theirs.
///
/// Its force acts on the joints between its bodies, so they must be in one tree of joints, or in trees on the world.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Span {
    /// Only their positions count.
    pub ends: [Mount; 2],
    /// What it wraps around, if it touches that.
    pub obstacle: Option<Obstacle>,
    /// The share of its length that counts: a gear, or ½ beyond a pulley.
    pub weight: f64,
}

/// A straight piece of a span: the two bodies, and its ends in the world.
pub(super) type Segment = [(usize, Vec3); 2];

impl Span {
    /// A straight span of weight 1.
    pub const fn new(from: Mount, to: Mount) -> Self {
        Self { ends: [from, to], obstacle: None, weight: 1.0 }
    }

    /// Its length in m, before its weight, given the pose of each body.
    pub fn length(&self, pose_of: impl Fn(usize) -> Pose) -> f64 {
        self.trace(pose_of, |_| {})
    }

    /// Returns its length, and visits its straight pieces. Any arc between them lies on one body.
    pub(super) fn trace(&self, pose_of: impl Fn(usize) -> Pose, mut visit: impl FnMut(Segment)) -> f64 {
        let place = |mount: Mount| pose_of(mount.body).transform_point(mount.pose.position);
        let [from, to] = self.ends.map(|end| (end.body, place(end)));
        let mut straight = |segment: Segment| {
            visit(segment);
            (segment[1].1 - segment[0].1).length()
        };
        let arc = self.obstacle.and_then(|obstacle| {
            let frame = pose_of(obstacle.mount.body) * obstacle.mount.pose;
            let local = |point| frame.inverse().transform_point(point);
            let (points, length) = obstacle.wrap([local(from.1), local(to.1)], obstacle.side.map(place).map(local))?;
            Some((points.map(|point| (obstacle.mount.body, frame.transform_point(point))), length))
        });
        match arc {
            Some(([landing, leaving], length)) => straight([from, landing]) + length + straight([leaving, to]),
            None => straight([from, to]),
        }
    }

    /// The bodies that it pulls on.
    pub(super) fn bodies(&self) -> impl Iterator<Item = usize> {
        self.ends.into_iter().chain(self.obstacle.map(|obstacle| obstacle.mount)).map(|mount| mount.body)
    }

    pub(super) fn mounts_mut(&mut self) -> impl Iterator<Item = &mut Mount> {
        let of_obstacle = self.obstacle.iter_mut().flat_map(|own| own.side.iter_mut().chain([&mut own.mount]));
        self.ends.iter_mut().chain(of_obstacle)
    }

    pub(super) fn check(mut self, scene: &Scene, tree: &super::tree::Tree) -> Check {
        self.mounts_mut().try_for_each(|mount| check_body(mount.body, scene).and(pose("a point", mount.pose)))?;
        self.obstacle.map_or(Ok(()), |obstacle| positive("an obstacle's radius", obstacle.radius))?;
        finite("a span's weight", self.weight)?;
        let first = self.ends[0].body;
        self.bodies().try_for_each(|body| {
            let cure = "bodies that hinges, sliders and ball joints link to each other or to the world";
            require(tree.links(scene, first, body), "a body of its path", &scene.bodies[body].name, cure)
        })
    }
}

impl Obstacle {
    /// Where a path between two points lands on it and leaves it, and the length between; `None` if it goes straight. All
    /// are in its own frame.
    fn wrap(&self, [a, b]: [Vec3; 2], side: Option<Vec3>) -> Option<([Vec3; 2], f64)> {
        let [x, y] = if self.is_cylinder {
            [Vec3::X, Vec3::Y]
        } else {
            // On a sphere the path lies in the plane of its ends and the centre, which is any if those are in line.
            let x = a.normalized()?;
            let normal = [b, side.unwrap_or(b), Vec3::X, Vec3::Y].into_iter().find_map(|v| x.cross(v).normalized())?;
            [x, normal.cross(x)]
        };
        let flat = |point: Vec3| Vec3::new(point.dot(x), point.dot(y), 0.0);
        let [landing, turn] = wrap_circle([flat(a), flat(b)], side.map(flat), self.radius)?;
        let [first, second] = [landing, landing + turn].map(|angle| (x * cos(angle) + y * sin(angle)) * self.radius);
        let arc = turn.abs() * self.radius;
        if !self.is_cylinder {
            return Some(([first, second], arc));
        }
        // Unrolled, the path is straight, so it climbs evenly.
        let before = flat(a - first).length();
        let slope = (b.z - a.z) / (before + arc + flat(b - second).length());
        let heights = [before, before + arc].map(|along| Vec3::Z * (a.z + slope * along));
        Some(([first + heights[0], second + heights[1]], hypot(arc, slope * arc)))
    }
}

/// The angle at which a path in the xy plane lands on a circle about the origin, and the signed angle for which it follows it.
fn wrap_circle([a, b]: [Vec3; 2], side: Option<Vec3>, radius: f64) -> Option<[f64; 2]> {
    let along = b - a;
    if a.length().min(b.length()) < radius || along == Vec3::ZERO {
        return None;
    }
    let nearest = a + along * (-a.dot(along) / along.dot(along)).clamp(0.0, 1.0);
    if nearest.length() > radius && side.is_none_or(|side| side.dot(nearest) >= 0.0) {
        return None;
    }
    let tangent = |point: Vec3, sense: f64| atan2(point.y, point.x) + sense * acos(radius / point.length());
    let [left, right] = [1.0, -1.0].map(|sense| {
        let landing = tangent(a, sense);
        [landing, sense * (sense * (tangent(b, -sense) - landing)).rem_euclid(TAU)]
    });
    let merit = |[landing, turn]: [f64; 2]| match side {
        Some(side) => {
            let chord = [landing, landing + turn].map(|angle| Vec3::new(cos(angle), sin(angle), 0.0));
            (chord[0] + chord[1]).normalized().unwrap_or_default().dot(side)
        }
        None => -turn.abs(),
    };
    Some(if merit(left) > merit(right) { left } else { right })
}
