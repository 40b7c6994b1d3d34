//! SDFormat 1.4 to 1.12.
//!
//! Each model is read once into a [`model::Model`] in its own frame, with nested and included models shared by
//! reference. The tree is then laid out as one scene, so that reading is linear and a file that includes its way to an
//! absurd size is refused before anything is copied.

mod decay;
mod frames;
mod geometry;
mod heightmap;
mod include;
mod joint;
mod layout;
mod link;
mod model;
mod polyline;
mod pose;
mod sensor;
mod state;
mod surface;
mod write;

use std::collections::HashMap;
use std::path::PathBuf;
use std::rc::Rc;

use taut_scene::{FilterRule, Scene, Vec3};

use crate::memory::check_room;
use crate::robot::{Context, in_real_folder};
use crate::xml::{Field, Node, OrDefault};
use crate::{Diagnostic, Loaded, Result};

pub(crate) use heightmap::decode as decode_heightmap;
pub(crate) use include::model_file;
pub(crate) use pose::value as pose_value;
pub use write::write_sdf;

/// The minor version of the newest SDFormat that is known here.
const NEWEST: u32 = 12;

const DEFAULT_GRAVITY: Vec3 = Vec3::new(0.0, 0.0, -9.8);

const WORLD_ELEMENTS: &str = "model include frame joint plugin gravity physics state light scene gui audio road \
    atmosphere magnetic_field spherical_coordinates wind";

struct Reader<'c, 'o> {
    context: &'c mut Context<'o>,
    /// The minor version of the file that is being read.
    version: u32,
    /// The world's time step, in s.
    step: f64,
    /// Where a restitution between 0 and 1 was first read.
    partial_bounce: Option<Diagnostic>,
    /// The files that are being read, outermost first.
    open_files: Vec<PathBuf>,
    /// The number of models around the one that is being read.
    depth: usize,
    /// Models by the file that holds them, and by each pair of including file and address.
    included: HashMap<(PathBuf, String), Option<Rc<model::Model>>>,
}

/// Reads the world, or else the model, under an `<sdf>` element.
pub(crate) fn read(root: Node, context: &mut Context) -> Result<Loaded> {
    let version = version(root, context)?;
    let open_files = vec![in_real_folder(root.file())];
    let mut reader = Reader {
        context,
        version,
        step: decay::DEFAULT_STEP,
        partial_bounce: None,
        open_files,
        depth: 0,
        included: HashMap::new(),
    };
    let mut scene = Scene::default();
    scene.gravity = DEFAULT_GRAVITY;
    scene.filter_rule = FilterRule::Either;
    let world = root.find("world");
    match world {
        Some(world) => {
            for other in root.all("world").skip(1).chain(root.all("model")) {
                reader.context.warn(other.error("ignored: only the first world of a file is read"));
            }
            reader.read_physics(world, &mut scene)?;
        }
        None => drop(only_model(root)?),
    }
    let mut top = reader.read_scope(world.unwrap_or(root), true)?;
    if let Some(state) = world.and_then(|world| world.find("state")) {
        reader.read_world_state(state, &mut top)?;
    }
    scene.name = world.or(root.find("model")).map_or("", Node::name).to_owned();
    // Each link is one part, and each of its shapes another.
    let pieces = top.totals.bodies.max(top.totals.parts / 2);
    check_room(pieces).map_err(|error| error.in_file(root.file()))?;
    let loaded = layout::lay_out(&top, scene)?;
    if let Some(warning) = reader.partial_bounce.filter(|_| surface::bounces_unlike_dart(&loaded.scene)) {
        reader.context.warn(warning);
    }
    Ok(loaded)
}

fn version(root: Node, context: &mut Context) -> Result<u32> {
    if root.tag() != "sdf" {
        return Err(root.error("this is neither SDFormat nor URDF").cure("start the file with <sdf> or <robot>"));
    }
    let field = root.require_attribute("version")?;
    match field.text().strip_prefix("1.").and_then(|minor| minor.parse().ok()) {
        Some(minor @ 2..=NEWEST) => {
            if minor < 4 {
                context.warn(field.error("this version is read as 1.4").cure("update the file with `gz sdf -p`"));
            }
            Ok(minor)
        }
        _ => Err(field.error("this version of SDFormat is not read").cure(format!("give 1.4 to 1.{NEWEST}"))),
    }
}

/// The one model of a file that has no world.
fn only_model(root: Node) -> Result<Node> {
    if let Some(second) = root.all("model").nth(1) {
        return Err(second.error("a file holds only one model").cure("put the models in a <world> or another <model>"));
    }
    let model = root.find("model").or(root.find("include"));
    let model = model.ok_or_else(|| root.error("there is no world and no model").cure("add one"))?;
    match model.find("pose").and_then(|pose| pose.attribute("relative_to")) {
        Some(frame) => Err(frame.error("a file's outermost model has no frame to refer to").cure("remove this")),
        None => Ok(model),
    }
}

impl Reader<'_, '_> {
    fn read_physics(&mut self, world: Node, scene: &mut Scene) -> Result<()> {
        self.context.ignore_others(world, WORLD_ELEMENTS);
        let mut physics = world.find("physics");
        for profile in world.all("physics") {
            if profile.attribute("default").parse_or(false, Field::flag)? {
                physics = Some(profile);
                break;
            }
        }
        let old_gravity = physics.and_then(|physics| physics.field("gravity"));
        if let Some(gravity) = old_gravity.filter(|_| self.version >= 6) {
            let warning = gravity.error("ignored, as in Gazebo since SDFormat 1.6");
            self.context.warn(warning.cure("put <gravity> directly in <world>"));
        }
        let gravity = old_gravity.filter(|_| self.version < 6).or(world.field("gravity"));
        scene.gravity = gravity.parse_or(DEFAULT_GRAVITY, Field::vector)?;
        let Some(physics) = physics else { return Ok(()) };
        scene.dt = physics.field("max_step_size").map(Field::positive).transpose()?;
        self.step = scene.dt.unwrap_or(decay::DEFAULT_STEP);
        for tuning in ["ode", "bullet", "dart", "simbody"].iter().filter_map(|engine| physics.find(engine)) {
            self.context.ignore(tuning, TUNING);
        }
        let known = "max_step_size gravity real_time_factor real_time_update_rate max_contacts magnetic_field";
        self.context.ignore_others(physics, &format!("{known} ode bullet dart simbody"));
        Ok(())
    }
}

/// Why an engine's own settings are ignored.
const TUNING: &str = "it tunes another engine";
