//! The hair settings as properties: a model and a recipe, and the values that the user has changed.
//!
//! Godot leaves out of a scene any value that equals the class's default, but a setting's default here depends on the
//! model and the recipe. So a changed value is stored under a second name, `tuned/KEY`, which has no default.

use std::collections::BTreeMap;

use godot::prelude::*;
use godot::register::info::{PropertyHint, PropertyHintInfo, PropertyInfo, PropertyUsageFlags};
use taut_hair::{HairModel, HairSettings};

use crate::space::{narrowed, widened};

const STORED: &str = "tuned/";
const NO_RECIPE: &str = "none";

/// A setting's type, with the range of its slider.
#[derive(Clone, Copy)]
enum Kind {
    Number(&'static str),
    Count(&'static str),
    Switch,
    Direction,
}
use Kind::{Count, Direction, Number, Switch};

const SHARE: Kind = Number("0,1,0.001");
const DISTANCE: Kind = Number("0,50,0.01,or_greater,suffix:m");
const ACCELERATION: Kind = Number("0,30,0.01,or_greater,or_less,suffix:m/s²");
const WIDTH: Kind = Number("0,0.05,0.00001,or_greater,suffix:m");

/// Every setting but the three that belong to a collider.
#[rustfmt::skip]
const GROUPS: [(&str, &[(&str, Kind)]); 7] = [
    ("Stiffness", &[
        ("stiffness", Number("0.01,200,0.01,exp,or_greater")), ("tip_stiffness", Number("0,2,0.01,or_greater")),
        ("youngs_modulus", Number("0,1e10,1e6,or_greater,suffix:Pa")),
        ("thickness", Number("0.000001,0.001,0.000001,or_greater,suffix:m")),
        ("density", Number("1,3000,1,or_greater,suffix:kg/m³")),
        ("global_stiffness", SHARE), ("global_range", SHARE), ("local_stiffness", SHARE),
        ("local_iterations", Count("0,32")), ("length_iterations", Count("0,32")), ("preload", SHARE),
    ]),
    ("Motion", &[
        ("gravity", ACCELERATION), ("damping", SHARE), ("bend_damping", Number("0,1,0.001,or_greater,suffix:s")),
        ("air_drag", Number("0,10,0.01,or_greater")), ("vsp_coeff", SHARE),
        ("vsp_accel_threshold", Number("0,10,0.001,or_greater")), ("clamp_position_delta", DISTANCE),
    ]),
    ("Wind", &[("wind_magnitude", ACCELERATION), ("wind_direction", Direction), ("wind_gust", SHARE)]),
    ("Contact", &[
        ("collision_skip_root_vertices", Count("0,64,1,or_greater")), ("friction", Number("0,1,0.01,or_greater")),
        ("volume", Number("0,10,0.01")), ("hair_friction", SHARE),
    ]),
    ("Strands", &[
        ("import_scale", Number("0.0001,10,0.0001,or_greater")), ("draw_radius", WIDTH),
        ("num_follow_hairs", Count("0,64")), ("follow_radius", WIDTH),
        ("tip_separation", Number("-1,5,0.01,or_greater,or_less")),
    ]),
    ("Level of Detail", &[
        ("lod_enabled", Switch), ("lod_start_distance", DISTANCE), ("lod_end_distance", DISTANCE),
        ("lod_percent", Number("0.25,1,0.25")), ("lod_width_multiplier", Number("1,8,0.01,or_greater,or_less")),
        ("simulation_distance", DISTANCE), ("simulate_offscreen", Switch),
    ]),
    ("Stepping", &[
        ("step_rate", Number("10,480,1,or_greater,suffix:Hz")), ("sleep", Switch), ("teleport_distance", DISTANCE),
    ]),
];

impl Kind {
    fn to_variant(self, numbers: &[f64]) -> Variant {
        match (self, numbers) {
            (Direction, &[x, y, z]) => narrowed([x, y, z]).to_variant(),
            (Switch, &[number]) => (number != 0.0).to_variant(),
            (Count(_), &[number]) => (number as i64).to_variant(),
            (_, &[number]) => number.to_variant(),
            _ => Variant::nil(),
        }
    }

    fn numbers(self, value: &Variant) -> Option<Vec<f64>> {
        match self {
            Direction => value.try_to_relaxed().ok().map(|vector| widened(vector).to_vec()),
            _ => value.try_to_relaxed().ok().map(|number| vec![number]),
        }
    }

    fn property(self, name: &str, usage: PropertyUsageFlags) -> PropertyInfo {
        let (variant_type, hint, range) = match self {
            Number(range) => (VariantType::FLOAT, PropertyHint::RANGE, range),
            Count(range) => (VariantType::INT, PropertyHint::RANGE, range),
            Switch => (VariantType::BOOL, PropertyHint::NONE, ""),
            Direction => (VariantType::VECTOR3, PropertyHint::NONE, ""),
        };
        let hint_info = PropertyHintInfo { hint, hint_string: range.into() };
        PropertyInfo { variant_type, hint_info, usage, ..PropertyInfo::new_var::<f64>(name) }
    }
}

fn settings() -> impl Iterator<Item = (&'static str, Kind)> {
    GROUPS.into_iter().flat_map(|(_, settings)| settings).copied()
}

fn setting(name: &str) -> Option<(&'static str, Kind)> {
    settings().find(|(key, _)| *key == name.strip_prefix(STORED).unwrap_or(name))
}

#[derive(Clone, PartialEq)]
pub struct Tuning {
    model: String,
    recipe: String,
    tuned: BTreeMap<&'static str, Vec<f64>>,
}

impl Default for Tuning {
    fn default() -> Self {
        Self { model: HairModel::Rod.name().into(), recipe: NO_RECIPE.into(), tuned: BTreeMap::new() }
    }
}

impl Tuning {
    /// The settings, and a warning for each value that was refused and left at its default.
    pub fn settings(&self) -> (HairSettings, Vec<String>) {
        let (mut settings, mut warnings) = self.untuned();
        let refused = self.tuned.iter().filter_map(|(key, numbers)| settings.set(key, numbers).err());
        warnings.extend(refused.map(|error| error.to_string()));
        if let Err(error) = settings.validate() {
            warnings.push(error.to_string());
            settings.wind_magnitude = 0.0;
        }
        (settings, warnings)
    }

    fn untuned(&self) -> (HairSettings, Vec<String>) {
        let mut warnings = Vec::new();
        let model = HairModel::ALL.into_iter().find(|model| model.name() == self.model).unwrap_or_else(|| {
            warnings.push(format!(
                "model is `{}`; use {}",
                self.model,
                HairModel::ALL.map(HairModel::name).join(" or ")
            ));
            HairModel::Rod
        });
        let recipe = (self.recipe != NO_RECIPE).then(|| HairSettings::recipe(model, &self.recipe));
        let recipe = recipe.and_then(|recipe| recipe.map_err(|error| warnings.push(error.to_string())).ok());
        (recipe.unwrap_or_else(|| HairSettings::new(model)), warnings)
    }

    pub fn get(&self, name: &str) -> Option<Variant> {
        match name {
            "model" => Some(self.model.to_variant()),
            "recipe" => Some(self.recipe.to_variant()),
            _ => {
                let (key, kind) = setting(name)?;
                self.tuned.get(key).map(|numbers| kind.to_variant(numbers)).or_else(|| self.default_of(name))
            }
        }
    }

    /// What the inspector's revert arrow goes back to.
    pub fn default_of(&self, name: &str) -> Option<Variant> {
        match name {
            "model" | "recipe" => Self::default().get(name),
            _ => setting(name).and_then(|(key, kind)| Some(kind.to_variant(&self.untuned().0.get(key)?))),
        }
    }

    /// Returns whether the name is that of a setting, and the value of its type.
    pub fn set(&mut self, name: &str, value: &Variant) -> bool {
        if let "model" | "recipe" = name {
            // A value that was put back to its default is no longer the user's, and follows the new recipe.
            let old = self.untuned().0;
            self.tuned.retain(|key, numbers| old.get(key).as_ref() != Some(numbers));
            *if name == "model" { &mut self.model } else { &mut self.recipe } = value.to_string();
            return true;
        }
        let Some((key, numbers)) = setting(name).and_then(|(key, kind)| Some((key, kind.numbers(value)?))) else {
            return false;
        };
        self.tuned.insert(key, numbers);
        true
    }

    /// The inspector shows only what the model takes notice of.
    pub fn properties(&self) -> Vec<PropertyInfo> {
        let choice = |name, choices: String| {
            let hint = PropertyHintInfo { hint: PropertyHint::ENUM, hint_string: (&choices).into() };
            PropertyInfo::new_export::<GString>(name).with_hint_info(hint)
        };
        let mut list = vec![
            PropertyInfo::new_group("", ""),
            choice("model", HairModel::ALL.map(HairModel::name).join(",")),
            choice("recipe", format!("{NO_RECIPE},{}", HairSettings::RECIPES.join(","))),
        ];
        let untuned = self.untuned().0;
        for (group, settings) in GROUPS {
            let used = settings.iter().filter(|(key, _)| untuned.uses(key));
            list.push(PropertyInfo::new_group(group, ""));
            list.extend(used.map(|(key, kind)| kind.property(key, PropertyUsageFlags::EDITOR)));
        }
        let tuned = settings().filter(|(key, _)| self.tuned.contains_key(key));
        list.extend(tuned.map(|(key, kind)| kind.property(&format!("{STORED}{key}"), PropertyUsageFlags::STORAGE)));
        list
    }
}
