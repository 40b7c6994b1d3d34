//! `[[hair]]` sections.

use taut_scene::{Groom, Growth, HairModel, HairPatch, HairSettings, Scalp};

use super::Reader;
use super::shapes::{POSE_KEYS, pose};
use super::value::{Keys, Table, Value};
use crate::{Result, read_groom};

const HAIR_KEYS: Keys = &["name", "body", "color", "model", "recipe", "pin_tips"];
const SOURCE_KEYS: Keys = &["file", "grow", "strands"];
const SCALP_KEYS: Keys = &["sphere", "mesh"];
const GROWTH_KEYS: Keys =
    &["strands", "points", "length", "variation", "crown", "spread", "strip", "comb", "gather", "lift", "seed"];

impl<'a> Reader<'a> {
    pub(super) fn hair(&mut self, section: Value<'a>) -> Result<()> {
        let table = section.table(&[HAIR_KEYS, SOURCE_KEYS, POSE_KEYS, HairSettings::KEYS])?;
        let settings = settings(&table, self.loaded.scene.gravity.length())?;
        let mut groom = match table.one_of(SOURCE_KEYS)? {
            Some(file) if file.key == "file" => read_groom(self.existing_file(file)?)?,
            Some(grow) if grow.key == "grow" => self.growth(grow)?.grow().map_err(|error| grow.locate(error.into()))?,
            Some(strands) => listed_groom(strands)?,
            None => return Err(section.error("there are no strands", "add `file`, `grow` or `strands`")),
        };
        if table.read("pin_tips", Value::flag)? == Some(true) {
            groom.pin_tips();
        }
        let body = table.read("body", |name| self.find_body(name))?.flatten();
        let mut patch = HairPatch::new(self.name(&table)?, body, groom);
        patch.pose = pose(&table)?;
        patch.settings = settings;
        patch.color = table.read("color", Value::color)?;
        self.add_hair(patch, section)
    }

    pub(super) fn add_hair(&mut self, patch: HairPatch, section: Value) -> Result<()> {
        self.hair_points += patch.groom.points().len();
        if self.hair_points > Groom::MAX_POINTS {
            let problem = format!("this takes the scene past its limit of {} points of hair", Groom::MAX_POINTS);
            return Err(section.error(problem, "use fewer guides, and more follow hairs"));
        }
        self.loaded.scene.hair.push(patch);
        Ok(())
    }

    fn growth(&mut self, value: Value<'a>) -> Result<Growth> {
        let table = value.table(&[SCALP_KEYS, GROWTH_KEYS])?;
        let scalp = match table.one_of(SCALP_KEYS)? {
            Some(radius) if radius.key == "sphere" => Scalp::Sphere(radius.positive()?),
            Some(mesh) => Scalp::Mesh(self.mesh(mesh)?),
            None => return Err(value.error("there is nothing to grow on", "add `sphere = RADIUS` or `mesh`")),
        };
        let mut growth = Growth::new(scalp, table.need("strands")?.whole(1, u32::MAX)? as usize, 1.0);
        table.set("gather", &mut growth.gather, Value::vector)?;
        match growth.gather {
            Some(_) => table.forbid(&["length", "variation", "comb"], "gathered hair runs straight to its tie")?,
            None => growth.length = table.need("length")?.positive()?,
        }
        table
            .set("points", &mut growth.points, |count| Ok(count.whole(2, Groom::MAX_STRAND_POINTS as u32)? as usize))?;
        table.set("variation", &mut growth.variation, Value::share)?;
        table.set("crown", &mut growth.crown, Value::direction)?;
        table.set("spread", &mut growth.spread, |angle| Ok(angle.positive()?.min(std::f64::consts::PI)))?;
        table.set("strip", &mut growth.strip, Value::vector)?;
        table.set("comb", &mut growth.comb, Value::vector)?;
        table.set("lift", &mut growth.lift, Value::at_least_zero)?;
        table.set("seed", &mut growth.seed, |seed| seed.whole(0, u32::MAX))?;
        Ok(growth)
    }
}

/// Rods feel the scene's gravity unless they are given their own.
fn settings(table: &Table, gravity: f64) -> Result<HairSettings> {
    let models = HairModel::ALL.map(|model| (model.name(), model));
    let model = table.read("model", |name| name.choice(&models))?.unwrap_or_default();
    let recipe = |name: Value| HairSettings::recipe(model, name.text()?).map_err(|error| name.locate(error.into()));
    let mut settings = table.read("recipe", recipe)?.unwrap_or_else(|| HairSettings::new(model));
    if model == HairModel::Rod {
        settings.gravity = gravity;
    }
    for value in HairSettings::KEYS.iter().filter_map(|key| table.get(key)) {
        if !settings.uses(value.key) {
            let problem = format!("the {} model has no such setting", model.name());
            return Err(value.error(problem, "remove it, or choose the other `model`"));
        }
        let numbers = match value.flag() {
            Ok(flag) => vec![f64::from(flag)],
            Err(_) if value.is_list() => value.list(Value::number)?,
            Err(_) => vec![value.number()?],
        };
        settings.set(value.key, &numbers).map_err(|error| value.locate(error.into()))?;
    }
    Ok(settings)
}

fn listed_groom(strands: Value) -> Result<Groom> {
    let mut groom = Groom::default();
    for (index, strand) in strands.items()?.enumerate() {
        let table = strand.table(&[&["points", "pinned"]])?;
        let points = table.need("points")?.list(|point| point.array(|part| Ok(part.number()? as f32)))?;
        groom.add_strand(points.iter().copied(), 1).map_err(|error| strand.locate(error.into()))?;
        let pinned = table.read("pinned", |all| all.list(|point| point.whole(0, points.len() as u32 - 1)))?;
        pinned.into_iter().flatten().for_each(|point| groom.pin(index, point as usize));
    }
    Ok(groom)
}
