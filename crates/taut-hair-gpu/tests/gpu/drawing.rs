//! The buffers that a renderer draws from.

use taut::Vec3;
use taut_hair::{Drawing, HairModel, View};
use taut_hair_gpu::wgpu31::{Gpu, wgpu};

use crate::support::*;

fn contents<T: bytemuck::Pod>(gpu: &Gpu, buffer: &wgpu::Buffer) -> Vec<T> {
    let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
    let about = wgpu::BufferDescriptor { label: None, size: buffer.size(), usage, mapped_at_creation: false };
    let copy = gpu.device().create_buffer(&about);
    let mut encoder = gpu.device().create_command_encoder(&Default::default());
    encoder.copy_buffer_to_buffer(buffer, 0, &copy, 0, None);
    gpu.queue().submit([encoder.finish()]);
    let (sender, receiver) = std::sync::mpsc::channel();
    copy.map_async(wgpu::MapMode::Read, .., move |mapped| sender.send(mapped).unwrap());
    gpu.device().poll(wgpu::PollType::wait_indefinitely()).unwrap();
    receiver.recv().unwrap().unwrap();
    bytemuck::cast_slice(&copy.get_mapped_range(..).unwrap()).to_vec()
}

#[test]
fn the_buffers_hold_what_the_cpu_draws_near_and_far() {
    let gpu = gpu!();
    let origin = [1.0, 2.0, 3.0];
    for model in HairModel::ALL {
        let look = |followers| {
            settings(model, &[("num_follow_hairs", followers), ("tip_separation", 1.5), ("lod_enabled", 1.0)])
        };
        let mut twins = Twins::bald(gpu);
        let id = both!(twins.add_groom_at(&skinned_mane(70), turned([0.0, 1.0, 0.2]), look(0.0)));
        // Followers, the camera's distance, the guides that are left and the frames before the picture.
        for (followers, distance, guides, frames) in
            [(0.0, 0.5, 70, 0), (3.0, 0.5, 70, 20), (3.0, 2.5, 70, 5), (2.0, 9.0, 36, 5)]
        {
            both!(twins.set_settings(id, look(followers)));
            both!(twins.set_view(Some(View::new([0.0, 0.0, distance], true))));
            twins.run_with(frames, 47.0, |twins, time| {
                both!(twins.set_pose(nod(time)));
                both!(twins.set_bone(1, turned([0.0, time, 0.0])));
            });
            let buffers = twins.gpu.draw_buffers(id, origin).unwrap();
            let mut expected = Drawing::default();
            twins.cpu.draw(id, origin, &mut expected);
            let points: Vec<[f32; 4]> = contents(gpu, &buffers.points);
            let strands: Vec<[u32; 4]> = contents(gpu, &buffers.strands);
            let shown: Vec<_> = strands.iter().filter(|strand| points[strand[0] as usize][3] > 0.0).collect();
            assert_eq!([shown.len(), expected.strands.len()], [guides * (1 + followers as usize); 2]);
            for ((&&[first, count, guide, _], strand), places) in
                shown.iter().zip(&expected.strands).zip(expected.points.chunks(16))
            {
                assert_eq!((count, guide), (strand.points, strand.guide));
                for (&[x, y, z, radius], &place) in points[first as usize..].iter().zip(places) {
                    assert!((Vec3::new(x, y, z) - place.into()).length() < 1e-4 && radius == strand.radius);
                }
            }

            let mut segments: Vec<[u32; 2]> = contents(gpu, &buffers.segments);
            segments.truncate(buffers.segment_count as usize);
            assert!(segments.iter().all(|&[point, strand]| point / 16 == strand));
            segments.sort_unstable();
            assert!(
                segments.iter().map(|segment| segment[0]).eq(shown.iter().flat_map(|strand| strand[0]..strand[0] + 15))
            );
            assert_eq!(twins.gpu.awake_guides().unwrap(), if frames == 0 { 0 } else { guides });
        }
    }
}

#[test]
fn hair_out_of_view_keeps_its_shape_and_goes_on_when_seen() {
    let (mut twins, _) = Twins::wearing(gpu!(), &mane(30), &settings(HairModel::Rod, &[]));
    for visible in [true, false, true] {
        both!(twins.set_view(Some(View::new([0.0, 0.0, 1.0], visible))));
        twins.run(15, nod);
        assert_eq!(twins.gpu.awake_guides().unwrap(), if visible { 30 } else { 0 });
        twins.assert_agree(1e-5);
    }
}
