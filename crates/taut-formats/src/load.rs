//! Reads a scene in whichever format its name says.

use std::path::{Path, PathBuf};

use taut_scene::Scene;

use crate::robot::StandIns;
use crate::{Diagnostic, Result, extension};

/// Choices that a scene file leaves open.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct LoadOptions {
    /// Folders searched for `package://` and `model://` addresses.
    pub search_path: Vec<PathBuf>,
    /// Whether the links of a URDF robot touch each other.
    pub self_collide: bool,
    /// Whether the meshes of moving links are split into convex parts.
    pub decompose: bool,
}

/// A scene, and what its reader had to say.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Loaded {
    /// The scene.
    pub scene: Scene,
    /// Whatever was ignored, assumed or repaired.
    pub warnings: Vec<Diagnostic>,
    /// For a URDF or SDFormat file, the type of each joint as the file spells it; otherwise empty.
    #[doc(hidden)]
    pub joint_types: Vec<&'static str>,
    pub(crate) stand_ins: StandIns,
}

impl Loaded {
    /// Welds the roots to the world as [`Scene::fix_bases`] does, and gives their concave meshes their triangles back.
    pub fn fix_bases(&mut self) {
        self.scene.fix_bases();
        self.stand_ins.restore(&mut self.scene);
        self.warnings.retain(|warning| warning.message() != crate::urdf::MASSLESS_ROOT);
    }
}

/// Reads a scene file, choosing the format by its extension in any case.
pub fn load(path: impl AsRef<Path>, options: &LoadOptions) -> Result<Loaded> {
    let path = path.as_ref();
    let mut loaded = read(path, options)?;
    loaded.warnings.extend(garbled_name(&loaded.scene).map(|warning| warning.in_file(path)));
    Ok(loaded)
}

/// Bytes that are not text matter only where they spoil a name.
fn garbled_name(scene: &Scene) -> Option<Diagnostic> {
    let mut names = scene.bodies.iter().map(|body| &body.name).chain(scene.joints.iter().map(|joint| &joint.name));
    let name = names.find(|name| name.contains(char::REPLACEMENT_CHARACTER))?;
    Some(Diagnostic::new("this name is not in UTF-8, so part of it is lost").value(name).cure("save the file as UTF-8"))
}

pub(crate) fn read(path: &Path, options: &LoadOptions) -> Result<Loaded> {
    match extension(path).as_str() {
        "sdf" | "world" | "urdf" | "xacro" | "xml" | "mjcf" => crate::robot::load(path, options),
        _ if path.is_dir() => crate::robot::load(path, options),
        "toml" => crate::toml_scene::read(path, options),
        other => Err(unknown_format(other).in_file(path)),
    }
}

fn unknown_format(extension: &str) -> Diagnostic {
    let problem = match extension {
        "" => "the name has no extension to tell the format by".to_owned(),
        _ => format!("`.{extension}` is not a scene format"),
    };
    Diagnostic::new(problem).cure("give a .toml, .sdf, .world, .urdf or .xml file")
}
