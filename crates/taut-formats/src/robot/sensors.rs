//! Gazebo's `<sensor>`, as SDFormat and URDF's `<gazebo>` have it.
//!
//! Sensors move nothing, so one that is faulty or that taut lacks is left out with a warning.

use std::f64::consts::PI;

use taut_scene::{
    Body, Bounds, Camera, Collider, Fan, Geometry, Measure, Mount, Pose, Quantity, Rig, Scan, Sensor, Vec3,
};

use super::Context;
use crate::Result;
use crate::xml::{Field, Node, OrDefault};

/// SDFormat's defaults.
const PICTURE_SIZE: [u32; 2] = [320, 240];
const HORIZONTAL_FIELD_OF_VIEW: f64 = 1.047;
const CLIP: [f64; 2] = [0.1, 100.0];
const LIDAR_SAMPLES: u32 = 640;

/// The side of the zone of a contact sensor on a plane, in m.
const ENDLESS: f64 = 1e3;

/// What a sensor is part of.
#[derive(Clone, Copy)]
pub(crate) enum Host<'a> {
    Link(&'a Body),
    Joint {
        index: usize,
        /// The child link's frame, as it starts in the model.
        child: Pose,
        /// The parent link's index and frame; `None` for the world.
        parent: Option<(usize, Pose)>,
    },
}

/// Adds what a sensor measures to a rig. `mount` gives its frame: on its link, or on its joint's child.
pub(crate) fn read(node: Node, name: &str, host: Host, mount: Result<Mount>, rig: &mut Rig, context: &mut Context) {
    if let Err(fault) = mount.and_then(|mount| add(node, name, host, mount, rig)) {
        let kind = node.attribute("type").map_or("", Field::text);
        return context
            .warn_once(format!("sensor {kind}: {}", fault.message()), || fault.with_outcome("the sensor is left out"));
    }
    let is_nonzero = |part: &Node| part.content().number().is_ok_and(|number| number != 0.0);
    let mut noise =
        node.descendants().filter(|part| matches!(part.tag(), "noise" | "distortion")).flat_map(Node::children);
    if let Some(part) = noise.find(is_nonzero).or(node.find("camera/lens/intrinsics")) {
        context.warn_once("sensor noise", || part.error("ignored here and wherever it repeats: sensors are ideal"));
    }
}

fn add(node: Node, name: &str, host: Host, mount: Mount, rig: &mut Rig) -> Result<()> {
    let kind = node.require_attribute("type")?;
    let measure = match (kind.text(), host) {
        ("imu", _) => {
            let parts = [
                ("orientation", Quantity::Orientation),
                ("gyro", Quantity::Gyro),
                ("accelerometer", Quantity::Accelerometer),
            ];
            rig.sensors.extend(parts.map(|(part, quantity)| {
                Sensor::new(format!("{name}.{part}"), Measure::AtMount { quantity, mount, reference: None })
            }));
            return Ok(());
        }
        ("camera" | "depth" | "depth_camera" | "rgbd" | "rgbd_camera" | "segmentation" | "segmentation_camera", _) => {
            rig.cameras.push(camera(node, name, mount)?);
            return Ok(());
        }
        ("ray" | "gpu_ray" | "lidar" | "gpu_lidar", _) => Measure::Lidar { mount, scan: scan(node)? },
        ("contact", Host::Link(body)) => touch(node, body, mount.body)?,
        ("force_torque", Host::Joint { index, child, parent }) => force_torque(node, index, mount, child, parent)?,
        ("contact", _) => return Err(kind.error("this is not in a link").cure("move it to one")),
        ("force_torque", _) => return Err(kind.error("this is not in a joint").cure("move it to one")),
        _ => return Err(kind.error("taut has no such sensor")),
    };
    rig.sensors.push(Sensor::new(name, measure));
    Ok(())
}

