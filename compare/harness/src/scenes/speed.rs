//! The five speed scenes and the ray scene. A speed counts only within the limits that each one sets.

use glam::{DQuat, DVec3};

use super::{NONE_LOST, Random, centred, grid, terrain};
use crate::judge::{Check, Metric};
use crate::scene::{Body, JointKind, Motion, Pose, Ray, Scene, Shape};

/// Of the capsules in `chains`, in m.
const LINK_RADIUS: f64 = 0.15;

/// 1,830 boxes in one island.
pub fn pyramid() -> Scene {
    let mut scene = Scene::on_ground(100.0, 300);
    scene.add_pyramid(60, 0.0, 0.0);
    // It has collapsed once a box is two widths from its place.
    scene.checks = vec![Check::sampled(Metric::Drift).at_most(30.0).fails_beyond(200.0), NONE_LOST];
    scene
}

/// 10,780 boxes in 196 islands.
pub fn many_pyramids() -> Scene {
    let mut scene = Scene::on_ground(100.0, 100);
    for (a, b) in grid(14, 14) {
        scene.add_pyramid(10, 12.0 * centred(a, 14), 4.0 * centred(b, 14));
    }
    scene.checks = vec![Check::sampled(Metric::Drift).at_most(0.8), NONE_LOST];
    scene
}

/// 8,000 mixed shapes fall into a bin.
pub fn pile() -> Scene {
    let mut scene = Scene::on_ground(100.0, 300);
    scene.add_walls(14.0);
    let shapes = scene.mixed_shapes();
    scene.add_loose_block(&shapes, 20, 20, 1.0);
    scene.checks = vec![
        Check::at_end(Metric::DeepestOverlap).at_most(6.5),
        Check::at_end(Metric::MeanOverlap).at_most(0.4),
        NONE_LOST,
    ];
    scene
}

/// A net of 10,000 spheres and 19,701 ball joints swings down from one edge.
pub fn joint_grid() -> Scene {
    const SIDE: usize = 100;
    let mut scene = Scene { steps: 120, ..Scene::default() };
    let sphere = scene.shape(Shape::Sphere { radius: 0.4 });
    for (k, i) in grid(SIDE, SIDE) {
        let position = DVec3::new(centred(i, SIDE), 0.0, k as f64);
        let motion = if k == 0 { Motion::Fixed } else { Motion::Dynamic };
        let body = scene.add(Body { motion, collides: false, ..Body::dynamic(sphere, position) });
        if k > 0 {
            scene.join([body - SIDE, body], position - DVec3::Z / 2.0, DVec3::X, JointKind::Ball);
        }
        if k > 0 && i > 0 {
            scene.join([body - 1, body], position - DVec3::X / 2.0, DVec3::X, JointKind::Ball);
        }
    }
    scene.checks = vec![Check::sampled(Metric::JointGap).at_most(1.5)];
    scene
}

/// 392 chains of ten capsules fall across each other on to a mesh of 32,768 triangles.
pub fn chains() -> Scene {
    let mut scene = Scene { steps: 240, ..Scene::default() };
    let terrain = scene.shape(terrain(128, hill_height));
    scene.add(Body::fixed(terrain, Pose::default()));
    for (a, b) in grid(14, 14) {
        let x = 8.0 * centred(a, 14);
        let z = 8.0 * centred(b, 14);
        add_chain(&mut scene, DVec3::new(x, 3.0, z), DVec3::X);
        add_chain(&mut scene, DVec3::new(x, 4.0, z), DVec3::Z);
    }
    let lost = Metric::Lost { ground: |x, z| hill_height(x, z) - LINK_RADIUS };
    scene.checks = vec![
        Check::sampled(Metric::JointGap).at_most(8.5),
        Check::peak(Metric::JointGap),
        Check::at_end(lost).at_most(0.0),
    ];
    scene
}

fn hill_height(x: f64, z: f64) -> f64 {
    1.5 * (0.3 * x).sin() * (0.25 * z).cos()
}

fn add_chain(scene: &mut Scene, middle: DVec3, along: DVec3) {
    let capsule = scene.shape(Shape::Capsule { half_segment: 0.2, radius: LINK_RADIUS });
    let rotation = DQuat::from_rotation_arc(DVec3::Y, along);
    for link in 0..10 {
        let position = middle + 0.7 * centred(link, 10) * along;
        let body = scene.add(Body::dynamic(capsule, Pose { position, rotation }));
        if link > 0 {
            scene.join([body - 1, body], position - 0.35 * along, along, JointKind::Ball);
        }
    }
}

/// 100,000 rays among 10,000 fixed shapes. Rays start at the corners of the shapes' cells, so never inside one.
pub fn raycast() -> Scene {
    let mut scene = Scene { steps: 5, ..Scene::default() };
    let shapes = scene.mixed_shapes();
    let mut random = Random::new();
    for j in 0..20 {
        for (i, k) in grid(25, 20) {
            let position = 4.0 * DVec3::new(i as f64, j as f64, k as f64) + 2.0 + random.offset();
            scene.add(Body::fixed(shapes[(i + j + k) % 4], Pose { position, rotation: random.rotation() }));
        }
    }
    let ray = |_| Ray {
        origin: 4.0 * DVec3::new(random.below(25), random.below(20), random.below(20)),
        direction: random.offset().normalize(),
        length: 50.0,
    };
    scene.rays = (0..100_000).map(ray).collect();
    scene.checks = vec![Check::at_end(Metric::RayHits), Check::at_end(Metric::WrongRays).at_most(0.0)];
    scene
}
