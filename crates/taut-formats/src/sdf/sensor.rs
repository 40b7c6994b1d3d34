//! The sensors of links and joints.

use std::collections::HashSet;

use taut_scene::{Mount, Pose};

use super::Reader;
use super::model::Model;
use crate::robot::{Host, read_sensor};
use crate::xml::Node;

impl Reader<'_, '_> {
    /// Those of the link or joint called `owner`, whose frame is `frame` on a link with this index and pose.
    pub(super) fn read_sensors(
        &mut self,
        parent: Node,
        (owner, host): (&str, Host),
        frame: Pose,
        (body, link): (usize, Pose),
        model: &mut Model,
    ) {
        let mut names = HashSet::new();
        for node in parent.all("sensor") {
            if !names.insert(node.name()) {
                self.context.ignore(node, "another sensor there has its name");
                continue;
            }
            let within = link.to_local(frame);
            let mount = self.pose_in_link(node, frame, model).map(|pose| Mount { body, pose: within * pose });
            read_sensor(node, &format!("{owner}::{}", node.name()), host, mount, &mut model.rig, self.context);
            model.totals.parts += 1;
        }
    }
}
