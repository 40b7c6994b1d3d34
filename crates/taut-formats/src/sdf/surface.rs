//! `<surface>`: friction, bounce and bitmasks.

use taut_scene::{Body, BodyKind, Collider, Geometry, Scene};

use super::{Reader, TUNING};
use crate::Result;
use crate::robot::{default_material, read_friction};
use crate::xml::{Field, Node, OrDefault};

/// SDFormat's masks have 16 bits, and default to all of them.
pub(super) const ALL_LAYERS: u32 = 0xffff;

fn bounces_partly(collider: &Collider) -> bool {
    collider.material.restitution > 0.0 && collider.material.restitution < 1.0
}

/// Whether some pair of bodies has a product of restitutions that differs from the smaller of the two.
pub(super) fn bounces_unlike_dart(scene: &Scene) -> bool {
    let bodies: Vec<&Body> = scene.bodies.iter().filter(|body| body.colliders.iter().any(bounces_partly)).collect();
    bodies.len() > 1 && bodies.iter().any(|body| body.kind == BodyKind::Dynamic)
}

impl Reader<'_, '_> {
    pub(super) fn read_surface(&mut self, node: Option<Node>, collider: &mut Collider) -> Result<()> {
        collider.material = default_material();
        let Some(node) = node else { return Ok(()) };
        self.context.ignore_others(node, "friction bounce contact");
        if let Some(friction) = node.find("friction") {
            self.read_friction(friction, collider)?;
        }
        if let Some(field) = node.field("bounce/restitution_coefficient") {
            collider.material.restitution = field.non_negative()?;
            if collider.material.restitution > 1.0 {
                return Err(field.error("a bounce cannot add energy").cure("give 0 to 1"));
            }
            if self.partial_bounce.is_none() && bounces_partly(collider) {
                let problem = "two surfaces bounce by the smaller of their values, where DART, Gazebo's default engine, \
                    takes their product";
                self.partial_bounce =
                    Some(field.error(problem).cure("for the same bounce in both, give one of them 1"));
            }
        }
        collider.material.restitution_threshold =
            node.field("bounce/threshold").map(Field::non_negative).transpose()?;
        node.find("contact").map_or(Ok(()), |contact| self.read_contact(contact, collider))
    }

    fn read_friction(&mut self, node: Node, collider: &mut Collider) -> Result<()> {
        self.context.ignore_others(node, "ode bullet torsional");
        let ode = node.find("ode").filter(|ode| ode.children().next().is_some());
        let chosen = match (ode, node.find("bullet")) {
            (Some(ode), _) => Some((ode, ["mu", "mu2", "fdir1"])),
            (None, bullet) => bullet.map(|bullet| (bullet, ["friction", "friction2", "fdir1"])),
        };
        if let Some((engine, tags)) = chosen {
            read_friction(engine, tags, &mut collider.material, self.context)?;
            self.ignore_tuning(engine.children().filter(|child| !tags.contains(&child.tag())));
        }
        self.ignore_tuning(ode.and(node.find("bullet")));
        node.find("torsional").map_or(Ok(()), |torsional| self.read_torsion(torsional, collider))
    }

    /// The greatest torque about the normal is coefficient × patch radius × load.
    fn read_torsion(&mut self, node: Node, collider: &mut Collider) -> Result<()> {
        let coefficient = node.field("coefficient").parse_or(1.0, Field::non_negative)?;
        let has_patch = node.field("use_patch_radius").parse_or(true, Field::flag)?;
        let size = node.field(if has_patch { "patch_radius" } else { "surface_radius" });
        let arm = coefficient * size.parse_or(0.0, Field::non_negative)?;
        match collider.geometry {
            _ if arm == 0.0 => {}
            Geometry::Sphere { radius } | Geometry::Capsule { radius, .. } if has_patch => {
                collider.material.spinning_resistance = arm / radius;
            }
            _ => self.context.ignore(node, "twist friction follows from the real extent of the contact"),
        }
        Ok(())
    }

    fn read_contact(&mut self, node: Node, collider: &mut Collider) -> Result<()> {
        let mask = node.field("collide_bitmask").parse_or(u32::MAX, |field| self.read_layers(field))?;
        collider.filter.mask = mask;
        collider.filter.category = node.field("category_bitmask").parse_or(mask, |field| self.read_layers(field))?;
        collider.sensor = node.field("collide_without_contact").parse_or(false, Field::flag)?;
        self.ignore_tuning(
            node.children().filter(|child| !child.tag().starts_with("collide_") && child.tag() != "category_bitmask"),
        );
        Ok(())
    }

    fn read_layers(&mut self, field: Field) -> Result<u32> {
        let layers = field.whole()?;
        if layers > ALL_LAYERS && layers & ALL_LAYERS != ALL_LAYERS {
            self.context.warn(field.error("only the low 16 bits count, as in Gazebo"));
        }
        Ok(if layers & ALL_LAYERS == ALL_LAYERS { u32::MAX } else { layers & ALL_LAYERS })
    }

    /// Warns of another engine's settings, unless they are empty or zero, as Gazebo's editor leaves them.
    pub(super) fn ignore_tuning<'d>(&mut self, nodes: impl IntoIterator<Item = Node<'d>>) {
        let says_something = |node: Node| node.content().text().chars().any(|c| !"0. ".contains(c));
        for node in nodes.into_iter().filter(|&node| says_something(node) || node.descendants().any(says_something)) {
            self.context.ignore(node, TUNING);
        }
    }
}
