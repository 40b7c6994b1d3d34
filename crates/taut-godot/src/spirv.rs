//! The hair's kernels as SPIR-V, made from the WGSL that wgpu runs.

use naga::ShaderStage;
use naga::back::pipeline_constants::process_overrides;
use naga::back::spv;
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};
use naga::valid::{Capabilities, ValidationFlags, Validator};
use taut_hair_gpu::host::Kernel;

use crate::Result;

/// Godot runs the entry point of this name, whatever a module calls its own.
const ENTRY: &str = "main";

pub fn translate(kernel: Kernel) -> Result<Vec<u32>> {
    let mut module = naga::front::wgsl::parse_str(&kernel.source())?;
    module.entry_points.retain(|entry| entry.name == kernel.entry());
    module.entry_points.iter_mut().for_each(|entry| entry.name = ENTRY.into());
    let info = Validator::new(ValidationFlags::all(), Capabilities::default()).validate(&module)?;
    let overrides = kernel.overrides().iter().map(|&(name, value)| (name.to_owned(), value)).collect();
    let (module, info) = process_overrides(&module, &info, Some((ShaderStage::Compute, ENTRY)), &overrides)?;
    let pipeline = spv::PipelineOptions { shader_stage: ShaderStage::Compute, entry_point: ENTRY.into() };
    // Godot does not ask for robust access, and a stray index must not take the device down.
    let clamp = BoundsCheckPolicy::Restrict;
    let options = spv::Options {
        lang_version: (1, 3),
        flags: spv::WriterFlags::empty(),
        bounds_check_policies: BoundsCheckPolicies { index: clamp, buffer: clamp, ..Default::default() },
        ..Default::default()
    };
    Ok(spv::write_vec(&module, &info, &options, Some(&pipeline))?)
}
