//! One head of hair, on either back end.

use taut::Pose;
use taut_hair::Hair;
use taut_hair_gpu::Error;
use taut_hair_gpu::wgpu31::Gpu;
use taut_hair_gpu::wgpu31::wgpu::DeviceType;

#[derive(clap::ValueEnum, Clone, Copy, Default, PartialEq)]
pub enum Backend {
    /// Every core, with the same result on any machine
    #[default]
    Cpu,
    /// Vulkan, Metal or Direct3D 12
    Gpu,
}

pub enum Head {
    Cpu(Box<Hair>),
    /// With its adapter's name.
    Gpu(Box<taut_hair_gpu::wgpu31::Hair>, String),
}

/// The library's messages offer the CPU back end; here it has a flag.
fn on_gpu(error: Error) -> Error {
    Error::new(format!("--backend gpu: {}", error.to_string().replace("the CPU back end", "--backend cpu")))
}

impl Head {
    pub fn new(hair: Hair, backend: Backend, warnings: &mut Vec<String>) -> Result<Self, Error> {
        if backend == Backend::Cpu {
            return Ok(Self::Cpu(Box::new(hair)));
        }
        let gpu = Gpu::new().map_err(on_gpu)?;
        let adapter = gpu.device().adapter_info();
        if adapter.device_type == DeviceType::Cpu {
            let name = &adapter.name;
            warnings.push(format!("{name} is a software adapter, so its times are no GPU's; --backend cpu is faster"));
        }
        let mut hair = taut_hair_gpu::wgpu31::Hair::from_cpu(&gpu, hair).map_err(on_gpu)?;
        hair.prepare().map_err(on_gpu)?;
        Ok(Self::Gpu(Box::new(hair), adapter.name))
    }

    pub fn adapter(&self) -> Option<&str> {
        match self {
            Self::Cpu(_) => None,
            Self::Gpu(_, name) => Some(name),
        }
    }

    /// Returns once the frame is done, so that it can be timed.
    pub fn advance(&mut self, pose: Pose<f64>, dt: f64) -> Result<(), Error> {
        match self {
            Self::Cpu(hair) => hair.set_pose(pose).and_then(|()| hair.update(dt)).map(drop),
            Self::Gpu(hair, _) => {
                hair.set_pose(pose)?;
                hair.update(dt).and_then(|_| hair.wait()).map_err(on_gpu)
            }
        }
    }

    /// The hair as it is now. From a GPU, that costs a copy.
    pub fn read(&mut self) -> Result<&Hair, Error> {
        match self {
            Self::Cpu(hair) => Ok(hair),
            Self::Gpu(hair, _) => hair.read_back().map_err(on_gpu),
        }
    }
}
