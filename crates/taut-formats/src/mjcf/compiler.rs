//! `<compiler>`, and the poses whose meaning it sets.

use std::f64::consts::PI;
use std::path::PathBuf;

use taut_scene::{Pose, Quat, Vec3};

use super::attributes::Attributes;
use super::expand::Part;
use super::include::{Element, existing, folder_of, resolve};
use super::refuse;
use crate::Result;
use crate::xml::{Field, Node, OrDefault};

const KNOWN: &str = "autolimits boundmass boundinertia settotalmass balanceinertia strippath coordinate angle fitaabb \
    eulerseq meshdir texturedir assetdir discardvisual usethread fusestatic inertiafromgeom inertiagrouprange \
    saveinertial alignfree conflict";

/// The ways to give an orientation.
const ORIENTATIONS: [&str; 5] = ["quat", "euler", "axisangle", "xyaxes", "zaxis"];

pub(super) struct Compiler {
    /// The file's unit of angle, in rad.
    pub angle: f64,
    euler_sequence: Vec<char>,
    /// The model's folder.
    folder: PathBuf,
    mesh_folder: String,
    strips_paths: bool,
    /// `auto`, `true` or `false`.
    pub inertia_from_geoms: &'static str,
    /// The groups of the geoms that have mass.
    pub massive_groups: [f64; 2],
    pub least_mass: f64,
    pub least_inertia: f64,
    pub balances_inertia: bool,
    pub total_mass: Option<f64>,
}

/// The compiler of each part.
pub(super) struct Compilers(Vec<Compiler>);

impl Compilers {
    pub fn read(root: &Element, parts: &[Part]) -> Result<Self> {
        let mut sections = vec![Vec::new(); parts.len()];
        root.all("compiler").for_each(|section| sections[section.node.part()].push(section.node));
        let compilers = parts.iter().zip(sections).map(|(part, sections)| Compiler::read(part.root, sections));
        compilers.collect::<Result<_>>().map(Self)
    }

    /// That of the model that an element came from.
    pub fn of(&self, node: Node) -> &Compiler {
        &self.0[node.part()]
    }

    pub fn pose(&self, given: &Attributes) -> Result<Pose> {
        self.of(given.node).pose(given)
    }

    pub fn locate(&self, name: Field) -> Result<PathBuf> {
        self.of(name.node()).locate(name)
    }
}

impl Compiler {
    /// From a model's root and its `<compiler>` sections.
    pub fn read<'d>(root: Node<'d>, sections: Vec<Node<'d>>) -> Result<Self> {
        let given = Attributes { node: root, layers: sections }.only(KNOWN)?;
        given.word("conflict", "warning")?;
        given.word("coordinate", "local")?;
        if given.flag("alignfree", false)? {
            return refuse(given.require("alignfree")?, "moving free bodies' frames", "remove it");
        }
        let euler_sequence = given.get("eulerseq").parse_or(vec!['x', 'y', 'z'], |field| {
            let is_sequence = field.text().len() == 3 && field.text().chars().all(|axis| "xyzXYZ".contains(axis));
            let bad = || field.error("this is no sequence of axes").cure("give three of x, y, z, X, Y and Z");
            is_sequence.then(|| field.text().chars().collect()).ok_or_else(bad)
        })?;
        Ok(Self {
            angle: if given.word("angle", "degree radian")? == "degree" { PI / 180.0 } else { 1.0 },
            euler_sequence,
            folder: folder_of(root.file()).to_owned(),
            mesh_folder: given.get("meshdir").or(given.get("assetdir")).map_or("", Field::text).to_owned(),
            strips_paths: given.flag("strippath", false)?,
            inertia_from_geoms: given.word("inertiafromgeom", "auto true false")?,
            massive_groups: given.numbers("inertiagrouprange", [0.0, 5.0])?,
            least_mass: given.amount("boundmass")?,
            least_inertia: given.amount("boundinertia")?,
            balances_inertia: given.flag("balanceinertia", false)?,
            total_mass: Some(given.number("settotalmass", 0.0)?).filter(|&mass| mass > 0.0),
        })
    }

    /// The file of a mesh or a height field: in the model's folder for meshes, or else beside the file that names it.
    fn locate(&self, name: Field) -> Result<PathBuf> {
        let bare = name.text().rsplit(['/', '\\']).next().filter(|_| self.strips_paths);
        let folders = [&resolve(&self.folder, &self.mesh_folder), folder_of(name.node().file())];
        existing(name, folders.map(|folder| resolve(folder, bare.unwrap_or(name.text()))))
    }

    fn pose(&self, given: &Attributes) -> Result<Pose> {
        let mut rotation = Quat::IDENTITY;
        for &layer in &given.layers {
            rotation = self.orientation(layer)?.unwrap_or(rotation);
        }
        Ok(Pose::new(given.numbers("pos", [0.0; 3])?, rotation))
    }

    fn orientation(&self, node: Node) -> Result<Option<Quat>> {
        let mut given = ORIENTATIONS.iter().filter_map(|key| node.attribute(key));
        let Some(field) = given.next() else { return Ok(None) };
        if let Some(second) = given.next() {
            return Err(second.error(format!("`{}` is given too", field.key())).cure("keep one of them"));
        }
        let rotation = match field.key() {
            "quat" => Quat::from(field.numbers()?).normalized(),
            "euler" => Some(self.euler(field.numbers()?)),
            "axisangle" => {
                let [x, y, z, angle] = field.numbers()?;
                Vec3::new(x, y, z).normalized().map(|axis| Quat::from_axis_angle(axis, angle * self.angle))
            }
            "xyaxes" => from_xy(field.numbers()?),
            _ => Some(z_towards(field.direction()?)),
        };
        rotation.map(Some).ok_or_else(|| field.error("this is no orientation").cure("give vectors that are not zero"))
    }

    /// Axes in lower case turn with the frame, and those in upper case stay.
    pub fn euler(&self, angles: [f64; 3]) -> Quat {
        self.euler_sequence.iter().zip(angles).fold(Quat::IDENTITY, |rotation, (letter, angle)| {
            let axis = match letter {
                'x' | 'X' => Vec3::X,
                'y' | 'Y' => Vec3::Y,
                _ => Vec3::Z,
            };
            let turn = Quat::from_axis_angle(axis, angle * self.angle);
            if letter.is_lowercase() { rotation * turn } else { turn * rotation }
        })
    }
}

fn from_xy([a, b, c, d, e, f]: [f64; 6]) -> Option<Quat> {
    let x = Vec3::new(a, b, c).normalized()?;
    let z = x.cross(Vec3::new(d, e, f)).normalized()?;
    Some(Quat::from_axes(x, z.cross(x), z))
}

/// The least rotation that takes z to a unit vector. Straight down, it is about x.
pub(super) fn z_towards(direction: Vec3) -> Quat {
    if direction == -Vec3::Z { Quat::new(0.0, 1.0, 0.0, 0.0) } else { Quat::between(Vec3::Z, direction) }
}
