//! What the SDFormat and URDF readers share: finding files, meshes, inertias and warnings.

mod convex;
mod decompose;
pub(crate) mod inertia;
mod locate;
mod meshes;
mod mimic;
mod sensors;

use std::collections::HashSet;
use std::path::Path;

use taut_scene::{Combine, Grain, Material, Pose, Quat, Vec3};

use crate::xml::{Document, Node, read_source};
use crate::{Diagnostic, LoadOptions, Loaded, Result, mjcf, sdf, urdf};

pub(crate) use convex::{Hulled, StandIns};
pub(crate) use decompose::Decomposition;
pub(crate) use locate::{in_real_folder, percent_decode};
pub(crate) use meshes::{Colored, MeshRequest, Treatment};
pub(crate) use sensors::{Host, read as read_sensor};

/// Both formats' tools write a limit this large to mean that there is none.
pub(crate) const NO_LIMIT: f64 = 1e16;

/// Reads an SDFormat, URDF or MJCF file, whichever its root element says, or a model's folder.
pub(crate) fn load(path: &Path, options: &LoadOptions) -> Result<Loaded> {
    let path = &sdf::model_file(path)?;
    let text = read_source(path)?;
    let mut document = Document::parse(&text, path)?;
    if mjcf::is_root(document.root()) {
        return mjcf::load(path);
    }
    let mut context = Context::new(options, document.root().tag() != "robot");
    let mut loaded = if context.is_gazebo {
        sdf::read(document.root(), &mut context)?
    } else {
        urdf::read(&mut document, &mut context)?
    };
    loaded.stand_ins = context.settle_meshes(&mut loaded.scene).map_err(|error| error.in_file(path))?;
    let freed = mimic::free_jammed_followers(&mut loaded.scene);
    context.warnings.extend(freed.into_iter().map(|warning| warning.in_file(path)));
    loaded.scene.validate().map_err(|error| Diagnostic::from(error).in_file(path))?;
    loaded.warnings = context.warnings;
    Ok(loaded)
}

/// The state of one load, across every file that it reaches.
pub(crate) struct Context<'o> {
    pub options: &'o LoadOptions,
    /// Whether the outermost file is SDFormat. A URDF that it includes is then read as Gazebo would.
    pub is_gazebo: bool,
    pub locator: locate::Locator,
    meshes: meshes::Meshes,
    warnings: Vec<Diagnostic>,
    topics: HashSet<String>,
}

impl<'o> Context<'o> {
    fn new(options: &'o LoadOptions, is_gazebo: bool) -> Self {
        let locator = locate::Locator::new(&options.search_path);
        Self { options, is_gazebo, locator, meshes: Default::default(), warnings: Vec::new(), topics: HashSet::new() }
    }

    pub fn warn(&mut self, warning: Diagnostic) {
        self.warnings.push(warning);
    }

    /// Warns only the first time that a topic comes up, so that a world of many like links stays readable.
    pub fn warn_once(&mut self, topic: impl Into<String>, warning: impl FnOnce() -> Diagnostic) {
        if self.topics.insert(topic.into()) {
            self.warnings.push(warning());
        }
    }

    /// Warns that an element, and others like it, have no effect.
    pub fn ignore(&mut self, node: Node, reason: &str) {
        let topic = format!("{}/{}", node.ancestors().nth(1).map_or("", Node::tag), node.tag());
        self.warn_once(topic, || node.error(format!("ignored here and wherever it repeats: {reason}")));
    }

    /// Warns of each child whose tag is not among the space-separated `known`, which are read or are not physics.
    pub fn ignore_others(&mut self, node: Node, known: &str) {
        for child in node.children().filter(|child| !lists(known, child.tag())) {
            self.ignore(child, "taut does not use this element");
        }
    }
}

/// Whether a space-separated list holds a word.
pub(crate) fn lists(words: &str, word: &str) -> bool {
    words.split(' ').any(|listed| listed == word)
}

/// Gazebo's default surface: friction 1, and the smaller of two surfaces' values for a pair.
pub(crate) fn default_material() -> Material {
    let mut material = Material::new(1.0, 0.0);
    material.friction_combine = Combine::Min;
    material.restitution_combine = Combine::Min;
    material
}

/// Sets friction from the elements that hold Gazebo's two coefficients and the first one's direction.
pub(crate) fn read_friction(node: Node, tags: [&str; 3], material: &mut Material, context: &mut Context) -> Result<()> {
    let [first, second, direction] = tags.map(|tag| node.setting(tag));
    let along = first.map_or(Ok(material.friction), |field| field.non_negative())?;
    let across = second.map_or(Ok(material.friction), |field| field.non_negative())?;
    material.friction = along;
    if along == across {
        return Ok(());
    }
    match (direction.map(|field| field.vector()).transpose()?.and_then(Vec3::normalized), second) {
        (Some(direction), _) => (material.friction, material.grain) = (across, Some(Grain::new(direction, along))),
        (None, Some(second)) => context.warn_once("second friction", || {
            let problem = format!("ignored, as no direction is given: <{}> holds in every direction", tags[0]);
            second.error(problem).cure("add <fdir1> for friction that differs along one")
        }),
        (None, None) => {}
    }
    if let Some(frame) =
        direction.and_then(|field| field.node().attributes().find(|frame| frame.key().ends_with("expressed_in")))
    {
        context
            .warn_once("fdir1 frame", || frame.error("ignored: the direction is fixed in the collision's own frame"));
    }
    Ok(())
}

/// The frame at the origin whose z is a unit vector.
pub(crate) fn z_along(axis: Vec3) -> Pose {
    Pose::new(Vec3::ZERO, Quat::between(Vec3::Z, axis))
}

/// A limit, with the formats' stand-in for infinity made infinite.
pub(crate) fn unbounded_if_huge(limit: f64) -> f64 {
    if limit.abs() >= NO_LIMIT { f64::INFINITY.copysign(limit) } else { limit }
}
