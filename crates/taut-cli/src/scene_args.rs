//! The flags that read and alter a scene, shared by every command that takes one.

use std::path::{Path, PathBuf};

use taut_formats::{Diagnostic, LoadOptions, Loaded, fits, suggest};
use taut_scene::{Axis, AxisId, Effect, Joint, Scene};

use crate::engine::one_of;
use crate::examples::Example;
use crate::numbers;
use crate::outcome::Error;

/// Files round their limits, as 1.57 for a right angle. In m or rad.
const LIMIT_ROUNDING: f64 = 2e-3;

/// How a scene is read and altered before use.
#[derive(clap::Args, Clone, Debug, Default)]
#[command(next_help_heading = "Scene")]
pub struct SceneArgs {
    /// Start from this keyframe, with its controls
    #[arg(long, value_name = "NAME")]
    pub keyframe: Option<String>,
    /// Hold an actuator, given by name or index, at this control; * in ACTUATOR stands for any text (repeats)
    #[arg(long, value_name = "ACTUATOR=VALUE", value_parser = control)]
    pub control: Vec<(String, f64)>,
    /// Start a joint at this position, in m or rad, or as in elbow=90deg; * in NAME stands for any text (repeats)
    #[arg(long, value_name = "NAME=VALUE", value_parser = joint_position)]
    pub joint: Vec<(String, f64)>,
    /// Weld a joint where it starts; * in NAME stands for any text (repeats)
    #[arg(long, value_name = "NAME")]
    pub lock: Vec<String>,
    /// Weld a robot's root to the world
    #[arg(long)]
    pub fixed_base: bool,
    /// Lay a floor just under the scene
    #[arg(long)]
    pub ground: bool,
    /// Remove contacts, damping, joint friction, limits, springs and mimic couplings
    #[arg(long)]
    pub ideal: bool,
    /// Remove some of what --ideal does
    #[arg(long, value_name = "KIND[,KIND]", value_delimiter = ',', value_parser = one_of(Effect::ALL, Effect::name))]
    pub without: Vec<Effect>,
    /// A folder to search for package:// and model:// addresses (repeats)
    #[arg(long, value_name = "DIR")]
    pub search_path: Vec<PathBuf>,
    /// Let the links of a URDF robot collide with each other
    #[arg(long)]
    pub self_collide: bool,
    /// Split the meshes of moving links into convex parts
    #[arg(long)]
    pub decompose: bool,
}

fn joint_position(text: &str) -> Result<(String, f64), String> {
    let (name, value) = text.rsplit_once('=').ok_or("give a name and a position, as in elbow=1.2")?;
    Ok((name.trim().to_owned(), numbers::finite(value)?))
}

fn control(text: &str) -> Result<(String, f64), String> {
    let (name, value) = text.rsplit_once('=').ok_or("give an actuator and a control, as in elbow=0.5")?;
    Ok((name.trim().to_owned(), numbers::finite(value)?))
}

/// The actuator of this name, or else of this index, or else all those that fit it as a pattern.
fn find_actuators(scene: &Scene, name: &str) -> Result<Vec<usize>, String> {
    let names = || scene.rig.actuators.iter().map(|actuator| actuator.name.as_str());
    let index = scene.rig.actuator_index(name).or(name.parse().ok().filter(|&index| index < names().len()));
    let fitting = names().enumerate().filter(|(_, whole)| fits(name, whole)).map(|(index, _)| index);
    let found = index.map_or_else(|| fitting.collect(), |index| vec![index]);
    if found.is_empty() {
        return Err(format!("--control {name}: the scene has no such actuator; {}", suggest(name, names())));
    }
    Ok(found)
}

fn start_from(scene: &mut Scene, keyframe: &str) -> Result<(), String> {
    if scene.start_from(keyframe) {
        return Ok(());
    }
    let cure = suggest(keyframe, scene.rig.keyframes.iter().map(|keyframe| keyframe.name.as_str()));
    Err(format!("--keyframe {keyframe}: the scene has no such keyframe; {cure}"))
}

