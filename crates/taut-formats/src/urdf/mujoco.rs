//! The `<mujoco>` block of a URDF: where the meshes are, bounds on the masses, and the options.

use taut_scene::{BodyKind, Inertial, Mat3, Scene};

use crate::robot::inertia::Principal;
use crate::robot::{Context, lists};
use crate::xml::{Document, Field, Node, OrDefault};
use crate::{Result, mjcf};

/// The compiler's settings that are read here, and then those that change neither a URDF's masses nor its motion.
const COMPILER_KEYS: &str = "meshdir assetdir strippath boundmass boundinertia balanceinertia settotalmass inertiafromgeom \
    discardvisual fusestatic texturedir angle autolimits coordinate usethread saveinertial eulerseq";

/// A setting of the `<compiler>`, of which the last counts.
fn setting<'d>(robot: Node<'d>, key: &str) -> Option<Field<'d>> {
    robot.all("mujoco").flat_map(|block| block.all("compiler")).filter_map(|node| node.attribute(key)).last()
}

/// Points each mesh at its file in the block's folder for meshes. One that is not there is sought as in any URDF.
pub(super) fn locate_meshes(document: &mut Document) -> Result<()> {
    let robot = document.root();
    let strips_paths = setting(robot, "strippath").parse_or(false, Field::flag)?;
    let folder = setting(robot, "meshdir").or(setting(robot, "assetdir")).map(|field| field.text().replace('\\', "/"));
    let Some(folder) = folder.or(strips_paths.then(|| ".".into())) else { return Ok(()) };
    let beside = robot.file().with_file_name("");
    document.edit_attributes(|field| {
        if (field.node().tag(), field.key()) != ("mesh", "filename") {
            return Ok(None);
        }
        let bare = field.text().rsplit(['/', '\\']).next().filter(|_| strips_paths);
        Ok(Some(format!("{folder}/{}", bare.unwrap_or(field.text()))).filter(|path| beside.join(path).is_file()))
    })
}

/// What the compiler does to a link's mass.
#[derive(Clone, Copy)]
pub(super) struct MassRules {
    /// Whether a link that has an `<inertial>`, and one that has none, take the mass of their collision shapes.
    weighs_shapes: [bool; 2],
    least_mass: f64,
    least_inertia: f64,
    balances_inertia: bool,
}

impl MassRules {
    pub fn read(robot: Node) -> Result<Self> {
        let weighs_shapes = setting(robot, "inertiafromgeom").parse_or([false; 2], |field| match field.text() {
            "auto" => Ok([false, true]),
            _ => field.flag().map(|flag| [flag; 2]),
        })?;
        Ok(Self {
            weighs_shapes,
            least_mass: setting(robot, "boundmass").parse_or(0.0, Field::non_negative)?,
            least_inertia: setting(robot, "boundinertia").parse_or(0.0, Field::non_negative)?,
            balances_inertia: setting(robot, "balanceinertia").parse_or(false, Field::flag)?,
        })
    }

    /// A link's mass, from the one that it declares and that of its shapes. `None` if it has neither.
    pub fn apply(self, declared: Option<Inertial>, shapes: impl FnOnce() -> Inertial) -> Option<Inertial> {
        let weighed = self.weighs_shapes[usize::from(declared.is_none())].then(shapes).filter(|own| own.mass > 0.0);
        let own = weighed.or(declared).or((self.least_mass > 0.0).then(Inertial::default))?;
        let (axes, moments) = Principal::frame_of(own.inertia);
        let mut bounded =
            moments.map(|moment| if self.least_inertia > 0.0 { moment.max(self.least_inertia) } else { moment });
        if self.balances_inertia && !Principal::of(Mat3::diagonal(bounded)).is_physical() {
            bounded = [bounded.iter().sum::<f64>() / 3.0; 3];
        }
        let inertia = if bounded == moments { own.inertia } else { Mat3::diagonal(bounded).rotated(axes) };
        Some(Inertial { mass: own.mass.max(self.least_mass), inertia, ..own })
    }
}

/// Applies the rest of the block to the robot as it has been read.
pub(super) fn finish(robot: Node, scene: &mut Scene, context: &mut Context) -> Result<()> {
    for part in robot.all("mujoco").flat_map(Node::children) {
        match part.tag() {
            "compiler" => {
                for field in part.attributes().filter(|field| !lists(COMPILER_KEYS, field.key())) {
                    context.warn(field.error("ignored: taut does not use this setting in a URDF"));
                }
            }
            "option" => {
                // MuJoCo's own step would otherwise replace taut's, which the file does not ask for.
                let dt = scene.dt;
                match mjcf::apply_options(part, scene) {
                    Ok(Some(unused)) => context.warn(unused.error("ignored: a URDF gets no fluid drag")),
                    Ok(None) => {}
                    Err(fault) => context.warn(fault.with_outcome("the options are ignored")),
                }
                scene.dt = part.attribute("timestep").and(scene.dt).or(dt);
            }
            "size" => {}
            _ => context.ignore(part, "MuJoCo reads only <compiler>, <option> and <size> here"),
        }
    }
    let is_unweighed = |link: &Node| link.find("inertial").is_none() && link.find("collision").is_some();
    let is_undecided = robot.find("mujoco").is_some() && setting(robot, "inertiafromgeom").is_none();
    if let Some(link) = robot.all("link").find(is_unweighed).filter(|_| is_undecided) {
        let warning =
            link.error("a link with no <inertial> has no mass in ROS and here, but that of its shapes in MuJoCo");
        context.warn(warning.cure("give <compiler inertiafromgeom=\"auto\"/> for that, or \"false\""));
    }
    let wanted = setting(robot, "settotalmass").parse_or(0.0, Field::number)?;
    let moving = scene.bodies.iter().filter(|body| body.kind == BodyKind::Dynamic);
    let total: f64 = moving.map(|body| body.mass_properties().mass).sum();
    if wanted > 0.0 && total > 0.0 {
        scene.bodies.iter_mut().for_each(|body| body.inertial = body.inertial.map(|own| own.scaled(wanted / total)));
    }
    Ok(())
}
