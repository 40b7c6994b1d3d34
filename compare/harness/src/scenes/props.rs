//! Loose props whose sizes vary as a game's do, and the two scenes made of nothing else.

use std::f64::consts::TAU;

use glam::DVec3;

use super::{PILE_CHECKS, Random, centred, grid, rock};
use crate::scene::{Body, Pose, Scene, Shape};

/// The longest side of the smallest and of the largest prop, in m. At one density their masses are 1:512.
const SMALLEST: f64 = 0.15;
const LARGEST: f64 = 1.2;
/// Sizes rise by one factor from each to the next, and all are equally likely.
const SIZES: usize = 16;
/// The share of a cloud's volume that the props' bounding spheres fill at first.
const PACKING: f64 = 0.35;
/// A cloud grows by this factor after each place that was taken, so that a search always ends.
const GROWTH: f64 = 1.0 + 1e-6;

/// A kind of prop.
#[derive(Clone, Copy)]
pub enum Prop {
    Crate,
    Rock,
    Barrel,
    Ball,
    Capsule,
}

impl Prop {
    const ALL: &[Self] = &[Self::Crate, Self::Rock, Self::Barrel, Self::Ball, Self::Capsule];
    /// Nothing resists rolling, so only these come to rest on open ground.
    pub const ANGULAR: &[Self] = &[Self::Crate, Self::Rock, Self::Barrel];

    /// The shape whose longest side is about `size`.
    pub fn shape(self, size: f64) -> Shape {
        match self {
            Self::Crate => Shape::Box { half_extents: size * DVec3::new(0.5, 0.375, 0.325) },
            Self::Rock => rock(size * DVec3::new(0.55, 0.5, 0.48), 12),
            Self::Barrel => {
                let corner = |(side, end)| {
                    let (sin, cos) = (TAU * side as f64 / 8.0).sin_cos();
                    size * DVec3::new(0.38 * cos, centred(end, 2), 0.38 * sin)
                };
                Shape::Hull { points: grid(8, 2).map(corner).collect() }
            }
            Self::Ball => Shape::Sphere { radius: 0.5 * size },
            Self::Capsule => Shape::Capsule { half_segment: 0.18 * size, radius: 0.32 * size },
        }
    }
}

/// 150 heaps of 20 props fall and settle.
pub fn heaps() -> Scene {
    let mut scene = Scene::on_ground(150.0, 300);
    let mut random = Random::new();
    for (a, b) in grid(15, 10) {
        let floor = 6.0 * DVec3::new(centred(a, 15), 0.0, centred(b, 10));
        add_heap(&mut scene, &mut random, Prop::ALL, floor);
    }
    scene.checks = PILE_CHECKS.to_vec();
    scene
}

/// 4,000 props fall into a bin 10 m wide, and fill it about 8 m deep.
pub fn mixed_pile() -> Scene {
    let mut scene = Scene::on_ground(100.0, 300);
    scene.add_walls(6.0);
    add_cloud(&mut scene, &mut Random::new(), Prop::ALL, 4000, DVec3::ZERO, 5.0);
    scene.checks = PILE_CHECKS.to_vec();
    scene
}

/// Adds 20 props in the air over the point `floor`.
pub fn add_heap(scene: &mut Scene, random: &mut Random, kinds: &[Prop], floor: DVec3) {
    add_cloud(scene, random, kinds, 20, floor, 0.9);
}

/// Adds `count` props at random places, clear of each other, in a square column that stands on the point `floor`.
pub fn add_cloud(scene: &mut Scene, random: &mut Random, kinds: &[Prop], count: usize, floor: DVec3, half_width: f64) {
    let draw = |index: usize| {
        let size = SMALLEST * (LARGEST / SMALLEST).powf(random.below(SIZES) / (SIZES - 1) as f64);
        let shape = kinds[index % kinds.len()].shape(size);
        (bounding_radius(&shape), scene.shape(shape))
    };
    let mut props: Vec<_> = (0..count).map(draw).collect();
    // The large ones go first, while there is room for them.
    props.sort_by(|a, b| b.0.total_cmp(&a.0));
    let radii: Vec<_> = props.iter().map(|(radius, _)| *radius).collect();
    for ((_, shape), centre) in props.into_iter().zip(scatter(random, &radii, half_width)) {
        scene.add(Body::dynamic(shape, Pose { position: floor + centre, rotation: random.rotation() }));
    }
}

/// Centres for spheres of falling `radii`, above y = 0, with no two overlapping.
fn scatter(random: &mut Random, radii: &[f64], half_width: f64) -> Vec<DVec3> {
    let volume: f64 = radii.iter().map(|radius| 2.0 / 3.0 * TAU * radius.powi(3)).sum();
    let mut height = volume / PACKING / (2.0 * half_width).powi(2);
    // In order of height, so that only a layer has to be searched.
    let mut placed = Vec::<(DVec3, f64)>::new();
    let place = |&radius: &f64| loop {
        let offset = random.offset();
        let centre = ((half_width - radius) * offset).with_y(radius + height * (offset.y + 1.0) / 2.0);
        let first_above = |y: f64| placed.partition_point(|(other, _)| other.y < y);
        let reach = radius + radii[0];
        let layer = &placed[first_above(centre.y - reach)..first_above(centre.y + reach)];
        if layer.iter().all(|&(other, other_radius)| centre.distance(other) > radius + other_radius) {
            placed.insert(first_above(centre.y), (centre, radius));
            return centre;
        }
        height *= GROWTH;
    };
    radii.iter().map(place).collect()
}

fn bounding_radius(shape: &Shape) -> f64 {
    match shape {
        Shape::Sphere { radius } => *radius,
        Shape::Capsule { half_segment, radius } => half_segment + radius,
        Shape::Box { half_extents } => half_extents.length(),
        Shape::Hull { points } | Shape::Mesh { vertices: points, .. } => {
            points.iter().map(|point| point.length()).fold(0.0, f64::max)
        }
    }
}
