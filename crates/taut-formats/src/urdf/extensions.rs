//! The surfaces and collision filters that PyBullet and Gazebo add to URDF.

use taut_scene::{Body, Combine, Filter, FilterRule, Material, Scene};

use crate::Result;
use crate::robot::{Context, lists, read_friction};
use crate::xml::{Field, Node, OrDefault};

const GAZEBO_FRICTION: [&str; 3] = ["mu1", "mu2", "fdir1"];

/// What `<gazebo>` may hold that is not physics, or is read elsewhere.
const GAZEBO_PASSIVE: &str = "material visual sensor light projector provideFeedback laserRetro preserveFixedJoint \
    disableFixedJointLumping";

/// The filter of a moving link in PyBullet.
const PYBULLET_FILTER: Filter = Filter::new(1, u32::MAX);

/// PyBullet's default surface. A pair takes the product of its two values.
pub(super) fn pybullet_material() -> Material {
    let mut material = Material::new(0.5, 0.0);
    material.friction_combine = Combine::Multiply;
    material.restitution_combine = Combine::Multiply;
    material
}

/// PyBullet's `<collision group mask>`. The last of each holds for the whole link, and either side's mask is enough.
pub(super) fn read_filters(scene: &mut Scene, links: &[Node]) -> Result<()> {
    fn last<'d>(link: Node<'d>, key: &str) -> Option<Field<'d>> {
        link.all("collision").filter_map(|collision| collision.attribute(key)).last()
    }
    // Other tools name groups with words, as in `group="default"`.
    let group = |link| last(link, "group").filter(|&field| bits(field).is_ok());
    if links.iter().all(|&link| group(link).or(last(link, "mask")).is_none()) {
        return Ok(());
    }
    scene.filter_rule = FilterRule::Either;
    for (body, &link) in scene.bodies.iter_mut().zip(links) {
        let category = group(link).parse_or(PYBULLET_FILTER.category, bits)?;
        let mask = last(link, "mask").parse_or(PYBULLET_FILTER.mask, bits)?;
        body.colliders.iter_mut().for_each(|collider| collider.filter = Filter::new(category, mask));
    }
    Ok(())
}

/// PyBullet's masks are signed, so −1 is every layer.
fn bits(field: Field) -> Result<u32> {
    field.text().parse().map(i32::cast_unsigned).or_else(|_| field.whole())
}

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
        collider.material.friction_combine = Combine::Min;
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
