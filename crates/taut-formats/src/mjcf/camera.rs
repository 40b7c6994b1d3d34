//! Cameras. They move nothing, so one that taut lacks is left out with a warning.

use taut_scene::{BodyKind, Camera, Landmark, Landmarks, Mount, Pose, Quat, Tracking};

use super::attributes::Attributes;
use super::body::Member;
use super::{Model, WORLD, name_or};
use crate::Result;

/// MuJoCo's cameras look along −z with y up. This is taut's frame of a camera within theirs.
const AXES: Quat = Quat::new(0.5, -0.5, 0.5, 0.5);

/// In degrees.
const FIELD_OF_VIEW: f64 = 45.0;

impl<'d> Model<'d> {
    /// Notes a camera, which may watch a body that is yet to be read.
    pub(super) fn note_camera(&mut self, member: &Member<'_, 'd>, body: usize) -> Result<()> {
        let given = self.defaults.apply(member.element.node, "camera", member.class)?;
        let mount = Mount { body, pose: member.frame * self.compiler.pose(&given)? };
        self.cameras.insert(given.node, mount)?;
        self.camera_drafts.push((given, mount));
        Ok(())
    }

    pub(super) fn add_cameras(&mut self) {
        let landmarks = Landmarks::new(&self.scene);
        for (number, (given, mount)) in std::mem::take(&mut self.camera_drafts).into_iter().enumerate() {
            let frame = Mount { pose: mount.pose * Pose::new([0.0; 3], AXES), ..mount };
            match self.camera(&given, Camera::new(name_or(given.node, "camera", number), frame), &landmarks) {
                Ok(camera) => self.scene.rig.cameras.push(camera),
                Err(fault) => self.warn_once(fault.with_outcome("the camera is left out")),
            }
        }
    }

    /// No joint ties a fixed body to its parent, so the subtree of the world, or of its only child, is the scene.
    fn center_of_subtree(&self, body: usize) -> Landmark {
        let is_only_top =
            self.links.iter().enumerate().skip(1).all(|(index, link)| (link.parent == WORLD) == (index == body));
        let holds_all = body == WORLD || is_only_top && self.scene.bodies[body].kind == BodyKind::Fixed;
        if holds_all { Landmark::SceneCenter } else { Landmark::SubtreeCenter }
    }

    fn camera(&mut self, given: &Attributes, mut camera: Camera, landmarks: &Landmarks) -> Result<Camera> {
        given.word("projection", "perspective")?;
        given.word("orthographic", "false")?;
        for key in ["principal", "principalpixel", "distortion"] {
            if let Err(fault) = given.forbid(key, "a lens that is off centre or distorts", "remove this") {
                self.warn_once(fault.with_outcome("the camera is an ideal pinhole"));
            }
        }
        // One pixel is MuJoCo's way to leave the size to the caller.
        let resolution = given.numbers("resolution", [1.0; 2])?;
        if resolution != [1.0; 2] {
            camera.size = resolution.map(|side| side as u32);
        }
        camera.field_of_view = given.number("fovy", FIELD_OF_VIEW)?.to_radians();
        let [_, sensor_height] = given.numbers("sensorsize", [0.0; 2])?;
        let [_, in_pixels] = given.numbers("focalpixel", [0.0; 2])?;
        if sensor_height > 0.0 && in_pixels > 0.0 {
            camera.set_height_over_focal_length(resolution[1] / in_pixels);
        } else if sensor_height > 0.0 {
            camera.set_height_over_focal_length(sensor_height / given.numbers("focal", [0.0; 2])?[1]);
        }

        let mode = given.word("mode", "fixed track trackcom targetbody targetbodycom")?;
        let landmark =
            |body: usize| if mode.ends_with("com") { self.center_of_subtree(body) } else { Landmark::Origin };
        if mode.starts_with("track") {
            let landmark = landmark(camera.mount.body);
            let pose_of = |body: usize| self.scene.bodies[body].pose;
            let followed = landmarks.position(camera.mount.body, landmark, &pose_of);
            camera.mount.pose = Pose::at(-followed) * pose_of(camera.mount.body) * camera.mount.pose;
            camera.tracking = Tracking::Follow(landmark);
        } else if let Some(target) = given.get("target").filter(|_| mode != "fixed") {
            let target = *self.bodies.find(target)?;
            camera.tracking = Tracking::Watch(target, landmark(target));
        }
        camera.validate(self.scene.bodies.len()).map_err(|error| given.node.error(error.to_string()))?;
        Ok(camera)
    }
}
