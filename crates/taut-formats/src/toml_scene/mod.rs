//! taut's own scene format. `docs/scene-format.md` describes it.

mod bodies;
mod hair;
mod include;
mod joints;
mod names;
mod piles;
mod rig;
mod rope;
mod sensors;
mod shapes;
mod size;
mod value;
mod write;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use taut_scene::{Body, FilterRule, Geometry, Joint, Mesh, Settings, Solver};

use self::bodies::{BEHAVIOUR_KEYS, MATERIAL_KEYS, Style, apply_material, softness};
use self::value::{Document, Keys, Table, Value};
pub use self::write::to_toml;
use crate::{Diagnostic, LoadOptions, Loaded, Result, read_text, suggest};

/// The newest version that is read, and the one that is written.
const VERSION: u32 = 1;

/// The most bodies, or shapes if there are more of those, in one scene.
const MAX_PIECES: usize = 2_000_000;

const SCENE_KEYS: Keys = &["version", "name", "gravity", "dt", "duration", "ground", "filter_rule"];
const TABLE_KEYS: Keys = &["settings", "defaults", "materials", "shapes", "joint", "coupling", "hair"];
/// The sections that add bodies.
const MAKER_KEYS: Keys = &["body", "stack", "pyramid", "wall", "grid", "rope", "include"];

/// What is tracked across included files.
#[derive(Default)]
struct Nesting {
    open_files: Vec<PathBuf>,
    includes: usize,
    /// The bodies or shapes that the files opened so far ask for.
    planned: usize,
}

/// Reads a scene in taut's TOML format from text. Its relative paths start from `folder`.
pub fn from_toml(text: &str, folder: impl AsRef<Path>, options: &LoadOptions) -> Result<Loaded> {
    read_document(text, folder.as_ref(), options, &mut Nesting::default())?.finish()
}

pub(crate) fn read(path: &Path, options: &LoadOptions) -> Result<Loaded> {
    read_nested(path, options, &mut Nesting::default())?.finish().map_err(|error| error.in_file(path))
}

/// A scene that may yet be included in another.
struct Unfinished {
    loaded: Loaded,
    /// For each body, the rule of the file that it came from. They are reconciled once every file is in.
    filter_rules: Vec<FilterRule>,
}

impl Unfinished {
    fn finish(self) -> Result<Loaded> {
        let Self { mut loaded, filter_rules } = self;
        if filter_rules.iter().any(|&rule| rule != loaded.scene.filter_rule) {
            loaded.scene.unify_filters(|body| filter_rules[body])?;
        }
        loaded.stand_ins.restore(&mut loaded.scene);
        Ok(loaded)
    }
}

fn read_nested(path: &Path, options: &LoadOptions, nesting: &mut Nesting) -> Result<Unfinished> {
    let text = read_text(path)?;
    nesting.open_files.push(path.canonicalize().unwrap_or_else(|_| path.to_owned()));
    let loaded = read_document(&text, path.parent().unwrap_or(Path::new("")), options, nesting);
    nesting.open_files.pop();
    loaded.map_err(|error| error.in_file(path))
}

fn read_document(text: &str, folder: &Path, options: &LoadOptions, nesting: &mut Nesting) -> Result<Unfinished> {
    let document = Document::parse(text)?;
    let mut reader = Reader {
        folder: folder.to_owned(),
        options: options.clone(),
        nesting: std::mem::take(nesting),
        ..Reader::default()
    };
    let outcome = reader.scene(document.root());
    *nesting = reader.nesting;
    let scene = &reader.loaded.scene;
    reader.filter_rules.resize(scene.bodies.len(), scene.filter_rule);
    outcome.map(|()| Unfinished { loaded: reader.loaded, filter_rules: reader.filter_rules })
}

#[derive(Default)]
struct Reader<'a> {
    folder: PathBuf,
    options: LoadOptions,
    nesting: Nesting,
    loaded: Loaded,
    /// The rule of each body up to the last included one.
    filter_rules: Vec<FilterRule>,
    defaults: Style,
    materials: HashMap<&'a str, Table<'a>>,
    shapes: HashMap<&'a str, Geometry>,
    meshes: HashMap<PathBuf, Arc<Mesh>>,
    body_indices: HashMap<String, usize>,
    joint_indices: HashMap<String, usize>,
    /// How many sections of each kind have been given a name.
    unnamed: HashMap<&'a str, usize>,
    groups: HashMap<&'a str, u32>,
    group_count: u32,
    pieces: usize,
    hair_points: usize,
}

