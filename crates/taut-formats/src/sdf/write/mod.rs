//! Writes a scene as an SDFormat world.

mod assets;
mod joint;
mod link;
mod plan;
mod terrain;
mod text;

use std::collections::HashSet;
use std::path::Path;

use taut_scene::{BodyKind, Coupling, Inertial, Material, Scene, Settings, Vec3};

use crate::{Diagnostic, Result, write_file};
use assets::Assets;
use plan::Plan;
use text::{Xml, numbers};

/// The first version with everything that is written here: cones, mimics and convex hulls.
const VERSION: &str = "1.11";

/// Names the few additions that only taut reads.
const NAMESPACE: &str = "urn:taut:sdf:1";

struct Writer<'s> {
    scene: &'s Scene,
    plan: &'s Plan,
    masses: Vec<Inertial>,
    /// The couplings that each joint follows.
    followed: Vec<Vec<&'s Coupling>>,
    /// The first surface written, against which the others show whether a combine rule matters.
    first_material: Option<Material>,
    xml: Xml,
    assets: Assets,
    losses: Losses,
}

/// What SDFormat cannot say, with the first subject of each kind.
#[derive(Default)]
struct Losses {
    kinds: HashSet<&'static str>,
    warnings: Vec<Diagnostic>,
}

impl Losses {
    fn note(&mut self, applies: bool, subject: &str, loss: &'static str) {
        if applies && self.kinds.insert(loss) {
            self.warnings.push(Diagnostic::new(format!("SDFormat cannot keep {loss}")).value(subject));
        }
    }
}

/// Writes a scene as an SDFormat 1.11 world, and returns a warning for each kind of setting that the format lacks.
///
/// Meshes and height maps go into a folder beside the file, named after it. Names with `::` become nested models.
/// Other bodies keep their names as links: each linkage makes one model, and each lone body one of its own name.
/// A kind of joint that SDFormat lacks is an error, and nothing is written then.
pub fn write_sdf(scene: &Scene, path: impl AsRef<Path>) -> Result<Vec<Diagnostic>> {
    let path = path.as_ref();
    scene.validate()?;
    let mut losses = Losses::default();
    scene.hair.iter().for_each(|patch| losses.note(true, &patch.name, "hair"));
    let rig = &scene.rig;
    rig.actuators.iter().for_each(|actuator| losses.note(true, &actuator.name, "actuators"));
    rig.tendons.iter().for_each(|tendon| losses.note(true, &tendon.name, "tendons"));
    rig.drag_boxes.iter().for_each(|drag| losses.note(true, &scene.bodies[drag.body].name, "fluid drag"));
    rig.sensors.iter().for_each(|sensor| losses.note(true, &sensor.name, "sensors"));
    rig.cameras.iter().for_each(|camera| losses.note(true, &camera.name, "cameras"));
    rig.keyframes.iter().for_each(|keyframe| losses.note(true, &keyframe.name, "keyframes"));
    let plan = &Plan::new(scene, &mut losses);
    let mut followed = vec![Vec::new(); scene.joints.len()];
    for coupling in &scene.couplings {
        let name = &scene.joints[coupling.follower.joint].name;
        match coupling.second_leader {
            _ if coupling.play > 0.0 => losses.note(true, name, "a coupling with play"),
            Some(_) => losses.note(true, name, "a differential"),
            None => followed[coupling.follower.joint].push(coupling),
        }
    }
    let masses = scene.mass_properties();
    let assets = Assets::beside(path);
    let mut writer = Writer { scene, plan, masses, followed, first_material: None, xml: Xml::new(), assets, losses };
    writer.world().map_err(|error| error.in_file(path))?;
    writer.assets.save()?;
    write_file(path, writer.xml.finish())?;
    Ok(writer.losses.warnings.into_iter().map(|warning| warning.in_file(path)).collect())
}

impl Writer<'_> {
    fn world(&mut self) -> Result<()> {
        let scene = self.scene;
        let has_settings = scene.settings != Settings::default() || scene.duration.is_some();
        self.losses.note(has_settings, "the scene", "solver settings or a duration");
        self.xml.open("sdf", &[("version", VERSION), ("xmlns:taut", NAMESPACE)]);
        self.xml.open("world", &[("name", &self.plan.models[0].name)]);
        self.xml.leaf("gravity", numbers(scene.gravity.to_array()));
        if let Some(dt) = scene.dt {
            self.xml.open("physics", &[("name", "step"), ("type", "ignored")]).number("max_step_size", dt).close();
        }
        self.members(0, false)?;
        self.xml.close().close();
        Ok(())
    }

    /// Every model lies at the origin, so that each link's pose is written, and read back, to the last bit.
    fn members(&mut self, index: usize, is_static: bool) -> Result<()> {
        let scene = self.scene;
        let model = &self.plan.models[index];
        for &body in &model.bodies {
            self.link(body, is_static)?;
        }
        for &inner in &model.models {
            let nested = &self.plan.models[inner];
            self.xml.open("model", &[("name", &nested.name)]);
            if !nested.moves {
                self.xml.leaf("static", "true");
            }
            let awake = nested.bodies.iter().filter(|&&body| !scene.bodies[body].can_sleep).count();
            self.losses.note(
                awake % nested.bodies.len().max(1) > 0,
                &nested.name,
                "sleep for only some of a model's links",
            );
            if awake > 0 {
                self.xml.leaf("allow_auto_disable", "false");
            }
            self.members(inner, !nested.moves)?;
            self.xml.close();
        }
        for (name, body) in &model.pins {
            self.xml.open("joint", &[("name", name), ("type", "fixed")]);
            self.xml.leaf("parent", "world").leaf("child", self.plan.link_from(index, Some(*body))).close();
        }
        model.joints.iter().try_for_each(|&joint| self.joint(joint))?;
        self.velocities(index);
        Ok(())
    }

    fn velocities(&mut self, model: usize) {
        let bodies = self.plan.models[model].bodies.iter().map(|&index| (index, &self.scene.bodies[index]));
        let moving: Vec<_> = bodies
            .filter(|(_, body)| {
                body.kind != BodyKind::Fixed && [body.linear_velocity, body.angular_velocity] != [Vec3::ZERO; 2]
            })
            .collect();
        let Some((_, first)) = moving.first() else { return };
        let loss =
            "starting velocities, but for a plugin that stock gz-sim lacks: taut reads it, and there they are zero";
        self.losses.note(true, &first.name, loss);
        let plugin = [("filename", "gz-sim-set-model-state-system"), ("name", "gz::sim::systems::SetModelState")];
        self.xml.open("plugin", &plugin).open("model_state", &[]);
        for (index, body) in moving {
            let center = if body.kind == BodyKind::Kinematic { Vec3::ZERO } else { self.masses[index].center };
            let swing = body.angular_velocity.cross(body.pose.rotation.rotate(center));
            self.xml.open("link_state", &[("name", &self.plan.link_from(model, Some(index)))]);
            self.xml.leaf("linear_velocity", numbers((body.linear_velocity - swing).to_array()));
            self.xml.leaf("angular_velocity", numbers(body.angular_velocity.to_array())).close();
        }
        self.xml.close().close();
    }
}
