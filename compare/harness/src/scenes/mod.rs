//! The scenes, and the parts that several of them use. Y is up.

pub mod building;
pub mod cars;
pub mod crates;
pub mod extra;
pub mod hard;
pub mod level;
pub mod props;
mod ragdoll;
mod random;
pub mod scaling;
mod shapes;
pub mod speed;
#[cfg(test)]
mod tests;

use glam::DVec3;

use crate::judge::{Check, Metric};
use crate::scene::{Body, Pose, Scene, Shape};
use random::Random;
use shapes::{ball_mass, box_mass, rock, terrain};

/// No body may end up under a ground whose top is at y = 0.
const NONE_LOST: Check = Check::at_end(Metric::Lost { ground: |_, _| 0.0 }).at_most(0.0);

const PILE_CHECKS: [Check; 3] = [Check::at_end(Metric::DeepestOverlap), Check::at_end(Metric::MeanOverlap), NONE_LOST];

/// Every pair of indices below the two counts, the second changing fastest.
fn grid(outer: usize, inner: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..outer).flat_map(move |a| (0..inner).map(move |b| (a, b)))
}

/// The place of item `index` in a row of `count` that is centred on zero and one apart.
fn centred(index: usize, count: usize) -> f64 {
    index as f64 - (count - 1) as f64 / 2.0
}

impl Scene {
    /// A square slab whose top is at y = 0, and nothing else.
    fn on_ground(half_width: f64, steps: usize) -> Self {
        let mut scene = Self { steps, ..Self::default() };
        let slab = scene.cuboid(half_width, 1.0, half_width);
        scene.add(Body::fixed(slab, Pose::at(0.0, -1.0, 0.0)));
        scene
    }

    fn cuboid(&mut self, half_x: f64, half_y: f64, half_z: f64) -> usize {
        self.shape(Shape::Box { half_extents: DVec3::new(half_x, half_y, half_z) })
    }

    /// Adds a triangular wall of unit cubes, `base` wide, with its middle at (x, z).
    fn add_pyramid(&mut self, base: usize, x: f64, z: f64) {
        let cube = self.cuboid(0.5, 0.5, 0.5);
        for row in 0..base {
            for place in 0..base - row {
                self.add(Body::dynamic(cube, Pose::at(x + centred(place, base - row), row as f64 + 0.5, z)));
            }
        }
    }

    /// Adds four walls, 30 m high and 2 m thick, whose middles are `offset` from the origin.
    fn add_walls(&mut self, offset: f64) {
        let across_x = self.cuboid(1.0, 15.0, offset + 1.0);
        let across_z = self.cuboid(offset + 1.0, 15.0, 1.0);
        for side in [offset, -offset] {
            self.add(Body::fixed(across_x, Pose::at(side, 15.0, 0.0)));
        }
        for side in [offset, -offset] {
            self.add(Body::fixed(across_z, Pose::at(0.0, 15.0, side)));
        }
    }

    /// A sphere, a capsule, a box and an icosahedron, each about a metre across.
    fn mixed_shapes(&mut self) -> [usize; 4] {
        let corners = [(0.28, 0.45), (0.28, -0.45), (-0.28, 0.45), (-0.28, -0.45)];
        let cycle = |(a, b)| [DVec3::new(0.0, a, b), DVec3::new(a, b, 0.0), DVec3::new(b, 0.0, a)];
        [
            self.shape(Shape::Sphere { radius: 0.5 }),
            self.shape(Shape::Capsule { half_segment: 0.3, radius: 0.3 }),
            self.cuboid(0.4, 0.3, 0.3),
            self.shape(Shape::Hull { points: corners.into_iter().flat_map(cycle).collect() }),
        ]
    }

    /// Adds a loose block of randomly turned bodies, `side` by `side` by `layers`, starting at height `bottom`.
    fn add_loose_block(&mut self, shapes: &[usize], side: usize, layers: usize, bottom: f64) {
        let mut random = Random::new();
        for j in 0..layers {
            for (i, k) in grid(side, side) {
                let x = 1.25 * centred(i, side) + 0.02 * random.signed();
                let z = 1.25 * centred(k, side) + 0.02 * random.signed();
                let pose = Pose { position: DVec3::new(x, bottom + 1.25 * j as f64, z), rotation: random.rotation() };
                self.add(Body::dynamic(shapes[(i + j + k) % shapes.len()], pose));
            }
        }
    }
}
