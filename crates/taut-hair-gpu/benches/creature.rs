//! Times a furry creature of the size of TressFX's RatBoy: 40,000 guides, 374,000 vertices and three skinned fields.
//!
//! `cargo bench -p taut-hair-gpu`. It needs no files.

use std::error::Error;
use std::f64::consts::{PI, TAU};
use std::sync::Arc;
use std::time::Instant;

use taut::{Pose, Quat};
use taut_hair::{Growth, HairColliderDef, HairModel, HairSettings, Mesh, Scalp, Skin};
use taut_hair_gpu::wgpu31::{Gpu, Hair, wgpu};
use taut_scene::Vec3;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The recipe, strands, points and length of the fur and of the mohawk.
const GROOMS: [(&str, usize, usize, f64); 2] = [("fur", 37_750, 8, 0.04), ("spikes", 2_250, 32, 0.15)];
const BONES: usize = 8;
const HEIGHT: f64 = 1.2;
/// The start and the end of the passes for fields, strands and drawing.
const TIMESTAMPS: u32 = 6;

/// A lumpy ellipsoid of about `4 rings²` triangles.
fn limb(centre: Vec3, radius: f64, height: f64, rings: u32) -> Mesh {
    let around = 2 * rings;
    let vertex = |index: u32| {
        let ring = index / around;
        let angle = TAU * f64::from(index % around) / f64::from(around);
        let (across, up) = (PI * f64::from(ring) / f64::from(rings)).sin_cos();
        let across = if ring == rings { 0.0 } else { across * radius * (1.0 + 0.15 * (3.0 * angle + 9.0 * up).sin()) };
        centre + Vec3::new(across * angle.cos(), 0.5 * height * up, across * angle.sin())
    };
    let quad = |a: u32| {
        let b = a / around * around + (a + 1) % around;
        [[a, b, a + around], [b, b + around, a + around]]
    };
    Mesh::new((0..around * (rings + 1)).map(vertex).collect(), (0..around * rings).flat_map(quad).collect())
}

/// Weights on the four nearest bones of a spine.
fn spine(heights: impl Iterator<Item = f64>) -> Skin {
    let weights = |height: f64| {
        let place = (height / HEIGHT + 0.5) * (BONES - 1) as f64;
        let first = (place - 1.0).clamp(0.0, (BONES - 4) as f64) as u32;
        [0, 1, 2, 3].map(|k| (first + k, (-(place - f64::from(first + k)).powi(2)).exp() as f32))
    };
    Skin::new((0..BONES).map(|bone| format!("spine {bone}")).collect(), heights.map(weights).collect())
}

fn creature(gpu: &Gpu, model: HairModel, volume: f64) -> Result<Hair> {
    let mut hair = Hair::new(gpu)?;
    let body = limb(Vec3::ZERO, 0.22, HEIGHT, 80);
    for (recipe, strands, points, length) in GROOMS {
        let mut growth = Growth::new(Scalp::Mesh(Arc::new(body.clone())), strands, length);
        growth.points = points;
        growth.crown = Vec3::Y;
        growth.comb = Vec3::Y * -20.0;
        if recipe == "spikes" {
            growth.spread = 1.0;
            growth.comb = Vec3::ZERO;
        }
        let mut groom = growth.grow()?;
        let mut settings = HairSettings::recipe(model, recipe)?;
        groom.skin = Some(spine((0..strands).map(|strand| groom.strand(strand)[0][1].into())));
        settings.sleep = false;
        settings.num_follow_hairs = 1;
        settings.volume = volume;
        hair.add_groom(&groom, settings)?;
    }
    let hand = |x| (limb(Vec3::new(x, 0.1, 0.0), 0.05, 0.2, 25), 30);
    for (mesh, cells) in [(body, 80), hand(-0.3), hand(0.3)] {
        let skin = spine(mesh.vertices.iter().map(|vertex| vertex.y));
        hair.add_collider(HairColliderDef::skinned_mesh(mesh, skin).num_cells_x(cells).push_limit(0.25))?;
    }
    hair.prepare()?;
    Ok(hair)
}

/// The device's own clock.
struct Stopwatch {
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    copy: wgpu::Buffer,
}

