//! A head's share of the device, and the work of one step there.

use std::collections::VecDeque;

use taut::Vec3;
use taut_hair::HairModel;
use taut_hair::backend::{Inside, Obstacle, Solid, Stride, VOLUME_SIDE};
use wgpu::{Buffer, CommandEncoder, ComputePass, QuerySet, SubmissionIndex};

use crate::drawing::{DrawBuffers, Drawing};
use crate::fields::Fields;
use crate::gpu::Purpose;
use crate::kernel::Kernel;
use crate::records::{self, Item, Pose, Tuning};
use crate::shapes::{Shapes, describe_primitive};
use crate::strands::{Newest, Strands};
use crate::{Error, Gpu};

/// The host waits rather than run more steps than this ahead of the device, whose queue would grow without end.
const MOST_STEPS_AHEAD: usize = 64;
const POSES: Purpose = Purpose { name: "the bones and colliders", cure: "use fewer, or the CPU back end" };
const VOLUME: Purpose = Purpose { name: "the grid of hair against hair", cure: "set volume and hair_friction to 0" };

/// The compute passes, in the order of their pairs of timestamps.
#[derive(Clone, Copy)]
enum Stage {
    Fields,
    Strands,
    Drawing,
}

pub struct OnDevice {
    pub gpu: Gpu,
    pub grooms: Vec<Strands>,
    drawings: Vec<Option<Drawing>>,
    fields: Fields,
    shapes: Shapes,
    bones: Buffer,
    obstacles: Buffer,
    volume: Buffer,
    unfinished: VecDeque<SubmissionIndex>,
    pub timestamps: Option<QuerySet>,
}

impl OnDevice {
    pub fn new(gpu: &Gpu) -> Result<Self, Error> {
        Ok(Self {
            gpu: gpu.clone(),
            grooms: Vec::new(),
            drawings: Vec::new(),
            fields: Fields::new(gpu)?,
            shapes: Shapes::new(gpu)?,
            bones: gpu.storage(POSES, 0)?,
            obstacles: gpu.storage(POSES, 0)?,
            volume: gpu.storage(VOLUME, 0)?,
            unfinished: VecDeque::new(),
            timestamps: None,
        })
    }

    /// Makes room for new grooms and colliders. It is where a head turns out too large for the device.
    pub fn make_room(&mut self, head: Inside) -> Result<(), Error> {
        self.shapes.upload(&self.gpu, head.obstacles)?;
        self.fields.arrange(&self.gpu, head.obstacles)?;
        for part in head.parts.iter().skip(self.grooms.len()) {
            self.grooms.push(Strands::new(&self.gpu, head, part)?);
            self.drawings.push(None);
        }
        Ok(())
    }

    /// Sends the grooms, and compiles their kernels.
    pub fn prepare(&mut self, head: Inside) -> Result<(), Error> {
        self.make_room(head)?;
        for (strands, part) in self.grooms.iter_mut().zip(head.parts) {
            strands.upload(&self.gpu, head, part)?;
            self.gpu.pipeline(step_kernel(part.settings.model, &self.shapes));
        }
        Ok(())
    }

    pub fn step(&mut self, head: Inside, stride: Stride) -> Result<(), Error> {
        self.prepare(head)?;
        self.send_step(head, stride)?;
        let mut encoder = self.gpu.encoder();
        if head.volume_cell.is_some() {
            self.gpu.fit(&mut self.volume, VOLUME, (VOLUME_SIDE.pow(3) + 1) * size_of::<Item>())?;
            encoder.clear_buffer(&self.volume, 0, None);
        }
        let mut pass = self.begin(&mut encoder, Stage::Fields);
        self.fields.build(&self.gpu, &mut pass, head.obstacles)?;
        drop(pass);
        self.move_strands(&mut self.begin(&mut encoder, Stage::Strands), head);
        self.unfinished.push_back(self.gpu.submit(encoder)?);
        self.grooms.iter_mut().for_each(|strands| strands.newest = Newest::Device);
        if self.unfinished.len() > MOST_STEPS_AHEAD {
            self.gpu.wait(self.unfinished.pop_front())?;
        }
        Ok(())
    }

