//! Every spelling of `<pose>`.

use taut_scene::{Pose, Quat};

use super::Reader;
use crate::Result;
use crate::xml::{Field, Node, OrDefault};

impl Reader<'_, '_> {
    /// The `<pose>` within an element, and the name of the frame that it is relative to, if it gives one.
    pub(super) fn read_pose<'d>(&mut self, owner: Node<'d>) -> Result<(Pose, Option<Field<'d>>)> {
        let Some(node) = owner.find("pose") else { return Ok((Pose::IDENTITY, None)) };
        if let Some(second) = owner.all("pose").nth(1) {
            self.context.warn(second.error("ignored: only the first pose counts").cure("remove one"));
        }
        let mut frame = node.attribute("relative_to");
        for attribute in node.attributes().filter(|attribute| !attribute.text().is_empty()) {
            match attribute.key() {
                "relative_to" | "degrees" | "rotation_format" => {}
                "frame" if self.version < 7 => frame = Some(attribute),
                other => self.context.warn_once(format!("pose/@{other}"), || {
                    attribute
                        .error("ignored, as in Gazebo")
                        .cure("a pose takes relative_to, degrees and rotation_format")
                }),
            }
        }
        Ok((value(node)?, frame))
    }
}

/// The pose that a `<pose>` element spells.
pub(crate) fn value(node: Node) -> Result<Pose> {
    let text = node.content();
    let degrees = node.attribute("degrees").parse_or(false, Field::flag)?;
    let is_quaternion = node.attribute("rotation_format").parse_or(false, |format| match format.text() {
        "euler_rpy" => Ok(false),
        "quat_xyzw" if degrees => Err(format.error("a quaternion cannot be in degrees").cure("remove `degrees`")),
        "quat_xyzw" => Ok(true),
        _ => Err(format.error("there is no such format").cure("give euler_rpy or quat_xyzw")),
    })?;
    if text.text().is_empty() {
        Ok(Pose::IDENTITY)
    } else if is_quaternion {
        let [x, y, z, qx, qy, qz, qw] = text.numbers()?;
        let rotation = Quat::new(qw, qx, qy, qz);
        // A quaternion that is unit to the last digit stays as written, so that written files read back exactly.
        let is_unit = (rotation.length() - 1.0).abs() <= 4.0 * f64::EPSILON;
        let rotation = if is_unit { Some(rotation) } else { rotation.normalized() };
        let no_rotation = || text.error("the quaternion has no length").cure("end with 0 0 0 1 for no rotation");
        Ok(Pose::new([x, y, z], rotation.ok_or_else(no_rotation)?))
    } else {
        let [x, y, z, angles @ ..] = text.numbers::<6>()?;
        let [roll, pitch, yaw] = if degrees { angles.map(f64::to_radians) } else { angles };
        Ok(Pose::new([x, y, z], Quat::from_rpy(roll, pitch, yaw)))
    }
}
