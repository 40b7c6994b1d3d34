//! A device's limits, and its loss.

use taut_hair::{HairColliderDef, HairModel};
use taut_hair_gpu::Error;
use taut_hair_gpu::wgpu31::{Gpu, Hair, wgpu};

use crate::support::*;

/// A program's own device.
fn own_device(required_limits: wgpu::Limits) -> Result<Gpu, Error> {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default())).unwrap();
    let wanted = wgpu::DeviceDescriptor { required_limits, ..Default::default() };
    let (device, queue) = pollster::block_on(adapter.request_device(&wanted)).unwrap();
    Gpu::from_device(&device, &queue)
}

#[track_caller]
fn assert_says<T>(result: Result<T, Error>, words: &str) {
    let message = result.err().expect("an error").to_string();
    assert!(message.contains(words), "{message}");
}

#[test]
fn a_device_that_binds_too_few_buffers_is_refused() {
    gpu!();
    let limits = wgpu::Limits {
        max_storage_buffers_per_shader_stage: 4,
        max_storage_buffers_in_vertex_stage: 4,
        max_storage_buffers_in_fragment_stage: 4,
        ..Default::default()
    };
    assert_says(own_device(limits), "max_storage_buffers_per_shader_stage is 4");
}

#[test]
fn what_outgrows_a_small_device_is_refused_and_the_rest_goes_on() {
    gpu!();
    let limits = wgpu::Limits {
        max_storage_buffer_binding_size: 500_000,
        // Five tiles then fold into two rows of three.
        max_compute_workgroups_per_dimension: 3,
        ..Default::default()
    };
    let tressfx = settings(HairModel::Tressfx, &[("num_follow_hairs", 20.0)]);
    let (mut twins, id) = Twins::wearing(&own_device(limits).unwrap(), &mane(300), &tressfx);
    twins.run(10, nod);
    assert_says(twins.gpu.add_groom(&skinned_mane(1000), tressfx), "split it");
    assert_says(twins.gpu.add_collider(HairColliderDef::mesh(globe(0.1, 24))), "lower num_cells_x");
    assert_says(twins.gpu.set_settings(id, settings(HairModel::Rod, &[])), "hold 0.5 MB");
    assert_says(twins.gpu.draw_buffers(id, [0.0; 3]), "lower num_follow_hairs");
    assert_eq!((twins.gpu.grooms().len(), twins.gpu.bones().len()), (1, 0));
    twins.run(10, nod);
    twins.assert_agree(1e-5);
}

#[test]
fn a_lost_device_is_an_error_in_every_call_that_needs_it() {
    gpu!();
    let gpu = own_device(wgpu::Limits::default()).unwrap();
    let tressfx = settings(HairModel::Tressfx, &[]);
    let (mut twins, id) = Twins::wearing(&gpu, &mane(10), &tressfx);
    twins.run(2, nod);
    assert!(!gpu.is_lost());
    gpu.device().destroy();
    assert!(gpu.is_lost());
    assert_says(twins.gpu.update(0.1), "lost");
    assert_says(twins.gpu.wait(), "lost");
    assert_says(twins.gpu.guides(id), "lost");
    assert_says(twins.gpu.draw_buffers(id, [0.0; 3]), "lost");
    assert_says(twins.gpu.add_groom(&mane(1), tressfx), "lost");
    assert_says(Hair::new(&gpu), "lost");
    assert_says(Gpu::from_device(gpu.device(), gpu.queue()), "lost");
}
