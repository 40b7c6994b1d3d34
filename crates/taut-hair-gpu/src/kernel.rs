//! The compute kernels: their source, and the layout that they share with the host.

use crate::{fields, shapes, strands, tree};

/// The strands in a workgroup.
pub const TILE: usize = 64;
/// The triangles that a workgroup skins. No workgroup is larger.
pub const SKIN_THREADS: usize = 256;
pub const KERNELS: usize = Kernel::MeasureNodes as usize + 1;

#[derive(Clone, Copy)]
pub enum Kernel {
    Rod,
    RodAmongShapes,
    Tressfx,
    TressfxAmongShapes,
    Gather,
    Draw,
    Texels,
    Skin,
    Fit,
    MeasureBricks,
    MeasureNodes,
}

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
        macro_rules! step_source {
            ($($file:literal),+) => {
                source!("tuning", "strand", "tree", "obstacle", "edge", "grid", "crowd", "passage", "wrap", "step", $($file),+)
            };
        }
        match self {
            Self::Rod | Self::RodAmongShapes => (step_source!("contact", "snag", "rod"), STEP),
            Self::Tressfx | Self::TressfxAmongShapes => (step_source!("sweep", "tressfx"), STEP),
            Self::Gather => (source!("tuning", "strand", "grid", "gather"), "gather"),
            Self::Draw => (source!("strand", "look", "draw"), "draw"),
            Self::Texels => (source!("strand", "look", "texels"), "write_texels"),
            Self::Skin => (FIELD, "skin"),
            Self::Fit => (FIELD, "fit"),
            Self::MeasureBricks => (FIELD, "measure_bricks"),
            Self::MeasureNodes => (FIELD, "measure_nodes"),
        }
    }

    /// Its whole WGSL.
    pub fn source(self) -> String {
        shared_constants() + self.source_and_entry().0
    }

    pub fn entry(self) -> &'static str {
        self.source_and_entry().1
    }

    /// The values of the source's `override` declarations.
    pub fn overrides(self) -> &'static [(&'static str, f64)] {
        match self {
            Self::RodAmongShapes | Self::TressfxAmongShapes => &[("HAS_SHAPES", 1.0)],
            Self::Rod | Self::Tressfx => &[("HAS_SHAPES", 0.0)],
            _ => &[],
        }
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
