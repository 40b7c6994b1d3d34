//! What the hair asks of a compute device. wgpu is one, and Godot's rendering device another.

use bytemuck::Pod;

use crate::Error;
use crate::kernel::Kernel;

/// No buffer is smaller, so that an empty list can still be bound.
pub const LEAST_BYTES: usize = 256;

/// What a buffer holds, and what to do if that is too much.
#[derive(Clone, Copy)]
pub struct Purpose {
    pub name: &'static str,
    pub cure: &'static str,
}

/// How a buffer is bound.
#[derive(Clone, Copy, PartialEq)]
pub enum Usage {
    Uniform,
    Storage,
    /// As storage, and by a renderer as vertices.
    Vertices,
}

/// The compute passes, in the order of their pairs of timestamps.
#[derive(Clone, Copy)]
pub enum Stage {
    Fields,
    Strands,
    Drawing,
}

/// One run of a kernel. It sees what the dispatches before it wrote.
pub struct Dispatch<'a, B> {
    pub kernel: Kernel,
    /// With their bindings.
    pub buffers: Vec<(u32, &'a B)>,
    workgroups: usize,
    layers: usize,
}

impl<'a, B> Dispatch<'a, B> {
    /// Runs `workgroups` of a kernel in each of `layers`.
    pub(crate) fn new(
        kernel: Kernel,
        buffers: impl IntoIterator<Item = (u32, &'a B)>,
        [workgroups, layers]: [usize; 2],
    ) -> Self {
        Self { kernel, buffers: buffers.into_iter().collect(), workgroups, layers }
    }

    /// The workgroups along each axis. More than `most` are folded over two.
    pub fn counts(&self, most: usize) -> [u32; 3] {
        let rows = self.workgroups.div_ceil(most).max(1);
        [self.workgroups.div_ceil(rows), rows, self.layers].map(|count| count as u32)
    }
}

pub type Pass<'a, B> = (Stage, Vec<Dispatch<'a, B>>);

/// Writes, submissions and reads take effect in the order of the calls.
pub trait Device: Clone {
    type Buffer;
    type Submission;

    /// The most bytes in a buffer.
    fn most_bytes(&self) -> usize;
    /// A zeroed buffer.
    fn create(&self, name: &str, bytes: usize, usage: Usage) -> Result<Self::Buffer, Error>;
    fn bytes_in(buffer: &Self::Buffer) -> usize;
    fn write_bytes(&self, buffer: &Self::Buffer, offset: usize, bytes: &[u8]) -> Result<(), Error>;
    /// Copies a buffer to the host, once the work before has finished.
    fn read(&self, buffer: &Self::Buffer, take: impl FnOnce(&[[f32; 4]])) -> Result<(), Error>;
    /// Makes a kernel ready, unless it is.
    fn compile(&self, kernel: Kernel) -> Result<(), Error>;
    /// Zeroes `cleared`, and runs the passes.
    fn submit(&self, cleared: Option<&Self::Buffer>, passes: &[Pass<Self::Buffer>]) -> Result<Self::Submission, Error>;
    fn wait_for(&self, submission: Self::Submission) -> Result<(), Error>;

    fn buffer(&self, purpose: Purpose, bytes: usize, usage: Usage) -> Result<Self::Buffer, Error> {
        if bytes > self.most_bytes() {
            let Purpose { name, cure } = purpose;
            let [needed, most] = [bytes, self.most_bytes()].map(|n| n as f64 / 1e6);
            return Err(Error::new(format!(
                "{name} would take {needed:.1} MB, and this GPU's buffers hold {most:.1} MB; {cure}"
            )));
        }
        self.create(purpose.name, bytes.max(LEAST_BYTES), usage)
    }

    fn storage(&self, purpose: Purpose, bytes: usize) -> Result<Self::Buffer, Error> {
        self.buffer(purpose, bytes, Usage::Storage)
    }

    fn uniform<T>(&self) -> Result<Self::Buffer, Error> {
        self.create("settings", size_of::<T>(), Usage::Uniform)
    }

    /// Replaces a buffer that is too small with an empty one that has some room to spare.
    fn fit(&self, buffer: &mut Self::Buffer, purpose: Purpose, bytes: usize) -> Result<(), Error> {
        if bytes > Self::bytes_in(buffer) {
            let roomy = (bytes + bytes / 4).next_multiple_of(16);
            *buffer = self.storage(purpose, roomy.min(self.most_bytes()).max(bytes))?;
        }
        Ok(())
    }

    /// Puts a list in a buffer, which grows if it must.
    fn fill<T: Pod>(&self, buffer: &mut Self::Buffer, purpose: Purpose, items: &[T]) -> Result<(), Error> {
        self.fit(buffer, purpose, size_of_val(items))?;
        self.write(buffer, items)
    }

    fn write<T: Pod>(&self, buffer: &Self::Buffer, items: &[T]) -> Result<(), Error> {
        self.write_at(buffer, 0, items)
    }

    fn write_at<T: Pod>(&self, buffer: &Self::Buffer, first: usize, items: &[T]) -> Result<(), Error> {
        if items.is_empty() {
            return Ok(());
        }
        self.write_bytes(buffer, first * size_of::<T>(), bytemuck::cast_slice(items))
    }
}
