//! A game's level: a paved town, mostly asleep, in country where cars drive.

use std::f64::consts::PI;

use glam::{DQuat, DVec3};

use super::building::add_building;
use super::cars::{add_car, add_country, country_height};
use super::crates::{add_crates, add_slab};
use super::props::{Prop, add_cloud, add_heap};
use super::{Random, centred, grid};
use crate::judge::{Check, Metric};
use crate::scene::{Body, Motion, Pose, Scene, Shape, Sleep, Velocity};

/// The town is a square of this many lots a side. Its last row has the landmarks.
const LOTS: usize = 12;
/// Of a lot and of the paving, in m.
const LOT_WIDTH: f64 = 8.0;
const TOWN_HALF_WIDTH: f64 = 52.0;
/// The cars' road runs along x, at this z and of this half width, in m.
const ROAD: f64 = -72.0;
const ROAD_HALF_WIDTH: f64 = 20.0;
/// Steps from one shot to the next, and for which each ball lasts.
const SHOT_PERIOD: usize = 15;
const SHOT_LIFE: usize = 90;

/// The town has 4 s to fall asleep. Then, while 60 cars drive by, a ball hits the building or a stack every 0.25 s.
pub fn full_level() -> Scene {
    let mut scene = Scene { settling_steps: 240, ..Scene::on_ground(TOWN_HALF_WIDTH, 360) };
    let mut random = Random::new();
    add_country(&mut scene);
    add_scenery(&mut scene, &mut random);
    let stacks = add_lots(&mut scene, &mut random);

    let building = lot(2, LOTS - 1);
    add_building(&mut scene, 2, 3, building);
    add_full_bin(&mut scene, &mut random, lot(6, LOTS - 1));
    let sag = add_loaded_crates(&mut scene, lot(9, LOTS - 1));

    let walls = stacks.iter().step_by(2).map(|stack| stack.with_y(1.2));
    add_shots(&mut scene, std::iter::once(building + DVec3::new(0.3, 7.5, -3.0)).chain(walls));
    for body in scene.bodies.iter_mut().filter(|body| body.motion == Motion::Dynamic) {
        body.sleep = Sleep::Allowed;
    }
    for (a, b) in grid(12, 5) {
        add_car(&mut scene, 8.0 * centred(a, 12) - 40.0, ROAD + 5.0 * centred(b, 5));
    }
    scene.checks = vec![
        Check::at_end(Metric::DeepestOverlap),
        Check::at_end(Metric::MeanOverlap),
        Check::sampled(Metric::JointGap),
        Check::at_end(sag),
        Check::at_end(Metric::Driven),
        Check::at_end(Metric::Lost { ground: ground_height }).at_most(0.0),
    ];
    scene
}

fn is_paved(x: f64, z: f64) -> bool {
    x.abs().max(z.abs()) < TOWN_HALF_WIDTH
}

fn ground_height(x: f64, z: f64) -> f64 {
    if is_paved(x, z) { 0.0 } else { country_height(x, z) }
}

fn lot(a: usize, b: usize) -> DVec3 {
    LOT_WIDTH * DVec3::new(centred(a, LOTS), 0.0, centred(b, LOTS))
}

/// Adds a post at each corner of a lot, and 3,000 fixed props, half buried, off the road and out of town.
fn add_scenery(scene: &mut Scene, random: &mut Random) {
    let post = scene.shape(Shape::Capsule { half_segment: 1.5, radius: 0.1 });
    for (a, b) in grid(LOTS + 1, LOTS + 1) {
        scene.add(Body::fixed(post, Pose::at(LOT_WIDTH * centred(a, LOTS + 1), 1.5, LOT_WIDTH * centred(b, LOTS + 1))));
    }
    let wanted = scene.bodies.len() + 3000;
    while scene.bodies.len() < wanted {
        let DVec3 { x, z, .. } = 125.0 * random.offset();
        if is_paved(x, z) || (z - ROAD).abs() < ROAD_HALF_WIDTH {
            continue;
        }
        let kind = Prop::ANGULAR[scene.bodies.len() % Prop::ANGULAR.len()];
        let shape = scene.shape(kind.shape(1.0 + random.below(3)));
        let position = DVec3::new(x, country_height(x, z), z);
        scene.add(Body::fixed(shape, Pose { position, rotation: DQuat::from_rotation_y(PI * random.signed()) }));
    }
}

/// Fills the lots with heaps and stacks by turns, and returns where the stacks stand.
fn add_lots(scene: &mut Scene, random: &mut Random) -> Vec<DVec3> {
    let mut stacks = Vec::new();
    for (a, b) in grid(LOTS, LOTS - 1) {
        if (a + b).is_multiple_of(2) {
            add_heap(scene, random, Prop::ANGULAR, lot(a, b));
        } else {
            add_stack(scene, lot(a, b));
            stacks.push(lot(a, b));
        }
    }
    stacks
}

/// Adds a triangular wall of 36 boxes.
fn add_stack(scene: &mut Scene, floor: DVec3) {
    const BASE: usize = 8;
    let shape = scene.cuboid(0.3, 0.25, 0.3);
    for row in 0..BASE {
        for place in 0..BASE - row {
            let offset = DVec3::new(0.62 * centred(place, BASE - row), 0.5 * row as f64 + 0.25, 0.0);
            scene.add(Body::dynamic(shape, floor + offset));
        }
    }
}

/// Adds a bin 5 m wide, with 300 props above its floor.
fn add_full_bin(scene: &mut Scene, random: &mut Random, floor: DVec3) {
    let across_x = scene.cuboid(0.25, 2.5, 3.0);
    let across_z = scene.cuboid(3.0, 2.5, 0.25);
    for side in [-2.75, 2.75] {
        scene.add(Body::fixed(across_x, floor + DVec3::new(side, 2.5, 0.0)));
        scene.add(Body::fixed(across_z, floor + DVec3::new(0.0, 2.5, side)));
    }
    add_cloud(scene, random, Prop::ANGULAR, 300, floor, 2.5);
}

/// The slab is light enough for every engine, as it would be in a level that has shipped. Returns its sag.
fn add_loaded_crates(scene: &mut Scene, floor: DVec3) -> Metric {
    const COUNTS: [usize; 3] = [5, 4, 5];
    add_crates(scene, COUNTS, floor);
    add_slab(scene, COUNTS, floor, 200.0, 0.0)
}

/// Adds a ball of 520 kg for each shot that there is time for. It appears 2 m before its target, at 15 m/s.
fn add_shots(scene: &mut Scene, targets: impl Iterator<Item = DVec3>) {
    let sphere = scene.shape(Shape::Sphere { radius: 0.5 });
    let velocity = Velocity { linear: 15.0 * DVec3::Z, angular: DVec3::ZERO };
    let timed_steps = scene.settling_steps + 1..=scene.settling_steps + scene.steps;
    for (step, target) in timed_steps.step_by(SHOT_PERIOD).zip(targets) {
        let ball = Body::dynamic(sphere, target - 2.0 * DVec3::Z);
        scene.add(Body { velocity, lifetime: step..step + SHOT_LIFE, ..ball });
    }
}