    fn send_step(&mut self, head: Inside, stride: Stride) -> Result<(), Error> {
        let bones: Vec<_> = head.skeleton.stepped.iter().flatten().map(|&bone| Pose::from(bone)).collect();
        let obstacles: Vec<_> = head.obstacles.iter().map(|obstacle| self.describe(obstacle)).collect();
        self.gpu.fill(&mut self.bones, POSES, &bones)?;
        self.gpu.fill(&mut self.obstacles, POSES, &obstacles)?;
        self.grooms.iter().zip(head.parts).try_for_each(|(strands, part)| {
            self.gpu.write(&strands.tuning, &[Tuning::new(head, part, stride, strands.shelves(head, part))])
        })
    }

    fn describe(&self, obstacle: &Obstacle) -> records::Obstacle {
        let mut record = records::Obstacle::new(obstacle);
        match obstacle.solid {
            Solid::Primitive(primitive) => describe_primitive(primitive, &mut record),
            Solid::Shape(_) => self.shapes.describe(obstacle.id, &mut record),
            Solid::Field(_) => self.fields.describe(obstacle.id, &mut record),
        }
        record
    }

    /// One dispatch steps a groom. Grooms write nothing in common, so the device may overlap theirs.
    fn move_strands(&self, pass: &mut ComputePass, head: Inside) {
        for strands in self.grooms.iter().filter(|_| head.volume_cell.is_some()) {
            let buffers = [&strands.tuning, &strands.constants, &strands.state, &self.bones, &self.volume];
            self.gpu.dispatch(pass, Kernel::Gather, (0..).zip(buffers), [strands.tiles(), 1]);
        }
        for (strands, part) in self.grooms.iter().zip(head.parts) {
            let own = [&strands.tuning, &strands.constants, &strands.state];
            let shared = [&self.bones, &self.obstacles, &self.fields.nodes, &self.shapes.buffer, &self.volume];
            let scratch = (part.settings.model == HairModel::Rod).then_some(&strands.scratch);
            let buffers = (0..).zip(own.into_iter().chain(shared).chain(scratch));
            self.gpu.dispatch(pass, step_kernel(part.settings.model, &self.shapes), buffers, [strands.tiles(), 1]);
        }
    }

    pub fn draw(&mut self, head: Inside, groom: usize, origin: Vec3<f64>) -> Result<DrawBuffers, Error> {
        let part = &head.parts[groom];
        self.grooms[groom].upload(&self.gpu, head, part)?;
        let known = self.drawings[groom].take().filter(|known| known.followers == part.settings.num_follow_hairs);
        let drawing = known.map_or_else(|| Drawing::new(&self.gpu, part), Ok)?;
        let buffers = drawing.aim(&self.gpu, head, part, &self.grooms[groom], origin)?;
        let bones: Vec<_> = head.skeleton.shown.iter().map(|&bone| Pose::from(bone)).collect();
        self.gpu.fill(&mut self.bones, POSES, &bones)?;
        let mut encoder = self.gpu.encoder();
        drawing.write_points(
            &self.gpu,
            &mut self.begin(&mut encoder, Stage::Drawing),
            &self.grooms[groom],
            &self.bones,
        );
        self.gpu.submit(encoder)?;
        self.drawings[groom] = Some(drawing);
        Ok(buffers)
    }

    fn begin<'a>(&self, encoder: &'a mut CommandEncoder, stage: Stage) -> ComputePass<'a> {
        let timestamp_writes = self.timestamps.as_ref().map(|query_set| wgpu::ComputePassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: Some(2 * stage as u32),
            end_of_pass_write_index: Some(2 * stage as u32 + 1),
        });
        let label = Some(["hair fields", "hair strands", "hair drawing"][stage as usize]);
        encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label, timestamp_writes })
    }
}

fn step_kernel(model: HairModel, shapes: &Shapes) -> Kernel {
    match (model, shapes.is_empty()) {
        (HairModel::Rod, true) => Kernel::Rod,
        (HairModel::Rod, false) => Kernel::RodAmongShapes,
        (HairModel::Tressfx, true) => Kernel::Tressfx,
        (HairModel::Tressfx, false) => Kernel::TressfxAmongShapes,
    }
}
