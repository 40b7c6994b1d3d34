//! Scenes that exercise what the five speed scenes leave out, so that a gain has to be general.

use std::f64::consts::{FRAC_PI_2, PI};

use glam::{DQuat, DVec3};

use super::ragdoll::add_ragdoll;
use super::{NONE_LOST, PILE_CHECKS, Random, centred, grid, rock};
use crate::judge::{Check, Metric};
use crate::scene::{Body, Motion, Pose, Scene, Sleep, Velocity};

/// 400 ragdolls with limits and motors fall into heaps of four.
pub fn ragdolls() -> Scene {
    let mut scene = Scene::on_ground(100.0, 240);
    let mut random = Random::new();
    for (a, b) in grid(10, 10) {
        for layer in 0..4 {
            let position = DVec3::new(3.0 * centred(a, 10), 0.5 + 0.6 * f64::from(layer), 3.0 * centred(b, 10));
            let rotation = DQuat::from_rotation_y(PI * random.signed()) * DQuat::from_rotation_x(-FRAC_PI_2);
            add_ragdoll(&mut scene, Pose { position, rotation });
        }
    }
    scene.checks = vec![Check::peak(Metric::JointGap), Check::at_end(Metric::BeyondLimits), NONE_LOST];
    scene
}

/// 2,000 rocks of 40 vertices and 76 faces fall into a bin. Box3D takes no hull of over 128 edges; these have 114.
pub fn large_hulls() -> Scene {
    let mut scene = Scene::on_ground(100.0, 240);
    scene.add_walls(8.0);
    let half_axes = [[0.55, 0.45, 0.4], [0.5, 0.5, 0.45], [0.4, 0.58, 0.4], [0.5, 0.35, 0.55]];
    let rocks = half_axes.map(|half_axes| scene.shape(rock(half_axes.into(), 40)));
    scene.add_loose_block(&rocks, 10, 20, 1.0);
    scene.checks = PILE_CHECKS.to_vec();
    scene
}

/// 15,000 boxes sleep in 2,500 heaps. Each step one body appears above a heap and the one from 2 s ago goes.
pub fn sleepy_world() -> Scene {
    const SIDE: usize = 50;
    const LIFE: usize = 120;
    /// Shares no factor with the number of heaps, so that each is visited once, far from the last.
    const STRIDE: usize = 787;
    let heap = |a, b| DVec3::new(5.0 * centred(a, SIDE), 0.0, 5.0 * centred(b, SIDE));
    let mut scene = Scene { settling_steps: LIFE, ..Scene::on_ground(150.0, 600) };
    for (a, b) in grid(SIDE, SIDE) {
        scene.add_pyramid(3, heap(a, b).x, heap(a, b).z);
    }
    for body in &mut scene.bodies[1..] {
        body.sleep = Sleep::Asleep;
    }
    let shapes = scene.mixed_shapes();
    let mut random = Random::new();
    for step in 1..=scene.settling_steps + scene.steps {
        let site = step * STRIDE % (SIDE * SIDE);
        let position = heap(site / SIDE, site % SIDE) + 5.0 * DVec3::Y + 0.4 * random.offset();
        let visitor = Body::dynamic(shapes[step % 4], Pose { position, rotation: random.rotation() });
        scene.add(Body { sleep: Sleep::Allowed, lifetime: step..step + LIFE, ..visitor });
    }
    scene.checks = vec![Check::at_end(Metric::DeepestOverlap), NONE_LOST];
    scene
}

/// A paddle turns through 3,072 mixed shapes in a bin, so that few contacts last from one step to the next.
pub fn stirred_pile() -> Scene {
    let mut scene = Scene { settling_steps: 60, ..Scene::on_ground(100.0, 240) };
    scene.add_walls(11.5);
    let paddle = scene.cuboid(9.0, 1.0, 0.3);
    let velocity = Velocity { linear: DVec3::ZERO, angular: 0.6 * DVec3::Y };
    scene.add(Body { motion: Motion::Kinematic, velocity, ..Body::fixed(paddle, Pose::at(0.0, 1.05, 0.0)) });
    let shapes = scene.mixed_shapes();
    scene.add_loose_block(&shapes, 16, 12, 2.75);
    scene.checks = PILE_CHECKS.to_vec();
    scene
}
