//! `<joint>`.

use taut_scene::{Axis, AxisId, Coupling, Joint, JointKind, Pose, Scene, Vec3};

use super::{Names, linked, origin};
use crate::Result;
use crate::robot::{Context, unbounded_if_huge, z_along};
use crate::xml::{Field, Node, OrDefault};

/// `spherical` is not in the standard, but PyBullet's humanoids use it.
const TYPES: [(&str, JointKind); 7] = [
    ("revolute", JointKind::Hinge),
    ("continuous", JointKind::Hinge),
    ("prismatic", JointKind::Slider),
    ("fixed", JointKind::Weld),
    ("planar", JointKind::Planar),
    ("floating", JointKind::General),
    ("spherical", JointKind::Ball),
];

/// A joint, and its type as URDF spells it.
pub(super) fn read(node: Node, links: &Names, context: &mut Context) -> Result<(Joint, &'static str)> {
    context.ignore_others(node, "parent child origin axis limit dynamics mimic calibration");
    let field = node.require_attribute("type")?;
    let (type_name, kind) = TYPES.into_iter().find(|known| known.0 == field.text()).ok_or_else(|| {
        field
            .error("there is no such joint type")
            .cure(format!("give one of {}", TYPES.map(|known| known.0).join(", ")))
    })?;
    let mut joint = Joint::new(node.name(), kind, Some(linked(node, "parent", links)?), linked(node, "child", links)?);
    joint.child_frame = match kind {
        JointKind::Weld | JointKind::General | JointKind::Ball => Pose::IDENTITY,
        _ => z_along(node.find("axis").and_then(|axis| axis.attribute("xyz")).parse_or(Vec3::X, Field::direction)?),
    };
    joint.parent_frame = origin(node)? * joint.child_frame;
    if kind != JointKind::Weld {
        joint.axes.fill(read_axis(node, matches!(type_name, "revolute" | "prismatic"), context)?);
    }
    Ok((joint, type_name))
}

fn read_axis(joint: Node, has_range: bool, context: &mut Context) -> Result<Axis> {
    let mut axis = Axis::FREE;
    if let Some(dynamics) = joint.find("dynamics") {
        let amount = |name| dynamics.attribute(name).parse_or(0.0, Field::non_negative);
        axis.damping = amount("damping")?;
        axis.friction = amount("friction")?;
        for other in dynamics.attributes().filter(|field| !matches!(field.key(), "damping" | "friction")) {
            context
                .warn_once(format!("dynamics/@{}", other.key()), || other.error("ignored: this is not part of URDF"));
        }
    }
    let Some(limit) = joint.find("limit") else {
        if has_range {
            context.warn(joint.error("this joint has no <limit>, so it moves without one").cure("add it"));
        }
        return Ok(axis);
    };
    let is_zero = |name| limit.attribute(name).is_none_or(|field| field.number() == Ok(0.0));
    if has_range && ["lower", "upper", "effort", "velocity"].into_iter().all(is_zero) {
        let warning = limit.error("every limit is zero, as exporters leave them, so none holds");
        context.warn(warning.cure("fill them in, or make the joint fixed"));
        return Ok(axis);
    }
    axis.max_force = cap(limit, "effort", context)?;
    axis.max_speed = cap(limit, "velocity", context)?;
    if has_range {
        let bound = |name| limit.attribute(name).parse_or(0.0, Field::bound).map(unbounded_if_huge);
        let lower = bound("lower")?;
        let upper = bound("upper")?;
        if lower > upper {
            context.warn(limit.error("the lower limit is above the upper, so neither holds").cure("swap them"));
            return Ok(axis);
        }
        if lower == upper {
            let warning = limit.error(format!("both limits are {lower}, so the joint cannot move"));
            context.warn(warning.cure("give `lower` and `upper` a range, or make the joint continuous"));
        }
        axis.lower = lower;
        axis.upper = upper;
    }
    Ok(axis)
}

/// Exporters write 0 or −1 for a motor's limit that nobody filled in.
fn cap(limit: Node, name: &str, context: &mut Context) -> Result<f64> {
    limit.attribute(name).parse_or(f64::INFINITY, |field| {
        let cap = unbounded_if_huge(field.bound()?);
        if cap == 0.0 {
            context.warn_once(format!("zero {name}"), || {
                field.error("zero is taken to mean no limit, here and wherever it repeats")
            });
        }
        Ok(if cap > 0.0 { cap } else { f64::INFINITY })
    })
}

/// follower = multiplier × leader + offset.
pub(super) fn read_mimics(scene: &mut Scene, nodes: &[Node], names: &Names, context: &mut Context) -> Result<()> {
    for (follower, mimic) in nodes.iter().enumerate().filter_map(|(index, node)| Some((index, node.find("mimic")?))) {
        if scene.joints[follower].kind == JointKind::Weld {
            continue;
        }
        let name = mimic.require_attribute("joint")?;
        let leader = names.get(name.text()).copied().filter(|&leader| leader != follower);
        let leader =
            leader.ok_or_else(|| name.error("there is no other joint of this name").cure("check the spelling"))?;
        let ratio = mimic.attribute("multiplier").parse_or(1.0, Field::number)?;
        let offset = mimic.attribute("offset").parse_or(0.0, Field::number)?;
        match (scene.joints[leader].axes.len(), &mut scene.joints[follower].axes[..]) {
            (1, [_]) => {
                let [leader, follower] = [leader, follower].map(|joint| AxisId { joint, axis: 0 });
                scene.couplings.push(Coupling::new(leader, follower, ratio, offset));
            }
            (0, [axis]) => {
                axis.lower = offset;
                axis.upper = offset;
                context.warn(name.error(format!("this joint is fixed, so its follower is held at {offset}")));
            }
            _ => return Err(name.error("a mimic joins two joints of one axis each").cure("remove it")),
        }
    }
    Ok(())
}
