//! The surfaces that PyBullet's `<contact>` and Gazebo's `<gazebo>` add to URDF.

use taut_scene::{Body, Material};

use crate::Result;
use crate::robot::{Context, lists, read_friction};
use crate::xml::Node;

const GAZEBO_FRICTION: [&str; 3] = ["mu1", "mu2", "fdir1"];

/// What `<gazebo>` may hold that is not physics.
const GAZEBO_PASSIVE: &str = "material visual sensor light projector provideFeedback laserRetro preserveFixedJoint \
    disableFixedJointLumping";

pub(super) fn read_contact(node: Node, material: &mut Material, context: &mut Context) -> Result<()> {
    for child in node.children() {
        let value = || child.require_attribute("value")?.non_negative();
        match child.tag() {
            "lateral_friction" => material.friction = value()?,
            "restitution" => material.restitution = value()?.min(1.0),
            _ => context.ignore(child, "it tunes PyBullet"),
        }
    }
    Ok(())
}

/// `link` is the link that the element refers to, if it refers to one.
pub(super) fn read_gazebo(node: Node, link: Option<&mut Body>, context: &mut Context) -> Result<()> {
    let has_friction = link.is_some() && GAZEBO_FRICTION.iter().any(|tag| node.setting(tag).is_some());
    for collider in link.filter(|_| has_friction).into_iter().flat_map(|link| &mut link.colliders) {
        read_friction(node, GAZEBO_FRICTION, &mut collider.material, context)?;
    }
    for child in node.children().filter(|child| !lists(GAZEBO_PASSIVE, child.tag())) {
        match (child.tag(), child.content().flag()) {
            (tag, _) if has_friction && GAZEBO_FRICTION.contains(&tag) => {}
            ("selfCollide" | "self_collide" | "turnGravityOff" | "static", Ok(false)) | ("gravity", Ok(true)) => {}
            (tag, _) if GAZEBO_FRICTION.contains(&tag) => context.ignore(child, "it refers to no link"),
            ("selfCollide" | "self_collide", _) => context.ignore(child, "ask for it with --self-collide"),
            ("plugin", _) => context.ignore(child, "plugins are not run"),
            _ => context.ignore(child, "it is a setting for Gazebo"),
        }
    }
    Ok(())
}