/// Finds a joint by its whole name, or by the end of a scoped name if only one joint has that end.
fn find_joint(scene: &Scene, flag: &str, name: &str) -> Result<usize, String> {
    let names = || scene.joints.iter().map(|joint| joint.name.as_str());
    let end = format!("::{name}");
    let mut scoped = names().enumerate().filter(|(_, whole)| whole.ends_with(&end));
    match (scene.joint_index(name), scoped.next(), scoped.next()) {
        (Some(index), ..) | (None, Some((index, _)), None) => Ok(index),
        (None, Some((_, one)), Some((_, other))) => {
            Err(format!("{flag} {name}: this could be `{one}` or `{other}`; give the whole name"))
        }
        (None, None, _) => Err(format!("{flag} {name}: the scene has no such joint; {}", suggest(name, names()))),
    }
}

/// The joint of this name, or all those with axes that fit it as a pattern, with or without their scope.
fn find_joints(scene: &Scene, flag: &str, name: &str) -> Result<Vec<usize>, String> {
    if !name.contains('*') || scene.joint_index(name).is_some() {
        return Ok(vec![find_joint(scene, flag, name)?]);
    }
    let scoped = format!("*::{name}");
    let is_meant = |joint: &Joint| !joint.axes.is_empty() && (fits(name, &joint.name) || fits(&scoped, &joint.name));
    let found: Vec<usize> = (0..scene.joints.len()).filter(|&index| is_meant(&scene.joints[index])).collect();
    if found.is_empty() {
        let cure = suggest(name, scene.joints.iter().map(|joint| joint.name.as_str()));
        return Err(format!("{flag} {name}: this fits no joint that can move; {cure}"));
    }
    Ok(found)
}

/// The usual reason is a number of degrees without its unit.
fn past_limits(joint: &Joint, position: f64) -> Option<Diagnostic> {
    let Axis { lower, upper, .. } = *joint.axes.first()?;
    let problem = format!("joint `{}` starts at {position}, past its limits of {lower} to {upper}", joint.name);
    let excess = (lower - position).max(position - upper);
    (excess > LIMIT_ROUNDING).then(|| Diagnostic::new(problem).cure("give m or rad, or degrees as in 90deg"))
}

impl SceneArgs {
    /// Reads a file, or the built-in example of that name, and applies the flags. The caller prints the warnings.
    pub fn load(&self, scene: &Path) -> Result<Loaded, Error> {
        let mut loaded = self.read(scene)?;
        let warnings = self.alter(&mut loaded).map_err(|error| format!("{}: {error}", scene.display()))?;
        loaded.warnings.extend(warnings.into_iter().map(|warning| warning.in_file(scene)));
        Ok(loaded)
    }

    fn read(&self, scene: &Path) -> Result<Loaded, Error> {
        if scene.extension().is_none() && !scene.exists() {
            let name = scene.to_string_lossy();
            let example =
                Example::find(&name).map_err(|cure| format!("{name}: there is no such file or example; {cure}"))?;
            return Ok(example.load()?);
        }
        let mut options = LoadOptions::default();
        options.search_path.clone_from(&self.search_path);
        options.self_collide = self.self_collide;
        options.decompose = self.decompose;
        Ok(taut_formats::load(scene, &options)?)
    }

    fn alter(&self, loaded: &mut Loaded) -> Result<Vec<Diagnostic>, Error> {
        let scene = &mut loaded.scene;
        let mut warnings = Vec::new();
        // First, so that a coupling that is to be removed moves no other joint.
        if self.ideal {
            scene.make_ideal();
        }
        self.without.iter().for_each(|&effect| scene.leave_out(effect));
        self.keyframe.iter().try_for_each(|keyframe| start_from(scene, keyframe))?;
        for (name, control) in &self.control {
            for actuator in find_actuators(scene, name)? {
                scene.rig.actuators[actuator].control = *control;
            }
        }
        for (name, position) in &self.joint {
            for joint in find_joints(scene, "--joint", name)? {
                scene.set_joint_position(AxisId { joint, axis: 0 }, *position)?;
                warnings.extend(past_limits(&scene.joints[joint], *position));
            }
        }
        for name in &self.lock {
            find_joints(scene, "--lock", name)?.into_iter().for_each(|joint| scene.lock_joint(joint));
        }
        if self.fixed_base {
            loaded.fix_bases();
        }
        if self.ground {
            loaded.scene.add_ground();
        }
        Ok(warnings)
    }
}