fn camera(node: Node, name: &str, mount: Mount) -> Result<Camera> {
    let field = |path: &str| node.field(&format!("camera/{path}"));
    let mut camera = Camera::new(name, mount);
    camera.size[0] = field("image/width").parse_or(PICTURE_SIZE[0], Field::whole)?;
    camera.size[1] = field("image/height").parse_or(PICTURE_SIZE[1], Field::whole)?;
    camera.range[0] = field("clip/near").parse_or(CLIP[0], Field::positive)?;
    camera.range[1] = field("clip/far").parse_or(CLIP[1], Field::bound)?;
    let angle = field("horizontal_fov").parse_or(HORIZONTAL_FIELD_OF_VIEW, |field| {
        let angle = Some(field.positive()?).filter(|&angle| angle < PI);
        angle.ok_or_else(|| field.error("a pinhole camera sees under half a turn").cure("give radians below π"))
    })?;
    camera.set_horizontal_field_of_view(angle);
    camera.validate(mount.body + 1).map_err(|error| node.error(error.to_string()))?;
    Ok(camera)
}

fn scan(node: Node) -> Result<Scan> {
    let given = node.find("lidar").map_or_else(|| node.require("ray"), Ok)?;
    let fan = |tag: &str, usual_count: u32| -> Result<Fan> {
        let field = |key: &str| given.field(&format!("scan/{tag}/{key}"));
        let [first, last] = ["min_angle", "max_angle"].map(|key| field(key).parse_or(0.0, Field::number));
        Ok(Fan { count: field("samples").parse_or(usual_count, Field::whole)?, angles: [first?, last?] })
    };
    let mut scan = Scan::new(fan("horizontal", LIDAR_SAMPLES)?);
    scan.vertical = fan("vertical", 1)?;
    scan.range[0] = given.field("range/min").parse_or(0.0, Field::non_negative)?;
    scan.range[1] = given.field("range/max").parse_or(f64::INFINITY, Field::bound)?;
    scan.validate().map_err(|error| given.error(error.to_string()))?;
    Ok(scan)
}

/// The zone is the shape of the collision that it names, or else a box round those that it names. A URDF's collisions get
/// their names from Gazebo's converter, so names that are not known stand for the whole link.
fn touch(node: Node, link: &Body, body: usize) -> Result<Measure> {
    let is_named = |collider: &&Collider| {
        let mut names = node.all("contact").flat_map(|contact| contact.all("collision"));
        names.any(|name| name.content().text() == collider.name)
    };
    let named: Vec<&Collider> = link.colliders.iter().filter(is_named).collect();
    let felt = if named.is_empty() { link.colliders.iter().collect() } else { named };
    if let [Collider { pose, geometry, .. }] = felt[..]
        && matches!(
            geometry,
            Geometry::Sphere { .. } | Geometry::Capsule { .. } | Geometry::Cylinder { .. } | Geometry::Box { .. }
        )
    {
        return Ok(Measure::Touch { mount: Mount { body, pose: *pose }, zone: geometry.clone() });
    }
    let endless = Bounds { min: Vec3::splat(-ENDLESS / 2.0), max: Vec3::splat(ENDLESS / 2.0) };
    let bounds =
        felt.iter().map(|collider| collider.geometry.bounds(collider.pose).unwrap_or(endless)).reduce(Bounds::union);
    let bounds = bounds.ok_or_else(|| node.error("its link has no collision").cure("add one"))?;
    let size = bounds.max.zip(bounds.min, |max, min| (max - min).max(f64::EPSILON));
    Ok(Measure::Touch {
        mount: Mount { body, pose: Pose::at((bounds.min + bounds.max) / 2.0) },
        zone: Geometry::cuboid(size),
    })
}

fn force_torque(node: Node, joint: usize, own: Mount, child: Pose, parent: Option<(usize, Pose)>) -> Result<Measure> {
    let on_parent = node.field("force_torque/measure_direction").parse_or(true, |field| match field.text() {
        "child_to_parent" => Ok(true),
        "parent_to_child" => Ok(false),
        _ => Err(field.error("there is no such direction").cure("give child_to_parent or parent_to_child")),
    })?;
    let along_child = Mount { pose: Pose::at(own.pose.position), ..own };
    let mount = node.field("force_torque/frame").parse_or(along_child, |field| match (field.text(), parent) {
        ("child", _) => Ok(along_child),
        ("sensor", _) => Ok(own),
        ("parent", Some((body, pose))) => Ok(Mount { body, pose: Pose::at(pose.to_local(child * own.pose).position) }),
        ("parent", None) => {
            Err(field.error("the parent is the world, which has no frame here").cure("give child or sensor"))
        }
        _ => Err(field.error("there is no such frame").cure("give child, parent or sensor")),
    })?;
    Ok(Measure::ForceTorque { joint, on_parent, mount })
}
