//! Reads lidars, force-torque sensors and cameras.

use std::f64::consts::PI;

use taut_scene::{Camera, Fan, Landmark, Measure, Mount, Scan, Tracking};

use super::Reader;
use super::shapes::POSE_KEYS;
use super::value::{Keys, Table, Value};
use crate::{Diagnostic, Result};

pub(super) const SCAN_KEYS: Keys = &["horizontal", "vertical", "range"];
pub(super) const WRENCH_KEYS: Keys = &["joint", "on"];
const CAMERA_KEYS: Keys = &["name", "body", "look_at", "size", "field_of_view", "range", "follow", "watch"];

pub(super) const LANDMARKS: &[(&str, Landmark)] = &[
    ("origin", Landmark::Origin),
    ("subtree_center", Landmark::SubtreeCenter),
    ("scene_center", Landmark::SceneCenter),
];

fn fan(value: Value) -> Result<Fan> {
    let table = value.table(&[&["count", "angles"]])?;
    Ok(Fan {
        count: table.need("count")?.whole(1, Scan::MAX_RAYS)?,
        angles: table.need("angles")?.array(Value::number)?,
    })
}

/// A near and a far distance.
fn range<'a>(value: Value<'a>, read_near: fn(Value<'a>) -> Result<f64>) -> Result<[f64; 2]> {
    let [near, far] = value.array(Ok)?;
    let range = [read_near(near)?, far.cap()?];
    if range[0] < range[1] {
        Ok(range)
    } else {
        Err(value.error("nothing lies within these", "give the near end first"))
    }
}

fn field_of_view(value: Value) -> Result<f64> {
    let angle = Some(value.positive()?).filter(|&angle| angle < PI);
    angle.ok_or_else(|| value.error("this is half a turn or more", "give radians, or degrees as in \"60 deg\""))
}

impl<'a> Reader<'a> {
    pub(super) fn lidar(&self, table: &Table<'a>) -> Result<Measure> {
        let mut scan = Scan::new(fan(table.need("horizontal")?)?);
        table.set("vertical", &mut scan.vertical, fan)?;
        table.set("range", &mut scan.range, |value| range(value, Value::at_least_zero))?;
        scan.validate().map_err(|error| table.whole.locate(Diagnostic::from(error)))?;
        Ok(Measure::Lidar { mount: self.mount(table)?, scan })
    }

    pub(super) fn force_torque(&self, table: &Table<'a>) -> Result<Measure> {
        let joint = self.find_joint(table.need("joint")?)?;
        let on_parent = table.read("on", |side| side.choice(&[("child", false), ("parent", true)]))?.unwrap_or(false);
        let mount = if table.get("body").is_some() {
            self.mount(table)?
        } else {
            table.forbid(POSE_KEYS, "no `body` is given for this to be within")?;
            let joint = &self.loaded.scene.joints[joint];
            Mount { body: joint.child, pose: joint.child_frame }
        };
        Ok(Measure::ForceTorque { joint, on_parent, mount })
    }

    pub(super) fn camera(&mut self, section: Value<'a>) -> Result<()> {
        let table = section.table(&[CAMERA_KEYS, POSE_KEYS])?;
        let mut camera = Camera::new(self.name(&table)?, self.mount(&table)?);
        if let Some(target) = table.get("look_at") {
            table.forbid(&POSE_KEYS[1..], "`look_at` is given too")?;
            let rotation = Camera::looking_along(target.vector()? - camera.mount.pose.position);
            camera.mount.pose.rotation =
                rotation.ok_or_else(|| target.error("the camera is here", "give another point"))?;
        }
        table.set("size", &mut camera.size, |size| size.array(|side| side.whole(1, Camera::MAX_SIDE)))?;
        table.set("field_of_view", &mut camera.field_of_view, field_of_view)?;
        table.set("range", &mut camera.range, |value| range(value, Value::positive))?;
        camera.tracking = match table.one_of(&["follow", "watch"])? {
            None => Tracking::Rigid,
            Some(landmark) if landmark.key == "follow" => Tracking::Follow(landmark.choice(LANDMARKS)?),
            Some(target) => {
                let target = target.table(&[&["body", "point"]])?;
                let landmark = target.read("point", |point| point.choice(LANDMARKS))?;
                Tracking::Watch(self.own_body(&target)?, landmark.unwrap_or(Landmark::Origin))
            }
        };
        self.loaded.scene.rig.cameras.push(camera);
        Ok(())
    }
}
