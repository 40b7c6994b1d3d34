//! Scenes that show how cost follows size.

use super::{NONE_LOST, centred, grid};
use crate::judge::{Check, Metric};
use crate::scene::{Body, Pose, Scene, Sleep};

const CHECKS: [Check; 2] = [Check::at_end(Metric::Drift), NONE_LOST];

/// A pyramid of ten boxes, where the fixed cost of a step is all there is.
pub fn ten_bodies() -> Scene {
    let mut scene = Scene::on_ground(100.0, 20_000);
    scene.add_pyramid(4, 0.0, 0.0);
    scene.checks = CHECKS.to_vec();
    scene
}

/// Pyramids of 55 boxes, in rows of 26.
pub fn boxes(pyramids: usize) -> Scene {
    const ROW: usize = 26;
    let mut scene = Scene::on_ground(200.0, 30);
    let rows = pyramids.div_ceil(ROW);
    for (b, a) in grid(rows, ROW).take(pyramids) {
        scene.add_pyramid(10, 12.0 * centred(a, ROW), 4.0 * centred(b, rows));
    }
    scene.checks = CHECKS.to_vec();
    scene
}

/// 1,000 boxes that never sleep, beside `sleepers` that lie apart on the same ground.
pub fn among_sleepers(sleepers: usize) -> Scene {
    const ROW: usize = 400;
    let mut scene = Scene { settling_steps: 60, ..Scene::on_ground(400.0, 600) };
    for (a, b) in grid(6, 3) {
        scene.add_pyramid(10, 12.0 * centred(a, 6), -4.0 * b as f64);
    }
    scene.add_pyramid(4, 0.0, -12.0);
    let cube = scene.cuboid(0.5, 0.5, 0.5);
    for (b, a) in grid(sleepers.div_ceil(ROW), ROW).take(sleepers) {
        let pose = Pose::at(1.5 * centred(a, ROW), 0.5, 5.0 + 1.5 * b as f64);
        scene.add(Body { sleep: Sleep::Asleep, ..Body::dynamic(cube, pose) });
    }
    scene.checks = CHECKS.to_vec();
    scene
}
