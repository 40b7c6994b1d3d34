//! The scenes by name.

use crate::Result;
use crate::scene::Scene;
use crate::scenes::{building, cars, crates, extra, hard, level, props, scaling, speed};

/// Five scenes of like bodies. With [`LEVEL`], their geometric mean is the headline figure.
pub const SPEED: &[&str] = &["pyramid", "many_pyramids", "pile", "joint_grid", "chains"];

/// Six scenes of the kinds that games have.
pub const LEVEL: &[&str] = &["heaps", "mixed_pile", "loaded_pile", "building", "cars", "full_level"];

/// Names that stand for several scenes.
pub const GROUPS: &[(&str, &[&str])] = &[
    ("speed", SPEED),
    ("level", LEVEL),
    ("extra", &["ragdolls", "large_hulls", "sleepy_world", "stirred_pile"]),
    ("scaling", &["ten_bodies", "boxes_10k", "boxes_100k", "awake_1k", "asleep_100k"]),
    ("stability", STABILITY),
];

#[rustfmt::skip]
const STABILITY: &[&str] = &[
    "rope:100", "rope:1e3", "rope:1e4", "rope:1e6", "snap:1e3",
    "crush_one:100", "crush_one:1e3", "crush:100", "crush:1e3", "crush:1e4", "crush:1e6", "drop:1e4",
    "column:20", "column:50", "column:100",
    "bridge:100", "bridge:1e3", "bridge:1e4", "bridge:1e6",
];

/// Pairs of a scene and a larger one, whose costs are meant to be divided.
pub const SCALING_PAIRS: &[[&str; 2]] = &[
    ["boxes_10k", "boxes_100k"],
    ["awake_1k", "asleep_100k"],
    ["crates", "loaded_pile"],
    ["loaded_pile", "loaded_pile_10k"],
];

enum Recipe {
    Plain(fn() -> Scene),
    /// Takes the number after a colon, up to `most`, or else `usual`.
    Sized {
        build: fn(f64) -> Scene,
        usual: f64,
        most: f64,
    },
}

const fn loaded(build: fn(f64) -> Scene) -> Recipe {
    Recipe::Sized { build, usual: 1e4, most: 1e12 }
}

const fn under_slab(build: fn(f64) -> Scene) -> Recipe {
    Recipe::Sized { build, usual: crates::LOAD, most: 1e12 }
}

const RECIPES: &[(&str, Recipe)] = &[
    ("pyramid", Recipe::Plain(speed::pyramid)),
    ("many_pyramids", Recipe::Plain(speed::many_pyramids)),
    ("pile", Recipe::Plain(speed::pile)),
    ("joint_grid", Recipe::Plain(speed::joint_grid)),
    ("chains", Recipe::Plain(speed::chains)),
    ("raycast", Recipe::Plain(speed::raycast)),
    ("heaps", Recipe::Plain(props::heaps)),
    ("mixed_pile", Recipe::Plain(props::mixed_pile)),
    ("loaded_pile", under_slab(|load| crates::loaded(load, 0.0))),
    ("building", Recipe::Plain(building::building)),
    ("cars", Recipe::Plain(cars::cars)),
    ("full_level", Recipe::Plain(level::full_level)),
    ("crates", Recipe::Plain(crates::unloaded)),
    ("struck_pile", under_slab(|load| crates::loaded(load, 0.3))),
    ("loaded_pile_10k", Recipe::Plain(crates::loaded_10k)),
    ("ragdolls", Recipe::Plain(extra::ragdolls)),
    ("large_hulls", Recipe::Plain(extra::large_hulls)),
    ("sleepy_world", Recipe::Plain(extra::sleepy_world)),
    ("stirred_pile", Recipe::Plain(extra::stirred_pile)),
    ("ten_bodies", Recipe::Plain(scaling::ten_bodies)),
    ("boxes_10k", Recipe::Plain(|| scaling::boxes(182))),
    ("boxes_100k", Recipe::Plain(|| scaling::boxes(1820))),
    ("awake_1k", Recipe::Plain(|| scaling::among_sleepers(0))),
    ("asleep_100k", Recipe::Plain(|| scaling::among_sleepers(100_000))),
    ("rope", loaded(hard::rope)),
    ("snap", loaded(hard::snap)),
    ("crush", loaded(|load| hard::crush(5, load, 0.0))),
    ("crush_one", loaded(|load| hard::crush(1, load, 0.0))),
    ("drop", loaded(|load| hard::crush(5, load, 1.0))),
    ("bridge", loaded(hard::bridge)),
    ("impact", loaded(hard::impact)),
    ("column", Recipe::Sized { build: |cubes| hard::column(cubes as usize), usual: 20.0, most: 1e4 }),
];

/// Every scene's name, without a size.
pub fn names() -> impl Iterator<Item = &'static str> {
    RECIPES.iter().map(|(name, _)| *name)
}

/// Builds the scene called `name`, such as `pile` or `rope:1e4`.
pub fn build(name: &str) -> Result<Scene> {
    Ok(find(name)?())
}

/// Replaces groups by their scenes and drops repeats. An unknown name is an error.
pub fn expand(names: &[impl AsRef<str>]) -> Result<Vec<String>> {
    let mut scenes = Vec::<String>::new();
    for name in names.iter().map(AsRef::as_ref) {
        let alone = [name];
        let members = GROUPS.iter().find(|(group, _)| *group == name).map_or(&alone[..], |(_, members)| members);
        for &member in members {
            let _ = find(member)?;
            if !scenes.iter().any(|known| known == member) {
                scenes.push(member.to_owned());
            }
        }
    }
    Ok(scenes)
}

fn find(name: &str) -> Result<Box<dyn Fn() -> Scene>> {
    let (stem, size) = name.split_once(':').map_or((name, None), |(stem, size)| (stem, Some(size)));
    let Some((_, recipe)) = RECIPES.iter().find(|(known, _)| *known == stem) else {
        let known: Vec<_> = GROUPS.iter().map(|(group, _)| *group).chain(names()).collect();
        return Err(format!("there is no scene `{stem}`; choose from {}", known.join(", ")).into());
    };
    match (recipe, size) {
        (&Recipe::Plain(build), None) => Ok(Box::new(build)),
        (Recipe::Plain(_), Some(_)) => Err(format!("`{name}`: this scene takes no number; write `{stem}`").into()),
        (&Recipe::Sized { build, usual, most }, size) => match size.map_or(Ok(usual), str::parse) {
            Ok(size) if (1.0..=most).contains(&size) => Ok(Box::new(move || build(size))),
            _ => Err(format!("`{name}`: give a number from 1 to {most:e}, as in `{stem}:{usual}`").into()),
        },
    }
}