impl<'a> Reader<'a> {
    fn scene(&mut self, root: Value<'a>) -> Result<()> {
        check_version(root)?;
        let root = root.table(&[SCENE_KEYS, TABLE_KEYS, MAKER_KEYS, rig::RIG_KEYS])?;
        self.globals(&root)?;
        self.definitions(&root)?;
        root.read("ground", |ground| self.ground(ground))?;
        for rope in self.bodies(&root)? {
            self.tie(&rope)?;
        }
        let joints: Vec<_> =
            root.sections("joint")?.into_iter().map(|joint| self.joint(joint)).collect::<Result<_>>()?;
        root.sections("coupling")?.into_iter().try_for_each(|coupling| self.coupling(coupling))?;
        self.rig(&root)?;
        root.sections("hair")?.into_iter().try_for_each(|hair| self.hair(hair))?;
        let scene = &mut self.loaded.scene;
        for (joint, table) in &joints {
            table.read("start", |start| joints::apply_start(scene, *joint, start))?;
        }
        joints.iter().try_for_each(|(joint, table)| joints::apply_hold_and_lock(scene, *joint, table))?;
        if scene.bodies.is_empty() && scene.hair.is_empty() && root.get("version").is_none() {
            return Err(Diagnostic::new("the file describes no body").cure("add a [[body]] section"));
        }
        Ok(scene.validate()?)
    }

    fn globals(&mut self, root: &Table<'a>) -> Result<()> {
        let scene = &mut self.loaded.scene;
        root.set("name", &mut scene.name, Value::text)?;
        root.set("gravity", &mut scene.gravity, Value::vector)?;
        root.set("dt", &mut scene.dt, Value::positive)?;
        root.set("duration", &mut scene.duration, Value::at_least_zero)?;
        root.set("filter_rule", &mut scene.filter_rule, |rule| rule.choice(names::FILTER_RULES))?;
        root.set("settings", &mut scene.settings, settings)
    }

    fn definitions(&mut self, root: &Table<'a>) -> Result<()> {
        for material in root.read("materials", Value::entries)?.unwrap_or_default() {
            let table = material.table(&[MATERIAL_KEYS])?;
            // A material that nothing uses yet is checked all the same.
            apply_material(&table, &mut Style::default().collider)?;
            self.materials.insert(material.key, table);
        }
        for shape in root.read("shapes", Value::entries)?.unwrap_or_default() {
            let geometry = self.needed_shape(&shape.table(&[shapes::SHAPE_KEYS])?)?;
            self.shapes.insert(shape.key, geometry);
        }
        if let Some(defaults) = root.get("defaults") {
            self.defaults = self.style(&defaults.table(&[BEHAVIOUR_KEYS, MATERIAL_KEYS])?)?;
        }
        Ok(())
    }

