//! The adapter, and one head kept on both back ends.

#[path = "../../../taut-hair/tests/hair/heads.rs"]
mod heads;

pub use heads::*;
use std::f64::consts::{PI, TAU};
use std::io::Write;
use std::sync::OnceLock;

use taut::{Pose, Shape, Vec3};
use taut_hair::{Groom, GroomId, Growth, HairColliderDef, HairModel, HairSettings, Mesh, Scalp, Skin};
use taut_hair_gpu::Error;
use taut_hair_gpu::wgpu31::Gpu;

pub const SKULL: f32 = 0.1;

pub fn shared_gpu() -> Option<&'static Gpu> {
    static GPU: OnceLock<Result<Gpu, Error>> = OnceLock::new();
    let skip = |error: &&Error| {
        assert!(std::env::var_os("TAUT_REQUIRE_GPU").is_none(), "TAUT_REQUIRE_GPU is set, but {error}");
        // The harness would swallow `eprintln!`.
        let line = format!("skipped {}: {error}\n", std::thread::current().name().unwrap_or("a test"));
        std::io::stderr().write_all(line.as_bytes()).unwrap();
    };
    GPU.get_or_init(Gpu::new).as_ref().inspect_err(skip).ok()
}

/// The device, or the end of the test.
macro_rules! gpu {
    () => {
        match crate::support::shared_gpu() {
            Some(gpu) => gpu,
            None => return,
        }
    };
}

/// Makes a call on both heads, which must answer alike.
macro_rules! both {
    ($twins:ident.$($call:tt)+) => {{
        let answer = $twins.cpu.$($call)+.unwrap();
        assert_eq!($twins.gpu.$($call)+.unwrap(), answer);
        answer
    }};
}

pub struct Twins {
    pub cpu: taut_hair::Hair,
    pub gpu: taut_hair_gpu::wgpu31::Hair,
    time: f64,
}

impl Twins {
    pub fn bald(gpu: &Gpu) -> Self {
        let mut cpu = taut_hair::Hair::new();
        cpu.set_threads(1);
        Self { gpu: taut_hair_gpu::wgpu31::Hair::from_cpu(gpu, cpu.clone()).unwrap(), cpu, time: 0.0 }
    }

    pub fn wearing(gpu: &Gpu, groom: &Groom, settings: &HairSettings) -> (Self, GroomId) {
        let mut twins = Self::bald(gpu);
        let id = both!(twins.add_groom(groom, settings.clone()));
        (twins, id)
    }

    pub fn on_skull(gpu: &Gpu, groom: &Groom, settings: &HairSettings) -> (Self, GroomId) {
        let (mut twins, id) = Self::wearing(gpu, groom, settings);
        both!(twins.add_collider(HairColliderDef::shape(Shape::sphere(SKULL).unwrap()).worn()));
        (twins, id)
    }

    /// Calls `pose` with the time before each frame.
    pub fn run_with(&mut self, frames: usize, rate: f64, mut pose: impl FnMut(&mut Self, f64)) {
        for _ in 0..frames {
            self.time += 1.0 / rate;
            pose(self, self.time);
            both!(self.update(1.0 / rate));
        }
    }

    pub fn run(&mut self, frames: usize, motion: impl Fn(f64) -> Pose<f64>) {
        self.run_with(frames, 60.0, |twins, time| both!(twins.set_pose(motion(time))));
    }

    pub fn gpu_points(&mut self) -> Vec<Vec3> {
        points(self.gpu.read_back().unwrap())
    }

    /// The distances between the twins' points are below `mean` on average, and twenty times that at worst, in m.
    #[track_caller]
    pub fn assert_agree(&mut self, mean: f32) {
        let apart = distances(&points(&self.cpu), &self.gpu_points());
        let found = mean_of(&apart);
        let worst = greatest(&apart);
        assert!(found < mean && worst < 20.0 * mean, "the back ends are {found} m apart, and {worst} at worst");
    }
}

pub fn points(hair: &taut_hair::Hair) -> Vec<Vec3> {
    hair.grooms().flat_map(|groom| hair.guides(groom)).map(Vec3::from).collect()
}

pub fn authored(groom: &Groom, pose: Pose<f64>) -> Vec<Vec3> {
    groom.points().iter().map(|&point| pose.to_real().transform(point.into())).collect()
}

#[track_caller]
pub fn distances(a: &[Vec3], b: &[Vec3]) -> Vec<f32> {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(&a, &b)| (a - b).length()).inspect(|apart| assert!(apart.is_finite())).collect()
}

pub fn mean_of(values: &[f32]) -> f32 {
    values.iter().sum::<f32>() / values.len() as f32
}

pub fn greatest(values: &[f32]) -> f32 {
    values.iter().copied().fold(0.0, f32::max)
}

/// A model's defaults, awake, with some changes. TressFX's hair is made soft enough to move.
pub fn settings(model: HairModel, changes: &[(&str, f64)]) -> HairSettings {
    let mut settings = match model {
        HairModel::Rod => HairSettings::new(model),
        HairModel::Tressfx => HairSettings::recipe(model, "ponytail").unwrap(),
        _ => taut_scene::unlisted(),
    };
    settings.sleep = false;
    changes.iter().for_each(|(key, value)| settings.set(key, &[*value]).unwrap());
    settings
}

/// Long hair, combed down over the skull.
pub fn mane(strands: usize) -> Groom {
    let mut growth = Growth::new(Scalp::Sphere(SKULL.into()), strands, 0.35);
    growth.crown = [0.0, 1.0, 0.0].into();
    growth.spread = 1.3;
    growth.comb = [0.0, -20.0, 0.0].into();
    growth.grow().unwrap()
}

/// Two bones, which share the places between x = -0.05 and 0.05.
pub fn left_and_right(xs: impl Iterator<Item = f32>) -> Skin {
    let weights =
        xs.map(|x| (0.5 + 10.0 * x).clamp(0.0, 1.0)).map(|right| [(0, 1.0 - right), (1, right), (0, 0.0), (0, 0.0)]);
    Skin::new(vec!["left".into(), "right".into()], weights.collect())
}

pub fn skinned_mane(strands: usize) -> Groom {
    let mut groom = mane(strands);
    groom.skin = Some(left_and_right((0..strands).map(|strand| groom.strand(strand)[0][0])));
    groom
}

/// A ball of 24 bands from pole to pole along z, or only its first few.
pub fn globe(radius: f64, bands: u32) -> Mesh {
    const AROUND: u32 = 32;
    let vertex = |index: u32| {
        let ring = index / AROUND;
        let angle = TAU * f64::from(index % AROUND) / f64::from(AROUND);
        let (across, z) = (PI * f64::from(ring) / 24.0).sin_cos();
        let across = if ring == 24 { 0.0 } else { across };
        taut_scene::Vec3::new(across * angle.cos(), across * angle.sin(), z) * radius
    };
    let quad = |a: u32| {
        let b = a / AROUND * AROUND + (a + 1) % AROUND;
        [[a, a + AROUND, b], [b, a + AROUND, b + AROUND]]
    };
    Mesh::new((0..AROUND * (bands + 1)).map(vertex).collect(), (0..AROUND * bands).flat_map(quad).collect())
}
