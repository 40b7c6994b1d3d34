//! The parameters of both hair models, by field and by name, and the recipes.

use crate::{SimError, Vec3};

/// How strands move.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum HairModel {
    /// Rigid segments and elastic joints: exact lengths, and the authored style at rest under real gravity.
    #[default]
    Rod,
    /// AMD's TressFX, so that its settings carry over.
    Tressfx,
}

impl HairModel {
    /// Every model.
    #[doc(hidden)]
    pub const ALL: [Self; 2] = [Self::Rod, Self::Tressfx];

    /// The name that files and flags use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Rod => "rod",
            Self::Tressfx => "tressfx",
        }
    }
}

/// A setting's type. Every value passes through a list of numbers.
trait Kind: Sized {
    const WANTED: &str;
    fn from_numbers(numbers: &[f64]) -> Option<Self>;
    fn numbers(&self) -> Vec<f64>;
}

impl Kind for f64 {
    const WANTED: &str = "a number";
    fn from_numbers(numbers: &[f64]) -> Option<Self> {
        <[f64; 1]>::try_from(numbers).ok().map(|[number]| number)
    }
    fn numbers(&self) -> Vec<f64> {
        vec![*self]
    }
}

impl Kind for u32 {
    const WANTED: &str = "a whole number";
    fn from_numbers(numbers: &[f64]) -> Option<Self> {
        f64::from_numbers(numbers).filter(|number| number.fract() == 0.0).map(|number| number as u32)
    }
    fn numbers(&self) -> Vec<f64> {
        vec![f64::from(*self)]
    }
}

impl Kind for bool {
    const WANTED: &str = "true or false, or a whole number";
    fn from_numbers(numbers: &[f64]) -> Option<Self> {
        u32::from_numbers(numbers).map(|number| number == 1)
    }
    fn numbers(&self) -> Vec<f64> {
        vec![f64::from(*self)]
    }
}

impl Kind for Vec3 {
    const WANTED: &str = "three numbers";
    fn from_numbers(numbers: &[f64]) -> Option<Self> {
        <[f64; 3]>::try_from(numbers).ok().map(Self::from)
    }
    fn numbers(&self) -> Vec<f64> {
        self.to_array().to_vec()
    }
}

const BOTH: Option<HairModel> = None;
const ROD: Option<HairModel> = Some(HairModel::Rod);
const TRESSFX: Option<HairModel> = Some(HairModel::Tressfx);

