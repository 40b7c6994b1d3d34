//! A device, and the turning of its limits and failures into errors.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock};

use wgpu::{Buffer, BufferUsages, ComputePass, ComputePipeline, ErrorFilter, QuerySet, SubmissionIndex};

use crate::Error;
use crate::device::{Device, Dispatch, LEAST_BYTES, Pass, Usage};
use crate::kernel::{KERNELS, Kernel, SKIN_THREADS};

/// What the rod's step binds.
const MOST_STORAGE_BUFFERS: usize = 8;

/// A device and the kernels compiled for it. Clones share them, as any number of [`Hair`](crate::wgpu31::Hair)s may.
#[derive(Clone)]
pub struct Gpu {
    device: wgpu::Device,
    queue: wgpu::Queue,
    /// Each is compiled when it is first used.
    kernels: Arc<[OnceLock<ComputePipeline>; KERNELS]>,
    pub(crate) timestamps: Option<QuerySet>,
    /// Writes to it fail once the device is lost. wgpu's one callback for that is left to the program.
    canary: Buffer,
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
        let gpu =
            Self { device: device.clone(), queue: queue.clone(), kernels: Arc::default(), timestamps: None, canary };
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

    /// Waits for a submission, or for all of them.
    pub(crate) fn wait(&self, submission_index: Option<SubmissionIndex>) -> Result<(), Error> {
        // wgpu panics if the device is lost during a wait.
        let poll = AssertUnwindSafe(|| self.device.poll(wgpu::PollType::Wait { submission_index, timeout: None }));
        if self.is_lost() || !matches!(catch_unwind(poll), Ok(Ok(_))) { Err(lost()) } else { Ok(()) }
    }

    fn encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some("hair") })
    }

    fn finish(&self, encoder: wgpu::CommandEncoder) -> Result<SubmissionIndex, Error> {
        self.queue.submit([encoder.finish()]).ok_or_else(lost)
    }

    fn pipeline(&self, kernel: Kernel) -> &ComputePipeline {
        self.kernels[kernel as usize].get_or_init(|| {
            let label = Some(kernel.entry());
            let source = wgpu::ShaderSource::Wgsl(kernel.source().into());
            let module = self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source });
            let constants = kernel.overrides();
            self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label,
                layout: None,
                module: &module,
                entry_point: Some(kernel.entry()),
                compilation_options: wgpu::PipelineCompilationOptions { constants, ..Default::default() },
                cache: None,
            })
        })
    }

    fn dispatch(&self, pass: &mut ComputePass, dispatch: &Dispatch<Buffer>) {
        let pipeline = self.pipeline(dispatch.kernel);
        let entries = dispatch.buffers.iter();
        let entries =
            entries.map(|&(binding, buffer)| wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() });
        let bound = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipeline.get_bind_group_layout(0),
            entries: &entries.collect::<Vec<_>>(),
        });
        let [x, y, z] = dispatch.counts(self.device.limits().max_compute_workgroups_per_dimension as usize);
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &bound, &[]);
        pass.dispatch_workgroups(x, y, z);
    }
}

#[doc(hidden)]
impl Device for Gpu {
    type Buffer = Buffer;
    type Submission = SubmissionIndex;

    /// Kernels count bytes in 32 bits.
    fn most_bytes(&self) -> usize {
        let limits = self.device.limits();
        limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min(u32::MAX.into()) as usize / 16 * 16
    }

    fn create(&self, name: &str, bytes: usize, usage: Usage) -> Result<Buffer, Error> {
        let storage = BufferUsages::STORAGE | BufferUsages::COPY_DST | BufferUsages::COPY_SRC;
        let usage = match usage {
            Usage::Uniform => BufferUsages::UNIFORM | BufferUsages::COPY_DST,
            Usage::Storage => storage,
            Usage::Vertices => storage | BufferUsages::VERTEX,
        };
        let buffer = self.guarded(|| Ok(raw_buffer(&self.device, name, bytes, usage)))?;
        // A lost device hands out dead buffers without a word.
        if self.is_lost() { Err(lost()) } else { Ok(buffer) }
    }

    fn bytes_in(buffer: &Buffer) -> usize {
        buffer.size() as usize
    }

    fn write_bytes(&self, buffer: &Buffer, offset: usize, bytes: &[u8]) -> Result<(), Error> {
        let Some(size) = wgpu::BufferSize::new(bytes.len() as u64) else { return Ok(()) };
        self.queue.write_buffer_with(buffer, offset as u64, size).ok_or_else(lost)?.copy_from_slice(bytes);
        Ok(())
    }

    fn compile(&self, kernel: Kernel) -> Result<(), Error> {
        self.pipeline(kernel);
        Ok(())
    }

    fn submit(&self, cleared: Option<&Buffer>, passes: &[Pass<Buffer>]) -> Result<SubmissionIndex, Error> {
        let mut encoder = self.encoder();
        if let Some(buffer) = cleared {
            encoder.clear_buffer(buffer, 0, None);
        }
        for &(stage, ref dispatches) in passes {
            let timestamp_writes = self.timestamps.as_ref().map(|query_set| wgpu::ComputePassTimestampWrites {
                query_set,
                beginning_of_pass_write_index: Some(2 * stage as u32),
                end_of_pass_write_index: Some(2 * stage as u32 + 1),
            });
            let label = Some(["hair fields", "hair strands", "hair drawing"][stage as usize]);
            let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label, timestamp_writes });
            dispatches.iter().for_each(|dispatch| self.dispatch(&mut pass, dispatch));
        }
        self.finish(encoder)
    }

    fn wait_for(&self, submission: SubmissionIndex) -> Result<(), Error> {
        self.wait(Some(submission))
    }

    fn read(&self, buffer: &Buffer, take: impl FnOnce(&[[f32; 4]])) -> Result<(), Error> {
        let usage = BufferUsages::MAP_READ | BufferUsages::COPY_DST;
        let copy = raw_buffer(&self.device, "copy", buffer.size() as usize, usage);
        let mut encoder = self.encoder();
        encoder.copy_buffer_to_buffer(buffer, 0, &copy, 0, None);
        self.finish(encoder)?;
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
