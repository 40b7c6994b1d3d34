//! A block of light crates, with or without a heavy slab on it.

use glam::DVec3;

use super::{PILE_CHECKS, box_mass, centred, grid};
use crate::judge::{Check, Metric};
use crate::scene::{Body, Scene, Shape};

/// Of a crate, in m.
const SIDE: f64 = 0.5;
/// Between the columns, in m.
const GAP: f64 = 0.01;
const SLAB_THICKNESS: f64 = 0.4;
/// Crates along x, y and z.
const BLOCK: [usize; 3] = [10, 10, 10];
/// The usual slab, in kg.
pub const LOAD: f64 = 2e4;
/// The block has burst once a body is a metre from its start.
const STANDS: Check = Check::at_end(Metric::Drift).fails_beyond(100.0);

/// 1,000 crates of 1 kg with nothing on them.
pub fn unloaded() -> Scene {
    block(BLOCK)
}

/// A slab of `load` kg is released `drop` metres above the 1,000 crates.
pub fn loaded(load: f64, drop: f64) -> Scene {
    block_with_slab(BLOCK, load, drop)
}

/// Ten times the crates under ten times the slab, so that each column bears the same.
pub fn loaded_10k() -> Scene {
    // Nearly every crate is an inner one, with 26 neighbours.
    Scene { pairs_per_body: 16, ..block_with_slab([40, 10, 25], 10.0 * LOAD, 0.0) }
}

fn block(counts: [usize; 3]) -> Scene {
    let mut scene = Scene::on_ground(100.0, 180);
    add_crates(&mut scene, counts, DVec3::ZERO);
    scene.checks = [&[STANDS][..], &PILE_CHECKS].concat();
    scene
}

fn block_with_slab(counts: [usize; 3], load: f64, drop: f64) -> Scene {
    let mut scene = block(counts);
    let sag = add_slab(&mut scene, counts, DVec3::ZERO, load, drop);
    // Half a crate down, the slab is no longer on top.
    scene.checks.insert(0, Check::at_end(sag).fails_beyond(1e3 * SIDE / 2.0));
    scene
}

/// Adds a block of crates of 1 kg that stands on the point `floor`.
pub fn add_crates(scene: &mut Scene, [wide, high, deep]: [usize; 3], floor: DVec3) {
    let shape = scene.shape(Shape::Box { half_extents: DVec3::splat(SIDE / 2.0) });
    let mass = Some(box_mass(DVec3::splat(SIDE), 1.0));
    for layer in 0..high {
        for (i, k) in grid(wide, deep) {
            let column = (SIDE + GAP) * DVec3::new(centred(i, wide), 0.0, centred(k, deep));
            let position = floor + column.with_y(SIDE * (layer as f64 + 0.5));
            scene.add(Body { mass, ..Body::dynamic(shape, position) });
        }
    }
}

/// Adds a slab that covers such a block, and returns the measure of its sag.
pub fn add_slab(scene: &mut Scene, counts: [usize; 3], floor: DVec3, load: f64, drop: f64) -> Metric {
    let block = SIDE * DVec3::from(counts.map(|count| count as f64));
    let size = block.with_y(SLAB_THICKNESS);
    let shape = scene.shape(Shape::Box { half_extents: size / 2.0 });
    let rest_height = floor.y + block.y + SLAB_THICKNESS / 2.0;
    let slab = Body::dynamic(shape, floor.with_y(rest_height + drop));
    let body = scene.add(Body { mass: Some(box_mass(size, load)), ..slab });
    Metric::Sag { body, rest_height }
}
