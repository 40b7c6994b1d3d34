//! URDF. The robot is read at its zero pose, with its root link at the origin.

mod extensions;
mod joint;
mod link;
mod mujoco;
mod root;
mod sensors;
mod slips;
mod xacro;

use std::collections::HashMap;

use taut_scene::{Pose, Quat, Scene};

use crate::robot::{Context, default_material};
use crate::xml::{Document, Field, Node, OrDefault};
use crate::{Loaded, Result};

pub(crate) use root::MASSLESS_ROOT;
pub(crate) use xacro::EXPAND_XACRO;

/// The index of each link or joint, by name.
type Names<'d> = HashMap<&'d str, usize>;

/// Reads a document whose root is `<robot>`. Its root link is the scene's first body.
pub(crate) fn read(document: &mut Document, context: &mut Context) -> Result<Loaded> {
    xacro::substitute(document, context)?;
    slips::repair(document, context)?;
    mujoco::locate_meshes(document)?;
    let robot = document.root();
    context.ignore_others(robot, "link joint material gazebo ros2_control sensor mujoco");
    let mut links: Vec<Node> = robot.all("link").collect();
    let joints: Vec<Node> = robot.all("joint").collect();
    let root = find_root(robot, &links, &joints)?;
    links[..=root].rotate_right(1);
    let names = index(&links)?;

    let mut loaded = Loaded::default();
    let scene = &mut loaded.scene;
    scene.name = robot.name().to_owned();
    let palette = link::palette(robot);
    let is_for_pybullet = links.iter().any(|link| link.find("contact").is_some());
    let material = if is_for_pybullet { extensions::pybullet_material() } else { default_material() };
    let mass_rules = mujoco::MassRules::read(robot)?;
    scene.bodies =
        links.iter().map(|&node| link::read(node, material, &palette, mass_rules, context)).collect::<Result<_>>()?;
    extensions::read_filters(scene, &links)?;
    let group = (!context.options.self_collide).then_some(0);
    scene.bodies.iter_mut().for_each(|body| body.group = group);
    for &node in &joints {
        let (joint, type_name) = joint::read(node, &names, context)?;
        scene.joints.push(joint);
        loaded.joint_types.push(type_name);
    }
    place_links(scene, &links, &joints)?;
    root::fix_if_meant(scene, links[0], is_for_pybullet, context);
    let joint_names = index(&joints)?;
    joint::read_mimics(scene, &joints, &joint_names, context)?;
    for gazebo in robot.all("gazebo") {
        let link = gazebo.attribute("reference").and_then(|name| names.get(name.text()));
        extensions::read_gazebo(gazebo, link.map(|&index| &mut scene.bodies[index]), context)?;
    }
    sensors::read(robot, [&names, &joint_names], scene, context);
    mujoco::finish(robot, scene, context)?;
    Ok(loaded)
}

fn index<'d>(nodes: &[Node<'d>]) -> Result<Names<'d>> {
    let mut names = HashMap::with_capacity(nodes.len());
    for (index, node) in nodes.iter().enumerate() {
        let name = node.require_attribute("name")?;
        if names.insert(name.text(), index).is_some() {
            return Err(name.error(format!("another {} has this name", node.tag())).cure("give each its own"));
        }
    }
    Ok(names)
}

/// The index of the link that a joint's `<parent>` or `<child>` names.
fn linked(joint: Node, role: &str, links: &Names) -> Result<usize> {
    let name = joint.require(role)?.require_attribute("link")?;
    links.get(name.text()).copied().ok_or_else(|| {
        name.error("there is no link of this name")
            .cure(format!("check the spelling, or add <link name={:?}/>", name.text()))
    })
}

/// The one link that is no joint's child.
fn find_root(robot: Node, links: &[Node], joints: &[Node]) -> Result<usize> {
    let names = index(links)?;
    let mut has_parent = vec![false; links.len()];
    for &joint in joints {
        linked(joint, "parent", &names)?;
        let child = linked(joint, "child", &names)?;
        if std::mem::replace(&mut has_parent[child], true) {
            let error = joint.error(format!("link {:?} is already another joint's child", links[child].name()));
            return Err(error.cure("a URDF is a tree; describe a closed loop in SDFormat or TOML"));
        }
    }
    let mut roots = (0..links.len()).filter(|&link| !has_parent[link]);
    match (roots.next(), roots.next()) {
        (Some(root), None) => Ok(root),
        (Some(root), Some(second)) => {
            let error = links[second].error(format!("no joint leads here, nor to link {:?}", links[root].name()));
            Err(error.cure("a URDF has one root; join the two"))
        }
        _ if links.is_empty() => Err(robot.error("the robot has no link").cure("add one")),
        _ => Err(robot.error("the joints form a cycle, so no link is the root").cure("remove one of them")),
    }
}

fn place_links(scene: &mut Scene, links: &[Node], joints: &[Node]) -> Result<()> {
    let mut children = vec![Vec::new(); links.len()];
    for (joint, &node) in scene.joints.iter().zip(joints) {
        children[joint.parent.unwrap_or_default()].push((joint.child, origin(node)?));
    }
    let mut open = vec![0];
    let mut placed = vec![false; links.len()];
    while let Some(parent) = open.pop() {
        placed[parent] = true;
        for &(child, origin) in &children[parent] {
            let pose = scene.bodies[parent].pose * origin;
            scene.bodies[child].pose = Pose { rotation: pose.rotation.normalized().unwrap_or_default(), ..pose };
            open.push(child);
        }
    }
    match placed.iter().position(|placed| !placed) {
        Some(link) => {
            Err(links[link].error("this link hangs from a cycle of joints, not from the root").cure("break the cycle"))
        }
        None => Ok(()),
    }
}

/// The `<origin>` within an element.
fn origin(owner: Node) -> Result<Pose> {
    let Some(node) = owner.find("origin") else { return Ok(Pose::IDENTITY) };
    let [roll, pitch, yaw] = node.attribute("rpy").parse_or([0.0; 3], Field::numbers)?;
    let rotation = node.attribute("quat_xyzw").parse_or(Quat::from_rpy(roll, pitch, yaw), |field| {
        let [x, y, z, w] = field.numbers()?;
        let rotation = Quat::new(w, x, y, z).normalized().filter(|_| node.attribute("rpy").is_none());
        rotation.ok_or_else(|| field.error("this is not the one rotation").cure("give a unit quaternion or rpy"))
    })?;
    Ok(Pose::new(node.attribute("xyz").parse_or([0.0; 3], Field::numbers)?, rotation))
}
