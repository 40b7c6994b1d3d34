//! Reads the strands out, as they are at the last frame.

use taut::internal::{Level, Num};
use taut::{Pose, Quat, Vec3, with_lanes};
use taut_scene::HairModel;

use crate::batch::{Batch, GROUPS, skinned};
use crate::pack::{Eight, Pack, Placement};
use crate::part::Part;
use crate::{GroomId, Hair};

/// The strands to draw: guides and their followers, less those that distance has dropped.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Drawing {
    /// All the points, strand by strand and root first, in m.
    pub points: Vec<[f32; 3]>,
    /// One entry for each strand.
    pub strands: Vec<DrawnStrand>,
    guides: Vec<[f32; 3]>,
}

/// One strand of a [`Drawing`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct DrawnStrand {
    /// The number in the groom of its guide, whose texture coordinates it shares.
    pub guide: u32,
    /// Its number of points.
    pub points: u32,
    /// Half its width, in m.
    pub radius: f32,
}

impl Hair {
    /// A groom's guide points in the world, in m, in the order of [`Groom::points`](crate::Groom::points).
    pub fn guides(&self, groom: GroomId) -> Vec<[f32; 3]> {
        let mut points = Vec::new();
        self.write_guides(groom, Vec3::default(), &mut points);
        points
    }

    /// The same into a buffer that can be reused, and measured from `origin`, so that a far head loses no digits.
    pub fn write_guides(&self, groom: GroomId, origin: impl Into<Vec3<f64>>, points: &mut Vec<[f32; 3]>) {
        let part = &self.parts[groom.0];
        let head = Pose { position: self.head.shown.position - origin.into(), ..self.head.shown }.to_real();
        let behind = self.behind();
        points.resize(part.groom.points().len(), [0.0; 3]);
        with_lanes!(Level::detect(), s => for batch in &self.batches[part.batches.clone()] {
            write_batch(Eight(s), batch, part, head, &self.skeleton.shown, behind, points);
        });
    }

    /// Fills `drawing` with a groom's guides and followers, in m from `origin` along the world's axes.
    pub fn draw(&self, groom: GroomId, origin: impl Into<Vec3<f64>>, drawing: &mut Drawing) {
        let part = &self.parts[groom.0];
        let Drawing { points, strands, guides } = drawing;
        self.write_guides(groom, origin, guides);
        points.clear();
        strands.clear();
        let settings = &part.settings;
        for strand in (0..part.groom.strand_count()).filter(|strand| part.widths[strand % GROUPS] > 0.0) {
            let guide = &guides[part.groom.range(strand)];
            let radius = part.widths[strand % GROUPS];
            let radius = radius * settings.draw_radius as f32;
            let drawn = DrawnStrand { guide: strand as u32, points: guide.len() as u32, radius };
            strands.extend(std::iter::repeat_n(drawn, 1 + settings.num_follow_hairs as usize));
            points.extend_from_slice(guide);
            let turn = self.scalp_turn(part, strand);
            let growth = settings.tip_separation as f32 / guide.len() as f32;
            for offset in part.follower_offsets(strand, turn).map(|offset| offset * settings.follow_radius as f32) {
                let beside = |(i, &point): (usize, &[f32; 3])| Vec3::from(point) + offset * (1.0 + growth * i as f32);
                points.extend(guide.iter().enumerate().map(beside).map(Vec3::to_array));
            }
        }
    }

    /// How far the last frame is behind the last step, as a share of a step.
    pub(crate) fn behind(&self) -> f32 {
        if self.h > 0.0 { (self.lead / self.h).clamp(0.0, 1.0) as f32 } else { 0.0 }
    }

    /// The rotation from a groom's frame to the world, at one strand's root.
    fn scalp_turn(&self, part: &Part, strand: usize) -> Quat {
        let mut turn = part.pose.rotation.to_real();
        if let Some(weights) = &part.weights {
            turn = skinned(part.root(strand), &weights[strand], &self.skeleton.shown).rotation * turn;
        }
        self.head.shown.rotation.to_real() * turn
    }
}

/// Hangs the shape of `behind` steps ago from the present roots. A rod's segments keep their lengths on the way.
#[inline(always)]
fn write_batch<P: Pack>(
    p: P,
    batch: &Batch,
    part: &Part,
    head: Pose,
    bones: &[Pose],
    behind: f32,
    out: &mut [[f32; 3]],
) {
    let (position, rotation) = batch.root_poses(bones);
    let root =
        Placement::new(p.splat_pose(head) * Pose { position: p.load3(&position), rotation: p.load_quat(&rotation) });
    let starts = batch.strands.map(|strand| part.groom.range(strand as usize).start);
    let keeps_lengths = behind > 0.0 && part.settings.model == HairModel::Rod;
    let mut last = p.splat3(Vec3::ZERO);
    let mut laid = p.splat3(Vec3::ZERO);
    let mut stored = Vec3::default();
    for (i, (point, rest)) in batch.points.iter().zip(&batch.rest).enumerate() {
        let mut place = p.load3(&point.now);
        if behind > 0.0 {
            place += (p.load3(&point.before) - place) * p.splat(behind);
        }
        if keeps_lengths {
            let along = place - std::mem::replace(&mut last, place);
            laid += along * (p.load(&rest.length) * along.length().reciprocal_or_zero());
            place = laid;
        }
        p.store3(&mut stored, root.transform(place));
        for (lane, start) in starts.into_iter().enumerate().take(batch.live) {
            out[start + i] = stored.lane(lane).to_array();
        }
    }
}
