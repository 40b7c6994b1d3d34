//! Loads a hair node's groom, and notices when it should be loaded again.

use godot::prelude::*;
use taut_hair::{Groom, HairSettings};

use crate::engine::{self, Watch};
use crate::files::{self, FileWatch};
use crate::growth::Plan;
use crate::mount::{self, Mount};
use crate::simulation::Simulation;
use crate::{Result, ribbons};

/// The properties that cannot change while the hair moves.
#[derive(PartialEq)]
pub struct Source {
    pub tfx_path: GString,
    pub tfxbone_path: GString,
    pub growth: Option<Plan>,
    pub skeleton: Option<(InstanceId, i64)>,
    pub follow_bone: GString,
    pub pin_tips: bool,
    pub style_up: Vector3,
    pub import_scale: f64,
    pub threads: u32,
}

/// The outcome of loading a [`Source`].
pub struct Loaded {
    source: Source,
    files: FileWatch,
    mesh_edits: Option<Watch>,
    /// `None` if the groom could not be loaded.
    pub simulation: Option<Simulation>,
    pub warnings: Vec<String>,
}

impl Loaded {
    pub fn new(node: &Gd<Node3D>, source: Source, settings: &HairSettings) -> Self {
        let files = FileWatch::new(&[&source.tfx_path, &source.tfxbone_path]);
        let mut warnings = Vec::new();
        let simulation = source.load(node, settings, &mut warnings);
        let simulation = simulation.map_err(|error| warnings.push(error.to_string())).ok();
        let mesh_edits = source.growth.as_ref().and_then(|plan| Some(Watch::new(plan.mesh.clone()?.upcast())));
        Self { source, files, mesh_edits, simulation, warnings }
    }

    pub fn is_current(&mut self, source: &Source) -> bool {
        self.source == *source
            && !self.files.has_changed()
            && !self.mesh_edits.as_ref().is_some_and(Watch::has_changed)
            && !self.simulation.as_ref().is_some_and(|simulation| simulation.mount.is_rescaled())
    }
}

impl Source {
    /// Only a groom that cannot be read is an error. With bad bones it is still shown, and rides on the node.
    fn load(&self, node: &Gd<Node3D>, settings: &HairSettings, warnings: &mut Vec<String>) -> Result<Simulation> {
        let mut groom = self.groom()?;
        let skeleton = engine::find_node(self.skeleton.map(|(id, _)| id));
        let has_weights = !self.tfxbone_path.is_empty();
        let has_bone = !self.follow_bone.is_empty();
        match &skeleton {
            Some(_) if has_weights => warnings.extend(self.skin(&mut groom).err().map(|error| error.to_string())),
            Some(_) if !has_bone => {
                warnings.push("hair_skeleton moves nothing; set tfxbone_path or follow_bone".into())
            }
            None if has_weights => warnings.push("tfxbone_path has no bones to follow; set hair_skeleton".into()),
            _ => {}
        }
        let mut mount = Mount::new(node, skeleton, &self.follow_bone, groom.skin.as_ref(), None);
        warnings.extend(mount.warning.take());
        let mut simulation = Simulation::new(node, groom, mount, settings, self.style_up)?;
        simulation.set_threads(self.threads as usize);
        Ok(simulation)
    }

    fn groom(&self) -> Result<Groom> {
        let mut groom = match &self.growth {
            _ if !self.tfx_path.is_empty() => files::read(&self.tfx_path, taut_formats::parse_groom)?,
            Some(plan) => plan.grow().map_err(|error| format!("growth: {error}"))?,
            None => return Err("it has no groom; set tfx_path or growth".into()),
        };
        ribbons::check_size(groom.strand_count(), groom.points().len())?;
        if self.pin_tips {
            groom.pin_tips();
        }
        Ok(groom)
    }

    fn skin(&self, groom: &mut Groom) -> Result<()> {
        let skin = files::read(&self.tfxbone_path, taut_formats::parse_groom_skin)?;
        skin.check(groom.strand_count()).map_err(|error| format!("{}: {error}", self.tfxbone_path))?;
        let weightless = || format!("{}: no bone has any weight; export it again with its armature", self.tfxbone_path);
        groom.skin = Some(mount::trimmed(skin).ok_or_else(weightless)?);
        Ok(())
    }
}
