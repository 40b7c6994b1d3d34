//! MJCF, MuJoCo's format, as its XML reference describes it. `docs/mujoco.md` says what each part becomes.
//!
//! The model is read at `qpos0`. The scene's first body is the world, and parents come before their children.

mod actuator;
mod assets;
mod attributes;
mod body;
mod camera;
mod compiler;
mod equality;
mod expand;
mod filter;
mod friction;
mod geom;
mod include;
mod joint;
mod keyframe;
mod layers;
mod mass;
mod mass_matrix;
mod mesh_mass;
mod option;
mod sensor;
mod tendon;

use std::collections::HashMap;
use std::path::Path;

use taut_scene::{Body, FilterRule, Geometry, Mount, Scene};

use self::assets::Assets;
use self::attributes::{Attributes, Defaults};
use self::body::Link;
use self::compiler::Compilers;
use self::expand::{Expanded, Part};
use self::geom::Geom;
use self::include::{Element, Sources};
use self::joint::Coordinate;
use self::option::Options;
use self::tendon::Route;
use crate::robot::lists;
use crate::xml::{Document, Draft, Field, Node};
use crate::{Diagnostic, Loaded, Result, suggest};

/// The index of the body that stands for `<worldbody>`.
const WORLD: usize = 0;

const READ_SECTIONS: &str = "compiler option default asset worldbody contact tendon equality actuator sensor keyframe";

/// These say how to draw the model or size MuJoCo's buffers, or hold the user's own numbers.
const INERT_SECTIONS: &str = "visual statistic size custom";

/// Whether a root element is that of an MJCF file, or of a part of one.
pub(crate) fn is_root(node: Node) -> bool {
    matches!(node.tag(), "mujoco" | "mujocoinclude")
}

pub(crate) fn load(path: &Path) -> Result<Loaded> {
    let sources = Sources::read(path)?;
    let files = sources.parse()?;
    let Expanded { root, parts, warnings } = expand::expand(&files)?;
    let document = Document::assemble(root);
    let root = Element::new(document.root());
    let mut model = Model::new(&root, parts)?;
    model.warnings = warnings;
    // Muscles that come from a class are found here.
    root.entries("actuator").try_for_each(|element| model.check_actuator(element.node))?;
    model.read_bodies(&root)?;
    model.settle_masses()?;
    model.tune_springs()?;
    model.add_cameras();
    model.read_contacts(&root)?;
    root.entries("tendon").try_for_each(|element| model.read_tendon(element))?;
    let inertias = model.axis_inertias().map_err(|error| error.in_file(path))?;
    root.entries("equality").try_for_each(|element| model.read_equality(element.node))?;
    root.entries("actuator").try_for_each(|element| model.read_actuator(element.node, &inertias))?;
    root.entries("sensor").try_for_each(|element| model.read_sensor(element.node))?;
    root.entries("keyframe").try_for_each(|element| model.read_keyframe(element.node))?;
    model.options.disabled.iter().for_each(|&effect| model.scene.leave_out(effect));
    model.scene.validate().map_err(|error| Diagnostic::from(error).in_file(path))?;
    Ok(Loaded { scene: model.scene, warnings: model.warnings, ..Loaded::default() })
}

/// Gives a scene what the `<option>` of a URDF's `<mujoco>` block asks for. Returns any attribute that asks for a fluid.
pub(crate) fn apply_options<'d>(option: Node<'d>, scene: &mut Scene) -> Result<Option<Field<'d>>> {
    let options = Options::read(&Element { node: option, children: vec![Element::new(option)] }, scene)?;
    options.disabled.iter().for_each(|&effect| scene.leave_out(effect));
    Ok(option.attribute("density").or(option.attribute("viscosity")).filter(|_| options.has_fluid()))
}

fn check_model(root: &Draft) -> Result<()> {
    if root.tag != "mujoco" {
        return Err(root.source.error("this file is a part of a model").cure("name the file that includes it"));
    }
    for section in &root.children {
        match section.tag {
            "extension" | "deformable" => section
                .children
                .iter()
                .filter(|part| part.tag != "skin")
                .try_for_each(|part| Err(unsupported(part.source)))?,
            tag if lists(READ_SECTIONS, tag) || lists(INERT_SECTIONS, tag) => {}
            _ => return Err(unsupported(section.source)),
        }
    }
    root.children.iter().try_for_each(check_kinds)
}

/// Refuses flexes, plugins and muscles before all else, as no other edit would make such a model load.
fn check_kinds(element: &Draft) -> Result<()> {
    match element.tag {
        "default" | "custom" => Ok(()),
        "flex" | "flexcomp" | "plugin" | "muscle" => Err(unsupported(element.source)),
        _ => element.children.iter().try_for_each(check_kinds),
    }
}

