//! Godot's own `RenderingDevice`, as a device for the hair's kernels.
//!
//! Godot records each call, orders them by the buffers that they touch, and submits them with the frame.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use godot::classes::{ClassDb, Engine};
use godot::prelude::*;
use taut_hair::Error;
use taut_hair_gpu::host::{Device, Dispatch, KERNELS, Kernel, Pass, Usage};

use crate::engine::{call, instantiate};
use crate::spirv;

/// Godot does not tell a device's own limits on these, so they are the least that Vulkan allows.
const MOST_BYTES: usize = 1 << 27;
const MOST_WORKGROUPS: usize = 65_535;

// `RenderingDevice`'s constants.
const UNIFORM_TYPE_IMAGE: i32 = 3;
const UNIFORM_TYPE_UNIFORM_BUFFER: i32 = 7;
const UNIFORM_TYPE_STORAGE_BUFFER: i32 = 8;
const SHADER_STAGE_COMPUTE: i32 = 4;
const DATA_FORMAT_R32G32B32A32_SFLOAT: i32 = 108;
const DEVICE_TYPE_CPU: i32 = 4;
/// Sampling, storage, and copies from it and to it.
const TEXTURE_USAGE: i32 = 1 | 8 | 128 | 256;

thread_local! {
    /// Kernels are slow to compile, so they outlive the nodes that use them.
    static SHARED: RefCell<Option<RenderingDevice>> = const { RefCell::new(None) };
}

/// Frees the kernels, while the renderer is still there.
pub fn release() {
    SHARED.take();
}

#[derive(Clone)]
pub struct RenderingDevice(Rc<Shared>);

struct Shared {
    device: Variant,
    /// Each kernel's shader and pipeline, or why it has none. The pipeline is freed with the shader.
    kernels: [OnceCell<Result<(Owned, Rid), String>>; KERNELS],
    /// How often the host has waited for the device.
    waits: Cell<u64>,
}

/// Something on the device, which is freed with this value.
struct Owned(Rid);

impl Drop for Owned {
    fn drop(&mut self) {
        // A node may be freed on any thread.
        if let Some(server) = server()
            && let Ok(device) = call!(server, "get_rendering_device").try_to::<Gd<Object>>()
        {
            call!(server, "call_on_render_thread", device.callable("free_rid").bind(&[self.0.to_variant()]));
        }
    }
}

/// A buffer or a texture.
pub struct Buffer {
    owned: Owned,
    uniform_type: i32,
    bytes: usize,
}

impl Buffer {
    pub fn rid(&self) -> Rid {
        self.owned.0
    }
}

fn server() -> Option<Gd<Object>> {
    Engine::singleton().get_singleton("RenderingServer")
}

fn refused(what: &str) -> Error {
    Error::new(format!("Godot's rendering device refused {what}"))
}

fn valid(rid: Variant, what: &str) -> Result<Rid, Error> {
    rid.try_to::<Rid>().ok().filter(Rid::is_valid).ok_or_else(|| refused(what))
}

/// For a call that returns one of Godot's error codes.
fn succeeded(code: Variant, what: &str) -> Result<(), Error> {
    if code.booleanize() { Err(refused(what)) } else { Ok(()) }
}

impl RenderingDevice {
    /// `None` if the renderer has no such device, or keeps it to another thread.
    pub fn find() -> Option<Self> {
        let server = server().filter(|server| call!(server, "is_on_render_thread").booleanize())?;
        let device = Some(call!(server, "get_rendering_device")).filter(Variant::booleanize)?;
        let new = || Shared { device, kernels: Default::default(), waits: Cell::new(0) };
        Some(SHARED.with_borrow_mut(|shared| shared.get_or_insert_with(|| Self(Rc::new(new()))).clone()))
    }

    /// Whether it is a real GPU that takes SPIR-V as it is. Godot translates that for its other drivers.
    pub fn is_vulkan_hardware(&self) -> bool {
        server().is_some_and(|server| {
            call!(server, "get_current_rendering_driver_name").to_string() == "vulkan"
                && call!(server, "get_video_adapter_type") != DEVICE_TYPE_CPU.to_variant()
        })
    }

    /// Four floats a texel, which kernels write and materials read.
    pub fn texture(&self, width: usize, height: usize) -> Result<Buffer, Error> {
        let format = instantiate("RDTextureFormat");
        call!(format, "set_format", DATA_FORMAT_R32G32B32A32_SFLOAT);
        call!(format, "set_width", width as u32);
        call!(format, "set_height", height as u32);
        call!(format, "set_usage_bits", TEXTURE_USAGE);
        let rid = valid(call!(self.0.device, "texture_create", format, instantiate("RDTextureView")), "a texture")?;
        let texture = Buffer { owned: Owned(rid), uniform_type: UNIFORM_TYPE_IMAGE, bytes: 16 * width * height };
        let cleared = call!(self.0.device, "texture_clear", rid, Color::TRANSPARENT_BLACK, 0, 1, 0, 1);
        succeeded(cleared, "to clear a texture").map(|()| texture)
    }

