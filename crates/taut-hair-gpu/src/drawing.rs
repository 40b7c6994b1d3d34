//! Buffers to draw a groom from.

use taut::{Pose, Vec3};
use taut_hair::backend::{GROUPS, Inside, Part};
use wgpu::Buffer;

use crate::Error;
use crate::device::{Device, Dispatch, Purpose, Usage};
use crate::gpu::Gpu;
use crate::kernel::Kernel;
use crate::records::{Item, Look, item};
use crate::step::OnDevice;

const PURPOSE: Purpose = Purpose { name: "a groom's drawn hair", cure: "lower num_follow_hairs, or split the groom" };

/// A groom's guides and followers on the device. Each buffer may be bound as storage or as vertices, or copied from.
///
/// The buffers stay the same ones until `num_follow_hairs` changes, and only `points` is written again.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DrawBuffers {
    /// A `vec4<f32>` for each point: its position and its radius, in m. Each guide comes root first, and then its
    /// followers. The radius is zero where distance has dropped a strand.
    pub points: Buffer,
    /// A `vec4<u32>` for each strand: its first point, its number of points, its guide's number in the groom, and 0 for
    /// the guide itself or the follower's number from 1.
    pub strands: Buffer,
    /// A `vec2<u32>` for each segment: the point that it starts at, and its strand. It ends at the next point.
    pub segments: Buffer,
    /// The number of segments to draw, from the first. Those that distance has dropped come last, and are not counted.
    pub segment_count: u32,
}

pub struct Drawing {
    buffers: DrawBuffers,
    pub followers: u32,
    /// The segments up to the end of each group of detail.
    group_ends: [u32; GROUPS],
    placings: Buffer,
    look: Buffer,
}

impl Drawing {
    pub fn new(gpu: &Gpu, part: &Part) -> Result<Self, Error> {
        let groom = &part.groom;
        let followers = part.settings.num_follow_hairs;
        let guides = groom.strand_count();
        let copies = 1 + followers as usize;
        let buffer = |count: usize, each: usize| gpu.buffer(PURPOSE, count * copies * each, Usage::Vertices);
        let buffers = DrawBuffers {
            points: buffer(groom.points().len(), size_of::<Item>())?,
            strands: buffer(guides, size_of::<Item>())?,
            segments: buffer(groom.points().len() - guides, size_of::<[u32; 2]>())?,
            segment_count: 0,
        };
        let mut strands = Vec::new();
        let mut placings = Vec::new();
        for guide in 0..guides {
            let offsets = [Vec3::ZERO].into_iter().chain(part.follower_offsets(guide, part.pose.rotation.to_real()));
            for (copy, offset) in offsets.enumerate() {
                let range = groom.range(guide);
                let [x, y, z, _] = item(offset, 0.0);
                let first = range.start * copies + copy * range.len();
                strands.push([first, range.len(), guide, copy].map(|number| number as u32));
                placings.push([x, y, z, first as u32]);
            }
        }
        let mut segments = Vec::new();
        let group_ends = std::array::from_fn(|group| {
            let members = (0..).zip(&strands).filter(|(_, strand)| strand[2] as usize % GROUPS == group);
            for (strand, &[first, points, ..]) in members {
                segments.extend((first..first + points - 1).map(|point| [point, strand]));
            }
            segments.len() as u32
        });
        let drawing = Self {
            buffers,
            followers,
            group_ends,
            placings: buffer(guides, size_of::<Item>())?,
            look: gpu.uniform::<Look>()?,
        };
        gpu.write(&drawing.buffers.strands, &strands)?;
        gpu.write(&drawing.buffers.segments, &segments)?;
        gpu.write(&drawing.placings, &placings)?;
        Ok(drawing)
    }

    /// Has the device write a groom as it is at the last frame, and says what to draw.
    pub fn draw(
        &self,
        device: &mut OnDevice<Gpu>,
        head: Inside,
        groom: usize,
        origin: Vec3<f64>,
    ) -> Result<DrawBuffers, Error> {
        device.pose_for_drawing(head, groom)?;
        let part = &head.parts[groom];
        let strands = &device.grooms[groom];
        let pose = Pose { position: head.shown.position - origin, ..head.shown }.to_real();
        device.gpu.write(&self.look, &[Look::new(head, part, strands.shelves(head, part), pose)])?;
        let buffers =
            [&self.look, &strands.constants, &strands.state, &device.bones, &self.placings, &self.buffers.points];
        device.draw(Dispatch::new(Kernel::Draw, (0..).zip(buffers), [strands.tiles(), 1 + self.followers as usize]))?;
        let segment_count = part.widths.iter().rposition(|&width| width > 0.0).map_or(0, |last| self.group_ends[last]);
        Ok(DrawBuffers { segment_count, ..self.buffers.clone() })
    }
}