/// Refuses an element that would change the motion.
fn unsupported(node: Node) -> Diagnostic {
    let (what, cure) = match node.tag() {
        "flex" | "flexcomp" => ("flexes".into(), "build it of rigid bodies and joints"),
        "plugin" => ("plugins".into(), "remove it"),
        "muscle" => ("muscles".into(), "use a <motor> or a <general> with an affine gain"),
        "composite" => ("<composite>".into(), "have MuJoCo expand it, by saving the model with mj_saveLastXML"),
        tag => (format!("<{tag:.80}> here"), "check its spelling and its place, or remove it"),
    };
    node.error(format!("taut does not support {what}")).cure(cure)
}

/// Refuses a value that would change the motion.
fn refuse<T>(field: Field, what: &str, cure: &str) -> Result<T> {
    Err(field.error(format!("taut does not support {what}")).cure(cure))
}

/// Things of one kind by name.
struct Names<'d, T> {
    kind: &'static str,
    items: HashMap<&'d str, T>,
}

impl<'d, T> Names<'d, T> {
    fn new(kind: &'static str) -> Self {
        Self { kind, items: HashMap::new() }
    }

    /// Keeps an item under its element's name, if that has one.
    fn insert(&mut self, node: Node<'d>, item: T) -> Result<()> {
        match node.attribute("name") {
            Some(name) if self.items.insert(name.text(), item).is_some() => {
                Err(name.error(format!("another {} has this name", self.kind)).cure("give each its own"))
            }
            _ => Ok(()),
        }
    }

    fn find(&self, name: Field) -> Result<&T> {
        self.items.get(name.text()).ok_or_else(|| {
            let known = self.items.keys().copied();
            name.error(format!("there is no {} of this name", self.kind)).cure(suggest(name.text(), known))
        })
    }
}

/// An element's name, or one made of its kind and its number, such as `body#3`.
fn name_or(node: Node, kind: &str, number: usize) -> String {
    node.attribute("name").map_or_else(|| format!("{kind}#{number}"), |name| name.text().to_owned())
}

/// A model as it is read.
struct Model<'d> {
    /// The model itself, and then those that are attached to it.
    parts: Vec<Part<'d>>,
    compiler: Compilers,
    options: Options,
    defaults: Defaults<'d>,
    assets: Assets<'d>,
    scene: Scene,
    warnings: Vec<Diagnostic>,
    /// One for each of the scene's bodies.
    links: Vec<Link<'d>>,
    geoms: Vec<Geom<'d>>,
    /// MuJoCo's joints, in the order of `qpos`.
    coordinates: Vec<Coordinate>,
    /// The joints whose springs wait for the masses, each with its `springdamper`.
    tuned_springs: Vec<(usize, Field<'d>)>,
    bodies: Names<'d, usize>,
    /// Indices into `coordinates`.
    joints: Names<'d, usize>,
    geom_names: Names<'d, usize>,
    sites: Names<'d, (Mount, Geometry)>,
    cameras: Names<'d, Mount>,
    /// The cameras that wait for the bodies and their masses.
    camera_drafts: Vec<(Attributes<'d>, Mount)>,
    tendons: Names<'d, Route>,
    actuators: Names<'d, usize>,
    /// The part that each of the scene's actuators came with.
    actuator_parts: Vec<usize>,
}

impl<'d> Model<'d> {
    fn new(root: &Element<'d>, parts: Vec<Part<'d>>) -> Result<Self> {
        let compiler = Compilers::read(root, &parts)?;
        let defaults = Defaults::read(root, parts.len())?;
        let mut scene = Scene::default();
        scene.name = root.node.attribute("model").map_or("", Field::text).to_owned();
        scene.filter_rule = FilterRule::Either;
        scene.add_body(Body::fixed("world"));
        let mut bodies = Names::new("body");
        bodies.items.insert("world", WORLD);
        Ok(Self {
            options: Options::read(root, &mut scene)?,
            assets: Assets::read(root, &defaults, &parts)?,
            parts,
            compiler,
            defaults,
            scene,
            warnings: Vec::new(),
            links: vec![Link::world(root.node)],
            geoms: Vec::new(),
            coordinates: Vec::new(),
            tuned_springs: Vec::new(),
            bodies,
            joints: Names::new("joint"),
            geom_names: Names::new("geom"),
            sites: Names::new("site"),
            cameras: Names::new("camera"),
            camera_drafts: Vec::new(),
            tendons: Names::new("tendon"),
            actuators: Names::new("actuator"),
            actuator_parts: Vec::new(),
        })
    }

    /// Warns only of the first place where a message applies.
    fn warn_once(&mut self, warning: Diagnostic) {
        if self.warnings.iter().all(|other| other.message() != warning.message()) {
            self.warnings.push(warning);
        }
    }
}
