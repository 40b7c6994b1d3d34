//! Blows long hair about and draws it straight from the device's buffers, with no window.
//!
//! `cargo run -p taut-hair-gpu --example offscreen -- hair.png`

use std::error::Error;
use std::fs::File;

use taut::Shape;
use taut_hair::{Growth, HairColliderDef, HairModel, HairSettings, Scalp};
use taut_hair_gpu::wgpu31::{DrawBuffers, Gpu, Hair, wgpu};
use wgpu::{TextureFormat, TextureUsages};

/// In pixels. A row of them is a multiple of 256 bytes, as a copy needs.
const SIDE: u32 = 512;
const COLOR: TextureFormat = TextureFormat::Rgba8UnormSrgb;
const DEPTH: TextureFormat = TextureFormat::Depth32Float;
const SAMPLES: u32 = 4;

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args_os().nth(1).unwrap_or("hair.png".into());
    let mut growth = Growth::new(Scalp::Sphere(0.1), 1500, 0.4);
    growth.crown = [0.0, 1.0, 0.3].into();
    growth.spread = 1.2;
    growth.comb = [0.0, -25.0, 0.0].into();
    let mut settings = HairSettings::recipe(HairModel::Rod, "long")?;
    settings.num_follow_hairs = 4;
    settings.follow_radius = 0.004;
    settings.draw_radius = 0.0004;
    settings.wind_magnitude = 7.0;

    let gpu = Gpu::new()?;
    let mut hair = Hair::new(&gpu)?;
    let mane = hair.add_groom(&growth.grow()?, settings)?;
    hair.add_collider(HairColliderDef::shape(Shape::sphere(0.1)?).worn())?;
    for _ in 0..60 {
        hair.update(1.0 / 60.0)?;
    }
    let picture = render(&gpu, &hair.draw_buffers(mane, [0.08, -0.1, 0.0])?);

    let mut file = png::Encoder::new(File::create(path)?, SIDE, SIDE);
    file.set_color(png::ColorType::Rgba);
    Ok(file.write_header()?.write_image_data(&pixels(&gpu, &picture)?)?)
}

/// One instance of four vertices for each segment.
fn render(gpu: &Gpu, hair: &DrawBuffers) -> wgpu::Texture {
    let device = gpu.device();
    let pipeline = ribbons(gpu.device());
    let points = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &pipeline.get_bind_group_layout(0),
        entries: &[wgpu::BindGroupEntry { binding: 0, resource: hair.points.as_entire_binding() }],
    });
    let picture = texture(device, COLOR, 1);
    let [samples, depth, resolved] = [&texture(device, COLOR, SAMPLES), &texture(device, DEPTH, SAMPLES), &picture]
        .map(|texture| texture.create_view(&Default::default()));

    let mut encoder = device.create_command_encoder(&Default::default());
    let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view: &samples,
            depth_slice: None,
            resolve_target: Some(&resolved),
            ops: wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::WHITE), store: wgpu::StoreOp::Discard },
        })],
        depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
            view: &depth,
            depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Clear(1.0), store: wgpu::StoreOp::Discard }),
            stencil_ops: None,
        }),
        ..Default::default()
    });
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, &points, &[]);
    pass.set_vertex_buffer(0, hair.segments.slice(..));
    pass.draw(0..4, 0..hair.segment_count);
    drop(pass);
    gpu.queue().submit([encoder.finish()]);
    picture
}

fn ribbons(device: &wgpu::Device) -> wgpu::RenderPipeline {
    let module = &device.create_shader_module(wgpu::include_wgsl!("offscreen.wgsl"));
    let segments = wgpu::VertexBufferLayout {
        array_stride: 8,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes: &wgpu::vertex_attr_array![0 => Uint32x2],
    };
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[Some(segments)],
        },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(COLOR.into())],
        }),
        primitive: wgpu::PrimitiveState { topology: wgpu::PrimitiveTopology::TriangleStrip, ..Default::default() },
        depth_stencil: Some(wgpu::DepthStencilState {
            format: DEPTH,
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::Less),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: wgpu::MultisampleState { count: SAMPLES, ..Default::default() },
        multiview_mask: None,
        cache: None,
    })
}

fn texture(device: &wgpu::Device, format: TextureFormat, sample_count: u32) -> wgpu::Texture {
    device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: SIDE, height: SIDE, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC,
        view_formats: &[],
        texture_binding_view_dimension: None,
    })
}

/// The picture is all that comes back to the host.
fn pixels(gpu: &Gpu, picture: &wgpu::Texture) -> Result<Vec<u8>, Box<dyn Error>> {
    let buffer = gpu.device().create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: (4 * SIDE * SIDE).into(),
        usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
        mapped_at_creation: false,
    });
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * SIDE), ..Default::default() };
    let mut encoder = gpu.device().create_command_encoder(&Default::default());
    encoder.copy_texture_to_buffer(
        picture.as_image_copy(),
        wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
        picture.size(),
    );
    gpu.queue().submit([encoder.finish()]);
    buffer.map_async(wgpu::MapMode::Read, .., drop);
    gpu.device().poll(wgpu::PollType::wait_indefinitely())?;
    Ok(buffer.get_mapped_range(..)?.to_vec())
}
