//! Turns the flags into a head of hair.

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use taut_formats::{Diagnostic, extension, read_groom, read_mesh, read_skinned_mesh, suggest, write_groom};
use taut_hair::{Cause, Hair, HairColliderDef, HairModel, HairSettings};
use taut_scene::{Body, Geometry, Pose, Quat, Scene, Vec3};

use crate::examples::Example;
use crate::numbers;
use crate::outcome::Error;

/// The grooms, their settings and their colliders.
#[derive(clap::Args)]
pub struct SetupArgs {
    /// .tfx or .hair files, with y up
    #[arg(value_name = "GROOM", required = true)]
    pub grooms: Vec<PathBuf>,
    /// Multiplies the positions in groom and collider files: 0.01 for centimetres
    #[arg(long, value_name = "K", default_value = "1", value_parser = numbers::positive, allow_negative_numbers = true)]
    scale: f64,
    /// Elastic rods under real gravity, or AMD's TressFX
    #[arg(long, default_value = "rod", value_parser = model())]
    pub model: HairModel,
    /// fur, long, scalp, ponytail or spikes; a list with commas gives each groom its own
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    recipe: Vec<String>,
    /// Change a setting, such as stiffness=8 or wind_direction=1,0,0 (repeats)
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// A mesh file, or in metres sphere:X,Y,Z,R or capsule:X,Y,Z,X,Y,Z,R or box:X,Y,Z,W,H,D (repeats)
    #[arg(long, value_name = "FILE|SHAPE")]
    collider: Vec<PathBuf>,
    /// The number of threads, which never changes the result [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Save the one groom, scaled and as authored, in TressFX's version 4
    #[arg(long, value_name = "FILE.tfx")]
    pub write: Option<PathBuf>,
}

fn model() -> impl TypedValueParser<Value = HairModel> {
    let named = |name: String| HairModel::ALL.into_iter().find(|model| model.name() == name).unwrap_or_default();
    PossibleValuesParser::new(HairModel::ALL.map(HairModel::name)).map(named)
}

/// Numbers with commas between them, perhaps in brackets. `true` is 1 and `false` is 0.
fn list(text: &str) -> Result<Vec<f64>, String> {
    let one = |word: &str| word.trim().to_lowercase().parse::<bool>().map(f64::from).or_else(|_| numbers::finite(word));
    text.trim().trim_matches(['(', ')', '[', ']']).split(',').map(one).collect()
}

pub fn point(text: &str) -> Result<Vec3, String> {
    <[f64; 3]>::try_from(list(text)?).map(Vec3::from).map_err(|_| "give three numbers, as in 0,1.6,0".to_owned())
}

impl SetupArgs {
    /// The hair, a scene whose one body has its colliders, and warnings.
    pub fn build(&self) -> Result<(Hair, Scene, Vec<String>), Error> {
        self.check_counts()?;
        let mut hair = Hair::new();
        let mut head = Body::dynamic("head");
        hair.set_threads(self.threads.map_or(0, usize::from));
        for (index, path) in self.grooms.iter().enumerate() {
            if let Some(name) = path.to_str().filter(|name| !path.exists() && Example::find(name).is_ok()) {
                return Err(format!("{name} is a built-in scene, not a groom file; try `taut view {name}`").into());
            }
            let settings = self.settings(index)?;
            let mut groom = read_groom(path)?;
            let added = groom.scale(self.scale).and_then(|()| hair.add_groom(&groom, settings));
            added.map_err(|error| Diagnostic::from(error).in_file(path))?;
        }
        let settings = self.settings(0)?;
        let mut ids = Vec::new();
        for given in &self.collider {
            let (geometry, pose) = collider(given, self.scale * settings.import_scale)?;
            let added = HairColliderDef::geometry(&geometry, pose)
                .and_then(|c| hair.add_collider(c.worn().settings(&settings)));
            ids.push(added.map_err(|error| Diagnostic::from(error).in_file(given))?);
            head = head.with_collider(taut_scene::Collider::new(geometry).with_pose(pose));
        }
        hair.prepare();

        let keys = self.set.iter().filter_map(|set| Some(set.split_once('=')?.0.trim()));
        let unused = keys.filter(|key| !settings.uses(key));
        let mut warnings: Vec<_> =
            unused.map(|key| format!("--set {key} has no effect on the {} model", self.model.name())).collect();
        for finding in hair.check() {
            let groom = hair.grooms().zip(&self.grooms).filter(|(id, _)| Some(*id) == finding.groom);
            let collider = ids.iter().zip(&self.collider).filter(|(id, _)| Some(**id) == finding.collider);
            let files = groom.map(|pair| pair.1).chain(collider.map(|pair| pair.1));
            let place: String = files.map(|file| format!("{}: ", file.display())).collect();
            let cure = finding.cure.map_or(String::new(), |(key, value)| match finding.cause {
                Cause::Units => format!("; try --scale {}", 0.01 * self.scale),
                _ => format!("; try --set {key}={value}"),
            });
            warnings.push(format!("{place}{}{cure}", finding.message));
        }
        let mut scene = Scene::default();
        scene.gravity = -Vec3::Y * 9.81;
        scene.add_body(head);
        Ok((hair, scene, warnings))
    }

