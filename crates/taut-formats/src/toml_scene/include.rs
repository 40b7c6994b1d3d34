//! Brings in a robot or another scene, and drives its joints by name.

use std::collections::HashMap;
use std::path::PathBuf;

use taut_scene::{Pose, Scene};

use super::bodies::{MATERIAL_KEYS, apply_mass, apply_material};
use super::joints::{
    AXIS_KEYS, AXIS_NAMES, START_KEYS, STRENGTH_KEYS, apply_hold_and_lock, apply_joint, apply_start, hold,
};
use super::shapes::{POSE_KEYS, pose};
use super::value::{Keys, Table, Value};
use super::{Reader, Unfinished, read_nested};
use crate::{Loaded, Result, extension, fits, suggest};

const INCLUDE_KEYS: Keys =
    &["file", "name", "fixed_base", "self_collide", "decompose", "search_path", "keyframe", "bodies", "joints"];

/// What may be changed in an included body, besides its colliders' material.
const MASS_KEYS: Keys = &["mass", "center_of_mass", "inertia"];

/// Real scenes nest two or three deep.
const MAX_DEPTH: usize = 16;

/// Files that each include the next several times would otherwise take exponential time.
const MAX_INCLUDES: usize = 10_000;

/// The joints that an entry's key names. A pattern passes over welds.
fn chosen_joints(scene: &Scene, entry: Value) -> Result<Vec<usize>> {
    let is_chosen = |&index: &usize| {
        let joint = &scene.joints[index];
        joint.name == entry.key || (!joint.axes.is_empty() && fits(entry.key, &joint.name))
    };
    let chosen: Vec<usize> = (0..scene.joints.len()).filter(is_chosen).collect();
    if chosen.is_empty() {
        let names = scene.joints.iter().map(|joint| joint.name.as_str());
        return Err(entry.error("the file has no such joint", suggest(entry.key, names)));
    }
    Ok(chosen)
}

/// Poses every joint first, so that `hold` and `lock` see the final pose. Later entries win.
fn drive(scene: &mut Scene, joints: Value) -> Result<()> {
    let mut entries = Vec::new();
    for entry in joints.entries()? {
        let table =
            entry.is_table().then(|| entry.table(&[STRENGTH_KEYS, AXIS_KEYS, START_KEYS, AXIS_NAMES])).transpose()?;
        let start = table.as_ref().map_or(Some(entry), |table| table.get("start"));
        for joint in chosen_joints(scene, entry)? {
            start.map_or(Ok(()), |start| apply_start(scene, joint, start))?;
            entries.push((joint, table.clone()));
        }
    }
    for (joint, table) in entries {
        match table {
            None => hold(scene, joint),
            Some(table) => {
                apply_joint(&table, &mut scene.joints[joint], 0.0)?;
                apply_hold_and_lock(scene, joint, &table)?;
            }
        }
    }
    Ok(())
}

/// Overrides the masses and materials of bodies by name or pattern. Later entries win.
fn alter_bodies(scene: &mut Scene, bodies: Value) -> Result<()> {
    for entry in bodies.entries()? {
        let table = entry.table(&[MASS_KEYS, MATERIAL_KEYS])?;
        table.forbid(&["density"], "an included body's mass is set by `mass`")?;
        if !scene.bodies.iter().any(|body| fits(entry.key, &body.name)) {
            let names = scene.bodies.iter().map(|body| body.name.as_str());
            return Err(entry.error("the file has no such body", suggest(entry.key, names)));
        }
        for body in scene.bodies.iter_mut().filter(|body| fits(entry.key, &body.name)) {
            body.colliders.iter_mut().try_for_each(|collider| apply_material(&table, collider))?;
            apply_mass(&table, body)?;
        }
    }
    Ok(())
}

fn start_from(scene: &mut Scene, keyframe: Value) -> Result<()> {
    let name = keyframe.text()?;
    if scene.start_from(name) {
        return Ok(());
    }
    let names = scene.rig.keyframes.iter().map(|keyframe| keyframe.name.as_str());
    Err(keyframe.error("the file has no such keyframe", suggest(name, names)))
}

