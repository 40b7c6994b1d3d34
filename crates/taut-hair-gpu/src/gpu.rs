//! A device, and the turning of its limits and failures into errors.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use bytemuck::Pod;
use wgpu::{Buffer, BufferUsages, ErrorFilter, SubmissionIndex};

use crate::Error;
use crate::kernel::{Kernels, MOST_STORAGE_BUFFERS, SKIN_THREADS};

/// No buffer is smaller, so that an empty list can still be bound.
const LEAST_BYTES: usize = 256;

/// A device and the kernels compiled for it. Clones share them, as any number of [`Hair`](crate::wgpu31::Hair)s may.
#[derive(Clone)]
pub struct Gpu {
    device: wgpu::Device,
    queue: wgpu::Queue,
    pub(crate) kernels: Arc<Kernels>,
    /// Writes to it fail once the device is lost. wgpu's one callback for that is left to the program.
    canary: Buffer,
}

/// What a buffer holds, and what to do if that is too much.
#[derive(Clone, Copy)]
pub(crate) struct Purpose {
    pub name: &'static str,
    pub cure: &'static str,
}

impl Gpu {
    /// Opens the fastest adapter of Vulkan, Metal or Direct3D 12, with all the room that it offers.
    ///
    /// wgpu's variables `WGPU_BACKEND` and `WGPU_POWER_PREF` change the choice. A software adapter is taken if there is
    /// no other.
    pub fn new() -> Result<Self, Error> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let power_preference = wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance);
        let adapter = instance.request_adapter(&wgpu::RequestAdapterOptions { power_preference, ..Default::default() });
        let adapter = pollster::block_on(adapter).map_err(|_| {
            Error::new(
                "no GPU adapter was found; install a Vulkan, Metal or Direct3D 12 driver, or use the CPU back end",
            )
        })?;
        let wanted = wgpu::DeviceDescriptor {
            label: Some("hair"),
            required_features: adapter.features() & wgpu::Features::TIMESTAMP_QUERY,
            required_limits: adapter.limits(),
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&wanted)).map_err(|error| {
            Error::new(format!("{} cannot be opened ({error}); use the CPU back end", adapter.get_info().name))
        })?;
        Self::from_device(&device, &queue)
    }

    /// Shares a program's own device and its queue. wgpu's default limits are enough, and no feature is needed.
    pub fn from_device(device: &wgpu::Device, queue: &wgpu::Queue) -> Result<Self, Error> {
        let limits = device.limits();
        let needs = [
            ("max_storage_buffers_per_shader_stage", limits.max_storage_buffers_per_shader_stage, MOST_STORAGE_BUFFERS),
            ("max_compute_invocations_per_workgroup", limits.max_compute_invocations_per_workgroup, SKIN_THREADS),
            ("max_compute_workgroup_size_x", limits.max_compute_workgroup_size_x, SKIN_THREADS),
            ("max_compute_workgroup_storage_size", limits.max_compute_workgroup_storage_size, 32 * SKIN_THREADS),
        ];
        if let Some((name, has, needed)) = needs.into_iter().find(|&(_, has, needed)| (has as usize) < needed) {
            return Err(Error::new(format!(
                "the GPU's {name} is {has}; ask for a device with {needed} or more, or use the CPU back end"
            )));
        }
        let canary = raw_buffer(device, "canary", LEAST_BYTES, BufferUsages::COPY_DST);
        let gpu = Self { device: device.clone(), queue: queue.clone(), kernels: Arc::default(), canary };
        if gpu.is_lost() { Err(lost()) } else { Ok(gpu) }
    }

    /// The device, on which a renderer can draw the hair.
    pub fn device(&self) -> &wgpu::Device {
        &self.device
    }

    /// The queue that hair's work is submitted to.
    pub fn queue(&self) -> &wgpu::Queue {
        &self.queue
    }

    /// Whether the device has been lost or destroyed. Everything that uses it is then an error.
    pub fn is_lost(&self) -> bool {
        let _unreported = self.device.push_error_scope(ErrorFilter::Validation);
        // The submission frees the write's staging memory.
        self.write(&self.canary, &[0u32]).is_err() || self.queue.submit([]).is_none()
    }

    /// Runs `work`, and returns the errors that wgpu would otherwise panic with.
    pub(crate) fn guarded<T>(&self, work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
        let filters = [ErrorFilter::Validation, ErrorFilter::Internal, ErrorFilter::OutOfMemory];
        let scopes = filters.map(|filter| self.device.push_error_scope(filter));
        let result = work();
        let caught: Vec<_> = scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop())).collect();
        match caught.first() {
            None if result.is_ok() => result,
            _ if self.is_lost() => Err(lost()),
            None => result,
            Some(wgpu::Error::OutOfMemory { .. }) => {
                Err(Error::new("the GPU is out of memory; use less hair or fewer cells, or the CPU back end"))
            }
            Some(error) => Err(Error::new(format!("the GPU refused the hair's work; use the CPU back end. {error}"))),
        }
    }

    /// A zeroed buffer that kernels can read and write.
    pub(crate) fn storage(&self, purpose: Purpose, bytes: usize) -> Result<Buffer, Error> {
        self.buffer(purpose, bytes, BufferUsages::STORAGE | BufferUsages::COPY_DST | BufferUsages::COPY_SRC)
    }

    pub(crate) fn uniform<T>(&self) -> Buffer {
        raw_buffer(&self.device, "settings", size_of::<T>(), BufferUsages::UNIFORM | BufferUsages::COPY_DST)
    }

    /// The most bytes in a buffer. Kernels count them in 32 bits.
    pub(crate) fn most_bytes(&self) -> usize {
        let limits = self.device.limits();
        limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min(u32::MAX.into()) as usize / 16 * 16
    }

    pub(crate) fn buffer(&self, purpose: Purpose, bytes: usize, usage: BufferUsages) -> Result<Buffer, Error> {
        if bytes > self.most_bytes() {
            let Purpose { name, cure } = purpose;
            let [needed, most] = [bytes, self.most_bytes()].map(|n| n as f64 / 1e6);
            return Err(Error::new(format!(
                "{name} would take {needed:.1} MB, and this GPU's buffers hold {most:.1} MB; {cure}"
            )));
        }
        let buffer = self.guarded(|| Ok(raw_buffer(&self.device, purpose.name, bytes.max(LEAST_BYTES), usage)))?;
        // A lost device hands out dead buffers without a word.
        if self.is_lost() { Err(lost()) } else { Ok(buffer) }
    }

    /// Replaces a buffer that is too small with an empty one that has some room to spare.
    pub(crate) fn fit(&self, buffer: &mut Buffer, purpose: Purpose, bytes: usize) -> Result<(), Error> {
        if bytes as u64 > buffer.size() {
            *buffer = self.storage(purpose, (bytes + bytes / 64 * 16).min(self.most_bytes()).max(bytes))?;
        }
        Ok(())
    }

    /// Puts a list in a buffer, which grows if it must.
    pub(crate) fn fill<T: Pod>(&self, buffer: &mut Buffer, purpose: Purpose, items: &[T]) -> Result<(), Error> {
        self.fit(buffer, purpose, size_of_val(items))?;
        self.write(buffer, items)
    }

    pub(crate) fn write<T: Pod>(&self, buffer: &Buffer, items: &[T]) -> Result<(), Error> {
        self.write_at(buffer, 0, items)
    }

    pub(crate) fn write_at<T: Pod>(&self, buffer: &Buffer, first: usize, items: &[T]) -> Result<(), Error> {
        let Some(size) = wgpu::BufferSize::new(size_of_val(items) as u64) else { return Ok(()) };
        let mut view = self.queue.write_buffer_with(buffer, (first * size_of::<T>()) as u64, size).ok_or_else(lost)?;
        view.copy_from_slice(bytemuck::cast_slice(items));
        Ok(())
    }

    pub(crate) fn encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some("hair") })
    }

    pub(crate) fn submit(&self, encoder: wgpu::CommandEncoder) -> Result<SubmissionIndex, Error> {
        self.queue.submit([encoder.finish()]).ok_or_else(lost)
    }

    /// Waits for a submission, or for all of them.
    pub(crate) fn wait(&self, submission_index: Option<SubmissionIndex>) -> Result<(), Error> {
        // wgpu panics if the device is lost during a wait.
        let poll = AssertUnwindSafe(|| self.device.poll(wgpu::PollType::Wait { submission_index, timeout: None }));
        if self.is_lost() || !matches!(catch_unwind(poll), Ok(Ok(_))) { Err(lost()) } else { Ok(()) }
    }

    /// Copies a buffer to the host, once the work before has finished.
    pub(crate) fn read<T: Pod>(&self, buffer: &Buffer, take: impl FnOnce(&[T])) -> Result<(), Error> {
        let usage = BufferUsages::MAP_READ | BufferUsages::COPY_DST;
        let copy = raw_buffer(&self.device, "copy", buffer.size() as usize, usage);
        let mut encoder = self.encoder();
        encoder.copy_buffer_to_buffer(buffer, 0, &copy, 0, None);
        self.submit(encoder)?;
        let (sender, receiver) = std::sync::mpsc::channel();
        copy.map_async(wgpu::MapMode::Read, .., move |mapped| drop(sender.send(mapped)));
        self.wait(None)?;
        // Another thread's poll may be the one that runs the callback.
        receiver.recv().ok().and_then(Result::ok).ok_or_else(lost)?;
        take(bytemuck::cast_slice(&copy.get_mapped_range(..).map_err(|_| lost())?));
        Ok(())
    }
}

fn raw_buffer(device: &wgpu::Device, name: &str, bytes: usize, usage: BufferUsages) -> Buffer {
    let size = bytes as u64;
    device.create_buffer(&wgpu::BufferDescriptor { label: Some(name), size, usage, mapped_at_creation: false })
}

fn lost() -> Error {
    Error::new("the GPU device was lost; open it again and add the hair afresh, or use the CPU back end")
}