impl Stopwatch {
    fn new(device: &wgpu::Device) -> Self {
        use wgpu::BufferUsages as Usages;
        let size = u64::from(TIMESTAMPS * wgpu::QUERY_SIZE);
        let buffer = |usage| {
            device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
        };
        let queries = wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: TIMESTAMPS };
        Self {
            queries: device.create_query_set(&queries),
            resolved: buffer(Usages::QUERY_RESOLVE | Usages::COPY_SRC),
            copy: buffer(Usages::MAP_READ | Usages::COPY_DST),
        }
    }

    /// The length of the last pass of each kind, in ms.
    fn read(&self, gpu: &Gpu) -> Result<[f64; 3]> {
        let mut encoder = gpu.device().create_command_encoder(&Default::default());
        encoder.resolve_query_set(&self.queries, 0..TIMESTAMPS, &self.resolved, 0);
        encoder.copy_buffer_to_buffer(&self.resolved, 0, &self.copy, 0, None);
        gpu.queue().submit([encoder.finish()]);
        self.copy.map_async(wgpu::MapMode::Read, .., drop);
        gpu.device().poll(wgpu::PollType::wait_indefinitely())?;
        let ticks: [[u64; 2]; 3] = bytemuck::pod_read_unaligned(&self.copy.get_mapped_range(..)?);
        self.copy.unmap();
        Ok(ticks
            .map(|[start, end]| end.saturating_sub(start) as f64 * f64::from(gpu.queue().get_timestamp_period()) / 1e6))
    }
}

/// The medians, in ms, of the device's three passes, an update's time on the host, and that with the wait for its step.
fn time(gpu: &Gpu, mut hair: Hair, bends: bool, frames: usize) -> Result<[f64; 5]> {
    let has_clock = gpu.device().features().contains(wgpu::Features::TIMESTAMP_QUERY);
    let stopwatch = has_clock.then(|| Stopwatch::new(gpu.device()));
    let mut samples = Vec::new();
    hair.set_timestamps(stopwatch.as_ref().map(|stopwatch| stopwatch.queries.clone()));
    for frame in 1..=frames {
        let lean = |share: f64| {
            let angle = 0.5 * share * (0.1 * frame as f64).sin();
            Pose::new([0.0; 3], Quat::from_rotation_vector([0.0, angle, 0.5 * angle].into()))
        };
        for bone in 0..BONES {
            hair.set_bone(bone, lean(if bends { bone as f64 / BONES as f64 } else { 0.5 }))?;
        }
        let started = Instant::now();
        hair.update(1.0 / 60.0)?;
        let host = started.elapsed();
        hair.wait()?;
        let whole = started.elapsed();
        let [mut fields, mut strands, mut drawing] = [0.0; 3];
        for groom in hair.grooms() {
            hair.draw_buffers(groom, [0.0; 3])?;
            let passes = stopwatch.as_ref().map_or(Ok([f64::NAN; 3]), |stopwatch| stopwatch.read(gpu))?;
            [fields, strands, drawing] = [passes[0], passes[1], drawing + passes[2]];
        }
        samples.push([fields, strands, drawing, 1e3 * host.as_secs_f64(), 1e3 * whole.as_secs_f64()]);
    }
    Ok(std::array::from_fn(|column| {
        samples.sort_by(|a, b| a[column].total_cmp(&b[column]));
        samples[frames / 2][column]
    }))
}

fn main() -> Result<()> {
    let gpu = match Gpu::new() {
        Ok(gpu) => gpu,
        Err(error) => {
            println!("skipped: {error}");
            return Ok(());
        }
    };
    let adapter = gpu.device().adapter_info();
    let is_software = adapter.device_type == wgpu::DeviceType::Cpu;
    let [guides, vertices] = [|_| 1, |points| points].map(|each: fn(usize) -> usize| {
        GROOMS.iter().map(|&(_, strands, points, _)| strands * each(points)).sum::<usize>()
    });
    println!("{} ({}): {guides} guides, {vertices} vertices", adapter.name, adapter.backend);
    if is_software {
        println!("This is a software adapter. Its times show that the benchmark runs, and are no GPU's.");
    }
    println!(
        "{:24}{:>10}{:>10}{:>10}{:>10}{:>10}",
        "median ms a frame", "fields", "strands", "drawing", "host", "waited"
    );
    let cases = [
        ("tressfx, bending", HairModel::Tressfx, 0.0, true),
        ("rod, bending", HairModel::Rod, 0.0, true),
        ("rod, rigid", HairModel::Rod, 0.0, false),
        ("rod, rigid, volume", HairModel::Rod, 1.0, false),
    ];
    for (name, model, volume, bends) in cases {
        let medians = time(&gpu, creature(&gpu, model, volume)?, bends, if is_software { 3 } else { 600 })?;
        println!("{name:24}{}", medians.map(|median| format!("{median:10.3}")).concat());
    }
    Ok(())
}
