//! The sensors in `<gazebo>` elements.

use std::collections::HashSet;

use taut_scene::{Mount, Pose, Scene};

use super::Names;
use crate::robot::{Context, Host, read_sensor};
use crate::sdf::pose_value;
use crate::xml::Node;

/// A sensor keeps its plain name, unless an earlier one has that. It then has its link's or its joint's before it.
pub(super) fn read(robot: Node, [links, joints]: [&Names; 2], scene: &mut Scene, context: &mut Context) {
    let mut names = HashSet::new();
    for node in robot.all("gazebo").flat_map(|gazebo| gazebo.all("sensor")) {
        let owner =
            node.ancestors().nth(1).and_then(|gazebo| gazebo.attribute("reference")).map_or("", |name| name.text());
        let is_for_joint = node.attribute("type").is_some_and(|kind| kind.text() == "force_torque");
        let (body, host) = match (links.get(owner), joints.get(owner)) {
            (link, Some(&index)) if is_for_joint || link.is_none() => {
                let joint = &scene.joints[index];
                let parent = joint.parent.map(|parent| (parent, scene.bodies[parent].pose));
                (joint.child, Host::Joint { index, child: scene.bodies[joint.child].pose, parent })
            }
            (Some(&body), _) => (body, Host::Link(&scene.bodies[body])),
            (None, _) => {
                context.ignore(node, "it refers to no link or joint");
                continue;
            }
        };
        let mut candidates = [node.name().to_owned(), format!("{owner}::{}", node.name())].into_iter();
        let Some(name) = candidates.find(|name| names.insert(name.clone())) else {
            context.ignore(node, "another sensor there has its name");
            continue;
        };
        // A joint's frame is its child's.
        let mount = node.find("pose").map_or(Ok(Pose::IDENTITY), pose_value).map(|pose| Mount { body, pose });
        read_sensor(node, &name, host, mount, &mut scene.rig, context);
    }
}
