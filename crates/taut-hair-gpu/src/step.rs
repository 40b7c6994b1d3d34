//! A head's share of the device, and the work of one step there.

use std::collections::VecDeque;

use taut_hair::backend::{self, Inside, Obstacle, Solid, Stride, VOLUME_SIDE, inside};
use taut_hair::{GroomId, Hair, HairModel, HairSettings};

use crate::Error;
use crate::device::{Device, Dispatch, Purpose, Stage};
use crate::fields::Fields;
use crate::kernel::Kernel;
use crate::records::{self, Item, Pose, Tuning};
use crate::shapes::{Shapes, describe_primitive};
use crate::strands::{Newest, Strands};

/// The host waits rather than run more steps than this ahead of the device, whose queue would grow without end.
const MOST_STEPS_AHEAD: usize = 64;
const POSES: Purpose = Purpose { name: "the bones and colliders", cure: "use fewer, or the CPU back end" };
const VOLUME: Purpose = Purpose { name: "the grid of hair against hair", cure: "set volume and hair_friction to 0" };

/// Its methods take the `host`, a [`Hair`] that checks input, prepares grooms and keeps time. The host's own strands are
/// as old as the last read.
pub struct OnDevice<D: Device> {
    pub gpu: D,
    pub(crate) grooms: Vec<Strands<D>>,
    fields: Fields<D>,
    shapes: Shapes<D>,
    pub(crate) bones: D::Buffer,
    obstacles: D::Buffer,
    volume: D::Buffer,
    unfinished: VecDeque<D::Submission>,
}

impl<D: Device> OnDevice<D> {
    pub fn new(gpu: &D, host: &Hair) -> Result<Self, Error> {
        let mut device = Self {
            gpu: gpu.clone(),
            grooms: Vec::new(),
            fields: Fields::new(gpu)?,
            shapes: Shapes::new(gpu)?,
            bones: gpu.storage(POSES, 0)?,
            obstacles: gpu.storage(POSES, 0)?,
            volume: gpu.storage(VOLUME, 0)?,
            unfinished: VecDeque::new(),
        };
        device.make_room(inside(host))?;
        Ok(device)
    }

    /// Makes room for new grooms and colliders. It is where a head turns out too large for the device.
    pub fn make_room(&mut self, head: Inside) -> Result<(), Error> {
        self.shapes.upload(&self.gpu, head.obstacles)?;
        self.fields.arrange(&self.gpu, head.obstacles)?;
        for part in head.parts.iter().skip(self.grooms.len()) {
            self.grooms.push(Strands::new(&self.gpu, head, part)?);
        }
        Ok(())
    }

    /// Sends the grooms, and compiles their kernels.
    pub fn prepare(&mut self, head: Inside) -> Result<(), Error> {
        self.make_room(head)?;
        for (strands, part) in self.grooms.iter_mut().zip(head.parts) {
            strands.upload(&self.gpu, head, part)?;
            self.gpu.compile(step_kernel(part.settings.model, &self.shapes))?;
        }
        Ok(())
    }

    /// [`Hair::set_settings`].
    pub fn set_settings(&mut self, host: &mut Hair, groom: GroomId, settings: HairSettings) -> Result<(), Error> {
        let restarts = settings.model != host.settings(groom).model;
        let strands = &mut self.grooms[backend::index(groom)];
        strands.fit(&self.gpu, settings.model)?;
        host.set_settings(groom, settings)?;
        if restarts {
            strands.newest = Newest::Host;
        }
        Ok(())
    }

    /// [`Hair::reset`].
    pub fn reset(&mut self, host: &mut Hair) {
        host.reset();
        self.grooms.iter_mut().for_each(|strands| strands.newest = Newest::Host);
    }

    /// [`Hair::update`].
    pub fn update(&mut self, host: &mut Hair, dt: f64) -> Result<usize, Error> {
        backend::update(host, dt, |head, stride| self.step(head, stride))
    }

    /// Brings the host's strands up to date.
    pub fn read_back(&mut self, host: &mut Hair) -> Result<(), Error> {
        let mut grooms = self.grooms.iter_mut().enumerate();
        grooms.try_for_each(|(index, strands)| strands.download(&self.gpu, backend::batches_mut(host, index)))
    }

    fn step(&mut self, head: Inside, stride: Stride) -> Result<(), Error> {
        self.prepare(head)?;
        self.send_step(head, stride)?;
        if head.volume_cell.is_some() {
            self.gpu.fit(&mut self.volume, VOLUME, (VOLUME_SIDE.pow(3) + 1) * size_of::<Item>())?;
        }
        let builds = self.fields.send_builds(&self.gpu, head.obstacles)?;
        let passes = [(Stage::Fields, self.fields.build(&builds)), (Stage::Strands, self.move_strands(head))];
        let submission = self.gpu.submit(head.volume_cell.map(|_| &self.volume), &passes)?;
        self.unfinished.push_back(submission);
        self.grooms.iter_mut().for_each(|strands| strands.newest = Newest::Device);
        let overdue = self.unfinished.len().saturating_sub(MOST_STEPS_AHEAD);
        self.unfinished.drain(..overdue).try_for_each(|submission| self.gpu.wait_for(submission))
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
    fn move_strands(&self, head: Inside) -> Vec<Dispatch<'_, D::Buffer>> {
        let mut pass = Vec::new();
        for strands in self.grooms.iter().filter(|_| head.volume_cell.is_some()) {
            let buffers = [&strands.tuning, &strands.constants, &strands.state, &self.bones, &self.volume];
            pass.push(Dispatch::new(Kernel::Gather, (0..).zip(buffers), [strands.tiles(), 1]));
        }
        for (strands, part) in self.grooms.iter().zip(head.parts) {
            let own = [&strands.tuning, &strands.constants, &strands.state];
            let shared = [&self.bones, &self.obstacles, &self.fields.nodes, &self.shapes.buffer, &self.volume];
            let scratch = (part.settings.model == HairModel::Rod).then_some(&strands.scratch);
            let buffers = (0..).zip(own.into_iter().chain(shared).chain(scratch));
            pass.push(Dispatch::new(step_kernel(part.settings.model, &self.shapes), buffers, [strands.tiles(), 1]));
        }
        pass
    }

    /// Sends what drawing a groom needs, with the bones of the last frame.
    pub(crate) fn pose_for_drawing(&mut self, head: Inside, groom: usize) -> Result<(), Error> {
        self.grooms[groom].upload(&self.gpu, head, &head.parts[groom])?;
        let bones: Vec<_> = head.skeleton.shown.iter().map(|&bone| Pose::from(bone)).collect();
        self.gpu.fill(&mut self.bones, POSES, &bones)
    }

    pub(crate) fn draw(&self, dispatch: Dispatch<D::Buffer>) -> Result<(), Error> {
        self.gpu.submit(None, &[(Stage::Drawing, vec![dispatch])]).map(drop)
    }
}

fn step_kernel(model: HairModel, shapes: &Shapes<impl Device>) -> Kernel {
    match (model, shapes.is_empty()) {
        (HairModel::Rod, true) => Kernel::Rod,
        (HairModel::Rod, false) => Kernel::RodAmongShapes,
        (HairModel::Tressfx, true) => Kernel::Tressfx,
        (HairModel::Tressfx, false) => Kernel::TressfxAmongShapes,
    }
}
