//! Sensors. They move nothing, so one that taut lacks is left out with a warning.

use taut_scene::{Measure, Mount, Pose, Quantity, Sensor};

use super::attributes::Attributes;
use super::{Model, name_or, unsupported};
use crate::Result;
use crate::xml::Node;

fn quantity(tag: &str) -> Option<Quantity> {
    Some(match tag {
        "accelerometer" => Quantity::Accelerometer,
        "gyro" => Quantity::Gyro,
        "velocimeter" => Quantity::Velocimeter,
        "force" => Quantity::Force,
        "torque" => Quantity::Torque,
        "rangefinder" => Quantity::Rangefinder,
        "framepos" => Quantity::Position,
        "framequat" => Quantity::Orientation,
        "framexaxis" => Quantity::XAxis,
        "frameyaxis" => Quantity::YAxis,
        "framezaxis" => Quantity::ZAxis,
        "framelinvel" => Quantity::LinearVelocity,
        "frameangvel" => Quantity::AngularVelocity,
        "subtreecom" => Quantity::SubtreeCenter,
        "subtreelinvel" => Quantity::SubtreeVelocity,
        "subtreeangmom" => Quantity::SubtreeAngularMomentum,
        _ => return None,
    })
}

/// Those that taut understands. `noise` is only a note to the user's program.
const SENSOR_KEYS: &str = "site body joint tendon actuator objtype objname reftype refname cutoff noise";

impl<'d> Model<'d> {
    pub(super) fn read_sensor(&mut self, node: Node<'d>) -> Result<()> {
        if node.tag() == "plugin" {
            return Err(unsupported(node));
        }
        let given = Attributes::of(node).only(SENSOR_KEYS).ok();
        let Some(measure) = given.as_ref().map_or(Ok(None), |given| self.measure(given))? else {
            self.warn_once(node.error(format!("taut has no such <{:.80}> sensor, so it is left out", node.tag())));
            return Ok(());
        };
        let mut sensor = Sensor::new(name_or(node, "sensor", self.scene.rig.sensors.len()), measure);
        let cutoff = Attributes::of(node).amount("cutoff")?;
        if cutoff > 0.0 {
            sensor.cutoff = cutoff;
        }
        self.scene.rig.sensors.push(sensor);
        Ok(())
    }

    fn measure(&mut self, given: &Attributes) -> Result<Option<Measure>> {
        let tag = given.node.tag();
        if let Some(quantity) = quantity(tag) {
            let mount = if tag.starts_with("frame") {
                self.object(given, ["objtype", "objname"])?
            } else if tag.starts_with("subtree") {
                let body = *self.bodies.find(given.require("body")?)?;
                // A scene's subtrees follow its joints, and none leads to a free or a fixed body.
                let mut children =
                    self.links.iter().enumerate().filter(|&(own, link)| own != body && link.parent == body);
                if children.any(|(_, link)| link.joint.is_none()) {
                    return Ok(None);
                }
                Mount { body, pose: Pose::IDENTITY }
            } else {
                self.sites.find(given.require("site")?)?.0
            };
            let reference = given.get("refname").map(|_| self.object(given, ["reftype", "refname"])).transpose()?;
            return Ok(Some(Measure::AtMount { quantity, mount, reference }));
        }
        let length = match tag {
            "touch" => {
                let (mount, zone) = self.sites.find(given.require("site")?)?.clone();
                return Ok(Some(Measure::Touch { mount, zone }));
            }
            "jointpos" | "jointvel" => vec![(self.find_axis(given.require("joint")?)?, 1.0)],
            "tendonpos" | "tendonvel" => match self.tendons.find(given.require("tendon")?)? {
                route if !route.is_sum_of_axes() => return Ok(None),
                _ => self.find_plain_tendon(given.require("tendon")?)?,
            },
            "actuatorpos" | "actuatorvel" => {
                let actuator = &self.scene.rig.actuators[*self.actuators.find(given.require("actuator")?)?];
                if !actuator.path.is_empty() {
                    return Ok(None);
                }
                actuator.transmission.clone()
            }
            _ => return Ok(None),
        };
        Ok(Some(if tag.ends_with("pos") { Measure::Position(length) } else { Measure::Velocity(length) }))
    }

    /// The frame that a pair of attributes names. That of a `body` is its inertial one, and that of an `xbody` its own.
    fn object(&self, given: &Attributes, [kind, name]: [&str; 2]) -> Result<Mount> {
        let name = given.require(name)?;
        given.require(kind)?;
        Ok(match given.word(kind, "site geom camera xbody body")? {
            "site" => self.sites.find(name)?.0,
            "geom" => self.geoms[*self.geom_names.find(name)?].mount,
            "camera" => *self.cameras.find(name)?,
            "xbody" => Mount { body: *self.bodies.find(name)?, pose: Pose::IDENTITY },
            _ => {
                let body = *self.bodies.find(name)?;
                let center = self.scene.bodies[body].mass_properties().center;
                Mount { body, pose: Pose::new(center, self.links[body].principal) }
            }
        })
    }
}