impl<'a> Reader<'a> {
    pub(super) fn include(&mut self, section: Value<'a>) -> Result<()> {
        let table = section.table(&[INCLUDE_KEYS, POSE_KEYS])?;
        let Unfinished { mut loaded, filter_rules } = self.included_file(&table)?;
        table.read("keyframe", |keyframe| start_from(&mut loaded.scene, keyframe))?;
        if table.read("fixed_base", Value::flag)? == Some(true) {
            loaded.fix_bases();
        }
        let Loaded { mut scene, warnings, stand_ins, .. } = loaded;
        self.loaded.warnings.extend(warnings);
        self.loaded.stand_ins.extend(stand_ins);
        self.filter_rules.resize(self.loaded.scene.bodies.len(), self.loaded.scene.filter_rule);
        self.filter_rules.extend(filter_rules);
        table.read("bodies", |bodies| alter_bodies(&mut scene, bodies))?;
        table.read("joints", |joints| drive(&mut scene, joints))?;
        let prefix = table.read("name", Value::text)?.map_or(String::new(), |name| format!("{name}::"));

        // Placed in a scene of its own first, so that its bodies and joints can go through the usual checks.
        let mut placed = Scene::default();
        placed.filter_rule = scene.filter_rule;
        placed.append(scene, pose(&table)?, &prefix).map_err(|error| section.locate(error.into()))?;
        self.absorb(placed, &table)
    }

    fn absorb(&mut self, placed: Scene, table: &Table<'a>) -> Result<()> {
        let first_body = self.loaded.scene.bodies.len();
        let first_joint = self.loaded.scene.joints.len();
        let mut groups = HashMap::new();
        for mut body in placed.bodies {
            body.group = body.group.map(|group| *groups.entry(group).or_insert_with(|| self.new_group()));
            self.add_body(body, table)?;
        }
        for mut joint in placed.joints {
            joint.parent = joint.parent.map(|parent| parent + first_body);
            joint.child += first_body;
            self.add_joint(joint, table)?;
        }
        for mut coupling in placed.couplings {
            coupling.shift(first_joint);
            self.loaded.scene.couplings.push(coupling);
        }
        self.loaded.scene.rig.append(placed.rig, [first_body, first_joint], Pose::IDENTITY, "");
        for mut patch in placed.hair {
            patch.body = patch.body.map(|body| body + first_body);
            self.add_hair(patch, table.whole)?;
        }
        Ok(())
    }

    fn included_file(&mut self, table: &Table<'a>) -> Result<Unfinished> {
        let named = table.need("file")?;
        let path = self.existing_file(named)?;
        let mut options = self.options.clone();
        table.set("self_collide", &mut options.self_collide, Value::flag)?;
        table.set("decompose", &mut options.decompose, Value::flag)?;
        let folders: Option<Vec<PathBuf>> =
            table.read("search_path", |all| all.list(|one| Ok(self.resolve(one.text()?))))?;
        options.search_path.extend(folders.unwrap_or_default());
        self.nesting.includes += 1;
        if self.nesting.includes > MAX_INCLUDES || self.nesting.open_files.len() >= MAX_DEPTH {
            let problem = format!("a scene may include {MAX_INCLUDES} files, at most {MAX_DEPTH} deep");
            return Err(named.error(problem, "include fewer"));
        }
        if self.nesting.open_files.contains(&path.canonicalize().unwrap_or_default()) {
            return Err(named.error("this file would include itself", "break the cycle"));
        }
        if extension(&path) == "toml" {
            return read_nested(&path, &options, &mut self.nesting);
        }
        let loaded = crate::load::read(&path, &options)?;
        self.plan_included(loaded.scene.bodies.len(), named)?;
        Ok(Unfinished { filter_rules: vec![loaded.scene.filter_rule; loaded.scene.bodies.len()], loaded })
    }
}