    fn shader_and_pipeline(&self, kernel: Kernel) -> Result<(Rid, Rid), Error> {
        let build = || -> crate::Result<_> {
            let what = format!("the kernel {}", kernel.entry());
            let code = PackedByteArray::from(bytemuck::cast_slice::<u32, u8>(&spirv::translate(kernel)?));
            let stages = instantiate("RDShaderSPIRV");
            call!(stages, "set_stage_bytecode", SHADER_STAGE_COMPUTE, code);
            let shader = Owned(valid(call!(self.0.device, "shader_create_from_spirv", stages, kernel.entry()), &what)?);
            let pipeline = valid(call!(self.0.device, "compute_pipeline_create", shader.0), &what)?;
            Ok((shader, pipeline))
        };
        let built = self.0.kernels[kernel as usize].get_or_init(|| build().map_err(|error| error.to_string()));
        built.as_ref().map(|(shader, pipeline)| (shader.0, *pipeline)).map_err(|message| Error::new(message.clone()))
    }

    /// Godot puts barriers between lists and not within them, so each dispatch has its own.
    fn dispatch(&self, dispatch: &Dispatch<Buffer>) -> Result<(), Error> {
        let (shader, pipeline) = self.shader_and_pipeline(dispatch.kernel)?;
        let bind = |&(binding, buffer): &(u32, &Buffer)| {
            let uniform = instantiate("RDUniform");
            call!(uniform, "set_uniform_type", buffer.uniform_type);
            call!(uniform, "set_binding", binding);
            call!(uniform, "add_id", buffer.rid());
            uniform
        };
        let uniforms: VarArray = dispatch.buffers.iter().map(bind).collect();
        let set =
            call!(ClassDb::singleton(), "class_call_static", "UniformSetCacheRD", "get_cache", shader, 0, uniforms);
        let set = valid(set, "a kernel's buffers")?;
        let [x, y, z] = dispatch.counts(MOST_WORKGROUPS);
        if x == 0 {
            return Ok(());
        }
        let device = &self.0.device;
        let list = call!(device, "compute_list_begin");
        call!(device, "compute_list_bind_compute_pipeline", list, pipeline);
        call!(device, "compute_list_bind_uniform_set", list, set, 0);
        call!(device, "compute_list_dispatch", list, x, y, z);
        call!(device, "compute_list_end");
        Ok(())
    }

    fn clear(&self, buffer: &Buffer) -> Result<(), Error> {
        succeeded(call!(self.0.device, "buffer_clear", buffer.rid(), 0, buffer.bytes as u32), "to clear a buffer")
    }

    /// Changes whenever Godot submits what it has recorded.
    fn epoch(&self) -> (i32, u64) {
        (Engine::singleton().get_frames_drawn(), self.0.waits.get())
    }
}

impl Device for RenderingDevice {
    type Buffer = Buffer;
    type Submission = (i32, u64);

    fn most_bytes(&self) -> usize {
        MOST_BYTES
    }

    fn create(&self, name: &str, bytes: usize, usage: Usage) -> Result<Buffer, Error> {
        let (rid, uniform_type) = match usage {
            Usage::Uniform => {
                (call!(self.0.device, "uniform_buffer_create", bytes as u32), UNIFORM_TYPE_UNIFORM_BUFFER)
            }
            _ => (call!(self.0.device, "storage_buffer_create", bytes as u32), UNIFORM_TYPE_STORAGE_BUFFER),
        };
        let buffer = Buffer { owned: Owned(valid(rid, &format!("room for {name}"))?), uniform_type, bytes };
        self.clear(&buffer)?;
        Ok(buffer)
    }

    fn bytes_in(buffer: &Buffer) -> usize {
        buffer.bytes
    }

    fn write_bytes(&self, buffer: &Buffer, offset: usize, bytes: &[u8]) -> Result<(), Error> {
        let data = PackedByteArray::from(bytes);
        succeeded(
            call!(self.0.device, "buffer_update", buffer.rid(), offset as u32, bytes.len() as u32, data),
            "a write",
        )
    }

    fn read(&self, buffer: &Buffer, take: impl FnOnce(&[[f32; 4]])) -> Result<(), Error> {
        let data = call!(self.0.device, "buffer_get_data", buffer.rid()).try_to::<PackedByteArray>().ok();
        let data = data.filter(|data| data.len() == buffer.bytes).ok_or_else(|| refused("a read"))?;
        self.0.waits.set(self.0.waits.get() + 1);
        take(data.to_float32_array().as_slice().as_chunks().0);
        Ok(())
    }

    fn compile(&self, kernel: Kernel) -> Result<(), Error> {
        self.shader_and_pipeline(kernel).map(drop)
    }

    fn submit(&self, cleared: Option<&Buffer>, passes: &[Pass<Buffer>]) -> Result<Self::Submission, Error> {
        cleared.map_or(Ok(()), |buffer| self.clear(buffer))?;
        passes.iter().flat_map(|(_, dispatches)| dispatches).try_for_each(|dispatch| self.dispatch(dispatch))?;
        Ok(self.epoch())
    }

    /// Frames pace the device. While none is drawn, as in a minimised window, work would pile up unless it were read.
    fn wait_for(&self, submission: Self::Submission) -> Result<(), Error> {
        if submission != self.epoch() {
            return Ok(());
        }
        self.read(&self.create("a wait", 16, Usage::Storage)?, |_| ())
    }
}
