//! The generator of ropes, chains and plank bridges.

use taut_scene::{Geometry, Joint, JointKind, Pose, Quat, Vec3};

use super::bodies::{BEHAVIOUR_KEYS, MATERIAL_KEYS, OWN_KEYS, Style, apply_mass};
use super::joints::{AXIS_KEYS, AXIS_NAMES, KIND_KEYS, STRENGTH_KEYS, apply_joint, kind};
use super::value::{Keys, Table, Value};
use super::{MAX_PIECES, Reader};
use crate::Result;

const ROPE_KEYS: Keys =
    &["from", "via", "to", "sag", "links", "radius", "plank", "tie_from", "tie_to", "joint", "self_collide"];

/// A rope whose links are in the scene, and whose joints wait for the bodies that it is tied to.
pub(super) struct Rope<'a> {
    table: Table<'a>,
    name: String,
    first_link: usize,
    /// The ends of the links.
    knots: Vec<Vec3>,
}

/// `links + 1` points, evenly spaced along the path and then lowered by a parabola.
fn knots(table: &Table, links: usize, down: Vec3) -> Result<Vec<Vec3>> {
    let mut path = vec![table.need("from")?.vector()?];
    path.extend(table.read("via", |via| via.list(Value::vector))?.unwrap_or_default());
    path.push(table.need("to")?.vector()?);
    let sag = table.read("sag", Value::number)?.unwrap_or(0.0);
    let length_of = |leg: usize| (path[leg + 1] - path[leg]).length();
    let total: f64 = (0..path.len() - 1).map(length_of).sum();
    let mut leg = 0;
    let mut passed = 0.0;
    let knots = (0..=links).map(|index| {
        let share = index as f64 / links as f64;
        while leg + 2 < path.len() && passed + length_of(leg) <= share * total {
            passed += length_of(leg);
            leg += 1;
        }
        let along = (path[leg + 1] - path[leg]).normalized().unwrap_or_default() * (share * total - passed);
        path[leg] + along + down * (4.0 * sag * share * (1.0 - share))
    });
    Ok(knots.collect())
}

/// A link's shape for its length.
fn cross_section(table: &Table) -> Result<Box<dyn Fn(f64) -> Geometry>> {
    match table.one_of(&["radius", "plank"])? {
        Some(value) if value.key == "radius" => {
            let radius = value.positive()?;
            Ok(Box::new(move |length| Geometry::Capsule { radius, length }))
        }
        Some(value) => {
            let [width, thickness] = value.array(Value::positive)?;
            Ok(Box::new(move |length| Geometry::cuboid([width, thickness, length])))
        }
        None => Err(table.whole.error("the links have no thickness", "give `radius`, or `plank = [width, thickness]`")),
    }
}

impl<'a> Reader<'a> {
    /// Adds the links. Each has its z along the rope and its x across it.
    pub(super) fn rope(&mut self, section: Value<'a>) -> Result<Rope<'a>> {
        let table = section.table(&[ROPE_KEYS, OWN_KEYS, BEHAVIOUR_KEYS, MATERIAL_KEYS])?;
        let links = table.need("links")?.whole(1, MAX_PIECES as u32)?;
        let down = self.loaded.scene.gravity.normalized().unwrap_or(-Vec3::Z);
        let knots = knots(&table, links as usize, down)?;
        let shape = cross_section(&table)?;
        let Style { body: mut prototype, mut collider } = self.style(&table)?;
        if table.read("self_collide", Value::flag)? != Some(true) && prototype.group.is_none() {
            prototype.group = Some(self.new_group());
        }
        let name = self.name(&table)?;
        let first_link = self.loaded.scene.bodies.len();
        let mut across = down.cross(knots[knots.len() - 1] - knots[0]);
        for (index, ends) in knots.windows(2).enumerate() {
            let span = ends[1] - ends[0];
            let z =
                span.normalized().ok_or_else(|| section.error("a link has no length", "move `from` and `to` apart"))?;
            let y = z.cross(across).normalized().unwrap_or(Quat::between(Vec3::Z, z).rotate(Vec3::Y));
            across = y.cross(z);
            collider.geometry = shape(span.length());
            let mut link = prototype.clone().with_collider(collider.clone());
            link.name = format!("{name}_{index}");
            link.pose = Pose::new(ends[0] + span / 2.0, Quat::from_axes(across, y, z));
            apply_mass(&table, &mut link)?;
            self.add_body(link, &table)?;
        }
        Ok(Rope { table, name, first_link, knots })
    }

    pub(super) fn tie(&mut self, rope: &Rope<'a>) -> Result<()> {
        let Rope { table, name, first_link, knots } = rope;
        let mut prototype = Joint::new("", JointKind::Ball, None, 0);
        if let Some(given) =
            table.read("joint", |joint| joint.table(&[KIND_KEYS, STRENGTH_KEYS, AXIS_KEYS, AXIS_NAMES]))?
        {
            prototype = Joint::new("", kind(&given, Some(JointKind::Ball))?, None, 0);
            if prototype.kind == JointKind::Distance {
                return Err(given
                    .need("type")?
                    .error("a rope's links meet at a point", "use `ball`, `hinge` or `cone`"));
            }
            apply_joint(&given, &mut prototype, 0.0)?;
        }
        // A hinge turns about the links' x; every other joint has its main axis along the rope.
        let turn = if prototype.kind == JointKind::Hinge { Quat::between(Vec3::Z, Vec3::X) } else { Quat::IDENTITY };
        let last = knots.len() - 1;
        for (index, &knot) in knots.iter().enumerate() {
            let link = first_link + index.min(last - 1);
            let (parent, child) = match (index, table.get("tie_from"), table.get("tie_to")) {
                (0, Some(tie), _) => (self.find_body(tie)?, link),
                (0, None, _) => continue,
                _ if index < last => (Some(link - 1), link),
                (_, _, Some(tie)) => self.find_body(tie)?.map_or((None, link), |load| (Some(link), load)),
                (_, _, None) => continue,
            };
            let scene = &self.loaded.scene;
            let frame = Pose::new(knot, scene.bodies[link].pose.rotation * turn);
            let mut joint = prototype.clone();
            joint.name = format!("{name}_{index}");
            joint.parent = parent;
            joint.child = child;
            joint.parent_frame = scene.pose_of(parent).to_local(frame);
            joint.child_frame = scene.bodies[child].pose.to_local(frame);
            self.add_joint(joint, table)?;
        }
        Ok(())
    }
}
