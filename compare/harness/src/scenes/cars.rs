//! Cars of nine bodies: a chassis, four sprung arms, and four wheels with motors.

use std::f64::consts::TAU;

use glam::DVec3;

use super::{ball_mass, box_mass, centred, grid, terrain};
use crate::judge::{Check, Metric};
use crate::scene::{Body, JointKind, Motor, Pose, Scene, Shape};

/// Sizes in m, with the car facing x, and masses in kg.
const CHASSIS_SIZE: DVec3 = DVec3::new(4.0, 0.6, 1.4);
const CHASSIS_MASS: f64 = 1200.0;
/// Arms and wheels are heavier than real ones, as games make them so that iterative solvers hold the joints.
const ARM_SIZE: DVec3 = DVec3::new(0.5, 0.3, 0.5);
const ARM_MASS: f64 = 80.0;
const WHEEL_RADIUS: f64 = 0.35;
const WHEEL_MASS: f64 = 60.0;
/// From the chassis' centre to a front arm's hinge, and to its wheel. The others are mirror images.
const PIVOT: DVec3 = DVec3::new(0.85, -0.3, 0.65);
const HUB: DVec3 = DVec3::new(PIVOT.x + ARM_SIZE.x, PIVOT.y, 1.1);
/// How the chassis bounces on its springs, as a road car's does: in Hz, and as a share of critical damping.
const RIDE_FREQUENCY: f64 = 1.5;
const RIDE_DAMPING_RATIO: f64 = 0.4;
/// 8 m/s along x, with the torque to climb any of the hills.
const DRIVE: Motor = Motor { speed: -8.0 / WHEEL_RADIUS, max_torque: 500.0 };

/// 100 cars drive for 10 s over a mesh of 131,072 triangles. Nothing steers them, so some collide.
pub fn cars() -> Scene {
    let mut scene = Scene::default();
    add_country(&mut scene);
    for (a, b) in grid(10, 10) {
        add_car(&mut scene, 8.0 * centred(a, 10), 6.0 * centred(b, 10));
    }
    scene.checks = vec![
        Check::peak(Metric::JointGap),
        // A wheel that stays its own diameter from its hub has come off.
        Check::at_end(Metric::JointGap).fails_beyond(1e2 * 2.0 * WHEEL_RADIUS),
        Check::at_end(Metric::Driven),
        Check::at_end(Metric::Lost { ground: country_height }).at_most(0.0),
    ];
    scene
}

/// Low hills with bumps on them, all between 2 m under y = 0 and y = 0.
pub fn country_height(x: f64, z: f64) -> f64 {
    0.85 * (0.13 * x).sin() * (0.11 * z).cos() + 0.1 * (0.7 * x + 0.4 * z).sin() - 1.0
}

/// Adds that ground, 256 m square.
pub fn add_country(scene: &mut Scene) {
    let mesh = scene.shape(terrain(256, country_height));
    scene.add(Body::fixed(mesh, Pose::default()));
}

/// Adds a level car just above the country at (x, z).
pub fn add_car(scene: &mut Scene, x: f64, z: f64) {
    let corners = || grid(2, 2).map(|(end, side)| DVec3::new(2.0 * centred(end, 2), 1.0, 2.0 * centred(side, 2)));
    let under_wheels = corners().map(|corner| country_height(x + corner.x * HUB.x, z + corner.z * HUB.z));
    let centre = DVec3::new(x, under_wheels.fold(f64::MIN, f64::max) + 0.1 + WHEEL_RADIUS - HUB.y, z);
    let chassis = add_box(scene, centre, CHASSIS_SIZE, CHASSIS_MASS);
    let tyre = scene.shape(Shape::Sphere { radius: WHEEL_RADIUS });
    for corner in corners() {
        let pivot = centre + corner * PIVOT;
        let hub = centre + corner * HUB;
        let arm = add_box(scene, pivot.midpoint(hub), ARM_SIZE, ARM_MASS);
        let wheel = scene.add(Body { mass: Some(ball_mass(WHEEL_RADIUS, WHEEL_MASS)), ..Body::dynamic(tyre, hub) });
        scene.join([chassis, arm], pivot, DVec3::Z, suspension(-scene.gravity.y, corner.x));
        scene.join([arm, wheel], hub, DVec3::Z, JointKind::Hinge { limits: None, motor: Some(DRIVE) });
    }
}

fn add_box(scene: &mut Scene, centre: DVec3, size: DVec3, mass: f64) -> usize {
    let shape = scene.shape(Shape::Box { half_extents: size / 2.0 });
    scene.add(Body { mass: Some(box_mass(size, mass)), ..Body::dynamic(shape, centre) })
}

/// A spring that holds its arm level under a quarter of the chassis. `end` is 1 at the front and -1 at the back.
fn suspension(gravity: f64, end: f64) -> JointKind {
    let load = CHASSIS_MASS / 4.0;
    let sprung_inertia = load * ARM_SIZE.x * ARM_SIZE.x;
    let ride = TAU * RIDE_FREQUENCY;
    let stiffness = sprung_inertia * ride * ride;
    let inverse_inertia = |size, mass| box_mass(size, mass).inertia.z_axis.z.recip();
    let inverse_inertias = inverse_inertia(ARM_SIZE, ARM_MASS) + inverse_inertia(CHASSIS_SIZE, CHASSIS_MASS);
    JointKind::SprungHinge {
        stiffness,
        damping: 2.0 * RIDE_DAMPING_RATIO * sprung_inertia * ride,
        frequency: (stiffness * inverse_inertias).sqrt() / TAU,
        rest: -end * load * gravity * ARM_SIZE.x / stiffness,
    }
}