    fn check_counts(&self) -> Result<(), Error> {
        let recipes = self.recipe.len();
        let grooms = self.grooms.len();
        if recipes > 1 && recipes != grooms {
            return Err(
                format!("--recipe names {recipes} recipes for {grooms} grooms; give one, or one for each").into()
            );
        }
        let Some(output) = &self.write else { return Ok(()) };
        if grooms > 1 || extension(output) != "tfx" {
            return Err(format!("--write {}: give one groom, and a file that ends in .tfx", output.display()).into());
        }
        Ok(())
    }

    fn settings(&self, groom: usize) -> Result<HairSettings, Error> {
        let mut settings = match self.recipe.get(groom).or(self.recipe.first()) {
            Some(name) => {
                HairSettings::recipe(self.model, name.trim()).map_err(|error| format!("--recipe: {error}"))?
            }
            None => HairSettings::new(self.model),
        };
        for given in &self.set {
            apply(&mut settings, given).map_err(|error| format!("--set {given}: {error}"))?;
        }
        settings.validate()?;
        Ok(settings)
    }

    /// Saves the groom, if that was asked for.
    pub fn write(&self, hair: &Hair) -> Result<(), Error> {
        Ok(self.write.iter().zip(hair.grooms()).try_for_each(|(path, groom)| write_groom(hair.groom(groom), path))?)
    }
}

fn apply(settings: &mut HairSettings, given: &str) -> Result<(), String> {
    let (key, value) = given.split_once('=').ok_or("give a key and a value, as in damping=0.2")?;
    match key.trim() {
        "collision_meshes" => Err("name each collider with --collider".to_owned()),
        "follow_bone" => {
            Err("this command moves no bones, so colliders always follow the head; leave it out".to_owned())
        }
        key if HairSettings::KEYS.contains(&key) => settings.set(key, &list(value)?).map_err(|error| error.to_string()),
        key => Err(format!("there is no such setting; {}", suggest(key, HairSettings::KEYS.iter().copied()))),
    }
}

fn collider(given: &Path, scale: f64) -> Result<(Geometry, Pose), Error> {
    // One letter before a colon is a Windows drive.
    let shape =
        given.to_str().and_then(|text| text.split_once(':')).filter(|(kind, _)| kind.len() > 1 && !given.exists());
    if let Some((kind, numbers)) = shape {
        return primitive(kind, numbers).map_err(|error| format!("--collider {}: {error}", given.display()).into());
    }
    let mut mesh = if extension(given) == "tfxmesh" { read_skinned_mesh(given)?.0 } else { read_mesh(given)? };
    mesh.vertices.iter_mut().for_each(|vertex| *vertex = *vertex * scale);
    Ok((Geometry::Mesh(mesh.into()), Pose::IDENTITY))
}

fn primitive(kind: &str, numbers: &str) -> Result<(Geometry, Pose), String> {
    match (kind.to_lowercase().as_str(), &list(numbers)?[..]) {
        ("sphere", &[x, y, z, radius]) => Ok((Geometry::Sphere { radius }, Pose::at([x, y, z]))),
        ("box", &[x, y, z, width, height, depth]) => {
            Ok((Geometry::cuboid([width, height, depth]), Pose::at([x, y, z])))
        }
        ("capsule", &[x, y, z, x2, y2, z2, radius]) => {
            let start = Vec3::new(x, y, z);
            let along = Vec3::new(x2 - x, y2 - y, z2 - z);
            let turn = Quat::between(Vec3::Z, along.normalized().unwrap_or(Vec3::Z));
            Ok((Geometry::Capsule { radius, length: along.length() }, Pose::new(start + along / 2.0, turn)))
        }
        _ => Err("give sphere:X,Y,Z,R or capsule:X,Y,Z,X,Y,Z,R or box:X,Y,Z,W,H,D, or a mesh file".to_owned()),
    }
}
