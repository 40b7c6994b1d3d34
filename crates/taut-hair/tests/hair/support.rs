//! Grooms, motions and measures that the tests share.

#[path = "heads.rs"]
mod heads;

pub use heads::*;
use std::f64::consts::PI;

use taut::{Pose, Shape, Vec3};
use taut_hair::{Groom, Growth, Hair, HairColliderDef, HairModel, HairSettings, JitterCheck, Mesh, Scalp};

pub const SKULL: f32 = 0.1;

/// A model's defaults, awake, with some changes.
pub fn settings(model: HairModel, changes: &[(&str, f64)]) -> HairSettings {
    let mut settings = HairSettings::new(model);
    settings.sleep = false;
    changes.iter().for_each(|(key, value)| settings.set(key, &[*value]).unwrap());
    settings
}

pub fn rod(changes: &[(&str, f64)]) -> HairSettings {
    settings(HairModel::Rod, changes)
}

/// One straight strand from the origin.
pub fn strand(tip: [f32; 3], points: usize, pins: usize) -> Groom {
    let mut groom = Groom::default();
    groom.add_strand((0..points).map(|i| tip.map(|part| part * i as f32 / (points - 1) as f32)), pins).unwrap();
    groom
}

/// Long hair, combed down over the skull.
pub fn mane(strands: usize) -> Groom {
    let mut growth = Growth::new(Scalp::Sphere(SKULL.into()), strands, 0.35);
    growth.crown = [0.0, 1.0, 0.0].into();
    growth.spread = 1.3;
    growth.comb = [0.0, -20.0, 0.0].into();
    growth.grow().unwrap()
}

pub fn wearing(groom: &Groom, settings: HairSettings) -> Hair {
    let mut hair = Hair::new();
    hair.set_threads(1);
    hair.add_groom(groom, settings).unwrap();
    hair
}

pub fn on_skull(groom: &Groom, settings: HairSettings) -> Hair {
    let mut hair = wearing(groom, settings);
    hair.add_collider(HairColliderDef::shape(Shape::sphere(SKULL).unwrap()).worn()).unwrap();
    hair
}

pub fn shake(time: f64) -> Pose<f64> {
    let t = time.min(2.0);
    turned([0.0, 0.6 * (4.0 * PI * t).sin() * (0.5 * PI * t).sin(), 0.0])
}

/// Runs from time 0, calls `watch` after each frame, and returns the last frame's points.
pub fn watch(
    hair: &mut Hair,
    seconds: f64,
    rate: f64,
    motion: impl Fn(f64) -> Pose<f64>,
    mut watch: impl FnMut(&Hair, f64),
) -> Vec<Vec3> {
    for frame in 1..=(seconds * rate).round() as u32 {
        hair.set_pose(motion(f64::from(frame) / rate)).unwrap();
        hair.update(1.0 / rate).unwrap();
        watch(hair, f64::from(frame) / rate);
    }
    points(hair)
}

pub fn run(hair: &mut Hair, seconds: f64, motion: impl Fn(f64) -> Pose<f64>) -> Vec<Vec3> {
    watch(hair, seconds, 60.0, motion, |_, _| ())
}

/// The largest second difference in 50 more frames at the head's present pose, in m.
pub fn jitter(hair: &mut Hair) -> f64 {
    let mut check = JitterCheck::default();
    for _ in 0..50 {
        hair.update(1.0 / 60.0).unwrap();
        check.observe(hair);
    }
    check.largest()
}

pub fn points(hair: &Hair) -> Vec<Vec3> {
    hair.grooms().flat_map(|groom| hair.guides(groom)).map(Vec3::from).collect()
}

pub fn authored(groom: &Groom, pose: Pose<f64>) -> Vec<Vec3> {
    groom.points().iter().map(|&point| pose.transform(Vec3::from(point).to_f64()).to_real()).collect()
}

pub fn greatest(values: impl IntoIterator<Item = f32>) -> f32 {
    values.into_iter().inspect(|value| assert!(value.is_finite())).fold(f32::MIN, f32::max)
}

pub fn farthest(a: &[Vec3], b: &[Vec3]) -> f32 {
    assert_eq!(a.len(), b.len());
    greatest(a.iter().zip(b).map(|(&a, &b)| (a - b).length()))
}

pub fn mean_distance(a: &[Vec3], b: &[Vec3]) -> f32 {
    a.iter().zip(b).map(|(&a, &b)| (a - b).length()).sum::<f32>() / a.len() as f32
}

/// The worst relative error in any strand's length.
pub fn stretch(groom: &Groom, points: &[Vec3]) -> f32 {
    greatest((0..groom.strand_count()).map(|strand| {
        let length: f32 = points[groom.range(strand)].windows(2).map(|ends| (ends[1] - ends[0]).length()).sum();
        (length / groom.strand_length(strand) as f32 - 1.0).abs()
    }))
}

/// A closed ball of about a thousand triangles.
pub fn ball_mesh(radius: f64) -> Mesh {
    let spiral = (0..500).map(|i| {
        let y = 1.0 - (f64::from(i) + 0.5) / 250.0;
        let angle = f64::from(i) * 2.399963;
        let across = (1.0 - y * y).sqrt();
        taut_scene::Vec3::new(across * angle.cos(), y, across * angle.sin()) * radius
    });
    taut_scene::convex_hull(&spiral.collect::<Vec<_>>())
}

#[track_caller]
pub fn assert_below(found: impl Into<f64>, limit: f64) {
    let found = found.into();
    assert!(found < limit, "{found} is not below {limit}");
}

#[track_caller]
pub fn assert_near(found: impl Into<f64>, expected: f64, share: f64) {
    let found = found.into();
    assert!((found - expected).abs() <= share * expected.abs(), "{found} is not within {share} of {expected}");
}