    /// Adds the bodies in the order of the file, and returns the ropes that are still to be tied.
    fn bodies(&mut self, root: &Table<'a>) -> Result<Vec<rope::Rope<'a>>> {
        let mut sections = MAKER_KEYS.iter().map(|key| root.sections(key)).collect::<Result<Vec<_>>>()?.concat();
        sections.sort_by_key(|section| section.span().start);
        self.plan(&sections)?;
        let mut ropes = Vec::new();
        for section in sections {
            match section.key {
                "stack" => self.stack(section)?,
                "pyramid" => self.pyramid(section)?,
                "wall" => self.wall(section)?,
                "grid" => self.grid(section)?,
                "rope" => ropes.push(self.rope(section)?),
                "include" => self.include(section)?,
                _ => self.single_body(section)?,
            }
        }
        Ok(ropes)
    }

    /// A section's own name, or its kind and a count: `body`, `body2`, `body3`.
    fn name(&mut self, table: &Table<'a>) -> Result<String> {
        if let Some(name) = table.read("name", Value::text)? {
            return Ok(name.to_owned());
        }
        let kind = table.whole.key;
        let count = self.unnamed.entry(kind).and_modify(|count| *count += 1).or_insert(1);
        Ok(if *count == 1 { kind.to_owned() } else { format!("{kind}{count}") })
    }

    fn add_body(&mut self, body: Body, table: &Table<'a>) -> Result<usize> {
        self.spend((body.colliders.len() + body.visuals.len()).max(1), table.whole)?;
        claim(&mut self.body_indices, "body", &body.name, table)?;
        Ok(self.loaded.scene.add_body(body))
    }

    fn add_joint(&mut self, joint: Joint, table: &Table<'a>) -> Result<usize> {
        claim(&mut self.joint_indices, "joint", &joint.name, table)?;
        self.loaded.scene.joints.push(joint);
        Ok(self.loaded.scene.joints.len() - 1)
    }

    /// `None` is the world.
    fn find_body(&self, name: Value) -> Result<Option<usize>> {
        if name.text()? == "world" {
            return Ok(self.body_indices.get("world").copied());
        }
        find(&self.body_indices, "body", name).map(Some)
    }

    fn find_joint(&self, name: Value) -> Result<usize> {
        find(&self.joint_indices, "joint", name)
    }

    fn new_group(&mut self) -> u32 {
        self.group_count += 1;
        self.group_count - 1
    }

    fn named_group(&mut self, name: &'a str) -> u32 {
        let group = self.groups.get(name).copied().unwrap_or_else(|| self.new_group());
        self.groups.insert(name, group);
        group
    }

    /// A path from the file's own folder. Backslashes count as separators, so files from Windows work anywhere.
    fn resolve(&self, path: &str) -> PathBuf {
        self.folder.join(path.replace('\\', "/"))
    }

    fn existing_file(&self, name: Value) -> Result<PathBuf> {
        let path = self.resolve(name.text()?);
        if path.is_file() {
            return Ok(path);
        }
        Err(name.error(format!("there is no file at {}", path.display()), "give a path from this scene's folder"))
    }
}

fn claim(indices: &mut HashMap<String, usize>, kind: &str, name: &str, table: &Table) -> Result<()> {
    if indices.insert(name.to_owned(), indices.len()).is_none() {
        return Ok(());
    }
    let place = table.get("name").unwrap_or(table.whole);
    Err(place.error(format!("there is already a {kind} named `{name}`"), "give this section a `name` of its own"))
}

fn find(indices: &HashMap<String, usize>, kind: &str, value: Value) -> Result<usize> {
    let name = value.text()?;
    let unknown = || value.error(format!("there is no such {kind}"), suggest(name, indices.keys().map(String::as_str)));
    indices.get(name).copied().ok_or_else(unknown)
}

/// Comes before all else, since a newer file's keys would be called unknown.
fn check_version(root: Value) -> Result<()> {
    match root.entries()?.into_iter().find(|entry| entry.key == "version") {
        Some(version) if version.whole(1, u32::MAX)? > VERSION => {
            Err(version.error(format!("this taut reads scene files up to version {VERSION}"), "upgrade taut"))
        }
        _ => Ok(()),
    }
}

fn settings(value: Value) -> Result<Settings> {
    let table = value.table(&[&[
        "substeps",
        "iterations",
        "solver",
        "tolerance",
        "work_budget",
        "sleep",
        "contact_softness",
        "joint_softness",
    ]])?;
    let mut settings = Settings::default();
    table.set("substeps", &mut settings.substeps, |count| count.whole(1, Settings::MAX_PASSES))?;
    table.set("iterations", &mut settings.iterations, |count| count.whole(1, Settings::MAX_PASSES))?;
    table
        .set("solver", &mut settings.solver, |name| name.choice(&Solver::ALL.map(|solver| (solver.name(), solver))))?;
    table.set("tolerance", &mut settings.tolerance, Value::positive)?;
    table.set("work_budget", &mut settings.work_budget, |count| count.whole(1, u32::MAX))?;
    table.set("sleep", &mut settings.sleep, Value::flag)?;
    table.set("contact_softness", &mut settings.contact_softness, softness)?;
    table.set("joint_softness", &mut settings.joint_softness, softness)?;
    Ok(settings)
}
