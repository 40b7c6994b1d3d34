//! The five bodies, and the loads on their balls.

use taut_scene::{Quat, Vec3};

use crate::job::{Body, Shape};
use crate::mechanics::{Mass, horizontal};

pub const BALL_RADIUS: f64 = 0.02;
/// The angle at ball a, in degrees.
pub const FACE_ANGLES: [u32; 5] = [30, 45, 60, 75, 90];
pub const EQUILATERAL: usize = 2;

/// Gazebo's mass, x of the centre of gravity, and inertia. All but the equilateral body count the rods too.
const PROPERTIES: [(f64, f64, [f64; 3]); 5] = [
    (0.078742493606728, 0.002241415955667, [8.4732487219449e-5, 3.5705300836722e-4, 4.3190422402162e-4]),
    (0.081476344460819, 0.001101653091452, [1.9232606045471e-4, 3.6422223881747e-4, 5.4663285457145e-4]),
    (0.060318578948924, 0.0, [3.1124386737645e-4, 3.1124386737645e-4, 6.1283676212107e-4]),
    (0.088985917618018, -0.001088978632012, [6.6921849216050e-4, 3.8309493110161e-4, 1.0423041088969e-3]),
    (0.094448719111791, -0.002192025667070, [1.1706814995045e-3, 3.9647954261618e-4, 1.5570834427368e-3]),
];

#[derive(Clone, Copy)]
pub struct Triball {
    pub face_angle: u32,
    pub mass: Mass,
    /// The centre of gravity, from the point on the ground under the link's origin.
    pub centre: Vec3,
    /// Where the balls a, b and c touch the ground, from the centre of gravity.
    pub feet: [Vec3; 3],
}

impl Triball {
    pub fn new(shape: usize, cog_h: f64) -> Self {
        let (mass, x, inertia) = PROPERTIES[shape];
        let centre = Vec3::new(x, 0.0, BALL_RADIUS + cog_h);
        let side = 0.15 * (f64::from(FACE_ANGLES[shape]) / 2.0).to_radians().tan();
        let feet = [[0.1, 0.0, 0.0], [-0.05, side, 0.0], [-0.05, -side, 0.0]].map(|foot| Vec3::from(foot) - centre);
        Self { face_angle: FACE_ANGLES[shape], mass: Mass { mass, inertia: inertia.into() }, centre, feet }
    }

    /// The rods never reach the ground, so only the balls are shapes.
    pub fn body(&self, index: usize, place: Vec3) -> Body {
        let ball = |foot: Vec3| Shape::Sphere { radius: BALL_RADIUS, offset: (foot + Vec3::Z * BALL_RADIUS).into() };
        Body {
            name: format!("triball_{index}"),
            mass: self.mass.mass,
            inertia: self.mass.inertia.into(),
            logged: true,
            position: (place + self.centre).into(),
            shapes: self.feet.map(ball).into(),
            ..Body::default()
        }
    }

    /// The feet's horizontal offsets r from the centre of gravity, for a body turned by `yaw`.
    pub fn arms(&self, yaw: f64) -> [Vec3; 3] {
        let turn = Quat::from_axis_angle(Vec3::Z, yaw);
        self.feet.map(|foot| horizontal(turn.rotate(foot)))
    }

    /// The loads N when the ground's force on each foot is N (z + drag).
    ///
    /// Force and moment balance give ΣN = m g_z and ΣN (r + h drag) = 0, so the loads are the weight times the
    /// origin's barycentric coordinates among the points r + h drag.
    pub fn loads(&self, arms: [Vec3; 3], drags: [Vec3; 3], gravity: Vec3) -> [f64; 3] {
        let [a, b, c] = [0, 1, 2].map(|i| arms[i] + drags[i] * self.centre.z);
        let areas = [b.cross(c).z, c.cross(a).z, a.cross(b).z];
        areas.map(|area| -self.mass.mass * gravity.z * area / areas.iter().sum::<f64>())
    }

    /// At rest only the sum of the friction forces is fixed, but their moment does not depend on how it is shared.
    pub fn standing_loads(&self, gravity: Vec3) -> [f64; 3] {
        self.loads(self.arms(0.0), [horizontal(gravity) / gravity.z; 3], gravity)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mechanics::{G, heading};

    #[test]
    fn standing_load_balances_the_moments_about_the_other_two_balls() {
        let body = Triball::new(0, 0.01);
        let (sin, cos) = 0.3_f64.sin_cos();
        let [a, b, c] = body.standing_loads(Vec3::new(-sin, 0.0, -cos) * G);
        let weight = body.mass.mass * G;
        assert!((a - weight * ((body.centre.x + 0.05) * cos - 0.03 * sin) / 0.15).abs() < 1e-15);
        assert!((b - c).abs() < 1e-15 && (a + b + c - weight * cos).abs() < 1e-15);
    }

    #[test]
    fn sliding_moves_load_to_the_leading_balls() {
        let body = Triball::new(EQUILATERAL, 0.01);
        let along = heading(30.0);
        let loads = body.loads(body.arms(0.0), [along * -0.9; 3], Vec3::Z * -G);
        for (load, arm) in loads.into_iter().zip(body.arms(0.0)) {
            assert!((load - body.mass.mass * G / 3.0 * (1.0 + 2.0 * 0.9 * 0.03 * arm.dot(along) / 0.01)).abs() < 1e-15);
        }
    }
}
