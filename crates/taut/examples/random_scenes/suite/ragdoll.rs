//! A generator of ragdolls.

use taut::{Axis, Quat, Vec3};

use super::builder::{Form, Link, Scene, Twist, Vector, X, Y, Z};
use super::joints::{Kind, Pivot};

/// How a bone turns on its parent, in rad.
#[derive(Clone, Copy)]
enum Play {
    /// The greatest swing and twist.
    Cone(f64, f64),
    /// The axis, and the greatest bend.
    Hinge(Vector, f64),
}

/// A figure of 70 kg and 1.75 m at a scale of 1, whose own frame has its origin at the hips and faces along x.
struct Figure<'a> {
    scene: &'a mut Scene,
    hips: Vector,
    attitude: Quat<f64>,
    scale: f64,
    twist: Twist,
}

impl Figure<'_> {
    /// From y and z in its own frame.
    fn place(&self, [y, z]: [f64; 2]) -> Vector {
        self.hips + self.attitude.rotate(Vec3::new(0.0, y, z) * self.scale)
    }

    fn bone(&mut self, ends: [[f64; 2]; 2], width: f64, mass: f64) -> Link {
        let mass = mass * self.scale.powi(3) * self.scene.random.scale(0.7, 1.4);
        self.scene.span(Form::Capsule, ends.map(|end| self.place(end)), width * self.scale, mass, self.twist)
    }

    /// Adds a bone, which is joined to its parent at its first end.
    fn attach(&mut self, parent: Link, ends: [[f64; 2]; 2], width: f64, mass: f64, play: Play) -> Link {
        let bone = self.bone(ends, width, mass);
        let [root, tip] = ends.map(|end| self.place(end));
        let (kind, axis, lower, upper) = match play {
            Play::Cone(swing, twist) => (Kind::Cone(swing), tip - root, -twist, twist),
            Play::Hinge(axis, bend) => (Kind::Hinge, self.attitude.rotate(axis), -0.05, bend),
        };
        let pivot = Pivot::along(kind, root, axis, &mut self.scene.random);
        let joint = self.scene.join(parent, bone, pivot);
        self.scene.limit(joint, Axis::AboutZ, lower, upper);
        bone
    }
}

/// A figure of 11 or 15 bones is thrown on a floor. In half of the scenes its limbs touch each other.
pub fn ragdoll(scene: &mut Scene) {
    scene.lay_floor();
    scene.self_collides = scene.random.coin();
    let random = &mut scene.random;
    let has_hands_and_feet = random.coin();
    let scale = random.scale(0.3, 2.0);
    let hips = Z * (1.2 * scale + random.between(0.0, 1.5));
    let twist = Twist::REST.turning(hips, random.vector(4.0)).sliding(random.vector(4.0));
    let attitude = random.attitude();
    let mut figure = Figure { scene, hips, attitude, scale, twist };

    let pelvis = figure.bone([[-0.17, 0.0], [0.17, 0.0]], 0.2, 12.0);
    let chest = figure.attach(pelvis, [[0.0, 0.1], [0.0, 0.55]], 0.28, 24.0, Play::Cone(0.5, 0.5));
    figure.attach(chest, [[0.0, 0.56], [0.0, 0.82]], 0.18, 5.0, Play::Cone(0.7, 1.0));
    for side in [-1.0, 1.0] {
        let arm = |from: f64, to: f64| [[side * from, 0.48], [side * to, 0.48]];
        let leg = |from: f64, to: f64| [[side * 0.1, -from], [side * 0.1, -to]];
        let upper_arm = figure.attach(chest, arm(0.17, 0.46), 0.09, 2.0, Play::Cone(1.4, 0.8));
        let forearm = figure.attach(upper_arm, arm(0.46, 0.72), 0.07, 1.3, Play::Hinge(Z * -side, 2.4));
        let thigh = figure.attach(pelvis, leg(0.08, 0.5), 0.14, 7.0, Play::Cone(1.1, 0.4));
        let shin = figure.attach(thigh, leg(0.5, 0.88), 0.1, 3.3, Play::Hinge(Y, 2.3));
        if has_hands_and_feet {
            figure.attach(forearm, arm(0.72, 0.88), 0.06, 0.4, Play::Hinge(X * side, 1.0));
            figure.attach(shin, leg(0.88, 1.06), 0.08, 1.0, Play::Cone(0.6, 0.3));
        }
    }
}
