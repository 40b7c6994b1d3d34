//! One groom on a head, and its sorting into batches.

use std::ops::Range;

use taut::internal::{LANES, Lanes, sin_cos};
use taut::{Pose, Quat, Vec3};
use taut_scene::{Groom, HairSettings};

use crate::batch::{Batch, GROUPS, Point, Rest, Weights};
use crate::step::Tuning;

#[derive(Clone)]
pub struct Part {
    /// After `import_scale`.
    pub groom: Groom,
    pub settings: HairSettings,
    /// The groom's frame, in the head's.
    pub pose: Pose<f64>,
    /// The direction of gravity, in the head's frame, under which the style is at rest.
    pub rest_down: Vec3<f64>,
    pub weights: Option<Vec<Weights>>,
    pub batches: Range<usize>,
    /// The centre and radius of a ball about the authored roots, in the head's frame.
    pub roots: (Vec3<f64>, f64),
    /// The length of the longest strand.
    pub reach: f64,
    /// The factor on each group's drawn width; zero for one that is dropped.
    pub widths: [f32; GROUPS],
    /// Whether it is too far away or out of view.
    pub paused: bool,
    pub tuning: Tuning,
}

impl Part {
    pub fn new(groom: Groom, settings: HairSettings, pose: Pose<f64>, weights: Option<Vec<Weights>>) -> Self {
        let strands = 0..groom.strand_count();
        let roots: Vec<_> = strands.clone().map(|strand| placed(pose, groom.strand(strand)[0])).collect();
        let centre = roots.iter().fold(Vec3::default(), |sum, &root| sum + root) / roots.len().max(1) as f64;
        Self {
            roots: (centre, roots.iter().map(|&root| (root - centre).length()).fold(0.0, f64::max)),
            reach: strands.map(|strand| groom.strand_length(strand)).fold(0.0, f64::max),
            groom,
            settings,
            pose,
            rest_down: Vec3::default(),
            weights,
            batches: 0..0,
            widths: [1.0; GROUPS],
            paused: false,
            tuning: Tuning::default(),
        }
    }

    /// The first point of a batch's strands that collides.
    pub fn first_colliding(&self, batch: &Batch) -> usize {
        batch.pins.max(self.settings.collision_skip_root_vertices as usize)
    }

    /// A strand's authored root, in the head's frame.
    pub fn root(&self, strand: usize) -> Vec3 {
        placed(self.pose, self.groom.strand(strand)[0]).to_real()
    }

    /// Where a strand's followers lie across its first segment, for a `follow_radius` of 1, turned from the groom's frame.
    pub fn follower_offsets(&self, strand: usize, turn: Quat) -> impl Iterator<Item = Vec3> + use<> {
        let points = self.groom.strand(strand);
        let along = (Vec3::from(points[1.min(points.len() - 1)]) - points[0].into()).normalized();
        let across = along.perpendicular();
        let axes = [turn.rotate(across), turn.rotate(along.cross(across))];
        (0..u64::from(self.settings.num_follow_hairs)).map(move |follower| {
            let key = (strand as u64) << 8 | follower << 1;
            axes[0] * scatter(key) + axes[1] * scatter(key | 1)
        })
    }

    /// Strands share a batch with near neighbours of the same build, so that they meet colliders and sleep together.
    pub fn cut_into_batches(&self, index: usize) -> Vec<Batch> {
        let build = |strand: usize| (self.groom.range(strand).len(), self.groom.root_pins(strand), strand % GROUPS);
        let mut order: Vec<_> =
            (0..self.groom.strand_count()).map(|strand| (build(strand), self.locality(strand), strand)).collect();
        order.sort_unstable();
        let eights = order.chunk_by(|a, b| a.0 == b.0).flat_map(|alike| alike.chunks(LANES));
        let batches = eights.map(|eight| {
            let strands = std::array::from_fn(|lane| eight[lane.min(eight.len() - 1)].2 as u32);
            let (count, pins, group) = eight[0].0;
            let mut batch = Batch { part: index, group, strands, live: eight.len(), pins, ..Batch::default() };
            batch.rest = vec![Rest::default(); count];
            batch.points = vec![Point::default(); count];
            batch.weights = self.weights.as_ref().map(|all| Box::new(strands.map(|strand| all[strand as usize])));
            (0..LANES).for_each(|lane| self.fill_lane(&mut batch, lane));
            batch.reset();
            batch
        });
        batches.collect()
    }

    /// The place of a strand's middle along Morton's curve.
    fn locality(&self, strand: usize) -> u32 {
        const BITS: u32 = 10;
        let points = self.groom.strand(strand);
        let offset = (placed(self.pose, points[points.len() / 2]) - self.roots.0) / (self.roots.1 + self.reach);
        let cells = offset.to_array().map(|part| ((part + 1.0) * f64::from(1 << (BITS - 1))) as u32);
        (0..3 * BITS).map(|bit| (cells[bit as usize % 3] >> (bit / 3) & 1) << bit).sum()
    }

    fn fill_lane(&self, batch: &mut Batch, lane: usize) {
        let strand = batch.strands[lane] as usize;
        let points = self.groom.strand(strand);
        let pinned = &self.groom.pinned()[self.groom.range(strand)];
        let root = placed(self.pose, points[0]);
        let mut previous = Vec3::ZERO;
        for ((rest, &point), &pinned) in batch.rest.iter_mut().zip(points).zip(pinned) {
            let place = (placed(self.pose, point) - root).to_real();
            rest.place.set_lane(lane, place);
            rest.length.0[lane] = (place - std::mem::replace(&mut previous, place)).length();
            rest.free.0[lane] = f32::from(!pinned);
        }
        batch.longest_segment.0[lane] = batch.rest.iter().map(|rest| rest.length.0[lane]).fold(0.0, f32::max);
        batch.tied |= pinned[batch.pins..].contains(&true);
        batch.root.set_lane(lane, root.to_real());
        batch.reach.0[lane] = self.groom.strand_length(strand) as f32;

        // A gust takes about half a cycle to cross the groom, and each strand feels it a little early or late.
        let across = (root - self.roots.0).dot(Vec3::splat(1.0)) / (self.roots.1 + self.reach).max(1e-30);
        let (sin, cos) = sin_cos(across + 0.8 * f64::from(scatter(strand as u64)));
        let [cosines, sines]: &mut [Lanes; 2] = &mut batch.gust_lag;
        cosines.0[lane] = cos as f32;
        sines.0[lane] = sin as f32;
        batch.fan.0[lane] = (strand * (self.settings.num_follow_hairs as usize + 1) % 20) as f32 / 10.0 - 1.0;
    }
}

fn placed(pose: Pose<f64>, point: [f32; 3]) -> Vec3<f64> {
    pose.transform(Vec3::from(point).to_f64())
}

/// A number from -1 to 1 that looks random, and depends only on `key`. The multiplier is 2⁶⁴ over the golden ratio.
fn scatter(key: u64) -> f32 {
    let stir = |bits: u64| (bits ^ bits >> 29).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (stir(stir(stir(key))) >> 40) as f32 / (1 << 23) as f32 - 1.0
}