macro_rules! settings {
    ($($(#[doc = $doc:literal])+ $name:ident: $type:ty = $default:expr, $range:expr, $model:ident;)*) => {
        /// How one groom moves and is drawn. TressFX's parameters keep their names, and their meaning at 60 Hz.
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        pub struct HairSettings {
            /// The model. [`new`](Self::new) gives each its own defaults.
            pub model: HairModel,
            $($(#[doc = $doc])+ pub $name: $type,)*
        }

        impl Default for HairSettings {
            fn default() -> Self {
                Self { model: HairModel::Rod, $($name: $default,)* }
            }
        }

        impl HairSettings {
            /// The names that [`set`](Self::set) takes.
            pub const KEYS: &[&str] = &[$(stringify!($name),)*];

            /// Sets a parameter by name. A direction is three numbers, and a switch is 0 or 1.
            pub fn set(&mut self, key: &str, numbers: &[f64]) -> Result<(), SimError> {
                match key {
                    $(stringify!($name) => self.$name = checked(key, numbers, $range)?,)*
                    _ => return Err(SimError::new(format!("`{key}` is not a hair setting"))),
                }
                Ok(())
            }

            /// A parameter by name, as [`set`](Self::set) takes it.
            pub fn get(&self, key: &str) -> Option<Vec<f64>> {
                match key {
                    $(stringify!($name) => Some(self.$name.numbers()),)*
                    _ => None,
                }
            }

            /// Whether this model takes any notice of a parameter.
            pub fn uses(&self, key: &str) -> bool {
                match key {
                    $(stringify!($name) => $model.is_none_or(|model| model == self.model),)*
                    _ => false,
                }
            }
        }
    };
}

settings! {
    /// In m/s², downwards. The default is 9.81 for rods and 0.09 for TressFX.
    gravity: f64 = 9.81, -1e3..=1e3, BOTH;
    /// Velocity decays at 60 times this, per s: for rods that relative to the head, for TressFX all of it.
    damping: f64 = 0.068, 0.0..=1.0, BOTH;
    /// The wind's push on hair that lies across it, in m/s².
    wind_magnitude: f64 = 0.0, -1e4..=1e4, BOTH;
    /// The direction in which the air travels.
    wind_direction: Vec3 = Vec3::X, -1e9..=1e9, BOTH;
    /// Steps in each second, whatever the frame rate, in Hz. A head's grooms all take the highest.
    step_rate: f64 = 60.0, 10.0..=10_000.0, BOTH;
    /// Whether settled hair stops being stepped.
    sleep: bool = true, 0.0..=1.0, BOTH;
    /// A jump of the head by more than this in one frame, in m, is a teleport, which keeps the shape.
    teleport_distance: f64 = 1.0, 1e-6..=1e9, BOTH;

    /// A joint's stiffness for each radian, in units of the torque of the rest of the strand held level on Earth.
    stiffness: f64 = 3.0, 0.0..=1e4, ROD;
    /// The factor on the stiffness at the tip, reached evenly from 1 at the root.
    tip_stiffness: f64 = 1.0, 0.0..=1e3, ROD;
    /// In Pa. Above zero, it and `thickness` and `density` take the place of `stiffness`.
    youngs_modulus: f64 = 0.0, 0.0..=1e13, ROD;
    /// A fibre's diameter, in m.
    thickness: f64 = 70e-6, 1e-9..=1.0, ROD;
    /// A fibre's density, in kg/m³.
    density: f64 = 1300.0, 1e-3..=1e6, ROD;
    /// The share of its weight that the authored style already carries: at 1 it does not sag at all. TressFX's default is 0.
    preload: f64 = 1.0, 0.0..=1.0, BOTH;
    /// The time over which a joint's damping acts like its stiffness, in s.
    bend_damping: f64 = 0.05, 0.0..=10.0, ROD;
    /// Velocity relative to the air decays at this rate, per s.
    air_drag: f64 = 0.5, 0.0..=1e3, ROD;
    /// The share of the wind that comes in gusts.
    wind_gust: f64 = 0.5, 0.0..=1.0, ROD;
    /// Coulomb's coefficient against colliders.
    friction: f64 = 0.2, 0.0..=10.0, ROD;
    /// How hard hair that is packed tighter than its style pushes apart, in units of its weight on Earth.
    volume: f64 = 0.0, 0.0..=10.0, ROD;
    /// The share of its speed relative to its neighbours that hair loses in 1/60 s.
    hair_friction: f64 = 0.0, 0.0..=1.0, ROD;

    /// The pull towards the authored place, per step.
    global_stiffness: f64 = 0.408, 0.0..=1.0, TRESSFX;
    /// The share of a strand, from the root, that this pull acts on.
    global_range: f64 = 0.308, 0.0..=1.0, TRESSFX;
    /// The share of the root's motion that is handed to the strand in each step.
    vsp_coeff: f64 = 0.758, 0.0..=1.0, TRESSFX;
    /// Above this acceleration, in m per step², that share is 1.
    vsp_accel_threshold: f64 = 1.208, 0.0..=1e9, TRESSFX;
    /// How much of a bend's error each sweep removes. Values over 0.95 act as 0.95.
    local_stiffness: f64 = 0.908, 0.0..=1.0, TRESSFX;
    /// Sweeps that keep the bends.
    local_iterations: u32 = 2, 0.0..=32.0, TRESSFX;
    /// Sweeps that keep the lengths.
    length_iterations: u32 = 2, 0.0..=32.0, TRESSFX;
    /// The most speed that a point carries on, in m per step.
    clamp_position_delta: f64 = 20.0, 0.0..=1e9, TRESSFX;

    /// Points with a lower index never collide.
    collision_skip_root_vertices: u32 = 2, 0.0..=4096.0, BOTH;
    /// Cells across a collider's bounding sphere. It sets a mesh's resolution, and the unit of the next two.
    num_cells_x: u32 = 50, 4.0..=512.0, BOTH;
    /// The distance kept from a collider, in cells.
    collision_margin: f64 = 0.0, -64.0..=64.0, BOTH;
    /// The farthest that a collider pushes in one step, in cells.
    push_limit: f64 = 1.0, 0.0..=1e6, BOTH;

    /// Multiplies the groom's positions when it is added.
    import_scale: f64 = 1.0, 1e-9..=1e9, BOTH;
    /// Copies drawn round each guide.
    num_follow_hairs: u32 = 0, 0.0..=64.0, BOTH;
    /// Half the side of the square that their roots lie in, in m.
    follow_radius: f64 = 0.012, 0.0..=1e3, BOTH;
    /// How much their offset grows towards the tip.
    tip_separation: f64 = 0.0, -1e3..=1e3, BOTH;
    /// Half the width that a strand is drawn with, in m.
    draw_radius: f64 = 0.001, 1e-9..=1e3, BOTH;

    /// Whether distant hair is thinned, in drawing and in simulation.
    lod_enabled: bool = false, 0.0..=1.0, BOTH;
    /// The camera distance at which thinning starts, in m.
    lod_start_distance: f64 = 1.0, 0.0..=1e9, BOTH;
    /// The camera distance at which it is complete, in m.
    lod_end_distance: f64 = 5.0, 0.0..=1e9, BOTH;
    /// The share of strands left then, in quarters.
    lod_percent: f64 = 0.5, 0.0..=1.0, BOTH;
    /// The factor on their width then.
    lod_width_multiplier: f64 = 2.0, 0.0..=1e3, BOTH;
    /// Hair farther than this from the camera, in m, is not stepped. Zero means no limit.
    simulation_distance: f64 = 0.0, 0.0..=1e9, BOTH;
    /// Whether hair that is out of view is stepped.
    simulate_offscreen: bool = false, 0.0..=1.0, BOTH;
}

fn checked<T: Kind>(key: &str, numbers: &[f64], range: std::ops::RangeInclusive<f64>) -> Result<T, SimError> {
    T::from_numbers(numbers).filter(|_| numbers.iter().all(|number| range.contains(number))).ok_or_else(|| {
        let shown = numbers.iter().map(|number| format!("{number:?}")).collect::<Vec<_>>().join(", ");
        SimError::new(format!("{key} is {shown}; give {} from {} to {}", T::WANTED, range.start(), range.end()))
    })
}

/// A recipe's name, and its changes for both models, for rods and for TressFX.
type Recipe = (&'static str, [&'static [(&'static str, f64)]; 3]);

#[rustfmt::skip]
const RECIPES: [Recipe; 5] = [
    ("fur", [
        &[("damping", 0.2), ("num_cells_x", 80.0), ("push_limit", 0.25)],
        &[("stiffness", 20.0)],
        &[],
    ]),
    ("long", [
        &[("collision_skip_root_vertices", 5.0)],
        &[("stiffness", 1.0), ("damping", 0.05), ("collision_skip_root_vertices", 2.0), ("volume", 1.0), ("hair_friction", 0.1)],
        &[("local_stiffness", 0.3), ("global_stiffness", 0.2), ("global_range", 0.5), ("damping", 0.2), ("gravity", 1.0), ("length_iterations", 3.0)],
    ]),
    ("scalp", [
        &[("damping", 0.2), ("num_follow_hairs", 3.0), ("tip_separation", 1.0)],
        &[("stiffness", 12.0)],
        &[("local_stiffness", 0.4), ("global_stiffness", 0.3), ("global_range", 0.4), ("gravity", 1.0), ("length_iterations", 3.0), ("preload", 1.0)],
    ]),
    ("ponytail", [
        &[("num_follow_hairs", 3.0), ("tip_separation", 1.0)],
        &[("damping", 0.05)],
        &[("local_stiffness", 0.35), ("global_stiffness", 0.06), ("global_range", 0.2), ("vsp_coeff", 0.25), ("damping", 0.1), ("gravity", 1.5), ("length_iterations", 3.0)],
    ]),
    ("spikes", [
        &[("damping", 0.1)],
        &[("stiffness", 100.0)],
        &[("local_stiffness", 0.9), ("global_stiffness", 0.6), ("global_range", 0.65), ("vsp_coeff", 0.9), ("gravity", 1.0), ("preload", 0.9)],
    ]),
];

/// TressFX's own names for the recipes.
const OTHER_NAMES: [(&str, &str); 7] = [
    ("short_fur", "fur"),
    ("long_straight", "long"),
    ("ponytail_scalp", "scalp"),
    ("ponytail_tail", "ponytail"),
    ("tail", "ponytail"),
    ("standing_spikes", "spikes"),
    ("mohawk", "spikes"),
];

impl HairSettings {
    /// The names that [`recipe`](Self::recipe) takes.
    pub const RECIPES: &[&str] = &[RECIPES[0].0, RECIPES[1].0, RECIPES[2].0, RECIPES[3].0, RECIPES[4].0];

    /// A model's defaults.
    pub fn new(model: HairModel) -> Self {
        match model {
            HairModel::Rod => Self::default(),
            HairModel::Tressfx => Self { model, gravity: 0.09, preload: 0.0, ..Self::default() },
        }
    }

    /// Settings for a kind of hair: one of [`RECIPES`](Self::RECIPES).
    pub fn recipe(model: HairModel, name: &str) -> Result<Self, SimError> {
        let plain = name.to_lowercase().replace(['-', ' '], "_");
        let plain = OTHER_NAMES.iter().find(|other| other.0 == plain).map_or(plain.as_str(), |other| other.1);
        let unknown = || SimError::new(format!("`{name}` is not a recipe; use one of {}", Self::RECIPES.join(", ")));
        let (_, [both, rod, tressfx]) = RECIPES.iter().find(|recipe| recipe.0 == plain).ok_or_else(unknown)?;
        let mut settings = Self::new(model);
        for (key, value) in both.iter().chain(*if model == HairModel::Rod { rod } else { tressfx }) {
            settings.set(key, &[*value])?;
        }
        Ok(settings)
    }

    /// Checks every parameter's range.
    pub fn validate(&self) -> Result<(), SimError> {
        let mut copy = self.clone();
        Self::KEYS.iter().try_for_each(|key| copy.set(key, &self.get(key).unwrap_or_default()))?;
        if self.wind_magnitude != 0.0 && self.wind_direction == Vec3::ZERO {
            return Err(SimError::new("wind_direction is zero; give the direction in which the air travels"));
        }
        Ok(())
    }
}
