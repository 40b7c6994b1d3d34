//! `<link>`, with its mass, collisions and visuals.

use std::collections::HashSet;

use taut_scene::{Body, BodyKind, Collider, Color, Inertial, Pose};

use super::model::Model;
use super::{Reader, decay};
use crate::Result;
use crate::robot::inertia::{self, Principal};
use crate::xml::{Field, Node, OrDefault};

const LINK_ELEMENTS: &str = "pose inertial collision visual gravity self_collide kinematic static velocity_decay enable_wind \
    must_be_base_link sensor light projector audio_sink audio_source battery particle_emitter frame";

impl Reader<'_, '_> {
    /// A link at `pose` in its model, and whether it says that it collides with the model's other links.
    pub(super) fn read_link(&mut self, node: Node, pose: Pose, model: &Model) -> Result<(Body, Option<bool>)> {
        self.context.ignore_others(node, LINK_ELEMENTS);
        let kinematic = node.field("kinematic").parse_or(false, Field::flag)?;
        let mut body = Body::new(node.name(), if kinematic { BodyKind::Kinematic } else { BodyKind::Dynamic });
        if node.field("static").parse_or(false, Field::flag)? {
            body.kind = BodyKind::Fixed;
        }
        body.pose = pose;
        body.gravity_scale = if node.field("gravity").parse_or(true, Field::flag)? { 1.0 } else { 0.0 };
        body.linear_damping = node.field("velocity_decay/linear").parse_or(0.0, |field| self.read_decay(field))?;
        body.angular_damping = node.field("velocity_decay/angular").parse_or(0.0, |field| self.read_decay(field))?;

        let density = node.field("inertial/density").parse_or(Collider::DEFAULT_DENSITY, Field::non_negative)?;
        let mut names = HashSet::new();
        for collision in node.all("collision") {
            let name = collision.require_attribute("name")?;
            if !names.insert(name.text()) {
                return Err(name.error("the link has another collision of this name").cure("give each its own"));
            }
            let frame = self.pose_in_link(collision, pose, model)?;
            body.colliders.extend(self.read_collision(collision, frame, density)?);
        }
        for visual in node.all("visual") {
            let frame = self.pose_in_link(visual, pose, model)?;
            let shapes = self.read_visual(visual, color(visual)).map(|(offset, shapes)| (frame * offset, shapes));
            self.context.add_visual(&mut body.visuals, visual.name(), shapes);
        }
        self.read_inertial(node, &mut body)?;
        Ok((body, node.field("self_collide").map(Field::flag).transpose()?))
    }

    fn read_decay(&mut self, field: Field) -> Result<f64> {
        let share = field.non_negative()?;
        if share > 1.0 {
            let warning = field.error("this is the share of the velocity that is lost in each step, so all of it is");
            self.context.warn_once("decay", || warning.cure("give less than 1, such as 0.001"));
        }
        Ok(decay::rate(share, self.step))
    }

    pub(super) fn pose_in_link(&mut self, node: Node, link: Pose, model: &Model) -> Result<Pose> {
        let (pose, frame) = self.read_pose(node)?;
        frame.parse_or(pose, |frame| Ok(link.to_local(model.frame(frame)?.pose) * pose))
    }

    fn read_collision(&mut self, node: Node, frame: Pose, density: f64) -> Result<Option<Collider>> {
        self.context.ignore_others(node, "pose geometry surface density laser_retro max_contacts frame");
        let Some((offset, geometry)) = self.read_collision_shape(node)? else { return Ok(None) };
        let mut collider = Collider::new(geometry).with_pose(frame * offset);
        collider.name = node.name().to_owned();
        collider.density = node.field("density").parse_or(density, Field::non_negative)?;
        self.read_surface(node.find("surface"), &mut collider)?;
        if let Some(grain) = &mut collider.material.grain {
            grain.direction = offset.rotation.inverse().rotate(grain.direction);
        }
        Ok(Some(collider))
    }

    fn read_inertial(&mut self, link: Node, body: &mut Body) -> Result<()> {
        let node = link.find("inertial");
        let field = |path: &str| node.and_then(|node| node.field(path));
        let mass = field("mass").map(Field::non_negative).transpose()?;
        let mut pose = Pose::IDENTITY;
        if let Some(node) = node {
            self.context.ignore_others(node, "mass density pose inertia taut:inertia frame");
            if node.attribute("auto").parse_or(false, Field::flag)? {
                return weigh(node, mass, body);
            }
            let frame;
            (pose, frame) = self.read_pose(node)?;
            if let Some(frame) = frame {
                self.context.warn(frame.error("ignored, as in Gazebo: an inertial's pose is in its link's frame"));
            }
        }
        let tensor = node.and_then(|node| node.find("inertia"));
        let node = node.unwrap_or(link);
        let mass = mass.unwrap_or(1.0);
        let mut inertia = inertia::tensor(|entry| tensor?.field(entry), 1.0, mass)?;
        let principal = Principal::of(inertia);
        if !principal.is_physical() {
            let error = node.error(format!("no real body has this inertia, with its {}", principal.describe()));
            return Err(error.cure("give moments that are not negative, and none above the sum of the other two"));
        }
        // A converted URDF keeps here a tensor that URDF allows and SDFormat does not.
        if let Some(exact) = node.find("taut:inertia") {
            inertia = inertia::tensor(|entry| exact.field(entry), 1.0, mass)?;
        }
        let inertial = Inertial { mass, center: pose.position, inertia: inertia.rotated(pose.rotation) };
        inertia::declare(body, inertial, node, self.context);
        Ok(())
    }
}

/// Takes the mass from the collision shapes and their densities, scaled to `mass` if that is given.
fn weigh(node: Node, mass: Option<f64>, body: &mut Body) -> Result<()> {
    let shapes = body.mass_properties();
    if shapes.mass <= 0.0 {
        let error = node.error("automatic inertia needs a collision shape with a volume and a density");
        return Err(error.cure("add one, or give <mass> and <inertia> instead of `auto`"));
    }
    body.inertial = Some(mass.map_or(shapes, |mass| Inertial { mass, ..shapes.scaled(mass / shapes.mass) }));
    Ok(())
}

fn color(visual: Node) -> Option<Color> {
    let material = visual.find("material")?;
    let given = ["diffuse", "ambient"].into_iter().find_map(|tag| {
        let field = material.field(tag)?;
        field.numbers().or_else(|_| field.numbers().map(|[red, green, blue]| [red, green, blue, 1.0])).ok()
    });
    let [red, green, blue, opacity] = given.or_else(|| script_color(material.field("script/name")?.text()))?;
    let transparency = visual.field("transparency").and_then(|field| field.number().ok()).unwrap_or(0.0);
    Some(crate::mesh::color([red, green, blue, opacity * (1.0 - transparency)]))
}

/// The plain colours among Gazebo Classic's material scripts.
fn script_color(name: &str) -> Option<[f64; 4]> {
    let [red, green, blue] = match name.strip_prefix("Gazebo/")? {
        "Red" => [1.0, 0.0, 0.0],
        "Green" => [0.0, 1.0, 0.0],
        "Blue" => [0.0, 0.0, 1.0],
        "Yellow" => [1.0, 1.0, 0.0],
        "Orange" => [1.0, 0.5, 0.0],
        "Purple" => [1.0, 0.0, 1.0],
        "White" => [1.0; 3],
        "Grey" | "Gray" => [0.7; 3],
        "DarkGrey" | "DarkGray" => [0.2; 3],
        "Black" | "FlatBlack" => [0.1; 3],
        _ => return None,
    };
    Some([red, green, blue, 1.0])
}
