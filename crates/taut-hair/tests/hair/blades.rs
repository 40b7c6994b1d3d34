//! Thin things drawn through a curtain of hair, and exact distances to them. The GPU's tests use them too.

use taut::{Pose, Quat, Shape, Vec3};
use taut_hair::Groom;

/// Half the thickness of the rod, in m.
pub const ROD_RADIUS: f32 = 0.0025;

/// Strands of 16 points that hang from along the z axis. Their lengths differ, so a rod meets every part of a segment.
pub fn curtain(strands: usize) -> Groom {
    let mut groom = Groom::default();
    for share in (0..strands).map(|strand| strand as f32 / strands as f32) {
        let points = (0..16).map(|i| [0.0, -(0.3 + 0.1 * share) * i as f32 / 15.0, 0.2 * (share - 0.5)]);
        groom.add_strand(points, 2).unwrap();
    }
    groom
}

/// It lies along z.
pub fn thin_rod() -> Shape {
    Shape::capsule(ROD_RADIUS, 1.0).unwrap()
}

/// A pose that passes through the curtain along x, this far below the roots, and tilted a little.
pub fn drawn_through(depth: f64, speed: f64, tilt: f64, time: f64) -> Pose<f64> {
    Pose::new([speed * time - 0.06, -depth, 0.0], Quat::from_rotation_vector([tilt, tilt, 0.0].into()))
}

/// A strand as seen along a collider's z axis.
pub fn end_on(strand: &[Vec3], collider: Pose<f64>) -> Vec<Vec3> {
    strand.iter().map(|&point| Vec3 { z: 0.0, ..collider.to_real().untransform(point) }).collect()
}

/// The least distance from that axis to any of its segments.
pub fn clearance(strand: &[Vec3]) -> f32 {
    let to_segment = |ends: &[Vec3]| {
        let along = ends[1] - ends[0];
        (ends[0] + along * (-ends[0].dot(along) / along.length_squared()).clamp(0.0, 1.0)).length()
    };
    strand.windows(2).map(to_segment).fold(f32::MAX, f32::min)
}

/// The angle about that axis from its root to its tip. It jumps by 2π if the strand passes through the axis.
#[allow(clippy::disallowed_methods)]
pub fn winding(strand: &[Vec3]) -> f32 {
    strand.windows(2).map(|ends| ends[0].cross(ends[1]).z.atan2(ends[0].dot(ends[1]))).sum()
}

/// Follows strands from frame to frame.
#[derive(Default)]
pub struct Passage {
    windings: Vec<f32>,
    /// How often a strand has passed through the axis.
    pub slips: usize,
    /// The deepest that a segment has been in the rod, in m.
    pub depth: f32,
    /// The farthest that a tip has been carried, in m.
    pub swing: f32,
}

impl Passage {
    pub fn observe(&mut self, points: &[Vec3], collider: Pose<f64>) {
        let strands: Vec<_> = points.chunks(16).map(|strand| end_on(strand, collider)).collect();
        let windings: Vec<_> = strands.iter().map(|strand| winding(strand)).collect();
        self.slips += windings.iter().zip(&self.windings).filter(|(new, old)| (*new - *old).abs() > 4.0).count();
        self.windings = windings;
        self.depth = strands.iter().map(|strand| ROD_RADIUS - clearance(strand)).fold(self.depth, f32::max);
        self.swing = points.chunks(16).map(|strand| strand[15].x).fold(self.swing, f32::max);
    }
}

/// Draws the rod through a curtain, and on until the hair has come off it. `step` poses it and gives the next points.
///
/// No segment may end a step in the rod. Fast hair whips off round the rod at last, which changes its winding as a slip
/// does, so slips count only in the first 0.11 m, while every strand has hair to spare.
pub fn assert_holds_hair(case: &str, depth: f64, speed: f64, tilt: f64, mut step: impl FnMut(Pose<f64>) -> Vec<Vec3>) {
    let mut passage = Passage::default();
    for frame in 0..=((0.5 / speed * 60.0) as u32).max(30) {
        let pose = drawn_through(depth, speed, tilt, f64::from(frame) / 60.0);
        passage.observe(&step(pose), pose);
        let Passage { slips, depth: sunk, .. } = passage;
        let is_held = sunk <= 0.0 && (slips == 0 || pose.position.x > 0.11);
        assert!(is_held, "{case}, {speed} m/s, {depth} m down, frame {frame}: {slips} slips, {sunk} m deep");
    }
    assert!(passage.swing > 0.1, "{case}, {speed} m/s, {depth} m down: a swing of {} m", passage.swing);
}
