//! The compute kernels: their source, the layout that they share with the host, and their dispatch.

use std::sync::OnceLock;

use wgpu::{Buffer, ComputePass, ComputePipeline};

use crate::{Gpu, fields, shapes, strands, tree};

/// The strands in a workgroup.
pub const TILE: usize = 64;
/// The triangles that a workgroup skins. No workgroup is larger.
pub const SKIN_THREADS: usize = 256;
/// What the rod's step binds.
pub const MOST_STORAGE_BUFFERS: usize = 8;

#[derive(Clone, Copy)]
pub enum Kernel {
    Rod,
    RodAmongShapes,
    Tressfx,
    TressfxAmongShapes,
    Gather,
    Draw,
    Skin,
    Fit,
    MeasureBricks,
    MeasureNodes,
}

/// Each is compiled when it is first used.
#[derive(Default)]
pub struct Kernels([OnceLock<ComputePipeline>; Kernel::MeasureNodes as usize + 1]);

macro_rules! source {
    ($($file:literal),+) => {
        concat!(include_str!("kernels/math.wgsl"), $(include_str!(concat!("kernels/", $file, ".wgsl"))),+)
    };
}

/// Pairs constants with their names, for the kernels' source.
macro_rules! named {
    ($($name:ident),+) => {
        [$((stringify!($name), $name.to_string())),+]
    };
}
pub(crate) use named;

impl Kernel {
    fn source_and_entry(self) -> (&'static str, &'static str) {
        const STEP: &str = "step_strands";
        const FIELD: &str = source!("tree", "field");
        match self {
            Self::Rod | Self::RodAmongShapes => (
                source!(
                    "tuning", "strand", "tree", "obstacle", "edge", "grid", "crowd", "step", "contact", "snag", "rod"
                ),
                STEP,
            ),
            Self::Tressfx | Self::TressfxAmongShapes => (
                source!("tuning", "strand", "tree", "obstacle", "edge", "grid", "crowd", "step", "sweep", "tressfx"),
                STEP,
            ),
            Self::Gather => (source!("tuning", "strand", "grid", "gather"), "gather"),
            Self::Draw => (source!("strand", "draw"), "draw"),
            Self::Skin => (FIELD, "skin"),
            Self::Fit => (FIELD, "fit"),
            Self::MeasureBricks => (FIELD, "measure_bricks"),
            Self::MeasureNodes => (FIELD, "measure_nodes"),
        }
    }

    fn compile(self, device: &wgpu::Device) -> ComputePipeline {
        let (source, entry) = self.source_and_entry();
        let source = wgpu::ShaderSource::Wgsl((shared_constants() + source).into());
        let module = device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some(entry), source });
        let constants: &[_] = match self {
            Self::RodAmongShapes | Self::TressfxAmongShapes => &[("HAS_SHAPES", 1.0)],
            Self::Rod | Self::Tressfx => &[("HAS_SHAPES", 0.0)],
            _ => &[],
        };
        device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(entry),
            layout: None,
            module: &module,
            entry_point: Some(entry),
            compilation_options: wgpu::PipelineCompilationOptions { constants, ..Default::default() },
            cache: None,
        })
    }
}

/// The models' constants and the buffers' layout, so that each is stated once.
fn shared_constants() -> String {
    let mut all = taut_hair::backend::constants();
    all.extend(named!(TILE, SKIN_THREADS));
    all.extend(strands::constants().into_iter().chain(shapes::constants()));
    all.extend(fields::constants().into_iter().chain(tree::constants()));
    all.iter().map(|(name, value)| format!("const {name} = {value};\n")).collect()
}

impl Gpu {
    pub(crate) fn pipeline(&self, kernel: Kernel) -> &ComputePipeline {
        self.kernels.0[kernel as usize].get_or_init(|| kernel.compile(self.device()))
    }

    /// Runs `workgroups` of a kernel in each of `layers`. `buffers` come with their bindings.
    pub(crate) fn dispatch<'a>(
        &self,
        pass: &mut ComputePass,
        kernel: Kernel,
        buffers: impl IntoIterator<Item = (u32, &'a Buffer)>,
        [workgroups, layers]: [usize; 2],
    ) {
        let pipeline = self.pipeline(kernel);
        let entry = |(binding, buffer): (u32, &'a Buffer)| wgpu::BindGroupEntry {
            binding,
            resource: buffer.as_entire_binding(),
        };
        let entries = buffers.into_iter().map(entry).collect::<Vec<_>>();
        let layout = pipeline.get_bind_group_layout(0);
        let bound = self.device().create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &layout,
            entries: &entries,
        });
        let rows = workgroups.div_ceil(self.device().limits().max_compute_workgroups_per_dimension as usize).max(1);
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &bound, &[]);
        pass.dispatch_workgroups(workgroups.div_ceil(rows) as u32, rows as u32, layers as u32);
    }
}
