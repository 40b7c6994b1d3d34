//! The arguments that name a scene, shared by every command that reads one.

use std::path::PathBuf;

use taut_formats::{LoadOptions, Loaded};

use crate::outcome::Error;

/// How a scene is read and altered before use.
#[derive(clap::Args, Clone, Debug, Default)]
#[command(next_help_heading = "Scene")]
pub struct SceneArgs {
    /// A folder to search for package:// and model:// addresses (repeats)
    #[arg(long, value_name = "DIR")]
    search_path: Vec<PathBuf>,
    /// Let the links of a URDF robot collide with each other
    #[arg(long)]
    self_collide: bool,
    /// Split the meshes of moving links into convex parts, instead of using their hulls
    #[arg(long)]
    decompose: bool,
}

impl SceneArgs {
    /// Reads the scene and applies the flags. The caller prints the warnings.
    pub fn load(&self, scene: &std::path::Path) -> Result<Loaded, Error> {
        let mut options = LoadOptions::default();
        options.search_paths.clone_from(&self.search_path);
        options.self_collide = self.self_collide;
        options.decompose = self.decompose;
        Ok(taut_formats::load(scene, &options)?)
    }
}
